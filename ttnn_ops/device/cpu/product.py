"""The kernel of matrix products and convolutions.

A task is a block of rows times one panel of the right operand, and a thread takes neighbouring
panels as a group. It walks the inner dimension in stretches. For each it stages the rows on the
stack, where they stay in the L2 cache, and multiplies them by each panel into a block of float32
sums. The epilogue then reads that block.

A row of the left operand is a few runs of one length, at the same offsets from every row's corner:
one run for a matrix, and one for each tap of a convolution.
"""

import enum
import math
from collections.abc import Sequence
from typing import NamedTuple

from ttnn_ops.core.dtypes import BLOCK_SIZE, DataType
from ttnn_ops.device.cpu import tiles
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.epilogue import Ending, Epilogue
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.panels import Panels, sizes_of
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.cpu.tiles import GROUP_COLUMNS, SUMS_PITCH, TILE_ROWS
from ttnn_ops.device.cpu.value import F32, I64, U8, U16, U32, Value
from ttnn_ops.device.view import View, coalesce

_BLOCK_ROWS = 24 * TILE_ROWS
_THIN_ROWS = 3


class Mode(enum.Enum):
    #: So few rows that each reads the packed panels for itself.
    THIN = 0
    FLOATS = 1
    #: By the bfloat16 dot product instruction.
    PAIRS = 2


class Variant(NamedTuple):
    left: DataType
    panels: Panels
    packed: bool
    mode: Mode
    epilogue: Epilogue


