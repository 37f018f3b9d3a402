"""The interceptor that records a device's calls for a replay."""

import copy
import itertools
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ttnn_ops.core.device import Device
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.op_configs import OpConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Cell, Tensor, wrap
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import INTERCEPTORS, Call, inside_call
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.plan import Operand
from ttnn_ops.registry.reference import find_tensors, map_tensors
from ttnn_ops.registry.replay import KernelCall, Place, Step

# The host would act on these values once, and every replay would repeat what it decided then.
_HOST_EXCHANGES = frozenset(
    {
        "to_torch",
        "from_device",
        "dump_tensor",
        "copy_device_to_host_tensor",
        "copy_host_to_device_tensor",
        "pearson_correlation_coefficient",
    }
)
_NO_EXCHANGE = (
    "a trace is being captured, and a replay cannot exchange values with the host; "
    "move this call before begin_trace_capture or after end_trace_capture"
)
_UPLOADS = frozenset({"from_torch", "to_device", "load_tensor"})


class Recorder:
    """Records from its creation until `stop`: the calls of every thread, or of one."""

    def __init__(self, device: Device, thread: int | None = None) -> None:
        self.steps: list[Step] = []
        #: By number, the cells that existed before, and those that the caller can still reach.
        self.cells: dict[int, Cell] = {}
        self._device, self._thread = device, thread
        self._count = itertools.count()
        self._numbers: dict[int, int] = {}
        #: The numbers of the `cells` that a step made.
        self._made: set[int] = set()
        #: By number, what the other cells held at first.
        self._before: dict[int, Any] = {}
        self._freed_inputs: dict[TensorSpec, Cell] = {}
        # Outermost, so that it sees the tensors that the caller gets.
        INTERCEPTORS.insert(0, self)

    @property
    def capturing(self) -> bool:
        return self in INTERCEPTORS and self._thread in (None, threading.get_ident())

    @property
    def given_cells(self) -> dict[int, Cell]:
        return {number: cell for number, cell in self.cells.items() if number not in self._made}

    def place(self, tensor: Tensor, made: bool = False) -> Place:
        number = self._numbers.get(id(tensor.cell))
        if number is None:
            number = self._numbers[id(tensor.cell)] = next(self._count)
            self.cells[number] = tensor.cell
            if made:
                self._made.add(number)
            else:
                self._before[number] = tensor.cell[0]
        return Place(tensor.spec, number)

    def __call__(self, call: Call, proceed: Callable[[], Any]) -> Any:
        if not self.capturing:
            return proceed()
        name = call.operation.name
        self._forget_unreachable()
        inputs = self._on_device((call.args, call.kwargs))
        if inputs and name in _HOST_EXCHANGES:
            raise ArgumentError(_NO_EXCHANGE)
        if name == "deallocate":
            for tensor in inputs:
                if tensor.is_allocated() and self.place(tensor).number not in self._made:
                    self._freed_inputs[tensor.spec] = tensor.cell
            return proceed()
        arguments = self._snapshot(call) if inputs else None
        result = proceed()
        if name == "allocate_tensor_on_device":
            # TTNN's model runners free a trace's input and count on getting its address back.
            result.cell = self._freed_inputs.pop(result.spec, result.cell)
        elif not inputs and name in _UPLOADS and self._on_device(result):
            constant = self.place(wrap(result.spec, [result.cell[0]]))
            self._add(Tensor, ((constant,), {}), result, constant)
        elif inputs or self._on_device(result):
            arguments = arguments or self._snapshot(call)
            if isinstance(call, OpCall):
                # A subclass of Op has already adapted this call, and adapts its result afterwards.
                function = partial(Op.__call__, call.operation)
                self._add(function, arguments, result, self._work(call, *arguments))
            else:
                self._add(call.operation, arguments, result, None)
        return result

    def _snapshot(self, call: Call) -> Any:
        def freeze(value: Tensor | OpConfig) -> Place | OpConfig:
            return self.place(value) if isinstance(value, Tensor) else copy.copy(value)

        return map_tensors((call.args, call.kwargs), (Tensor, OpConfig), freeze)

    def _work(
        self, call: OpCall, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> KernelCall | Place | None:
        prepared, operation = call.prepared, call.operation
        if prepared.executable is None or not all(
            map(self._device.same_hardware, prepared.devices)
        ):
            return None
        places = {
            source: iter(find_tensors(value, Place))
            for source, value in [*enumerate(args), *kwargs.items()]
        }
        operands: list[Any] = [
            next(places[each.source]) if isinstance(each, Operand) else number
            for each, number in zip(prepared.operands, call.operands, strict=True)
        ]
        if prepared.executable.lent is not None:
            lent: Place = operands[prepared.executable.lent]
            return lent
        kernel = operation.kernel_for(self._device.backend)
        return KernelCall(operation.name, kernel, prepared.plan, operands) if kernel else None

    def _add(self, function: Callable[..., Any], arguments: Any, result: Any, work: Any) -> None:
        outputs = [self.place(tensor, made=True) for tensor in find_tensors(result, Tensor)]
        self.steps.append(Step(function, arguments, outputs, work))

    def _forget_unreachable(self) -> None:
        """Let go of the cells that no tensor holds, so a capture needs only a run's memory."""
        # The two references are this object's and the argument.
        for number in [each for each in self._made if sys.getrefcount(self.cells[each]) == 2]:
            self._made.remove(number)
            del self._numbers[id(self.cells.pop(number))]

    def _on_device(self, value: Any) -> list[Tensor]:
        return [
            tensor
            for tensor in find_tensors(value, Tensor)
            if tensor.spec.device is not None
            and any(map(self._device.same_hardware, tensor.spec.device.and_wholes()))
        ]

    def check_host_read(self) -> None:
        """Refuse a read that a replay would not repeat, as of a slice's bounds from a tensor."""
        if self.capturing and not inside_call():
            raise ArgumentError(_NO_EXCHANGE)

    def stop(self, undo: bool = True) -> None:
        """End the capture, and `undo` its in-place ops: hardware runs nothing until a replay."""
        if self in INTERCEPTORS:
            INTERCEPTORS.remove(self)
        for number, buffer in self._before.items() if undo else ():
            self.cells[number][0] = buffer
        self._before.clear()
        self._freed_inputs.clear()
        self._forget_unreachable()
