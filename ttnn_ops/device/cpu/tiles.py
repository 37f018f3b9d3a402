"""The register tile and the epilogue, which matrix products and convolutions share."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.panels import Panels
from ttnn_ops.device.cpu.pointwise import Pattern, compute
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.cpu.value import F32, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression
from ttnn_ops.registry.ops.matmul import PRODUCT

TILE_ROWS = 6
BLOCK_ROWS = 32 * TILE_ROWS
#: The steps of the inner dimension that a tile takes at once. So much of a panel fits the L2 cache.
STRETCH = 512


class Tile:
    """A few rows of the product with one panel, held in registers."""

    def __init__(self, k: KernelCode, panels: Panels, height: int) -> None:
        self._k, self._panels, self.height = k, panels, height
        zero = k.constant(0, F32.times(k.target.lanes))
        self.totals = [k.variable(zero) for _ in range(height * panels.width // k.target.lanes)]

    def add(self, lines: Sequence[Pointer], panel: Array, step: Value) -> None:
        """Add one step of the inner dimension. `lines` are the left operand's rows."""
        k, panels, lanes = self._k, self._panels, self._k.target.lanes
        vectors = panels.width // lanes
        source = panel.raw if panels.paired else panel
        right = [source.load(step * panels.width + lanes * v, lanes) for v in range(vectors)]
        for row, line in enumerate(lines):
            left = line[step].spread(lanes)
            for total, column in zip(self.totals[row * vectors :], right, strict=False):
                if panels.paired:
                    total.value = k.target.dot_pairs(total.value, column, left)
                else:
                    total.value = k.fma(left, column, total.value)


def tiles_of(
    k: KernelCode, panels: Panels, block: Pointer, rows: Value, first: Value
) -> Iterator[tuple[Value, Tile]]:
    """Give each tile with its top row. It is then added to the block, or stored if `first`."""
    lanes = k.target.lanes
    for row in k.loop(0, rows, TILE_ROWS):
        sums = block + row * panels.width
        for height in range(TILE_ROWS, 0, -1):
            with k.when(k.at_most(rows - row, TILE_ROWS).equals(height)):
                tile = Tile(k, panels, height)
                yield row, tile
                totals = [total.value for total in tile.totals]
                for fresh in k.either(first):
                    for index, total in enumerate(totals):
                        at = index * lanes
                        sums.store(at, total if fresh else total + sums.load(at, lanes))


def choose_panels(target: Target, a: DataType, b: DataType, run: int, columns: int) -> Panels:
    """Choose for a left operand whose elements lie in runs of this length."""
    b = DataType.BFLOAT16 if b.is_block else b
    paired = target.has_bfloat16 and a is b is DataType.BFLOAT16 and run % 2 == 0
    # Six rows of accumulators, one row of the panel and one broadcast fill the registers.
    vectors = min(target.registers // 8, 2 if columns <= 2 * target.lanes else 4)
    return Panels(b, paired, vectors * target.lanes)


def cut_rows(rows: int, tasks_per_block: int) -> tuple[int, int]:
    """Return a number of blocks, and the tiles in each, that give two threads equal work."""
    blocks = blocks_of(rows, BLOCK_ROWS)
    if tasks_per_block * blocks % 2 and rows >= 4 * TILE_ROWS:
        blocks += 1
    tiles = blocks_of(rows, blocks * TILE_ROWS)
    return blocks_of(rows, tiles * TILE_ROWS), tiles


class Epilogue(NamedTuple):
    """Bias, activation and rounding."""

    expression: Expression
    bias: DataType | None
    output: DataType

    def store(
        self, k: KernelCode, sums: Value, row: Value, column: Value, mask: Value | None
    ) -> None:
        """Finish a vector of sums. `row` is the offset of its row in the target."""
        values = [sums]
        if self.bias is not None:
            values.append(k.array("bias", self.bias).load(column, sums.type.lanes, mask))
        result = compute(k, self.expression, values, self.output)
        k.array("target", self.output).store(row + column, result, mask)


def plan_epilogue(
    program: CpuProgram, expression: Expression, target: View
) -> tuple[Epilogue, dict[str, Any], int]:
    """Return the epilogue, its launch arguments and its cost. A bias has one value a column."""
    pattern = Pattern.of(expression, lambda leaf: leaf is PRODUCT or isinstance(leaf, Tensor))
    bias = program.read(pattern.arrays[1]) if len(pattern.arrays) > 1 else None
    epilogue = Epilogue(pattern.expression, bias.dtype if bias else None, target.dtype)
    return epilogue, pattern.scalars | {"bias": bias, "target": target}, pattern.cost


def finish_row(
    k: KernelCode,
    epilogue: Epilogue,
    panels: Panels,
    sums: Pointer,
    row: Value,
    left: Value,
    end: Value,
) -> None:
    """Finish one row of a block, whose panel starts at column `left` and stops at `end` at most."""
    lanes = min(k.lanes, panels.width)
    for at, mask in k.vectors(0, k.at_most(end - left, panels.width), lanes):
        epilogue.store(k, sums.load(at, lanes), row, left + at, mask)
