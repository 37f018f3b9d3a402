"""Ops that rescale each row by its own statistics."""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan


class Normalizing(Compute, total=False):
    program_config: object
    numeric_stable: object
    recip_tensor: object


class Softmax(NamedTuple):
    tensor: Tensor
    dim: int


class LayerNorm(NamedTuple):
    tensor: Tensor
    epsilon: float
    weight: Tensor | None
    bias: Tensor | None
    residual: Tensor | None


@op(accuracy=Accuracy.ACCUMULATED)
def softmax(input_tensor: Tensor, dim: int = -1, **placement: Unpack[Normalizing]) -> Plan[Softmax]:
    r"""Turn scores into probabilities along a dimension: :math:`\frac{e^{x_i}}{\sum_j e^{x_j}}`.

    The largest score is always subtracted first. A row that is all :math:`-\infty`, or holds NaN
    or :math:`+\infty`, gives NaN throughout.

    Args:
        input_tensor: The scores.
        dim: The dimension along which the result sums to 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, -torch.inf]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.softmax(x))
        tensor([0.5000, 0.5000, 0.0000])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    return Plan(input_tensor.spec, Softmax(input_tensor, check_dim(dim, input_tensor)))


@op(accuracy=Accuracy.ACCUMULATED)
def layer_norm(
    input_tensor: Tensor,
    *,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    residual_input_tensor: Tensor | None = None,
    **placement: Unpack[Normalizing],
) -> Plan[LayerNorm]:
    r"""Give each row mean 0 and variance 1, then a weight and a bias.

    .. math:: \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} \, w + b

    A row runs along the last dimension. The variance is the biased one, and stays accurate when
    the mean is large.

    Args:
        input_tensor: The rows to normalise.
        epsilon: Added to the variance.
        weight: One factor per column, with shape ``[N]``, ``[1, N]`` or ``[1, 1, N / 32, 32]``.
        bias: One term per column, in the same shapes.
        residual_input_tensor: A tensor of the same shape that is added to the input first.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 3.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.layer_norm(x))
        tensor([[-1.,  1.]])
    """
    shape, residual = tuple(input_tensor.shape), residual_input_tensor
    if not shape:
        raise ArgumentError(f"{input_tensor} has rank 0; expected a dimension to normalise along")
    if not epsilon >= 0:
        raise ArgumentError(f"epsilon is {epsilon}; expected 0 or more")
    for tensor in (input_tensor, weight, bias, residual):
        if tensor is not None:
            check_dtype(tensor, FLOAT_DTYPES)
    for tensor in (weight, bias):
        if tensor is not None and not (
            tensor.logical_volume() == shape[-1] and (1, *tensor.shape)[-1] in (shape[-1], 32)
        ):
            raise ArgumentError(
                f"{tensor} has shape {tuple(tensor.shape)}; expected ({shape[-1]},)"
            )
    if residual is not None and residual.shape != shape:
        raise ArgumentError(f"{residual} has shape {tuple(residual.shape)}; expected {shape}")
    return Plan(input_tensor.spec, LayerNorm(input_tensor, epsilon, weight, bias, residual))
