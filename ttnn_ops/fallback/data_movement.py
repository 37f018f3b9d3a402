"""References for data movement."""

import builtins
import math
from collections.abc import Sequence

import torch

from ttnn_ops.registry.ops import data_movement as ops


@ops.concat.fallback
def concat(tensors: Sequence[torch.Tensor], dim: int = 0, groups: int = 1) -> torch.Tensor:
    if not any(tensor.shape[dim] for tensor in tensors):
        groups = 1
    parts = [tensor.tensor_split(groups, dim) for tensor in tensors]
    return torch.cat([part for group in zip(*parts, strict=True) for part in group], dim)


@ops.reshape.fallback
def reshape(
    input_tensor: torch.Tensor, shape: Sequence[int], padded_shape: Sequence[int] | None = None
) -> torch.Tensor:
    if padded_shape is None or -1 in shape or math.prod(shape) == input_tensor.numel():
        return input_tensor.reshape(tuple(shape))
    if math.prod(padded_shape) != input_tensor.numel():
        matrices = torch.atleast_2d(input_tensor)
        height, width = matrices.shape[-2:]
        input_tensor = torch.constant_pad_nd(matrices, (0, -width % 32, 0, -height % 32))
    return input_tensor.reshape(tuple(padded_shape))[tuple(map(builtins.slice, shape))]


ops.permute.fallback(torch.permute)


@ops.transpose.fallback
def transpose(input_tensor: torch.Tensor, dim1: int, dim2: int) -> torch.Tensor:
    return input_tensor.transpose(dim1, dim2)


@ops.slice.fallback
def slice(
    input_tensor: torch.Tensor,
    slice_start: Sequence[int],
    slice_end: Sequence[int],
    slice_step: Sequence[int] | None = None,
) -> torch.Tensor:
    steps = slice_step or [1] * input_tensor.ndim
    return input_tensor[tuple(map(builtins.slice, slice_start, slice_end, steps))]
