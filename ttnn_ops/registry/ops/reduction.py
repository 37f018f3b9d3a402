"""Ops that combine the elements along some dimensions.

``dim`` is one dimension or several; ``None`` or an empty list means all. With ``keepdim`` the
reduced dimensions stay, with size 1. The result is multiplied by ``scalar``, and has the layout
``output_layout`` if one is given.
"""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, NUMBER_DTYPES
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim, check_dims, check_dtype, check_scalar
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar


class Reducing(Compute, total=False):
    output_layout: Layout | None
    correction: object


class Reduce(NamedTuple):
    tensor: Tensor
    dims: frozenset[int]
    scalar: float


def _reduce(
    tensor: Tensor, dim: int | Sequence[int] | None, keepdim: bool, scalar: float
) -> Plan[Reduce]:
    check_scalar(scalar, tensor)
    named = [check_dim(dim, tensor)] if isinstance(dim, int) else check_dims(dim or (), tensor)
    every = frozenset(range(len(tensor.shape)))
    dims = every.intersection(named or every)
    sizes = enumerate(tensor.shape)
    shape = [1 if index in dims else size for index, size in sizes if keepdim or index not in dims]
    return Plan(tensor.spec.replace(shape=shape), Reduce(tensor, dims, scalar))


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
