"""Ops that combine the elements along some dimensions.

``dim`` is one dimension or several; ``None`` or an empty list means all. With ``keepdim`` the
reduced dimensions stay, with size 1. ``scalar`` multiplies each element first. The result has the
layout ``output_layout`` if one is given. A NaN among the elements gives NaN.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, NUMBER_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim, check_dims, check_dtype, check_scalar
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute, Placement
from ttnn_ops.registry.plan import Plan, Scalar


class Reducing(Compute, total=False):
    output_layout: Layout | None
    correction: object


class Searching(Placement, total=False):
    use_multicore: object
    enable_secondary_dm: object


class Reduce(NamedTuple):
    tensor: Tensor
    dims: frozenset[int]
    scalar: float
    #: For a variance, what is taken off the number of elements.
    correction: int

    @property
    def length(self) -> int:
        """The number of elements that make one result."""
        return math.prod(self.tensor.shape[dim] for dim in self.dims)


def _reduce(
    tensor: Tensor,
    dim: int | Sequence[int] | None,
    keepdim: bool,
    scalar: float = 1,
    correction: int = 0,
) -> Plan[Reduce]:
    check_scalar(scalar, tensor)
    named = [check_dim(dim, tensor)] if isinstance(dim, int) else check_dims(dim or (), tensor)
    every = frozenset(range(len(tensor.shape)))
    dims = every.intersection(named or every)
    sizes = enumerate(tensor.shape)
    shape = [1 if index in dims else size for index, size in sizes if keepdim or index not in dims]
    return Plan(tensor.spec.replace(shape=shape), Reduce(tensor, dims, scalar, correction))


def _select(
    tensor: Tensor, dim: int | Sequence[int] | None, keepdim: bool, scalar: float = 1
) -> Plan[Reduce]:
    """Plan a reduction that picks one of the elements."""
    check_dtype(tensor, NUMBER_DTYPES)
    plan = _reduce(tensor, dim, keepdim, scalar)
    if not plan.attributes.length:
        raise ArgumentError(
            f"{tensor} has shape {tuple(tensor.shape)}; expected at least one element to pick"
        )
    return plan


@op(accuracy=Accuracy.ACCUMULATED)
def sum(
    input_tensor: Tensor,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    scalar: Scalar = 1.0,
    **placement: Unpack[Reducing],
) -> Plan[Reduce]:
    r"""Add up the elements along some dimensions: :math:`\sum_i x_i`.

    Integers keep their dtype and wrap. The sum of no elements is 0.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 4.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sum(x, dim=-1))
        tensor([3., 7.])
    """
    check_dtype(input_tensor, NUMBER_DTYPES)
    return _reduce(input_tensor, dim, keepdim, scalar)


@op(accuracy=Accuracy.ACCUMULATED)
def mean(
    input_tensor: Tensor,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    scalar: Scalar = 1.0,
    **placement: Unpack[Reducing],
) -> Plan[Reduce]:
    r"""Average the elements along some dimensions: :math:`\frac{1}{n} \sum_i x_i`.

    The mean of no elements is NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 4.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.mean(x, dim=0))
        tensor([2., 3.])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    return _reduce(input_tensor, dim, keepdim, scalar)


@op(accuracy=Accuracy.POINTWISE)
def max(
    input_tensor: Tensor,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    scalar: Scalar = 1.0,
    **placement: Unpack[Reducing],
) -> Plan[Reduce]:
    r"""Find the largest element along some dimensions: :math:`\max_i x_i`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 4.0], [3.0, 2.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.max(x, dim=-1))
        tensor([4., 3.])
    """
    return _select(input_tensor, dim, keepdim, scalar)


@op(accuracy=Accuracy.POINTWISE)
def min(
    input_tensor: Tensor,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    scalar: Scalar = 1.0,
    **placement: Unpack[Reducing],
) -> Plan[Reduce]:
    r"""Find the smallest element along some dimensions: :math:`\min_i x_i`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 4.0], [3.0, 2.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.min(x, dim=-1))
        tensor([1., 2.])
    """
    return _select(input_tensor, dim, keepdim, scalar)


@op(accuracy=Accuracy.ACCUMULATED)
def var(
    input_tensor: Tensor,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    scalar: Scalar = 1.0,
    correction: bool = True,
    **placement: Unpack[Compute],
) -> Plan[Reduce]:
    r"""Compute the variance along some dimensions.

    .. math:: \frac{1}{n - c} \sum_i (x_i - \mu)^2

    :math:`c` is 1 with ``correction`` and 0 without. The result stays accurate when the mean is
    large, and is NaN unless :math:`n > c`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1000.0, 1002.0, 1004.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.var(x))
        tensor(4.)
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    return _reduce(input_tensor, dim, keepdim, scalar, int(correction))


@op(accuracy=Accuracy.ACCUMULATED)
def std(
    input_tensor: Tensor,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    scalar: Scalar = 1.0,
    correction: bool = True,
    **placement: Unpack[Compute],
) -> Plan[Reduce]:
    r"""Compute the standard deviation along some dimensions.

    .. math:: \sqrt{\frac{1}{n - c} \sum_i (x_i - \mu)^2}

    :math:`c` is 1 with ``correction`` and 0 without. The result stays accurate when the mean is
    large, and is NaN unless :math:`n > c`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1000.0, 1002.0, 1004.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.std(x))
        tensor(2.)
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    return _reduce(input_tensor, dim, keepdim, scalar, int(correction))


@op(accuracy=Accuracy.ACCUMULATED)
def prod(
    input_tensor: Tensor,
    dim: int | Sequence[int] | Tensor | None = None,
    keepdim: bool = False,
    *,
    dims: Sequence[int] | None = None,
    **placement: Unpack[Compute],
) -> Plan[Reduce]:
    r"""Multiply the elements along some dimensions: :math:`\prod_i x_i`.

    Integers keep their dtype and wrap. The product of no elements is 1.

    TTNN's second form, ``prod(input_tensor, output_tensor, dims=[0, 1])``, works too. The
    dimensions in ``dims`` always stay, with size 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 4.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.prod(x, dim=-1))
        tensor([ 2., 12.])
    """
    check_dtype(input_tensor, NUMBER_DTYPES)
    if dims is None:
        if isinstance(dim, Tensor):
            raise ArgumentError("dims is missing; expected it when the second argument is a tensor")
        return _reduce(input_tensor, dim, keepdim)
    if not isinstance(dim, Tensor | None):
        raise ArgumentError(f"dim is {dim} and dims is {list(dims)}; expected only one of them")
    plan = _reduce(input_tensor, dims, keepdim=True)
    return Plan(plan.output, plan.attributes, into=dim)


@op
def argmax(
    input_tensor: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    **placement: Unpack[Searching],
) -> Plan[Reduce]:
    r"""Find the position of the largest element: :math:`\arg\max_i x_i`.

    The first of equal elements wins, and NaN counts as the largest. Without ``dim`` the position
    is in the flattened tensor. The result is ``uint32`` and ``ROW_MAJOR``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 4.0, 4.0], [3.0, 2.0, 0.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.argmax(x, dim=-1)).tolist()
        [1, 0]
    """
    plan = _select(input_tensor, dim, keepdim)
    if plan.attributes.length > 2**32:
        raise ArgumentError(
            f"{input_tensor} has {plan.attributes.length} elements to search; "
            "expected at most 2**32, so that each position fits uint32"
        )
    spec = plan.output.replace(dtype=DataType.UINT32, layout=Layout.ROW_MAJOR)
    return Plan(spec, plan.attributes)
