"""Grids of writes into a paged cache."""

import torch

from sweeps import Arguments, Input, call, refuses, sweep, timed
from sweeps.grids.kv_cache import DTYPES, indices, moved, page_table
from ttnn_ops import DataType, bfloat8_b, bfloat16, experimental, int32, uint16, uint32

Shape = tuple[int, ...]


@sweep(
    experimental.paged_update_cache,
    positions=[[0, 39, 8], [7, -1, 7]],
    in_tensor=[False, True],
    cache=["plain", "shared", "paged"],
    heads_and_offset=[(2, 0), (32, 1)],
    dtypes=DTYPES,
)
def updates(
    positions: list[int],
    in_tensor: bool,
    cache: str,
    heads_and_offset: Shape,
    dtypes: tuple[DataType, DataType],
) -> Arguments:
    heads, offset = heads_and_offset
    return call(
        moved((16, 2, 8, 33) if cache == "paged" else (3, 2, 40, 33), dtypes[0]),
        Input((1, 3 + offset, heads, 33), dtypes[1], "wide"),
        update_idxs=() if in_tensor else positions,
        update_idxs_tensor=indices(positions) if in_tensor else None,
        share_cache=cache == "shared",
        page_table=page_table(3, 5) if cache == "paged" else None,
        batch_offset=offset,
    )


@sweep(experimental.paged_update_cache, period=[7, 16], index_dtype=[int32, uint32, uint16])
def ring_updates(period: int, index_dtype: DataType) -> Arguments:
    return call(
        Input((5, 2, 8, 16)),
        Input((1, 2, 2, 16)),
        update_idxs_tensor=indices([16, 1001], index_dtype),
        page_table=page_table(2, 2, index_dtype),
        cache_position_modulo=period,
    )


@sweep(
    experimental.paged_fill_cache,
    tokens=[0, 1, 8, 33, 40],
    user=[0, 2, [1], [2, 0]],
    period=[None, 12],
    dtypes=[(bfloat16, bfloat16), (bfloat8_b, bfloat16), DTYPES[1]],
)
def fills(
    tokens: int, user: int | list[int], period: int | None, dtypes: tuple[DataType, DataType]
) -> Arguments:
    listed = isinstance(user, list)
    return call(
        moved((16, 2, 8, 33), dtypes[0]),
        Input((len(user) if isinstance(user, list) else 1, 2, tokens, 33), dtypes[1], "wide"),
        page_table(3, 5),
        batch_idx=0 if listed else user,
        batch_idx_tensor=indices(user) if listed else None,
        cache_position_modulo=period,
    )


_CACHE, _TOKEN, _RUN = Input((2, 1, 4, 8)), Input((1, 1, 1, 8)), Input((1, 1, 6, 8))
refuses(
    experimental.paged_update_cache,
    end=(call(_CACHE, _TOKEN, update_idxs=[4]), "position 4 is out of range"),
    negative=(call(_CACHE, _TOKEN, update_idxs_tensor=indices([-2])), "position -2 is out of"),
    page=(call(_CACHE, _TOKEN, update_idxs=[5], page_table=indices([[0, 2]])), "page 2 is out of"),
    users=(call(_CACHE, Input((1, 3, 1, 8)), update_idxs=[0, 0, 0]), "user 2 is out of range"),
    missing=(call(_CACHE, _TOKEN), "update_idxs has 0 entries; expected 1"),
    both=(call(_CACHE, _TOKEN, update_idxs=[0], update_idxs_tensor=indices([0])), "got both"),
    period=(call(_CACHE, _TOKEN, update_idxs=[0], cache_position_modulo=5), "expected 1 to 4"),
)
refuses(
    experimental.paged_fill_cache,
    page=(call(_CACHE, _RUN, indices([[0, -1]])), "page -1 is out of range"),
    user=(call(_CACHE, _RUN, indices([[0, 1]]), batch_idx=1), "user 1 is out of range"),
    too_long=(call(_CACHE, _RUN, indices([[0]])), "there is no room"),
)


def _put(cache: torch.Tensor, token: torch.Tensor, update_idxs: list[int]) -> torch.Tensor:
    return cache[:, :, update_idxs[0]].copy_(token[0])


@timed(experimental.paged_update_cache, _put)
def one_token(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((1, 1, *shape), dtype), Input((1, 1, 1, shape[1]), dtype), update_idxs=[3])


def _put_pages(cache: torch.Tensor, rows: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
    return cache.index_put_((table[0],), rows.view(-1, *cache.shape[1:]))


@timed(experimental.paged_fill_cache, _put_pages)
def whole_pages(shape: Shape, dtype: DataType) -> Arguments:
    pages = shape[0] // 8
    cache = Input((pages + 1, 1, 8, shape[1]), dtype)
    return call(cache, Input((1, 1, *shape), dtype), page_table(1, pages))
