"""Stage 2: one formula, which every back end with the pointwise primitive compiles."""

from squared_relu import ops
from ttnn_ops.device.formula import Math, Number, formula


@formula(ops.squared_relu)
def squared_relu(m: Math, x: Number) -> Number:
    positive = m.at_least(x, 0)
    return positive * positive
