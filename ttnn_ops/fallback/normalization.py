"""References for softmax and norms."""

from typing import Any

import torch

from ttnn_ops.fallback.floors import EPSILON, drift, random_growth
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import normalization as ops


def _softmax_floor(input_tensor: torch.Tensor, dim: int = -1) -> torch.Tensor:
    terms = input_tensor.shape[dim] if input_tensor.ndim else 1
    # Rounding x - max is an absolute error in the exponent, so a relative one in the result.
    gap = (input_tensor.amax(dim, keepdim=True) - input_tensor).clamp_(max=200)
    relative = EPSILON * gap + (random_growth(terms) + drift(terms))
    return (softmax(input_tensor, dim) * relative).nan_to_num_(nan=0.0)


@ops.softmax_in_place.fallback(floor=_softmax_floor)
@ops.softmax.fallback(floor=_softmax_floor)
def softmax(input_tensor: torch.Tensor, dim: int = -1) -> torch.Tensor:
    return torch.softmax(input_tensor, dim)


def _scores(
    scores: torch.Tensor, scale: float | None, mask: torch.Tensor | None, causal: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the scaled scores, and the mask in a shape that broadcasts to them."""
    scaled = scores if scale is None else scores * scale
    if mask is None:
        return scaled, scores.new_zeros(())
    if mask.ndim < 2:
        return scaled, mask
    if mask.shape[-1] != scores.shape[-1]:
        return scaled, mask.flatten(-2).unsqueeze(-2)
    if mask.shape[-2] in (1, scores.shape[-2]):
        return scaled, mask
    return scaled, mask.tile(scores.shape[-2] // mask.shape[-2], 1) if causal else mask[..., :1, :]


def _attach_masked(operation: Op[..., Any], always_causal: bool) -> None:
    def floor(
        input_tensor: torch.Tensor,
        scale: float | None = None,
        mask: torch.Tensor | None = None,
        *,
        is_causal_mask: bool = always_causal,
    ) -> torch.Tensor:
        scaled, added = _scores(input_tensor, scale, mask, is_causal_mask)
        scores = scaled + added
        # Each score is rounded to float32. At worst one rises while all the others fall.
        error = (EPSILON * (scaled.abs() + scores.abs())).nan_to_num_(nan=0.0, posinf=0.0)
        highest = (scores + error - (scores - error).logsumexp(-1, keepdim=True)).clamp_(max=0)
        moved = (highest.exp_() - softmax(scores)).abs_().nan_to_num_(nan=0.0)
        return moved + _softmax_floor(scores)

    @operation.fallback(floor=floor)
    def fallback(
        input_tensor: torch.Tensor,
        scale: float | None = None,
        mask: torch.Tensor | None = None,
        *,
        is_causal_mask: bool = always_causal,
    ) -> torch.Tensor:
        scaled, added = _scores(input_tensor, scale, mask, is_causal_mask)
        return softmax(scaled + added)


_attach_masked(ops.scale_mask_softmax, always_causal=False)
_attach_masked(ops.scale_mask_softmax_in_place, always_causal=False)
_attach_masked(ops.scale_causal_mask_hw_dims_softmax_in_place, always_causal=True)


def normalised(
    values: torch.Tensor, dims: tuple[int, ...], epsilon: float, centred: bool = True
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return values normalised over some dimensions, and the factor that did it."""
    deviations = values - values.mean(dims, keepdim=True) if centred else values
    scale = (deviations.square().mean(dims, keepdim=True) + epsilon).rsqrt()
    return deviations * scale, scale


def normalised_error(
    values: torch.Tensor, dims: tuple[int, ...], epsilon: float, centred: bool = True
) -> torch.Tensor:
    """Bound what float32 sums do to `normalised`."""
    result, scale = normalised(values, dims, epsilon, centred)
    terms = values.numel() // max(1, scale.numel())
    error = (random_growth(terms) + drift(terms)) / 2 * result.abs()
    if centred:
        error += (EPSILON + random_growth(terms)) * values.abs().mean(dims, keepdim=True) * scale
    return error


def affine(
    values: torch.Tensor, weight: torch.Tensor | None, bias: torch.Tensor | None
) -> torch.Tensor:
    weighted = values if weight is None else values * weight
    return weighted if bias is None else weighted + bias


def affine_error(
    error: torch.Tensor, weight: torch.Tensor | None, bias: torch.Tensor | None
) -> torch.Tensor:
    """Carry an error through `affine`, whose bias may cancel a rounded product."""
    weight = None if weight is None else weight.abs()
    bias = None if bias is None else 2 * EPSILON * bias.abs()
    return affine(error, weight, bias).nan_to_num_(nan=0.0, posinf=0.0)


def flat(tensor: torch.Tensor | None) -> torch.Tensor | None:
    return None if tensor is None else tensor.flatten()


def _attach_row_norm(operation: Op[..., Any], centred: bool) -> None:
    def with_residual(rows: torch.Tensor, residual: torch.Tensor | None) -> torch.Tensor:
        return rows if residual is None else rows + residual

    def floor(
        input_tensor: torch.Tensor,
        *,
        epsilon: float = 1e-12,
        weight: torch.Tensor | None = None,
        bias: torch.Tensor | None = None,
        residual_input_tensor: torch.Tensor | None = None,
    ) -> torch.Tensor:
        rows = with_residual(input_tensor, residual_input_tensor)
        error = normalised_error(rows, (-1,), epsilon, centred)
        return affine_error(error, flat(weight), flat(bias))

    # Callers of TTNN's golden function pass the weight by position.
    @operation.fallback(floor=floor)
    def fallback(
        input_tensor: torch.Tensor,
        weight: torch.Tensor | None = None,
        *,
        epsilon: float = 1e-12,
        bias: torch.Tensor | None = None,
        residual_input_tensor: torch.Tensor | None = None,
    ) -> torch.Tensor:
        rows = with_residual(input_tensor, residual_input_tensor)
        return affine(normalised(rows, (-1,), epsilon, centred)[0], flat(weight), flat(bias))


_attach_row_norm(ops.layer_norm, centred=True)
_attach_row_norm(ops.rms_norm, centred=False)
