"""References for quantization. The integers have at most 32 bits, so float64 holds them exactly."""

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.registry.ops import quantization as ops

Parameter = torch.Tensor | float


def _along(value: Parameter, tensor: torch.Tensor, axis: int | None) -> Parameter:
    if not isinstance(value, torch.Tensor):
        return value
    if value.numel() == 1 or axis is None:
        return value.reshape(())
    return value.reshape(len(value), *[1] * (tensor.ndim - 1 - axis % tensor.ndim))


@ops.quantize.fallback
def quantize(
    input_tensor: torch.Tensor,
    scale: Parameter,
    zero_point: Parameter,
    *,
    axis: int | None = None,
    dtype: DataType | None = None,
) -> torch.Tensor:
    steps = (input_tensor / _along(scale, input_tensor, axis)).round()
    return formats.convert(steps + _along(zero_point, input_tensor, axis), dtype or DataType.INT32)


@ops.dequantize.fallback
def dequantize(
    input_tensor: torch.Tensor, scale: Parameter, zero_point: Parameter, *, axis: int | None = None
) -> torch.Tensor:
    steps = input_tensor - _along(zero_point, input_tensor, axis)
    return steps.double() * _along(scale, input_tensor, axis)


@ops.requantize.fallback
def requantize(
    input_tensor: torch.Tensor,
    in_scale: Parameter,
    in_zero_point: Parameter,
    out_scale: Parameter,
    out_zero_point: Parameter,
    *,
    axis: int | None = None,
    dtype: DataType | None = None,
) -> torch.Tensor:
    values = dequantize(input_tensor, in_scale, in_zero_point, axis=axis)
    return quantize(values, out_scale, out_zero_point, axis=axis, dtype=dtype)
