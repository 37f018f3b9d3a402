"""The pointwise primitive: any expression, over any strides. A copy is the plainest expression."""

import math
from collections.abc import Mapping
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cuda.arithmetic import CudaMath
from ttnn_ops.device.cuda.code import common_shape
from ttnn_ops.device.cuda.kernel import KernelCode
from ttnn_ops.device.cuda.value import F32, I64, Term, Value
from ttnn_ops.device.formula import evaluate, formulas_in, keeps_denormals
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.expression import Expression, leaves_of

_TRANSPOSING_TILE = (32, 64)


def views_in(expression: Expression) -> list[View]:
    return list(dict.fromkeys(leaf for leaf in leaves_of(expression) if isinstance(leaf, View)))


def compute(
    k: KernelCode, expression: Expression, loaded: Mapping[Any, Value], output: DataType
) -> Term:
    """Evaluate an expression, given its arrays' values, as precisely as the output needs."""
    formulas_in(expression)
    shape = common_shape(*loaded.values())

    def leaf(item: Any, as_float: bool) -> Value:
        kind = F32 if as_float else I64
        return (loaded[item].to(kind) if item in loaded else k.scalar(item, kind)).spread(shape)

    floats = any(value.is_float for value in loaded.values())
    last = CudaMath(k, precise=output is not DataType.BFLOAT16)
    return evaluate(expression, leaf, floats, CudaMath(k, precise=True), last)


def cover(k: KernelCode, views: list[View]) -> tuple[list[Term], Term]:
    """Cut views of one shape into tiles. Return the task's offsets in each, and its mask."""
    sizes, strides = coalesce(views[0].shape, [view.strides for view in views])
    sizes, strides = sizes or [1], [steps or [1] for steps in strides]
    # Where a view runs along another dimension, a square tile suits both it and the target.
    across = next((steps.index(1) for steps in strides if 1 in steps[:-1] and steps[-1]), None)
    height, width = k.streaming_tile(sizes[-1]) if across is None else _TRANSPOSING_TILE
    if len(sizes) == 1:
        column, mask = k.split_columns(sizes[0], k.tile_elements)
        return [k.offset([column], steps) for steps in strides], mask
    column, has_column = k.split_columns(sizes[-1], width)
    offsets = [k.offset([column], steps[-1:]) for steps in strides]
    down = list(range(len(sizes) - 1)) if across is None else [across]
    others = [dim for dim in range(len(sizes) - 1) if dim not in down]
    row, has_row = k.split_rows(math.prod(sizes[dim] for dim in down), height)
    plane = k.split(math.prod(sizes[dim] for dim in others))
    for position, dims in ((row, down), (plane, others)):
        chosen = [[steps[dim] for dim in dims] for steps in strides]
        added = k.offsets(position, [sizes[dim] for dim in dims], chosen)
        offsets = [a + b for a, b in zip(added, offsets, strict=True)]
    return offsets, has_row & has_column


def map_views(k: KernelCode, target: View, expression: Expression) -> None:
    sources = views_in(expression)
    (at, *offsets), mask = cover(k, [target, *sources])
    if isinstance(expression, View) and expression.dtype is target.dtype:
        k.array(target).store_raw(at, k.array(expression).load_raw(offsets[0], mask), mask)
        return
    pairs = zip(sources, offsets, strict=True)
    loaded = {view: k.array(view).load(offset, mask) for view, offset in pairs}
    result = compute(k, expression, loaded, target.dtype)
    k.array(target).store(at, result, mask, exact=keeps_denormals(expression))


def set_all(k: KernelCode, target: View, value: float, kind: str) -> None:
    """Set every element to a number or a run-time scalar, which is read as this type."""
    (at,), mask = cover(k, [target])
    k.array(target).store(at, k.scalar(value, kind), mask, exact=True)
