"""Triangles, and the statistics of planes."""

from functools import partial
from typing import Literal

from ttnn_ops.device.cuda.lines import Lines
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F64, I64
from ttnn_ops.registry.ops import unary_structured as ops
from ttnn_ops.registry.plan import Plan


def _triangle(plan: Plan[ops.Triangle], program: CudaProgram, upper: bool) -> None:
    tensor, diagonal = plan.attributes
    source, target = program.read(tensor), program.write()
    with program.kernel("triangle") as k:
        at, mask = k.split_columns(source.volume, k.tile_elements)
        _, row, column = k.unravel(at, (1, *source.shape[-2:]))
        beyond = column - row - k.scalar(diagonal, I64)
        kept = k.array(source).load(at, mask & (beyond >= 0 if upper else beyond <= 0))
        k.array(target).store(at, kept, mask, exact=True)


def _statistic(
    plan: Plan[ops.Rows], program: CudaProgram, name: Literal["variance", "deviation", "normalised"]
) -> None:
    tensor, rows, length = plan.attributes
    source, target = program.read(tensor), program.write()
    with program.kernel("statistic") as k:
        lines, values, result = Lines(k, (rows, length, 1)), k.array(source), k.array(target)
        mean, variance = lines.moments(lambda at: values.load(at.offset, at.mask))
        spread = variance if name == "variance" else k.sqrt(variance)
        if name != "normalised":
            result.store(lines.number, spread, lines.exists)
            return
        for at in lines.chunks():
            distance = values.load(at.offset, at.mask).to(F64) - mean
            result.store(at.offset, distance * (1 / spread), at.mask)


ops.tril.kernel(CUDA)(partial(_triangle, upper=False))
ops.triu.kernel(CUDA)(partial(_triangle, upper=True))
ops.var_hw.kernel(CUDA)(partial(_statistic, name="variance"))
ops.std_hw.kernel(CUDA)(partial(_statistic, name="deviation"))
ops.normalize_hw.kernel(CUDA)(partial(_statistic, name="normalised"))
ops.normalize_global.kernel(CUDA)(partial(_statistic, name="normalised"))
