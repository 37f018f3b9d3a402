r"""Scaled dot-product attention: :math:`\mathrm{softmax}(s\,QK^T + M)\,V`.

``input_tensor_k`` and ``input_tensor_v`` have shape ``[users, kv heads, keys, head size]``. The
heads of ``input_tensor_q`` are a multiple of theirs, and consecutive query heads share one.
``scale`` is :math:`s`, by default one over the square root of the head size.

``attn_mask`` is added to the scores, and broadcasts. A bool mask hides the keys where it is false.
With ``is_causal`` a query sees no later key, whatever the mask. ``sliding_window_size`` keeps that
many keys up to a causal query's own, and otherwise half as many on each side. A hidden key has no
effect even if it holds NaN, and a query that sees no key gives 0.

``attention_sink`` holds one more score for each query head, scaled like the others, that takes its
share of the softmax and has no value. Its shape is ``[1, heads, 1, 1]``, or ``[heads, n]`` with the
scores in the first column.

With a ``page_table_tensor`` the keys and values have shape ``[pages, kv heads, page size, head
size]``, and row ``u`` of the table lists the pages of user ``u`` in order. Only the entries that a
call needs are read. A position or a page that lies outside the cache is an error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import broadcast, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.kv_cache import (
    FARTHEST,
    Integers,
    check_integers,
    check_pages,
    check_shape,
)
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar


class Attending(Compute, total=False):
    program_config: object
    attn_mask_block_map: object


@dataclass(frozen=True)
class Attention:
    query: Tensor
    key: Tensor
    value: Tensor
    scale: float | None
    window: int | None
    sink: Tensor | None
    causal: bool = True
    mask: Tensor | None = None
    #: Whether the query and the result are ``[1, users, heads, head size]``.
    decodes: bool = False
    #: For each user, the position of its first query; ``None`` if that is 0 and needs no check.
    starts: Integers | None = None
    page_table: Tensor | None = None
    period: int | None = None
    shares_cache: bool = False
    #: The boundaries of the runs of tokens that attend only among themselves.
    segments: Tensor | None = None
    joins_heads: bool = False

    @property
    def capacity(self) -> int:
        return check_pages(self.key, self.page_table, self.period)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of users, query heads and queries."""
        first, second, third, _ = self.query.shape
        return (second, third, first) if self.decodes else (first, second, third)

    @property
    def reach(self) -> tuple[int, int]:
        """How many keys a query sees before its own position, and how many after."""
        window = min(self.window or 2 * FARTHEST, 2 * FARTHEST)
        return (window - 1, 0) if self.causal else (window // 2, window // 2)


def _check_mask(mask: Tensor, shape: tuple[int, ...]) -> None:
    check_dtype(mask, (*FLOAT_DTYPES, DataType.BOOL))
    if broadcast(mask.shape, shape) != shape:
        raise ArgumentError(
            f"{mask} has shape {tuple(mask.shape)}, which does not broadcast to {shape}"
        )


def _check_sink(sink: Tensor, heads: int) -> None:
    check_dtype(sink, FLOAT_DTYPES)
    if len(sink.shape) != 2 or sink.shape[0] != heads or not sink.shape[1]:
        check_shape(sink, 1, heads, 1, 1)


def _plan(attention: Attention) -> Plan[Attention]:
    query, key, value = attention.query, attention.key, attention.value
    for tensor in (query, value):
        check_dtype(tensor, FLOAT_DTYPES)
    leading = (1, "users", "heads") if attention.decodes else ("users", "heads", "queries")
    check_shape(query, *leading, "head size")
    (users, heads, queries), capacity = attention.shape, attention.capacity
    entries: int | str = 1 if attention.shares_cache else users
    if attention.page_table is not None:
        check_shape(attention.page_table, users, "pages")
        entries = "pages"
    check_shape(key, entries, "kv heads", "keys", query.shape[3])
    check_shape(value, *key.shape[:3], "head size")
    if not key.shape[1] or heads % key.shape[1]:
        raise ArgumentError(f"{query} has {heads} heads; expected a multiple of {key.shape[1]}")
    if (attention.window or 0) < 0:
        raise ArgumentError(f"sliding_window_size is {attention.window}; expected 0 or more")
    if attention.mask is not None:
        rows = (1, heads) if attention.decodes else (heads, queries)
        _check_mask(attention.mask, (users, *rows, capacity))
    if attention.sink is not None:
        _check_sink(attention.sink, heads)
    if attention.starts is not None:
        check_integers(attention.starts, users if attention.decodes else 1, "cur_pos")
    if attention.scale is None:
        attention = replace(attention, scale=max(1, query.shape[3]) ** -0.5)
    size = value.shape[3]
    shape = (users, 1, queries, heads * size) if attention.joins_heads else (*query.shape[:3], size)
    return Plan(query.spec.replace(shape=shape), attention)


def _decode(attention: Attention, is_causal: bool, starts: Integers | None) -> Plan[Attention]:
    if not is_causal:
        starts = attention.capacity - 1
    elif starts is None:
        raise ArgumentError("is_causal is set, but no positions are given")
    return _plan(replace(attention, decodes=True, starts=starts))


@op(
    name="transformer.scaled_dot_product_attention",
    family="transformer",
    accuracy=Accuracy.ACCUMULATED,
)
def scaled_dot_product_attention(
    input_tensor_q: Tensor,
    input_tensor_k: Tensor,
    input_tensor_v: Tensor,
    *,
    attn_mask: Tensor | None = None,
    is_causal: bool = True,
    scale: Scalar | None = None,
    sliding_window_size: int | None = None,
    attention_sink: Tensor | None = None,
    cu_window_seqlens: Tensor | None = None,
    output_concat_heads: bool = False,
    **placement: Unpack[Attending],
) -> Plan[Attention]:
    """Attend from a sequence of queries to a sequence of keys.

    Args:
        input_tensor_q: The queries, of shape ``[users, heads, queries, head size]``.
        attn_mask: A tensor that broadcasts to ``[users, heads, queries, keys]``.
        cu_window_seqlens: Positions that cut the sequence into parts. A query sees only the keys
            in its own part.
        output_concat_heads: Whether the result is ``[users, 1, queries, heads * head size]``.

    Example:
        >>> zeros = ttnn_ops.from_torch(torch.zeros(1, 1, 2, 1), device=device)
        >>> v = ttnn_ops.from_torch(torch.tensor([2.0, 4.0]).view(1, 1, 2, 1), device=device)
        >>> result = ttnn_ops.transformer.scaled_dot_product_attention(zeros, zeros, v)
        >>> ttnn_ops.to_torch(result).flatten()
        tensor([2., 3.])
    """
    if cu_window_seqlens is not None:
        check_dtype(cu_window_seqlens, INTEGER_DTYPES)
    tensors = input_tensor_q, input_tensor_k, input_tensor_v
    attention = Attention(
        *tensors, scale, sliding_window_size, attention_sink, is_causal, attn_mask
    )
    return _plan(replace(attention, segments=cu_window_seqlens, joins_heads=output_concat_heads))


@op(
    name="transformer.chunked_scaled_dot_product_attention",
    family="transformer",
    accuracy=Accuracy.ACCUMULATED,
)
def chunked_scaled_dot_product_attention(
    input_tensor_q: Tensor,
    input_tensor_k: Tensor,
    input_tensor_v: Tensor,
    page_table_tensor: Tensor,
    chunk_start_idx: Scalar | None = None,
    *,
    chunk_start_idx_tensor: Tensor | None = None,
    scale: Scalar | None = None,
    sliding_window_size: int | None = None,
    attention_sink: Tensor | None = None,
    **placement: Unpack[Attending],
) -> Plan[Attention]:
    """Attend causally from one chunk of a sequence to a paged cache that already holds it.

    Args:
        input_tensor_q: The queries, of shape ``[users, heads, queries, head size]``.
        chunk_start_idx: The position of the first query.
        chunk_start_idx_tensor: The same, in a tensor of one element.

    Example:
        >>> q = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 1), device=device)
        >>> cache = ttnn_ops.from_torch(torch.arange(4.0).view(2, 1, 2, 1), device=device)
        >>> pages = ttnn_ops.from_torch(torch.tensor([[1, 0]]), device=device)
        >>> ttnn_ops.to_torch(
        ...     ttnn_ops.transformer.chunked_scaled_dot_product_attention(q, cache, cache, pages, 1)
        ... ).item()
        2.5
    """
    if (chunk_start_idx is None) == (chunk_start_idx_tensor is None):
        raise ArgumentError("expected exactly one of chunk_start_idx and chunk_start_idx_tensor")
    start = chunk_start_idx_tensor if chunk_start_idx is None else chunk_start_idx
    tensors = input_tensor_q, input_tensor_k, input_tensor_v
    attention = Attention(*tensors, scale, sliding_window_size, attention_sink)
    return _plan(replace(attention, starts=start, page_table=page_table_tensor))


@op(
    name="transformer.scaled_dot_product_attention_decode",
    family="transformer",
    accuracy=Accuracy.ACCUMULATED,
)
def scaled_dot_product_attention_decode(
    input_tensor_q: Tensor,
    input_tensor_k: Tensor,
    input_tensor_v: Tensor,
    *,
    is_causal: bool = True,
    attn_mask: Tensor | None = None,
    cur_pos: Sequence[int] = (),
    cur_pos_tensor: Tensor | None = None,
    attention_sink: Tensor | None = None,
    scale: Scalar | None = None,
    sliding_window_size: int | None = None,
    share_cache: bool | None = None,
    **placement: Unpack[Attending],
) -> Plan[Attention]:
    """Attend from one new token of each user to a cache.

    Args:
        input_tensor_q: The queries, of shape ``[1, users, heads, head size]``.
        is_causal: Whether the positions apply. Otherwise each query is at the cache's end.
        attn_mask: A tensor that broadcasts to ``[users, 1, heads, keys]``.
        cur_pos: Each user's position, which is the last key that it sees. At -1 it sees none.
        cur_pos_tensor: The same in a tensor, so that a new position builds no program.
        share_cache: Whether the cache has one entry, which all users read.

    Example:
        >>> q = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 1), device=device)
        >>> kv = ttnn_ops.from_torch(torch.arange(4.0).view(1, 1, 4, 1), device=device)
        >>> ttnn_ops.to_torch(
        ...     ttnn_ops.transformer.scaled_dot_product_attention_decode(q, kv, kv, cur_pos=[1])
        ... ).item()
        0.5
    """
    if cur_pos and cur_pos_tensor is not None:
        raise ArgumentError("got both cur_pos and cur_pos_tensor; expected one")
    tensors = input_tensor_q, input_tensor_k, input_tensor_v
    attention = Attention(*tensors, scale, sliding_window_size, attention_sink, mask=attn_mask)
    attention = replace(attention, shares_cache=bool(share_cache))
    return _decode(attention, is_causal, cur_pos or cur_pos_tensor)


@op(
    name="transformer.paged_scaled_dot_product_attention_decode",
    family="transformer",
    accuracy=Accuracy.ACCUMULATED,
)
def paged_scaled_dot_product_attention_decode(
    input_tensor_q: Tensor,
    input_tensor_k: Tensor,
    input_tensor_v: Tensor,
    page_table_tensor: Tensor,
    *,
    is_causal: bool = True,
    attn_mask: Tensor | None = None,
    cur_pos_tensor: Tensor | None = None,
    attention_sink: Tensor | None = None,
    scale: Scalar | None = None,
    sliding_window_size: int | None = None,
    cache_position_modulo: int | None = None,
    **placement: Unpack[Attending],
) -> Plan[Attention]:
    """Attend from one new token of each user to a paged cache.

    Args:
        input_tensor_q: The queries, of shape ``[1, users, heads, head size]``.
        is_causal: Whether the positions apply. Otherwise each query is at the cache's end.
        attn_mask: A tensor that broadcasts to ``[users, 1, heads, keys]``.
        cur_pos_tensor: Each user's position, which is the last key that it sees. At -1 it sees
            none.
        cache_position_modulo: Where positions wrap around, if the cache is a ring buffer. It needs
            a sliding window that is no longer, and no mask.

    Example:
        >>> q = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 1), device=device)
        >>> cache = ttnn_ops.from_torch(torch.arange(4.0).view(2, 1, 2, 1), device=device)
        >>> pages = ttnn_ops.from_torch(torch.tensor([[1, 0]]), device=device)
        >>> position = ttnn_ops.from_torch(torch.tensor([1]), device=device)
        >>> result = ttnn_ops.transformer.paged_scaled_dot_product_attention_decode(
        ...     q, cache, cache, pages, cur_pos_tensor=position
        ... )
        >>> ttnn_ops.to_torch(result).item()
        2.5
    """
    period, window = cache_position_modulo, sliding_window_size
    if period is not None and not (window and window <= period and is_causal and attn_mask is None):
        raise ArgumentError(
            f"cache_position_modulo is {period}; it needs is_causal, no attn_mask and a "
            f"sliding_window_size of at most {period}"
        )
    tensors = input_tensor_q, input_tensor_k, input_tensor_v
    attention = Attention(*tensors, scale, window, attention_sink, mask=attn_mask)
    attention = replace(attention, page_table=page_table_tensor, period=period)
    return _decode(attention, is_causal, cur_pos_tensor)
