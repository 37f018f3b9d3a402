"""Formulas of activation functions."""

from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number, attach_pointwise, formula
from ttnn_ops.device.shared.unary import tanh
from ttnn_ops.registry.ops import unary_activation as ops

# (x - tanh(x)) / x**3 in x**2, for |x| <= 1, by `Math.precise`. Errors: 6e-8 and 1e-4.
_TANHSHRINK = {
    True: (
        *(0.3333333, -0.13333131, 0.05393503, -0.021660967),
        *(0.008220378, -0.002511648, 0.0004210671),
    ),
    False: (0.3332994, -0.13223122, 0.048074886, -0.010761533),
}

attach_pointwise(ops.swish, ops.relu_min, ops.hardtanh)


@formula(ops.sigmoid, ops.sigmoid_accurate, cost=6)
def sigmoid(m: Math, x: Number) -> Number:
    small = m.exp_of_negative(-abs(x))
    return m.where(x < 0, small, 1) / (1 + small)


@formula(ops.log_sigmoid, cost=8)
def log_sigmoid(m: Math, x: Number) -> Number:
    return m.at_most(x, 0) - functions.log1p_of_fraction(m, m.exp_of_negative(-abs(x)))


@formula(ops.mish, cost=8)
def mish(m: Math, x: Number) -> Number:
    # tanh(log(1 + g)) is a ratio of quadratics in g.
    grown = m.exp(m.at_most(x, 20))
    excess = grown * (grown + 2)
    return m.at_least(x, -200) * (excess / (excess + 2))


@formula(ops.softplus, cost=10)
def softplus(m: Math, x: Number, beta: Number, threshold: Number) -> Number:
    def scaled() -> Number:
        product = m.wide(beta) * m.wide(x)
        curve = -log_sigmoid(m, -product) / m.wide(beta)
        return m.where(product > m.wide(threshold), x, m.narrow(curve))

    # The exponential would magnify the rounding of a float32 product.
    return m.rarely(~m.equal(beta, 1), scaled, m.where(x > threshold, x, -log_sigmoid(m, -x)))


@formula(ops.softsign, cost=2)
def softsign(m: Math, x: Number) -> Number:
    size = m.at_most(abs(x), 1e30)
    return m.copysign(size / (1 + size), x)


@formula(ops.softcap, cost=8)
def softcap(m: Math, x: Number, beta: Number) -> Number:
    ratio = x / beta
    near = m.fma(-x, ratio * ratio * m.polynomial(ratio * ratio, _TANHSHRINK[m.precise]), x)
    return m.where(abs(ratio) < 1, near, beta * tanh(m, ratio))


@formula(ops.tanhshrink, cost=8)
def tanhshrink(m: Math, x: Number) -> Number:
    near = x * x * x * m.polynomial(x * x, _TANHSHRINK[m.precise])
    return m.where(abs(x) < 1, near, x - tanh(m, x))


@formula(ops.relu_max, ops.relu6)
def relu_max(m: Math, x: Number, limit: Number) -> Number:
    return m.at_least(functions.minimum(m, x, limit), 0)


@formula(ops.leaky_relu)
def leaky_relu(m: Math, x: Number, slope: Number) -> Number:
    return m.where(x > 0, x, x * slope)


@formula(ops.elu, cost=6)
def elu(m: Math, x: Number, alpha: Number) -> Number:
    return m.where(x > 0, x, alpha * m.expm1(m.at_least(m.at_most(x, 0), -87)))


@formula(ops.celu, cost=8)
def celu(m: Math, x: Number, alpha: Number) -> Number:
    def curve(x: Number, alpha: Number) -> Number:
        return alpha * functions.expm1(m, m.at_most(x, 0) / alpha)

    # These would magnify the rounding of a float32 quotient, or that of a denormal one.
    unusual = (alpha < 0) | (alpha > 2.0**16)
    below = m.rarely(unusual, lambda: m.narrow(curve(m.wide(x), m.wide(alpha))), curve(x, alpha))
    return m.where(x > 0, x, below)


@formula(ops.selu, cost=6)
def selu(m: Math, x: Number, scale: Number, alpha: Number) -> Number:
    return scale * elu(m, x, alpha)


@formula(ops.xielu, cost=14, wide=True)
def xielu(m: Math, x: Number, above: Number, below: Number) -> Number:
    curve = m.expm1(m.at_least(m.at_most(x, -1e-6), -87))
    return m.where(x > 0, x * (above * x + 0.5), below * curve + (0.5 - below) * x)


@formula(ops.hardsigmoid)
def hardsigmoid(m: Math, x: Number) -> Number:
    return m.at_most(m.at_least(x + 3, 0), 6) * (1 / 6)


@formula(ops.hardswish)
def hardswish(m: Math, x: Number) -> Number:
    return m.at_least(x, -3) * hardsigmoid(m, x)


@formula(ops.hardmish)
def hardmish(m: Math, x: Number) -> Number:
    # 2.8 is added in two parts, since the sum may cancel.
    shifted = (x + 2.799999952316284) + 4.768371564e-08
    return m.at_least(x, -3) * (m.at_most(m.at_least(shifted, 0), 5) * 0.2)


@formula(ops.hardshrink)
def hardshrink(m: Math, x: Number, radius: Number) -> Number:
    return m.where(abs(x) <= radius, 0, x)


@formula(ops.softshrink)
def softshrink(m: Math, x: Number, radius: Number) -> Number:
    return m.where(abs(x) <= radius, 0, x - radius * functions.sign(m, x))


@formula(ops.threshold)
def threshold(m: Math, x: Number, limit: Number, value: Number) -> Number:
    return m.where(x <= limit, value, x)


@formula(ops.heaviside)
def heaviside(m: Math, x: Number, value: Number) -> Number:
    return m.where(m.equal(x, 0), value, m.like(x, x > 0))
