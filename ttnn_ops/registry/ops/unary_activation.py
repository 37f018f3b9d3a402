"""Activation functions. Where a formula has a limit at an infinity, the infinity gives it."""

from typing import Unpack

from ttnn_ops.core.dtypes import NUMBER_DTYPES
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import Expression, unary
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute, Placement
from ttnn_ops.registry.plan import Plan, Scalar

_pointwise = op(accuracy=Accuracy.POINTWISE, family="unary")
_composed = op(accuracy=Accuracy.COMPOSED, family="unary")


@_pointwise
def sigmoid(
    input_tensor: Tensor,
    *,
    vector_mode: object = 4,
    mode: object = None,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    r"""Take the logistic function of each element: :math:`\frac{1}{1 + e^{-x}}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sigmoid(x))
        tensor([0.2689, 0.8808])
    """
    return unary("sigmoid", input_tensor)


@_pointwise
def sigmoid_accurate(
    input_tensor: Tensor, fast_and_approximate_mode: object = False, **placement: Unpack[Placement]
) -> Plan[Expression]:
    r"""Take the logistic function of each element: :math:`\frac{1}{1 + e^{-x}}`.

    It is the same as ``sigmoid``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sigmoid_accurate(x))
        tensor([0.2689, 0.8808])
    """
    return unary("sigmoid", input_tensor)


@_composed
def log_sigmoid(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the logarithm of the sigmoid: :math:`-\ln(1 + e^{-x})`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.log_sigmoid(x))
        tensor([-1.3133, -0.1269])
    """
    return unary("log_sigmoid", input_tensor)


@_composed
def swish(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Weight each element by its sigmoid, as ``silu`` does: :math:`\frac{x}{1 + e^{-x}}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.swish(x))
        tensor([-0.2689,  1.7616])
    """
    return unary("silu", input_tensor)


@_composed
def mish(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute :math:`x \tanh(\ln(1 + e^x))`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.mish(x))
        tensor([-0.3034,  1.9440])
    """
    return unary("mish", input_tensor)


@_pointwise
def softplus(
    input_tensor: Tensor, beta: Scalar = 1.0, threshold: Scalar = 20.0, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Compute a smooth relu: :math:`\ln(1 + e^{\beta x}) / \beta`.

    Where ``beta * x`` is above ``threshold``, the result is ``x``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.softplus(x))
        tensor([0.3133, 2.1269])
    """
    return unary("softplus", input_tensor, beta, threshold)


@_pointwise
def softsign(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute :math:`\frac{x}{1 + |x|}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.softsign(x))
        tensor([-0.5000,  0.6667])
    """
    return unary("softsign", input_tensor)


@_pointwise
def softcap(input_tensor: Tensor, beta: Scalar, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Bound each element smoothly by ``beta``: :math:`\beta \tanh(x / \beta)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.softcap(x, 2))
        tensor([-0.9242,  1.5232])
    """
    return unary("softcap", input_tensor, beta)


@_composed
def tanhshrink(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute :math:`x - \tanh x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.tanhshrink(x))
        tensor([-0.2384,  1.0360])
    """
    return unary("tanhshrink", input_tensor)


@_pointwise
def relu6(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Clamp each element to the range from 0 to 6: :math:`\min(\max(x, 0), 6)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.relu6(x))
        tensor([0., 1., 6.])
    """
    return unary("relu_max", input_tensor, 6, dtypes=NUMBER_DTYPES)


@_pointwise
def relu_max(
    input_tensor: Tensor, upper_limit: Scalar, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Cap each element at ``upper_limit``, then apply relu: :math:`\max(\min(x, u), 0)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.relu_max(x, 3))
        tensor([0., 1., 3.])
    """
    return unary("relu_max", input_tensor, upper_limit, dtypes=NUMBER_DTYPES)


@_pointwise
def relu_min(
    input_tensor: Tensor, lower_limit: Scalar, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Raise each element to at least ``lower_limit``: :math:`\max(x, l)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.relu_min(x, 3))
        tensor([3., 3., 8.])
    """
    return unary("maximum", input_tensor, lower_limit, dtypes=NUMBER_DTYPES)


@_pointwise
def leaky_relu(
    input_tensor: Tensor, negative_slope: Scalar = 0.01, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Multiply the negative elements by ``negative_slope``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.leaky_relu(x, 0.5))
        tensor([-0.5000,  2.0000])
    """
    return unary("leaky_relu", input_tensor, negative_slope)


@_pointwise
def elu(
    input_tensor: Tensor, alpha: Scalar = 1.0, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Replace each negative element with :math:`\alpha (e^x - 1)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.elu(x))
        tensor([-0.6321,  2.0000])
    """
    return unary("elu", input_tensor, alpha)


@_pointwise
def celu(
    input_tensor: Tensor, alpha: Scalar = 1.0, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Replace each negative element with :math:`\alpha (e^{x / \alpha} - 1)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.celu(x, alpha=2))
        tensor([-0.7869,  2.0000])
    """
    return unary("celu", input_tensor, alpha)


@_composed
def selu(
    input_tensor: Tensor,
    scale: Scalar = 1.0507,
    alpha: Scalar = 1.67326,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    """Multiply ``elu`` with this ``alpha`` by ``scale``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.selu(x))
        tensor([-1.1113,  2.1014])
    """
    return unary("selu", input_tensor, scale, alpha)


@_pointwise
def xielu(
    input_tensor: Tensor, alpha_p: Scalar = 0.8, alpha_n: Scalar = 0.8, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Compute the expanded integral of ELU, with the weights ``alpha_p`` and ``alpha_n``.

    It is :math:`\alpha_p x^2 + x / 2` for positive elements, and otherwise
    :math:`\alpha_n(e^{\min(x,-10^{-6})}-1-x)+x/2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.xielu(x))
        tensor([-0.2057,  4.2000])
    """
    return unary("xielu", input_tensor, alpha_p, alpha_n)


@_pointwise
def hardsigmoid(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute a piecewise linear sigmoid: :math:`\min(\max(x + 3, 0), 6) / 6`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.hardsigmoid(x))
        tensor([0.0000, 0.6667, 1.0000])
    """
    return unary("hardsigmoid", input_tensor)


@_pointwise
def hardswish(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Weight each element by its hard sigmoid: :math:`x \min(\max(x + 3, 0), 6) / 6`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.hardswish(x))
        tensor([-0.0000, 0.6667, 8.0000])
    """
    return unary("hardswish", input_tensor)


@_pointwise
def hardmish(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute a piecewise quadratic mish: :math:`x \min(\max(x + 2.8, 0), 5) / 5`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.hardmish(x))
        tensor([-0.0000, 0.7600, 8.0000])
    """
    return unary("hardmish", input_tensor)


@_pointwise
def hardtanh(
    input_tensor: Tensor,
    min_val: Scalar = -1.0,
    max_val: Scalar = 1.0,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    """Clamp each element to the range from ``min_val`` to ``max_val``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.hardtanh(x))
        tensor([-1.,  1.,  1.])
    """
    return unary("clamp", input_tensor, min_val, max_val, dtypes=NUMBER_DTYPES)


@_pointwise
def hardshrink(
    input_tensor: Tensor, lambd: Scalar = 0.5, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Replace the elements within ``lambd`` of zero with zero.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.hardshrink(x, lambd=2))
        tensor([-4.,  0.,  8.])
    """
    return unary("hardshrink", input_tensor, lambd)


@_pointwise
def softshrink(
    input_tensor: Tensor, lambd: Scalar = 0.5, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Move each element towards zero by ``lambd``, stopping at zero.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.softshrink(x, lambd=2))
        tensor([-2.,  0.,  6.])
    """
    return unary("softshrink", input_tensor, lambd)


@_pointwise
def threshold(
    input_tensor: Tensor, threshold: Scalar, value: Scalar, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Replace the elements that are at most ``threshold`` with ``value``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.threshold(x, 1, 0))
        tensor([0., 0., 8.])
    """
    return unary("threshold", input_tensor, threshold, value, dtypes=NUMBER_DTYPES)


@_pointwise
def heaviside(
    input_tensor: Tensor, value: Scalar, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Give 1 for a positive element, ``value`` for zero, and otherwise 0.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.heaviside(x, 0.5))
        tensor([0.0000, 0.5000, 1.0000])
    """
    return unary("heaviside", input_tensor, value, dtypes=NUMBER_DTYPES)
