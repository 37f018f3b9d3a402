"""Formulas of powers, logarithms and gates of two operands."""

import math
from collections.abc import Sequence

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.device.program import Program
from ttnn_ops.device.shared.unary import gelu, silu, tanh
from ttnn_ops.device.shared.unary_activation import sigmoid
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import binary_functions as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

# Fits like `LOG`, `LOG_OF_FRACTION` and `EXP2`, for float64. Errors: 5e-12, 3e-12 and 4e-11.
_WIDE_LOG = (0.6666666564415, 0.4000033551444, 0.2853728642741, 0.2358259815344)
_WIDE_LOG_OF_FRACTION = (
    *(0.6666666635913, 0.4000005299996, 0.2856839610358),
    *(0.2230149996631, 0.1714785234567, 0.217923897063),
)
_WIDE_EXP2 = (
    *(0.6931471843442, 0.2402264051162, 0.05550502302016, 0.00961428317331),
    *(0.001341901569774, 0.0001437720741685, 2.143061578036e-05),
)


def _integer_power(m: Math, base: Number, exponent: Number) -> Number:
    def square_and_multiply(rest: Number, factor: Number, total: Number) -> list[Number]:
        return [rest >> 1, factor * factor, m.where(m.equal(rest & 1, 1), total * factor, total)]

    # Of a negative exponent only the parity matters: all bases but 1 and -1 give 0.
    count = m.where(exponent < 0, exponent & 1, exponent)
    result = m.iterate(square_and_multiply, count, base, m.like(base, 1))[2]
    return m.where((exponent < 0) & ~m.equal(abs(base), 1), 0, result)


def _positive_power(m: Math, base: Number, exponent: Number) -> Number:
    n, f = functions.split_power(m, base)
    # The exponential magnifies the logarithm's error up to 128 times.
    if m.precise:
        n, f, exponent = map(m.wide, (n, f, exponent))
    near_one = functions.log_near_one(m, f, _WIDE_LOG if m.precise else functions.LOG[True])
    logarithm = m.fma(near_one, functions.LOG2_E, n)
    return m.narrow(functions.exp2(m, exponent * logarithm, _WIDE_EXP2 if m.precise else ()))


def _float_power(m: Math, base: Number, exponent: Number) -> Number:
    size = _positive_power(m, abs(base), exponent)
    is_one = (
        m.equal(exponent, 0)
        | m.equal(base, 1)
        | (m.equal(base, -1) & m.equal(abs(exponent), math.inf))
    )
    whole = m.equal(m.trunc(exponent), exponent)
    odd = whole & ~m.equal(m.trunc(exponent * 0.5), exponent * 0.5)
    signed = m.where(odd, m.copysign(size, base), size)
    return m.where(is_one, 1, m.where((base < 0) & (base > -math.inf) & ~whole, math.nan, signed))


@formula(ops.pow, cost=12)
def power(m: Math, a: Number, b: Number) -> Number:
    if not m.is_float(a):
        return _integer_power(m, a, b)
    # Nearly every power in a model is a square.
    return m.rarely(~m.equal(b, 2), lambda: _float_power(m, a, b), a * a)


@formula(ops.ldexp, ops.ldexp_, cost=4)
def ldexp(m: Math, a: Number, b: Number) -> Number:
    def wide() -> Number:
        # The bound changes no float32 result, and keeps a zero from meeting an overflow.
        bounded = m.where(abs(b) < math.inf, m.at_most(m.at_least(b, -300), 300), b)
        return m.narrow(m.wide(a) * m.exp(m.wide(bounded) * math.log(2)))

    return m.rarely(abs(b) > 126, wide, a * functions.exp2(m, b))


