"""Losses. Their sums run in float64, where no square overflows."""

from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cuda.kernel import blocks_of
from ttnn_ops.device.cuda.lines import ROW_PIECE, Chunk, Lines
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F64, I64, Term
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import loss as ops
from ttnn_ops.registry.plan import Plan


def _loss(plan: Plan[ops.Loss], program: CudaProgram, squares: bool) -> None:
    difference, shape, reduction = plan.attributes
    target = program.write()
    if reduction is ops.LossReductionMode.NONE:
        program.pointwise(target, Apply("square" if squares else "absolute", (difference,)))
        return
    source = program.scratch(shape, DataType.FLOAT32)
    program.pointwise(source, difference)
    # No dtype is float64, so one of the same size holds the bits.
    pieces = program.scratch([blocks_of(source.volume, ROW_PIECE)], DataType.INT64)
    with program.kernel("loss_pieces") as k:
        lines = Lines(k, (1, source.volume, 1), ROW_PIECE)

        def term(at: Chunk) -> Term:
            x = k.array(source).load(at.offset, at.mask).to(F64)
            return x * x if squares else abs(x)

        k.array(pieces).store(lines.piece, lines.fold("sum", F64, term).bitcast(I64), lines.exists)
    with program.kernel("loss_total") as k:
        lines, sums = Lines(k, (1, pieces.volume, 1)), k.array(pieces)
        total = lines.fold("sum", F64, lambda at: sums.load(at.offset, at.mask).bitcast(F64))
        divisor = source.volume if reduction is ops.LossReductionMode.MEAN else 1
        k.array(target).store(0, total / k.scalar(divisor, F64), lines.exists)


ops.l1_loss.kernel(CUDA)(partial(_loss, squares=False))
ops.mse_loss.kernel(CUDA)(partial(_loss, squares=True))
