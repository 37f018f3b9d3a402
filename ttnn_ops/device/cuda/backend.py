"""The CUDA back end."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.device import Backend, Executable
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.device.cuda.executable import CudaExecutable
from ttnn_ops.device.cuda.graph import CudaGraph
from ttnn_ops.device.cuda.hardware import Hardware, hardware
from ttnn_ops.device.cuda.program import CUDA, lower
from ttnn_ops.registry.graph import Graph


def _hardware_of(spec: TensorSpec) -> Hardware:
    assert spec.device is not None
    return hardware(spec.device.id())


class CudaBackend(Backend):
    name = CUDA
    has_primitives = True

    def check_device(self, device_id: int) -> None:
        hardware(device_id)

    def synchronize(self, device_id: int) -> None:
        hardware(device_id).synchronize()

    def upload(self, stored: torch.Tensor, spec: TensorSpec) -> Buffer:
        buffer = _hardware_of(spec).allocate(spec.nbytes)
        buffer.memory.copy_(stored)
        return buffer

    def check_kernel(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> None:
        lower(kernel, plan, operand_count)

    def build(
        self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int
    ) -> Executable:
        # A program with no outputs launches nothing, so any device serves.
        chosen = _hardware_of(plan.outputs[0]) if plan.outputs else hardware(0)
        return CudaExecutable(lower(kernel, plan, operand_count, chosen.interpreted), chosen)

    def build_graph(self, graph: Graph) -> Executable:
        specs = [spec for node in graph.nodes for spec in node.plan.outputs]
        places = {_hardware_of(spec) for spec in specs}
        return CudaGraph(graph, self, places.pop()) if len(places) == 1 else graph.in_turn(self)

    def release_cached_memory(self) -> None:
        torch.cuda.empty_cache()
