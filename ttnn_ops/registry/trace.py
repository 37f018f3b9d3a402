"""TTNN's traces: calls that are captured once and replayed on what their inputs hold by then."""

import itertools

from ttnn_ops.core.device import Device
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.registry.parameters import check_argument
from ttnn_ops.registry.recorder import Recorder
from ttnn_ops.registry.replay import Replay

_IDS = itertools.count()


class MeshTraceId(int):
    """The name of a captured trace."""


class Trace(Recorder):
    replay: Replay


def begin_trace_capture(mesh_device: Device, *, cq_id: object = None) -> MeshTraceId:
    """Start to record a device's calls.

    Until ``end_trace_capture``, reading a device tensor from the host is an error.
    """
    _check_idle("begin_trace_capture", mesh_device)
    trace_id = MeshTraceId(next(_IDS))
    mesh_device.traces[trace_id] = Trace(mesh_device)
    return trace_id


def end_trace_capture(mesh_device: Device, trace_id: int, *, cq_id: object = None) -> None:
    """Stop recording, and compile. Tensors from before the capture hold what they held then."""
    trace = _find("end_trace_capture", mesh_device, trace_id)
    if not trace.capturing:
        raise ArgumentError(f"end_trace_capture: the capture of trace {trace_id} has ended")
    trace.stop()
    trace.replay = Replay(trace.steps, trace.cells, mesh_device.backend)


def execute_trace(
    mesh_device: Device, trace_id: int, *, cq_id: object = None, blocking: object = True
) -> None:
    """Make a trace's calls again. The tensors that they returned in the capture get new values."""
    _check_idle("execute_trace", mesh_device)
    trace = _find("execute_trace", mesh_device, trace_id)
    trace.replay.run(trace.cells)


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
    for trace_id, trace in list(device.traces.items()):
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
