"""Functions of two tensors, or of a tensor and a number, element by element.

The operands broadcast as in torch. They are both floats or both integers, of any dtypes, and the
result has the dtype of the first tensor unless ``dtype`` names another. Integers wrap.

``input_tensor_a_activations`` and ``input_tensor_b_activations`` are applied to the operands, and
``activations`` to the result, all in float32 with one rounding at the end.

Dividing integers by zero gives 0 wherever the result is an integer.
"""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Unpack

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.dtypes import FLOAT_DTYPES, NUMBER_DTYPES, DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import (
    DIVISIONS,
    Apply,
    Expression,
    RoundingMode,
    activate,
    as_floats,
    as_integers,
    check_operands,
    pointwise,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import Plan, Scalar

#: TTNN names the operands differently from one overload to the next.
SPELLINGS = {
    "input_a": "input_tensor_a",
    "input_b": "input_tensor_b",
    "value": "input_tensor_b",
    "scalar": "input_tensor_b",
}
_pointwise = op(accuracy=Accuracy.POINTWISE, spellings=SPELLINGS)


class Fused(Typed, total=False):
    activations: Sequence[Activation] | None
    input_tensor_a_activations: Sequence[Activation] | None
    input_tensor_b_activations: Sequence[Activation] | None
    use_legacy: object


def activated_operands(
    spec: TensorSpec, a: Expression, b: Expression, fused: Fused
) -> tuple[Expression, Expression]:
    return (
        activate(a, spec, fused.get("input_tensor_a_activations")),
        activate(b, spec, fused.get("input_tensor_b_activations")),
    )


def binary(
    formula: str,
    a: Tensor | float,
    b: Tensor | float,
    fused: Fused,
    dtypes: Collection[DataType] = NUMBER_DTYPES,
) -> Plan[Expression]:
    output = check_operands(a, b, dtypes=dtypes)
    result = Apply(formula, activated_operands(output, a, b, fused))
    return Plan(output, activate(result, output, fused.get("activations")))


def in_place(target: Tensor, plan: Plan[Expression]) -> Plan[Expression]:
    return dataclasses.replace(plan, into=target)


def _divide(
    a: Tensor | float, b: Tensor | float, fused: Fused, rounding_mode: RoundingMode = None
) -> Plan[Expression]:
    spec = check_operands(a, b, dtypes=NUMBER_DTYPES)
    if rounding_mode or spec.dtype.is_float:
        return binary(DIVISIONS[rounding_mode], a, b, fused)
    output = spec.replace(dtype=DataType.FLOAT32)
    ratio = as_integers(Apply("divide", activated_operands(spec, a, b, fused)))
    return Plan(output, as_floats(activate(ratio, output, fused.get("activations"))))


@_pointwise
def add(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Add element by element: :math:`a + b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.add(x, 3))
        tensor([4., 5.])
    """
    return binary("add", input_tensor_a, input_tensor_b, fused)


@_pointwise
def add_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`a + b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.add_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([4., 5.])
    """
    return in_place(input_tensor_a, binary("add", input_tensor_a, input_tensor_b, fused))


@_pointwise
def subtract(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Subtract element by element: :math:`a - b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.subtract(x, 3))
        tensor([-2., -1.])
    """
    return binary("subtract", input_tensor_a, input_tensor_b, fused)


@_pointwise
def subtract_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`a - b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.subtract_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([-2., -1.])
    """
    return in_place(input_tensor_a, binary("subtract", input_tensor_a, input_tensor_b, fused))


@_pointwise
def multiply(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Multiply element by element: :math:`a b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.multiply(x, 3))
        tensor([3., 6.])
    """
    return binary("multiply", input_tensor_a, input_tensor_b, fused)


@_pointwise
def multiply_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`a b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.multiply_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([3., 6.])
    """
    return in_place(input_tensor_a, binary("multiply", input_tensor_a, input_tensor_b, fused))


@_pointwise
def rsub(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Subtract the first operand from the second: :math:`b - a`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rsub(x, 3))
        tensor([2., 1.])
    """
    return binary("rsub", input_tensor_a, input_tensor_b, fused)


@_pointwise
def rsub_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`b - a`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.rsub_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([2., 1.])
    """
    return in_place(input_tensor_a, binary("rsub", input_tensor_a, input_tensor_b, fused))


@_pointwise
def divide(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Divide element by element: :math:`a / b`.

    Integers give float32.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.divide(x, 4))
        tensor([0.2500, 0.5000])
    """
    return _divide(input_tensor_a, input_tensor_b, fused)


@_pointwise
def divide_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor, which holds floats, with :math:`a / b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.divide_(x, 4)
        >>> ttnn_ops.to_torch(x)
        tensor([0.2500, 0.5000])
    """
    return in_place(
        input_tensor_a, binary("divide", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)
    )


@_pointwise
def div(
    input_tensor_a: Tensor | Scalar,
    input_tensor_b: Tensor | Scalar,
    *,
    rounding_mode: RoundingMode = None,
    **fused: Unpack[Fused],
) -> Plan[Expression]:
    """Divide element by element, and round the quotient if asked: :math:`a / b`.

    ``rounding_mode`` rounds the exact quotient down (``"floor"``) or towards zero (``"trunc"``).
    Without it, integers give float32.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.div(x, 2, rounding_mode="floor"))
        tensor([-4.,  3.])
    """
    return _divide(input_tensor_a, input_tensor_b, fused, rounding_mode)


@_pointwise
def floor_div(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Divide and round down: :math:`\lfloor a / b \rfloor`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.floor_div(x, 3))
        tensor([-3.,  2.])
    """
    return binary("floor_divide", input_tensor_a, input_tensor_b, fused)


@_pointwise
def div_no_nan(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Divide element by element, with 0 wherever the divisor is zero.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.div_no_nan(x, y))
        tensor([0.0000, 0.5000])
    """
    return binary("div_no_nan", input_tensor_a, input_tensor_b, fused, FLOAT_DTYPES)


@_pointwise
def remainder(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Take the remainder that has the sign of the divisor: :math:`a - b \lfloor a / b \rfloor`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.remainder(x, 3))
        tensor([2., 1.])
    """
    return binary("remainder", input_tensor_a, input_tensor_b, fused)


@_pointwise
def fmod(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Take the remainder that has the sign of the dividend: :math:`a - b \operatorname{trunc}(a /
    b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fmod(x, 3))
        tensor([-1.,  1.])
    """
    return binary("fmod", input_tensor_a, input_tensor_b, fused)


@_pointwise
def squared_difference(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Square the difference: :math:`(a - b)^2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.squared_difference(x, 3))
        tensor([4., 1.])
    """
    return binary("squared_difference", input_tensor_a, input_tensor_b, fused)


@_pointwise
def squared_difference_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`(a - b)^2`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> _ = ttnn_ops.squared_difference_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([4., 1.])
    """
    return in_place(
        input_tensor_a, binary("squared_difference", input_tensor_a, input_tensor_b, fused)
    )


@_pointwise
def maximum(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Take the larger operand, or NaN if either is NaN: :math:`\max(a, b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.maximum(x, 3))
        tensor([3., 7.])
    """
    return binary("maximum", input_tensor_a, input_tensor_b, fused)


@_pointwise
def minimum(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Take the smaller operand, or NaN if either is NaN: :math:`\min(a, b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-7.0, 7.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.minimum(x, 3))
        tensor([-7.,  3.])
    """
    return binary("minimum", input_tensor_a, input_tensor_b, fused)


@_pointwise
def addalpha(
    input_tensor_a: Tensor, input_tensor_b: Tensor, alpha: Scalar = 1.0, **placement: Unpack[Typed]
) -> Plan[Expression]:
    r"""Add ``alpha`` times the second tensor: :math:`a + \alpha b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.addalpha(x, x, 3))
        tensor([4., 8.])
    """
    return pointwise("addalpha", input_tensor_a, input_tensor_b, alpha, dtypes=NUMBER_DTYPES)


@_pointwise
def subalpha(
    input_tensor_a: Tensor, input_tensor_b: Tensor, alpha: Scalar = 1.0, **placement: Unpack[Typed]
) -> Plan[Expression]:
    r"""Subtract ``alpha`` times the second tensor: :math:`a - \alpha b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.subalpha(x, x, 3))
        tensor([-2., -4.])
    """
    return pointwise("subalpha", input_tensor_a, input_tensor_b, alpha, dtypes=NUMBER_DTYPES)
