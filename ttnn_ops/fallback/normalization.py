"""References for softmax and norms."""

import torch

from ttnn_ops.fallback.floors import EPSILON, drift, random_growth
from ttnn_ops.registry.ops import normalization as ops


def _softmax_floor(input_tensor: torch.Tensor, dim: int = -1) -> torch.Tensor:
    terms = input_tensor.shape[dim] if input_tensor.ndim else 1
    # Rounding x - max is an absolute error in the exponent, so a relative one in the result.
    gap = (input_tensor.amax(dim, keepdim=True) - input_tensor).clamp_(max=200)
    relative = EPSILON * gap + (random_growth(terms) + drift(terms))
    return (softmax(input_tensor, dim) * relative).nan_to_num_(nan=0.0)


@ops.softmax.fallback(floor=_softmax_floor)
def softmax(input_tensor: torch.Tensor, dim: int = -1) -> torch.Tensor:
    return torch.softmax(input_tensor, dim)


def _normalised(
    rows: torch.Tensor, residual: torch.Tensor | None, epsilon: float
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the rows with their residual, the same normalised, and each row's scale."""
    rows = rows if residual is None else rows + residual
    centred = rows - rows.mean(-1, keepdim=True)
    scale = (centred.square().mean(-1, keepdim=True) + epsilon).rsqrt()
    return rows, centred * scale, scale


def _layer_norm_floor(
    input_tensor: torch.Tensor,
    *,
    epsilon: float = 1e-12,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    residual_input_tensor: torch.Tensor | None = None,
) -> torch.Tensor:
    rows, normalised, scale = _normalised(input_tensor, residual_input_tensor, epsilon)
    terms = rows.shape[-1]
    mean_error = (EPSILON + random_growth(terms)) * rows.abs().mean(-1, keepdim=True)
    error = mean_error * scale + (random_growth(terms) + drift(terms)) / 2 * normalised.abs()
    if weight is not None:
        error = error * weight.flatten().abs()
    if bias is not None:
        error = error + 2 * EPSILON * bias.flatten().abs()
    return error.nan_to_num_(nan=0.0, posinf=0.0)


@ops.layer_norm.fallback(floor=_layer_norm_floor)
def layer_norm(
    input_tensor: torch.Tensor,
    *,
    epsilon: float = 1e-12,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    residual_input_tensor: torch.Tensor | None = None,
) -> torch.Tensor:
    _, result, _ = _normalised(input_tensor, residual_input_tensor, epsilon)
    if weight is not None:
        result = result * weight.flatten()
    return result if bias is None else result + bias.flatten()
