"""References for writes into a paged cache."""

from collections.abc import Sequence

import torch

from ttnn_ops.fallback.kv_cache import integers, write
from ttnn_ops.registry.ops import experimental_cache as ops
from ttnn_ops.registry.ops.kv_cache import IDLE


@ops.paged_update_cache.fallback
def paged_update_cache(
    cache: torch.Tensor,
    tokens: torch.Tensor,
    *,
    update_idxs: Sequence[int] = (),
    update_idxs_tensor: torch.Tensor | None = None,
    share_cache: bool | None = None,
    page_table: torch.Tensor | None = None,
    batch_offset: int = 0,
    cache_position_modulo: int | None = None,
) -> torch.Tensor:
    rows = tokens[0, batch_offset:, : cache.shape[1], None]
    starts = integers(update_idxs if update_idxs_tensor is None else update_idxs_tensor, len(rows))
    runs = [
        (rows[user], 0 if share_cache else user, start)
        for user, start in enumerate(starts)
        if start != IDLE
    ]
    return write(cache, runs, page_table, cache_position_modulo)


@ops.paged_fill_cache.fallback
def paged_fill_cache(
    cache: torch.Tensor,
    tokens: torch.Tensor,
    page_table: torch.Tensor,
    *,
    batch_idx_tensor: torch.Tensor | None = None,
    batch_idx: float = 0,
    cache_position_modulo: int | None = None,
) -> torch.Tensor:
    users = integers(batch_idx if batch_idx_tensor is None else batch_idx_tensor, len(tokens))
    runs = [(rows, user, 0) for rows, user in zip(tokens, users, strict=True)]
    return write(cache, runs, page_table, cache_position_modulo)
