"""Functions of two tensors, or of a tensor and a number, element by element.

The operands broadcast as in torch. They are both floats or both integers, of any dtypes, and the
result has the dtype of the first tensor unless ``dtype`` names another. Integers wrap.

``input_tensor_a_activations`` and ``input_tensor_b_activations`` are applied to the operands, and
``activations`` to the result, all in float32 with one rounding at the end.
"""

import dataclasses
from collections.abc import Sequence
from typing import Unpack

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES, NUMBER_DTYPES
from ttnn_ops.core.errors import ArgumentTypeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_broadcast, check_dtype, check_scalar
from ttnn_ops.registry.expression import Apply, Expression, activate
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import Plan, Scalar


class Fused(Typed, total=False):
    activations: Sequence[Activation] | None
    input_tensor_a_activations: Sequence[Activation] | None
    input_tensor_b_activations: Sequence[Activation] | None
    use_legacy: object


def binary(formula: str, a: Tensor | float, b: Tensor | float, fused: Fused) -> Plan[Expression]:
    tensors = [operand for operand in (a, b) if isinstance(operand, Tensor)]
    if not tensors:
        raise ArgumentTypeError("input_tensor_a and input_tensor_b are numbers; expected a tensor")
    first, last = tensors[0], tensors[-1]
    check_dtype(first, NUMBER_DTYPES)
    check_dtype(last, FLOAT_DTYPES if first.dtype.is_float else INTEGER_DTYPES)
    check_scalar(a, first)
    check_scalar(b, first)
    output = first.spec.replace(shape=check_broadcast(first.shape, last))
    left = activate(a, output, fused.get("input_tensor_a_activations"))
    right = activate(b, output, fused.get("input_tensor_b_activations"))
    return Plan(output, activate(Apply(formula, (left, right)), output, fused.get("activations")))


def in_place(formula: str, a: Tensor, b: Tensor | float, fused: Fused) -> Plan[Expression]:
    return dataclasses.replace(binary(formula, a, b, fused), into=a)


@op(accuracy=Accuracy.POINTWISE)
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


@op(accuracy=Accuracy.POINTWISE)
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
    return in_place("add", input_tensor_a, input_tensor_b, fused)


@op(accuracy=Accuracy.POINTWISE)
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


@op(accuracy=Accuracy.POINTWISE)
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
    return in_place("subtract", input_tensor_a, input_tensor_b, fused)


@op(accuracy=Accuracy.POINTWISE)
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


@op(accuracy=Accuracy.POINTWISE)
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
    return in_place("multiply", input_tensor_a, input_tensor_b, fused)
