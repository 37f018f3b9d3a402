"""Writing keys and values into a cache, in place.

A cache has shape ``[users, heads, positions, head size]``. New rows are rounded to its dtype.
Users and positions are run-time values, so a new one builds no program, and one that lies outside
the cache is an error that leaves the cache unchanged.
"""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES
from ttnn_ops.core.errors import ArgumentError, OutOfRangeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar, ScalarOperand

#: The position of a user who takes no part in a step.
IDLE = -1
#: Bounds the positions in a ring buffer, which has no length of its own.
FARTHEST = 1 << 48

#: One integer for each user: a tensor or a list of them, or one number for all.
Integers = Tensor | Sequence[int] | float


class Write(NamedTuple):
    cache: Tensor
    rows: Tensor
    #: The dimensions of `rows` that hold users, heads and tokens.
    order: tuple[int, int, int]
    users: range
    #: For each user, its entry in the cache or its row of the page table.
    owners: Integers
    #: For each user, the position of its first token.
    starts: Integers
    may_idle: bool = False
    page_table: Tensor | None = None
    #: Positions wrap around at this number.
    period: int | None = None


def out_of_range(what: str, found: int, count: int) -> OutOfRangeError:
    """Make the error for a run-time index, which a kernel and a fallback word alike."""
    expected = f"expected 0 to {count - 1}" if count > 0 else "there is no room"
    return OutOfRangeError(f"{what} {found} is out of range; {expected}")


def check_shape(tensor: Tensor, *sizes: int | str) -> None:
    """Require the sizes that are numbers. The others are names, and may be anything."""
    pairs = zip(tensor.shape, sizes, strict=False)
    if len(tensor.shape) != len(sizes) or any(isinstance(b, int) and a != b for a, b in pairs):
        expected = ", ".join(map(str, sizes))
        raise ArgumentError(f"{tensor} has shape {tuple(tensor.shape)}; expected ({expected})")


def check_integers(integers: Integers, count: int, name: str) -> None:
    if isinstance(integers, Tensor):
        check_dtype(integers, INTEGER_DTYPES)
        if (1, *integers.shape)[-1] != count or integers.logical_volume() < count:
            raise ArgumentError(
                f"{integers} has shape {tuple(integers.shape)}; expected ({count},)"
            )
    elif isinstance(integers, ScalarOperand):
        if not integers.whole:
            raise ArgumentError(f"{integers} is not a whole number")
    elif isinstance(integers, Sequence):
        if len(integers) != count:
            raise ArgumentError(f"{name} has {len(integers)} entries; expected {count}")
        if far := [each for each in integers if abs(each) >= FARTHEST]:
            raise out_of_range("position", far[0], FARTHEST)


def check_pages(cache: Tensor, page_table: Tensor | None, period: int | None) -> int:
    """Return how many positions a cache holds for one user."""
    check_dtype(cache, FLOAT_DTYPES)
    check_shape(cache, "users or pages", "heads", "positions", "head size")
    capacity = cache.shape[2]
    if page_table is not None:
        check_dtype(page_table, INTEGER_DTYPES)
        check_shape(page_table, "users", "pages")
        capacity *= page_table.shape[1]
    if period is not None and not 0 < period <= capacity:
        raise ArgumentError(f"cache_position_modulo is {period}; expected 1 to {capacity}")
    return capacity


def plan_write(write: Write) -> Plan[Write]:
    check_dtype(write.rows, FLOAT_DTYPES)
    check_integers(write.owners, len(write.users), "the list of users")
    check_integers(write.starts, len(write.users), "update_idxs")
    return Plan(write.cache.spec, write, into=write.cache)


def _fill(cache: Tensor, rows: Tensor, user: float, start: float) -> Plan[Write]:
    check_pages(cache, None, None)
    check_shape(rows, 1, cache.shape[1], "tokens", cache.shape[3])
    return plan_write(Write(cache, rows, (0, 1, 2), range(1), user, start))


