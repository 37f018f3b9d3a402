"""Formulas of comparisons, logic, and functions of integers and of bits."""

import math

from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.registry.ops import binary_exact as ops


@formula(ops.eq, ops.eq_)
def eq(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, m.equal(a, b))


@formula(ops.ne, ops.ne_)
def ne(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, ~m.equal(a, b))


@formula(ops.gt, ops.gt_)
def gt(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, a > b)


@formula(ops.ge, ops.ge_)
def ge(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, a >= b)


@formula(ops.lt, ops.lt_)
def lt(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, a < b)


@formula(ops.le, ops.le_)
def le(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, a <= b)


@formula(ops.logical_and, ops.logical_and_)
def logical_and(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, ~m.equal(a, 0) & ~m.equal(b, 0))


@formula(ops.logical_or, ops.logical_or_)
def logical_or(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, ~m.equal(a, 0) | ~m.equal(b, 0))


@formula(ops.logical_xor, ops.logical_xor_)
def logical_xor(m: Math, a: Number, b: Number) -> Number:
    return m.like(a, ~m.equal(a, 0) ^ ~m.equal(b, 0))


@formula()
def nearest_bfloat16(m: Math, x: Number) -> Number:
    bits = m.bits(x)
    return m.where(m.is_nan(x), x, m.from_bits((bits + 0x7FFF + ((bits >> 16) & 1)) & -0x10000))


@formula(ops.isclose, cost=4, wide=True)
def isclose(m: Math, a: Number, b: Number, rtol: Number, atol: Number, equal_nan: Number) -> Number:
    distance = abs(a - b)
    close = m.equal(a, b) | ((distance < math.inf) & (distance <= atol + rtol * abs(b)))
    return m.like(a, close | (m.is_nan(a) & m.is_nan(b) & (equal_nan > 0)))


def _step_towards(m: Math, a: Number, b: Number, last_place: int) -> Number:
    # A zero steps away from itself on the side of the target.
    bits = m.bits(m.where(m.equal(a, 0), m.copysign(a, b), a))
    outwards = m.equal(a, 0) | ((a < b) ^ (a < 0))
    stepped = m.from_bits(m.where(outwards, bits + last_place, bits - last_place))
    return m.where(m.is_nan(a) | m.is_nan(b), math.nan, m.where(m.equal(a, b), b, stepped))


@formula(ops.nextafter, cost=2, exact=True)
def next_float32(m: Math, a: Number, b: Number) -> Number:
    return _step_towards(m, a, b, 1)


@formula(cost=2, exact=True)
def next_bfloat16(m: Math, a: Number, b: Number) -> Number:
    return _step_towards(m, a, b, 1 << 16)


@formula(ops.bitwise_and)
def bitwise_and(m: Math, a: Number, b: Number) -> Number:
    return a & b


@formula(ops.bitwise_or)
def bitwise_or(m: Math, a: Number, b: Number) -> Number:
    return a | b


@formula(ops.bitwise_xor)
def bitwise_xor(m: Math, a: Number, b: Number) -> Number:
    return a ^ b


@formula(ops.bitwise_left_shift, ops.logical_left_shift)
def left_shift(m: Math, a: Number, b: Number) -> Number:
    return m.where((b < 0) | (b > 63), 0, a << (b & 63))


@formula(ops.bitwise_right_shift)
def right_shift(m: Math, a: Number, b: Number) -> Number:
    return a >> m.where((b < 0) | (b > 63), 63, b)


@formula(ops.logical_right_shift)
def logical_right_shift(m: Math, a: Number, b: Number, mask: Number) -> Number:
    # The first step clears the sign, so that the others shift in zeros.
    halved = ((a & mask) >> 1) & (2**63 - 1)
    return m.where(m.equal(b, 0), a, right_shift(m, halved, b - 1))


@formula(ops.gcd, cost=100)
def gcd(m: Math, a: Number, b: Number) -> Number:
    def euclid(divisor: Number, dividend: Number) -> list[Number]:
        return [m.unsigned_divmod(dividend, _nonzero(m, divisor))[1], divisor]

    return m.iterate(euclid, abs(b), abs(a))[1]


@formula(ops.lcm, cost=100)
def lcm(m: Math, a: Number, b: Number) -> Number:
    return m.unsigned_divmod(abs(a), _nonzero(m, gcd(m, a, b)))[0] * abs(b)


def _nonzero(m: Math, divisor: Number) -> Number:
    return m.where(m.equal(divisor, 0), 1, divisor)
