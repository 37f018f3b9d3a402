"""Copies whose source and target are dense along different dimensions, done in square tiles."""

import math

from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import Launch, blocks_of
from ttnn_ops.device.cpu.value import Type, Value
from ttnn_ops.device.view import View

# A task's square: its rows span whole cache lines on both sides.
_BLOCK = 64


def transposed(lines: list[Value]) -> list[Value]:
    """Transpose a square of vectors by zipping its two halves, once per bit of its size."""
    size = len(lines)
    half = size // 2
    zipped = [lane // 2 + size * (lane % 2) for lane in range(2 * size)]
    for _ in range(size.bit_length() - 1):
        pairs = zip(lines[:half], lines[half:], strict=True)
        lines = [a.shuffle(part, b) for a, b in pairs for part in (zipped[:size], zipped[size:])]
    return lines


@kernel
def _transpose(k: KernelCode, bits: int, largest: int) -> None:
    tile = min(largest, k.target.lanes)
    target, source = (k.buffer(name, Type("uint", bits)) for name in ("target", "source"))
    rows, columns = k.size("rows"), k.size("columns")
    row_step, column_step = k.size("row_step"), k.size("column_step")
    row_blocks, column_blocks = k.size("row_blocks"), k.size("column_blocks")
    for task in k.tasks():
        band = task // column_blocks
        target_plane, source_plane = k.offsets("planes", band // row_blocks, 2)
        for tile_row in k.loop(*k.block(band % row_blocks, _BLOCK, rows), tile):
            for tile_column in k.loop(*k.block(task % column_blocks, _BLOCK, columns), tile):
                # A tile at the edge steps back over its neighbour, and writes the same values.
                row, column = (
                    k.at_most(tile_row, rows - tile),
                    k.at_most(tile_column, columns - tile),
                )
                read = source + (source_plane + row + column * column_step)
                write = target + (target_plane + row * row_step + column)
                lines = [read.load(column_step * line, tile) for line in range(tile)]
                for line, value in enumerate(transposed(lines)):
                    write.store(row_step * line, value)


def launch(target: View, source: View, sizes: list[int], strides: list[list[int]]) -> Launch | None:
    """Return the tiled copy for coalesced sizes and strides, if it applies."""
    target_steps, source_steps = strides
    if 1 not in source_steps[:-1] or target_steps[-1] != 1 or source_steps[-1] == 0:
        return None
    dim = source_steps.index(1)
    rows, columns = sizes[dim], sizes[-1]
    if min(rows, columns) < 4:
        return None
    planes, *plane_steps = (each[:dim] + each[dim + 1 : -1] for each in (sizes, *strides))
    row_blocks, column_blocks = blocks_of(rows, _BLOCK), blocks_of(columns, _BLOCK)
    arguments = {
        "target": target,
        "source": source,
        "planes": offset_table(planes, plane_steps),
        "rows": rows,
        "columns": columns,
        "row_step": target_steps[dim],
        "column_step": source_steps[-1],
        "row_blocks": row_blocks,
        "column_blocks": column_blocks,
    }
    variant = _transpose(target.dtype.bits, 16 if min(rows, columns) >= 16 else 4)
    tasks = math.prod(planes) * row_blocks * column_blocks
    return Launch(variant, tasks, 2 * target.volume, arguments)
