"""Copying between torch tensors and buffers in one pass, which also rounds, packs or transposes."""

import ctypes
import functools
import mmap
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.device.cpu.allocator import (
    ALIGNMENT,
    POOLED_BYTES,
    SPARE_BYTES,
    CpuBuffer,
    size_class,
)
from ttnn_ops.device.cpu.executable import link
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.runtime import Runner
from ttnn_ops.device.cpu.target import host_target
from ttnn_ops.device.view import View

_FLOATS = (DataType.FLOAT32, DataType.BFLOAT16)


@functools.lru_cache(maxsize=1024)
def _copier(
    source: DataType, target: DataType, shape: tuple[int, ...], strides: tuple[int, ...] | None
) -> Runner:
    spec = TensorSpec(shape, DataType.FLOAT32).replace(dtype=target)
    program = CpuProgram(1, [spec], host_target())
    view = View.dense(0, source, shape) if strides is None else View(0, source, shape, strides)
    program.copy(program.stored_output(), view if target is source else program.dense(view))
    return link(program).run


def store(values: torch.Tensor, spec: TensorSpec) -> Buffer | None:
    """Return a new buffer of the values, or ``None`` if this needs torch's conversions."""
    source, nbytes = FROM_TORCH.get(values.dtype), spec.nbytes
    convertible = source is spec.dtype or (source in _FLOATS and spec.dtype.is_float)
    if source is None or not convertible or not nbytes or type(values) is not torch.Tensor:
        return None
    # A tensor of lazy zeros, or one whose storage was freed, has no address.
    if not values.is_cpu or values.is_neg() or values.shape != spec.shape or not values.data_ptr():
        return None
    strides = None if values.is_contiguous() else values.stride()
    if strides is None and source is spec.dtype and nbytes < POOLED_BYTES:
        buffer = size_class(nbytes)()
        ctypes.memmove(buffer.address, values.data_ptr(), nbytes)
        return buffer
    lent = CpuBuffer()
    lent.address, span = values.data_ptr(), values.nbytes
    if strides is not None:
        last = sum((size - 1) * step for size, step in zip(spec.shape, strides, strict=True))
        span = (last + 1) * values.itemsize
    # A kernel may read a vector past the end, and the next page may not exist.
    if -(lent.address + span) % mmap.PAGESIZE < SPARE_BYTES - ALIGNMENT:
        start, lent = lent.address, size_class(span)()
        ctypes.memmove(lent.address, start, span)
    return _copier(source, spec.dtype, tuple(spec.shape), strides)([lent])[0]


def fetch(buffer: Any, spec: TensorSpec) -> torch.Tensor | None:
    """Return a new tensor of a buffer's values, if it has any."""
    if not spec.nbytes:
        return None
    dtype = DataType.FLOAT32 if spec.dtype.is_block else spec.dtype
    nbytes = spec.volume * dtype.bits // 8
    if dtype is spec.dtype and nbytes < POOLED_BYTES:
        values = torch.empty(tuple(spec.shape), dtype=dtype.torch_dtype, device="cpu")
        ctypes.memmove(values.data_ptr(), buffer.address, nbytes)
        return values
    # The tensor keeps the pooled memory, which spares it the page faults.
    (copy,) = _copier(spec.dtype, dtype, tuple(spec.shape), None)([buffer])
    return copy.read(nbytes).view(dtype.torch_dtype).view(spec.shape)
