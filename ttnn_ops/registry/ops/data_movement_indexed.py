"""Ops that read or write the positions that an index tensor names.

An index is an integer from 0 to one less than the size of its dimension; any other is an error.
Where several indices name one position, they take effect in order, so the last write stays.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Unpack

from ttnn_ops.core.dtypes import INTEGER_DTYPES, NUMBER_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import (
    check_dim,
    check_dtype,
    check_existing_dim,
    check_rank,
    check_scalar,
    check_shape,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.data_movement import movement
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan, Scalar

Reduce = Literal["add", "multiply"]


class Indexed(NamedTuple):
    tensor: Tensor
    dim: int
    indices: Tensor
    #: The shape to give the index tensor, and the shape that it is then broadcast to.
    index_shape: Sequence[int]
    shape: Sequence[int]
    #: What a scatter writes, and how it combines that with what is there.
    source: Tensor | float = 0
    reduce: Reduce | None = None


_indexing = op(family="data_movement", spellings={"input": "input_tensor", "out": "output_tensor"})


def _check_within(index: Tensor, tensor: Tensor, free_dim: int | None = None) -> None:
    pairs = enumerate(zip(index.shape, tensor.shape, strict=False))
    if len(index.shape) != len(tensor.shape) or any(
        a > b for at, (a, b) in pairs if at != free_dim
    ):
        exception = "" if free_dim is None else f" except along dim {free_dim}"
        raise ArgumentError(
            f"{index} has shape {tuple(index.shape)}; expected at most {tuple(tensor.shape)}, "
            f"the shape of {tensor},{exception}".rstrip(",")
        )


def _elementwise(tensor: Tensor, dim: int, index: Tensor) -> Indexed:
    """Describe an index tensor with one index for each element that moves."""
    dim = check_dim(dim, tensor)
    check_dtype(index, INTEGER_DTYPES)
    _check_within(index, tensor, dim)
    return Indexed(tensor, dim, index, index.shape or (1,), index.shape or (1,))


def _slicewise(tensor: Tensor, dim: int, index: Tensor) -> Indexed:
    """Describe a list of indices, each of which names a whole slice."""
    dim, count = check_existing_dim(dim, tensor), index.spec.volume
    check_dtype(index, INTEGER_DTYPES)
    if any(size not in (1, count) for size in index.shape) and count:
        raise ArgumentError(f"{index} has shape {tuple(index.shape)}; expected a list of indices")
    before, after = tensor.shape[:dim], tensor.shape[dim + 1 :]
    return Indexed(tensor, dim, index, (count, *[1] * len(after)), (*before, count, *after))


def _rowwise(tensor: Tensor, index: Tensor) -> Indexed:
    """Describe TOSA's indices, which name rows of each matrix of a batch."""
    check_rank(tensor, 3)
    check_rank(index, 2)
    check_dtype(index, INTEGER_DTYPES)
    check_shape(index, (tensor.shape[0], index.shape[1]))
    return Indexed(tensor, 1, index, (*index.shape, 1), (*index.shape, tensor.shape[2]))


def _writing(indexed: Indexed, source: Tensor, reduce: Reduce | None = None) -> Plan[Indexed]:
    check_dtype(source, [indexed.tensor.dtype])
    if reduce is not None:
        check_dtype(indexed.tensor, NUMBER_DTYPES)
    return Plan(indexed.tensor.spec, indexed._replace(source=source, reduce=reduce))


@_indexing
def gather(
    input_tensor: Tensor,
    dim: int,
    index: Tensor,
    *,
    sparse_grad: object = None,
    **placement: Unpack[Placement],
) -> Plan[Indexed]:
    """Pick elements along a dimension: for ``dim=1``, :math:`y_{ij} = x_{i, index_{ij}}`.

    Args:
        input_tensor: The tensor to pick from.
        dim: The dimension that the indices run along.
        index: Indices in the result's shape, which has the input's rank and, except along `dim`,
            at most its sizes.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([10.0, 11.0, 12.0]), device=device)
        >>> index = ttnn_ops.from_torch(torch.tensor([2, 0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.gather(x, 0, index))
        tensor([12., 10.])
    """
    indexed = _elementwise(input_tensor, dim, index)
    return Plan(input_tensor.spec.replace(shape=index.shape), indexed)


