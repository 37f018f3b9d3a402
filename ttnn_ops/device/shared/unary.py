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

# Minimax fits, keyed by `Math.precise`.
# (tan(x) - x) / x**3 in x**2, for |x| <= 0.8. Errors: 3e-8 and 6e-5.
_TANGENT = {
    True: (0.33333105, 0.1334016, 0.05329796, 0.024835858, 0.0024681701, 0.009771242),
    False: (0.3351944, 0.11654641, 0.09425823),
}
# (asin(x) - x) / x**3 in x**2, for |x| <= 0.5. Errors: 5e-9 and 4e-5.
_ARCSINE = {
    True: (0.16666752, 0.074953094, 0.04546915, 0.024184778, 0.042158306),
    False: (0.16505776, 0.09429866),
}
# (erf(x) - x) / x in x**2, for |x| <= 1. Errors: 4e-8 and 3e-5.
_ERF = {
    True: (0.12837912, -0.37612325, 0.11280175, -0.026711227, 0.004917484, -0.00056312163),
    False: (0.12834747, -0.37513697, 0.1078345, -0.01836793),
}
# log2(erfc(x)) for x from 1 to 4. Errors in erf: 2e-8 and 3e-5.
_ERF_TAIL = {
    True: (-0.003854467, -1.6121229, -0.94422805, -0.12787202, 0.0213203, -0.0016597055),
    False: (-0.13776164, -1.2645632, -1.2663352),
}
# erfc(x) exp(x**2) (1 + 2 x) - 1 in (x - 2) / (x + 2), for x up to 10.1. Errors: 2e-8 and 5e-5.
_ERFC = {
    True: (
        *(0.2769784, -0.09276384, -0.16603142, 0.16405372, -0.05420538),
        *(-0.008054561, 0.008636892, 0.0013089314, -0.0012365403, -0.00040228115),
    ),
    False: (0.2770152, -0.09314114, -0.16708024, 0.16717254, -0.04866089, -0.0127083175),
}
# log2 of the standard normal's probability above x, for x up to 13.2. The first is within 8e-8 and
# 0.4% of that probability. The second is within 4e-4 of it, or where that is less, 6e-8 and 3%.
_NORMAL_TAIL = {
    True: (
        *(-1, -1.1511122, -0.45913383, -0.05274737, 0.007441263, -0.00042169538),
        *(-7.6815115e-05, 2.003081e-05, -1.9787483e-06, 9.440347e-08, -1.7885019e-09),
    ),
    False: (-1, -1.1471444, -0.46890628, -0.045222618, 0.0052262032, -0.0003259994, 8.153411e-06),
}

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


@formula(ops.gelu, cost=6)
def gelu(m: Math, x: Number) -> Number:
    size = m.at_most(abs(x), 13.2)
    tail = functions.exp2(m, m.polynomial(size, _NORMAL_TAIL[m.precise]))
    return m.fma(-size, tail, m.at_least(x, 0))


@formula(cost=8)
def gelu_tanh(m: Math, x: Number) -> Number:
    slope = 2 * math.sqrt(2 / math.pi)
    return times_sigmoid(m, x, x * (x * x * (0.044715 * slope) + slope))


@formula(ops.exp2, cost=3)
def exp2(m: Math, x: Number) -> Number:
    return functions.exp2(m, x)


@formula(ops.expm1, cost=8)
def expm1(m: Math, x: Number) -> Number:
    return functions.expm1(m, x)


@formula(ops.log, cost=6)
def log(m: Math, x: Number) -> Number:
    return m.log(x)


@formula(ops.log2, cost=6)
def log2(m: Math, x: Number) -> Number:
    return functions.log(m, x, 2)


@formula(ops.log10, cost=6)
def log10(m: Math, x: Number) -> Number:
    return functions.log(m, x, 10)


@formula(ops.log1p, cost=8)
def log1p(m: Math, x: Number) -> Number:
    return functions.log1p(m, x)


@formula(ops.logit, cost=10)
def logit(m: Math, x: Number) -> Number:
    small = m.at_most(x, 1 - x)
    usual = functions.log1p(m, m.fma(small, -2, 1) / small)
    return m.copysign(m.rarely(abs(small) < functions.TINY, lambda: m.log(small), usual), x - 0.5)


@formula(cost=16, wide=True)
def clamped_logit(m: Math, x: Number, eps: Number) -> Number:
    bounded = m.where(x < eps, eps, m.at_most(x, 1 - eps))
    return m.log(bounded / (1 - bounded))


@formula(ops.sqrt, cost=2)
def sqrt(m: Math, x: Number) -> Number:
    return m.sqrt(x)


@formula(ops.rsqrt, cost=3)
def rsqrt(m: Math, x: Number) -> Number:
    return 1 / m.sqrt(x)


@formula(ops.cbrt, cost=12)
def cbrt(m: Math, x: Number) -> Number:
    size = abs(x)
    n, f = functions.split_power(m, size)
    logarithm = m.fma(functions.log_near_one(m, f, functions.LOG[False]), functions.LOG2_E, n)
    root = functions.exp2(m, logarithm * (1 / 3), functions.EXP2[False])
    if m.precise:
        # A step of Newton's method doubles the digits. Zero and infinity make NaN of it.
        step = size / (root * root) - root
        root = m.where(m.is_nan(step), root, m.fma(step, 1 / 3, root))
    return m.copysign(root, x)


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


