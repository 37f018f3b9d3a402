"""Command queues, events and sub-devices.

Calls take effect in the order in which the host makes them, whatever queue they name. So an event
has always happened by the time that anything waits for it.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ttnn_ops.core.cores import CoreRangeSet
from ttnn_ops.core.errors import ArgumentTypeError


class QueueId(int):
    """The number of a command queue."""


class SubDeviceId(int):
    """The number of a sub-device."""


@dataclass
class SubDevice:
    """A part of a chip's cores. It is a hardware hint."""

    cores: Sequence[CoreRangeSet]


@dataclass(frozen=True, eq=False)
class MeshEvent:
    """A point in a queue's work."""

    device: Any
    cq_id: int


class _CurrentQueue(threading.local):
    id = QueueId(0)


_CURRENT = _CurrentQueue()


def get_current_command_queue_id_for_thread() -> QueueId:
    return _CURRENT.id


@contextmanager
def command_queue(cq_id: int) -> Iterator[None]:
    """Within a ``with`` block, make a queue this thread's default."""
    previous, _CURRENT.id = _CURRENT.id, QueueId(cq_id)
    try:
        yield
    finally:
        _CURRENT.id = previous


def record_event(
    mesh_device: Any,
    cq_id: int | None = None,
    sub_device_ids: object = (),
    device_range: object = None,
) -> MeshEvent:
    """Mark the work that a queue has been given so far."""
    return MeshEvent(mesh_device, _CURRENT.id if cq_id is None else cq_id)


def wait_for_event(cq_id: int | None = None, mesh_event: MeshEvent | None = None) -> None:
    """Make a queue wait for an event."""
    _check_event("wait_for_event", mesh_event)


def event_synchronize(mesh_event: MeshEvent) -> None:
    """Make the host wait for an event."""
    _check_event("event_synchronize", mesh_event)


def _check_event(function: str, event: object) -> None:
    if not isinstance(event, MeshEvent):
        raise ArgumentTypeError(f"{function}: mesh_event is {event!r}; expected a recorded event")
