"""Sweeps: grids of calls that each op must get right, and the runner that checks them."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["DEVICE", "Arguments", "Input", "call", "refuses", "sweep", "timed"]

if TYPE_CHECKING:
    from sweeps.declare import refuses, sweep, timed
    from sweeps.grid import Arguments, call
    from sweeps.inputs import DEVICE, Input
else:
    # On first use, so that the command line can start its workers before it imports torch.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'sweeps' has no attribute {name!r}")
        modules = (
            importlib.import_module(f"sweeps.{each}") for each in ("grid", "inputs", "declare")
        )
        return next(getattr(module, name) for module in modules if hasattr(module, name))
