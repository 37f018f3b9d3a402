"""Pointwise work as a tree of named formulas. It is the attribute of every pointwise plan."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ttnn_ops.core.activation import Activation, resolve_activation
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_broadcast, check_dtype, check_scalar
from ttnn_ops.registry.keys import run_time_number
from ttnn_ops.registry.plan import Operand, Plan, ScalarOperand


@dataclass(frozen=True)
class Apply:
    """A formula applied to tensors, numbers and other expressions."""

    formula: str
    arguments: tuple[Any, ...]


#: An `Apply`, or a leaf: a tensor or a number.
Expression = Any

ANY_DTYPES = tuple(DataType)
RoundingMode = Literal["floor", "trunc"] | None
#: The formula of each way to round a quotient.
DIVISIONS = {None: "divide", "floor": "floor_divide", "trunc": "trunc_divide"}


def map_leaves(expression: Expression, function: Callable[[Any], Any]) -> Expression:
    if not isinstance(expression, Apply):
        return function(expression)
    return Apply(expression.formula, tuple(map_leaves(a, function) for a in expression.arguments))


def leaves_of(expression: Expression) -> list[Any]:
    if not isinstance(expression, Apply):
        return [expression]
    return [leaf for argument in expression.arguments for leaf in leaves_of(argument)]


def as_integers(expression: Expression) -> Apply:
    """Compute a part in integers, even if the whole expression also reads floats."""
    return Apply("as_integers", (expression,))


def as_floats(expression: Expression) -> Apply:
    """Compute a part in floats, even if the whole expression reads only integers."""
    return Apply("as_floats", (expression,))


def check_operands(
    *operands: Tensor | float, dtypes: Collection[DataType] = FLOAT_DTYPES, mixed: bool = False
) -> TensorSpec:
    """Return the first tensor's spec in the shape that all the operands broadcast to.

    Unless they may be `mixed`, the operands are all floats or all integers.
    """
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    if not tensors:
        raise ArgumentTypeError(
            f"{' and '.join(map(str, operands))} are numbers; expected a tensor"
        )
    first, shape = tensors[0], tuple[int, ...]()
    check_dtype(first, dtypes)
    alike = [dtype for dtype in dtypes if mixed or dtype.is_float == first.dtype.is_float]
    for operand in operands:
        if isinstance(operand, Tensor):
            check_dtype(operand, alike)
            shape = check_broadcast(shape, operand)
        elif isinstance(operand, float):
            # An activation's parameter is known here, unlike a caller's scalar.
            check_scalar(ScalarOperand(str(operand), -1, run_time_number(operand)[1]), first)
        else:
            check_scalar(operand, first)
    return first.spec.replace(shape=shape)


def pointwise(
    formula: str, *operands: Tensor | float, dtypes: Collection[DataType] = FLOAT_DTYPES
) -> Plan[Expression]:
    """Plan a formula of tensors, which broadcast, and numbers."""
    return Plan(check_operands(*operands, dtypes=dtypes), Apply(formula, operands))


def unary(
    formula: str, tensor: Tensor, *scalars: float, dtypes: Collection[DataType] = FLOAT_DTYPES
) -> Plan[Expression]:
    """Plan a formula of one tensor, with a result of the same spec."""
    return pointwise(formula, tensor, *scalars, dtypes=dtypes)


def activate(
    expression: Expression, spec: TensorSpec, activations: Sequence[Activation] | None
) -> Expression:
    """Apply activations to an expression of this spec, each through its own op's rule."""
    for activation in activations or ():
        operation, args, kwargs = resolve_activation(activation)
        working = spec.replace(dtype=DataType.FLOAT32) if spec.dtype.is_float else spec
        hole = Operand(working, f"the input of activation {operation.name}", -1, -1)
        operation.parameters.bind((hole, *args), kwargs)
        plan = operation.function(hole, *args, **kwargs)
        if not isinstance(plan.attributes, Apply) or plan.output.dtype is not working.dtype:
            raise ArgumentError(f"activation {activation!r} cannot be fused; call its op instead")
        expression = _fill(plan.attributes, hole, expression)
    return expression


def _fill(outer: Expression, hole: Operand, inner: Expression) -> Expression:
    return map_leaves(outer, lambda leaf: inner if leaf is hole else leaf)
