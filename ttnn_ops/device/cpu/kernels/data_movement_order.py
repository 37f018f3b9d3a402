"""Sorting by radix, which is stable, and listing the elements that are not zero."""

import math
from collections.abc import Iterator

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import lane_numbers, order_key, scratch_tasks
from ttnn_ops.device.cpu.value import I32, I64, U32, Value
from ttnn_ops.registry.ops import data_movement_order as ops
from ttnn_ops.registry.plan import MultiPlan

_DIGITS = 256
# Up to this length, comparing every pair is faster than clearing and summing the digits' counts.
_SHORT = 128


def _key(k: KernelCode, array: Array, at: Value) -> Value:
    """Return a number whose low bits, as many as the dtype's, order as the element does."""
    value, bits = array.load(at), array.dtype.bits
    if not array.dtype.is_float:
        return value ^ (1 << (bits - 1)) if array.raw.element.kind == "int" else value
    return (order_key(k, value) ^ 0x80000000).to(U32).to(I64) >> (32 - bits)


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


def _by_radix(k: KernelCode, source: Array, task: Value) -> Iterator[tuple[Value, Value]]:
    """Loop over the elements of a line, giving the rank and the position of each."""
    size, passes, starts = k.size("size"), source.dtype.bits // 8, k.local(I64, _DIGITS)
    scratch = k.buffer("scratch", I64) + task * 4 * size

    def pairs(turn: Value | int) -> Pointer:
        return scratch + (turn & 1) * 2 * size

    for at in k.loop(0, size):
        scratch[2 * at] = _key(k, source, at * k.size("step")) ^ k.size("flip")
        scratch[2 * at + 1] = at
    for turn in k.loop(0, passes):
        _sort_by_digit(k, pairs(turn + 1), pairs(turn), starts, 8 * turn)
    for rank in k.loop(0, size):
        yield rank, pairs(passes)[2 * rank + 1]


def _by_counting(k: KernelCode, source: Array, task: Value) -> Iterator[tuple[Value, Value]]:
    """The same for a short line, where a rank is the count of the elements that come before."""
    size, kind = k.size("size"), I64 if source.dtype.bits == 64 else I32
    keys, ranks = k.local(kind, _SHORT), k.local(kind, _SHORT)
    for at in k.loop(0, size):
        x = source.load(at * k.size("step"))
        key = order_key(k, x) if source.dtype.is_float else x.to(kind)
        keys[at] = key ^ k.size("flip").to(kind) ^ (2**31 * (source.dtype is DataType.UINT32))
    for first in k.loop(0, size, k.lanes):
        own, positions = keys.load(first, k.lanes), lane_numbers(k, kind, k.lanes) + first.to(kind)
        before = k.variable(k.constant(0, own.type))
        for at in k.loop(0, size):
            wins = (keys[at] < own) | (keys[at].equals(own) & (at.to(kind) < positions))
            before.value += wins.to(kind)
        ranks.store(first, before.value)
    for at in k.loop(0, size):
        yield ranks[at].to(I64), at


@kernel
def _sort(k: KernelCode, dtype: DataType, index_dtype: DataType, short: bool) -> None:
    source, values = k.array("source", dtype), k.array("values", dtype)
    indices, size, step = k.array("indices", index_dtype), k.size("size"), k.size("step")
    for task in k.tasks():
        for line in k.loop(*k.block(task, k.size("block_lines"), k.size("lines"))):
            first = line // step * step * size + line % step
            for rank, at in (_by_counting if short else _by_radix)(k, source + first, task):
                values.raw[first + rank * step] = source.raw[first + at * step]
                indices.store(first + rank * step, at)


@ops.sort.kernel(CPU)
def sort(plan: MultiPlan[ops.Sort], program: CpuProgram) -> None:
    tensor, dim, descending = plan.attributes
    source, indices = program.read(tensor), program.write(1)
    if not source.volume:
        return
    size = (source.shape or (1,))[dim]
    lines = source.volume // size
    tasks, block_lines = scratch_tasks(lines)
    program.launch(
        _sort(source.dtype, indices.dtype, size <= _SHORT),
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
