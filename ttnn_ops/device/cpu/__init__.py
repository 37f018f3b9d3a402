"""The CPU back end: kernels written in Python and compiled through LLVM."""

import importlib
import pkgutil

from ttnn_ops.device.cpu import kernels
from ttnn_ops.device.cpu.backend import CpuBackend

BACKEND = CpuBackend()

for _module in pkgutil.iter_modules(kernels.__path__):
    importlib.import_module(f"{kernels.__name__}.{_module.name}")
