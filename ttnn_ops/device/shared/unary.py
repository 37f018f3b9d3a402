"""Formulas of unary ops."""

import math

from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.registry.ops import unary as ops


@formula(ops.exp, cost=4)
def exp(m: Math, x: Number) -> Number:
    return m.exp(x)


@formula(ops.tanh, cost=6)
def tanh(m: Math, x: Number) -> Number:
    grown = m.expm1(2 * m.at_most(abs(x), 10))
    return m.copysign(grown / (grown + 2), x)


@formula(ops.relu)
def relu(m: Math, x: Number) -> Number:
    return m.at_least(x, 0)


def _times_sigmoid(m: Math, x: Number, gate: Number) -> Number:
    # exp(-|gate|) cannot overflow, and the bound keeps minus infinity from meeting a zero.
    small = m.exp_of_negative(-abs(gate))
    return m.where(gate < 0, m.at_least(x, -200) * small, x) / (1 + small)


@formula(ops.silu, cost=6)
def silu(m: Math, x: Number) -> Number:
    return _times_sigmoid(m, x, x)


@formula(ops.gelu, cost=8)
def gelu(m: Math, x: Number) -> Number:
    size = m.at_most(abs(x), 14.5)
    return m.at_least(x, 0) - size * m.normal_tail(size)


@formula(cost=8)
def gelu_tanh(m: Math, x: Number) -> Number:
    slope = 2 * math.sqrt(2 / math.pi)
    return _times_sigmoid(m, x, x * (x * x * (0.044715 * slope) + slope))
