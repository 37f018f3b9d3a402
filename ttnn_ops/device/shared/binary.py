"""Formulas of binary ops."""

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
