"""References for powers, logarithms and gates of two operands."""

from collections.abc import Sequence

import torch

from ttnn_ops.fallback.binary import attach
from ttnn_ops.fallback.floors import input_rounding
from ttnn_ops.fallback.unary import gelu, silu
from ttnn_ops.registry.ops import binary_functions as ops


def _ldexp(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    # Past this bound no float32 result changes, but an overflowing power would turn 0 into NaN.
    return a * torch.exp2(torch.where(b.isinf(), b, b.clamp(-300, 300)))


def _logaddexp2(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    # torch's own leaves 5e-17 where -1 and -1 give exactly 0.
    return torch.where(a == b, (a + b) / 2 + 1, torch.logaddexp2(a, b))


attach(torch.pow, ops.pow)
attach(_ldexp, ops.ldexp, ops.ldexp_)
attach(torch.logaddexp, ops.logaddexp, ops.logaddexp_)
attach(_logaddexp2, ops.logaddexp2, ops.logaddexp2_)
attach(torch.xlogy, ops.xlogy)
attach(torch.hypot, ops.hypot)
attach(torch.atan2, ops.atan2)
attach(
    lambda a, b: gelu(a + b),
    ops.bias_gelu,
    ops.bias_gelu_,
    floor=lambda a, b: input_rounding(a + b),
)


@ops.polyval.fallback
def polyval(input_tensor_a: torch.Tensor, coeffs: Sequence[float]) -> torch.Tensor:
    leading, *others = torch.tensor(coeffs, dtype=torch.float32).tolist()
    total = torch.full_like(input_tensor_a, leading)
    for coefficient in others:
        total = total * input_tensor_a + coefficient
    return total


@ops.prelu.fallback
def prelu(
    input_tensor_a: torch.Tensor, weight: torch.Tensor | float | Sequence[float]
) -> torch.Tensor:
    slopes = torch.as_tensor(weight, dtype=input_tensor_a.dtype).flatten()
    return torch.prelu(input_tensor_a, slopes)


@ops.outer.fallback
def outer(input_tensor_a: torch.Tensor, input_tensor_b: torch.Tensor) -> torch.Tensor:
    product = torch.outer(input_tensor_a.flatten(), input_tensor_b.flatten())
    return product[(None,) * (max(input_tensor_a.ndim, input_tensor_b.ndim) - 2)]


@ops.clamped_silu_glu.fallback
def clamped_silu_glu(gate: torch.Tensor, up: torch.Tensor, limit: float) -> torch.Tensor:
    return silu(gate.clamp(max=limit)) * up.clamp(-limit, limit)


@ops.situ_glu.fallback
def situ_glu(gate: torch.Tensor, up: torch.Tensor, beta1: float, beta2: float) -> torch.Tensor:
    return beta1 * torch.tanh(gate / beta1) * torch.sigmoid(gate) * beta2 * torch.tanh(up / beta2)
