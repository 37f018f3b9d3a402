"""Conversion between torch values and stored bytes, in plain torch.

This is the definition of each number format. Kernels have their own conversions and are judged
against these.
"""

import math
from collections.abc import Iterator, Sequence

import numpy
import torch

from ttnn_ops.core.dtypes import BLOCK_SIZE, DataType

# Packing holds several int32 temporaries per element, so it works through this many at a time.
_CHUNK_ELEMENTS = 1 << 18


def convert(values: torch.Tensor, dtype: DataType) -> torch.Tensor:
    """Return the values that a tensor of `dtype` holds for `values`.

    Floats round to nearest even. Floats become integers by truncation, saturate, and turn NaN
    into 0. Integers wrap.
    """
    if dtype.is_block:
        return decode(encode(values, dtype), dtype, values.shape)
    target = dtype.torch_dtype
    if values.dtype == target:
        return values
    if values.is_floating_point() and not dtype.is_float and dtype is not DataType.BOOL:
        limits = torch.iinfo(target)
        wide = values.double().nan_to_num(0.0).clamp(min=limits.min)
        too_large = wide >= float(limits.max)
        return wide.masked_fill(too_large, 0).long().masked_fill(too_large, limits.max).to(target)
    rounded = values.to(target)
    if dtype is DataType.BFLOAT16 and rounded.sum().isnan():
        # The NaN that torch's conversion makes depends on the code path; TTNN's is 0x7FC0.
        rounded.masked_fill_(rounded.isnan(), math.nan)
    return rounded


def as_bytes(values: torch.Tensor) -> torch.Tensor:
    """Return a tensor's bytes in row-major order, without a copy where they already lie so."""
    return values.contiguous().as_strided((values.numel(),), (1,)).view(torch.uint8)


def same_bits(first: torch.Tensor, second: torch.Tensor) -> bool:
    return numpy.array_equal(as_bytes(first).numpy(), as_bytes(second).numpy())


def encode(values: torch.Tensor, dtype: DataType) -> torch.Tensor:
    """Return the flat bytes that store `values` as `dtype`; they may share memory with `values`."""
    if not dtype.is_block or not values.numel():
        return as_bytes(convert(values, dtype) if values.numel() else values)
    width = values.shape[-1] if values.ndim else 1
    rows = values.reshape(-1, width)
    stored = torch.empty(len(rows), dtype.row_bytes(width), dtype=torch.uint8)
    for part in _row_chunks(rows):
        stored[part] = _pack(_blocks(rows[part].float()), dtype.bits).flatten(1)
    return stored.view(-1)


def decode(stored: torch.Tensor, dtype: DataType, shape: Sequence[int]) -> torch.Tensor:
    """Return the values in flat bytes; except for block formats they share the bytes' memory."""
    shape = tuple(shape)
    if not math.prod(shape):
        return torch.empty(shape, dtype=dtype.torch_dtype)
    if not dtype.is_block:
        return stored.view(dtype.torch_dtype).view(shape)
    values = torch.empty(shape, dtype=torch.float32)
    rows = values.view(-1, shape[-1] if shape else 1)
    blocks = stored.view(len(rows), -1, dtype.block_bytes)
    for part in _row_chunks(rows):
        rows[part] = _unpack(blocks[part], dtype.bits).flatten(1)[:, : rows.shape[1]]
    return values


def block_step(values: torch.Tensor, dtype: DataType) -> torch.Tensor:
    """Return, for each element, the distance between neighbouring values of its block."""
    width = values.shape[-1] if values.ndim else 1
    exponent = _exponents(_blocks(values.float().reshape(-1, width))).amax(-1, keepdim=True)
    step = torch.exp2((exponent - 127 - (dtype.bits - 2)).double())
    return step.expand(-1, -1, BLOCK_SIZE).flatten(1)[:, :width].reshape(values.shape)


def _row_chunks(rows: torch.Tensor) -> Iterator[slice]:
    step = max(1, _CHUNK_ELEMENTS // rows.shape[1])
    return (slice(start, start + step) for start in range(0, len(rows), step))


def _blocks(rows: torch.Tensor) -> torch.Tensor:
    """Return float32 rows as bit patterns of shape (rows, blocks, 16), padded with zeros."""
    padded = torch.nn.functional.pad(rows.view(torch.int32), (0, -rows.shape[1] % BLOCK_SIZE))
    return padded.reshape(len(rows), -1, BLOCK_SIZE)


def _exponents(patterns: torch.Tensor) -> torch.Tensor:
    return (patterns >> 23) & 0xFF


def _pack(patterns: torch.Tensor, bits: int) -> torch.Tensor:
    exponent = _exponents(patterns)
    shared = exponent.amax(-1, keepdim=True)
    significand = ((patterns & 0x7FFFFF) | 0x800000) * (exponent > 0)
    aligned = significand >> (shared - exponent).clamp(max=31)
    magnitude = (aligned * 2.0 ** (bits - 25)).round().clamp(max=2 ** (bits - 1) - 1).byte()
    codes = magnitude | (((patterns < 0) & (magnitude > 0)).byte() << (bits - 1))
    if bits == 4:
        codes = codes[..., :8] | (codes[..., 8:] << 4)
    return torch.cat([codes, shared.byte()], dim=-1)


def _unpack(blocks: torch.Tensor, bits: int) -> torch.Tensor:
    codes, shared = blocks[..., :-1].int(), blocks[..., -1:].int()
    if bits == 4:
        codes = torch.cat([codes & 0xF, codes >> 4], dim=-1)
    magnitude = codes & (2 ** (bits - 1) - 1)
    # Scaling in the exponent field, not by multiplying, is what lets exponent 255 come out as NaN.
    patterns = magnitude.float().view(torch.int32) + ((shared - 127 - (bits - 2)) << 23)
    signed: torch.Tensor = patterns | (codes >> (bits - 1) << 31)
    return signed.masked_fill_(magnitude == 0, 0).view(torch.float32)
