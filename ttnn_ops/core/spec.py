"""Everything about a tensor except its values."""

import math
import operator
import threading
import weakref
from collections.abc import Iterable
from typing import Any, Self

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import AllocationError, ArgumentError
from ttnn_ops.core.memory import DRAM_MEMORY_CONFIG, TILE_SIZE, Layout, MemoryConfig

# Far above any machine's memory, and low enough that no index or stride overflows 64 bits.
MAX_ELEMENTS = 1 << 48


class Shape(tuple[int, ...]):
    """A tensor's sizes; equal to a list or tuple of the same numbers."""

    __slots__ = ()
    __hash__ = tuple.__hash__

    def __new__(cls, sizes: Iterable[int] = ()) -> Self:
        return super().__new__(cls, map(operator.index, sizes))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and tuple(self) == tuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return f"Shape({list(self)})"

    @property
    def rank(self) -> int:
        return len(self)

    def to_rank(self, rank: int) -> "Shape":
        """Add or drop leading dimensions of size 1."""
        dropped = max(0, len(self) - rank)
        if any(size != 1 for size in self[:dropped]):
            raise ArgumentError(f"to_rank: {self} cannot have rank {rank}")
        return Shape((1,) * (rank - len(self)) + self[dropped:])


class TensorSpec:
    """Shape, dtype, layout, memory config and device (``None`` on the host).

    Specs are interned, so equal specs are one object and hash by identity.
    """

    __slots__ = ("__weakref__", "device", "dtype", "layout", "memory_config", "nbytes", "shape")
    shape: Shape
    dtype: DataType
    layout: Layout
    memory_config: MemoryConfig
    device: Device | None
    nbytes: int

    def __new__(
        cls,
        shape: Iterable[int],
        dtype: DataType,
        layout: Layout = Layout.ROW_MAJOR,
        memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
        device: Device | None = None,
    ) -> "TensorSpec":
        sizes = tuple(shape)
        key = (sizes, dtype, layout, memory_config, device)
        if (spec := _INTERNED.get(key)) is not None:
            return spec
        if dtype.is_block and layout is not Layout.TILE:
            raise ArgumentError(f"layout is ROW_MAJOR; dtype {dtype.label} needs TILE_LAYOUT")
        if math.prod(size or 1 for size in sizes) > MAX_ELEMENTS:
            raise AllocationError(f"cannot allocate shape {sizes}: the limit is 2**48 elements")
        spec = super().__new__(cls)
        spec.shape, spec.dtype, spec.layout = Shape(sizes), dtype, layout
        spec.memory_config, spec.device = memory_config, device
        spec.nbytes = math.prod(sizes[:-1]) * dtype.row_bytes(sizes[-1] if sizes else 1)
        with _INTERNING:
            return _INTERNED.setdefault(key, spec)

    def replace(self, **changes: Any) -> "TensorSpec":
        """Return a spec with some fields changed; a change to a block format implies TILE."""
        if changes.get("dtype", self.dtype).is_block:
            changes.setdefault("layout", Layout.TILE)
        for field in ("shape", "dtype", "layout", "memory_config", "device"):
            changes.setdefault(field, getattr(self, field))
        return TensorSpec(**changes)

    @property
    def volume(self) -> int:
        return math.prod(self.shape)

    @property
    def padded_shape(self) -> Shape:
        if self.layout is Layout.ROW_MAJOR:
            return self.shape
        *batch, height, width = self.shape.to_rank(max(2, len(self.shape)))
        return Shape([*batch, height + -height % TILE_SIZE, width + -width % TILE_SIZE])

    def __repr__(self) -> str:
        return f"{self.dtype.label}{list(self.shape)} {self.layout.name}"


_INTERNED: weakref.WeakValueDictionary[tuple[object, ...], TensorSpec]
_INTERNED = weakref.WeakValueDictionary()
_INTERNING = threading.Lock()
