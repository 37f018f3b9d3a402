"""Grids of attention."""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention as torch_attention

from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grids.kv_cache import indices, page_table
from ttnn_ops import DataType, bfloat8_b, bfloat16, float32, int32, transformer, uint16

Shape = tuple[int, ...]
_PREFILL = transformer.scaled_dot_product_attention
_CHUNK = transformer.chunked_scaled_dot_product_attention
_DECODE = transformer.scaled_dot_product_attention_decode
_PAGED = transformer.paged_scaled_dot_product_attention_decode
#: Of the query, and of the keys and values.
_DTYPES = [(bfloat16, bfloat16), (float32, float32), (bfloat16, bfloat8_b), (bfloat8_b, bfloat8_b)]
#: Query heads and kv heads.
_HEADS = [(2, 2), (6, 2), (7, 1), (35, 1)]


def _mask(kind: str | None, shape: Shape) -> Input | None:
    if kind == "bool":
        return Input(shape, DataType.BOOL)
    return None if kind is None else Input(shape, data=kind)


@sweep(
    _PREFILL,
    lengths=[(0, 5), (5, 0), (1, 1), (3, 70), (16, 16), (33, 31), (65, 65), (130, 200)],
    heads=[(1, 1), (6, 2)],
    sizes=[(1, 3), (32, 32), (65, 17)],
    is_causal=[True, False],
    dtype=axes.PLAIN_FLOATS,
)
def shapes(
    lengths: Shape, heads: Shape, sizes: Shape, is_causal: bool, dtype: DataType
) -> Arguments:
    key, value = (Input((2, heads[1], lengths[1], size), dtype) for size in sizes)
    return call(Input((2, heads[0], lengths[0], sizes[0]), dtype), key, value, is_causal=is_causal)


@sweep(_PREFILL, data=axes.DATA, which=["q", "k", "v", "qkv"], tokens=[3, 70], dtypes=_DTYPES[:2])
def values(data: str, which: str, tokens: int, dtypes: tuple[DataType, DataType]) -> Arguments:
    kinds = (data if name in which else "normal" for name in "qkv")
    return call(*(Input((1, 2, tokens, 24), dtypes[0], kind) for kind in kinds))


@sweep(
    _PREFILL,
    kind=["normal", "masked", "bool"],
    shape=[(2, 4, 37, 70), (1, 1, 37, 70), (2, 1, 1, 70), (37, 1)],
    is_causal=[True, False],
    data=["normal", "special"],
    dtype=axes.PLAIN_FLOATS,
)
def masks(kind: str, shape: Shape, is_causal: bool, data: str, dtype: DataType) -> Arguments:
    query, keys = Input((2, 4, 37, 16), dtype), Input((2, 2, 70, 16), dtype, data)
    return call(query, keys, keys, attn_mask=_mask(kind, shape), is_causal=is_causal)


@sweep(
    _PREFILL,
    window=[None, 1, 6, 67],
    is_causal=[True, False],
    extra=["scale", "sink", "parts", "joined"],
    dtypes=_DTYPES[1:],
)
def options(
    window: int | None, is_causal: bool, extra: str, dtypes: tuple[DataType, DataType]
) -> Arguments:
    extras: dict[str, dict[str, Any]] = {
        "scale": {"scale": -0.7},
        "sink": {"attention_sink": Input((1, 4, 1, 1), data="wide")},
        "parts": {"cu_window_seqlens": indices([0, 5, 5, 70, 140])},
        "joined": {"output_concat_heads": True},
    }
    query, keys = Input((1, 4, 150, 32), dtypes[0]), Input((1, 2, 150, 32), dtypes[1])
    return call(query, keys, keys, is_causal=is_causal, sliding_window_size=window, **extras[extra])


