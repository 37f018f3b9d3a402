"""Formulas of binary ops."""

from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.registry.ops import binary as ops


@formula(ops.add, ops.add_)
def add(m: Math, a: Number, b: Number) -> Number:
    return a + b


@formula(ops.subtract, ops.subtract_)
def subtract(m: Math, a: Number, b: Number) -> Number:
    return a - b


@formula(ops.multiply, ops.multiply_)
def multiply(m: Math, a: Number, b: Number) -> Number:
    return a * b


@formula(ops.rsub, ops.rsub_)
def rsub(m: Math, a: Number, b: Number) -> Number:
    return b - a


@formula(ops.divide, ops.divide_, ops.div, cost=2)
def divide(m: Math, a: Number, b: Number) -> Number:
    return a / b if m.is_float(a) else m.narrow(m.wide(a) / m.wide(b))


@formula(ops.div_no_nan, cost=2)
def div_no_nan(m: Math, a: Number, b: Number) -> Number:
    return m.where(m.equal(b, 0), 0, a / b)


def _floor_of_ratio(m: Math, a: Number, b: Number) -> Number:
    ratio = m.floor(a / b)
    # The ratio may have been rounded up to a whole number.
    return m.where(_falls_short(m.fma(-ratio, b, a), b) & (abs(ratio) <= 2.0**24), ratio - 1, ratio)


@formula(cost=6)
def trunc_divide(m: Math, a: Number, b: Number) -> Number:
    if m.is_float(a):
        return m.copysign(_floor_of_ratio(m, abs(a), abs(b)), a / b)
    # The machine traps on a divisor of 0, and on -1 under the most negative dividend.
    traps = m.equal(b, 0) | m.equal(b, -1)
    return m.where(traps, a * b, m.quotient(a, m.where(traps, 1, b)))


@formula(ops.floor_div, cost=6)
def floor_divide(m: Math, a: Number, b: Number) -> Number:
    if m.is_float(a):
        return _floor_of_ratio(m, a, b)
    return trunc_divide(m, a, b) - m.like(a, _falls_short(fmod(m, a, b), b))


@formula(ops.fmod, cost=6)
def fmod(m: Math, a: Number, b: Number) -> Number:
    if m.is_float(a):
        return functions.fmod(m, a, b)
    return m.where(m.equal(b, 0), 0, a - b * trunc_divide(m, a, b))


@formula(ops.remainder, cost=6)
def remainder(m: Math, a: Number, b: Number) -> Number:
    rest = fmod(m, a, b)
    return m.where(_falls_short(rest, b), rest + b, rest)


def _falls_short(rest: Number, divisor: Number) -> Number:
    """Whether a truncated division's remainder and its divisor have opposite signs."""
    return ((rest < 0) & (divisor > 0)) | ((rest > 0) & (divisor < 0))


@formula(ops.squared_difference, ops.squared_difference_)
def squared_difference(m: Math, a: Number, b: Number) -> Number:
    return (a - b) * (a - b)


@formula(ops.maximum)
def maximum(m: Math, a: Number, b: Number) -> Number:
    return functions.maximum(m, a, b)


@formula(ops.minimum)
def minimum(m: Math, a: Number, b: Number) -> Number:
    return functions.minimum(m, a, b)


@formula(ops.addalpha)
def addalpha(m: Math, a: Number, b: Number, alpha: Number) -> Number:
    return functions.multiply_add(m, b, alpha, a)


@formula(ops.subalpha)
def subalpha(m: Math, a: Number, b: Number, alpha: Number) -> Number:
    return functions.multiply_add(m, b, -alpha, a)
