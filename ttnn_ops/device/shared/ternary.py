"""Formulas of ternary ops."""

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


@formula(ops.addcdiv, cost=5, wide=True)
def addcdiv(m: Math, a: Number, b: Number, c: Number, value: Number) -> Number:
    return a + value * b / c


@formula(ops.lerp, cost=3, wide=True)
def lerp(m: Math, start: Number, end: Number, weight: Number) -> Number:
    span = end - start
    return m.where(weight < 0.5, start + weight * span, end - (1 - weight) * span)


@formula(ops.snake_beta, cost=16)
def snake_beta(m: Math, x: Number, alpha: Number, beta: Number) -> Number:
    # The ripple may cancel the input, so a bfloat16 result too needs all its digits.
    ripple = m.wide(functions.sine(m, *functions.reduce_angle(m, alpha * x), precise=True))
    return m.narrow(m.wide(x) + ripple * ripple / m.wide(beta))
