"""Ops that choose among scores: the best few, or one at random."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, ParamSpec, Unpack

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES, NUMBER_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout, MemoryConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dim, check_dtype
from ttnn_ops.registry.operation import Op, op
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.write_back import write_back

P = ParamSpec("P")


class TopK(NamedTuple):
    tensor: Tensor
    k: int
    dim: int
    largest: bool
    labels: Tensor | None


class _FillingPair(Op[P, Sequence[Tensor]]):
    """An op whose ``output_tensor`` is a pair."""

    def __init__(self, rule: Callable[P, MultiPlan[Any]]) -> None:
        super().__init__(rule, family="reduction", spellings={"out": "output_tensor"})

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Sequence[Tensor]:
        name = "out" if "out" in kwargs else "output_tensor"
        targets: Any = kwargs.pop(name, None)
        results = super().__call__(*args, **kwargs)
        if targets is None:
            return results
        if not isinstance(targets, list | tuple) or len(targets) != len(results):
            raise ArgumentError(f"{name} must be a pair of tensors").within(self.name)
        write_back(self.name, {f"{name}[{i}]": (targets[i], results[i]) for i in (0, 1)})
        return list(targets)


@_FillingPair
def topk(
    input_tensor: Tensor,
    k: int = 32,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    indices_tensor: Tensor | None = None,
    stable: bool = False,
    output_tensor: Sequence[Tensor] | None = None,
    memory_config: MemoryConfig | None = None,
    sub_core_grids: object = None,
    queue_id: object = None,
    cq_id: object = None,
) -> MultiPlan[TopK]:
    """Find the largest elements along a dimension, and return them and their positions.

    NaN counts as the largest. Positions are ``uint16`` where the dimension, padded to whole tiles,
    is below 65,536, and ``uint32`` otherwise.

    Args:
        k: How many elements to keep.
        dim: The dimension to search.
        largest: If false, find the smallest.
        sorted: Whether the best must come first.
        indices_tensor: A label for each element, to return in place of its position.
        stable: Whether the earliest of equal elements must win, and come first.
        output_tensor: A pair of tensors for the values and the positions.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 9.0, 4.0, 7.0]), device=device)
        >>> [ttnn_ops.to_torch(each).tolist() for each in ttnn_ops.topk(x, 2)]
        [[9.0, 7.0], [1, 3]]
    """
    check_dtype(input_tensor, NUMBER_DTYPES)
    dim, shape = check_dim(dim, input_tensor), tuple(input_tensor.shape)
    if not shape:
        raise ArgumentError(f"{input_tensor} has rank 0; expected a dimension to search")
    if not 0 <= k <= shape[dim]:
        raise ArgumentError(f"k is {k}; expected 0 to {shape[dim]} for shape {shape}")
    if indices_tensor is None:
        if shape[dim] > 2**32:
            raise ArgumentError(f"{input_tensor} has shape {shape}; positions must fit uint32")
        padded = input_tensor.spec.padded_shape[dim - len(shape)]
        dtype = DataType.UINT16 if padded < 2**16 else DataType.UINT32
    else:
        check_dtype(indices_tensor, INTEGER_DTYPES)
        if indices_tensor.shape != shape:
            found = tuple(indices_tensor.shape)
            raise ArgumentError(f"{indices_tensor} has shape {found}; expected {shape}")
        dtype = indices_tensor.dtype
    values = input_tensor.spec.replace(shape=(*shape[:dim], k, *shape[dim + 1 :]))
    attributes = TopK(input_tensor, k, dim, largest, indices_tensor)
    return MultiPlan([values, values.replace(dtype=dtype)], attributes)


def _check_seed(name: str, seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise ArgumentError(f"{name} is {seed}; expected 0 to 2**32 - 1")


@op(family="reduction")
def sampling(
    input_values_tensor: Tensor,
    input_indices_tensor: Tensor,
    k: Tensor,
    p: Tensor,
    temp: Tensor,
    *,
    seed: int | None = None,
    **placement: Unpack[Placement],
) -> Plan[None]:
    """Draw one label for each row of scores, from its best few.

    A row belongs to one user. Its ``k`` best scores, times ``temp``, go through a softmax. The
    draw is among the fewest of them whose probabilities add up to more than ``p``. The result is
    ``uint32`` and ``ROW_MAJOR``, with shape ``[1, 1, 1, users]``.

    Args:
        input_values_tensor: The scores.
        input_indices_tensor: A label for each score.
        k: For each user, how many scores to keep: 1 or more.
        p: For each user, the probability to keep. 0 takes the best score, and 1 keeps all ``k``.
        temp: For each user, the reciprocal of the temperature.
        seed: Fixes this call's draws. With ``None`` or 0 they follow ``manual_seed``, or else
            torch's global generator.

    Example:
        >>> def put(values):
        ...     return ttnn_ops.from_torch(torch.tensor(values), device=device)
        >>> scores, labels = put([[0.0, 5.0, 1.0]]), put([[10, 11, 12]])
        >>> drawn = ttnn_ops.sampling(scores, labels, put([1]), put([0.9]), put([1.0]))
        >>> ttnn_ops.to_torch(drawn).item()
        11
    """
    shape = tuple(input_values_tensor.shape)
    for tensor in (input_values_tensor, p, temp):
        check_dtype(tensor, FLOAT_DTYPES)
    for tensor in (input_indices_tensor, k):
        check_dtype(tensor, INTEGER_DTYPES)
    if not shape or not shape[-1]:
        raise ArgumentError(f"{input_values_tensor} has shape {shape}; expected rows of scores")
    if input_indices_tensor.shape != shape:
        found = tuple(input_indices_tensor.shape)
        raise ArgumentError(f"{input_indices_tensor} has shape {found}; expected {shape}")
    users = math.prod(shape[:-1])
    for tensor in (k, p, temp):
        if tensor.logical_volume() != users:
            raise ArgumentError(f"{tensor} has shape {tuple(tensor.shape)}; expected ({users},)")
    _check_seed("seed", seed or 0)
    spec = input_values_tensor.spec
    return Plan(
        spec.replace(shape=(1, 1, 1, users), dtype=DataType.UINT32, layout=Layout.ROW_MAJOR), None
    )


@op(family="reduction")
def manual_seed(
    seeds: int | Tensor = 0,
    *,
    device: Device | None = None,
    user_ids: int | Tensor | None = None,
    **placement: Unpack[Placement],
) -> Plan[None]:
    """Restart the random numbers that ``sampling`` draws, and return an empty tensor.

    Each user has a stream of its own, which all devices share.

    Args:
        seeds: One seed, or one for each of ``user_ids``.
        device: The result's device. It is needed unless a tensor is given.
        user_ids: The users to restart, which are row numbers of the scores. ``None`` means all.

    Example:
        >>> ttnn_ops.manual_seed(42, device=device).shape
        Shape([0])
    """
    for tensor in (seeds, user_ids):
        if isinstance(tensor, Tensor):
            check_dtype(tensor, INTEGER_DTYPES)
            device = device or tensor.spec.device
    if not isinstance(seeds, Tensor):
        _check_seed("seeds", seeds)
    elif not isinstance(user_ids, Tensor) or user_ids.shape != seeds.shape:
        raise ArgumentError(f"seeds is a tensor; expected user_ids of shape {tuple(seeds.shape)}")
    if device is None:
        raise ArgumentError("device is missing; expected it when no argument is a tensor")
    return Plan(TensorSpec((0,), DataType.UINT32, device=device), None)
