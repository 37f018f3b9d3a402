"""The launch record."""

from dataclasses import dataclass
from typing import Any

from ttnn_ops.device.cpu.kernel import Kernel
from ttnn_ops.device.view import View

#: Below this much work, waking threads costs more than it saves.
PARALLEL_WORK = 1 << 16
#: Elements in one task of a streaming kernel.
TASK_ELEMENTS = 1 << 13


@dataclass(frozen=True, eq=False)
class Launch:
    kernel: Kernel
    #: Independent pieces of work. They follow from shapes alone, so no result depends on threads.
    tasks: int
    #: The expected time, in additions of two elements.
    work: int
    #: By parameter name: views, numbers, run-time scalars and tables.
    arguments: dict[str, Any]

    @property
    def slots(self) -> set[int]:
        return {each.slot for each in self.arguments.values() if isinstance(each, View)}


def blocks_of(total: int, size: int) -> int:
    return -(-total // size)
