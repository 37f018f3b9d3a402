"""A caching allocator. Reusing memory spares large tensors their page faults.

Freeing happens in ``__del__``, which can run on any thread and between any two bytecodes. So each
free list changes only by single atomic list operations.
"""

import threading
from collections.abc import Hashable
from typing import Any, NoReturn

import numpy
import torch

from ttnn_ops.core.buffer import PHYSICAL_MEMORY, Buffer, check_fits_memory
from ttnn_ops.core.errors import AllocationError, ArgumentError

_ALIGNMENT = 64
#: Blocks up to this size are kept by count, which needs no shared bookkeeping.
_SMALL_BYTES = 1 << 20
#: The most that larger free blocks may hold together.
CACHE_LIMIT = min(1 << 30, PHYSICAL_MEMORY // 8)

#: An aligned address, and the array that owns it.
Block = tuple[int, Any]


class SizeClass:
    """The free blocks of one size."""

    def __init__(self, nbytes: int) -> None:
        self.nbytes = nbytes
        self.free: list[Block] = []
        self.keep = 0 if nbytes > _SMALL_BYTES else max(8, min(256, _SMALL_BYTES // nbytes))

    def new_block(self) -> Block:
        check_fits_memory(self.nbytes)
        try:
            # numpy asks for huge pages on large arrays.
            memory = numpy.empty(self.nbytes + _ALIGNMENT, numpy.uint8)
        except MemoryError:
            if release_cached_memory():
                return self.new_block()
            raise AllocationError(f"cannot allocate {self.nbytes:,} bytes: out of memory") from None
        return -(-memory.__array_interface__["data"][0] // _ALIGNMENT) * _ALIGNMENT, memory

    def keep_large(self, block: Block) -> None:
        """Cache a large block, and make room by dropping those of the sizes used longest ago."""
        if not _SMALL_BYTES < self.nbytes <= CACHE_LIMIT:
            return
        with _LOCK:
            self.free.append(block)
            _LARGE[self] = _LARGE.pop(self, None)
            sizes = list(_LARGE)
            excess = sum(len(each.free) * each.nbytes for each in sizes) - CACHE_LIMIT
            for each in sizes if excess > 0 else ():
                dropped = min(len(each.free), max(0, -(-excess // each.nbytes)))
                del each.free[:dropped]
                excess -= dropped * each.nbytes


_CLASSES: dict[int, SizeClass] = {}
_LARGE: dict[SizeClass, None] = {}
_LOCK = threading.RLock()


def size_class(nbytes: int) -> SizeClass:
    """Round up to one of eight sizes per power of two."""
    step = max(_ALIGNMENT, 1 << max(0, nbytes.bit_length() - 4))
    rounded = max(1, -(-nbytes // step)) * step
    return _CLASSES.get(rounded) or _CLASSES.setdefault(rounded, SizeClass(rounded))


def cached_bytes() -> int:
    return sum(len(each.free) * each.nbytes for each in list(_CLASSES.values()))


def release_cached_memory() -> int:
    """Drop every free block, and return their bytes."""
    released = cached_bytes()
    for each in list(_CLASSES.values()):
        each.free.clear()
    return released


class PooledBuffer(Buffer):
    """A block that goes back to its free list when the last reference to it dies."""

    __slots__ = ("_block", "_size", "address", "derived")
    #: Repacked forms of the contents, set by the first matmul that needs one.
    derived: dict[Hashable, Buffer]
    _size: SizeClass | None

    def __init__(self, size: SizeClass) -> None:
        try:
            block = size.free.pop()
        except IndexError:
            self._size = None
            block = size.new_block()
        self.address = block[0]
        self._block = block
        self._size = size

    def __del__(self) -> None:
        size = self._size
        if size is None:
            return
        if len(size.free) < size.keep:
            size.free.append(self._block)
        else:
            size.keep_large(self._block)

    def __reduce__(self) -> NoReturn:
        # A copy of this object would keep an address that it does not own.
        raise ArgumentError("a device tensor cannot be pickled; use from_device or dump_tensor")

    def read(self, nbytes: int) -> torch.Tensor:
        return torch.from_numpy(numpy.asarray(_Window(self, nbytes)))


class _Window:
    """Lets an array, and any torch view of it, keep a buffer out of the free list."""

    def __init__(self, buffer: PooledBuffer, nbytes: int) -> None:
        self.buffer = buffer
        data = (buffer.address, False)
        self.__array_interface__ = {
            "shape": (nbytes,),
            "typestr": "|u1",
            "data": data,
            "version": 3,
        }
