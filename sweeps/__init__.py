"""Sweeps: grids of calls that each op must get right, and the runner that checks them."""

from sweeps.grid import Arguments, call, refuses, sweep, timed
from sweeps.inputs import Input

__all__ = ["Arguments", "Input", "call", "refuses", "sweep", "timed"]
