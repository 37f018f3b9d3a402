"""Writing into a cache that may be paged, in place.

A paged ``cache_tensor`` has shape ``[pages, heads, page size, head size]``, and row ``u`` of
``page_table`` lists the pages of user ``u`` in order. Only the entries that a call needs are read,
and one that names no page is an error. With ``cache_position_modulo`` the cache is a ring buffer:
positions wrap around at that number. Where two writes meet, the later user or token wins.
"""

from collections.abc import Sequence
from typing import Any, Unpack

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.kv_cache import Write, check_pages, check_shape, plan_write
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar


class Paging(Compute, total=False):
    mesh_coords: Any


@op(name="experimental.paged_update_cache", family="experimental")
def paged_update_cache(
    cache_tensor: Tensor,
    input_tensor: Tensor,
    *,
    update_idxs: Sequence[int] = (),
    update_idxs_tensor: Tensor | None = None,
    share_cache: bool | None = None,
    page_table: Tensor | None = None,
    batch_offset: int = 0,
    cache_position_modulo: int | None = None,
    **placement: Unpack[Paging],
) -> Plan[Write]:
    """Write one token for each user into a cache, each at its own position.

    Args:
        cache_tensor: The cache; ``[users, heads, positions, head size]`` without a page table.
        input_tensor: The tokens, ``[1, users, heads, head size]``. Further heads are padding.
        update_idxs: Each user's position, or -1 to leave the user out.
        update_idxs_tensor: The same in a tensor, so that a new position builds no program.
        share_cache: Whether all users write to the cache's first entry.
        batch_offset: Which user of `input_tensor` is the first to write.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(2, 1, 3, 1), device=device)
        >>> tokens = ttnn_ops.from_torch(torch.ones(1, 2, 1, 1), device=device)
        >>> _ = ttnn_ops.experimental.paged_update_cache(cache, tokens, update_idxs=[2, 0])
        >>> ttnn_ops.to_torch(cache).flatten()
        tensor([0., 0., 1., 1., 0., 0.])
    """
    check_pages(cache_tensor, page_table, cache_position_modulo)
    heads, size = cache_tensor.shape[1], cache_tensor.shape[3]
    check_shape(input_tensor, 1, "users", "heads", size)
    if input_tensor.shape[2] < heads:
        check_shape(input_tensor, 1, "users", heads, size)
    if not 0 <= batch_offset <= input_tensor.shape[1]:
        raise ArgumentError(f"batch_offset is {batch_offset}; expected 0 to the number of users")
    if update_idxs and update_idxs_tensor is not None:
        raise ArgumentError("got both update_idxs and update_idxs_tensor; expected one")
    users = range(batch_offset, input_tensor.shape[1])
    owners = 0 if share_cache else range(len(users))
    starts = update_idxs if update_idxs_tensor is None else update_idxs_tensor
    where = (owners, starts, True, page_table, cache_position_modulo)
    return plan_write(Write(cache_tensor, input_tensor, (1, 2, 0), users, *where))


@op(name="experimental.paged_fill_cache", family="experimental")
def paged_fill_cache(
    cache_tensor: Tensor,
    input_tensor: Tensor,
    page_table: Tensor,
    *,
    batch_idx_tensor: Tensor | None = None,
    batch_idx: Scalar = 0,
    cache_position_modulo: int | None = None,
    **placement: Unpack[Paging],
) -> Plan[Write]:
    """Write a user's first tokens into a paged cache.

    Args:
        cache_tensor: The cache.
        input_tensor: The tokens, of shape ``[1, heads, tokens, head size]``.
        batch_idx_tensor: The user, in a tensor that takes the place of `batch_idx`. With several
            users, `input_tensor` has an entry for each.
        batch_idx: The user.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(2, 1, 2, 1), device=device)
        >>> tokens = ttnn_ops.from_torch(torch.arange(1.0, 4).view(1, 1, 3, 1), device=device)
        >>> pages = ttnn_ops.from_torch(torch.tensor([[1, 0]]), device=device)
        >>> _ = ttnn_ops.experimental.paged_fill_cache(cache, tokens, pages)
        >>> ttnn_ops.to_torch(cache).flatten()
        tensor([3., 0., 1., 2.])
    """
    check_pages(cache_tensor, page_table, cache_position_modulo)
    count = 1 if batch_idx_tensor is None else batch_idx_tensor.logical_volume()
    check_shape(input_tensor, count, cache_tensor.shape[1], "tokens", cache_tensor.shape[3])
    owners = batch_idx if batch_idx_tensor is None else batch_idx_tensor
    where = (owners, 0, False, page_table, cache_position_modulo)
    return plan_write(Write(cache_tensor, input_tensor, (0, 1, 2), range(count), *where))
