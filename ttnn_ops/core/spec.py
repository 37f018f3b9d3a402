"""Everything about a tensor except its values."""

import math
import operator
import threading
import weakref
from collections.abc import Iterable, Sequence
from functools import partialmethod
from typing import Any, Self

from ttnn_ops.core.cores import CoreRangeSet
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import AllocationError, ArgumentError, ArgumentTypeError
from ttnn_ops.core.memory import (
    DRAM_MEMORY_CONFIG,
    TILE_SIZE,
    BufferType,
    Layout,
    MemoryConfig,
    NdShardSpec,
    ShardOrientation,
    ShardSpec,
    TensorMemoryLayout,
    Tile,
)
from ttnn_ops.core.sharding import ShardStrategy, create_sharded_memory_config_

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

    Specs are interned, so equal specs are one object and hash by identity. TTNN's forms, which
    give the parts of a memory config instead of one, are taken too.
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
        memory_config: Any = DRAM_MEMORY_CONFIG,
        device: Any = None,
        *more_parts: object,
        **named_parts: Any,
    ) -> "TensorSpec":
        if named_parts or type(memory_config) is not MemoryConfig:
            memory_config = _assemble(memory_config, device, *more_parts, **named_parts)
            device = device if isinstance(device, Device) else None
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

    def sharded(
        self,
        shard_shape: Sequence[int],
        grid: CoreRangeSet,
        shard_alignment: object = None,
        orientation: ShardOrientation = ShardOrientation.ROW_MAJOR,
    ) -> "TensorSpec":
        """Return this spec with shards of a given shape."""
        shards = NdShardSpec(shard_shape, grid, orientation)
        return self.replace(memory_config=MemoryConfig(self.memory_config.buffer_type, shards))

    def sharded_across_dims(
        self,
        dims: Sequence[int],
        grid: CoreRangeSet,
        orientation: ShardOrientation = ShardOrientation.ROW_MAJOR,
    ) -> "TensorSpec":
        """Return this spec with the smallest shards that its layout allows along `dims`."""
        sizes = list(self.padded_shape)
        for dim in dims:
            in_tile = self.layout is Layout.TILE and dim % len(sizes) >= len(sizes) - 2
            sizes[dim] = TILE_SIZE if in_tile else 1
        return self.sharded(sizes, grid, orientation=orientation)

    def sharded_across_dims_except(
        self,
        dims: Sequence[int],
        grid: CoreRangeSet,
        orientation: ShardOrientation = ShardOrientation.ROW_MAJOR,
    ) -> "TensorSpec":
        rank = len(self.padded_shape)
        others = set(range(rank)) - {dim % rank for dim in dims}
        return self.sharded_across_dims(list(others), grid, orientation)

    def _sharded_by(
        self,
        strategy: ShardStrategy,
        grid: CoreRangeSet,
        orientation: ShardOrientation = ShardOrientation.ROW_MAJOR,
    ) -> "TensorSpec":
        tiled = self.layout is Layout.TILE
        shape = self.padded_shape.to_rank(max(2, len(self.shape)))
        made = create_sharded_memory_config_(shape, grid, strategy, orientation, False, tiled)
        config = MemoryConfig(made.memory_layout, self.memory_config.buffer_type, made.shard_spec)
        return self.replace(memory_config=config)

    height_sharded = partialmethod(_sharded_by, ShardStrategy.HEIGHT)
    width_sharded = partialmethod(_sharded_by, ShardStrategy.WIDTH)
    block_sharded = partialmethod(_sharded_by, ShardStrategy.BLOCK)

    @property
    def tile(self) -> Tile:
        return Tile()

    @property
    def volume(self) -> int:
        return math.prod(self.shape)

    @property
    def padded_shape(self) -> Shape:
        if self.layout is Layout.ROW_MAJOR:
            return self.shape
        *batch, height, width = self.shape.to_rank(max(2, len(self.shape)))
        return Shape([*batch, height + -height % TILE_SIZE, width + -width % TILE_SIZE])

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorSpec, (self.shape, self.dtype, self.layout, self.memory_config, self.device)

    def __repr__(self) -> str:
        return f"{self.dtype.label}{list(self.shape)} {self.layout.name}"


_PARTS = {
    BufferType: "buffer_type",
    TensorMemoryLayout: "memory_layout",
    ShardSpec: "shard_spec",
    NdShardSpec: "nd_shard_spec",
}


def _assemble(*parts: Any, tile: object = None, **named: Any) -> MemoryConfig:
    """Make a memory config from its parts, which their types tell apart."""
    for part in parts:
        if type(part) in _PARTS:
            named[_PARTS[type(part)]] = part
        elif not isinstance(part, MemoryConfig | Device | Tile | None):
            raise ArgumentTypeError(f"TensorSpec: {part!r} is no part of a memory config")
    return parts[0] if isinstance(parts[0], MemoryConfig) and not named else MemoryConfig(**named)


_INTERNED: weakref.WeakValueDictionary[tuple[object, ...], TensorSpec]
_INTERNED = weakref.WeakValueDictionary()
_INTERNING = threading.Lock()
