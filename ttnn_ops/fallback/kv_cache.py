"""References for cache writes, and the page look-up that attention shares."""

from collections.abc import Sequence

import torch

from ttnn_ops.registry.ops import kv_cache as ops


def integers(given: torch.Tensor | Sequence[int] | float, count: int) -> list[int]:
    """Return one integer for each user."""
    if isinstance(given, torch.Tensor):
        return given.long().flatten()[:count].tolist()
    return list(given) if isinstance(given, Sequence) else [int(given)] * count


def check_range(what: str, found: int, count: int) -> int:
    if not 0 <= found < count:
        raise ops.out_of_range(what, found, count)
    return found


def check_start(
    start: int, tokens: int, cache: torch.Tensor, table: torch.Tensor | None, period: int | None
) -> None:
    capacity = cache.shape[2] * (1 if table is None else table.shape[1])
    check_range("position", start, ops.FARTHEST if period else capacity - tokens + 1)


def locate(
    cache: torch.Tensor, table: torch.Tensor | None, user: int, positions: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return where a user's positions lie in dimensions 0 and 2 of a cache."""
    check_range("user", user, len(cache if table is None else table))
    if table is None or not len(positions):
        return torch.full_like(positions, user), positions
    pages = table[user].long()[positions // cache.shape[2]]
    for page in pages.unique_consecutive().tolist():
        check_range("page", page, len(cache))
    return pages, positions % cache.shape[2]


def write(
    cache: torch.Tensor,
    runs: Sequence[tuple[torch.Tensor, int, int]],
    table: torch.Tensor | None = None,
    period: int | None = None,
) -> torch.Tensor:
    """Write runs of ``[heads, tokens, head size]``, each with its user and its first position."""
    result = cache.clone()
    for rows, user, start in runs:
        check_start(start, rows.shape[1], cache, table, period)
        positions = torch.arange(start, start + rows.shape[1])
        entries, slots = locate(cache, table, user, positions % period if period else positions)
        # One at a time, since torch leaves the order of colliding writes open.
        for token, (entry, slot) in enumerate(zip(entries.tolist(), slots.tolist(), strict=True)):
            result[entry, :, slot] = rows[:, token]
    return result


@ops.fill_cache.fallback
def fill_cache(
    cache: torch.Tensor, tokens: torch.Tensor, batch_idx: float, *, update_idx: float = 0
) -> torch.Tensor:
    return write(cache, [(tokens[0], int(batch_idx), int(update_idx))])


@ops.fill_cache_for_user_.fallback
def fill_cache_for_user_(
    cache: torch.Tensor, tokens: torch.Tensor, batch_index: float, *, update_idx: float = 0
) -> torch.Tensor:
    return fill_cache(cache, tokens, batch_index, update_idx=update_idx)


@ops.update_cache.fallback
def update_cache(
    cache: torch.Tensor, tokens: torch.Tensor, update_idx: float, *, batch_offset: int = 0
) -> torch.Tensor:
    rows = tokens.transpose(0, 2)[batch_offset:]
    return write(cache, [(rows[user], user, int(update_idx)) for user in range(len(cache))])


@ops.update_cache_for_token_.fallback
def update_cache_for_token_(
    cache: torch.Tensor, tokens: torch.Tensor, update_index: float, batch_offset: int = 0
) -> torch.Tensor:
    return update_cache(cache, tokens, update_index, batch_offset=batch_offset)
