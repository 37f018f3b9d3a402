"""Triangles, and the statistics of planes."""

import math
from functools import partial
from typing import Literal

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import row_sums
from ttnn_ops.device.cpu.value import F32, F64, Value
from ttnn_ops.registry.ops import unary_structured as ops
from ttnn_ops.registry.plan import Plan

Statistic = Literal["variance", "deviation", "normalised"]


@kernel
def _triangle(k: KernelCode, source_dtype: DataType, target_dtype: DataType, upper: bool) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    width = k.size("width")
    for task in k.tasks():
        # The first column on the right of the cut.
        cut = task % k.size("height") + k.size("diagonal") + int(not upper)
        for at, mask in k.vectors(0, width, k.lanes):
            left = k.first_lanes(cut - at, k.lanes)
            kept = k.where(
                ~left if upper else left, source.load(task * width + at, k.lanes, mask), 0
            )
            target.raw.store(task * width + at, target.rounded(kept, exact=True), mask)


def triangle(plan: Plan[ops.Triangle], program: CpuProgram, upper: bool) -> None:
    tensor, diagonal = plan.attributes
    source, target = program.read(tensor), program.write()
    program.launch(
        _triangle(source.dtype, target.dtype, upper),
        tasks=math.prod(source.shape[:-1]),
        work=source.volume,
        source=source,
        target=target,
        height=source.shape[-2],
        width=source.shape[-1],
        diagonal=diagonal,
    )


@kernel
def _statistic(
    k: KernelCode, source_dtype: DataType, target_dtype: DataType, statistic: Statistic
) -> None:
    """Two passes in float64, where no square overflows and no mean is too large."""
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, kind = k.size("length"), F64.times(k.lanes)

    def one_row(row: Array, task: Value) -> None:
        def values(at: Value, mask: Value | None) -> list[Value]:
            return [row.load(at, kind.lanes, mask).to(F64)]

        mean = row_sums(k, 0, length, kind, 1, values)[0] / length.to(F64)

        def squares(at: Value, mask: Value | None) -> list[Value]:
            deviation = values(at, mask)[0] - mean
            return [deviation * deviation]

        variance = row_sums(k, 0, length, kind, 1, squares)[0] / length.to(F64)
        spread = variance if statistic == "variance" else k.intrinsic("sqrt", variance)
        if statistic != "normalised":
            target.store(task, spread.to(F32))
            return
        scale = 1 / spread
        for at, mask in k.vectors(0, length, kind.lanes):
            target.store(task * length + at, (values(at, mask)[0] - mean) * scale, mask)

    for task in k.tasks():
        one_row(source + task * length, task)


def statistic_of_rows(plan: Plan[ops.Rows], program: CpuProgram, statistic: Statistic) -> None:
    tensor, rows, length = plan.attributes
    source, target = program.read(tensor), program.write()
    variant = _statistic(source.dtype, target.dtype, statistic)
    program.launch(variant, rows, 6 * source.volume, source=source, target=target, length=length)


ops.tril.kernel(CPU)(partial(triangle, upper=False))
ops.triu.kernel(CPU)(partial(triangle, upper=True))
ops.var_hw.kernel(CPU)(partial(statistic_of_rows, statistic="variance"))
ops.std_hw.kernel(CPU)(partial(statistic_of_rows, statistic="deviation"))
ops.normalize_hw.kernel(CPU)(partial(statistic_of_rows, statistic="normalised"))
ops.normalize_global.kernel(CPU)(partial(statistic_of_rows, statistic="normalised"))
