"""The inner loops of a product: staged rows of the left operand, times a stretch of one panel."""

import itertools
from collections.abc import Sequence

from ttnn_ops.core.dtypes import BLOCK_SIZE
from ttnn_ops.device.cpu.code import Pointer, Variable
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.panels import Panels, halves, quarter
from ttnn_ops.device.cpu.value import F32, I32, U32, Value

TILE_ROWS = 6
#: The columns of a block of sums, and the distance between its rows.
GROUP_COLUMNS = 512
SUMS_PITCH = GROUP_COLUMNS + 16
#: The steps that a row of a thin product takes at once.
THIN_STRETCH = 2048
_LINE, _AHEAD = 64, 1280


def _zeros(k: KernelCode, count: int, lanes: int) -> list[Variable]:
    return [k.variable(k.constant(0, F32.times(lanes))) for _ in range(count)]


def add_to(k: KernelCode, sums: Pointer, totals: dict[int, Value], first: Value) -> None:
    for fresh in k.either(first):
        for at, total in totals.items():
            sums.store(at, total if fresh else total + sums.load(at, total.type.lanes))


def add_tiles(
    k: KernelCode,
    sums: Pointer,
    left: Pointer,
    pitch: int,
    right: Pointer,
    width: int,
    rows: Value,
    steps: Value,
    first: Value,
    ahead: Pointer,
) -> None:
    """Add to an even number of rows, a register tile at a time; or store, if this is the `first`.

    A step is one float32 or two bfloat16 values. The tiles take turns to fetch what lies `ahead`.
    """
    lanes, pace = k.target.lanes, k.size("pace")
    vectors = width // lanes
    for row in k.loop(0, rows, TILE_ROWS):
        corner, wanted = left + row * pitch, ahead + row // TILE_ROWS * steps * pace
        for height in range(TILE_ROWS, 0, -2):
            with k.when(k.at_most(rows - row, TILE_ROWS).equals(height)):
                totals = _zeros(k, height * vectors, lanes)
                for step in k.loop(0, steps):
                    wanted.prefetch(step * pace)
                    columns = [right.load(step * width + lanes * v, lanes) for v in range(vectors)]
                    for line in range(height):
                        factor = corner[step + line * pitch].spread(lanes)
                        for total, column in zip(totals[line * vectors :], columns, strict=False):
                            if right.element == F32:
                                total.value = k.fma(factor, column, total.value)
                            else:
                                total.value = k.target.dot_pairs(total.value, column, factor)
                found = {
                    index // vectors * SUMS_PITCH + index % vectors * lanes: total.value
                    for index, total in enumerate(totals)
                }
                add_to(k, sums + row * SUMS_PITCH, found, first)


def _streamed(k: KernelCode, panels: Panels, panel: Pointer, row: Value) -> Value:
    """Load a word for each column, and ask for what follows."""
    words = panels.row(k, panel, row, U32)
    for offset in range(_AHEAD, _AHEAD + 4 * panels.width, _LINE):
        words.prefetch(offset // 4)
    return words.load(0, panels.width)


def _block_rows(
    k: KernelCode,
    panels: Panels,
    left: Pointer,
    pair: Sequence[Pointer],
    first: Value,
    count: Value,
) -> list[list[Variable]]:
    """A block's scale goes into the left operand, so that a weight costs one conversion."""
    factors = [[k.local(F32, THIN_STRETCH) for _ in range(panels.exponents)] for _ in pair]
    (probe,) = _zeros(k, 1, BLOCK_SIZE)
    for step in k.loop(0, count, BLOCK_SIZE):
        for panel, own in zip(pair, factors, strict=True):
            for block, stored in enumerate(own):
                exponents = panel.load(k.size("padded_depth") * block + first + step, BLOCK_SIZE)
                factor = left.load(step, BLOCK_SIZE) * (exponents.to(I32) << 23).bitcast(F32)
                stored.store(step, factor)
                # This finds the highest exponent, and any factor that could overflow a sum.
                probe.value += factor * 2.0**44 * 0
    sums = [_zeros(k, 2, panels.width) for _ in pair]
    for unusual in k.either(k.any_lane(probe.value.is_nan())):
        for step in k.loop(0, count, 2 if unusual else 4):
            for panel, own, totals in zip(pair, factors, sums, strict=True):
                if unusual:
                    exact = k.local(F32, 2 * panels.width)
                    panels.widen(k, exact, panel, first + step, first + step + 2)
                    for line, total in enumerate(totals):
                        values = exact.load(line * panels.width, panels.width)
                        total.value = k.fma(values, left[step + line], total.value)
                    continue
                words = _streamed(k, panels, panel, first + step)
                for line, total in enumerate(totals * 2):
                    scales = Value.join([each[step + line].spread(BLOCK_SIZE) for each in own])
                    total.value = k.fma(quarter(words.to(I32), line).to(F32), scales, total.value)
        for total in () if unusual else itertools.chain(*sums):
            total.value *= 2.0**-30
    return sums


def _float_rows(
    k: KernelCode,
    panels: Panels,
    left: Pointer,
    pair: Sequence[Pointer],
    first: Value,
    count: Value,
) -> list[list[Variable]]:
    together = 32 // panels.dtype.bits
    sums = [_zeros(k, together, panels.width) for _ in pair]
    for step in k.loop(0, count, together):
        for panel, totals in zip(pair, sums, strict=True):
            words = _streamed(k, panels, panel, first + step)
            lines = halves(words) if together == 2 else [words.bitcast(F32)]
            for line, (values, total) in enumerate(zip(lines, totals, strict=True)):
                total.value = k.fma(values, left[step + line], total.value)
    return sums


def thin_row(
    k: KernelCode,
    panels: Panels,
    left: Pointer,
    pair: Sequence[Pointer],
    first: Value,
    count: Value,
) -> list[Value]:
    """Multiply one row by a stretch of two panels, as they are stored.

    Memory sets the pace here, and it serves two streams faster than one.
    """
    multiply = _block_rows if panels.dtype.is_block else _float_rows
    sums = multiply(k, panels, left, pair, first, count)
    return [sum((total.value for total in totals[1:]), totals[0].value) for totals in sums]
