"""The op takes the unary family's grids."""

from squared_relu import ops
from sweeps.grids.unary import sweep_unary

sweep_unary(ops.squared_relu)