def _add_logs(m: Math, a: Number, b: Number, unit: float) -> Number:
    """Add the logarithm of ``1 + exp(-gap)`` to the larger operand, which it may cancel."""
    # Equal infinities have no difference.
    larger, tie = m.at_least(a, b), m.equal(a, b)
    a, b = m.where(tie, 0, a), m.where(tie, 0, b)

    def in_full() -> Number:
        small = m.exp_of_negative(abs(m.wide(a) - m.wide(b)) * -unit)
        return m.narrow(m.wide(larger) + functions.log1p(m, small) / unit)

    powers: Sequence[float]
    logarithms: Sequence[float]
    if m.precise:
        widen, powers, logarithms = m.wide, _WIDE_EXP2, _WIDE_LOG_OF_FRACTION
    else:
        widen, powers, logarithms = m.narrow, functions.EXP2[True], functions.LOG_OF_FRACTION[True]
    small = functions.exp2(m, abs(widen(a) - widen(b)) * (-unit / math.log(2)), powers)
    term = functions.log_near_one(m, small, logarithms)
    total = m.narrow(m.fma(term, 1 / unit, widen(larger)))
    least = m.at_least(larger * -(2.0 ** (-10 if m.precise else -7)), 2.0**-100)
    return m.rarely(abs(total) < least, in_full, total)


@formula(ops.logaddexp, ops.logaddexp_, cost=16)
def logaddexp(m: Math, a: Number, b: Number) -> Number:
    return _add_logs(m, a, b, 1)


@formula(ops.logaddexp2, ops.logaddexp2_, cost=16)
def logaddexp2(m: Math, a: Number, b: Number) -> Number:
    return _add_logs(m, a, b, math.log(2))


@formula(ops.xlogy, cost=7)
def xlogy(m: Math, a: Number, b: Number) -> Number:
    return m.where(m.equal(a, 0) & ~m.is_nan(b), 0, a * m.log(b))


@formula(ops.hypot, cost=3)
def hypot(m: Math, a: Number, b: Number) -> Number:
    def wide() -> Number:
        infinite = m.equal(abs(a), math.inf) | m.equal(abs(b), math.inf)
        length = m.sqrt(m.wide(a) * m.wide(a) + m.wide(b) * m.wide(b))
        return m.where(infinite, math.inf, m.narrow(length))

    square = m.fma(a, a, b * b)
    return m.rarely(~((square > 2.0**-100) & (square < math.inf)), wide, m.sqrt(square))


@formula(ops.atan2, cost=8)
def atan2(m: Math, a: Number, b: Number) -> Number:
    steep = abs(a) > abs(b)
    low, high = m.where(steep, abs(b), abs(a)), m.where(steep, abs(a), abs(b))
    # Two zeros and two infinities have no ratio.
    ratio = m.where(m.equal(low, high), m.like(a, high > 0), low / high)
    angle = functions.arctangent(m, ratio, steep)
    return m.copysign(m.where(m.bits(b) < 0, math.pi - angle, angle), a)


@formula(ops.bias_gelu, ops.bias_gelu_, cost=9)
def bias_gelu(m: Math, a: Number, b: Number) -> Number:
    return gelu(m, a + b)


@formula(ops.polyval, cost=6, wide=True)
def polyval(m: Math, x: Number, leading: Number, *others: Number) -> Number:
    total = leading
    for coefficient in others:
        total = total * x + coefficient
    return total


@formula(ops.clamped_silu_glu, cost=14, wide=True)
def clamped_silu_glu(m: Math, gate: Number, up: Number, limit: Number) -> Number:
    return silu(m, m.at_most(gate, limit)) * m.at_most(m.at_least(up, -limit), limit)


@formula(ops.situ_glu, cost=40, wide=True)
def situ_glu(m: Math, gate: Number, up: Number, beta1: Number, beta2: Number) -> Number:
    return beta1 * tanh(m, gate / beta1) * sigmoid(m, gate) * beta2 * tanh(m, up / beta2)


@ops.prelu.kernel(EVERY_BACKEND)
@ops.outer.kernel(EVERY_BACKEND)
def reshaped(plan: Plan[ops.Reshaped], program: Program) -> None:
    name, operands, shapes = plan.attributes
    leaves = [
        program.read(operand).reshape(shape) if isinstance(operand, Tensor) else operand
        for operand, shape in zip(operands, shapes, strict=True)
    ]
    program.pointwise(program.write(), Apply(name, tuple(leaves)))
