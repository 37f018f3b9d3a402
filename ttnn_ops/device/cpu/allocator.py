"""A caching allocator. Reusing memory spares large tensors their page faults.

Freeing happens in ``__del__``, which can run on any thread and between any two bytecodes. So each
free list changes only by single atomic list operations.
"""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

import numpy
import torch

from ttnn_ops.core.buffer import PHYSICAL_MEMORY, Buffer, check_fits_memory
from ttnn_ops.core.errors import AllocationError, ArgumentError

ALIGNMENT = 64
#: Bytes that a block has beyond its size: for alignment, and for a last vector to reach into.
SPARE_BYTES = ALIGNMENT + 64
#: Below this size the native loop takes a buffer from ``malloc``, which reuses memory too.
POOLED_BYTES = 1 << 16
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
        #: Whether its free blocks were dropped to make room, and whether it was wanted after that.
        self._dropped = self._recurs = False

    def drop_if_passing(self) -> None:
        """Free the cached blocks of a size that may never come again, as in loading a model."""
        if self.free and not self._recurs:
            self.free.clear()
            self._dropped = True

    def new_block(self) -> Block:
        check_fits_memory(self.nbytes)
        self._recurs = self._dropped
        for each in list(_CLASSES.values()) if self.nbytes >= POOLED_BYTES else ():
            each.drop_if_passing()
        try:
            # numpy asks for huge pages on large arrays.
            memory = numpy.empty(self.nbytes + SPARE_BYTES, numpy.uint8)
        except MemoryError:
            if release_cached_memory():
                return self.new_block()
            raise AllocationError(f"cannot allocate {self.nbytes:,} bytes: out of memory") from None
        return -(-memory.__array_interface__["data"][0] // ALIGNMENT) * ALIGNMENT, memory

    def __call__(self, operands: object = None) -> "PooledBuffer":
        """Return a buffer whose contents are arbitrary."""
        try:
            block = self.free.pop()
        except IndexError:
            block = self.new_block()
        buffer = _new(PooledBuffer)
        buffer.address, buffer.block, buffer.size = block[0], block, self
        return buffer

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
_new = object.__new__
#: The native loops that hold addresses now. They count themselves, under the GIL.
RUNNING = ctypes.c_int64()


def size_class(nbytes: int) -> SizeClass:
    """Round up to one of eight sizes per power of two."""
    step = max(ALIGNMENT, 1 << max(0, nbytes.bit_length() - 4))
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


class CpuBuffer(Buffer):
    """Bytes at an address, within a block that it keeps alive."""

    __slots__ = ("address", "block", "derived")
    address: int
    block: Any
    #: Repacked forms of the contents, set by the first matmul that needs one.
    derived: dict[str, "CpuBuffer"]

    def __reduce__(self) -> NoReturn:
        # A copy of this object would keep an address that it does not own.
        raise ArgumentError("a device tensor cannot be pickled; use from_device or dump_tensor")

    def read(self, nbytes: int) -> torch.Tensor:
        return torch.from_numpy(numpy.asarray(_Window(self, nbytes)))

    def part(self, offset: int) -> "CpuBuffer":
        """Return the same memory from an offset on."""
        part = CpuBuffer()
        part.address, part.block = self.address + offset, self
        return part

    def set_aside(self, restore: Callable[[], "PooledBuffer"]) -> None:
        """Free the memory, if that is worth it. `restore` makes the bytes again when needed."""


class PooledBuffer(CpuBuffer):
    """A block that goes back to its free list when the last reference to it dies."""

    __slots__ = ("restore", "size")
    size: SizeClass
    restore: Callable[[], "PooledBuffer"] | None

    def __del__(self) -> None:
        size = self.size
        if len(size.free) < size.keep:
            size.free.append(self.block)
        else:
            size.keep_large(self.block)

    def set_aside(self, restore: Callable[[], "PooledBuffer"]) -> None:
        with _LOCK:
            # Bytes that were wanted back once will be wanted again.
            if hasattr(self, "restore"):
                return
            self.restore = restore
            # From here on, whoever asks for the address waits for the lock.
            self.__class__ = _SetAside
            # The block's references are this buffer's, the argument and any window's.
            if RUNNING.value or sys.getrefcount(self.block) > 2:
                self.__class__ = PooledBuffer
                del self.restore
                return
            PooledBuffer.__del__(self)
            self.block = None
            self.size.drop_if_passing()


class _SetAside(PooledBuffer):
    """A buffer whose contents exist only in a repacked form."""

    __slots__ = ()

    def __del__(self) -> None:
        pass

    @property
    def address(self) -> int:  # type: ignore[override]
        with _LOCK:
            if type(self) is _SetAside:
                assert self.restore is not None
                made = self.restore()
                self.block, self.size, self.restore = made.block, made.size, None
                vars(CpuBuffer)["address"].__set__(self, made.address)
                made.__class__, self.__class__ = _SetAside, PooledBuffer  # type: ignore[assignment]
        return self.address


class _Window:
    """Lets an array, and any torch view of it, keep a buffer out of the free list."""

    def __init__(self, buffer: CpuBuffer, nbytes: int) -> None:
        with _LOCK:
            data = (buffer.address, False)
            self.owners = buffer, buffer.block
        self.__array_interface__ = {
            "shape": (nbytes,),
            "typestr": "|u1",
            "data": data,
            "version": 3,
        }
