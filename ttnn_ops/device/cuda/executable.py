"""Running a program: allocation, launches, and the checks before and after them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ttnn_ops.core.buffer import POISON, Buffer
from ttnn_ops.core.device import Executable
from ttnn_ops.device.cuda.hardware import CudaBuffer, Hardware
from ttnn_ops.device.cuda.kernel import Launch, byte_offset
from ttnn_ops.device.cuda.program import PASSED, CudaProgram
from ttnn_ops.device.cuda.value import F64
from ttnn_ops.device.view import View
from ttnn_ops.registry.plan import ScalarOperand

_GUARD_BYTES = 256


def as_int64(number: float) -> int:
    """Convert as kernels do: towards zero, saturating, and with 0 for NaN."""
    return 0 if math.isnan(number) else int(max(-(2**63), min(number, 2**63 - 1)))


def upload_table(numbers: Sequence[int], hardware: Hardware) -> CudaBuffer:
    table = torch.tensor(numbers, dtype=torch.int64, device=hardware.place)
    return CudaBuffer(table.view(torch.uint8))


class Step:
    """A loaded kernel, with the arguments that never change already in place."""

    def __init__(self, launch: Launch, hardware: Hardware) -> None:
        self._start, self._tasks = hardware.load(launch.kernel), launch.tasks
        self._fixed: list[Any] = [0] * len(launch.arguments)
        self._pointers: list[tuple[int, int, int]] = []
        self._scalars: list[tuple[int, int, Callable[[float], float]]] = []
        for index, argument in enumerate(launch.arguments):
            convert = float if launch.kernel.parameters[index].kind == F64 else as_int64
            if isinstance(argument, View):
                self._pointers.append((index, argument.slot, byte_offset(argument)))
            elif isinstance(argument, ScalarOperand):
                self._scalars.append((index, argument.slot, convert))
            else:
                self._fixed[index] = convert(argument)

    def start(self, operands: list[Any]) -> None:
        arguments = self._fixed.copy()
        for index, slot, offset in self._pointers:
            arguments[index] = operands[slot].address + offset
        for index, slot, convert in self._scalars:
            arguments[index] = convert(operands[slot])
        self._start(self._tasks, arguments)


class CudaExecutable(Executable):
    def __init__(self, program: CudaProgram, hardware: Hardware) -> None:
        self._hardware = hardware
        self._steps = [Step(launch, hardware) for launch in program.launches]
        self._preconditions, self._checks = program.preconditions, program.checks
        first = program.operand_count
        #: For each slot after the operands: a size in bytes, or a table.
        self._sources: list[int | CudaBuffer] = list(program.allocations)
        for slot, numbers in program.tables.items():
            self._sources[slot - first] = upload_table(numbers, hardware)
        self._outputs = slice(first, first + len(program.outputs))
        self.lent = program.lent
        if program.lent is not None:
            self._sources, self._outputs = [], slice(program.lent, program.lent + 1)

    def _start(self, operands: list[Any], allocate: Callable[[int], CudaBuffer]) -> None:
        """Add the program's own buffers to the operands and launch, without waiting."""
        for precondition in self._preconditions:
            precondition(operands)
        for source in self._sources:
            operands.append(allocate(source) if isinstance(source, int) else source)
        with self._hardware.current():
            for step in self._steps:
                step.start(operands)

    def _finish(self, operands: list[Any]) -> list[Buffer]:
        for slot, explain in self._checks.items():
            if (place := int(operands[slot].memory.view(torch.int64))) != PASSED:
                raise explain(place, operands)
        return operands[self._outputs]

    def run(self, operands: list[Any]) -> list[Buffer]:
        self._start(operands, self._hardware.allocate)
        return self._finish(operands)

    def run_guarded(self, operands: list[Any], faults: list[str]) -> list[Buffer]:
        guards = []

        def allocate(nbytes: int) -> CudaBuffer:
            memory = self._hardware.allocate(nbytes + nbytes % 2 + 2 * _GUARD_BYTES).memory
            memory.view(torch.int16).fill_(POISON - 2**16)
            end = _GUARD_BYTES + nbytes
            guards.append(
                ("before the start", memory[:_GUARD_BYTES], memory[:_GUARD_BYTES].clone())
            )
            guards.append(("past the end", memory[end:], memory[end:].clone()))
            return CudaBuffer(memory[_GUARD_BYTES:end])

        self._start(operands, allocate)
        outputs = self._finish(operands)
        for place, guard, before in guards:
            if not torch.equal(guard, before):
                faults.append(f"the kernel wrote {place} of a buffer")
        return outputs
