"""References for splitting and joining heads."""

import torch

from ttnn_ops.registry.ops import transformer_heads as ops


def _cut(tensor: torch.Tensor, counts: list[int], groups: int) -> list[torch.Tensor]:
    heads = tensor.unflatten(-1, (groups, sum(counts) // groups, tensor.shape[-1] // sum(counts)))
    parts = heads.split([count // groups for count in counts], dim=3)
    return [part.flatten(2, 3).transpose(1, 2) for part in parts]


@ops.split_query_key_value_and_split_heads.fallback
def split_heads(
    input_tensor: torch.Tensor,
    kv_input_tensor: torch.Tensor | None = None,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    transpose_key: bool = True,
    groups: int = 1,
) -> tuple[torch.Tensor, ...]:
    kv_counts = [num_kv_heads or num_heads] * 2
    if kv_input_tensor is None:
        query, key, value = _cut(input_tensor, [num_heads, *kv_counts], groups)
    else:
        (query,) = _cut(input_tensor, [num_heads], groups)
        key, value = _cut(kv_input_tensor, kv_counts, groups)
    return query, key.mT if transpose_key else key, value


@ops.concatenate_heads.fallback
def concatenate_heads(input_tensor: torch.Tensor) -> torch.Tensor:
    return input_tensor.transpose(1, 2).flatten(2)
