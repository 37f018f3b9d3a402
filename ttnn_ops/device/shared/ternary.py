"""Formulas of ternary ops."""

import math

from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.registry.ops import ternary as ops


@formula(ops.where, exact=True)
def where(m: Math, predicate: Number, chosen: Number, other: Number) -> Number:
    return m.where(m.equal(predicate, 0), other, chosen)


@formula(ops.mac)
def mac(m: Math, a: Number, b: Number, c: Number) -> Number:
    return functions.multiply_add(m, a, b, c)


@formula(ops.addcmul)
def addcmul(m: Math, a: Number, b: Number, c: Number, value: Number) -> Number:
    if not m.is_float(a):
        return a + value * (b * c)

    def scaled() -> Number:
        return m.narrow(m.wide(a) + m.wide(value) * (m.wide(b) * m.wide(c)))

    return m.rarely(~m.equal(value, 1), scaled, m.fma(b, c, a))


def _is_ordinary(total: Number, term: Number) -> Number:
    """Whether a sum is finite, and has not cancelled nearly all the digits of a term."""
    return (abs(total) < math.inf) & (abs(total) >= abs(term) * 2.0**-20)


@formula(ops.addcdiv, cost=3)
def addcdiv(m: Math, a: Number, b: Number, c: Number, value: Number) -> Number:
    def wide() -> Number:
        return m.narrow(m.wide(a) + m.wide(value) * m.wide(b) / m.wide(c))

    # The sum may cancel, so what the quotient rounded away is added too.
    quotient = b / c
    total = (a + quotient) + m.fma(-quotient, c, b) / c
    usual = m.equal(value, 1) & _is_ordinary(total, a) & (abs(b) > 2.0**-100)
    return m.rarely(~usual, wide, total)


@formula(ops.lerp, cost=2)
def lerp(m: Math, start: Number, end: Number, weight: Number) -> Number:
    # Each half starts from its own end, so that weights of 0 and 1 give the ends exactly.
    early = weight < 0.5
    base = m.where(early, start, end)

    def wide() -> Number:
        share = m.where(early, m.wide(weight), m.wide(weight) - 1)
        return m.narrow(m.wide(base) + share * (m.wide(end) - m.wide(start)))

    # The sum may cancel, so what the span rounded away is added too.
    span, share = end - start, m.where(early, weight, weight - 1)
    lost = (end - (span - (span - end))) - (start + (span - end))
    total = m.fma(share, lost, m.fma(share, span, base))
    return m.rarely(~(_is_ordinary(total, base) & (weight < 2.0**24)), wide, total)


@formula(ops.snake_beta, cost=16)
def snake_beta(m: Math, x: Number, alpha: Number, beta: Number) -> Number:
    # The ripple may cancel the input, so a bfloat16 result too needs all its digits.
    ripple = m.wide(functions.sine(m, *functions.reduce_angle(m, alpha * x), precise=True))
    return m.narrow(m.wide(x) + ripple * ripple / m.wide(beta))
