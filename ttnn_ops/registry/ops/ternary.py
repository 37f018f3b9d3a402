"""Functions of three operands, element by element.

The operands broadcast as in torch, and the result has the dtype of the first tensor unless
``dtype`` names another. Integers wrap. ``input_a``, ``input_b`` and ``input_c`` are :math:`a`,
:math:`b` and :math:`c` in the formulas.
"""

from typing import Unpack

from ttnn_ops.core.dtypes import NUMBER_DTYPES, DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_broadcast
from ttnn_ops.registry.expression import (
    ANY_DTYPES,
    Apply,
    Expression,
    as_floats,
    as_integers,
    check_operands,
    pointwise,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import Plan, Scalar, ScalarOperand

_LETTERS = {f"input_tensor_{letter}": f"input_{letter}" for letter in "abc"}
_WIDE_INTEGERS = (DataType.INT32, DataType.UINT32, DataType.INT64)


def _dtype_of_numbers(predicate: Tensor, *numbers: object) -> DataType:
    whole = all(isinstance(number, ScalarOperand) and number.whole for number in numbers)
    fits = predicate.dtype.is_float or (whole and predicate.dtype in _WIDE_INTEGERS)
    return predicate.dtype if fits else DataType.FLOAT32


@op(spellings={"condition": "predicate"})
def where(
    predicate: Tensor,
    true_value: Tensor | Scalar,
    false_value: Tensor | Scalar,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    """Take ``true_value`` where ``predicate`` is not zero, and ``false_value`` elsewhere.

    The result has the dtype of the first value that is a tensor. Two numbers take the dtype of a
    float predicate, two whole numbers that of an int32, uint32 or int64 one, and otherwise float32.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.where(x, y, -1))
        tensor([-1.,  4.])
    """
    values = (true_value, false_value)
    if any(isinstance(value, Tensor) for value in values):
        spec = check_operands(*values, dtypes=ANY_DTYPES)
        spec = spec.replace(shape=check_broadcast(spec.shape, predicate))
    else:
        spec = predicate.spec.replace(dtype=_dtype_of_numbers(predicate, *values))
    typed = as_floats if spec.dtype.is_float else as_integers
    return Plan(spec, Apply("where", (predicate, *map(typed, values))))


@op(
    accuracy=Accuracy.POINTWISE,
    spellings={"value1": "input_tensor_b", "value2": "input_tensor_c", "value": "input_tensor_c"},
)
def mac(
    input_tensor_a: Tensor,
    input_tensor_b: Tensor | Scalar,
    input_tensor_c: Tensor | Scalar,
    **placement: Unpack[Typed],
) -> Plan[Expression]:
    """Multiply and add, with one rounding: :math:`a b + c`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.mac(x, y, 1))
        tensor([4., 9.])
    """
    return pointwise("mac", input_tensor_a, input_tensor_b, input_tensor_c, dtypes=NUMBER_DTYPES)


@op(accuracy=Accuracy.POINTWISE, spellings=_LETTERS)
def addcmul(
    input_a: Tensor,
    input_b: Tensor,
    input_c: Tensor,
    *,
    value: Scalar = 1.0,
    **placement: Unpack[Typed],
) -> Plan[Expression]:
    r"""Add ``value`` times a product: :math:`a + v \, b \, c`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.addcmul(x, x, y, value=2))
        tensor([ 7., 18.])
    """
    return pointwise("addcmul", input_a, input_b, input_c, value, dtypes=NUMBER_DTYPES)


@op(accuracy=Accuracy.POINTWISE, spellings=_LETTERS)
def addcdiv(
    input_a: Tensor,
    input_b: Tensor,
    input_c: Tensor,
    *,
    value: Scalar = 1.0,
    **placement: Unpack[Typed],
) -> Plan[Expression]:
    r"""Add ``value`` times a quotient: :math:`a + v \, b / c`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.addcdiv(x, y, x, value=2))
        tensor([7., 6.])
    """
    return pointwise("addcdiv", input_a, input_b, input_c, value)


@op(accuracy=Accuracy.POINTWISE)
def lerp(
    input: Tensor, end: Tensor, weight: Tensor | Scalar, **placement: Unpack[Typed]
) -> Plan[Expression]:
    """Go the fraction ``weight`` of the way from ``input`` to ``end``: :math:`a + w (b - a)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.lerp(x, y, 0.25))
        tensor([1.5000, 2.5000])
    """
    return pointwise("lerp", input, end, weight)


@op(accuracy=Accuracy.COMPOSED)
def snake_beta(
    input_tensor: Tensor, alpha: Tensor, beta: Tensor, **placement: Unpack[Typed]
) -> Plan[Expression]:
    r"""Add a ripple of frequency ``alpha`` and height ``1 / beta``: :math:`x + \sin^2(\alpha x) /
    \beta`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.snake_beta(x, x, y))
        tensor([1.2360, 2.1432])
    """
    return pointwise("snake_beta", input_tensor, alpha, beta)
