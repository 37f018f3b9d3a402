"""Functions of each element of one tensor."""

from typing import Unpack

from ttnn_ops.core.activation import GeluVariant
from ttnn_ops.core.dtypes import NUMBER_DTYPES
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import Expression, unary
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan


@op(accuracy=Accuracy.POINTWISE)
def exp(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Raise e to each element: :math:`e^x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 1.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.exp(x))
        tensor([1.0000, 2.7183])
    """
    return unary("exp", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def tanh(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the hyperbolic tangent of each element: :math:`\frac{e^{2x} - 1}{e^{2x} + 1}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 1.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.tanh(x))
        tensor([0.0000, 0.7616])
    """
    return unary("tanh", input_tensor)


@op(accuracy=Accuracy.COMPOSED)
def gelu(
    input_tensor: Tensor,
    *,
    variant: GeluVariant = GeluVariant.Accurate,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    r"""Weight each element by the normal distribution function: :math:`x \, \Phi(x)`.

    The infinities give their limits, 0 and infinity.

    Args:
        variant: ``GeluVariant.Tanh`` takes
            :math:`\frac{1}{2} (1 + \tanh(\sqrt{2 / \pi} (x + 0.044715 x^3)))` for :math:`\Phi(x)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 1.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.gelu(x))
        tensor([-0.1587,  0.8413])
    """
    return unary("gelu_tanh" if variant is GeluVariant.Tanh else "gelu", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def relu(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Replace negative elements with zero: :math:`\max(x, 0)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.relu(x))
        tensor([0., 2.])
    """
    return unary("relu", input_tensor, dtypes=NUMBER_DTYPES)


@op(accuracy=Accuracy.COMPOSED)
def silu(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Weight each element by its sigmoid: :math:`\frac{x}{1 + e^{-x}}`.

    The infinities give their limits, 0 and infinity.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 1.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.silu(x))
        tensor([-0.2689,  0.7311])
    """
    return unary("silu", input_tensor)
