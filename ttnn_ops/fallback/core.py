"""References for conversions."""

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.memory import Layout
from ttnn_ops.registry.ops import core as ops


@ops.typecast.fallback
def typecast(
    input_tensor: torch.Tensor, dtype: DataType | None, output_dtype: DataType | None = None
) -> torch.Tensor:
    target = output_dtype or dtype
    if target is None:
        return input_tensor
    if target is DataType.UINT16 and not input_tensor.is_floating_point():
        input_tensor = input_tensor.long().clamp(0, 2**16 - 1)
    return formats.convert(input_tensor, target)


@ops.to_layout.fallback
def to_layout(tensor: torch.Tensor, layout: Layout, dtype: DataType | None = None) -> torch.Tensor:
    return typecast(tensor, dtype)


@ops.to_dtype.fallback
@ops.to_memory_config.fallback
def to_memory_config(tensor: torch.Tensor, dtype: DataType | None = None) -> torch.Tensor:
    return typecast(tensor, dtype)
