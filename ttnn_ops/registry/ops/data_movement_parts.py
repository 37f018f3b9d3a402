"""Ops that cut a tensor into parts, or build one from whole tensors."""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.errors import ArgumentError, OutOfRangeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import (
    check_at_least,
    check_dim,
    check_existing_dim,
    check_new_dim,
    check_same_format,
    check_shape,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.data_movement import Slice, movement
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan, Plan


class Stack(NamedTuple):
    tensors: Sequence[Tensor]
    dim: int


class Split(NamedTuple):
    tensor: Tensor
    dim: int


class Repeat(NamedTuple):
    """The result is the tensor, given the shape `source` and broadcast to `target`."""

    tensor: Tensor
    source: Sequence[int]
    target: Sequence[int]


class Roll(NamedTuple):
    """The tensor is given `shape`, and each dimension moves by its non-negative shift."""

    tensor: Tensor
    shape: Sequence[int]
    shifts: Sequence[int]


def _resized(tensor: Tensor, dim: int, size: int) -> tuple[int, ...]:
    return (*tensor.shape[:dim], size, *tensor.shape[dim + 1 :])


@op(family="data_movement", spellings={"tensors": "input_tensors"})
def stack(input_tensors: Sequence[Tensor], dim: int = 0) -> Plan[Stack]:
    """Join tensors along a new dimension.

    Args:
        input_tensors: Tensors of one shape, dtype and layout.
        dim: The position of the new dimension in the result.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.stack([x, x], dim=1))
        tensor([[1., 1.],
                [2., 2.]])
    """
    if not input_tensors:
        raise ArgumentError("input_tensors is empty; expected at least one tensor")
    first = input_tensors[0]
    dim = check_new_dim(dim, first)
    for tensor in input_tensors:
        check_shape(tensor, first.shape)
        check_same_format(tensor, first)
    shape = (*first.shape[:dim], len(input_tensors), *first.shape[dim:])
    return Plan(first.spec.replace(shape=shape), Stack(input_tensors, dim))


def _pieces(total: int, size: int) -> list[int]:
    return [min(size, total - start) for start in range(0, total, size)]


def _split(tensor: Tensor, dim: int, sizes: Sequence[int]) -> MultiPlan[Split]:
    outputs = [tensor.spec.replace(shape=_resized(tensor, dim, size)) for size in sizes]
    return MultiPlan(outputs, Split(tensor, dim))


@movement
def split(
    input_tensor: Tensor,
    split_size: int | Sequence[int],
    dim: int = 0,
    **placement: Unpack[Placement],
) -> MultiPlan[Split]:
    """Cut a tensor into parts of given sizes.

    Args:
        input_tensor: The tensor to cut.
        split_size: The size of every part but the last, which may be smaller; or a list of sizes
            that add up to the dimension's.
        dim: The dimension to cut.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(5.0), device=device)
        >>> [ttnn_ops.to_torch(part) for part in ttnn_ops.split(x, 3)]
        [tensor([0., 1., 2.]), tensor([3., 4.])]
    """
    dim = check_existing_dim(dim, input_tensor)
    total = input_tensor.shape[dim]
    if not isinstance(split_size, Sequence):
        check_at_least(1, split_size=split_size)
        return _split(input_tensor, dim, _pieces(total, split_size) or [0])
    check_at_least(0, split_size=split_size)
    if not split_size or sum(split_size) != total:
        raise ArgumentError(
            f"split_size is {list(split_size)}; expected sizes that add up to {total}"
        )
    return _split(input_tensor, dim, split_size)


@op(family="data_movement", spellings={"num_chunks": "chunks"})
def chunk(input_tensor: Tensor, chunks: int, dim: int = 0) -> MultiPlan[Split]:
    """Cut a tensor into a number of equal parts, of which the last may be smaller.

    Args:
        input_tensor: The tensor to cut.
        chunks: The most parts to make. Their size is rounded up, so there may be fewer.
        dim: The dimension to cut.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(5.0), device=device)
        >>> [ttnn_ops.to_torch(part) for part in ttnn_ops.chunk(x, 2, 0)]
        [tensor([0., 1., 2.]), tensor([3., 4.])]
    """
    dim = check_existing_dim(dim, input_tensor)
    check_at_least(1, chunks=chunks)
    total = input_tensor.shape[dim]
    return _split(input_tensor, dim, _pieces(total, -(-total // chunks)) if total else [0] * chunks)


@movement
def narrow(input_tensor: Tensor, dim: int, start: int, length: int) -> Plan[Slice]:
    """Copy a range of one dimension.

    Args:
        input_tensor: The tensor to take from.
        dim: The dimension to narrow.
        start: The first index. A negative one counts from the end.
        length: The number of indices.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(5.0), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.narrow(x, 0, 1, 2))
        tensor([1., 2.])
    """
    dim = check_existing_dim(dim, input_tensor)
    check_at_least(0, length=length)
    ranges = [range(size) for size in input_tensor.shape]
    size = len(ranges[dim])
    first = start + size if start < 0 else start
    if first < 0 or first + length > size:
        raise OutOfRangeError(
            f"start is {start} and length is {length}, but dim {dim} has size {size}"
        )
    ranges[dim] = range(first, first + length)
    output = input_tensor.spec.replace(shape=_resized(input_tensor, dim, length))
    return Plan(output, Slice(input_tensor, tuple(ranges)))


@op(
    family="data_movement",
    spellings={"optional_output_tensor": "output_tensor", "shape": "repeat_dims"},
)
def repeat(
    input_tensor: Tensor, repeat_dims: Sequence[int], **placement: Unpack[Placement]
) -> Plan[Repeat]:
    """Lay copies of a whole tensor side by side.

    Args:
        input_tensor: The tensor to repeat.
        repeat_dims: The number of copies along each of the last dimensions. More numbers than
            dimensions add leading dimensions.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.repeat(x, (1, 2)))
        tensor([[1., 2., 1., 2.]])
    """
    check_at_least(0, repeat_dims=repeat_dims)
    rank = max(len(repeat_dims), len(input_tensor.shape))
    counts = [*[1] * (rank - len(repeat_dims)), *repeat_dims]
    pairs = list(zip(counts, input_tensor.shape.to_rank(rank), strict=True))
    source = [each for _, size in pairs for each in (1, size)]
    output = input_tensor.spec.replace(shape=[count * size for count, size in pairs])
    return Plan(output, Repeat(input_tensor, source, [each for pair in pairs for each in pair]))


@movement
def repeat_interleave(
    input_tensor: Tensor, repeats: int, dim: int, **placement: Unpack[Placement]
) -> Plan[Repeat]:
    """Repeat each element along a dimension.

    Args:
        input_tensor: The tensor whose elements to repeat.
        repeats: The number of copies of each element.
        dim: The dimension that grows.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.repeat_interleave(x, 2, 0))
        tensor([1., 1., 2., 2.])
    """
    dim = check_existing_dim(dim, input_tensor)
    check_at_least(0, repeats=repeats)
    before, after = input_tensor.shape[: dim + 1], input_tensor.shape[dim + 1 :]
    output = input_tensor.spec.replace(shape=_resized(input_tensor, dim, before[-1] * repeats))
    return Plan(output, Repeat(input_tensor, (*before, 1, *after), (*before, repeats, *after)))


@movement
def expand(
    input_tensor: Tensor, output_shape: Sequence[int], **placement: Unpack[Placement]
) -> Plan[Repeat]:
    """Broadcast a tensor to a larger shape.

    As in TTNN and unlike in torch, the result is a copy.

    Args:
        input_tensor: The tensor to broadcast.
        output_shape: The new shape, aligned at the last dimension. Only sizes of 1 may change,
            and -1 keeps a size.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.expand(x, (2, -1)))
        tensor([[1., 2.],
                [1., 2.]])
    """
    shape = input_tensor.shape
    added = max(0, len(output_shape) - len(shape))
    pairs = list(zip(shape, output_shape[added:], strict=False))
    sizes = [*output_shape[:added], *(old if new == -1 else new for old, new in pairs)]
    grows_other = any(old != 1 and new not in (-1, old) for old, new in pairs)
    if len(sizes) < len(shape) or min(sizes, default=0) < 0 or grows_other:
        raise ArgumentError(
            f"{input_tensor} has shape {tuple(shape)}, "
            f"which does not expand to {tuple(output_shape)}"
        )
    return Plan(input_tensor.spec.replace(shape=sizes), Repeat(input_tensor, shape, sizes))


@op(family="data_movement", spellings={"dims": "dim"})
def roll(
    input_tensor: Tensor,
    shifts: int | Sequence[int],
    dim: int | Sequence[int] | None = None,
    **placement: Unpack[Placement],
) -> Plan[Roll]:
    """Move elements along dimensions, bringing those that fall off the end round to the start.

    Args:
        input_tensor: The tensor to roll.
        shifts: How far to move towards the end, for each dimension in `dim`.
        dim: The dimensions to move along. By default the tensor rolls as if it were flat.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(4.0), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.roll(x, 1, 0))
        tensor([3., 0., 1., 2.])
    """
    distances = shifts if isinstance(shifts, Sequence) else [shifts]
    shape, dims = [input_tensor.spec.volume], [0]
    if dim is not None:
        named = dim if isinstance(dim, Sequence) else [dim]
        shape, dims = [*input_tensor.shape] or [1], [check_dim(d, input_tensor) for d in named]
    if len(distances) != len(dims) or not dims:
        raise ArgumentError(f"shifts is {shifts} and dim is {dim}; expected one shift for each dim")
    totals = [0] * len(shape)
    for at, distance in zip(dims, distances, strict=True):
        totals[at] = (totals[at] + distance) % max(1, shape[at])
    return Plan(input_tensor.spec, Roll(input_tensor, shape, totals))
