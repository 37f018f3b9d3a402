"""The inner loops of a product: staged rows of the left operand, times a stretch of one panel."""

from ttnn_ops.core.dtypes import BLOCK_SIZE, DataType
from ttnn_ops.device.cpu.code import Pointer, Variable
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.panels import Panels, halves, quarter
from ttnn_ops.device.cpu.value import F32, I32, U8, U32, Value

TILE_ROWS = 6
#: The columns of a block of sums, and the distance between its rows.
GROUP_COLUMNS = 512
SUMS_PITCH = GROUP_COLUMNS + 16
#: The steps that a row of a thin product takes at once.
THIN_STRETCH = 2048
_LINE, _AHEAD = 64, 1280


def _zeros(k: KernelCode, count: int, lanes: int) -> list[Variable]:
    return [k.variable(k.constant(0, F32.times(lanes))) for _ in range(count)]


def _add_to(k: KernelCode, sums: Pointer, totals: dict[int, Value], first: Value) -> None:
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
                _add_to(k, sums + row * SUMS_PITCH, found, first)


def _fetch_ahead(row: Pointer, nbytes: int) -> None:
    for offset in range(_AHEAD, _AHEAD + nbytes, _LINE):
        Pointer(row.address, U8).prefetch(offset)


def _block_row(
    k: KernelCode, panels: Panels, left: Pointer, panel: Pointer, first: Value, count: Value
) -> Value:
    """A block's scale goes into the left operand, so that a weight costs one conversion."""
    factors = k.local(F32, panels.exponents * THIN_STRETCH)
    (probe,) = _zeros(k, 1, BLOCK_SIZE)
    for step in k.loop(0, count, BLOCK_SIZE):
        for block in range(panels.exponents):
            at = k.size("padded_depth") * block + first + step
            exponents = panel.load(at, BLOCK_SIZE).to(I32)
            factor = left.load(step, BLOCK_SIZE) * (exponents << 23).bitcast(F32)
            factors.store(block * THIN_STRETCH + step, factor)
            # This finds the highest exponent, and any factor that could overflow a sum.
            probe.value = k.fma(factor * 2.0**44, 0, probe.value)
    totals = _zeros(k, 4, panels.width)
    for unusual in k.either(k.any_lane(probe.value.is_nan())):
        if unusual:
            exact = k.local(F32, 2 * panels.width)
            for step in k.loop(0, count, 2):
                panels.widen(k, exact, panel, first + step, first + step + 2)
                for line, total in enumerate(totals[:2]):
                    values = exact.load(line * panels.width, panels.width)
                    total.value = k.fma(values, left[step + line], total.value)
            continue
        for step in k.loop(0, count, len(totals)):
            row = panels.row(k, panel, first + step, I32)
            _fetch_ahead(row, 4 * panels.width)
            words = row.load(0, panels.width)
            for line, total in enumerate(totals):
                values = quarter(words, line).to(F32)
                scales = [
                    factors[step + (block * THIN_STRETCH + line)].spread(BLOCK_SIZE)
                    for block in range(panels.exponents)
                ]
                total.value = k.fma(values, Value.join(scales), total.value)
        for total in totals:
            total.value *= 2.0**-30
    return (totals[0].value + totals[1].value) + (totals[2].value + totals[3].value)


def _float_row(
    k: KernelCode, panels: Panels, left: Pointer, panel: Pointer, first: Value, count: Value
) -> Value:
    totals = _zeros(k, 1 if panels.dtype is DataType.FLOAT32 else 2, panels.width)
    for step in k.loop(0, count, len(totals)):
        row = panels.row(k, panel, first + step, U32)
        _fetch_ahead(row, 4 * panels.width)
        words = row.load(0, panels.width)
        lines = halves(words) if len(totals) == 2 else [words.bitcast(F32)]
        for line, (values, total) in enumerate(zip(lines, totals, strict=True)):
            total.value = k.fma(values, left[step + line], total.value)
    return sum((total.value for total in totals[1:]), totals[0].value)


def add_row(
    k: KernelCode,
    sums: Pointer,
    left: Pointer,
    panels: Panels,
    panel: Pointer,
    first: Value,
    count: Value,
) -> None:
    """Add to one row, reading the panel as it is stored: memory sets the pace here."""
    total = (_block_row if panels.dtype.is_block else _float_row)(
        k, panels, left, panel, first, count
    )
    _add_to(k, sums, {0: total}, first.equals(0))
