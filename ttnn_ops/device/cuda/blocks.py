"""Packing and unpacking block formats, whose bytes ``core.formats`` defines."""

from ttnn_ops.core.dtypes import BLOCK_SIZE, DataType
from ttnn_ops.device.cuda.array import Array
from ttnn_ops.device.cuda.kernel import KernelCode, blocks_of
from ttnn_ops.device.cuda.value import BF16, F32, I32, U8, U16, U32, Term, Value
from ttnn_ops.device.view import View

_HALF = BLOCK_SIZE // 2


def decode(
    k: KernelCode, packed: Array, row_start: Term, column: Term, mask: Value, kind: str
) -> Value:
    """Return elements as float32 or bfloat16, given the byte at which each one's row starts."""
    bits, size = packed.dtype.bits, packed.dtype.block_bytes
    block, place = row_start + (column >> 4) * size, column & (BLOCK_SIZE - 1)
    codes = packed.load_raw(block + (place & (size - 2)), mask).to(U32)
    if bits == 4:
        codes = k.where(place < _HALF, codes & 0xF, codes >> 4)
    magnitude = codes & (2 ** (bits - 1) - 1)
    scale = (packed.load_raw(block + (size - 1), mask).to(U32) - (125 + bits)) << 23
    pattern = (magnitude.to(I32).to(F32).bitcast(U32) + scale) | (codes >> (bits - 1) << 31)
    result: Value = k.where(magnitude > 0, pattern, 0)
    return Value.bitcast((result >> 16).to(U16), BF16) if kind == BF16 else result.bitcast(F32)


def _rows_and_width(view: View) -> tuple[int, int]:
    width = max(1, (1, *view.shape)[-1])
    return view.volume // width, width


def unpack(k: KernelCode, target: View, source: View) -> None:
    rows, width = _rows_and_width(source)
    height, breadth = k.streaming_tile(width)
    column, has_column = k.split_columns(width, breadth)
    row, has_row = k.split_rows(rows, height)
    start, mask = row * k.size(source.dtype.row_bytes(width)), has_row & has_column
    values = decode(k, k.array(source), start, column, mask, target.dtype.label)
    k.array(target).store_raw(row * k.size(width) + column, values, mask)


def pack(k: KernelCode, target: View, source: View) -> None:
    """A row of a tile is half of a block."""
    (rows, width), dtype = _rows_and_width(target), target.dtype
    per_row = blocks_of(width, BLOCK_SIZE)
    block, exists = k.split_rows(rows * per_row, k.tile_elements // BLOCK_SIZE)
    row, number = k.unravel(block, (rows, per_row))
    values, stored, length = k.array(source), k.array(target), k.size(width)
    halves = []
    for first in (0, _HALF):
        column = number * BLOCK_SIZE + k.columns(_HALF) + first
        halves.append(values.load(row * length + column, exists & (column < length)).bitcast(U32))
    shared = k.reduce("max", k.at_least(*((half >> 23) & 0xFF for half in halves)))
    low, high = (_codes(k, half, shared, dtype) for half in halves)
    start = block * dtype.block_bytes
    for index, codes in enumerate([low | (high << 4)] if dtype.bits == 4 else [low, high]):
        stored.store_raw(start + k.columns(_HALF) + index * _HALF, codes.to(U8), exists)
    stored.store_raw(start + (dtype.block_bytes - 1), shared.to(U8), exists)


def _codes(k: KernelCode, bits: Term, shared: Term, dtype: DataType) -> Term:
    dropped, exponent = 25 - dtype.bits, (bits >> 23) & 0xFF
    significand = k.where(exponent > 0, (bits & 0x7FFFFF) | 0x800000, 0)
    aligned = significand >> k.at_most(shared - exponent, 31)
    rounded = (aligned + (2 ** (dropped - 1) - 1) + ((aligned >> dropped) & 1)) >> dropped
    magnitude = k.at_most(rounded, 2 ** (dtype.bits - 1) - 1)
    return k.where(magnitude > 0, magnitude | (bits >> 31 << (dtype.bits - 1)), 0)
