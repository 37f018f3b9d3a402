"""References for ternary ops."""

import math

import torch

from ttnn_ops.fallback.binary import Operand
from ttnn_ops.fallback.floors import EPSILON
from ttnn_ops.registry.keys import run_time_number
from ttnn_ops.registry.ops import ternary as ops
from ttnn_ops.registry.reference import widen


def _dtype_of_where(predicate: torch.Tensor, *values: Operand) -> torch.dtype:
    for value in values:
        if isinstance(value, torch.Tensor):
            return value.dtype
    whole = all(run_time_number(value)[1] for value in values)
    fits = predicate.is_floating_point() or (whole and predicate.element_size() >= 4)
    return predicate.dtype if fits else torch.float32


@ops.where.fallback
def where(predicate: torch.Tensor, true_value: Operand, false_value: Operand) -> torch.Tensor:
    dtype = _dtype_of_where(predicate, true_value, false_value)

    def as_tensor(value: Operand) -> torch.Tensor:
        if isinstance(value, torch.Tensor):
            return widen(value)
        if dtype.is_floating_point:
            return torch.tensor(float(value), dtype=torch.float64).float().double()
        return torch.tensor(int(value))

    chosen = torch.where(widen(predicate) != 0, as_tensor(true_value), as_tensor(false_value))
    return chosen.to(dtype)


@ops.mac.fallback
def mac(
    input_tensor_a: torch.Tensor, input_tensor_b: Operand, input_tensor_c: Operand
) -> torch.Tensor:
    return input_tensor_a * input_tensor_b + input_tensor_c


@ops.addcmul.fallback
def addcmul(
    input_a: torch.Tensor, input_b: torch.Tensor, input_c: torch.Tensor, *, value: float = 1
) -> torch.Tensor:
    return input_a + value * (input_b * input_c)


@ops.addcdiv.fallback
def addcdiv(
    input_a: torch.Tensor, input_b: torch.Tensor, input_c: torch.Tensor, *, value: float = 1
) -> torch.Tensor:
    return input_a + value * input_b / input_c


@ops.lerp.fallback
def lerp(input: torch.Tensor, end: torch.Tensor, weight: Operand) -> torch.Tensor:
    # Each half starts from its own end, so that weights of 0 and 1 give the ends exactly.
    fraction, span = torch.as_tensor(weight, dtype=input.dtype), end - input
    return torch.where(fraction < 0.5, input + fraction * span, end - (1 - fraction) * span)


def _snake_floor(x: torch.Tensor, alpha: torch.Tensor, beta: torch.Tensor) -> torch.Tensor:
    """The phase is a float32 intermediate, and the ripple may cancel the input."""
    phase = (alpha * x).abs()
    drift = EPSILON * phase + torch.finfo(torch.float32).tiny
    ripple = (drift * (phase.sin().abs() + drift)).clamp(max=1) + 4 * EPSILON * phase.sin() ** 2
    error = (ripple / beta.abs()).nan_to_num(nan=0.0, posinf=0.0)
    rounded = phase.float()
    out_of_range = (rounded.isinf() & phase.isfinite()) | (
        (rounded == 0) & (phase > 0) & (beta == 0)
    )
    return torch.where(out_of_range, math.inf, error)


@ops.snake_beta.fallback(floor=_snake_floor)
def snake_beta(input_tensor: torch.Tensor, alpha: torch.Tensor, beta: torch.Tensor) -> torch.Tensor:
    return input_tensor + torch.sin(alpha * input_tensor).square() / beta
