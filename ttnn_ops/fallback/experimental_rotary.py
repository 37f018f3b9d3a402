"""References for rotary embeddings."""

import torch

from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.fallback.kv_cache import check_range
from ttnn_ops.registry.ops import experimental_rotary as ops


def _terms(
    x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, token_index: float | None
) -> tuple[torch.Tensor, torch.Tensor]:
    rows = slice(x.shape[2])
    if token_index is not None:
        row = check_range("row", int(token_index), cos.shape[2])
        rows = slice(row, row + 1)
    first, second = x.tensor_split(2, -1)
    return x * cos[:, :, rows], torch.cat([-second, first], -1) * sin[:, :, rows]


def _floor(
    x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, token_index: float | None = None
) -> torch.Tensor:
    along, across = _terms(x, cos, sin, token_index)
    return accumulation(along + across, magnitude(along) + magnitude(across), 2)


@ops.rotary_embedding.fallback(floor=_floor)
def rotary_embedding(
    x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, token_index: float | None = None
) -> torch.Tensor:
    return torch.add(*_terms(x, cos, sin, token_index))


def _llama_floor(*tensors: torch.Tensor, is_decode_mode: bool = False) -> torch.Tensor:
    total, sizes = (
        rotary_embedding_llama(*each, is_decode_mode=is_decode_mode)
        for each in (tensors, tuple(map(magnitude, tensors)))
    )
    return accumulation(total, sizes, 33)


@ops.rotary_embedding_llama.fallback(floor=_llama_floor)
def rotary_embedding_llama(
    x: torch.Tensor,
    cos: torch.Tensor,
    sin: torch.Tensor,
    matrix: torch.Tensor,
    *,
    is_decode_mode: bool = False,
) -> torch.Tensor:
    outer, rows = 1 if cos.shape[1] == 1 else x.shape[1], 1 if is_decode_mode else x.shape[2]
    runs: torch.Tensor = x.unflatten(-1, (x.shape[-1] // 32, 32))
    rotated = (runs @ matrix[0, 0, :32]).flatten(-2)
    return x * cos[:, :outer, :rows] + rotated * sin[:, :outer, :rows]