@sweep(
    _CHUNK,
    chunk=[(0, 140), (64, 64), (101, 3), (139, 1)],
    in_tensor=[False, True],
    window=[None, 30],
    sink=[False, True],
    dtypes=_DTYPES[:3],
)
def chunks(
    chunk: Shape, in_tensor: bool, window: int | None, sink: bool, dtypes: tuple[DataType, DataType]
) -> Arguments:
    cache = Input((15, 2, 20, 32), dtypes[1])
    return call(
        Input((2, 4, chunk[1], 32), dtypes[0]),
        *(cache, cache, page_table(2, 7), None if in_tensor else chunk[0]),
        chunk_start_idx_tensor=indices(chunk[:1]) if in_tensor else None,
        sliding_window_size=window,
        attention_sink=Input((1, 4, 1, 1)) if sink else None,
        scale=0.5 if sink else None,
    )


def _decode_options(option: str, heads: int) -> dict[str, Any]:
    every: dict[str, dict[str, Any]] = {
        "plain": {},
        "window": {"sliding_window_size": 65, "scale": 0.3},
        "sink": {"attention_sink": Input((heads, 32), data="wide")},
        "mask": {"is_causal": False, "attn_mask": _mask("masked", (4, 1, heads, 140))},
    }
    return every[option]


_OPTIONS = ["plain", "window", "sink", "mask"]
_POSITIONS = [0, 139, -1, 64]


@sweep(_DECODE, heads=_HEADS, option=_OPTIONS, shared=[False, True], dtypes=_DTYPES[:3])
def decodes(
    heads: Shape, option: str, shared: bool, dtypes: tuple[DataType, DataType]
) -> Arguments:
    cache = Input((1 if shared else 4, heads[1], 140, 40), dtypes[1])
    return call(
        *(Input((1, 4, heads[0], 40), dtypes[0]), cache, cache),
        cur_pos=_POSITIONS if shared else (),
        cur_pos_tensor=None if shared else indices(_POSITIONS),
        share_cache=shared,
        **_decode_options(option, heads[0]),
    )


@sweep(_DECODE, data=axes.DATA, position=[2, 2000], dtype=axes.PLAIN_FLOATS)
def long_caches(data: str, position: int, dtype: DataType) -> Arguments:
    shape = (1, 2, 2048, 16)
    values = Input(shape, dtype, data)
    return call(Input((1, 1, 6, 16), dtype), Input(shape, dtype), values, cur_pos=[position])


