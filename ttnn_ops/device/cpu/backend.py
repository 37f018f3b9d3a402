"""The CPU back end."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.device import Backend, Executable
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.device.cpu import allocator, transfers
from ttnn_ops.device.cpu.executable import link
from ttnn_ops.device.cpu.graph import link_graph
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.target import Target, host_target
from ttnn_ops.registry.graph import Graph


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
        buffer = allocator.size_class(spec.nbytes)()
        buffer.read(spec.nbytes).copy_(stored)
        return buffer

    def store(self, values: torch.Tensor, spec: TensorSpec) -> Buffer:
        return transfers.store(values, spec) or super().store(values, spec)

    def fetch(self, buffer: Buffer, spec: TensorSpec) -> torch.Tensor | None:
        return transfers.fetch(buffer, spec)

    def build(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> Executable:
        into = getattr(plan, "into", None)
        program = lower(kernel, plan, operand_count, host_target())
        return link(program, None if into is None else into.slot)

    def build_graph(self, graph: Graph) -> Executable:
        target = host_target()
        programs = [lower(n.kernel, n.plan, len(n.operands), target) for n in graph.nodes]
        return link_graph(graph, programs, target)

    def release_cached_memory(self) -> None:
        allocator.release_cached_memory()
