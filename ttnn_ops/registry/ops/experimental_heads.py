"""Splitting and joining attention heads, on tensors of rank 4.

The ``input`` is a fused projection of shape ``[batch, 1, tokens, width]``. It holds ``num_heads``
query heads side by side, then ``num_kv_heads`` key heads (by default as many), then as many value
heads. With ``groups``, it holds that pattern several times over, each time with an equal share of
the heads. That is how TTNN lays out a sharded projection, so a sharded input sets the default.
"""

from collections.abc import Mapping
from typing import Any, Unpack

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.kv_cache import check_integers, check_shape
from ttnn_ops.registry.ops.transformer_heads import (
    HEADS_FIRST,
    TOKENS_FIRST,
    TRANSPOSED,
    Heads,
    Split,
    find_heads,
    plan_parts,
    split_op,
)
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan, Plan

FALCON_HEADS, FALCON_HEAD_SIZE, SEGFORMER_HEAD_SIZE = 71, 64, 32


class Decoding(Placement, total=False):
    overlap_qk_coregrid: object


@split_op("experimental.nlp_create_qkv_heads")
def nlp_create_qkv_heads(
    input: Tensor,
    input_kv: Tensor | None = None,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    transpose_k_heads: bool = True,
    groups: int = 1,
    **placement: Unpack[Placement],
) -> MultiPlan[Split]:
    """Split a fused projection into queries, keys and values of ``[batch, heads, tokens, size]``.

    Args:
        input_kv: The keys and values, if `input` holds only the queries.
        transpose_k_heads: Whether the keys' last two dimensions are swapped.
        groups: For a sharded input, the default is the number of key heads.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 1, 5, 16), device=device)
        >>> heads = ttnn_ops.experimental.nlp_create_qkv_heads(x, num_heads=2, num_kv_heads=1)
        >>> [tuple(each.shape) for each in heads]
        [(1, 2, 5, 4), (1, 1, 4, 5), (1, 1, 5, 4)]
    """
    check_shape(input, "batch", 1, "tokens", "width")
    orders = HEADS_FIRST, TRANSPOSED if transpose_k_heads else HEADS_FIRST
    return plan_parts(find_heads(input, input_kv, (num_heads, num_kv_heads), orders, groups))


@op(name="experimental.nlp_create_qkv_heads_decode", family="experimental")
def nlp_create_qkv_heads_decode(
    input_tensor: Tensor,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    batch_offset: Tensor | None = None,
    slice_size: int | None = None,
    **placement: Unpack[Decoding],
) -> MultiPlan[Split]:
    """Split each user's one token into queries, keys and values of ``[1, users, heads, size]``.

    Args:
        input_tensor: The fused projection, of shape ``[1, 1, users, width]``.
        batch_offset: The first user to take, in a tensor of one element.
        slice_size: How many users to take, given together with `batch_offset`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 1, 5, 24), device=device)
        >>> ttnn_ops.experimental.nlp_create_qkv_heads_decode(x, num_heads=2)[0].shape
        Shape([1, 5, 2, 4])
    """
    check_shape(input_tensor, 1, 1, "users", "width")
    if (batch_offset is None) != (slice_size is None):
        raise ArgumentError("expected both batch_offset and slice_size, or neither")
    if batch_offset is not None:
        check_integers(batch_offset, 1, "batch_offset")
    if not 0 <= (slice_size or 0) <= input_tensor.shape[2]:
        raise ArgumentError(f"slice_size is {slice_size}; expected 0 to {input_tensor.shape[2]}")
    split = find_heads(input_tensor, None, (num_heads, num_kv_heads), (TOKENS_FIRST, TOKENS_FIRST))
    return plan_parts(split._replace(first_token=batch_offset), slice_size)


@op(name="experimental.nlp_create_qkv_heads_falcon7b", family="experimental")
def nlp_create_qkv_heads_falcon7b(
    input: Tensor, **placement: Unpack[Placement]
) -> MultiPlan[Split]:
    """Split Falcon-7B's projection into 71 query heads, one key head and one value head of size 64.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 1, 5, 4672), device=device)
        >>> [tuple(each.shape) for each in ttnn_ops.experimental.nlp_create_qkv_heads_falcon7b(x)]
        [(1, 71, 5, 64), (1, 1, 5, 64), (1, 1, 5, 64)]
    """
    check_shape(input, "batch", 1, "tokens", (FALCON_HEADS + 2) * FALCON_HEAD_SIZE)
    return plan_parts(find_heads(input, None, (FALCON_HEADS, 1), (HEADS_FIRST, HEADS_FIRST)))


