"""References for triangles, gated linear units and statistics of planes."""

import math
from typing import Any

import torch

from ttnn_ops.core.activation import Activation, GeluVariant, UnaryOpType
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.fallback.floors import Bounded, activate
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import unary_structured as ops
from ttnn_ops.registry.reference import widen

_PLANE = (-2, -1)


@ops.tril.fallback
def tril(input_tensor: torch.Tensor, diagonal: int = 0) -> torch.Tensor:
    return widen(input_tensor).tril(diagonal).to(input_tensor.dtype)


@ops.triu.fallback
def triu(input_tensor: torch.Tensor, diagonal: int = 0) -> torch.Tensor:
    return widen(input_tensor).triu(diagonal).to(input_tensor.dtype)


@ops.alt_complex_rotate90.fallback
def alt_complex_rotate90(input_tensor: torch.Tensor) -> torch.Tensor:
    return torch.stack([-input_tensor[..., 1::2], input_tensor[..., 0::2]], -1).flatten(-2)


@ops.bitcast.fallback
def bitcast(input_tensor: torch.Tensor, dtype: DataType) -> torch.Tensor:
    return input_tensor.view(dtype.torch_dtype)


@ops.var_hw.fallback
def var_hw(input_tensor: torch.Tensor) -> torch.Tensor:
    return (
        (input_tensor - input_tensor.mean(_PLANE, keepdim=True)).square().mean(_PLANE, keepdim=True)
    )


@ops.std_hw.fallback
def std_hw(input_tensor: torch.Tensor) -> torch.Tensor:
    return var_hw(input_tensor).sqrt()


@ops.normalize_hw.fallback
def normalize_hw(input_tensor: torch.Tensor) -> torch.Tensor:
    return (input_tensor - input_tensor.mean(_PLANE, keepdim=True)) / std_hw(input_tensor)


@ops.normalize_global.fallback
def normalize_global(input_tensor: torch.Tensor) -> torch.Tensor:
    return normalize_hw(input_tensor.reshape(1, input_tensor.numel())).view(input_tensor.shape)


def _gated(gate: Activation, values: torch.Tensor, dim: int) -> torch.Tensor:
    a, b = values.tensor_split(2, dim)
    return a * activate(b, [gate])


def _gated_floor(gate: Activation, values: torch.Tensor, dim: int) -> torch.Tensor:
    """The gate is a float32 intermediate, and the other half scales its error."""
    a, b = values.tensor_split(2, dim)
    opening = Bounded(b, torch.zeros_like(b)).activated([gate])
    error = (a.abs() * opening.error).nan_to_num_(nan=0.0, posinf=0.0)
    underflows = (opening.value != 0) & (opening.value.abs() < torch.finfo(torch.float32).tiny)
    return error.masked_fill_(a.isinf() & underflows, math.inf)


def _attach_gated(operation: Op[..., Any], gate: Activation) -> None:
    operation.fallback(
        lambda input_tensor, dim=-1: _gated(gate, input_tensor, dim),
        floor=lambda input_tensor, dim=-1: _gated_floor(gate, input_tensor, dim),
    )


_attach_gated(ops.glu, UnaryOpType.SIGMOID)
_attach_gated(ops.reglu, UnaryOpType.RELU)
_attach_gated(ops.swiglu, UnaryOpType.SILU)


def _gelu(variant: GeluVariant) -> Activation:
    return UnaryOpType.GELU_TANH if variant is GeluVariant.Tanh else UnaryOpType.GELU


def _geglu_floor(
    input_tensor: torch.Tensor, dim: int = -1, *, variant: GeluVariant = GeluVariant.Accurate
) -> torch.Tensor:
    return _gated_floor(_gelu(variant), input_tensor, dim)


@ops.geglu.fallback(floor=_geglu_floor)
def geglu(
    input_tensor: torch.Tensor, dim: int = -1, *, variant: GeluVariant = GeluVariant.Accurate
) -> torch.Tensor:
    return _gated(_gelu(variant), input_tensor, dim)
