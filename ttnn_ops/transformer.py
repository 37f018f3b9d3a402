"""TTNN's ``transformer`` namespace."""

from ttnn_ops.registry.ops.transformer import attention_softmax, attention_softmax_
from ttnn_ops.registry.ops.transformer_attention import (
    chunked_scaled_dot_product_attention,
    paged_scaled_dot_product_attention_decode,
    scaled_dot_product_attention,
    scaled_dot_product_attention_decode,
)
from ttnn_ops.registry.ops.transformer_heads import (
    concatenate_heads,
    split_query_key_value_and_split_heads,
)

__all__ = [
    "attention_softmax",
    "attention_softmax_",
    "chunked_scaled_dot_product_attention",
    "concatenate_heads",
    "paged_scaled_dot_product_attention_decode",
    "scaled_dot_product_attention",
    "scaled_dot_product_attention_decode",
    "split_query_key_value_and_split_heads",
]
