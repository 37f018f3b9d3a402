"""Torch tensors to values and back."""

import functools
from typing import Any

import torch

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FROM_TORCH
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import store, wrap
from ttnn_ops.pytorch.values import Sizes, Value, dense_strides


@functools.lru_cache(1024)
def _spec(shape: Sizes, dtype: torch.dtype, device: Device) -> TensorSpec:
    return TensorSpec(shape, FROM_TORCH[dtype], device=device)


def upload(tensor: torch.Tensor, device: Device) -> Value:
    """Copy a tensor's elements to the device, in the order in which they lie."""
    shape, order = tuple(tensor.shape), None
    if not tensor.is_contiguous():
        order = sorted(range(tensor.ndim), key=lambda dim: -tensor.stride()[dim])
        tensor = tensor.permute(order)
    spec = _spec(tuple(tensor.shape), tensor.dtype, device)
    return Value.of(wrap(spec, [store(tensor.detach().cpu().resolve_neg(), spec)]), shape, order)


def arranged(tensor: torch.Tensor, order: Sizes, device: Any, copy: bool = False) -> torch.Tensor:
    """Return a tensor whose dimensions lie in `order`, as eager's result has them."""
    strides = dense_strides(tensor.shape, order)
    if not copy and tensor.device == device and tensor.permute(order).is_contiguous():
        return tensor if tensor.stride() == strides else tensor.as_strided(tensor.shape, strides)
    return torch.empty_strided(tensor.shape, strides, dtype=tensor.dtype, device=device).copy_(
        tensor
    )
