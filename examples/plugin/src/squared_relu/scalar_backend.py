"""The smallest back end: host memory, and one kernel that is a Python loop.

Every other op runs its fallback here. A real back end would compile in ``build``.
"""

from collections.abc import Callable
from typing import Any

import torch

from squared_relu import ops
from ttnn_ops.core.buffer import Buffer, HostBuffer
from ttnn_ops.core.device import Backend, Executable
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import load, store
from ttnn_ops.registry.plan import Operand, Plan


class Loop(Executable):
    """The program that a kernel fills in."""

    function: Callable[[float], float]
    source: Operand
    output: TensorSpec

    def run(self, operands: list[Any]) -> list[Buffer]:
        values = load(operands[self.source.slot], self.source.spec).flatten().tolist()
        results = torch.tensor([self.function(value) for value in values], dtype=torch.float64)
        return [store(results.view(tuple(self.output.shape)), self.output)]


class ScalarBackend(Backend):
    name = "scalar"

    def upload(self, stored: torch.Tensor, spec: TensorSpec) -> Buffer:
        return HostBuffer(stored)

    def build(self, kernel: Callable[[Any, Any], None], plan: Any, operand_count: int) -> Loop:
        program = Loop()
        kernel(plan, program)
        return program


BACKEND = ScalarBackend()


@ops.squared_relu.kernel("scalar")
def squared_relu(plan: Plan[Any], program: Loop) -> None:
    program.function = lambda x: 0.0 if x < 0 else x * x
    program.source, program.output = plan.attributes.arguments[0], plan.output
