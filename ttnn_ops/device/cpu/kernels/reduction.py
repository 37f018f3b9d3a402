"""Sums, means and extremes.

Each run of neighbouring dimensions is one pass over ``[outer, length, inner]``. A long run is cut
into chunks whose sums the next pass adds up: that gives threads their tasks, and keeps every
float32 accumulation short.
"""

import math
from collections.abc import Collection
from functools import partial, reduce

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import Array, working_type
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import ADD, LARGER, RUN, SMALLER, Combine, row_sums
from ttnn_ops.device.cpu.value import F32, F64, I64, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import reduction as ops
from ttnn_ops.registry.plan import Plan

_ROW_CHUNK = 1 << 15
_COLUMN_BLOCK = 4096
_ROWS_AT_ONCE = 4
_NARROW = 16


def _load(
    k: KernelCode, combine: Combine, row: Array, lanes: int, at: Value, mask: Value | None
) -> list[Value]:
    x = row.load(at, lanes, mask)
    # A negative factor changes which element is the extreme, so it cannot wait for the result.
    return [x if combine is ADD else x * k.scalar("scalar", x.type.times(1))]


def _scaled(k: KernelCode, combine: Combine, total: Value) -> Value:
    if combine is not ADD:
        return total
    if total.type.kind != "float":
        return total * k.scalar("scalar", I64)
    return total.to(F64) * (k.scalar("scalar", F32).to(F64) / k.scalar("divisor", F64))


@kernel
def _reduce_rows(
    k: KernelCode, combine: Combine, source_dtype: DataType, target_dtype: DataType, short: bool
) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, chunks = k.size("length"), k.size("chunks")
    kind = working_type(source_dtype).times(k.target.lanes if short else 2 * k.lanes)
    for task in k.tasks():
        if short:
            row, (start, end) = source + task * length, (k.index(0), length)
        else:
            row = source + task // chunks * length
            start, end = k.block(task % chunks, _ROW_CHUNK, length)
        terms = partial(_load, k, combine, row, kind.lanes)
        (total,) = row_sums(k, start, end, kind, 1, terms, combine)
        target.store(task, _scaled(k, combine, total))


@kernel
def _reduce_columns(
    k: KernelCode, combine: Combine, source_dtype: DataType, target_dtype: DataType
) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, inner, chunks, blocks = map(k.size, ("length", "inner", "chunks", "blocks"))
    kind = working_type(source_dtype)
    sums = k.local(kind, _COLUMN_BLOCK)
    for task in k.tasks():
        band = task // blocks
        left, right = k.block(task % blocks, k.size("block_columns"), inner)
        top, bottom = k.block(band % chunks, RUN, length)
        plane, width = source + (band // chunks * length * inner + left), right - left
        for at in k.loop(0, width, k.lanes):
            sums.store(at, combine.neutral(k, kind.times(k.lanes)))
        grouped = bottom - (bottom - top) % _ROWS_AT_ONCE
        for first, end, count in ((top, grouped, _ROWS_AT_ONCE), (grouped, bottom, 1)):
            for row in k.loop(first, end, count):
                lines = [plane + (row + line) * inner for line in range(count)]
                for at, mask in k.vectors(0, width, k.lanes):
                    terms = [_load(k, combine, line, k.lanes, at, mask)[0] for line in lines]
                    sums.store(at, reduce(combine.apply, [*terms, sums.load(at, k.lanes)]))
        for at, mask in k.vectors(0, width, k.lanes):
            target.store(
                band * inner + left + at, _scaled(k, combine, sums.load(at, k.lanes)), mask
            )


def _passes(shape: tuple[int, ...], dims: Collection[int]) -> list[tuple[int, int, int]]:
    """Return (outer, length, inner) for each run of reduced dimensions, the last run first."""
    passes, inner, length = [], 1, 1
    for dim in reversed(range(len(shape))):
        if dim in dims:
            length *= shape[dim]
        elif shape[dim] != 1:
            if length != 1:
                passes.append((math.prod(shape[: dim + 1]), length, inner))
            inner, length = inner * shape[dim], 1
    return [*passes, (1, length, inner)] if length != 1 or not passes else passes


def reduce_view(
    program: CpuProgram,
    target: View,
    source: View,
    dims: Collection[int],
    combine: Combine = ADD,
    *,
    scalar: float = 1,
    averages: bool = False,
) -> None:
    """Combine a view's elements, times `scalar`, along some dimensions into a dense target."""
    dims = {dim % len(source.shape) for dim in dims}
    count = math.prod(source.shape[dim] for dim in dims)
    source, pending = program.dense(source), _passes(source.shape, dims)
    wide = DataType.FLOAT32 if source.dtype.is_float else DataType.INT64
    while pending:
        outer, length, inner = pending.pop(0)
        if 1 < inner < _NARROW and length > RUN and (together := math.gcd(length, _NARROW)) > 1:
            # Several narrow rows pass as one that fills vectors.
            pending.insert(0, (outer, together, inner))
            length, inner = length // together, inner * together
        chunks = max(1, blocks_of(length, _ROW_CHUNK if inner == 1 else RUN))
        if chunks > 1:
            pending.insert(0, (outer, chunks, inner))
        result = program.scratch((outer, chunks, inner), wide) if pending else target
        if combine is ADD:
            scale = (1, 1) if pending else (scalar, count if averages else 1)
        else:
            scale, scalar = (scalar, 1), 1
        _launch(program, combine, source, result, (outer, length, inner), chunks, scale)
        source = result


def _launch(
    program: CpuProgram,
    combine: Combine,
    source: View,
    target: View,
    shape: tuple[int, int, int],
    chunks: int,
    scale: tuple[float, int],
) -> None:
    outer, length, inner = shape
    block_columns = (
        _COLUMN_BLOCK if outer * chunks > 7 else min(_COLUMN_BLOCK, 64 * blocks_of(inner, 128))
    )
    blocks = blocks_of(inner, block_columns)
    if inner == 1:
        variant = _reduce_rows(combine, source.dtype, target.dtype, length < 256)
    else:
        variant = _reduce_columns(combine, source.dtype, target.dtype)
    program.launch(
        variant,
        tasks=outer * chunks * blocks,
        work=math.prod(shape) + 32 * outer,
        source=source,
        target=target,
        length=length,
        inner=inner,
        chunks=chunks,
        blocks=blocks,
        block_columns=block_columns,
        scalar=scale[0],
        divisor=scale[1],
    )


def _build(
    plan: Plan[ops.Reduce], program: CpuProgram, combine: Combine, averages: bool = False
) -> None:
    tensor, dims, scalar, _ = plan.attributes
    source, target = program.read(tensor), program.write()
    reduce_view(program, target, source, dims, combine, scalar=scalar, averages=averages)


ops.sum.kernel(CPU)(partial(_build, combine=ADD))
ops.mean.kernel(CPU)(partial(_build, combine=ADD, averages=True))
ops.max.kernel(CPU)(partial(_build, combine=LARGER))
ops.min.kernel(CPU)(partial(_build, combine=SMALLER))
