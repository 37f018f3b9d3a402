"""Powers, logarithms, gates and other functions of two operands.

Broadcasting, dtypes, ``activations``, ``input_tensor_a_activations`` and
``input_tensor_b_activations`` are those of ``add``.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES, NUMBER_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.expression import Expression, pointwise, unary
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.binary import SPELLINGS, Fused, binary, in_place
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import Plan, Scalar

_pointwise = op(accuracy=Accuracy.POINTWISE, family="binary", spellings=SPELLINGS)
_composed = op(accuracy=Accuracy.COMPOSED, family="binary", spellings=SPELLINGS)


class Reshaped(NamedTuple):
    """A formula of two operands. A tensor is read in the shape that goes with it."""

    formula: str
    operands: tuple[Tensor | float, Tensor | float]
    shapes: tuple[Sequence[int], Sequence[int]]


def _vector_length(tensor: Tensor) -> int:
    if sum(size != 1 for size in tensor.shape) > 1:
        raise ArgumentError(
            f"{tensor} has shape {tuple(tensor.shape)}; expected at most one size other than 1"
        )
    return math.prod(tensor.shape)


@op(accuracy=Accuracy.POINTWISE, family="binary")
def pow(
    input_tensor: Tensor | Scalar, exponent: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Raise the first operand to the power ``exponent``: :math:`a^b`.

    A negative float to a fractional power is NaN. An integer to a negative power is truncated.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.pow(x, 3))
        tensor([1., 8.])
    """
    return binary("power", input_tensor, exponent, fused)


