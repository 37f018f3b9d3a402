"""References for changes of sharding."""

import math

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.fallback.data_movement_storage import clone
from ttnn_ops.registry.ops import data_movement_sharding as ops

ops.reshard.fallback(clone)


@ops.interleaved_to_sharded.fallback
@ops.sharded_to_interleaved.fallback
def converted(input_tensor: torch.Tensor, output_dtype: DataType | None = None) -> torch.Tensor:
    return input_tensor if output_dtype is None else formats.convert(input_tensor, output_dtype)


def _slices(tensor: torch.Tensor, count: int) -> torch.Tensor:
    return tensor.reshape(count, math.prod(tensor.shape[:-1]) // count, tensor.shape[-1])


@ops.interleaved_to_sharded_partial.fallback
def interleaved_to_sharded_partial(
    input_tensor: torch.Tensor,
    grid: object,
    shard_shape: object,
    num_slices: int,
    slice_index: int,
    shard_scheme: object,
    shard_orientation: object,
    *,
    output_dtype: DataType | None = None,
) -> torch.Tensor:
    return converted(_slices(input_tensor, num_slices)[None, None, slice_index], output_dtype)


@ops.sharded_to_interleaved_partial.fallback
def sharded_to_interleaved_partial(
    input_tensor: torch.Tensor,
    cache_tensor: torch.Tensor,
    num_slices: int,
    slice_index: int,
    *,
    output_dtype: DataType | None = None,
) -> torch.Tensor:
    slices = _slices(cache_tensor, num_slices).clone()
    rows = formats.convert(input_tensor, FROM_TORCH[cache_tensor.dtype])
    slices[slice_index] = rows.reshape(slices.shape[1:])
    return slices.reshape(cache_tensor.shape)
