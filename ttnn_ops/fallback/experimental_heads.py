"""References for splitting and joining heads of rank 4."""

import torch

from ttnn_ops.fallback.kv_cache import check_range, integers
from ttnn_ops.fallback.transformer_heads import concatenate_heads, split_heads
from ttnn_ops.registry.ops import experimental_heads as ops

Tensors = tuple[torch.Tensor, ...]


@ops.nlp_create_qkv_heads.fallback
def create_heads(
    input: torch.Tensor,
    input_kv: torch.Tensor | None = None,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    transpose_k_heads: bool = True,
    groups: int = 1,
) -> Tensors:
    return split_heads(
        input[:, 0],
        None if input_kv is None else input_kv[:, 0],
        num_heads=num_heads,
        num_kv_heads=num_kv_heads,
        transpose_key=transpose_k_heads,
        groups=groups,
    )


@ops.nlp_create_qkv_heads_decode.fallback
def create_heads_decode(
    tensor: torch.Tensor,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    batch_offset: torch.Tensor | None = None,
    slice_size: int | None = None,
) -> Tensors:
    if batch_offset is not None and slice_size is not None:
        first = check_range("row", integers(batch_offset, 1)[0], tensor.shape[2] - slice_size + 1)
        tensor = tensor.narrow(2, first, slice_size)
    parts = create_heads(
        tensor, num_heads=num_heads, num_kv_heads=num_kv_heads, transpose_k_heads=False
    )
    return tuple(part.transpose(1, 2) for part in parts)


@ops.nlp_create_qkv_heads_falcon7b.fallback
def create_heads_falcon7b(input: torch.Tensor) -> Tensors:
    return create_heads(input, num_heads=71, num_kv_heads=1, transpose_k_heads=False)


@ops.nlp_create_qkv_heads_segformer.fallback
def create_heads_segformer(input: torch.Tensor) -> Tensors:
    return (input[:, 0].unflatten(-1, (input.shape[-1] // 32, 32)).transpose(1, 2),) * 3


@ops.split_query_key_value_and_split_heads.fallback
def split_fused_heads(tensor: torch.Tensor, *, num_heads: int = 16, groups: int = 1) -> Tensors:
    return split_heads(tensor.flatten(1, -2), num_heads=num_heads, groups=groups)


@ops.nlp_concat_heads.fallback
def concat_heads(tensor: torch.Tensor) -> torch.Tensor:
    return concatenate_heads(tensor)[:, None]


@ops.nlp_concat_heads_decode.fallback
def concat_heads_decode(tensor: torch.Tensor, *, num_heads: int) -> torch.Tensor:
    rows = tensor[0, :, :num_heads].flatten(1)
    return torch.cat([rows, rows.new_zeros(max(0, 32 - len(rows)), rows.shape[1])])[None, None]
