"""Translation of Python subscripts into a slice and a reshape."""

import operator
from typing import Any, NamedTuple

from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, OutOfRangeError


class Selection(NamedTuple):
    starts: list[int]
    ends: list[int]
    steps: list[int]
    shape: list[int]


def select(shape: tuple[int, ...], subscript: Any) -> Selection:
    """Resolve integers, slices, ``...`` and ``None`` as torch does."""
    selection = Selection([], [], [], [])
    for item in _spell_out(subscript, len(shape)):
        if item is None:
            selection.shape.append(1)
            continue
        dim = len(selection.starts)
        if isinstance(item, slice):
            if item.step is not None and item.step < 1:
                raise ArgumentError(f"slice: step {item.step} in dim {dim} is not positive")
            start, end, step = item.indices(shape[dim])
            selection.shape.append(len(range(start, end, step)))
        else:
            start = _position(item, dim, shape[dim])
            end, step = start + 1, 1
        selection.starts.append(start)
        selection.ends.append(end)
        selection.steps.append(step)
    return selection


def _spell_out(subscript: Any, rank: int) -> list[Any]:
    items = list(subscript) if isinstance(subscript, tuple) else [subscript]
    ellipses = [position for position, item in enumerate(items) if item is Ellipsis]
    used = sum(item is not None and item is not Ellipsis for item in items)
    if len(ellipses) > 1:
        raise OutOfRangeError("slice: the subscript has more than one ellipsis")
    if used > rank:
        raise OutOfRangeError(f"slice: too many indices ({used}) for a tensor of rank {rank}")
    position = ellipses[0] if ellipses else len(items)
    items[position : position + 1] = [slice(None)] * (rank - used)
    return items


def _position(item: Any, dim: int, size: int) -> int:
    if isinstance(item, bool) or not hasattr(item, "__index__") or getattr(item, "ndim", False):
        raise ArgumentTypeError(
            f"slice: the index for dim {dim} is a {type(item).__name__}; "
            "expected an integer, a slice, None or an ellipsis"
        )
    index = operator.index(item)
    if not -size <= index < size:
        raise OutOfRangeError(f"slice: index {index} is out of range for dim {dim} of size {size}")
    return index % size
