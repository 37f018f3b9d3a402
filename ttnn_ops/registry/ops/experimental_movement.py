"""Data movement that TTNN keeps among its experimental ops."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype, check_shape
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops import data_movement, data_movement_shapes
from ttnn_ops.registry.overloads import overloaded
from ttnn_ops.registry.parameters import Arguments
from ttnn_ops.registry.plan import Plan


class SliceWrite(NamedTuple):
    part: Tensor
    whole: Tensor
    ranges: tuple[range, ...]


def _shape_from_sizes(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    return ((args[0], args[1:]) if len(args) == 5 else args), kwargs


@overloaded(_shape_from_sizes, name="experimental.view", family="experimental", on_host=True)
def view(input_tensor: Tensor, shape: Sequence[int]) -> Plan[data_movement.Reshape]:
    """Give a tensor's storage another `shape`, as ``view`` does.

    Four sizes may also be passed one by one.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(4, 3), device=device)
        >>> ttnn_ops.experimental.view(x, 1, 2, 2, 3).shape
        Shape([1, 2, 2, 3])
    """
    plan: Plan[data_movement.Reshape] = data_movement_shapes.view.function(input_tensor, shape)
    return plan


@op(name="experimental.slice_write", family="experimental", spellings={"output_tensor": "target"})
def slice_write(
    input_tensor: Tensor,
    target: Tensor,
    start: Sequence[int],
    end: Sequence[int],
    step: Sequence[int],
) -> Plan[SliceWrite]:
    """Replace a range of each dimension of a tensor, and return that tensor.

    Args:
        input_tensor: The new values, in the shape of the ranges and the dtype of `target`.
        target: The tensor to change, which may also be named ``output_tensor``.
        start: The first index in each dimension. Negative ones count from the end.
        end: The index to stop before in each dimension.
        step: The positive step in each dimension.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> y = ttnn_ops.from_torch(torch.zeros(5), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.experimental.slice_write(x, y, [1], [5], [2]))
        tensor([0., 1., 0., 1., 0.])
    """
    ranges = data_movement.check_ranges(target, start=start, end=end, step=step)
    check_shape(input_tensor, list(map(len, ranges)))
    check_dtype(input_tensor, [target.dtype])
    return Plan(target.spec, SliceWrite(input_tensor, target, ranges), into=target)
