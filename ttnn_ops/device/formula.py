"""Pointwise formulas: written once, against an arithmetic that each back end supplies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.plan import Decline, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

#: A back end's float32 or int64 value. It has Python's arithmetic and ordering operators, and
#: mixes with Python numbers.
Number = Any
Function = TypeVar("Function", bound=Callable[..., Number])


class Math(Protocol):
    """The functions that a formula may use."""

    def where(self, condition: Number, chosen: Number, other: Number) -> Number: ...

    def at_least(self, x: Number, low: Number) -> Number:
        """Return ``max(x, low)``, and NaN for a NaN `x`."""

    def at_most(self, x: Number, high: Number) -> Number:
        """Return ``min(x, high)``, and NaN for a NaN `x`."""

    def copysign(self, size: Number, sign: Number) -> Number: ...

    def exp(self, x: Number) -> Number: ...

    def exp_of_negative(self, x: Number) -> Number:
        """Return ``exp(x)`` for `x` up to 0."""

    def expm1(self, x: Number) -> Number:
        """Return ``exp(x) - 1`` for `x` within ±87."""

    def normal_tail(self, x: Number) -> Number:
        """Return the standard normal's probability above `x`, for `x` from 0 to 14.5."""


@dataclass(frozen=True)
class Formula:
    function: Callable[..., Number]
    #: Time per element, relative to an addition. It decides when threads pay off.
    cost: int


FORMULAS: dict[str, Formula] = {}


def formula(*ops: Op[..., Any], cost: int = 1) -> Callable[[Function], Function]:
    """Register a formula under its function's name, and give some ops the pointwise kernel."""

    def register(function: Function) -> Function:
        FORMULAS[function.__name__] = Formula(function, cost)
        for operation in ops:
            operation.kernel(EVERY_BACKEND)(_pointwise)
        return function

    return register


def _pointwise(plan: Plan[Expression], program: Program) -> None:
    program.pointwise(program.write(), plan.attributes)


def formulas_in(expression: Expression) -> list[Formula]:
    """Return an expression's formulas, outermost first, or decline if one has none yet."""
    if not isinstance(expression, Apply):
        return []
    if expression.formula not in FORMULAS:
        raise Decline(f"{expression.formula} has no formula")
    inner = [each for argument in expression.arguments for each in formulas_in(argument)]
    return [FORMULAS[expression.formula], *inner]


def evaluate(
    expression: Expression, leaf: Callable[[Any], Number], math: Math, last: Math
) -> Number:
    """Compute an expression. Its outermost formula uses `last`, which may be less precise."""
    if not isinstance(expression, Apply):
        return leaf(expression)
    arguments = [evaluate(argument, leaf, math, math) for argument in expression.arguments]
    return FORMULAS[expression.formula].function(last, *arguments)
