"""Packing and unpacking block formats.

A block is its 16 codes and then its exponent byte. In bfloat4_b, byte ``i`` holds code ``i`` in its
low half and code ``i + 8`` in its high half.
"""

from collections.abc import Iterator

from ttnn_ops.core.dtypes import BLOCK_SIZE, DataType
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, Launch, blocks_of
from ttnn_ops.device.cpu.value import F32, I32, U8, U16, U32, Value
from ttnn_ops.device.view import View


def _blocks(
    k: KernelCode, dense: DataType, packed: DataType
) -> Iterator[tuple[Array, Pointer, Value | None]]:
    """Loop over blocks, giving each one's dense elements, its bytes and its mask."""
    values, stored = k.array("dense", dense), k.buffer("packed", U8)
    width, pieces = k.size("width"), k.size("pieces")
    for task in k.tasks():
        for row in k.loop(*k.block(task // pieces, k.size("block_rows"), k.size("rows"))):
            line = stored + row * k.size("row_bytes")
            for column, mask in k.vectors(
                *k.block(task % pieces, TASK_ELEMENTS, width), BLOCK_SIZE
            ):
                block = line + column // BLOCK_SIZE * packed.block_bytes
                yield values + (row * width + column), block, mask


@kernel
def _pack(k: KernelCode, dense: DataType, packed: DataType) -> None:
    dropped = 25 - packed.bits
    for values, block, mask in _blocks(k, dense, packed):
        bits = values.load(0, BLOCK_SIZE, mask).bitcast(U32)
        exponent = (bits >> 23) & 0xFF
        shared = exponent.fold(k.at_least)
        significand = k.where(exponent > 0, (bits & 0x7FFFFF) | 0x800000, 0)
        aligned = significand >> k.at_most(shared - exponent, 31)
        rounded = (aligned + (2 ** (dropped - 1) - 1) + ((aligned >> dropped) & 1)) >> dropped
        magnitude = k.at_most(rounded, 2 ** (packed.bits - 1) - 1)
        codes = k.where(magnitude > 0, magnitude | (bits >> 31 << (packed.bits - 1)), 0)
        if packed.bits == 4:
            low, high = codes.parts(8)
            codes = low | (high << 4)
        block.store(0, codes.to(U8))
        block[packed.block_bytes - 1] = shared.to(U8)


@kernel
def _unpack(k: KernelCode, dense: DataType, packed: DataType) -> None:
    for values, block, mask in _blocks(k, dense, packed):
        codes = block.load(0, packed.block_bytes - 1).to(U32)
        if packed.bits == 4:
            codes = Value.join([codes & 0xF, codes >> 4])
        magnitude = codes & (2 ** (packed.bits - 1) - 1)
        scale = (block[packed.block_bytes - 1].to(U32) - (125 + packed.bits)) << 23
        bits = (magnitude.to(I32).to(F32).bitcast(U32) + scale) | (codes >> (packed.bits - 1) << 31)
        bits = k.where(magnitude > 0, bits, 0)
        values.raw.store(0, (bits >> 16).to(U16) if dense is DataType.BFLOAT16 else bits, mask)


def launch(source: View, target: View) -> Launch:
    """Convert between a block format and dense floats, in either direction."""
    packs = target.dtype.is_block
    dense, packed = (source, target) if packs else (target, source)
    width = max(1, (1, *packed.shape)[-1])
    rows, block_rows = packed.volume // width, max(1, TASK_ELEMENTS // width)
    pieces = blocks_of(width, TASK_ELEMENTS)
    arguments = {
        "dense": dense,
        "packed": packed,
        "rows": rows,
        "width": width,
        "row_bytes": packed.dtype.row_bytes(width),
        "block_rows": block_rows,
        "pieces": pieces,
    }
    variant = (_pack if packs else _unpack)(dense.dtype, packed.dtype)
    return Launch(variant, blocks_of(rows, block_rows) * pieces, 4 * packed.volume, arguments)
