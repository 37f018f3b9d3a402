"""The pointwise primitive: any expression, over any strides. A copy is the plainest expression."""

import enum
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu import runs, transpose
from ttnn_ops.device.cpu.array import RAW
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.elementary import CpuMath
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, Launch, blocks_of
from ttnn_ops.device.cpu.value import F32, I64, U16, U32, Value
from ttnn_ops.device.formula import evaluate, formulas_in, keeps_denormals
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.expression import Expression, map_leaves

# Stores that bypass the cache save reading each line before it is overwritten.
_STREAMING_BYTES = 32 << 20
#: The formulas that give a bfloat16 value if all of their arguments are such values.
_CLOSED = frozenset(
    {
        *("absolute", "negate", "sign", "relu", "maximum", "minimum", "clamp", "where"),
        *("floor", "ceil", "trunc", "nearest", "isnan", "isinf", "isfinite", "signbit"),
        *("eq", "ne", "gt", "ge", "lt", "le", "logical_and", "logical_or", "logical_xor"),
    }
)


class Walk(enum.Enum):
    """How an array moves along the innermost dimension."""

    STILL = 0
    DENSE = 1
    STRIDED = 2


class Leaf(NamedTuple):
    """In a pattern, the array or the number with this index."""

    is_array: bool
    number: int


class Pattern(NamedTuple):
    """An expression with its arrays and numbers taken out, so that one kernel serves them all."""

    expression: Expression
    arrays: list[Any]
    #: Launch arguments for the numbers.
    scalars: dict[str, Any]
    cost: int

    @staticmethod
    def of(expression: Expression, is_array: Callable[[Any], bool]) -> "Pattern":
        arrays: list[Any] = []
        scalars: dict[str, Any] = {}

        def number(leaf: Any) -> Leaf:
            if not is_array(leaf):
                scalars[f"scalar{len(scalars)}"] = leaf
                return Leaf(False, len(scalars) - 1)
            if leaf not in arrays:
                arrays.append(leaf)
            return Leaf(True, arrays.index(leaf))

        cost = max(1, sum(each.cost for each in formulas_in(expression)))
        return Pattern(map_leaves(expression, number), arrays, scalars, cost)


def compute(k: KernelCode, expression: Expression, arrays: list[Value], output: DataType) -> Value:
    """Evaluate a pattern's expression on loaded values, as precisely as the output needs."""
    lanes = max(value.type.lanes for value in arrays)
    floats = any(value.type.kind == "float" for value in arrays)

    def leaf(item: Leaf, as_float: bool) -> Value:
        kind = F32 if as_float else I64
        value = arrays[item.number] if item.is_array else k.scalar(f"scalar{item.number}", kind)
        return value.to(kind).spread(lanes)

    last = CpuMath(k, precise=output is not DataType.BFLOAT16)
    result: Value = evaluate(expression, leaf, floats, CpuMath(k, precise=True), last)
    return result


@kernel
def _map(
    k: KernelCode, expression: Expression, dtypes: tuple[DataType, ...], walks: tuple[Walk, ...]
) -> None:
    """Array 0 is the target. A task is a block of rows and columns within one plane."""
    lanes = 1 if Walk.STRIDED in walks else k.lanes
    arrays = [k.array(f"array{index}", dtype) for index, dtype in enumerate(dtypes)]
    column_blocks, row_blocks = k.size("column_blocks"), k.size("row_blocks")
    for task in k.tasks():
        band = task // column_blocks
        columns = k.block(task % column_blocks, TASK_ELEMENTS, k.size("columns"))
        planes = k.offsets("planes", band // row_blocks, len(arrays))
        for row in k.loop(*k.block(band % row_blocks, k.size("block_rows"), k.size("rows"))):
            lines = [a + (planes[i] + row * k.size(f"row_step{i}")) for i, a in enumerate(arrays)]
            still = {i: lines[i].load(0) for i, walk in enumerate(walks) if walk is Walk.STILL}
            for column, mask in k.vectors(*columns, lanes):
                at = [
                    column * k.size(f"column_step{i}") if walk is Walk.STRIDED else column
                    for i, walk in enumerate(walks)
                ]
                values = [
                    still[i].spread(lanes) if i in still else lines[i].load(at[i], lanes, mask)
                    for i in range(1, len(lines))
                ]
                result = compute(k, expression, values, dtypes[0])
                if set(dtypes) == {DataType.BFLOAT16} and _needs_no_rounding(expression):
                    stored = (result.bitcast(U32) >> 16).to(U16)
                else:
                    stored = lines[0].rounded(result, exact=keeps_denormals(expression))
                _store(k, lines[0].raw + at[0], stored, mask)
    with k.when(k.size("streams").differs(0)):
        k.statement("fence seq_cst")


def _needs_no_rounding(expression: Expression) -> bool:
    if isinstance(expression, Leaf):
        return expression.is_array
    return expression.formula in _CLOSED and all(map(_needs_no_rounding, expression.arguments))


def _store(k: KernelCode, address: Pointer, value: Value, mask: Value | None) -> None:
    if mask is not None or value.type.lanes == 1:
        address.store(0, value, mask)
        return
    for streams in k.either(k.size("streams").differs(0)):
        (address.stream if streams else address.store)(0, value)


def _streams(target: View, steps: list[int]) -> bool:
    """Whether a target is too large to stay in cache, and each of its rows starts a cache line."""
    bits = target.dtype.bits
    aligned = all(each * bits % 512 == 0 for each in (target.offset, *steps[:-1]))
    return aligned and target.volume * bits // 8 >= _STREAMING_BYTES


def launch(target: View, expression: Expression) -> Launch:
    pattern = Pattern.of(expression, lambda leaf: isinstance(leaf, View))
    views: list[View] = [target, *pattern.arrays]
    sizes, strides = coalesce(target.shape, [view.strides for view in views])
    dtypes = tuple(view.dtype for view in views)
    if isinstance(expression, View) and target.dtype is expression.dtype:
        copy = target, expression, sizes, strides
        if special := transpose.launch(*copy) or runs.launch(*copy):
            return special
        dtypes = (RAW[target.dtype.bits],) * 2
    *planes, rows, columns = [1] * (2 - len(sizes)) + sizes
    streams = _streams(target, strides[0])
    strides = [[1] * (2 - len(steps)) + steps for steps in strides]
    block_rows = max(1, TASK_ELEMENTS // columns)
    row_blocks, column_blocks = blocks_of(rows, block_rows), blocks_of(columns, TASK_ELEMENTS)
    arguments = pattern.scalars | {
        "planes": offset_table(planes, [steps[:-2] for steps in strides]),
        "streams": streams,
        "rows": rows,
        "columns": columns,
        "block_rows": block_rows,
        "row_blocks": row_blocks,
        "column_blocks": column_blocks,
    }
    for index, (view, steps) in enumerate(zip(views, strides, strict=True)):
        arguments[f"array{index}"] = view
        arguments[f"row_step{index}"], arguments[f"column_step{index}"] = steps[-2:]
    walks = tuple(Walk(min(steps[-1], 2)) for steps in strides)
    work = target.volume * pattern.cost * (8 if Walk.STRIDED in walks else 1)
    tasks = math.prod(planes) * row_blocks * column_blocks
    return Launch(_map(pattern.expression, dtypes, walks), tasks, work, arguments)
