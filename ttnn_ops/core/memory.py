"""Layouts and memory configs: validated and propagated as in TTNN, with no effect on values."""

import enum
import json
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ttnn_ops.core.cores import CoreRange, CoreRangeSet
from ttnn_ops.core.dtypes import DataType, Option
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError

TILE_SIZE = 32


class Layout(Option):
    ROW_MAJOR = enum.auto()
    TILE = enum.auto()


class StorageType(Option):
    HOST = enum.auto()
    DEVICE = enum.auto()


class BufferType(Option):
    DRAM = enum.auto()
    L1 = enum.auto()
    L1_SMALL = enum.auto()
    TRACE = enum.auto()


class TensorMemoryLayout(Option):
    INTERLEAVED = enum.auto()
    HEIGHT_SHARDED = enum.auto()
    WIDTH_SHARDED = enum.auto()
    BLOCK_SHARDED = enum.auto()
    ND_SHARDED = enum.auto()


class ShardOrientation(Option):
    ROW_MAJOR = enum.auto()
    COL_MAJOR = enum.auto()


class ShardDistributionStrategy(Option):
    ROUND_ROBIN_1D = enum.auto()
    GRID_2D = enum.auto()
    CONTIGUOUS_1D = enum.auto()


class ShardShapeAlignment(Option):
    NONE = enum.auto()
    REQUIRED = enum.auto()
    RECOMMENDED = enum.auto()


def _set_fields(instance: object, **fields: object) -> None:
    for name, value in fields.items():
        object.__setattr__(instance, name, value)


