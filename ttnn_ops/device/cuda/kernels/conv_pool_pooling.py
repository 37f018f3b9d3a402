"""Pools. A tile is result pixels by channels, and a table for each axis says where windows are."""

import math
from collections.abc import Iterator

from ttnn_ops.device.cuda.kernel import KernelCode
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F32, F64, Term
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import conv_pool_pooling as ops
from ttnn_ops.registry.plan import Plan

# A window's words in a table.
_START, _STOP, _STEP, _DIVISOR, _WORDS = range(5)


class _Windows:
    """The windows of a task's result pixels."""

    def __init__(self, k: KernelCode, program: CudaProgram, pool: ops.Pool, image: View) -> None:
        self._k, self._pool, self._image = k, pool, image
        self.shape = k.streaming_tile(pool.channels)
        self._channel, has_channel = k.split_columns(pool.channels, self.shape[1])
        results = (pool.sizes[0], len(pool.rows), len(pool.columns))
        number, exists = k.split_rows(math.prod(results), self.shape[0])
        self._picture, *places = k.unravel(number, results)
        self.offset, self.mask = (
            number * k.size(pool.channels) + self._channel,
            exists & has_channel,
        )
        self.down, self.across = (
            [table.load(place * _WORDS + word, exists) for word in range(_WORDS)]
            for place, table in zip(places, self._tables(program), strict=True)
        )
        self.first = self.down[_START] * k.size(pool.sizes[2]) + self.across[_START]

    def _tables(self, program: CudaProgram) -> Iterator[Term]:
        for axis in (self._pool.rows, self._pool.columns):
            words = [word for at, share in axis for word in (at.start, at.stop, at.step, share)]
            yield self._k.array(program.table(words))

    def pixels(self) -> Iterator[tuple[Term, Term, Term]]:
        """Loop over taps, giving the pixels' numbers, their values, and which windows have them."""
        k, pool, (batch, height, width) = self._k, self._pool, self._pool.sizes
        pitch = k.size(self._image.volume // (batch * height * width))
        tall, wide = (max(len(each.pixels) for each in axis) for axis in (pool.rows, pool.columns))
        for y in k.loop(0, k.size(tall)):
            row = self.down[_START] + y * self.down[_STEP]
            for x in k.loop(0, k.size(wide)):
                column = self.across[_START] + x * self.across[_STEP]
                inside = self.mask & ((row < self.down[_STOP]) & (column < self.across[_STOP]))
                pixel = row * k.size(width) + column
                at = (self._picture * k.size(height * width) + pixel) * pitch + self._channel
                yield pixel, k.array(self._image).load(at, inside), inside


@ops.max_pool2d.kernel(CUDA)
def max_pool2d(plan: Plan[ops.Pool], program: CudaProgram) -> None:
    image = program.read(plan.attributes.image)
    with program.kernel("max_pool") as k:
        windows = _Windows(k, program, plan.attributes, image)
        best = k.variable(k.full(windows.shape, -math.inf, F32))
        found = k.variable(windows.first.spread(windows.shape))
        for pixel, values, inside in windows.pixels():
            wins = inside & ((values > best.value) | values.is_nan())
            best.value = k.where(wins, values, best.value)
            found.value = k.where(wins, pixel, found.value)
        for index, result in enumerate((best, found)[: len(plan.outputs)]):
            target = k.array(program.write(index))
            target.store(windows.offset, result.value, windows.mask, exact=True)


@ops.avg_pool2d.kernel(CUDA)
@ops.adaptive_avg_pool2d.kernel(CUDA)
@ops.global_avg_pool2d.kernel(CUDA)
def average_pool(plan: Plan[ops.Pool], program: CudaProgram) -> None:
    pool = plan.attributes
    image = program.read(pool.image)
    with program.kernel("average_pool") as k:
        windows = _Windows(k, program, pool, image)
        # A window may be a whole image, which is too long a sum for float32.
        total = k.variable(k.full(windows.shape, 0, F64))
        for _, values, _ in windows.pixels():
            total.value += values.to(F64)
        count = (windows.down[_DIVISOR] * windows.across[_DIVISOR]).to(F64)
        share = 1 / (k.scalar(pool.divisor, F64) if pool.divisor else count)
        k.array(program.write()).store(windows.offset, total.value * share, windows.mask)