@_indexing
def scatter(
    input_tensor: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    *,
    reduce: Reduce | None = None,
    **placement: Unpack[Placement],
) -> Plan[Indexed]:
    """Copy a tensor and write into it: for ``dim=1``, :math:`y_{i, index_{ij}} = src_{ij}`.

    Args:
        input_tensor: The tensor to start from.
        dim: The dimension that the indices run along.
        index: Indices with at most the sizes of `src` and, except along `dim`, of the input.
        src: The values to write, of the input's dtype.
        reduce: ``"add"`` or ``"multiply"`` to combine each value with what is there. Floats are
            combined in float64, and integers wrap.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(3), device=device)
        >>> index = ttnn_ops.from_torch(torch.tensor([2, 0]), device=device)
        >>> src = ttnn_ops.from_torch(torch.tensor([5.0, 6.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.scatter(x, 0, index, src))
        tensor([6., 0., 5.])
    """
    _check_within(index, src)
    return _writing(_elementwise(input_tensor, dim, index), src, reduce)


@_indexing
def scatter_add(
    input_tensor: Tensor, dim: int, index: Tensor, src: Tensor, **placement: Unpack[Placement]
) -> Plan[Indexed]:
    """Add the values of `src` along `dim` at `index`, as ``scatter`` does with ``reduce="add"``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(3), device=device)
        >>> index = ttnn_ops.from_torch(torch.tensor([2, 2]), device=device)
        >>> src = ttnn_ops.from_torch(torch.tensor([5.0, 6.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.scatter_add(x, 0, index, src))
        tensor([ 1.,  1., 12.])
    """
    _check_within(index, src)
    return _writing(_elementwise(input_tensor, dim, index), src, "add")


@_indexing
def tosa_gather(
    input_tensor: Tensor, index: Tensor, **placement: Unpack[Placement]
) -> Plan[Indexed]:
    """Pick rows from each matrix of a batch: :math:`y_{nwc} = x_{n, index_{nw}, c}`.

    Args:
        input_tensor: A tensor of shape ``[N, K, C]``.
        index: Row numbers, of shape ``[N, W]``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(6.0).reshape(1, 3, 2), device=device)
        >>> index = ttnn_ops.from_torch(torch.tensor([[2]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.tosa_gather(x, index))
        tensor([[[4., 5.]]])
    """
    indexed = _rowwise(input_tensor, index)
    return Plan(input_tensor.spec.replace(shape=indexed.shape), indexed)


@_indexing
def tosa_scatter(
    input_tensor: Tensor, index: Tensor, src: Tensor, **placement: Unpack[Placement]
) -> Plan[Indexed]:
    """Copy a batch of matrices and replace rows: :math:`y_{n, index_{nw}, c} = src_{nwc}`.

    Args:
        input_tensor: A tensor of shape ``[N, K, C]``.
        index: Row numbers, of shape ``[N, W]``.
        src: The new rows, of shape ``[N, W, C]`` and the input's dtype.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 2, 2), device=device)
        >>> index = ttnn_ops.from_torch(torch.tensor([[1]]), device=device)
        >>> src = ttnn_ops.from_torch(torch.ones(1, 1, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.tosa_scatter(x, index, src))
        tensor([[[0., 0.],
                 [1., 1.]]])
    """
    indexed = _rowwise(input_tensor, index)
    check_shape(src, indexed.shape)
    return _writing(indexed, src)


@_indexing
def index_fill(
    input_tensor: Tensor, dim: int, index: Tensor, value: Scalar, **placement: Unpack[Placement]
) -> Plan[Indexed]:
    """Copy a tensor and set the slices along `dim` that `index` lists to `value`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(4), device=device)
        >>> index = ttnn_ops.from_torch(torch.tensor([0, 2]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.index_fill(x, 0, index, 7))
        tensor([7., 0., 7., 0.])
    """
    check_scalar(value, input_tensor)
    return Plan(input_tensor.spec, _slicewise(input_tensor, dim, index)._replace(source=value))


@movement
def indexed_fill(
    batch_id: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    *,
    dim: int = 0,
    **placement: Unpack[Placement],
) -> Plan[Indexed]:
    """Copy a tensor and replace some of its slices with those of another.

    Args:
        batch_id: For each slice of `input_tensor_b`, the slice that it replaces.
        input_tensor_a: The tensor to start from.
        input_tensor_b: The new slices.
        dim: The dimension that counts slices.

    Example:
        >>> a = ttnn_ops.from_torch(torch.zeros(3), device=device)
        >>> b = ttnn_ops.from_torch(torch.tensor([5.0, 6.0]), device=device)
        >>> batch_id = ttnn_ops.from_torch(torch.tensor([2, 0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.indexed_fill(batch_id, a, b))
        tensor([6., 0., 5.])
    """
    indexed = _slicewise(input_tensor_a, dim, batch_id)
    check_shape(input_tensor_b, indexed.shape)
    return _writing(indexed, input_tensor_b)
