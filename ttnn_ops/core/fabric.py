"""Settings of the links between chips, and semaphores. They matter only to hardware."""

import enum
from dataclasses import dataclass

from ttnn_ops.core.dtypes import Option


class FabricConfig(Option):
    DISABLED = enum.auto()
    FABRIC_1D = enum.auto()
    FABRIC_1D_RING = enum.auto()
    FABRIC_1D_NEIGHBOR_EXCHANGE = enum.auto()
    FABRIC_2D = enum.auto()
    FABRIC_2D_TORUS_X = enum.auto()
    FABRIC_2D_TORUS_Y = enum.auto()
    FABRIC_2D_TORUS_XY = enum.auto()
    CUSTOM = enum.auto()


class FabricReliabilityMode(Option):
    STRICT_INIT = enum.auto()
    RELAXED_INIT = enum.auto()
    DYNAMIC_RECONFIG = enum.auto()


def set_fabric_config(config: FabricConfig, *hints: object, **named_hints: object) -> None:
    """Do nothing: every device of a mesh can always reach every other."""


@dataclass(eq=False)
class GlobalSemaphore:
    """A handle for the collective ops, which need none: each has finished when it returns."""

    value: int


def create_global_semaphore(
    mesh_device: object, cores: object, initial_value: int, buffer_type: object = None
) -> GlobalSemaphore:
    return GlobalSemaphore(initial_value)


def reset_global_semaphore_value(global_semaphore: GlobalSemaphore, reset_value: int) -> None:
    global_semaphore.value = reset_value


def get_global_semaphore_address(global_semaphore: GlobalSemaphore) -> int:
    """Return a number that tells semaphores apart. It is no real address."""
    return id(global_semaphore)
