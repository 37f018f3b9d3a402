"""Grids of splitting and joining heads, in both of TTNN's namespaces."""

from collections.abc import Callable
from typing import Any

import torch

from sweeps import Arguments, Input, call, refuses, sweep, timed
from sweeps.grids.kv_cache import indices, moved
from ttnn_ops import DataType, bfloat8_b, bfloat16, experimental, float32, int32, transformer
from ttnn_ops.registry.operation import Op

Shape = tuple[int, ...]
_DTYPES = [bfloat16, float32, bfloat8_b]
#: Query heads, kv heads and groups.
_COUNTS = [(1, None, 1), (4, None, 4), (6, 2, 1), (6, 2, 2)]
_TOKENS_AND_SIZES = [(0, 8), (1, 1), (33, 17), (70, 64)]
_SPLITS: dict[str, Any] = {
    "counts": _COUNTS,
    "sizes": _TOKENS_AND_SIZES,
    "apart": [False, True],
    "transposed": [False, True],
    "dtype": _DTYPES,
}


def _split(
    leading: Shape, counts: Any, sizes: Shape, apart: bool, dtype: DataType, **given: bool
) -> Arguments:
    heads, kv_heads, groups = counts
    widths = [heads * sizes[1], 2 * (kv_heads or heads) * sizes[1]]
    tensors = (moved((*leading, sizes[0], w), dtype) for w in (widths if apart else [sum(widths)]))
    return call(*tensors, num_heads=heads, num_kv_heads=kv_heads, groups=groups, **given)


@sweep(transformer.split_query_key_value_and_split_heads, **_SPLITS)
def rank_3(transposed: bool, **chosen: Any) -> Arguments:
    return _split((2,), transpose_key=transposed, **chosen)


@sweep(experimental.nlp_create_qkv_heads, **_SPLITS)
def rank_4(transposed: bool, **chosen: Any) -> Arguments:
    return _split((2, 1), transpose_k_heads=transposed, **chosen)


@sweep(
    experimental.split_query_key_value_and_split_heads,
    heads=[2, 16],
    groups=[1, 2],
    sizes=_TOKENS_AND_SIZES,
    dtype=_DTYPES,
)
def fused(heads: int, groups: int, sizes: Shape, dtype: DataType) -> Arguments:
    tensor = moved((2, 1, sizes[0], 3 * heads * sizes[1]), dtype)
    return call(tensor, num_heads=heads, groups=groups)


@sweep(
    experimental.nlp_create_qkv_heads_decode,
    counts=[(2, None), (6, 2)],
    size=[1, 17, 64],
    users=[None, (0, 9), (4, 5), (9, 0)],
    dtype=_DTYPES,
)
def decode(counts: Any, size: int, users: Shape | None, dtype: DataType) -> Arguments:
    return call(
        moved((1, 1, 9, (counts[0] + 2 * (counts[1] or counts[0])) * size), dtype),
        num_heads=counts[0],
        num_kv_heads=counts[1],
        batch_offset=users and indices(users[:1]),
        slice_size=users and users[1],
    )


@sweep(
    experimental.nlp_create_qkv_heads_falcon7b,
    experimental.nlp_create_qkv_heads_segformer,
    batch=[1, 2],
    tokens=[0, 1, 33],
    dtype=_DTYPES,
)
def fixed_sizes(batch: int, tokens: int, dtype: DataType) -> Arguments:
    return call(moved((batch, 1, tokens, 4672), dtype))


_JOINS = transformer.concatenate_heads, experimental.nlp_concat_heads


@sweep(*_JOINS, heads=[0, 1, 9], sizes=_TOKENS_AND_SIZES, dtype=[*_DTYPES, int32])
def joins(heads: int, sizes: Shape, dtype: DataType) -> Arguments:
    return call(moved((2, heads, *sizes), dtype))


@sweep(
    experimental.nlp_concat_heads_decode, sizes=_TOKENS_AND_SIZES, heads=[1, 5, 8], dtype=_DTYPES
)
def decode_joins(sizes: Shape, heads: int, dtype: DataType) -> Arguments:
    return call(moved((1, sizes[0], 8, sizes[1]), dtype), num_heads=heads)


