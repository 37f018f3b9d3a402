"""Sorting by radix, which is stable, and listing the elements that are not zero."""

import math

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import I32, I64, U32, Value
from ttnn_ops.registry.ops import data_movement_order as ops
from ttnn_ops.registry.plan import MultiPlan

# Each task needs scratch space for a whole line, so there are few of them.
_MOST_TASKS = 32
_DIGITS = 256


def _key(k: KernelCode, array: Array, at: Value) -> Value:
    """Return a number whose low bits, as many as the dtype's, order as the element does."""
    value, bits = array.load(at), array.dtype.bits
    if not array.dtype.is_float:
        return value ^ (1 << (bits - 1)) if array.raw.element.kind == "int" else value
    pattern = value.bitcast(I32)
    magnitude = pattern & 0x7FFFFFFF
    signed = k.where(value.is_nan(), 0x7FFFFFFF, k.where(pattern < 0, -magnitude, magnitude))
    return (signed ^ 0x80000000).to(U32).to(I64) >> (32 - bits)


def _sort_by_digit(
    k: KernelCode, target: Pointer, source: Pointer, starts: Pointer, shift: Value
) -> None:
    """Copy pairs of a key and an index in the order of one byte of their keys."""
    end = 2 * k.size("size")
    for digit in k.loop(0, _DIGITS):
        starts[digit] = 0
    for at in k.loop(0, end, 2):
        starts[(source[at] >> shift) & (_DIGITS - 1)] += 2
    total = k.variable(k.index(0))
    for digit in k.loop(0, _DIGITS):
        count, starts[digit] = starts[digit], total.value
        total.value += count
    for at in k.loop(0, end, 2):
        digit = (source[at] >> shift) & (_DIGITS - 1)
        to = starts[digit]
        target.store(to, source.load(at, 2))
        starts[digit] = to + 2


@kernel
def _sort(k: KernelCode, dtype: DataType, index_dtype: DataType) -> None:
    source, values = k.array("source", dtype), k.array("values", dtype)
    indices, size, step = k.array("indices", index_dtype), k.size("size"), k.size("step")
    starts, passes = k.local(I64, _DIGITS), dtype.bits // 8
    for task in k.tasks():
        scratch = k.buffer("scratch", I64) + task * 4 * size

        def pairs(turn: Value | int, scratch: Pointer = scratch) -> Pointer:
            return scratch + (turn & 1) * 2 * size

        for line in k.loop(*k.block(task, k.size("block_lines"), k.size("lines"))):
            first = line // step * step * size + line % step
            for at in k.loop(0, size):
                scratch[2 * at] = _key(k, source, first + at * step) ^ k.size("flip")
                scratch[2 * at + 1] = at
            for turn in k.loop(0, passes):
                _sort_by_digit(k, pairs(turn + 1), pairs(turn), starts, 8 * turn)
            for at in k.loop(0, size):
                index = pairs(passes)[2 * at + 1]
                values.raw[first + at * step] = source.raw[first + index * step]
                indices.store(first + at * step, index)


@ops.sort.kernel(CPU)
def sort(plan: MultiPlan[ops.Sort], program: CpuProgram) -> None:
    tensor, dim, descending = plan.attributes
    source, indices = program.read(tensor), program.write(1)
    if not source.volume:
        return
    size = (source.shape or (1,))[dim]
    lines = source.volume // size
    block_lines = blocks_of(lines, _MOST_TASKS)
    tasks = blocks_of(lines, block_lines)
    program.launch(
        _sort(source.dtype, indices.dtype),
        tasks=tasks,
        work=4 * source.dtype.bits * source.volume,
        source=source,
        values=program.write(0),
        indices=indices,
        scratch=program.scratch((tasks, 4, size), DataType.INT64),
        size=size,
        step=math.prod(source.shape[dim + 1 :]),
        lines=lines,
        block_lines=block_lines,
        flip=-descending,
    )


@kernel
def _nonzero(k: KernelCode, dtype: DataType) -> None:
    source, positions = k.array("source", dtype), k.buffer("positions", U32)
    found, size = k.variable(k.index(0)), k.size("size")
    # Every position is written and only a wanted one is kept, which needs no branch.
    for at in k.loop(0, size):
        positions[found.value] = at.to(U32)
        found.value += source.load(at).differs(0).to(I64)
    for at in k.loop(found.value, size):
        positions[at] = 0
    count = k.buffer("count", U32)
    count.store(0, k.constant(0, U32.times(8)))
    count[0] = found.value.to(U32)


@ops.nonzero.kernel(CPU)
def nonzero(plan: MultiPlan[Tensor], program: CpuProgram) -> None:
    source = program.read(plan.attributes)
    program.launch(
        _nonzero(source.dtype),
        tasks=1,
        work=8 * source.volume,
        source=source,
        size=source.volume,
        count=program.write(0),
        positions=program.write(1),
    )
