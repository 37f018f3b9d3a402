"""A CPU program: launch records, and their encoding for the native loop."""

import struct
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ttnn_ops.core.device import Executable
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu import blocks, pointwise
from ttnn_ops.device.cpu.array import working_type
from ttnn_ops.device.cpu.executable import CpuExecutable, Derived, Explain, Lend
from ttnn_ops.device.cpu.kernel import (
    FIRST_OPERAND_WORD,
    ZERO_WORD,
    Kernel,
    KernelCode,
    compile_kernel,
    kernel,
)
from ttnn_ops.device.cpu.launch import PARALLEL_WORK, Launch
from ttnn_ops.device.cpu.runtime import LAUNCH_HEADER
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.program import Program
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression
from ttnn_ops.registry.plan import Operand, ScalarOperand

CPU = "cpu"


@kernel
def _constant(k: KernelCode, dtype: DataType) -> None:
    target = k.array("target", dtype)
    target.raw[0] = target.rounded(k.scalar("value", working_type(dtype)), exact=True)


class CpuProgram(Program):
    def __init__(self, operand_count: int, outputs: Sequence[TensorSpec], target: Target) -> None:
        super().__init__(operand_count, outputs)
        self.target = target
        self.launches: list[Launch] = []
        #: By slot: the operand that a buffer derives from, its key, and the program that fills it.
        self.derivations: dict[int, tuple[int, Hashable, CpuProgram]] = {}
        self.explain: Explain | None = None

    def add(self, launch: Launch) -> None:
        if launch.tasks:
            self.launches.append(launch)

    def launch(self, kernel: Kernel, tasks: int, work: int, **arguments: Any) -> None:
        self.add(Launch(kernel, tasks, work, arguments))

    def map_views(self, target: View, expression: Expression) -> None:
        self.add(pointwise.launch(target, expression))

    def pack(self, target: View, source: View) -> None:
        self.add(blocks.launch(source, target))

    def unpack(self, target: View, source: View) -> None:
        self.add(blocks.launch(source, target))

    def constant(self, value: float, dtype: DataType) -> View:
        target = self.scratch((), dtype)
        self.launch(_constant(dtype), 1, 1, target=target, value=value)
        return target

    def derive(
        self,
        tensor: Tensor,
        key: Hashable,
        spec: TensorSpec,
        fill: Callable[["CpuProgram", Tensor], None],
    ) -> View:
        """Return a buffer that `fill` computes from a tensor once, for all calls that use it."""
        inner = CpuProgram(1, [spec], self.target)
        fill(inner, Operand(tensor.spec, "source", 0, 0))
        view = self.scratch(spec.shape, spec.dtype)
        self.derivations[view.slot] = (self.stored(tensor).slot, (key, tensor.shape[-2:]), inner)
        return view

    def link(self) -> Executable:
        """Compile what is not compiled yet, and return the program ready to run."""
        if self.lent is not None:
            return Lend(self.lent)
        buffers: list[int | Derived] = list(self.allocations)
        for slot, (source, key, inner) in self.derivations.items():
            buffers[slot - self.operand_count] = Derived(source, key, inner.link())
        releases_gil = sum(launch.work for launch in self.launches) >= PARALLEL_WORK
        words = [int(releases_gil), len(self.launches)]
        for launch in self.launches:
            words += _encode(launch, self.target)
        outputs = slice(self.operand_count, self.operand_count + len(self.outputs))
        return CpuExecutable(struct.pack(f"{len(words)}q", *words), buffers, outputs, self.explain)


def _encode(launch: Launch, target: Target) -> list[int]:
    compiled = compile_kernel(launch.kernel, target)
    pairs: list[int] = []
    tables: list[int] = []
    for name, kind in compiled.parameters.items():
        value = launch.arguments[name]
        if isinstance(value, View):
            pairs += [FIRST_OPERAND_WORD + 2 * value.slot, value.offset * value.dtype.bits // 8]
        elif isinstance(value, ScalarOperand):
            pairs += [FIRST_OPERAND_WORD + 2 * value.slot + (kind == "float"), 0]
        elif kind == "table":
            pairs += [ZERO_WORD, 2 * len(compiled.parameters) + len(tables)]
            tables += value
        elif kind == "float":
            pairs += [ZERO_WORD, *struct.unpack("q", struct.pack("d", value))]
        else:
            pairs += [ZERO_WORD, int(value)]
    threaded = launch.tasks > 1 and launch.work >= PARALLEL_WORK
    length = LAUNCH_HEADER + len(pairs) + len(tables)
    return [length, compiled.address, launch.tasks, int(threaded), *pairs, *tables]
