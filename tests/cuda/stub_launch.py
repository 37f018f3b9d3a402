"""Launch one kernel through Triton's real launcher into the stub driver, and print what arrives."""

import contextlib
import ctypes
import json
import struct
import sys
from types import SimpleNamespace

import torch
from triton.backends.nvidia.driver import CudaDriver
from triton.runtime import driver

from ttnn_ops import DataType
from ttnn_ops.device.backends import load_backend
from ttnn_ops.device.cuda.executable import Step
from ttnn_ops.device.cuda.hardware import Gpu
from ttnn_ops.device.cuda.program import CudaProgram
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.plan import ScalarOperand

stub = ctypes.CDLL(sys.argv[1])
torch.cuda.get_device_capability = lambda device: (9, 0)
torch.cuda.device = contextlib.nullcontext
active = CudaDriver()
active.get_current_device, active.get_current_stream = lambda: 0, lambda device: 77
driver.set_active(active)

load_backend("cuda")
program = CudaProgram(3, [], interpreted=False)
target, source = (
    View.dense(0, DataType.FLOAT32, [5000]),
    View.dense(1, DataType.BFLOAT16, [5000], 8),
)
program.pointwise(target, Apply("add", (source, ScalarOperand("other", 2, whole=False))))
(launch,) = program.launches
ctypes.c_long.in_dll(stub, "count").value = count = len(launch.arguments)
Step(launch, Gpu(0)).start([SimpleNamespace(address=1 << 40), SimpleNamespace(address=4096), 0.1])

found = {name: ctypes.c_long.in_dll(stub, name).value for name in ("grid", "block", "stream")}
words = bytes((ctypes.c_long * count).in_dll(stub, "arguments"))
kinds = "".join("d" if each.kind == "float64" else "q" for each in launch.kernel.parameters)
print(json.dumps(found | {"arguments": struct.unpack(kinds, words)}))
