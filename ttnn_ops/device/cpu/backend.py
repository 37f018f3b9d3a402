"""The CPU back end."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.device import Backend, Executable
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.device.cpu import allocator
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.target import Target, host_target


def lower(kernel: Callable[[Any, Any], None], plan: Any, count: int, target: Target) -> CpuProgram:
    program = CpuProgram(count, plan.outputs, target)
    if any(spec.volume for spec in plan.outputs):
        kernel(plan, program)
        program.finish()
    return program


class CpuBackend(Backend):
    name = CPU
    has_primitives = has_one_memory = True

    def upload(self, stored: torch.Tensor, spec: TensorSpec) -> Buffer:
        buffer = allocator.PooledBuffer(allocator.size_class(spec.nbytes))
        buffer.read(spec.nbytes).copy_(stored)
        return buffer

    def build(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> Executable:
        return lower(kernel, plan, operand_count, host_target()).link()

    def release_cached_memory(self) -> None:
        allocator.release_cached_memory()
