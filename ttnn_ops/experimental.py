"""TTNN's ``experimental`` namespace."""

from ttnn_ops.registry.ops.ccl import all_gather_async, reduce_scatter_minimal_async
from ttnn_ops.registry.ops.conv_pool_experimental import conv3d, convert_to_chw
from ttnn_ops.registry.ops.experimental import (
    attn_matmul,
    fast_reduce_nc,
    group_attn_matmul,
    minimal_matmul,
    repeat_and_interleave_eltwise_mul,
    typecast,
)
from ttnn_ops.registry.ops.experimental_cache import paged_fill_cache, paged_update_cache
from ttnn_ops.registry.ops.experimental_heads import (
    nlp_concat_heads,
    nlp_concat_heads_decode,
    nlp_create_qkv_heads,
    nlp_create_qkv_heads_decode,
    nlp_create_qkv_heads_falcon7b,
    nlp_create_qkv_heads_segformer,
    split_query_key_value_and_split_heads,
)
from ttnn_ops.registry.ops.experimental_movement import slice_write, view
from ttnn_ops.registry.ops.experimental_rotary import rotary_embedding, rotary_embedding_llama

__all__ = [
    "all_gather_async",
    "attn_matmul",
    "conv3d",
    "convert_to_chw",
    "fast_reduce_nc",
    "group_attn_matmul",
    "minimal_matmul",
    "nlp_concat_heads",
    "nlp_concat_heads_decode",
    "nlp_create_qkv_heads",
    "nlp_create_qkv_heads_decode",
    "nlp_create_qkv_heads_falcon7b",
    "nlp_create_qkv_heads_segformer",
    "paged_fill_cache",
    "paged_update_cache",
    "reduce_scatter_minimal_async",
    "repeat_and_interleave_eltwise_mul",
    "rotary_embedding",
    "rotary_embedding_llama",
    "slice_write",
    "split_query_key_value_and_split_heads",
    "typecast",
    "view",
]