class _Group:
    """Emits the work on a block of rows and some panels."""

    def __init__(self, k: KernelCode, variant: Variant, band: Value, panels: tuple[Value, Value]):
        self.k, self.variant, self.panels = k, variant, panels
        self.width, self.unit = variant.panels.width, 1 + (variant.mode is Mode.PAIRS)
        thin = variant.mode is Mode.THIN
        steps, height = (tiles.THIN_STRETCH, 4) if thin else (32 * k.target.lanes, _BLOCK_ROWS)
        # An odd number of cache lines, with room for a last vector and for zeros.
        self.pitch, self.stretch = steps + 48, steps * self.unit
        word = U32 if variant.mode is Mode.PAIRS else F32
        self.left = k.local(word, height * self.pitch)
        self.right = k.local(word, 0 if thin else steps * self.width)
        self.sums = k.local(F32, height * SUMS_PITCH)
        self.corners, self.places = k.local(I64, height), k.local(I64, height)

        blocks = k.size("blocks")
        top, bottom = k.block(band % blocks, k.size("block_rows"), k.size("rows"))
        self.a, self.b, place, self.column = k.offsets("batches", band // blocks, 4)
        self.rows = bottom - top
        #: A tile has an even height, so the last row may be computed twice.
        self.staged_rows = self.rows if thin else (self.rows + 1) & -2
        for row in k.loop(0, self.staged_rows):
            corner, offset = k.offsets("corners", k.at_most(top + row, bottom - 1), 2)
            self.corners[row], self.places[row] = corner, place + offset

    def _stage(self, first: Value, end: Value) -> None:
        k, length, paired = self.k, self.k.size("run_length"), self.unit == 2
        source = k.array("a", self.variant.left) + self.a
        staged = Pointer(self.left.address, U16 if paired else F32)
        for run in k.loop(first // length, (end + length - 1) // length):
            start, stop = k.at_least(run * length, first), k.at_most((run + 1) * length, end)
            part = source + (k.table("runs")[run] + start - run * length)
            for row in k.loop(0, self.staged_rows):
                line = part + self.corners[row]
                target = staged + (row * (self.pitch * self.unit) + start - first)
                for at, mask in k.vectors(0, stop - start, k.lanes):
                    target.store(at, (line.raw if paired else line).load(at, k.lanes, mask))
        for row in k.loop(0, 0 if self.variant.mode is Mode.FLOATS else self.staged_rows):
            zeros = k.constant(0, staged.element.times(BLOCK_SIZE))
            staged.store(row * (self.pitch * self.unit) + end - first, zeros)

    def _multiply(self, number: Value, first: Value, end: Value) -> None:
        k, (_, panels, packed, mode, _) = self.k, self.variant
        sums, right = self.sums + (number - self.panels[0]) * self.width, self.right
        if not packed:
            matrix = k.array("b", panels.dtype) + self.b
            panels.fill(k, right, matrix, number * self.width, (first, end))
            ahead = Pointer(right.address, U8)
        else:
            base, size = k.buffer("b", U8) + self.b, k.size("panel_bytes")
            panel = base + number * size
            if panels.dtype is (DataType.BFLOAT16 if mode is Mode.PAIRS else DataType.FLOAT32):
                right = panels.row(k, panel, first, right.element)
            else:
                panels.widen(k, right, panel, first, end)
            wraps = (number + 1).equals(self.panels[1])
            again = wraps & (end < k.size("depth"))
            following = base + k.where(again, self.panels[0], number + 1) * size
            ahead = panels.row(k, following, k.where(wraps, k.where(again, end, 0), first), U8)
        steps = (end - first + (self.unit - 1)) // self.unit
        block = (sums, self.left, self.pitch, right, self.width, self.staged_rows)
        tiles.add_tiles(k, *block, steps, first.equals(0), ahead)

    def _multiply_thin(self, first: Value, end: Value) -> None:
        k, (start, stop) = self.k, self.panels
        half = (stop - start + 1) >> 1
        for number in k.loop(start, start + half):
            # The last of an odd number of panels is its own partner.
            numbers = number, k.where(number + half < stop, number + half, number)
            pair = [k.buffer("b", U8) + (self.b + each * k.size("panel_bytes")) for each in numbers]
            for row in k.loop(0, self.rows):
                left = self.left + row * self.pitch
                totals = tiles.thin_row(k, self.variant.panels, left, pair, first, end - first)
                sums = self.sums + (row * SUMS_PITCH + (number - start) * self.width)
                tiles.add_to(k, sums, {0: totals[0]}, first.equals(0))
                with k.when(number + half < stop):
                    tiles.add_to(k, sums + half * self.width, {0: totals[1]}, first.equals(0))

    def emit(self) -> None:
        k, depth = self.k, self.k.size("depth")
        for first in k.loop(0, k.at_least(depth, 1), self.stretch):
            end = k.at_most(first + self.stretch, depth)
            self._stage(first, end)
            if self.variant.mode is Mode.THIN:
                self._multiply_thin(first, end)
            else:
                for number in k.loop(*self.panels):
                    self._multiply(number, first, end)
        left = self.panels[0] * self.width
        count = k.at_most(self.panels[1] * self.width, k.size("columns")) - left
        for row in k.loop(0, self.rows):
            place, sums = self.places[row] + left, self.sums + row * SUMS_PITCH
            for at, mask in k.vectors(0, count, k.lanes):
                values = sums.load(at, k.lanes)
                self.variant.epilogue.store(k, values, place + at, self.column + left + at, mask)


@kernel
def _product(k: KernelCode, variant: Variant) -> None:
    task, end, count = k.variable(k.arguments[2]), k.arguments[3], k.size("panels")
    most = GROUP_COLUMNS // variant.panels.width
    with k.while_any(lambda: task.value < end):
        band, first = task.value // count, task.value % count
        remaining = k.at_most(count - first, end - task.value)
        taken = remaining // ((remaining + (most - 1)) // most)
        task.value += taken
        _Group(k, variant, band, (first, first + taken)).emit()


def choose_panels(target: Target, dtype: DataType, columns: int, as_stored: bool = False) -> Panels:
    """Choose for a right operand. A block format stays one only if it can be read `as_stored`."""
    # Six rows of accumulators, one row of the panel and one broadcast fill the registers.
    width = target.lanes * min(target.registers // 8, 2 if columns <= 2 * target.lanes else 4)
    expands = dtype.is_block and not (as_stored and width % BLOCK_SIZE == 0)
    return Panels(DataType.BFLOAT16 if expands else dtype, width)


class Walk(NamedTuple):
    """Some dimensions, with several sets of strides along them."""

    sizes: Sequence[int]
    strides: Sequence[Sequence[int]]

    @property
    def table(self) -> list[int]:
        return offset_table(*coalesce(self.sizes, self.strides))


class Product(NamedTuple):
    a: View
    #: Packed panels, or dense matrices of the panels' dtype.
    b: View
    panels: Panels
    columns: int
    #: With strides in `a` and in the target.
    rows: Walk
    #: With strides in `a`, `b`, the target and its columns.
    batches: Walk
    runs: Sequence[int]
    run_length: int

    def launch(self, program: CpuProgram, ending: Ending, target: View) -> None:
        rows, batches = math.prod(self.rows.sizes), math.prod(self.batches.sizes)
        depth, packed = len(self.runs) * self.run_length, self.b.dtype is DataType.UINT8
        narrow = self.a.dtype is DataType.BFLOAT16 and self.panels.dtype is not DataType.FLOAT32
        mode = Mode.PAIRS if narrow and program.target.has_bfloat16 else Mode.FLOATS
        mode = Mode.THIN if packed and rows <= _THIN_ROWS else mode
        sizes = sizes_of(self.panels, depth, self.columns)
        tile_count = blocks_of(rows, blocks_of(rows, _BLOCK_ROWS) * TILE_ROWS)
        blocks, count = blocks_of(rows, tile_count * TILE_ROWS), sizes["panels"]
        step_bytes = self.panels.row_bytes * (1 + (mode is Mode.PAIRS))
        program.launch(
            _product(Variant(self.a.dtype, self.panels, packed, mode, ending.epilogue)),
            tasks=batches * blocks * count,
            work=batches * (rows + 2) * count * self.panels.width * (depth // 4 + ending.cost),
            a=self.a,
            b=self.b,
            rows=rows,
            blocks=blocks,
            block_rows=tile_count * TILE_ROWS,
            corners=self.rows.table,
            batches=self.batches.table,
            runs=list(self.runs),
            run_length=max(1, self.run_length),
            pace=min(64, blocks_of(step_bytes, tile_count)) if packed else 0,
            **sizes,
            **ending.arguments(target),
        )
