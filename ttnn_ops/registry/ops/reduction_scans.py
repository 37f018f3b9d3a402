"""Ops that keep a running result along one dimension, ``dim``.

With ``reverse_order`` the run starts at the far end. ``out`` is TTNN's name for ``output_tensor``
here. Integers wrap in the result's dtype, so ``dtype`` can give them room.
"""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, NUMBER_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import Plan, Scalar

_SPELLINGS = {"input": "input_tensor", "out": "output_tensor"}


class Scanning(Typed, total=False):
    out: Tensor | None
    disable_compensated_sum: object


class Smoothing(Compute, total=False):
    out: Tensor | None
    core_grid: object


class Scan(NamedTuple):
    tensor: Tensor
    dim: int
    reverse: bool


class Ema(NamedTuple):
    tensor: Tensor
    alpha: float


def _scan(tensor: Tensor, dim: int, reverse: bool) -> Plan[Scan]:
    check_dtype(tensor, NUMBER_DTYPES)
    return Plan(tensor.spec, Scan(tensor, check_dim(dim, tensor), reverse))


@op(accuracy=Accuracy.ACCUMULATED, family="reduction", spellings=_SPELLINGS)
def cumsum(
    input_tensor: Tensor, dim: int, *, reverse_order: bool = False, **placement: Unpack[Scanning]
) -> Plan[Scan]:
    r"""Compute the running sum along a dimension: :math:`y_i = \sum_{j \le i} x_j`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.cumsum(x, 0))
        tensor([1., 3., 6.])
    """
    return _scan(input_tensor, dim, reverse_order)


@op(accuracy=Accuracy.ACCUMULATED, family="reduction", spellings=_SPELLINGS)
def cumprod(
    input_tensor: Tensor, dim: int, *, reverse_order: bool = False, **placement: Unpack[Scanning]
) -> Plan[Scan]:
    r"""Compute the running product along a dimension: :math:`y_i = \prod_{j \le i} x_j`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.cumprod(x, 0, reverse_order=True))
        tensor([24., 12.,  4.])
    """
    return _scan(input_tensor, dim, reverse_order)


@op(accuracy=Accuracy.ACCUMULATED, family="reduction", spellings=_SPELLINGS)
def ema(input_tensor: Tensor, alpha: Scalar, **placement: Unpack[Smoothing]) -> Plan[Ema]:
    r"""Compute the exponential moving average along the last dimension.

    .. math:: y_t = \alpha \, y_{t-1} + (1 - \alpha) \, x_t

    The average starts from :math:`y_{-1} = 0`, as it does on TTNN's hardware.

    Args:
        alpha: The share of the previous average that each step keeps.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([8.0, 8.0, 0.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ema(x, 0.5))
        tensor([4., 6., 3.])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    if not input_tensor.shape:
        raise ArgumentError(f"{input_tensor} has rank 0; expected a dimension to average along")
    return Plan(input_tensor.spec, Ema(input_tensor, alpha))
