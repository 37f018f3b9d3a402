"""Sums, extremes, products, variances, argmax and scans. Floats are combined in float64."""

import math
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import lines_of
from ttnn_ops.device.cuda.array import working_type
from ttnn_ops.device.cuda.kernel import blocks_of
from ttnn_ops.device.cuda.lines import (
    COLUMN_PIECE,
    ROW_PIECE,
    Chunk,
    Combine,
    Lines,
    combine,
    last_column,
    neutral,
)
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F32, F64, I64, Term
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import experimental, reduction_scans
from ttnn_ops.registry.ops import reduction as ops
from ttnn_ops.registry.plan import Plan


def _wide(dtype: DataType) -> str:
    return F64 if dtype.is_float else I64


def reduce_lines(
    program: CudaProgram,
    target: View,
    source: View,
    how: Combine,
    scalar: float = 1,
    divisor: int = 1,
) -> None:
    """Combine each line's elements, times `scalar`, and divide a sum by `divisor`."""
    outer, length, inner = source.shape
    piece = ROW_PIECE if inner == 1 else COLUMN_PIECE
    pieces = blocks_of(length, piece) if how != "prod" and length > 2 * piece else 1
    carried = DataType.FLOAT32 if source.dtype.is_float else DataType.INT64
    result = target if pieces == 1 else program.scratch((outer, pieces, inner), carried)
    with program.kernel("reduce") as k:
        lines, values = Lines(k, source.shape, piece if pieces > 1 else None), k.array(source)
        factor = k.scalar(scalar, working_type(source.dtype))
        if how in ("max", "min"):
            # A negative factor changes which element is the extreme.
            total = lines.fold(
                how, factor.kind, lambda at: values.load(at.offset, at.mask) * factor
            )
        else:
            total = lines.fold(how, _wide(source.dtype), lambda at: values.load(at.offset, at.mask))
            total *= factor.to(total.kind)
            total = total / k.scalar(divisor, F64) if total.is_float else total
        place = lines.number
        if pieces > 1:
            place = k.offset([lines.outer, lines.piece, lines.inner], result.strides)
        k.array(result).store(place, total, lines.exists)
    if pieces > 1:
        reduce_lines(program, target, result, how)


def _reduce(
    plan: Plan[ops.Reduce], program: CudaProgram, how: Combine, averages: bool = False
) -> None:
    tensor, dims, scalar, _ = plan.attributes
    source = lines_of(program, program.read(tensor), dims)
    reduce_lines(program, program.write(), source, how, scalar, source.shape[1] if averages else 1)


ops.sum.kernel(CUDA)(partial(_reduce, how="sum"))
experimental.fast_reduce_nc.kernel(CUDA)(partial(_reduce, how="sum"))
ops.mean.kernel(CUDA)(partial(_reduce, how="sum", averages=True))
ops.max.kernel(CUDA)(partial(_reduce, how="max"))
ops.min.kernel(CUDA)(partial(_reduce, how="min"))
ops.prod.kernel(CUDA)(partial(_reduce, how="prod"))


def _variance(plan: Plan[ops.Reduce], program: CudaProgram, root: bool) -> None:
    tensor, dims, scalar, correction = plan.attributes
    source, target = lines_of(program, program.read(tensor), dims), program.write()
    count = source.shape[1]
    with program.kernel("variance") as k:
        lines, values = Lines(k, source.shape), k.array(source)
        _, spread = lines.moments(lambda at: values.load(at.offset, at.mask))
        factor = k.scalar(scalar, F32).to(F64)
        share = k.scalar(count / (count - correction) if count > correction else math.nan, F64)
        variance = spread * factor * factor * share
        k.array(target).store(lines.number, k.sqrt(variance) if root else variance, lines.exists)


ops.var.kernel(CUDA)(partial(_variance, root=False))
ops.std.kernel(CUDA)(partial(_variance, root=True))


@ops.argmax.kernel(CUDA)
def argmax(plan: Plan[ops.Reduce], program: CudaProgram) -> None:
    source = lines_of(program, program.read(plan.attributes[0]), plan.attributes[1])
    target = program.write()
    with program.kernel("argmax") as k:
        lines, values = Lines(k, source.shape), k.array(source)
        peak = lines.fold(
            "max", working_type(source.dtype), lambda at: values.load(at.offset, at.mask)
        )

        def position_if_largest(at: Chunk) -> Term:
            x = values.load(at.offset, at.mask)
            return k.where(x.equals(peak) | x.is_nan(), at.position, lines.length)

        k.array(target).store(
            lines.number, lines.fold("min", I64, position_if_largest), lines.exists
        )


def _scan(plan: Plan[reduction_scans.Scan], program: CudaProgram, how: Combine) -> None:
    assert how in ("sum", "prod")
    tensor, dim, reverse = plan.attributes
    source = lines_of(program, program.read(tensor), [dim] if tensor.shape else [])
    target, kind = program.write(), _wide(source.dtype)
    with program.kernel("scan") as k:
        lines, blank = Lines(k, source.shape), neutral(how, k.constant(0, kind))
        before = k.variable(k.full((lines.height, 1), blank, kind))
        for at in lines.chunks(reverse):
            x = k.array(source).load(at.offset, at.mask).to(kind)
            running = combine(k, how, before.value, k.scan(how, x))
            k.array(target).store(at.offset, running, at.mask)
            before.value = last_column(k, running)


reduction_scans.cumsum.kernel(CUDA)(partial(_scan, how="sum"))
reduction_scans.cumprod.kernel(CUDA)(partial(_scan, how="prod"))