@dataclass(frozen=True, init=False)
class Tile:
    """A tile's shape. Ops take one as a hardware hint."""

    height: int
    width: int
    transpose_tile: bool

    def __init__(
        self, tile_shape: Sequence[int] = (TILE_SIZE, TILE_SIZE), transpose_tile: bool = False
    ) -> None:
        if len(tile_shape) != 2 or min(tile_shape) < 1:
            raise ArgumentError(f"Tile: tile_shape is {tile_shape}; expected two positive sizes")
        _set_fields(self, height=tile_shape[0], width=tile_shape[1], transpose_tile=transpose_tile)

    @property
    def tile_shape(self) -> list[int]:
        return [self.height, self.width]

    @property
    def face_shape(self) -> list[int]:
        return [min(self.height, 16), min(self.width, 16)]

    @property
    def num_faces(self) -> int:
        return -(-self.height // 16) * -(-self.width // 16)

    def get_tile_size(self, dtype: DataType) -> int:
        return self.height * dtype.row_bytes(self.width)


@dataclass(frozen=True, init=False)
class ShardSpec:
    """The cores that hold a tensor's shards, and a shard's height and width."""

    grid: CoreRangeSet
    shard_shape: tuple[int, ...]
    orientation: ShardOrientation

    def __init__(
        self,
        grid: CoreRangeSet,
        shard_shape: Sequence[int],
        shard_orientation: ShardOrientation = ShardOrientation.ROW_MAJOR,
    ) -> None:
        if len(shard_shape) != 2:
            raise ArgumentError(f"ShardSpec: shard_shape is {shard_shape}; expected two sizes")
        sizes = tuple(map(int, shard_shape))
        _set_fields(self, grid=grid, shard_shape=sizes, orientation=shard_orientation)

    @property
    def shape(self) -> list[int]:
        return list(self.shard_shape)

    def num_cores(self) -> int:
        return self.grid.num_cores()


@dataclass(frozen=True)
class NdShardSpec:
    """Shards of any rank."""

    shard_shape: Sequence[int]
    grid: CoreRangeSet
    orientation: ShardOrientation = ShardOrientation.ROW_MAJOR
    shard_distribution_strategy: ShardDistributionStrategy = (
        ShardDistributionStrategy.ROUND_ROBIN_1D
    )

    def __post_init__(self) -> None:
        _set_fields(self, shard_shape=tuple(map(operator.index, self.shard_shape)))

    def num_cores(self) -> int:
        return self.grid.num_cores()


@dataclass(frozen=True, init=False)
class MemoryConfig:
    """Where a Tenstorrent chip would keep a tensor.

    ``MemoryConfig(buffer_type, nd_shard_spec)`` is the form for shards of any rank.
    """

    memory_layout: TensorMemoryLayout
    buffer_type: BufferType
    shard_spec: ShardSpec | None
    nd_shard_spec: NdShardSpec | None

    def __init__(
        self,
        memory_layout: TensorMemoryLayout | BufferType = TensorMemoryLayout.INTERLEAVED,
        buffer_type: BufferType | NdShardSpec = BufferType.DRAM,
        shard_spec: ShardSpec | None = None,
        nd_shard_spec: NdShardSpec | None = None,
    ) -> None:
        if isinstance(buffer_type, NdShardSpec):
            nd_shard_spec = buffer_type
        if nd_shard_spec is not None:
            buffer_type = memory_layout if isinstance(memory_layout, BufferType) else buffer_type
            memory_layout = TensorMemoryLayout.ND_SHARDED
        fields = {
            "memory_layout": (memory_layout, TensorMemoryLayout),
            "buffer_type": (buffer_type, BufferType),
            "shard_spec": (shard_spec, ShardSpec),
            "nd_shard_spec": (nd_shard_spec, NdShardSpec),
        }
        for name, (value, kind) in fields.items():
            if not isinstance(value, kind) and (value is not None or issubclass(kind, Option)):
                raise ArgumentTypeError(
                    f"MemoryConfig: {name} is {value!r}; expected a {kind.__name__}"
                )
            object.__setattr__(self, name, value)
        # Every call that is given a memory config hashes it.
        _set_fields(self, _hash=hash((memory_layout, buffer_type, shard_spec, nd_shard_spec)))

    def __hash__(self) -> int:
        return self._hash  # type: ignore[attr-defined,no-any-return]

    def __reduce__(self) -> tuple[Any, ...]:
        fields = self.memory_layout, self.buffer_type, self.shard_spec, self.nd_shard_spec
        return MemoryConfig, fields

    @property
    def interleaved(self) -> bool:
        return self.memory_layout is TensorMemoryLayout.INTERLEAVED

    def is_sharded(self) -> bool:
        return not self.interleaved

    def with_shard_spec(self, shard_spec: ShardSpec | None) -> "MemoryConfig":
        return MemoryConfig(self.memory_layout, self.buffer_type, shard_spec)

    def to_json(self) -> str:
        fields: dict[str, Any] = {
            "memory_layout": self.memory_layout.name,
            "buffer_type": self.buffer_type.name,
        }
        if (shards := self.nd_shard_spec or self.shard_spec) is not None:
            fields["grid"] = [[*each.start, *each.end] for each in shards.grid.ranges()]
            fields |= {"shard_shape": shards.shard_shape, "orientation": shards.orientation.name}
        if self.nd_shard_spec is not None:
            fields["distribution"] = self.nd_shard_spec.shard_distribution_strategy.name
        return json.dumps(fields)

    @staticmethod
    def from_json(text: str) -> "MemoryConfig":
        """Read what ``to_json`` wrote."""
        fields = json.loads(text)
        layout = TensorMemoryLayout[fields["memory_layout"]]
        buffer_type = BufferType[fields["buffer_type"]]
        if "grid" not in fields:
            return MemoryConfig(layout, buffer_type)
        grid = CoreRangeSet(CoreRange(corners[:2], corners[2:]) for corners in fields["grid"])
        shape, orientation = fields["shard_shape"], ShardOrientation[fields["orientation"]]
        if "distribution" not in fields:
            return MemoryConfig(layout, buffer_type, ShardSpec(grid, shape, orientation))
        distribution = ShardDistributionStrategy[fields["distribution"]]
        return MemoryConfig(buffer_type, NdShardSpec(shape, grid, orientation, distribution))


DRAM_MEMORY_CONFIG = MemoryConfig()
L1_MEMORY_CONFIG = MemoryConfig(buffer_type=BufferType.L1)
L1_BLOCK_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.BLOCK_SHARDED, BufferType.L1)
L1_HEIGHT_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.HEIGHT_SHARDED, BufferType.L1)
L1_WIDTH_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.WIDTH_SHARDED, BufferType.L1)