@sweep(_PAGED, heads=_HEADS[1:], option=_OPTIONS, page=[1, 70], dtypes=_DTYPES[:3])
def pages(heads: Shape, option: str, page: int, dtypes: tuple[DataType, DataType]) -> Arguments:
    cache = Input((4 * 140 // page + 1, heads[1], page, 40), dtypes[1])
    return call(
        *(Input((1, 4, heads[0], 40), dtypes[0]), cache, cache, page_table(4, 140 // page)),
        cur_pos_tensor=indices(_POSITIONS),
        **_decode_options(option, heads[0]),
    )


@sweep(_PAGED, window=[1, 50, 72], period=[72, 96], index_dtype=[int32, uint16])
def rings(window: int, period: int, index_dtype: DataType) -> Arguments:
    cache = Input((10, 2, 32, 32))
    return call(
        *(Input((1, 3, 4, 32)), cache, cache, page_table(3, 3, index_dtype)),
        cur_pos_tensor=indices([5, 96, 5000], index_dtype),
        sliding_window_size=window,
        cache_position_modulo=period,
    )


_Q, _KV, _TABLE = Input((1, 1, 2, 8)), Input((1, 1, 4, 8)), indices([[0, 1]])
refuses(
    _PREFILL,
    size=(call(_Q, Input((1, 1, 4, 9)), _KV), "input_tensor_k has shape (1, 1, 4, 9)"),
    length=(call(_Q, _KV, Input((1, 1, 5, 8))), "input_tensor_v has shape (1, 1, 5, 8)"),
    heads=(call(Input((1, 3, 2, 8)), *[Input((1, 2, 4, 8))] * 2), "expected a multiple of 2"),
    mask=(call(_Q, _KV, _KV, attn_mask=Input((3, 4))), "attn_mask has shape (3, 4)"),
    window=(call(_Q, _KV, _KV, sliding_window_size=-1), "sliding_window_size is -1"),
    sink=(call(_Q, _KV, _KV, attention_sink=Input((2,))), "attention_sink has shape (2,)"),
    integers=(call(Input((1, 1, 2, 8), int32), _KV, _KV), "input_tensor_q has dtype int32"),
)
refuses(
    _CHUNK,
    overrun=(call(_Q, _KV, _KV, _TABLE, 7), "position 7 is out of range; expected 0 to 6"),
    negative=(call(_Q, _KV, _KV, _TABLE, -1), "position -1 is out of range"),
    page=(call(_Q, _KV, _KV, _TABLE, 3), "page 1 is out of range"),
    missing=(call(_Q, _KV, _KV, _TABLE), "exactly one of"),
)
refuses(
    _DECODE,
    end=(call(_Q, _KV, _KV, cur_pos=[4]), "position 4 is out of range; expected 0 to 3"),
    negative=(call(_Q, _KV, _KV, cur_pos_tensor=indices([-2])), "position -2 is out of range"),
    count=(call(_Q, _KV, _KV, cur_pos=[0, 1]), "cur_pos has 2 entries; expected 1"),
    missing=(call(_Q, _KV, _KV), "no positions are given"),
)
refuses(
    _PAGED,
    end=(call(_Q, _KV, _KV, _TABLE, cur_pos_tensor=indices([8])), "position 8 is out of range"),
    page=(call(_Q, _KV, _KV, _TABLE, cur_pos_tensor=indices([4])), "page 1 is out of range"),
    ring=(call(_Q, _KV, _KV, _TABLE, cache_position_modulo=4), "sliding_window_size of at most"),
)


def _cache(shape: Shape, dtype: DataType) -> Input:
    """Return as many heads of size 64 as a timed shape has columns for."""
    return Input((1, max(1, shape[1] // 64), shape[0], min(64, shape[1])), dtype)


def _paged(shape: Shape, dtype: DataType) -> tuple[Input, Input, Input]:
    _, heads, _, size = _cache(shape, dtype).shape
    cache = Input((shape[0] // 8 + 1, heads, 8, size), dtype)
    return cache, cache, page_table(1, shape[0] // 8)


def _gathered(
    k: torch.Tensor, v: torch.Tensor, table: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    return k[table].transpose(1, 2).flatten(2, 3), v[table].transpose(1, 2).flatten(2, 3)


def _token(shape: Shape, dtype: DataType) -> Input:
    return Input((1, 1, *_cache(shape, dtype).shape[1::2]), dtype)


def _prompt(shape: Shape) -> Shape:
    """Cap a timed shape at 8 heads of 2,048 tokens, whose scores are 32M elements."""
    return min(shape[0], 2048), min(shape[1], 512) if shape[0] > 1024 else shape[1]


@timed(_PREFILL, torch_attention, is_causal=[True, False])
def sequence(shape: Shape, dtype: DataType, is_causal: bool) -> Arguments:
    return call(*[_cache(_prompt(shape), dtype)] * 3, is_causal=is_causal)


@timed(
    _CHUNK, lambda q, k, v, table, _: torch_attention(q, *_gathered(k, v, table), is_causal=True)
)
def first_chunk(shape: Shape, dtype: DataType) -> Arguments:
    return call(_cache(_prompt(shape), dtype), *_paged(_prompt(shape), dtype), 0)


@timed(_DECODE, lambda q, k, v, **_: torch_attention(q.transpose(1, 2), k, v).transpose(1, 2))
def last_token(shape: Shape, dtype: DataType) -> Arguments:
    return call(_token(shape, dtype), *[_cache(shape, dtype)] * 2, cur_pos=[shape[0] - 1])


@timed(
    _PAGED, lambda q, *kv, **_: torch_attention(q.transpose(1, 2), *_gathered(*kv)).transpose(1, 2)
)
def last_paged_token(shape: Shape, dtype: DataType) -> Arguments:
    return call(_token(shape, dtype), *_paged(shape, dtype), cur_pos_tensor=indices([shape[0] - 1]))