_FUSED = Input((1, 1, 4, 12))
refuses(
    transformer.split_query_key_value_and_split_heads,
    rank=(call(_FUSED, num_heads=2), "expected (batch, tokens, width)"),
    width=(call(Input((1, 4, 13)), num_heads=2), "does not divide into 6 heads"),
    kv=(call(Input((1, 4, 4)), Input((1, 4, 4)), num_heads=2), "expected (1, tokens, 8)"),
)
refuses(
    experimental.nlp_create_qkv_heads,
    experimental.split_query_key_value_and_split_heads,
    heads=(call(_FUSED, num_heads=0), "got 0 heads"),
    groups=(call(_FUSED, num_heads=2, groups=3), "groups is 3"),
)
refuses(
    experimental.nlp_create_qkv_heads_decode,
    alone=(call(_FUSED, num_heads=2, slice_size=1), "both batch_offset and slice_size"),
    overrun=(call(_FUSED, num_heads=2, slice_size=2, batch_offset=indices([3])), "row 3 is out of"),
)
refuses(experimental.nlp_create_qkv_heads_falcon7b, width=(call(_FUSED), "tokens, 4672)"))
refuses(experimental.nlp_create_qkv_heads_segformer, width=(call(_FUSED), "a multiple of 32"))
refuses(*_JOINS, rank=(call(Input((2, 3))), "expected (batch, heads, tokens, head size)"))
refuses(experimental.nlp_concat_heads_decode, heads=(call(_FUSED, num_heads=5), "expected 1 to 4"))


def _time(
    operation: Op[..., Any],
    shape_of: Callable[[int, int], Shape],
    eager: Callable[..., Any],
    **given: int,
) -> None:
    @timed(operation, eager)
    def copies(shape: Shape, dtype: DataType) -> Arguments:
        return call(Input(shape_of(*shape), dtype), **given)


def _eager_split(fused: torch.Tensor, num_heads: int) -> tuple[torch.Tensor, ...]:
    query, key, value = fused.view(1, fused.shape[-2], 3, num_heads, -1).permute(2, 0, 3, 1, 4)
    return query.contiguous(), key.mT.contiguous(), value.contiguous()


def _eager_split_decode(fused: torch.Tensor, num_heads: int) -> list[torch.Tensor]:
    parts = fused.view(1, fused.shape[-2], 3, num_heads, -1).unbind(2)
    return [part.contiguous() for part in parts]


def _eager_heads(fused: torch.Tensor, size: int) -> torch.Tensor:
    return fused.view(1, fused.shape[-2], -1, size).transpose(1, 2)


_time(
    transformer.split_query_key_value_and_split_heads,
    lambda r, c: (1, r, 3 * c),
    _eager_split,
    num_heads=8,
)
for _op, _eager in (
    (experimental.nlp_create_qkv_heads, _eager_split),
    (experimental.nlp_create_qkv_heads_decode, _eager_split_decode),
    (experimental.split_query_key_value_and_split_heads, _eager_split),
):
    _time(_op, lambda rows, columns: (1, 1, rows, 3 * columns), _eager, num_heads=8)
_time(
    experimental.nlp_create_qkv_heads_falcon7b,
    lambda rows, columns: (1, 1, max(1, rows * columns // 4672), 4672),
    lambda x: [part.contiguous() for part in _eager_heads(x, 64).split([71, 1, 1], 1)],
)
_time(
    experimental.nlp_create_qkv_heads_segformer,
    lambda rows, columns: (1, 1, rows, columns // 32 * 32),
    lambda x: [_eager_heads(x, 32).contiguous()] * 3,
)
for _join in _JOINS:
    _time(_join, lambda r, c: (1, 8, r, c // 8), lambda x: x.transpose(1, 2).flatten(2))
_time(
    experimental.nlp_concat_heads_decode,
    lambda rows, columns: (1, max(32, rows), 8, columns // 8),
    lambda x, num_heads: x.view(1, 1, x.shape[1], -1),
    num_heads=8,
)
