"""The right operand of a matrix product, cut into panels of a few vectors' width.

A float32 panel holds its rows one after another. A bfloat16 panel interleaves two rows, as the dot
product instruction takes them. A panel of a block format holds the exponents of each column of
blocks, then signed bytes, with four rows interleaved. Rows and columns past the edge are zero.
"""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

from ttnn_ops.core.dtypes import BLOCK_SIZE, DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Index, Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.value import F32, I32, U8, U16, U32, Type, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.plan import Operand

_ROWS_PER_TASK = 32


class Panels(NamedTuple):
    dtype: DataType
    #: Columns in a panel.
    width: int

    @property
    def row_bytes(self) -> int:
        return self.width if self.dtype.is_block else self.width * self.dtype.bits // 8

    def padded(self, depth: int) -> int:
        unit = BLOCK_SIZE if self.dtype.is_block else 32 // self.dtype.bits
        return blocks_of(depth, unit) * unit

    @property
    def exponents(self) -> int:
        """How many each row has."""
        return self.width // BLOCK_SIZE if self.dtype.is_block else 0

    def nbytes(self, depth: int) -> int:
        return self.padded(depth) * (self.row_bytes + self.exponents)

    def row(self, k: KernelCode, panel: Pointer, row: Index, element: Type) -> Pointer:
        """Return where a row starts. `panel` points at bytes."""
        start = k.size("padded_depth") * self.exponents + row * self.row_bytes
        return Pointer((panel + start).address, element)

    def fill(
        self, k: KernelCode, target: Pointer, matrix: Array, left: Value, rows: tuple[Value, Value]
    ) -> None:
        """Copy some rows from a dense matrix: as float32, or into words in pairs."""
        columns, paired = k.size("columns"), target.element != F32
        for whole in k.either(left + self.width <= columns):
            mask = None if whole else k.tail(columns - left, self.width)
            for row in k.loop(*rows, 1 + paired):
                start, at = row * columns + left, (row - rows[0]) * (self.width >> paired)
                if not paired:
                    target.store(at, matrix.load(start, self.width, mask))
                    continue
                last = (row + 1).equals(k.size("depth"))
                low, high = (
                    matrix.raw.load(each, self.width, mask).to(U32)
                    for each in (start, k.where(last, start, start + columns))
                )
                target.store(at, low | k.where(last, 0, high << 16))

    def _decoded(self, k: KernelCode, panel: Pointer, row: Value) -> Value:
        parts = []
        for block in range(self.exponents):
            exponent = panel[k.size("padded_depth") * block + row].to(I32)
            words = self.row(k, panel, row & -4, I32).load(block * BLOCK_SIZE, BLOCK_SIZE)
            codes = (quarter(words, (row & 3).to(I32)) >> 24).to(F32)
            values = k.variable(codes * _scale_of(k, exponent))
            with k.when(exponent.equals(255)):
                values.value = k.where(abs(codes) > 64, math.nan, values.value)
            parts.append(values.value)
        return Value.join(parts)

    def widen(
        self, k: KernelCode, target: Pointer, panel: Pointer, first: Value, end: Value
    ) -> None:
        """Expand some rows of a packed panel: to float32, or into words in pairs."""
        for row in k.loop(first, end, 2):
            if self.dtype.is_block:
                low, high = (self._decoded(k, panel, each) for each in (row, row + 1))
            else:
                low, high = halves(self.row(k, panel, row, U32).load(0, self.width))
            if target.element == F32:
                target.store((row - first) * self.width, low)
                target.store((row - first + 1) * self.width, high)
            else:
                words = (low.bitcast(U32) >> 16) | (high.bitcast(U32) & 0xFFFF0000)
                target.store((row - first) * (self.width // 2), words)


def halves(words: Value) -> tuple[Value, Value]:
    """Return the two rows of interleaved bfloat16 values."""
    return (words << 16).bitcast(F32), (words & 0xFFFF0000).bitcast(F32)


def quarter(words: Value, line: Value | int) -> Value:
    """Return one of four rows of interleaved signed bytes, times ``2**24``."""
    return (words << (24 - 8 * line)) & 0xFF000000


def _scale_of(k: KernelCode, exponent: Value) -> Value:
    """Return what one unit of a signed byte is worth under a block's exponent."""
    # Two factors, because the product is a denormal for the smallest exponents.
    return (k.at_most(exponent, 254) << 23).bitcast(F32) * k.where(
        exponent.equals(255), k.constant(2.0**-5, F32), 2.0**-6
    )


def _move_floats(
    k: KernelCode,
    panels: Panels,
    matrix: Value,
    panel: Pointer,
    left: Value,
    rows: tuple[Value, Value],
) -> None:
    element = F32 if panels.dtype is DataType.FLOAT32 else U32
    dense = k.array("matrices", panels.dtype) + matrix
    panels.fill(k, panels.row(k, panel, rows[0], element), dense, left, rows)


def _restore_floats(
    k: KernelCode,
    panels: Panels,
    matrix: Value,
    panel: Pointer,
    left: Value,
    rows: tuple[Value, Value],
) -> None:
    dense, columns = k.array("matrices", panels.dtype).raw + matrix, k.size("columns")
    mask = k.tail(k.at_most(columns - left, panels.width), panels.width)
    for row in k.loop(*rows):
        if panels.dtype is DataType.FLOAT32:
            line = panels.row(k, panel, row, F32).load(0, panels.width)
        else:
            words = panels.row(k, panel, row & -2, U32).load(0, panels.width)
            line = (words >> ((row & 1) * 16).to(U32)).to(U16)
        dense.store(row * columns + left, line, mask)


def _move_blocks(
    k: KernelCode,
    panels: Panels,
    back: bool,
    panel: Pointer,
    left: Value,
    rows: tuple[Value, Value],
) -> None:
    """Turn sign and magnitude into signed bytes, with a 4-bit code in the high half; or back."""
    dtype, stored, columns = panels.dtype, k.buffer("matrices", U8), k.size("columns")
    for row in k.loop(*rows):
        for index in k.loop(0, panels.exponents):
            column = left + index * BLOCK_SIZE
            block = stored + (row * k.size("stored_row") + column // BLOCK_SIZE * dtype.block_bytes)
            exponent = panel + (k.size("padded_depth") * index + row)
            words = panels.row(k, panel, row & -4, I32) + index * BLOCK_SIZE
            line, zeros = (row & 3).to(I32), k.constant(0, I32.times(BLOCK_SIZE))
            if not back:
                exponent[0] = 0
                with k.when(line.equals(0)):
                    words.store(0, zeros)
            with k.when((row < k.size("depth")) & (column < columns)):
                held = words.load(0, BLOCK_SIZE)
                if back:
                    values = quarter(held, line) >> 24
                    codes = (abs(values) | (values & 0x80)).to(U8)
                    low, high = codes.parts(8)
                    block.store(0, codes if dtype.bits == 8 else (low >> 4) | high)
                    block[dtype.block_bytes - 1] = exponent[0]
                else:
                    codes = block.load(0, dtype.block_bytes - 1)
                    codes = codes if dtype.bits == 8 else Value.join([codes << 4, codes & 0xF0])
                    signed = k.where(codes > 0x7F, -(codes & 0x7F), codes)
                    words.store(0, held | (signed.to(I32) << 8 * line))
                    exponent[0] = block[dtype.block_bytes - 1]


@kernel
def _repack(k: KernelCode, panels: Panels, back: bool) -> None:
    blocks, count = k.size("blocks"), k.size("panels")
    depth = k.size("padded_depth" if panels.dtype.is_block else "depth")
    for task in k.tasks():
        rows, index = k.block(task % blocks, _ROWS_PER_TASK, depth), task // blocks
        for number in k.loop(0, count):
            panel = k.buffer("packed", U8) + (index * count + number) * k.size("panel_bytes")
            if panels.dtype.is_block:
                _move_blocks(k, panels, back, panel, number * panels.width, rows)
            else:
                move = _restore_floats if back else _move_floats
                move(
                    k, panels, index * depth * k.size("columns"), panel, number * panels.width, rows
                )


def sizes_of(panels: Panels, depth: int, columns: int) -> dict[str, int]:
    """Return the launch arguments that describe a matrix in panels."""
    return {
        "depth": depth,
        "padded_depth": panels.padded(depth),
        "columns": columns,
        "panels": blocks_of(columns, panels.width),
        "panel_bytes": panels.nbytes(depth),
    }


def packed(
    program: CpuProgram,
    tensor: Tensor,
    key: Hashable,
    panels: Panels,
    sizes: tuple[int, int, int],
    arrange: Callable[[CpuProgram, Tensor], View],
) -> View:
    """Return all panels of a weight. They are packed at its first product, and kept in its place.

    `arrange` views the weight as matrices, in a way that `key` identifies. `sizes` counts those
    matrices, and the rows and columns of each. Panels of a block format take the stored matrix.
    """
    count, depth, columns = sizes
    arguments = sizes_of(panels, depth, columns)
    spec = TensorSpec((count, arguments["panels"], panels.nbytes(depth)), DataType.UINT8)
    blocks = blocks_of(panels.padded(depth), _ROWS_PER_TASK)
    arguments |= {"blocks": blocks, "stored_row": panels.dtype.row_bytes(columns)}

    def repack(inner: CpuProgram, back: bool, matrices: View, packed: View) -> None:
        views = {"matrices": matrices, "packed": packed}
        inner.launch(_repack(panels, back), count * blocks, spec.volume, **views, **arguments)

    def fill(inner: CpuProgram, source: Tensor) -> None:
        as_stored = panels.dtype.is_block
        matrices = inner.stored(source) if as_stored else inner.dense(arrange(inner, source))
        repack(inner, False, matrices, inner.write())

    def restore(inner: CpuProgram, source: Tensor) -> None:
        target = inner.stored_output()
        if not panels.dtype.is_block:
            target = arrange(inner, Operand(tensor.spec, "weight", target.slot, 0))
        matrices = target if target.is_dense else inner.scratch(target.shape, target.dtype)
        repack(inner, True, matrices, inner.stored(source))
        if matrices is not target:
            inner.copy(target, matrices)

    whole = tensor.dtype is panels.dtype and math.prod(sizes) == tensor.logical_volume()
    return program.derive(tensor, (panels, key), spec, fill, restore if whole else None)
