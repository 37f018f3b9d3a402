"""Copies and fills of consecutive elements.

The last vector steps back over its neighbour, since few machines can mask narrow elements.
"""

import math
from collections.abc import Callable

from ttnn_ops.device.cpu.code import Index, Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, Launch, blocks_of
from ttnn_ops.device.cpu.value import Type, Value
from ttnn_ops.device.view import View

_LINE_BITS = 512


def _cover(k: KernelCode, count: Value, write: Callable[[Index, int], None], lanes: int) -> None:
    """Write `count` elements in vectors, or in narrower ones if they are too few."""
    if lanes == 1:
        for at in k.loop(0, count):
            write(at, 1)
        return
    for fits in k.either(count >= lanes):
        if fits:
            for at in k.loop(0, count - lanes, lanes):
                write(at, lanes)
            write(count - lanes, lanes)
        else:
            _cover(k, count, write, max(1, lanes // 4))


def copy_run(k: KernelCode, target: Pointer, source: Pointer, count: Value) -> None:
    def write(at: Index, lanes: int) -> None:
        target.store(at, source.load(at, lanes))

    _cover(k, count, write, _LINE_BITS // target.element.bits)


def fill_run(k: KernelCode, target: Pointer, value: Value, count: Value) -> None:
    def write(at: Index, lanes: int) -> None:
        target.store(at, value.spread(lanes))

    _cover(k, count, write, _LINE_BITS // target.element.bits)


@kernel
def _copy_rows(k: KernelCode, bits: int, repeats: bool) -> None:
    """A task is a block of layers and rows, so that it is long even where both are short."""
    arrays = [k.buffer(name, Type("uint", bits)) for name in ("target", "source")]
    layer_blocks, row_blocks = k.size("layer_blocks"), k.size("row_blocks")
    for task in k.tasks():
        band = task // row_blocks
        planes = k.offsets("planes", band // layer_blocks, 2)
        rows = k.block(task % row_blocks, k.size("block_rows"), k.size("rows"))
        for layer in k.loop(
            *k.block(band % layer_blocks, k.size("block_layers"), k.size("layers"))
        ):
            for row in k.loop(*rows):
                target, source = (
                    array
                    + (planes[i] + layer * k.size(f"layer_step{i}") + row * k.size(f"row_step{i}"))
                    for i, array in enumerate(arrays)
                )
                if repeats:
                    fill_run(k, target, source[0], k.size("columns"))
                else:
                    copy_run(k, target, source, k.size("columns"))


def launch(target: View, source: View, sizes: list[int], strides: list[list[int]]) -> Launch | None:
    """Return a copy by runs for coalesced sizes and strides, if its rows are short or ragged."""
    if len(sizes) < 2 or strides[0][-1] != 1 or strides[1][-1] not in (0, 1):
        return None
    *planes, layers, rows, columns = [1] * (3 - len(sizes)) + sizes
    if columns > TASK_ELEMENTS or (columns % 32 == 0 and rows * columns >= TASK_ELEMENTS // 8):
        return None
    strides = [[0] * (3 - len(steps)) + steps for steps in strides]
    block_rows = TASK_ELEMENTS // columns
    block_layers = max(1, block_rows // rows)
    row_blocks, layer_blocks = blocks_of(rows, block_rows), blocks_of(layers, block_layers)
    arguments = {
        "target": target,
        "source": source,
        "planes": offset_table(planes, [steps[:-3] for steps in strides]),
        "layers": layers,
        "rows": rows,
        "columns": columns,
        "block_layers": block_layers,
        "block_rows": block_rows,
        "layer_blocks": layer_blocks,
        "row_blocks": row_blocks,
    }
    for index, steps in enumerate(strides):
        arguments[f"layer_step{index}"], arguments[f"row_step{index}"] = steps[-3:-1]
    tasks = math.prod(planes) * layer_blocks * row_blocks
    variant = _copy_rows(target.dtype.bits, strides[1][-1] == 0)
    return Launch(variant, tasks, target.volume + 16 * (target.volume // columns), arguments)
