"""Formulas of signs, rounding, bounds and tests."""

import math

from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number, attach_pointwise, formula
from ttnn_ops.registry.ops import unary_exact as ops

attach_pointwise(ops.eqz, ops.nez, ops.gtz, ops.gez, ops.ltz, ops.lez)
attach_pointwise(ops.logical_not, ops.logical_not_)


@formula(ops.abs)
def absolute(m: Math, x: Number) -> Number:
    return abs(x)


@formula(ops.neg)
def negate(m: Math, x: Number) -> Number:
    return -x


@formula(ops.sign)
def sign(m: Math, x: Number) -> Number:
    return functions.sign(m, x)


@formula(ops.identity, exact=True)
def identity(m: Math, x: Number) -> Number:
    return x


@formula(ops.fill, exact=True)
def fill(m: Math, x: Number, value: Number) -> Number:
    return value


@formula(ops.floor)
def floor(m: Math, x: Number) -> Number:
    return m.floor(x) if m.is_float(x) else x


@formula(ops.ceil)
def ceil(m: Math, x: Number) -> Number:
    return -floor(m, -x)


@formula(ops.trunc)
def trunc(m: Math, x: Number) -> Number:
    return m.trunc(x) if m.is_float(x) else x


@formula(ops.frac)
def frac(m: Math, x: Number) -> Number:
    return x - m.trunc(x)


@formula(ops.round)
def nearest(m: Math, x: Number) -> Number:
    return m.nearest(x) if m.is_float(x) else x


@formula(cost=6, wide=True)
def nearest_fraction(m: Math, x: Number, *factors: Number) -> Number:
    scale = math.prod(factors)
    return m.nearest(x * scale) / scale


@formula(cost=6, wide=True)
def nearest_multiple(m: Math, x: Number, *factors: Number) -> Number:
    scale = math.prod(factors)
    return m.nearest(x / scale) * scale


@formula(ops.clamp, ops.clip)
def clamp(m: Math, x: Number, low: Number, high: Number) -> Number:
    return functions.minimum(m, functions.maximum(m, x, low), high)


@formula(ops.isnan)
def isnan(m: Math, x: Number) -> Number:
    return m.like(x, m.is_nan(x))


@formula(ops.isposinf)
def isposinf(m: Math, x: Number) -> Number:
    return m.like(x, m.equal(x, math.inf) if m.is_float(x) else 0)


@formula(ops.isneginf)
def isneginf(m: Math, x: Number) -> Number:
    return isposinf(m, -x)


@formula(ops.isinf)
def isinf(m: Math, x: Number) -> Number:
    return isposinf(m, abs(x))


@formula(ops.isfinite)
def isfinite(m: Math, x: Number) -> Number:
    return m.like(x, abs(x) < math.inf if m.is_float(x) else 1)


@formula(ops.signbit)
def signbit(m: Math, x: Number) -> Number:
    return m.like(x, (m.bits(x) if m.is_float(x) else x) < 0)


@formula(ops.bitwise_not)
def bitwise_not(m: Math, x: Number) -> Number:
    return ~x