def _update(cache: Tensor, rows: Tensor, position: float, batch_offset: int) -> Plan[Write]:
    check_pages(cache, None, None)
    check_shape(rows, 1, cache.shape[1], "users", cache.shape[3])
    users = range(batch_offset, batch_offset + cache.shape[0])
    if batch_offset < 0 or users.stop > rows.shape[2]:
        raise ArgumentError(
            f"batch_offset is {batch_offset} and the cache has {len(users)} users, "
            f"but {rows} has {rows.shape[2]}"
        )
    return plan_write(Write(cache, rows, (2, 1, 0), users, range(len(users)), position))


@op
def fill_cache(
    cache_tensor: Tensor,
    input_tensor: Tensor,
    batch_idx: Scalar,
    *,
    update_idx: Scalar = 0,
    **placement: Unpack[Compute],
) -> Plan[Write]:
    """Write a run of one user's tokens into a cache.

    Args:
        cache_tensor: The cache.
        input_tensor: The tokens, of shape ``[1, heads, tokens, head size]``.
        batch_idx: The user.
        update_idx: The position of the first token.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(2, 1, 3, 1), device=device)
        >>> tokens = ttnn_ops.from_torch(torch.ones(1, 1, 2, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fill_cache(cache, tokens, 1)).flatten()
        tensor([0., 0., 0., 1., 1., 0.])
    """
    return _fill(cache_tensor, input_tensor, batch_idx, update_idx)


@op(name="kv_cache.fill_cache_for_user_")
def fill_cache_for_user_(
    cache: Tensor,
    input: Tensor,
    batch_index: Scalar,
    *,
    update_idx: Scalar = 0,
    **placement: Unpack[Compute],
) -> Plan[Write]:
    """Write a run of one user's tokens into a cache, as ``fill_cache`` does.

    Args:
        cache: The cache.
        input: The tokens, of shape ``[1, heads, tokens, head size]``.
        batch_index: The user.
        update_idx: The position of the first token.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(1, 1, 3, 1), device=device)
        >>> tokens = ttnn_ops.from_torch(torch.ones(1, 1, 2, 1), device=device)
        >>> _ = ttnn_ops.kv_cache.fill_cache_for_user_(cache, tokens, 0, update_idx=1)
        >>> ttnn_ops.to_torch(cache).flatten()
        tensor([0., 1., 1.])
    """
    return _fill(cache, input, batch_index, update_idx)


@op
def update_cache(
    cache: Tensor,
    input: Tensor,
    update_idx: Scalar,
    *,
    batch_offset: int = 0,
    **placement: Unpack[Compute],
) -> Plan[Write]:
    """Write one token for each user into a cache, all at one position.

    Args:
        cache: The cache.
        input: The tokens, of shape ``[1, heads, users, head size]``. It may hold further users.
        update_idx: The position.
        batch_offset: Which user of `input` is the cache's first.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(2, 1, 3, 1), device=device)
        >>> tokens = ttnn_ops.from_torch(torch.ones(1, 1, 2, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.update_cache(cache, tokens, 1)).flatten()
        tensor([0., 1., 0., 0., 1., 0.])
    """
    return _update(cache, input, update_idx, batch_offset)


@op(name="kv_cache.update_cache_for_token_")
def update_cache_for_token_(
    cache: Tensor,
    input: Tensor,
    update_index: Scalar,
    batch_offset: int = 0,
    compute_kernel_config: object = None,
) -> Plan[Write]:
    """Write one token for each user into a cache, as ``update_cache`` does.

    Args:
        cache: The cache.
        input: The tokens, of shape ``[1, heads, users, head size]``. It may hold further users.
        update_index: The position.
        batch_offset: Which user of `input` is the cache's first.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(1, 1, 3, 1), device=device)
        >>> token = ttnn_ops.from_torch(torch.ones(1, 1, 1, 1), device=device)
        >>> _ = ttnn_ops.kv_cache.update_cache_for_token_(cache, token, 2)
        >>> ttnn_ops.to_torch(cache).flatten()
        tensor([0., 0., 1.])
    """
    return _update(cache, input, update_index, batch_offset)
