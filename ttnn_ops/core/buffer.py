"""The bytes behind a tensor."""

import os
import sys
import weakref
from typing import Any

import torch

from ttnn_ops.core.errors import AllocationError

#: The 16 bits that fill a checked output beforehand: in every float format, a NaN that no
#: arithmetic makes.
POISON = 0xFFD5

PHYSICAL_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def check_fits_memory(nbytes: int) -> None:
    """Refuse a size that the system might grant lazily and then kill the process for."""
    if nbytes > PHYSICAL_MEMORY:
        raise AllocationError(
            f"cannot allocate {nbytes:,} bytes: the machine has {PHYSICAL_MEMORY:,} bytes of memory"
        )


class Buffer:
    """Bytes that are written once and then only read.

    An op that works "in place" fills a new buffer and points the tensor at it. So tensors can
    share a buffer freely, a failed call changes nothing, and what is derived from a buffer (a
    packed weight, a debugger's shadow) never goes stale. A back end may fill the same buffer
    again only where nobody can tell: see `is_unshared`.
    """

    __slots__ = ("__weakref__",)

    def read(self, nbytes: int) -> torch.Tensor:
        """Return the first `nbytes` as a uint8 CPU tensor, which must not be written to."""
        raise NotImplementedError


def is_unshared(operands: list[Any], slot: int) -> bool:
    """Whether nothing refers to an operand but this list and the one cell that it came from."""
    # The third reference is the argument.
    return sys.getrefcount(operands[slot]) == 3 and not weakref.getweakrefcount(operands[slot])


class HostBuffer(Buffer):
    """The bytes of a tensor that is on no device."""

    __slots__ = ("_stored",)

    def __init__(self, stored: torch.Tensor) -> None:
        self._stored = stored.clone()

    def read(self, nbytes: int) -> torch.Tensor:
        return self._stored[:nbytes]
