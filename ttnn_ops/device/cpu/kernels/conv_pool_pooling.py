"""Pools. Vectors run along the channels, and a table for each axis says where its windows are."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import Kernel, KernelCode, kernel
from ttnn_ops.device.cpu.kernels.reduction import reduce_view
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import LARGER, RUN
from ttnn_ops.device.cpu.value import F32, F64, U16, U32, Type, Value
from ttnn_ops.registry.ops import conv_pool_pooling as ops
from ttnn_ops.registry.plan import Plan

# A window's words in a table.
_START, _STOP, _STEP, _DIVISOR, _WORDS = range(5)


class _Place(NamedTuple):
    """One result pixel."""

    image: Array
    down: Pointer
    across: Pointer
    #: Its offset in the result.
    offset: Value

    def pixels(self, k: KernelCode) -> Iterator[Value]:
        """Loop over the numbers of the window's pixels."""
        across = self.across[_START], self.across[_STOP], self.across[_STEP]
        for row in k.loop(self.down[_START], self.down[_STOP], self.down[_STEP]):
            for column in k.loop(*across):
                yield row * k.size("width") + column

    def load(self, k: KernelCode, pixel: Value, at: Value, lanes: int, mask: Value | None) -> Value:
        return self.image.load(pixel * k.size("pitch") + at, lanes, mask)


def _places(k: KernelCode, dtype: DataType) -> Iterator[_Place]:
    rows, columns, blocks = map(k.size, ("row_count", "column_count", "blocks"))
    for task in k.tasks():
        line = task // blocks
        image = k.array("image", dtype) + line // rows * k.size("image_size")
        down = k.table("rows") + line % rows * _WORDS
        for column in k.loop(*k.block(task % blocks, k.size("block"), columns)):
            offset = (line * columns + column) * k.size("channels")
            yield _Place(image, down, k.table("columns") + column * _WORDS, offset)


def _channels(k: KernelCode, doubled: bool) -> Iterator[tuple[Value, int, Value | None]]:
    """Loop over vectors of channels. Twice the usual length halves the cost of a window's loops."""
    if doubled:
        return ((at, 2 * k.lanes, None) for at in k.loop(0, k.size("channels"), 2 * k.lanes))
    return ((at, k.lanes, mask) for at, mask in k.vectors(0, k.size("channels"), k.lanes))


@kernel
def _largest(
    k: KernelCode, dtype: DataType, output: DataType, indices: DataType | None, doubled: bool
) -> None:
    target = k.array("target", output)
    for place in _places(k, dtype):
        first = place.down[_START] * k.size("width") + place.across[_START]
        for at, lanes, mask in _channels(k, doubled):
            best = k.variable(k.constant(float("-inf"), F32.times(lanes)))
            found = k.variable(first.to(U32).spread(lanes))
            for pixel in place.pixels(k):
                values = place.load(k, pixel, at, lanes, mask)
                found.value = k.where(
                    (values > best.value) | values.is_nan(), pixel.to(U32), found.value
                )
                best.value = LARGER.apply(best.value, values)
            if dtype is output is DataType.BFLOAT16:
                stored = (best.value.bitcast(U32) >> 16).to(U16)
            else:
                stored = target.rounded(best.value, exact=True)
            target.raw.store(place.offset + at, stored, mask)
            if indices is not None:
                k.array("indices", indices).store(place.offset + at, found.value, mask)


@kernel
def _average(k: KernelCode, dtype: DataType, output: DataType, kind: Type, doubled: bool) -> None:
    fixed = k.scalar("divisor", kind)
    for place in _places(k, dtype):
        count = (place.down[_DIVISOR] * place.across[_DIVISOR]).to(kind)
        share = 1 / k.where(fixed.equals(0), count, fixed)
        for at, lanes, mask in _channels(k, doubled):
            total = k.variable(k.constant(0, kind.times(lanes)))
            for pixel in place.pixels(k):
                total.value += place.load(k, pixel, at, lanes, mask).to(kind)
            k.array("target", output).store(place.offset + at, total.value * share, mask)


def _doubles(program: CpuProgram, pool: ops.Pool) -> bool:
    return pool.channels % (4 * program.target.lanes) == 0


def _table(windows: Sequence[ops.Window]) -> list[int]:
    return [word for at, divisor in windows for word in (at.start, at.stop, at.step, divisor)]


def _launch(program: CpuProgram, pool: ops.Pool, variant: Kernel, **arguments: Any) -> None:
    batch, height, width = pool.sizes
    pitch = pool.image.logical_volume() // max(1, batch * height * width)
    down, across = (sum(len(each.pixels) for each in axis) for axis in (pool.rows, pool.columns))
    block = blocks_of(TASK_ELEMENTS, max(1, pool.channels))
    blocks = blocks_of(len(pool.columns), block)
    program.launch(
        variant,
        tasks=batch * len(pool.rows) * blocks,
        work=batch * down * across * pool.channels,
        image=program.read(pool.image),
        target=program.write(),
        rows=_table(pool.rows),
        columns=_table(pool.columns),
        row_count=len(pool.rows),
        column_count=len(pool.columns),
        block=block,
        blocks=blocks,
        image_size=height * width * pitch,
        width=width,
        pitch=pitch,
        channels=pool.channels,
        **arguments,
    )


@ops.max_pool2d.kernel(CPU)
def max_pool2d(plan: Plan[ops.Pool], program: CpuProgram) -> None:
    indices = program.write(1) if len(plan.outputs) > 1 else None
    dtypes = program.read(plan.attributes.image).dtype, program.write().dtype
    variant = _largest(
        *dtypes, indices.dtype if indices else None, _doubles(program, plan.attributes)
    )
    _launch(program, plan.attributes, variant, indices=indices)


@ops.avg_pool2d.kernel(CPU)
@ops.adaptive_avg_pool2d.kernel(CPU)
@ops.global_avg_pool2d.kernel(CPU)
def average_pool(plan: Plan[ops.Pool], program: CpuProgram) -> None:
    pool = plan.attributes
    batch, height, width = pool.sizes
    whole = [[ops.Window(range(size), size)] for size in (height, width)]
    image, shape = program.read(pool.image), (batch, height * width, pool.channels)
    if [pool.rows, pool.columns] == whole and not pool.divisor and image.volume == math.prod(shape):
        reduce_view(program, program.write(), image.reshape(shape), [1], averages=True)
        return
    sides = (
        max((len(each.pixels) for each in axis), default=0) for axis in (pool.rows, pool.columns)
    )
    # A window may be a whole image, which is too long a sum for float32.
    kind = F32 if math.prod(sides) <= RUN else F64
    dtypes = program.read(pool.image).dtype, program.write().dtype
    variant = _average(*dtypes, kind, kind is F32 and _doubles(program, pool))
    _launch(program, pool, variant, divisor=pool.divisor or 0)
