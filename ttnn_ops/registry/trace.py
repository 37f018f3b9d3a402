"""Traces: calls that are captured once and replayed on whatever their inputs hold by then.

A trace refers to cells, as a hardware trace refers to addresses. A replay makes each call again
and puts the results into the cells of the tensors that the capture returned.
"""

import copy
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ttnn_ops.core.device import Device
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.op_configs import OpConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Cell, Tensor, live_tensors, wrap
from ttnn_ops.registry.intercept import INTERCEPTORS, Call, inside_call
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.parameters import check_argument
from ttnn_ops.registry.reference import find_tensors, map_tensors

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
_IDS = itertools.count()


class MeshTraceId(int):
    """The name of a captured trace."""


class _Held(Tensor):
    """The trace's own hold on a cell, which ``deallocate`` of the caller's tensor leaves alone."""

    __slots__ = ()

    def __init__(self, tensor: Tensor) -> None:
        self.spec, self.cell = tensor.spec, tensor.cell


@dataclass(eq=False)
class Step:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outputs: list[Tensor]
    #: The cells that no later step reads and that the caller cannot reach.
    dead: list[Cell] = field(default_factory=list)

    def run(self) -> None:
        args, kwargs = map_tensors((self.args, self.kwargs), Tensor, Tensor)
        results = find_tensors(self.function(*args, **kwargs), Tensor)
        for output, result in zip(self.outputs, results, strict=True):
            if result.shape != output.shape:
                raise ArgumentError(
                    f"execute_trace: a call returned shape {tuple(result.shape)}; "
                    f"it was captured with {tuple(output.shape)}"
                )
            output.cell[0] = result.cell[0]
        self.free_dead()

    def free_dead(self) -> None:
        for cell in self.dead:
            cell[0] = None


class Trace:
    """The steps of one trace, and while it is being captured the interceptor that adds them."""

    def __init__(self, device: Device) -> None:
        self.steps: list[Step] = []
        self._device = device
        #: By ``id``, the cells that the steps did not make, each with its first buffer.
        self._inputs: dict[int, tuple[Cell, Any]] = {}
        #: The ``id`` of each cell that a step made.
        self._made: set[int] = set()
        self._freed_inputs: dict[TensorSpec, Cell] = {}

    @property
    def capturing(self) -> bool:
        return self in INTERCEPTORS

    def __call__(self, call: Call, proceed: Callable[[], Any]) -> Any:
        name = call.operation.name
        inputs = self._on_device((call.args, call.kwargs))
        if inputs and name in _HOST_EXCHANGES:
            raise ArgumentError(_NO_EXCHANGE)
        for tensor in find_tensors((call.args, call.kwargs), Tensor) if inputs else ():
            if id(tensor.cell) not in self._made:
                self._inputs.setdefault(id(tensor.cell), (tensor.cell, tensor.cell[0]))
        if name == "deallocate":
            for tensor in inputs:
                if tensor.is_allocated() and id(tensor.cell) in self._inputs:
                    self._freed_inputs[tensor.spec] = tensor.cell
            return proceed()
        args, kwargs = map_tensors((call.args, call.kwargs), (Tensor, OpConfig), _snapshot)
        result = proceed()
        if name == "allocate_tensor_on_device":
            # TTNN's model runners free a trace's input and count on getting its address back.
            result.cell = self._freed_inputs.pop(result.spec, result.cell)
        elif not inputs and name in _UPLOADS and self._on_device(result):
            constant = wrap(result.spec, [result.cell[0]])
            self._add(lambda: constant, (), {}, result)
        elif inputs or self._on_device(result):
            # A subclass of Op has already adapted this call, and adapts its result afterwards.
            is_op = isinstance(call.operation, Op)
            function = partial(Op.__call__, call.operation) if is_op else call.operation
            self._add(function, args, kwargs, result)
        return result

    def check_host_read(self) -> None:
        """Refuse a read that a replay would not repeat, as of a slice's bounds from a tensor."""
        if self.capturing and not inside_call():
            raise ArgumentError(_NO_EXCHANGE)

    def _on_device(self, value: Any) -> list[Tensor]:
        return [
            tensor
            for tensor in find_tensors(value, Tensor)
            if tensor.spec.device is not None and tensor.spec.device.same_hardware(self._device)
        ]

    def _add(self, function: Callable[..., Any], args: Any, kwargs: Any, result: Any) -> None:
        outputs = find_tensors(result, Tensor)
        self._made |= {id(tensor.cell) for tensor in outputs if id(tensor.cell) not in self._inputs}
        self.steps.append(Step(function, args, kwargs, list(map(_Held, outputs))))

    def stop(self) -> None:
        """End the capture, and undo its in-place ops: hardware runs nothing until a replay."""
        if self.capturing:
            INTERCEPTORS.remove(self)
        for cell, buffer in self._inputs.values():
            cell[0] = buffer
        self._inputs.clear()
        self._freed_inputs.clear()

    def plan_memory(self) -> None:
        """Have each intermediate freed after its last use, as it is outside a trace."""
        unreachable = self._made - {id(tensor.cell) for tensor in live_tensors()}
        for step in reversed(self.steps):
            for tensor in find_tensors((step.args, step.kwargs, step.outputs), Tensor):
                if id(tensor.cell) in unreachable:
                    unreachable.remove(id(tensor.cell))
                    step.dead.append(tensor.cell)
            step.free_dead()
        self._made.clear()


