"""Grids of rotary embeddings."""

import torch

from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, bfloat8_b, bfloat16, experimental, float32

Shape = tuple[int, ...]
_HALVES, _LLAMA = experimental.rotary_embedding, experimental.rotary_embedding_llama
#: Of the input and of the caches.
_DTYPES = [(bfloat16, bfloat16), (float32, float32), (bfloat16, float32), (bfloat8_b, bfloat8_b)]


@sweep(_HALVES, tokens=[0, 1, 37], size=[2, 34, 128], token=[None, 0, 39], dtypes=_DTYPES)
def halves(
    tokens: int, size: int, token: int | None, dtypes: tuple[DataType, DataType]
) -> Arguments:
    table = Input((1, 1, 40, size), dtypes[1])
    return call(Input((2, 7, tokens, size), dtypes[0]), table, table, token)


@sweep(
    _LLAMA,
    rows=[0, 1, 37],
    size=[32, 160],
    outer=[1, 7],
    is_decode_mode=[False, True],
    dtypes=_DTYPES,
)
def matrices(
    rows: int, size: int, outer: int, is_decode_mode: bool, dtypes: tuple[DataType, DataType]
) -> Arguments:
    table = Input((1, outer, 1 if is_decode_mode else 40, size), dtypes[1])
    matrix = Input((1, 1, 64 if is_decode_mode else 32, 32), dtypes[1])
    x = Input((1 if is_decode_mode else 2, 7, rows, size), dtypes[0])
    return call(x, table, table, matrix, is_decode_mode=is_decode_mode)


@sweep(_HALVES, data=axes.DATA, dtype=axes.PLAIN_FLOATS)
def values(data: str, dtype: DataType) -> Arguments:
    table = Input((1, 1, 9, 64), dtype)
    return call(Input((1, 2, 9, 64), dtype, data), table, table)


@sweep(_LLAMA, data=axes.DATA, dtype=axes.PLAIN_FLOATS)
def matrix_values(data: str, dtype: DataType) -> Arguments:
    return call(*values(data, dtype).args, Input((1, 1, 32, 32), dtype))


_X, _SHORT, _MATRIX = Input((1, 1, 4, 32)), Input((1, 1, 3, 32)), Input((1, 1, 32, 32))
refuses(
    _HALVES,
    odd=(call(*[Input((1, 1, 4, 3))] * 3), "expected a multiple of 2"),
    short=(call(_X, _SHORT, _SHORT), "expected at least (1, 1, 4, 32)"),
    unequal=(call(_X, _X, _SHORT), "sin_cache has shape (1, 1, 3, 32)"),
    token=(call(_X, _X, _X, 4), "row 4 is out of range; expected 0 to 3"),
    negative=(call(_X, _X, _X, -1), "row -1 is out of range"),
)
refuses(
    _LLAMA,
    size=(call(*[Input((1, 1, 4, 16))] * 3, _MATRIX), "expected a multiple of 32"),
    short=(call(_X, _SHORT, _SHORT, _MATRIX), "expected at least (1, 1, 4, 32)"),
    matrix=(call(_X, _X, _X, _X), "trans_mat has shape (1, 1, 4, 32)"),
)


def _eager_halves(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


@timed(_HALVES, _eager_halves)
def heads(shape: Shape, dtype: DataType) -> Arguments:
    table = Input((1, 1, shape[0], 64), dtype)
    return call(Input((1, max(1, shape[1] // 64), shape[0], 64), dtype), table, table)


@timed(_LLAMA, lambda x, cos, sin, turn: x * cos + (x.view(-1, 32) @ turn).view_as(x) * sin)
def llama_heads(shape: Shape, dtype: DataType) -> Arguments:
    return call(*heads(shape, dtype).args, Input((1, 1, 32, 32), dtype))
