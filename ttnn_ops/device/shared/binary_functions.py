"""Formulas of powers, logarithms and gates of two operands."""

import math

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


def _integer_power(m: Math, base: Number, exponent: Number) -> Number:
    def square_and_multiply(rest: Number, factor: Number, total: Number) -> list[Number]:
        return [rest >> 1, factor * factor, m.where(m.equal(rest & 1, 1), total * factor, total)]

    # Of a negative exponent only the parity matters: all bases but 1 and -1 give 0.
    count = m.where(exponent < 0, exponent & 1, exponent)
    result = m.iterate(square_and_multiply, count, base, m.like(base, 1))[2]
    return m.where((exponent < 0) & ~m.equal(abs(base), 1), 0, result)


def _float_power(m: Math, base: Number, exponent: Number) -> Number:
    size = m.narrow(m.exp(m.wide(exponent) * m.log(m.wide(abs(base)))))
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


@formula(ops.ldexp, ops.ldexp_, cost=12, wide=True)
def ldexp(m: Math, a: Number, b: Number) -> Number:
    # The bound changes no float32 result, and keeps a zero from meeting an overflow.
    bounded = m.where(abs(b) < math.inf, m.at_most(m.at_least(b, -300), 300), b)
    return a * m.exp(bounded * math.log(2))


def _add_logs(m: Math, a: Number, b: Number, unit: float) -> Number:
    # Equal infinities have no difference.
    gap = m.where(m.equal(a, b), 0, abs(a - b))
    return m.at_least(a, b) + functions.log1p(m, m.exp_of_negative(gap * -unit)) / unit


@formula(ops.logaddexp, ops.logaddexp_, cost=28, wide=True)
def logaddexp(m: Math, a: Number, b: Number) -> Number:
    return _add_logs(m, a, b, 1)


@formula(ops.logaddexp2, ops.logaddexp2_, cost=28, wide=True)
def logaddexp2(m: Math, a: Number, b: Number) -> Number:
    return _add_logs(m, a, b, math.log(2))


@formula(ops.xlogy, cost=7)
def xlogy(m: Math, a: Number, b: Number) -> Number:
    return m.where(m.equal(a, 0) & ~m.is_nan(b), 0, a * m.log(b))


@formula(ops.hypot, cost=6, wide=True)
def hypot(m: Math, a: Number, b: Number) -> Number:
    infinite = m.equal(abs(a), math.inf) | m.equal(abs(b), math.inf)
    return m.where(infinite, math.inf, m.sqrt(a * a + b * b))


@formula(ops.atan2, cost=16, wide=True)
def atan2(m: Math, a: Number, b: Number) -> Number:
    return functions.atan2(m, a, b)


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
