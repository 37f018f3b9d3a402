"""References for unary ops."""

import math

import torch

from ttnn_ops.core.activation import GeluVariant
from ttnn_ops.fallback.floors import EPSILON
from ttnn_ops.registry.ops import unary as ops

ops.exp.fallback(torch.exp)
ops.tanh.fallback(torch.tanh)
ops.relu.fallback(torch.relu)


def _gated(values: torch.Tensor, gate: torch.Tensor) -> torch.Tensor:
    """Multiply by a gate that vanishes at minus infinity, where torch's own ops give NaN."""
    return values.clamp(min=torch.finfo(values.dtype).min) * gate


def _input_rounding(input_tensor: torch.Tensor, **_: object) -> torch.Tensor:
    return input_tensor.abs().nan_to_num_(nan=0.0, posinf=0.0).mul_(EPSILON)


@ops.gelu.fallback(floor=_input_rounding)
def gelu(
    input_tensor: torch.Tensor, *, variant: GeluVariant = GeluVariant.Accurate
) -> torch.Tensor:
    # erfc and sigmoid stay accurate in the negative tail, where 1 + erf and 1 + tanh cancel.
    if variant is GeluVariant.Tanh:
        inner = math.sqrt(2 / math.pi) * (input_tensor + 0.044715 * input_tensor**3)
        return _gated(input_tensor, torch.sigmoid(2 * inner))
    return _gated(input_tensor, torch.erfc(input_tensor * -math.sqrt(0.5)) / 2)


@ops.silu.fallback
def silu(input_tensor: torch.Tensor) -> torch.Tensor:
    return _gated(input_tensor, torch.sigmoid(input_tensor))
