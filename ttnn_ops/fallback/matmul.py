"""References for matrix products."""

from typing import Any

import torch

from ttnn_ops.core.activation import Activation
from ttnn_ops.fallback.floors import EPSILON, Bounded, accumulation, activate, magnitude
from ttnn_ops.registry.ops import matmul as ops


def _activations(activation: Activation | None, program_config: Any) -> list[Activation]:
    chosen = getattr(program_config, "fused_activation", None) or activation
    return [chosen] if chosen else []


def linear(
    input_tensor_a: torch.Tensor,
    input_tensor_b: torch.Tensor,
    *,
    bias: torch.Tensor | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    activation: Activation | None = None,
    program_config: Any = None,
) -> torch.Tensor:
    a = input_tensor_a.mT if transpose_a else input_tensor_a
    b = input_tensor_b.mT if transpose_b else input_tensor_b
    return activate(
        a @ b if bias is None else a @ b + bias, _activations(activation, program_config)
    )


def _floor(
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    bias: torch.Tensor | None = None,
    activation: Activation | None = None,
    program_config: Any = None,
    **transposed: bool,
) -> torch.Tensor:
    total = linear(a, b, bias=None, activation=None, **transposed)
    magnitudes = linear(magnitude(a), magnitude(b), bias=None, activation=None, **transposed)
    error = accumulation(total, magnitudes, a.shape[-2 if transposed.get("transpose_a") else -1])
    if bias is not None:
        total, error = total + bias, error + EPSILON * magnitude(bias)
    return Bounded(total, error).activated(_activations(activation, program_config)).error


ops.matmul.fallback(linear, floor=_floor)
ops.linear.fallback(linear, floor=_floor)
