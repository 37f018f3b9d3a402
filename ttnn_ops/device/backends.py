"""Finding back ends, and opening and closing devices."""

import functools
import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ttnn_ops.core import plugins
from ttnn_ops.core.device import Backend, Device
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.registry.operation import Op, Operation
from ttnn_ops.registry.parameters import check_argument

BACKEND_VARIABLE = "TTNN_OPS_BACKEND"
#: Each back end's module. Importing it attaches its kernels and defines ``BACKEND``.
PACKAGES = {"cpu": "ttnn_ops.device.cpu", "cuda": "ttnn_ops.device.cuda"} | {
    entry.name: entry.module for entry in plugins.entry_points(plugins.BACKENDS)
}


@functools.cache
def load_backend(name: str) -> Backend:
    importlib.import_module("ttnn_ops.device.shared")
    backend: Backend = importlib.import_module(PACKAGES[name]).BACKEND
    plugins.load(plugins.KERNELS)
    return backend


def backends_of(operation: Operation[..., Any]) -> list[str]:
    """Return the back ends that declare a kernel for an op. All of them make transfers."""
    backends = [load_backend(name) for name in PACKAGES]
    if isinstance(operation, Op):
        return [each.name for each in backends if operation.kernel_for(each)]
    # The comparison family computes in torch, on the host.
    return [] if operation.family == "comparison" else [each.name for each in backends]


def default_backend() -> str:
    """Return the back end that a device has when none is named."""
    name = os.environ.get(BACKEND_VARIABLE) or "cpu"
    if name not in PACKAGES:
        raise ArgumentError(f"{BACKEND_VARIABLE} is {name!r}; expected {' or '.join(PACKAGES)}")
    return name


def choose_backend(name: str) -> None:
    """Make a back end the default, here and in child processes, if its first device opens."""
    open_device(backend=name).close()
    os.environ[BACKEND_VARIABLE] = name


def open_device(
    device_id: int = 0,
    backend: str | None = None,
    *,
    l1_small_size: object = None,
    trace_region_size: object = None,
    num_command_queues: object = None,
    dispatch_core_config: object = None,
    worker_l1_size: object = None,
) -> Device:
    """Open a device of a back end: by default that of ``TTNN_OPS_BACKEND``, or else the CPU.

    On the CPU any id names a logical device. The keywords are hardware hints.
    """
    check_argument("open_device: device_id", device_id, int)
    if device_id < 0:
        raise ArgumentError(f"open_device: device_id is {device_id}; expected 0 or more")
    backend = default_backend() if backend is None else backend
    if backend not in PACKAGES:
        raise ArgumentError(
            f"open_device: backend is {backend!r}; expected {' or '.join(PACKAGES)}"
        )
    load_backend(backend).check_device(device_id)
    importlib.import_module("ttnn_ops.device.cpu.dispatch").install()
    return Device(device_id, load_backend(backend))


def close_device(device: Device) -> None:
    """Close a device. Its tensors can no longer be used."""
    check_argument("close_device: device", device, Device)
    device.close()


@contextmanager
def manage_device(device_id: int = 0, backend: str | None = None) -> Iterator[Device]:
    """Open a device for the length of a ``with`` block."""
    device = open_device(device_id, backend)
    try:
        yield device
    finally:
        device.close()


def synchronize_device(device: Device, cq_id: object = None, sub_device_ids: object = ()) -> None:
    """Wait for a device's work. On the CPU each op has finished when it returns."""
    check_argument("synchronize_device: device", device, Device)
    for device_id in device.get_device_ids():
        device.backend.synchronize(device_id)


_DEFAULT: list[Device | None] = [None]


def set_default_device(device: Device | None = None) -> None:
    """Choose the device that ``GetDefaultDevice`` returns."""
    check_argument("SetDefaultDevice: device", device, Device | None)
    _DEFAULT[0] = device


def get_default_device() -> Device | None:
    """Return the device given to ``SetDefaultDevice``, while it is open."""
    return _DEFAULT[0] if _DEFAULT[0] is not None and _DEFAULT[0].is_open else None


def create_device(device_id: int = 0, *hints: object, **named_hints: Any) -> Device:
    """Open a device, under TTNN's older name ``CreateDevice``."""
    return open_device(device_id, **named_hints)
