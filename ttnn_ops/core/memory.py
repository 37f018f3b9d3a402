"""Layouts and memory configs: validated and propagated as in TTNN, with no effect on values."""

import enum
from dataclasses import dataclass

from ttnn_ops.core.dtypes import Option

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


@dataclass(frozen=True)
class MemoryConfig:
    """Where a Tenstorrent chip would keep a tensor."""

    memory_layout: TensorMemoryLayout = TensorMemoryLayout.INTERLEAVED
    buffer_type: BufferType = BufferType.DRAM

    @property
    def interleaved(self) -> bool:
        return self.memory_layout is TensorMemoryLayout.INTERLEAVED

    def is_sharded(self) -> bool:
        return not self.interleaved


DRAM_MEMORY_CONFIG = MemoryConfig()
L1_MEMORY_CONFIG = MemoryConfig(buffer_type=BufferType.L1)