@formula(ops.sin, cost=6)
def sin(m: Math, x: Number) -> Number:
    return m.where(m.equal(x, 0), x, functions.sine(m, *functions.reduce_angle(m, x), m.precise))


@formula(ops.cos, cost=6)
def cos(m: Math, x: Number) -> Number:
    angle, quadrant = functions.reduce_angle(m, x)
    return functions.sine(m, angle, quadrant + 1, m.precise)


@formula(ops.tan, cost=8)
def tan(m: Math, x: Number) -> Number:
    angle, quadrant = functions.reduce_angle(m, x)
    tangent = functions.odd_polynomial(m, angle, _TANGENT[m.precise])
    return m.where(m.equal(x, 0), x, m.where(quadrant << 31 < 0, -1 / tangent, tangent))


def _small_arcsine(m: Math, x: Number) -> Number:
    """Return ``asin(|x|)`` up to a half, and ``acos(|x|) / 2`` beyond."""
    far = abs(x) > 0.5
    square = m.where(far, m.fma(abs(x), -0.5, 0.5), x * x)
    sine = m.where(far, m.sqrt(square), abs(x))
    return m.fma(sine, square * m.polynomial(square, _ARCSINE[m.precise]), sine)


@formula(ops.asin, cost=6)
def asin(m: Math, x: Number) -> Number:
    angle = _small_arcsine(m, x)
    return m.copysign(m.where(abs(x) > 0.5, m.fma(angle, -2, math.pi / 2), angle), x)


@formula(ops.acos, cost=6)
def acos(m: Math, x: Number) -> Number:
    angle = m.copysign(_small_arcsine(m, x), x)
    far = m.fma(angle, 2, m.where(x < 0, math.pi, m.like(x, 0)))
    return m.where(abs(x) > 0.5, far, math.pi / 2 - angle)


@formula(ops.atan, cost=6)
def atan(m: Math, x: Number) -> Number:
    size = abs(x)
    return m.copysign(functions.arctangent(m, m.at_most(1 / size, size), size > 1), x)


def _or_half_exp(m: Math, size: Number, usual: Number) -> Number:
    """Return `usual`, or ``exp(size) / 2`` where the exponential itself is close to overflow."""
    return m.rarely(size > 87, lambda: m.exp(size - 64) * (math.exp(64) / 2), usual)


@formula(ops.sinh, cost=6)
def sinh(m: Math, x: Number) -> Number:
    grown = m.expm1(abs(x))
    return m.copysign(_or_half_exp(m, abs(x), (grown + grown / (grown + 1)) * 0.5), x)


@formula(ops.cosh, cost=6)
def cosh(m: Math, x: Number) -> Number:
    grown = m.expm1(abs(x)) + 1
    return _or_half_exp(m, abs(x), m.fma(grown, 0.5, 0.5 / grown))


def _or_log_of_double(m: Math, x: Number, usual: Number) -> Number:
    """Return `usual`, or ``log(2 x)`` where the square of `x` is close to overflow."""
    return m.rarely(x > 2.0**60, lambda: m.log(x) + math.log(2), usual)


@formula(ops.asinh, cost=14)
def asinh(m: Math, x: Number) -> Number:
    size = abs(x)
    excess = m.fma(size, size / (1 + m.sqrt(m.fma(x, x, 1))), size)
    return m.copysign(_or_log_of_double(m, size, functions.log1p(m, excess)), x)


@formula(ops.acosh, cost=12)
def acosh(m: Math, x: Number) -> Number:
    excess = m.where(x < 1, math.nan, (x - 1) + m.sqrt(m.fma(x, x, -1)))
    return _or_log_of_double(m, x, functions.log1p(m, excess))


@formula(ops.atanh, cost=10)
def atanh(m: Math, x: Number) -> Number:
    return m.copysign(0.5 * functions.log1p(m, 2 * abs(x) / (1 - abs(x))), x)


@formula(ops.deg2rad)
def deg2rad(m: Math, x: Number) -> Number:
    return x * (math.pi / 180)


@formula(ops.rad2deg)
def rad2deg(m: Math, x: Number) -> Number:
    return x * (180 / math.pi)


@formula(ops.erf, cost=8)
def erf(m: Math, x: Number) -> Number:
    tail = functions.exp2(m, m.polynomial(m.at_most(abs(x), 4), _ERF_TAIL[m.precise]))
    near = m.fma(x, m.polynomial(x * x, _ERF[m.precise]), x)
    return m.where(abs(x) < 1, near, m.copysign(1 - tail, x))


@formula(ops.erfc, cost=10)
def erfc(m: Math, x: Number) -> Number:
    size = m.at_most(abs(x), 10.25)
    square = size * size
    excess = m.polynomial((size - 2) / (size + 2), _ERFC[m.precise])
    if m.precise:
        # The exponential would magnify what the square rounded away.
        excess = m.fma(m.fma(-size, size, square), 1 + excess, excess)
    share = m.exp_of_negative(-square) / m.fma(size, 2, 1)
    tail = m.fma(share, excess, share)
    return m.where(x < 0, 2 - tail, tail)
