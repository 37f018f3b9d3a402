"""Sweeps: grids of calls that each op must get right, and the runner that checks them."""

from sweeps.declare import refuses, sweep, timed
from sweeps.grid import Arguments, call
from sweeps.inputs import Input

__all__ = ["Arguments", "Input", "call", "refuses", "sweep", "timed"]
