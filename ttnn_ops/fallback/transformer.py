"""References for the softmax of attention scores."""

import math

import torch

from ttnn_ops.fallback.floors import EPSILON, drift, magnitude, random_growth
from ttnn_ops.registry.ops import transformer as ops


def _scaled(tensor: torch.Tensor, head_size: int | None) -> torch.Tensor:
    return tensor / math.sqrt(head_size or 1)


def attention_softmax(
    tensor: torch.Tensor,
    *,
    head_size: int | None = None,
    attention_mask: torch.Tensor | None = None,
) -> torch.Tensor:
    scores = _scaled(tensor, head_size)
    return torch.softmax(scores if attention_mask is None else scores + attention_mask, -1)


def _floor(
    tensor: torch.Tensor,
    *,
    head_size: int | None = None,
    attention_mask: torch.Tensor | None = None,
) -> torch.Tensor:
    """Move each float32 score by its rounding, against all the others."""
    scores = _scaled(tensor, head_size)
    slip = EPSILON * magnitude(scores) * bool(head_size)
    if attention_mask is not None:
        scores = scores + attention_mask
        slip += EPSILON / 2 * magnitude(scores)
    slip += EPSILON * (scores.amax(-1, keepdim=True) - scores).clamp_(max=200)
    weights, terms = scores.softmax(-1), (1, *tensor.shape)[-1]
    highest = (scores + slip - (scores - slip).logsumexp(-1, keepdim=True)).exp().clamp_(max=1)
    lowest = (scores - slip - (scores + slip).logsumexp(-1, keepdim=True)).exp()
    moved = torch.maximum(highest - weights, weights - lowest)
    return (moved + (random_growth(terms) + drift(terms)) * weights).nan_to_num_(nan=0.0)


for _op in (ops.attention_softmax, ops.attention_softmax_):
    _op.fallback(attention_softmax, floor=_floor)