@op(name="experimental.nlp_create_qkv_heads_segformer", family="experimental")
def nlp_create_qkv_heads_segformer(
    input: Tensor, **placement: Unpack[Placement]
) -> MultiPlan[Split]:
    """Split a single projection into heads of size 32.

    TTNN returns three tensors and writes only the first. Here all three hold the heads.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 1, 5, 64), device=device)
        >>> ttnn_ops.experimental.nlp_create_qkv_heads_segformer(x)[0].shape
        Shape([1, 2, 5, 32])
    """
    check_shape(input, "batch", 1, "tokens", "width")
    heads, rest = divmod(input.shape[3], SEGFORMER_HEAD_SIZE)
    if rest:
        raise ArgumentError(f"{input} has width {input.shape[3]}; expected a multiple of 32")
    return plan_parts(Split([Heads(input, range(heads), HEADS_FIRST)] * 3, 1, SEGFORMER_HEAD_SIZE))


def _one_for_each_shard(tensor: Tensor, given: Mapping[str, Any]) -> int:
    shard = tensor.spec.memory_config.shard_spec
    return 1 if shard is None else max(1, tensor.shape[-1] // shard.shape[1])


@split_op("experimental.split_query_key_value_and_split_heads", _one_for_each_shard)
def split_query_key_value_and_split_heads(
    input_tensor: Tensor,
    compute_with_storage_grid_size: object = None,
    *,
    num_heads: int = 16,
    groups: int = 1,
    **placement: Unpack[Placement],
) -> MultiPlan[Split]:
    """Split a fused projection into as many queries, transposed keys and values.

    Args:
        input_tensor: The projection, of shape ``[batch, 1, tokens, width]``.
        groups: For a sharded input, the default is the number of shards across its width.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 1, 5, 24), device=device)
        >>> ttnn_ops.experimental.split_query_key_value_and_split_heads(x, num_heads=2)[1].shape
        Shape([1, 2, 4, 5])
    """
    check_shape(input_tensor, "batch", 1, "tokens", "width")
    orders = HEADS_FIRST, TRANSPOSED
    return plan_parts(find_heads(input_tensor, None, (num_heads, None), orders, groups))


@op(name="experimental.nlp_concat_heads", family="experimental")
def nlp_concat_heads(input_tensor: Tensor, **placement: Unpack[Placement]) -> Plan[Tensor]:
    """Turn ``[batch, heads, tokens, size]`` into ``[batch, 1, tokens, heads * size]``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 2, 5, 4), device=device)
        >>> ttnn_ops.experimental.nlp_concat_heads(x).shape
        Shape([1, 1, 5, 8])
    """
    check_shape(input_tensor, "batch", "heads", "tokens", "head size")
    batch, heads, tokens, size = input_tensor.shape
    return Plan(input_tensor.spec.replace(shape=(batch, 1, tokens, heads * size)), input_tensor)


@op(name="experimental.nlp_concat_heads_decode", family="experimental")
def nlp_concat_heads_decode(
    input_tensor: Tensor, *, num_heads: int, **placement: Unpack[Placement]
) -> Plan[tuple[Tensor, int]]:
    """Turn ``[1, users, heads, size]`` into ``[1, 1, users, heads * size]``.

    As in TTNN, the result has at least 32 users. The added ones are 0.

    Args:
        num_heads: How many of the input's heads to join. The rest are padding.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 5, 32, 4), device=device)
        >>> ttnn_ops.experimental.nlp_concat_heads_decode(x, num_heads=2).shape
        Shape([1, 1, 32, 8])
    """
    check_shape(input_tensor, 1, "users", "heads", "head size")
    _, users, heads, size = input_tensor.shape
    if not 0 < num_heads <= heads:
        raise ArgumentError(f"num_heads is {num_heads}; expected 1 to {heads}")
    shape = (1, 1, max(users, TILE_SIZE), num_heads * size)
    return Plan(input_tensor.spec.replace(shape=shape), (input_tensor, num_heads))
