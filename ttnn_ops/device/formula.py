"""Pointwise formulas: written once, against an arithmetic that each back end supplies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.fusion import fusible
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.plan import Decline, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

#: A back end's float32, float64 or int64 value. It has Python's arithmetic and ordering operators
#: and mixes with Python numbers. Integers and conditions also have the bitwise operators.
Number = Any
Function = TypeVar("Function", bound=Callable[..., Number])


class Math(Protocol):
    """The functions that a formula may use. Each keeps the width of its argument."""

    @property
    def precise(self) -> bool:
        """False where the result is rounded to bfloat16, so that shorter polynomials will do."""

    def is_float(self, x: Number) -> bool: ...

    def like(self, x: Number, value: Number) -> Number:
        """Return a Python number, a condition or another value in the type of `x`."""

    def wide(self, x: Number) -> Number:
        """Convert to float64."""

    def narrow(self, x: Number) -> Number:
        """Round to float32."""

    def bits(self, x: Number) -> Number:
        """Return the bits of a float32 as a signed integer."""

    def from_bits(self, bits: Number) -> Number: ...

    def equal(self, a: Number, b: Number) -> Number: ...

    def is_nan(self, x: Number) -> Number: ...

    def rarely(self, condition: Number, rare: Callable[[], Number], usual: Number) -> Number:
        """Return ``where(condition, rare(), usual)``, sparing `rare` where that is possible.

        The two may also be tuples of values.
        """

    def iterate(
        self, step: Callable[..., Sequence[Number]], counter: Number, *others: Number
    ) -> Sequence[Number]:
        """Replace some values with their `step` until the first is zero, and return them."""

    def quotient(self, a: Number, b: Number) -> Number:
        """Divide integers towards zero. `b` is not 0, and not -1."""

    def unsigned_divmod(self, a: Number, b: Number) -> tuple[Number, Number]:
        """Divide integers that are read as unsigned. `b` is not 0."""

    def floor(self, x: Number) -> Number: ...

    def trunc(self, x: Number) -> Number: ...

    def nearest(self, x: Number) -> Number:
        """Round to a whole number, with ties going to even."""

    def sqrt(self, x: Number) -> Number: ...

    def log(self, x: Number) -> Number: ...

    @property
    def fma(self) -> Callable[..., Number]:
        """The function ``a * b + c`` of floats. In float32 the product is not rounded."""

    def polynomial(self, x: Number, coefficients: Sequence[float]) -> Number:
        """Evaluate a polynomial, given lowest power first."""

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


@dataclass(frozen=True)
class Formula:
    function: Callable[..., Number]
    #: Time per element, relative to an addition. It decides when threads pay off.
    cost: int
    #: Whether floats arrive as float64. The result is rounded to float32.
    wide: bool = False
    #: Whether a denormal result must survive its rounding to bfloat16.
    exact: bool = False


FORMULAS: dict[str, Formula] = {}
#: The formulas that choose how the leaves below them are read, and whether that is as floats.
_READS_FLOATS = {"as_floats": True, "as_integers": False}


def formula(
    *ops: Op[..., Any], cost: int = 1, wide: bool = False, exact: bool = False
) -> Callable[[Function], Function]:
    """Register a formula under its function's name, and give some ops the pointwise kernel."""

    def register(function: Function) -> Function:
        FORMULAS[function.__name__] = Formula(function, cost, wide, exact)
        attach_pointwise(*ops)
        return function

    return register


def attach_pointwise(*ops: Op[..., Any]) -> None:
    """Give the pointwise kernel to ops whose plans hold an expression."""
    for operation in ops:
        operation.kernel(EVERY_BACKEND)(_pointwise)


@fusible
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


def keeps_denormals(expression: Expression) -> bool:
    return not isinstance(expression, Apply) or FORMULAS[expression.formula].exact


def evaluate(
    expression: Expression,
    leaf: Callable[[Any, bool], Number],
    floats: bool,
    math: Math,
    last: Math,
) -> Number:
    """Compute an expression. Its outermost formula uses `last`, which may be less precise.

    `leaf` reads a leaf as a float or as an integer, and `floats` says which to begin with.
    """
    if not isinstance(expression, Apply):
        return leaf(expression, floats)
    floats = _READS_FLOATS.get(expression.formula, floats)
    arguments = [evaluate(each, leaf, floats, math, math) for each in expression.arguments]
    chosen = FORMULAS[expression.formula]
    if chosen.wide and math.is_float(arguments[0]):
        return math.narrow(chosen.function(math, *map(math.wide, arguments)))
    return chosen.function(last, *arguments)


@formula(cost=0, exact=True)
def as_floats(m: Math, x: Number) -> Number:
    return x


@formula(cost=0)
def as_integers(m: Math, x: Number) -> Number:
    return x
