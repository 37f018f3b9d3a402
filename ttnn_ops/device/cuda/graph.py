"""Traces as CUDA graphs.

A CUDA graph fixes its kernels' arguments, but a trace's inputs and outputs are other buffers each
time. So kernels find those through a table of addresses, which a replay fills in: nothing is copied
in or out, and the graph is recorded once. All other buffers belong to the graph.
"""

import threading
from collections import defaultdict
from dataclasses import replace
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.device import Backend, Executable
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cuda.executable import Step, upload_table
from ttnn_ops.device.cuda.hardware import CudaBuffer, Hardware
from ttnn_ops.device.cuda.kernel import ALIGNMENT, Launch, byte_offset
from ttnn_ops.device.cuda.program import PASSED, CudaProgram, lower
from ttnn_ops.device.view import View
from ttnn_ops.registry.graph import Graph, Value
from ttnn_ops.registry.plan import ScalarOperand

# The slot of the table of addresses. The graph's own buffers follow it.
_TABLE = 0


class CudaGraph(Executable):
    def __init__(self, graph: Graph, backend: Backend, hardware: Hardware) -> None:
        self._graph, self._backend, self._hardware = graph, backend, hardware
        self._lock = threading.Lock()
        nodes, sources = self._lower()
        self._outputs = [sources.get(value, value) for value in graph.outputs]
        self._made = [value for value in dict.fromkeys(self._outputs) if value not in graph.inputs]
        self._outside = {value: index for index, value in enumerate([*graph.inputs, *self._made])}
        #: The table's entries, by the number of an outside buffer and an offset in it.
        self._entries: dict[tuple[int, int], int] = {}
        self._buffers: list[Any] = [None]
        launches = self._place(nodes)
        self._buffers[_TABLE] = upload_table([0] * len(self._entries), hardware)
        # They keep the kernels loaded, which a CUDA graph does not.
        self._steps = steps = [Step(launch, hardware) for launch in launches]
        buffers = self._buffers

        def start() -> None:
            for step in steps:
                step.start(buffers)

        self._replay = hardware.record(start) if steps else start

    def _lower(self) -> tuple[list[tuple[CudaProgram, list[Any]]], dict[Value, Value]]:
        """Return each program with what its slots hold, and the source of each lent value."""
        nodes, sources = [], dict[Any, Any]()
        for node in self._graph.nodes:
            program = lower(node.kernel, node.plan, len(node.operands), self._hardware.interpreted)
            operands = [sources.get(each, each) for each in node.operands]
            if program.lent is not None:
                sources[node.outputs[0]] = operands[program.lent]
                continue
            for precondition in program.preconditions:
                precondition(operands)
            scratch = map(Value, program.allocations[len(node.outputs) :])
            nodes.append((program, [*operands, *node.outputs, *scratch]))
        return nodes, sources

    def _own(self, buffer: CudaBuffer) -> int:
        self._buffers.append(buffer)
        return len(self._buffers) - 1

    def _place(self, nodes: list[tuple[CudaProgram, list[Any]]]) -> list[Launch]:
        """Give values their buffers. A dead one passes its buffer to the next of its size."""
        last_use = {value: program for program, slots in nodes for value in slots}
        checks = sum(len(program.checks) for program, _ in nodes)
        self._statuses = upload_table([PASSED] * (checks * ALIGNMENT // 8), self._hardware).memory
        statuses = iter(self._statuses.split(ALIGNMENT))
        launches, homes, free = [], dict[Value, int](), defaultdict[int, list[int]](list)
        for program, slots in nodes:
            kept = {slots[slot]: CudaBuffer(next(statuses)) for slot in program.checks}
            for slot, numbers in program.tables.items():
                kept[slots[slot]] = upload_table(numbers, self._hardware)
            homes |= {value: self._own(buffer) for value, buffer in kept.items()}
            inside = [
                v for v in dict.fromkeys(slots) if isinstance(v, Value) and v not in self._outside
            ]
            for value in inside:
                if value not in homes and not free[value.nbytes]:
                    homes[value] = self._own(self._hardware.allocate(value.nbytes))
                elif value not in homes:
                    homes[value] = free[value.nbytes].pop()
            launches += [self._relocate(launch, slots, homes) for launch in program.launches]
            for value in inside:
                if last_use[value] is program and value not in kept:
                    free[value.nbytes].append(homes[value])
        return launches

    def _relocate(self, launch: Launch, slots: list[Any], homes: dict[Value, int]) -> Launch:
        parameters, arguments = list(launch.kernel.parameters), list(launch.arguments)
        for index, argument in enumerate(launch.arguments):
            if isinstance(argument, ScalarOperand):
                arguments[index] = slots[argument.slot]
            elif isinstance(argument, View) and slots[argument.slot] in homes:
                arguments[index] = replace(argument, slot=homes[slots[argument.slot]])
            elif isinstance(argument, View):
                key = self._outside[slots[argument.slot]], byte_offset(argument)
                entry = self._entries.setdefault(key, len(self._entries))
                arguments[index] = View.dense(_TABLE, DataType.INT64, (), entry)
                parameters[index] = parameters[index]._replace(indirect=True)
        return Launch(launch.kernel._replace(parameters=tuple(parameters)), launch.tasks, arguments)

    def run(self, operands: list[Any]) -> list[Buffer]:
        outside = [*operands, *(self._hardware.allocate(value.nbytes) for value in self._made)]
        addresses = [outside[number].address + offset for number, offset in self._entries]
        table = self._buffers[_TABLE].memory.view(torch.int64)
        with self._lock, self._hardware.current():
            # CUDA has read memory that is not pinned by the time that the call returns.
            table.copy_(torch.tensor(addresses, dtype=torch.int64), non_blocking=True)
            self._replay()
            failed = any(word != PASSED for word in self._statuses.view(torch.int64).tolist())
        if failed:
            # The inputs are unchanged, so the nodes can run again, and the bad one words the error.
            return self._graph.in_turn(self._backend).run(operands)
        return [outside[self._outside[value]] for value in self._outputs]
