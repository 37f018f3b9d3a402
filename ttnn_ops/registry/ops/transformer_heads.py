"""Splitting a projection into attention heads, and joining the heads again.

A fused projection holds ``num_heads`` query heads side by side, then ``num_kv_heads`` key heads
(by default as many), then as many value heads. With ``groups``, it holds that pattern several times
over, each time with an equal share of the heads. That is how TTNN lays out a sharded projection, so
``groups`` defaults to one for each key head if the input is sharded.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, ParamSpec, Unpack

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.operation import Op, op
from ttnn_ops.registry.ops.kv_cache import check_shape
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan, Plan

P = ParamSpec("P")

#: Orders of a result's dimensions, among (batch, tokens, heads, head size).
HEADS_FIRST, TRANSPOSED, TOKENS_FIRST = (0, 2, 1, 3), (0, 2, 3, 1), (0, 1, 2, 3)


class Heads(NamedTuple):
    """One result: which heads it takes from each group of a tensor's columns."""

    tensor: Tensor
    taken: range
    order: tuple[int, ...]


class Split(NamedTuple):
    parts: Sequence[Heads]
    groups: int
    size: int
    #: The first token to take, if the results have only some.
    first_token: Tensor | None = None


class Splitting(Placement, total=False):
    use_falcon7b_backend: object


class SplitOp(Op[P, Sequence[Tensor]]):
    """An op whose input's sharding decides its meaning.

    A fallback sees only values, so the call is given the ``groups`` that the sharding implies.
    """

    count_groups: Callable[[Tensor, Mapping[str, Any]], Any]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Sequence[Tensor]:
        tensor = args[0] if args else kwargs.get(self.parameters.positional[0])
        if isinstance(tensor, Tensor) and tensor.spec.memory_config.is_sharded():
            kwargs.setdefault("groups", self.count_groups(tensor, kwargs))
        return super().__call__(*args, **kwargs)


def _one_for_each_key_head(tensor: Tensor, given: Mapping[str, Any]) -> Any:
    return given.get("num_kv_heads") or given.get("num_heads")


def split_op(
    name: str, count_groups: Callable[[Tensor, Mapping[str, Any]], Any] = _one_for_each_key_head
) -> Callable[[Callable[P, MultiPlan[Split]]], Op[P, Sequence[Tensor]]]:
    def declare(rule: Callable[P, MultiPlan[Split]]) -> Op[P, Sequence[Tensor]]:
        declared: SplitOp[P] = SplitOp(rule, name=name, family=name.partition(".")[0])
        declared.count_groups = count_groups
        return declared

    return declare


def _head_size(tensor: Tensor, heads: int) -> int:
    if tensor.shape[-1] % heads:
        raise ArgumentError(
            f"{tensor} has width {tensor.shape[-1]}, which does not divide into {heads} heads"
        )
    return tensor.shape[-1] // heads


def plan_parts(split: Split, tokens: int | None = None) -> MultiPlan[Split]:
    outputs = []
    for tensor, taken, order in split.parts:
        length = tensor.shape[-2] if tokens is None else tokens
        sizes = (tensor.shape[0], length, split.groups * len(taken), split.size)
        outputs.append(tensor.spec.replace(shape=[sizes[dim] for dim in order]))
    return MultiPlan(tuple(outputs), split)


def find_heads(
    tensor: Tensor,
    kv_tensor: Tensor | None,
    counts: tuple[int, int | None],
    orders: tuple[tuple[int, ...], tuple[int, ...]],
    groups: int = 1,
) -> Split:
    """Locate the three kinds of head. `orders` has that of queries and values, then of keys."""
    heads, kv_heads = counts[0], counts[0] if counts[1] is None else counts[1]
    if min(heads, kv_heads) < 1:
        raise ArgumentError(f"got {heads} heads and {kv_heads} kv heads; expected 1 or more")
    if groups < 1 or heads % groups or kv_heads % groups:
        raise ArgumentError(f"groups is {groups}; expected a divisor of {heads} and {kv_heads}")
    queries, keys = heads // groups, kv_heads // groups
    if kv_tensor is None:
        kv_tensor, first, size = tensor, queries, _head_size(tensor, heads + 2 * kv_heads)
    else:
        first, size = 0, _head_size(tensor, heads)
        check_shape(kv_tensor, *tensor.shape[:-2], "tokens", 2 * kv_heads * size)
    parts = (
        Heads(tensor, range(queries), orders[0]),
        Heads(kv_tensor, range(first, first + keys), orders[1]),
        Heads(kv_tensor, range(first + keys, first + 2 * keys), orders[0]),
    )
    return Split(parts, groups, size)


@split_op("transformer.split_query_key_value_and_split_heads")
def split_query_key_value_and_split_heads(
    input_tensor: Tensor,
    kv_input_tensor: Tensor | None = None,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    transpose_key: bool = True,
    groups: int = 1,
    **placement: Unpack[Splitting],
) -> MultiPlan[Split]:
    """Split a fused projection into queries, keys and values of ``[batch, heads, tokens, size]``.

    Args:
        input_tensor: The projection, of shape ``[batch, tokens, width]``.
        kv_input_tensor: The keys and values, if `input_tensor` holds only the queries.
        transpose_key: Whether the keys' last two dimensions are swapped.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 5, 24), device=device)
        >>> heads = ttnn_ops.transformer.split_query_key_value_and_split_heads(x, num_heads=2)
        >>> [tuple(each.shape) for each in heads]
        [(1, 2, 5, 4), (1, 2, 4, 5), (1, 2, 5, 4)]
    """
    check_shape(input_tensor, "batch", "tokens", "width")
    orders = HEADS_FIRST, TRANSPOSED if transpose_key else HEADS_FIRST
    counts = num_heads, num_kv_heads
    return plan_parts(find_heads(input_tensor, kv_input_tensor, counts, orders, groups))


@op(name="transformer.concatenate_heads", family="transformer")
def concatenate_heads(input_tensor: Tensor, **placement: Unpack[Placement]) -> Plan[Tensor]:
    """Turn ``[batch, heads, tokens, size]`` into ``[batch, tokens, heads * size]``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(4.0).view(1, 2, 2, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.transformer.concatenate_heads(x))
        tensor([[[0., 2.],
                 [1., 3.]]])
    """
    check_shape(input_tensor, "batch", "heads", "tokens", "head size")
    batch, heads, tokens, size = input_tensor.shape
    return Plan(input_tensor.spec.replace(shape=(batch, tokens, heads * size)), input_tensor)
