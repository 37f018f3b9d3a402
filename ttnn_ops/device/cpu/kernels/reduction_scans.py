"""Running sums and products, kept in float64 or int64 so that each result is rounded once."""

import math
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import lines_of
from ttnn_ops.device.cpu.folds import Total, fold_columns, walk
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import ADD, MULTIPLY, Combine
from ttnn_ops.device.cpu.value import F64, I64, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import reduction_scans as ops
from ttnn_ops.registry.plan import Plan

# The product of this many normal float32 values stays within float64.
_SCAN_LANES = 8


def _prefixes(k: KernelCode, combine: Combine, x: Value, reverse: bool) -> Value:
    """Return a vector's running results. Each round spreads one half of a group over the other."""
    lanes, half = x.type.lanes, 1
    while half < lanes:
        edge = half if reverse else half - 1
        picks = [
            lane - lane % (2 * half) + edge if bool(lane & half) != reverse else lanes
            for lane in range(lanes)
        ]
        x, half = combine.apply(x, x.shuffle(picks, combine.neutral(k, x.type))), 2 * half
    return x


def _in_range(x: Value) -> Value:
    return (abs(x) > 0) & (abs(x) < math.inf)


@kernel
def _scan_rows(
    k: KernelCode, combine: Combine, source_dtype: DataType, target_dtype: DataType, reverse: bool
) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, wide = k.size("length"), F64 if source_dtype.is_float else I64

    def advance(row: Value, done: Value, lanes: int, total: Value) -> tuple[Value, Value]:
        """Store the results of the next elements. Return them, and the new total."""
        at = row * length + (length - lanes - done if reverse else done)
        own = _prefixes(k, combine, source.load(at, lanes).to(wide), reverse)
        results = combine.apply(own, total)
        target.store(at, results)
        last = own if lanes == 1 else own.fold(lambda low, high: low if reverse else high)
        return results, combine.apply(total, last)

    for task in k.tasks():
        total = k.variable(combine.neutral(k, wide))
        for done in k.loop(0, length, _SCAN_LANES):
            before, end = total.value, k.at_most(done + _SCAN_LANES, length)
            singly = k.variable(end - done < _SCAN_LANES)
            with k.when(~singly.value):
                results, total.value = advance(task, done, _SCAN_LANES, before)
                if combine is MULTIPLY and wide is F64:
                    # A product that leaves float64's range never returns, whatever follows.
                    singly.value = _in_range(before) & k.any_lane(~_in_range(results))
            with k.when(singly.value):
                total.value = before
                for each in k.loop(done, end):
                    total.value = advance(task, each, 1, total.value)[1]


def scan_view(
    program: CpuProgram,
    target: View,
    source: View,
    dim: int,
    combine: Combine = ADD,
    reverse: bool = False,
) -> None:
    """Write a view's running results along a dimension to a dense target."""
    lines = lines_of(program, source, [dim] if source.shape else [])
    if not lines.volume:
        return
    if lines.shape[2] == 1:
        variant = _scan_rows(combine, lines.dtype, target.dtype, reverse)
    else:
        variant = fold_columns(Total(combine), lines.dtype, target.dtype, True)
    program.launch(variant, target=target, **walk(lines, lines.shape[1], reverse))


def _build(plan: Plan[ops.Scan], program: CpuProgram, combine: Combine) -> None:
    tensor, dim, reverse = plan.attributes
    scan_view(program, program.write(), program.read(tensor), dim, combine, reverse)


ops.cumsum.kernel(CPU)(partial(_build, combine=ADD))
ops.cumprod.kernel(CPU)(partial(_build, combine=MULTIPLY))
