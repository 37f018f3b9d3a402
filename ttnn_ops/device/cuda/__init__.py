"""The CUDA back end: kernels written in Python that emit Triton source.

Triton itself is imported only when a device is opened or a kernel is compiled.
"""

import importlib
import pkgutil

from ttnn_ops.device.cuda import kernels
from ttnn_ops.device.cuda.backend import CudaBackend

BACKEND = CudaBackend()

for _module in pkgutil.iter_modules(kernels.__path__):
    importlib.import_module(f"{kernels.__name__}.{_module.name}")
