"""References for changes of storage. The library rounds their results to the output's dtype."""

from collections.abc import Sequence

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.dtypes import FROM_TORCH
from ttnn_ops.registry.ops import data_movement_storage as ops


@ops.clone.fallback
@ops.move.fallback
@ops.assign.fallback
@ops.tilize.fallback
@ops.tilize_with_zero_padding.fallback
@ops.untilize.fallback
@ops.fill_implicit_tile_padding.fallback
def clone(input_tensor: torch.Tensor) -> torch.Tensor:
    return input_tensor.clone()


@ops.copy.fallback
def copy(input_a: torch.Tensor, input_b: torch.Tensor) -> torch.Tensor:
    return formats.convert(input_a, FROM_TORCH[input_b.dtype])


@ops.tilize_with_val_padding.fallback
def tilize_with_val_padding(
    input_tensor: torch.Tensor, output_tensor_shape: Sequence[int]
) -> torch.Tensor:
    return input_tensor.clone()
