"""Pointwise work as a tree of named formulas. It is the attribute of every pointwise plan."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ttnn_ops.core.activation import Activation, resolve_activation
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.plan import Operand, Plan


@dataclass(frozen=True)
class Apply:
    """A formula applied to tensors, numbers and other expressions."""

    formula: str
    arguments: tuple[Any, ...]


#: An `Apply`, or a leaf: a tensor or a number.
Expression = Any


def map_leaves(expression: Expression, function: Callable[[Any], Any]) -> Expression:
    if not isinstance(expression, Apply):
        return function(expression)
    return Apply(expression.formula, tuple(map_leaves(a, function) for a in expression.arguments))


def unary(
    formula: str, tensor: Tensor, *scalars: float, dtypes: Collection[DataType] = FLOAT_DTYPES
) -> Plan[Expression]:
    """Plan a formula of one tensor, with a result of the same spec."""
    check_dtype(tensor, dtypes)
    return Plan(tensor.spec, Apply(formula, (tensor, *scalars)))


def activate(
    expression: Expression, spec: TensorSpec, activations: Sequence[Activation] | None
) -> Expression:
    """Apply activations to an expression of this spec, each through its own op's rule."""
    for activation in activations or ():
        operation, args, kwargs = resolve_activation(activation)
        hole = Operand(spec, f"the input of activation {operation.name}", -1, -1)
        operation.parameters.bind((hole, *args), kwargs)
        expression = _fill(operation.function(hole, *args, **kwargs).attributes, hole, expression)
    return expression


def _fill(outer: Expression, hole: Operand, inner: Expression) -> Expression:
    return map_leaves(outer, lambda leaf: inner if leaf is hole else leaf)
