"""Grids of cache writes."""

import torch

from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.inputs import Given
from ttnn_ops import DataType, Layout, bfloat4_b, bfloat8_b, bfloat16, float32, int32, kv_cache
from ttnn_ops.registry.ops import kv_cache as ops

Shape = tuple[int, ...]
#: Of the cache and of the new rows.
DTYPES = [
    *((dtype, dtype) for dtype in (bfloat16, float32, bfloat8_b)),
    *((bfloat16, float32), (bfloat8_b, bfloat16), (bfloat4_b, bfloat8_b), (float32, bfloat4_b)),
]
_FILLS = ops.fill_cache, kv_cache.fill_cache_for_user_
_UPDATES = ops.update_cache, kv_cache.update_cache_for_token_


def indices(values: object, dtype: DataType = int32) -> Input:
    tensor = torch.as_tensor(values)
    return Given(tensor.shape, dtype, layout=Layout.ROW_MAJOR, values=tensor)


def page_table(users: int, pages: int, dtype: DataType = int32) -> Input:
    """Scatter the users' pages over a cache that has one page to spare."""
    count = users * pages + 1
    order = sorted(range(count), key=lambda page: page * 7919 % 101)
    return indices(torch.tensor(order[1:]).view(users, pages), dtype)


def moved(shape: Shape, dtype: DataType) -> Input:
    return Input(shape, dtype, "wide" if dtype.is_block else "special")


@sweep(
    *_FILLS,
    size=[0, 17, 160],
    run=[(0, 40), (3, 33), (39, 1), (40, 0)],
    user=[0, 2],
    dtypes=DTYPES,
)
def fills(size: int, run: Shape, user: int, dtypes: tuple[DataType, DataType]) -> Arguments:
    rows = Input((1, 2, run[1], size), dtypes[1], "wide")
    return call(moved((3, 2, 40, size), dtypes[0]), rows, user, update_idx=run[0])


@sweep(*_UPDATES, size=[1, 17, 64], position=[0, 32, 39], batch_offset=[0, 5], dtypes=DTYPES)
def updates(
    size: int, position: int, batch_offset: int, dtypes: tuple[DataType, DataType]
) -> Arguments:
    rows = Input((1, 2, 8, size), dtypes[1], "wide")
    return call(moved((3, 2, 40, size), dtypes[0]), rows, position, batch_offset=batch_offset)


@sweep(*_FILLS, data=axes.MOVED_DATA, dtype=axes.PLAIN_FLOATS)
def threaded_fills(data: str, dtype: DataType) -> Arguments:
    return call(Input((2, 5, 130, 129), dtype), Input((1, 5, 129, 129), dtype, data), 1)


_CACHE, _ROWS = Input((2, 1, 4, 8)), Input((1, 1, 2, 8))
refuses(
    *_FILLS,
    user=(call(_CACHE, _ROWS, 2), "user 2 is out of range; expected 0 to 1"),
    negative_user=(call(_CACHE, _ROWS, -1), "user -1 is out of range"),
    overrun=(call(_CACHE, _ROWS, 0, update_idx=3), "position 3 is out of range; expected 0 to 2"),
    too_long=(call(_CACHE, Input((1, 1, 5, 8)), 0), "there is no room"),
    heads=(call(_CACHE, Input((1, 2, 2, 8)), 0), "expected (1, 1, tokens, 8)"),
)
refuses(
    *_UPDATES,
    end=(call(_CACHE, _ROWS, 4), "position 4 is out of range"),
    negative=(call(_CACHE, _ROWS, -1), "position -1 is out of range"),
    far=(call(_CACHE, _ROWS, 2**32), "position 4294967296 is out of range"),
    fraction=(call(_CACHE, _ROWS, 0.5), "is not a whole number"),
    offset=(call(_CACHE, _ROWS, 0, batch_offset=1), "batch_offset is 1"),
)


def half_of_a_cache(shape: Shape, dtype: DataType) -> Arguments:
    return call(
        Input((2, 1, shape[0] // 2, shape[1]), dtype),
        Input((1, 1, shape[0] // 2, shape[1]), dtype),
        1,
    )


def one_token(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((1, 1, *shape), dtype), Input((1, 1, 1, shape[1]), dtype), 3)


for _fill in _FILLS:
    timed(_fill, lambda cache, rows, user: cache[user].copy_(rows[0]))(half_of_a_cache)
for _update in _UPDATES:
    timed(_update, lambda cache, rows, at: cache[:, :, at].copy_(rows[:, :, 0]))(one_token)
