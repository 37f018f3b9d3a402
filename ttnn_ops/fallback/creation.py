"""References for fills and ranges."""

from collections.abc import Sequence

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.core.memory import Layout
from ttnn_ops.registry.ops import creation as ops


def held_in(values: torch.Tensor, dtype: DataType) -> torch.Tensor:
    """Convert values to a dtype. Those of a block format stay float32 until they are stored."""
    return formats.convert(values, FROM_TORCH[dtype.torch_dtype])


@ops.full.fallback
def full(
    shape: Sequence[int],
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    optional_tensor: torch.Tensor | None = None,
) -> torch.Tensor:
    dtype = dtype or DataType.BFLOAT16
    if optional_tensor is not None:
        dtype = FROM_TORCH[optional_tensor.dtype]
    whole = -(2**63) <= fill_value < 2**63 and fill_value == int(fill_value)
    if whole and not dtype.is_float:
        value = torch.tensor(int(fill_value))
    else:
        value = torch.tensor(float(fill_value), dtype=torch.float64)
    return held_in(value, dtype).expand(tuple(shape)).contiguous()


@ops.full_like.fallback
def full_like(
    tensor: torch.Tensor,
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    optional_tensor: torch.Tensor | None = None,
) -> torch.Tensor:
    dtype = dtype or FROM_TORCH[tensor.dtype]
    return full(tensor.shape, fill_value, dtype, optional_tensor=optional_tensor)


@ops.zeros.fallback
@ops.empty.fallback
def zeros(
    shape: Sequence[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
) -> torch.Tensor:
    return full(shape, 0, dtype)


@ops.ones.fallback
def ones(
    shape: Sequence[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
) -> torch.Tensor:
    return full(shape, 1, dtype)


@ops.zeros_like.fallback
@ops.empty_like.fallback
def zeros_like(
    tensor: torch.Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    optional_tensor: torch.Tensor | None = None,
) -> torch.Tensor:
    return full_like(tensor, 0, dtype, optional_tensor=optional_tensor)


@ops.ones_like.fallback
def ones_like(
    tensor: torch.Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    optional_tensor: torch.Tensor | None = None,
) -> torch.Tensor:
    return full_like(tensor, 1, dtype, optional_tensor=optional_tensor)


@ops.arange.fallback
def arange(
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
    *,
    dtype: DataType | None = None,
    device: Device | None = None,
    layout: Layout | None = None,
) -> torch.Tensor:
    numbers = range(0, start or 0, step) if end is None else range(start or 0, end, step)
    # Python counts the numbers: torch.arange overflows where the bounds are far apart.
    return held_in(torch.arange(len(numbers)) * step + numbers.start, dtype or DataType.BFLOAT16)
