"""Formulas of unary ops."""

import math

from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number, attach_pointwise, formula
from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.ops import unary as ops
from ttnn_ops.registry.pairs import Pair
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

# (erf(x) - x) / x in x**2, for |x| <= 1.
_ERF = [
    2 / math.sqrt(math.pi) * (-1) ** n / (math.factorial(n) * (2 * n + 1)) - (n == 0)
    for n in range(11)
]

attach_pointwise(ops.unary_chain, ops.rpow, ops.rdiv)


@formula(ops.exp, cost=4)
def exp(m: Math, x: Number) -> Number:
    return m.exp(x)


@formula(ops.tanh, cost=6)
def tanh(m: Math, x: Number) -> Number:
    grown = m.expm1(2 * m.at_most(abs(x), 20))
    return m.copysign(grown / (grown + 2), x)


@formula(ops.relu)
def relu(m: Math, x: Number) -> Number:
    return m.at_least(x, 0)


def times_sigmoid(m: Math, x: Number, gate: Number) -> Number:
    # exp(-|gate|) cannot overflow, and the bound keeps minus infinity from meeting a zero.
    small = m.exp_of_negative(-abs(gate))
    return m.where(gate < 0, m.at_least(x, -200) * small, x) / (1 + small)


@formula(ops.silu, cost=6)
def silu(m: Math, x: Number) -> Number:
    return times_sigmoid(m, x, x)


@formula(ops.gelu, cost=8)
def gelu(m: Math, x: Number) -> Number:
    size = m.at_most(abs(x), 14.5)
    return m.at_least(x, 0) - size * m.normal_tail(size)


@formula(cost=8)
def gelu_tanh(m: Math, x: Number) -> Number:
    slope = 2 * math.sqrt(2 / math.pi)
    return times_sigmoid(m, x, x * (x * x * (0.044715 * slope) + slope))


@formula(ops.exp2, cost=10, wide=True)
def exp2(m: Math, x: Number) -> Number:
    return m.exp(x * math.log(2))


@formula(ops.expm1, cost=8)
def expm1(m: Math, x: Number) -> Number:
    return functions.expm1(m, x)


@formula(ops.log, cost=6)
def log(m: Math, x: Number) -> Number:
    return m.log(x)


@formula(ops.log2, cost=14, wide=True)
def log2(m: Math, x: Number) -> Number:
    return m.log(x) * (1 / math.log(2))


@formula(ops.log10, cost=14, wide=True)
def log10(m: Math, x: Number) -> Number:
    return m.log(x) * (1 / math.log(10))


@formula(ops.log1p, cost=8)
def log1p(m: Math, x: Number) -> Number:
    return functions.log1p(m, x)


@formula(ops.logit, cost=16, wide=True)
def logit(m: Math, x: Number) -> Number:
    return m.log(x / (1 - x))


@formula(cost=16, wide=True)
def clamped_logit(m: Math, x: Number, eps: Number) -> Number:
    return logit(m, m.where(x < eps, eps, m.at_most(x, 1 - eps)))


@formula(ops.sqrt, cost=2)
def sqrt(m: Math, x: Number) -> Number:
    return m.sqrt(x)


@formula(ops.rsqrt, cost=3)
def rsqrt(m: Math, x: Number) -> Number:
    return 1 / m.sqrt(x)


@formula(ops.cbrt, cost=24, wide=True)
def cbrt(m: Math, x: Number) -> Number:
    return m.copysign(m.exp(m.log(abs(x)) * (1 / 3)), x)


@formula(ops.square)
def square(m: Math, x: Number) -> Number:
    return x * x


@formula(cost=2)
def reciprocal(m: Math, x: Number) -> Number:
    return 1 / x


@formula(cost=5, wide=True)
def over_norm(m: Math, part: Number, other: Number) -> Number:
    return part / (part * part + other * other)


@ops.reciprocal.kernel(EVERY_BACKEND)
def real_or_complex_reciprocal(plan: Plan[Expression] | MultiPlan[Pair], program: Program) -> None:
    if isinstance(plan, Plan):
        program.pointwise(program.write(), plan.attributes)
        return
    real, imaginary = plan.attributes
    program.pointwise(program.write(0), Apply("over_norm", (real, imaginary)))
    program.pointwise(program.write(1), Apply("negate", (Apply("over_norm", (imaginary, real)),)))


@formula(ops.sin, cost=10)
def sin(m: Math, x: Number) -> Number:
    angle, quadrant = functions.reduce_angle(m, x)
    return functions.sine(m, m.narrow(angle), quadrant)


@formula(ops.cos, cost=10)
def cos(m: Math, x: Number) -> Number:
    angle, quadrant = functions.reduce_angle(m, x)
    return functions.sine(m, m.narrow(angle), quadrant + 1)


@formula(ops.tan, cost=20)
def tan(m: Math, x: Number) -> Number:
    angle, quadrant = functions.reduce_angle(m, x)
    return m.narrow(functions.sine(m, angle, quadrant) / functions.sine(m, angle, quadrant + 1))


@formula(ops.asin, cost=20, wide=True)
def asin(m: Math, x: Number) -> Number:
    return functions.atan2(m, x, m.sqrt((1 - x) * (1 + x)))


@formula(ops.acos, cost=20, wide=True)
def acos(m: Math, x: Number) -> Number:
    return functions.atan2(m, m.sqrt((1 - x) * (1 + x)), x)


@formula(ops.atan, cost=16, wide=True)
def atan(m: Math, x: Number) -> Number:
    return functions.atan2(m, x, m.like(x, 1))


@formula(ops.sinh, cost=14, wide=True)
def sinh(m: Math, x: Number) -> Number:
    grown = m.expm1(m.at_most(abs(x), 100))
    return m.copysign((grown + grown / (grown + 1)) * 0.5, x)


@formula(ops.cosh, cost=14, wide=True)
def cosh(m: Math, x: Number) -> Number:
    grown = m.exp(abs(x))
    return (grown + 1 / grown) * 0.5


@formula(ops.asinh, cost=24, wide=True)
def asinh(m: Math, x: Number) -> Number:
    size = abs(x)
    excess = size + size * size / (1 + m.sqrt(1 + size * size))
    return m.copysign(functions.log1p(m, m.where(size < math.inf, excess, size)), x)


@formula(ops.acosh, cost=18, wide=True)
def acosh(m: Math, x: Number) -> Number:
    return m.where(x < 1, math.nan, m.log(x + m.sqrt((x - 1) * (x + 1))))


@formula(ops.atanh, cost=20, wide=True)
def atanh(m: Math, x: Number) -> Number:
    return m.copysign(0.5 * functions.log1p(m, 2 * abs(x) / (1 - abs(x))), x)


@formula(ops.deg2rad)
def deg2rad(m: Math, x: Number) -> Number:
    return x * (math.pi / 180)


@formula(ops.rad2deg)
def rad2deg(m: Math, x: Number) -> Number:
    return x * (180 / math.pi)


@formula(ops.erf, cost=12)
def erf(m: Math, x: Number) -> Number:
    tail = m.normal_tail(m.at_most(abs(x), 10) * math.sqrt(2))
    return m.where(abs(x) < 1, x + x * m.polynomial(x * x, _ERF), m.copysign(1 - 2 * tail, x))


@formula(ops.erfc, cost=20, wide=True)
def erfc(m: Math, x: Number) -> Number:
    tail = 2 * m.normal_tail(m.at_most(abs(x), 10.25) * math.sqrt(2))
    return m.where(x < 0, 2 - tail, tail)