def _snapshot(value: Tensor | OpConfig) -> Tensor | OpConfig:
    return _Held(value) if isinstance(value, Tensor) else copy.copy(value)


def begin_trace_capture(mesh_device: Device, *, cq_id: object = None) -> MeshTraceId:
    """Start to record a device's calls.

    Until ``end_trace_capture``, reading a device tensor from the host is an error.
    """
    _check_idle("begin_trace_capture", mesh_device)
    trace_id = MeshTraceId(next(_IDS))
    mesh_device.traces[trace_id] = Trace(mesh_device)
    # Outermost, so that it sees the tensors that the caller gets.
    INTERCEPTORS.insert(0, mesh_device.traces[trace_id])
    return trace_id


def end_trace_capture(mesh_device: Device, trace_id: int, *, cq_id: object = None) -> None:
    """Stop recording. Tensors that existed before the capture hold what they held then."""
    trace = _find("end_trace_capture", mesh_device, trace_id)
    if not trace.capturing:
        raise ArgumentError(f"end_trace_capture: the capture of trace {trace_id} has ended")
    trace.stop()
    trace.plan_memory()


def execute_trace(
    mesh_device: Device, trace_id: int, *, cq_id: object = None, blocking: object = True
) -> None:
    """Make a trace's calls again. The tensors that they returned in the capture get new values."""
    _check_idle("execute_trace", mesh_device)
    for step in _find("execute_trace", mesh_device, trace_id).steps:
        step.run()


def release_trace(mesh_device: Device, trace_id: int) -> None:
    """Forget a trace. Its outputs keep their last values."""
    _find("release_trace", mesh_device, trace_id).stop()
    del mesh_device.traces[trace_id]


def _check_open(function: str, device: Device) -> None:
    check_argument(f"{function}: mesh_device", device, Device)
    if not device.is_open:
        raise ArgumentError(f"{function}: mesh_device is {device}: the device was closed")


def _check_idle(function: str, device: Device) -> None:
    _check_open(function, device)
    for trace_id, trace in device.traces.items():
        if trace.capturing:
            raise ArgumentError(f"{function}: trace {trace_id} is still being captured")


def _find(function: str, device: Device, trace_id: int) -> Trace:
    _check_open(function, device)
    if trace_id not in device.traces:
        raise ArgumentError(
            f"{function}: {device} has no trace {trace_id}; it was released or never captured"
        )
    trace: Trace = device.traces[trace_id]
    return trace