@_pointwise
def ldexp(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Scale by a power of two: :math:`a \, 2^b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ldexp(x, 3))
        tensor([ 8., 16.])
    """
    return binary("ldexp", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_pointwise
def ldexp_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \, 2^b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.ldexp_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([ 8., 16.])
    """
    return in_place(
        input_tensor_a, binary("ldexp", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)
    )


@_pointwise
def logaddexp(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Add in the log domain, without overflow: :math:`\ln(e^a + e^b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logaddexp(x, 3))
        tensor([3.1269, 3.3133])
    """
    return binary("logaddexp", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_pointwise
def logaddexp_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`\ln(e^a + e^b)`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.logaddexp_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([3.1269, 3.3133])
    """
    return in_place(
        input_tensor_a, binary("logaddexp", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)
    )


@_pointwise
def logaddexp2(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Add in the binary log domain, without overflow: :math:`\log_2(2^a + 2^b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logaddexp2(x, 3))
        tensor([3.3219, 3.5850])
    """
    return binary("logaddexp2", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_pointwise
def logaddexp2_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`\log_2(2^a + 2^b)`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.logaddexp2_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([3.3219, 3.5850])
    """
    return in_place(
        input_tensor_a, binary("logaddexp2", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)
    )


@_pointwise
def xlogy(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Compute :math:`a \ln b`, with 0 where :math:`a` is zero and :math:`b` is not NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.xlogy(x, 3))
        tensor([1.0986, 2.1972])
    """
    return binary("xlogy", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_pointwise
def hypot(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Take the length of the vector :math:`(a, b)`: :math:`\sqrt{a^2 + b^2}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.hypot(x, 3))
        tensor([3., 5.])
    """
    return binary("hypot", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_pointwise
def atan2(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Take the angle of the point :math:`(b, a)`, from :math:`-\pi` to :math:`\pi`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-3.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.atan2(x, 3))
        tensor([-0.7854,  0.7854])
    """
    return binary("atan2", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_composed
def bias_gelu(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Add a bias and apply gelu: :math:`\operatorname{gelu}(a + b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bias_gelu(x, -1))
        tensor([0.0000, 0.8413])
    """
    return binary("bias_gelu", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_composed
def bias_gelu_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`\operatorname{gelu}(a + b)`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.bias_gelu_(x, -1)
        >>> ttnn_ops.to_torch(x)
        tensor([0.0000, 0.8413])
    """
    return in_place(
        input_tensor_a, binary("bias_gelu", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)
    )


@_pointwise
def polyval(
    input_tensor_a: Tensor, coeffs: Sequence[float], **placement: Unpack[Typed]
) -> Plan[Expression]:
    """Evaluate at each element the polynomial with ``coeffs``, highest power first.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.polyval(x, [2, 0, 1]))
        tensor([3., 9.])
    """
    if not coeffs:
        raise ArgumentError("coeffs is empty; expected at least one coefficient")
    return unary("polyval", input_tensor_a, *map(float, coeffs))


@_pointwise
def prelu(
    input_tensor_a: Tensor, weight: Tensor | Scalar | Sequence[float], **placement: Unpack[Typed]
) -> Plan[Reshaped]:
    """Multiply the negative elements by ``weight``.

    The weight is a number, a list of one number, or a tensor with one element or with one for each
    position along dimension 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.prelu(x, 0.5))
        tensor([-3.5000,  7.0000])
    """
    if isinstance(weight, list | tuple) and len(weight) != 1:
        raise ArgumentError(f"weight is a list of {len(weight)} numbers; expected one")
    slope = weight[0] if isinstance(weight, Sequence) else weight
    check_dtype(input_tensor_a, FLOAT_DTYPES)
    shape = input_tensor_a.shape
    slope_shape: list[int] = []
    if isinstance(slope, Tensor):
        check_dtype(slope, FLOAT_DTYPES)
        count, channels = math.prod(slope.shape), shape[1] if len(shape) > 1 else 1
        if count not in (1, channels):
            raise ArgumentError(f"weight has {count} elements; expected 1 or {channels}")
        slope_shape = [] if count == 1 else [count, *[1] * (len(shape) - 2)]
    return Plan(
        input_tensor_a.spec, Reshaped("leaky_relu", (input_tensor_a, slope), (shape, slope_shape))
    )


@_pointwise
def outer(
    input_tensor_a: Tensor, input_tensor_b: Tensor, **placement: Unpack[Typed]
) -> Plan[Reshaped]:
    """Multiply each element of one vector by each element of another: :math:`a_i b_j`.

    A vector may have further dimensions of size 1. The result has the larger rank, and at least 2.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.outer(x, x))
        tensor([[1., 2.],
                [2., 4.]])
    """
    a, b = input_tensor_a, input_tensor_b
    check_dtype(a, NUMBER_DTYPES)
    check_dtype(b, FLOAT_DTYPES if a.dtype.is_float else INTEGER_DTYPES)
    rows, columns = _vector_length(a), _vector_length(b)
    shape = [*[1] * (max(len(a.shape), len(b.shape)) - 2), rows, columns]
    return Plan(a.spec.replace(shape=shape), Reshaped("multiply", (a, b), ((rows, 1), (columns,))))


@op(accuracy=Accuracy.COMPOSED, family="binary")
def clamped_silu_glu(
    gate: Tensor, up: Tensor, limit: Scalar, **placement: Unpack[Typed]
) -> Plan[Expression]:
    r"""Multiply ``up`` by the silu of ``gate``, with both bounded by ``limit``.

    That is :math:`\operatorname{silu}(\min(g, l)) \min(\max(u, -l), l)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.clamped_silu_glu(x, x, 1.5))
        tensor([0.7311, 1.8395])
    """
    return pointwise("clamped_silu_glu", gate, up, limit)


@op(accuracy=Accuracy.COMPOSED, family="binary")
def situ_glu(
    gate: Tensor, up: Tensor, beta1: Scalar, beta2: Scalar, **placement: Unpack[Typed]
) -> Plan[Expression]:
    r"""Multiply ``up`` by a ``gate``, with soft caps of ``beta2`` and ``beta1``.

    That is :math:`\beta_1 \tanh(g / \beta_1) \, \sigma(g) \, \beta_2 \tanh(u / \beta_2)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.situ_glu(x, x, 4, 25))
        tensor([0.7158, 3.2493])
    """
    return pointwise("situ_glu", gate, up, beta1, beta2)
