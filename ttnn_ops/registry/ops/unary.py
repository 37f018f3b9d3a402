"""Functions of each element of one tensor.

An element outside a function's domain gives NaN. ``fast_and_approximate_mode`` is a hardware hint:
every result is accurate.
"""

from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, Unpack

from ttnn_ops.core.activation import Activation, GeluVariant
from ttnn_ops.core.dtypes import NUMBER_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.expression import (
    DIVISIONS,
    Expression,
    RoundingMode,
    activate,
    pointwise,
    unary,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.pairs import ComplexTensor, Pair, PairOp, check_floats
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import MultiPlan, Plan, Scalar

P = ParamSpec("P")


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


@op(accuracy=Accuracy.POINTWISE)
def exp2(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Raise 2 to each element: :math:`2^x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.exp2(x))
        tensor([0.5000, 4.0000])
    """
    return unary("exp2", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def expm1(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Compute :math:`e^x - 1`, accurately near zero.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.expm1(x))
        tensor([0.0000, 0.6487])
    """
    return unary("expm1", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def log(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the natural logarithm of each element: :math:`\ln x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.log(x))
        tensor([0.0000, 1.3863])
    """
    return unary("log", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def log2(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the binary logarithm of each element: :math:`\log_2 x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.log2(x))
        tensor([0., 2.])
    """
    return unary("log2", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def log10(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the decimal logarithm of each element: :math:`\log_{10} x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 100.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.log10(x))
        tensor([0., 2.])
    """
    return unary("log10", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def log1p(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute :math:`\ln(1 + x)`, accurately near zero.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.log1p(x))
        tensor([0.0000, 0.4055])
    """
    return unary("log1p", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def logit(
    input_tensor: Tensor, eps: Scalar | None = None, **placement: Unpack[Compute]
) -> Plan[Expression]:
    r"""Take the log-odds of each element: :math:`\ln \frac{x}{1 - x}`.

    With ``eps``, elements are first clamped to the range from ``eps`` to ``1 - eps``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.5, 0.75]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logit(x))
        tensor([0.0000, 1.0986])
    """
    if eps is None:
        return unary("logit", input_tensor)
    return unary("clamped_logit", input_tensor, eps)


@op(accuracy=Accuracy.POINTWISE)
def sqrt(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the square root of each element: :math:`\sqrt{x}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sqrt(x))
        tensor([1., 2.])
    """
    return unary("sqrt", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def rsqrt(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the reciprocal of each square root: :math:`1 / \sqrt{x}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rsqrt(x))
        tensor([1.0000, 0.5000])
    """
    return unary("rsqrt", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def cbrt(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the real cube root of each element: :math:`\sqrt[3]{x}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-8.0, 27.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.cbrt(x))
        tensor([-2.,  3.])
    """
    return unary("cbrt", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def square(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Square each element: :math:`x^2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.square(x))
        tensor([1., 4.])
    """
    return unary("square", input_tensor, dtypes=NUMBER_DTYPES)


def _keeps_complex(rule: Callable[P, Plan[Expression] | MultiPlan[Pair]]) -> PairOp[P, Any]:
    return PairOp(rule, Accuracy.POINTWISE)


@_keeps_complex
def reciprocal(
    input_tensor: Tensor | Pair, **placement: Unpack[Compute]
) -> Plan[Expression] | MultiPlan[Pair]:
    """Take the reciprocal of each element, which may be complex: :math:`1 / x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.reciprocal(x))
        tensor([-1.0000,  0.5000])
    """
    if isinstance(input_tensor, tuple):
        return MultiPlan([check_floats(input_tensor)] * 2, input_tensor, ComplexTensor._make)
    return unary("reciprocal", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def rpow(input_tensor: Tensor, exponent: Scalar, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Raise the number ``exponent``, which is the base, to each element: :math:`c^x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rpow(x, 3))
        tensor([0.3333, 9.0000])
    """
    return pointwise("power", exponent, input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def rdiv(
    input_tensor: Tensor,
    value: Scalar,
    *,
    rounding_mode: RoundingMode = None,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    """Divide the number ``value`` by each element: :math:`c / x`.

    ``rounding_mode`` rounds the quotient down (``"floor"``) or towards zero (``"trunc"``).

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rdiv(x, 3))
        tensor([-3.0000,  1.5000])
    """
    return pointwise(DIVISIONS[rounding_mode], value, input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def sin(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the sine of each element, in radians: :math:`\sin x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sin(x))
        tensor([0.0000, 0.4794])
    """
    return unary("sin", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def cos(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the cosine of each element, in radians: :math:`\cos x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.cos(x))
        tensor([1.0000, 0.8776])
    """
    return unary("cos", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def tan(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the tangent of each element, in radians: :math:`\tan x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.tan(x))
        tensor([0.0000, 0.5463])
    """
    return unary("tan", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def asin(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the inverse sine of each element: :math:`\arcsin x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.asin(x))
        tensor([0.0000, 0.5236])
    """
    return unary("asin", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def acos(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the inverse cosine of each element: :math:`\arccos x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.acos(x))
        tensor([1.5708, 1.0472])
    """
    return unary("acos", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def atan(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the inverse tangent of each element: :math:`\arctan x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.atan(x))
        tensor([0.0000, 0.4636])
    """
    return unary("atan", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def sinh(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Take the hyperbolic sine of each element: :math:`(e^x - e^{-x}) / 2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sinh(x))
        tensor([0.0000, 0.5211])
    """
    return unary("sinh", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def cosh(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Take the hyperbolic cosine of each element: :math:`(e^x + e^{-x}) / 2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.cosh(x))
        tensor([1.0000, 1.1276])
    """
    return unary("cosh", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def asinh(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the inverse hyperbolic sine of each element: :math:`\ln(x + \sqrt{x^2 + 1})`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.asinh(x))
        tensor([0.0000, 0.4812])
    """
    return unary("asinh", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def acosh(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the inverse hyperbolic cosine of each element: :math:`\ln(x + \sqrt{x^2 - 1})`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.acosh(x))
        tensor([0.0000, 2.0634])
    """
    return unary("acosh", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def atanh(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the inverse hyperbolic tangent: :math:`\frac{1}{2} \ln \frac{1 + x}{1 - x}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.atanh(x))
        tensor([0.0000, 0.5493])
    """
    return unary("atanh", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def deg2rad(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Convert degrees to radians: :math:`\pi x / 180`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([90.0, 180.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.deg2rad(x))
        tensor([1.5708, 3.1416])
    """
    return unary("deg2rad", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def rad2deg(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Convert radians to degrees: :math:`180 x / \pi`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rad2deg(x))
        tensor([ 0.0000, 28.6479])
    """
    return unary("rad2deg", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def erf(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the error function: :math:`\frac{2}{\sqrt{\pi}} \int_0^x e^{-t^2} dt`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.erf(x))
        tensor([0.0000, 0.5205])
    """
    return unary("erf", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def erfc(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Compute :math:`1 - \operatorname{erf} x`, accurately in the tail.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.erfc(x))
        tensor([1.0000, 0.4795])
    """
    return unary("erfc", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def erfinv(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Invert the error function: :math:`\operatorname{erf}^{-1} x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.erfinv(x))
        tensor([0.0000, 0.4769])
    """
    return unary("erfinv", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def i0(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Take the modified Bessel function of the first kind and order 0: :math:`I_0(x)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.i0(x))
        tensor([1.0000, 1.0635])
    """
    return unary("i0", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def i1(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Take the modified Bessel function of the first kind and order 1: :math:`I_1(x)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.i1(x))
        tensor([0.0000, 0.2579])
    """
    return unary("i1", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def lgamma(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the logarithm of the size of the gamma function: :math:`\ln |\Gamma(x)|`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.lgamma(x))
        tensor([0.0000, 1.7918])
    """
    return unary("lgamma", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def digamma(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the logarithmic derivative of the gamma function: :math:`\Gamma'(x) / \Gamma(x)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.digamma(x))
        tensor([-0.5772,  1.2561])
    """
    return unary("digamma", input_tensor)


@op(accuracy=Accuracy.POINTWISE)
def polygamma(input_tensor: Tensor, k: int, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take derivative number ``k`` of the digamma function: :math:`\psi^{(k)}(x)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.polygamma(x, 1))
        tensor([1.6449, 0.2838])
    """
    if k < 0:
        raise ArgumentError(f"k is {k}; expected 0 or more")
    return unary("polygamma", input_tensor, k)


@op(accuracy=Accuracy.POINTWISE)
def multigammaln(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the logarithm of the multivariate gamma function of dimension 4.

    That is :math:`3 \ln \pi + \sum_{i=0}^{3} \ln |\Gamma(x - i / 2)|`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.multigammaln(x))
        tensor([3.8858, 4.2912])
    """
    return unary("multigammaln", input_tensor)


@op(accuracy=Accuracy.COMPOSED)
def unary_chain(
    input_tensor: Tensor, ops_chain: Sequence[Activation], **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Apply the activations in ``ops_chain`` one after another, and round once.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.unary_chain(x, ["relu", "square"]))
        tensor([0., 4.])
    """
    check_dtype(input_tensor, NUMBER_DTYPES)
    if not ops_chain:
        raise ArgumentError("ops_chain is empty; expected at least one activation")
    return Plan(input_tensor.spec, activate(input_tensor, input_tensor.spec, ops_chain))
