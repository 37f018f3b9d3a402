"""Working out a sharded memory config from a tensor's shape and a grid of cores."""

import enum
import math
from collections.abc import Sequence

from ttnn_ops.core.cores import (
    CoreCoord,
    CoreGrid,
    CoreRange,
    CoreRangeSet,
    num_cores_to_corerangeset,
    whole_grid,
)
from ttnn_ops.core.dtypes import Option
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError
from ttnn_ops.core.hardware import CORE_GRID
from ttnn_ops.core.memory import (
    TILE_SIZE,
    BufferType,
    MemoryConfig,
    ShardOrientation,
    ShardSpec,
    TensorMemoryLayout,
)

#: A rectangle, a rectangle with a shorter row below it, or any set of cores.
Cores = CoreGrid | Sequence[CoreGrid] | CoreRangeSet


class ShardStrategy(Option):
    HEIGHT = enum.auto()
    WIDTH = enum.auto()
    BLOCK = enum.auto()


def divup(a: int, b: int) -> int:
    """Divide, rounding up."""
    return -(-a // b)


def roundup(a: int, b: int) -> int:
    """Round `a` up to a multiple of `b`."""
    return divup(a, b) * b


def create_sharded_memory_config(
    shape: Sequence[int],
    core_grid: Cores,
    strategy: ShardStrategy,
    orientation: ShardOrientation | None = None,
    use_height_and_width_as_shard_shape: bool = False,
) -> MemoryConfig:
    """Make the L1 memory config that divides a tensor evenly among cores.

    With `use_height_and_width_as_shard_shape`, `shape` is a shard's and not the tensor's.
    """
    config = create_sharded_memory_config_(
        shape, core_grid, strategy, orientation, use_height_and_width_as_shard_shape
    )
    assert config.shard_spec is not None
    covered = math.prod(config.shard_spec.shape) * config.shard_spec.num_cores()
    if not use_height_and_width_as_shard_shape and covered != math.prod(shape):
        raise ArgumentError(
            f"create_sharded_memory_config: shape {tuple(shape)} does not divide evenly "
            f"among {config.shard_spec.num_cores()} cores by {strategy}"
        )
    return config


def create_sharded_memory_config_(
    shape: Sequence[int],
    core_grid: Cores,
    strategy: ShardStrategy | TensorMemoryLayout,
    orientation: ShardOrientation | None,
    use_height_and_width_as_shard_shape: bool = False,
    tile_layout: bool = False,
) -> MemoryConfig:
    """Make a sharded L1 memory config whose last shards may be partly empty."""
    if isinstance(strategy, ShardStrategy):
        strategy = TensorMemoryLayout[f"{strategy.name}_SHARDED"]
    if len(shape) < 2:
        raise ArgumentError(f"shape is {tuple(shape)}; sharding needs a height and a width")
    grid, orientation = _as_set(core_grid), orientation or ShardOrientation.ROW_MAJOR
    order = 1 if orientation is ShardOrientation.ROW_MAJOR else -1
    if use_height_and_width_as_shard_shape:
        shard = tuple(shape)[-2:][::order]
    else:
        box = grid.bounding_box().grid_size()
        parts = {
            TensorMemoryLayout.HEIGHT_SHARDED: (grid.num_cores(), 1),
            TensorMemoryLayout.WIDTH_SHARDED: (1, grid.num_cores()),
            TensorMemoryLayout.BLOCK_SHARDED: (box.y, box.x)[::order],
        }.get(strategy)
        if parts is None:
            raise ArgumentError(f"strategy is {strategy!r}; expected height, width or block")
        height = divup(math.prod(shape[:-1]), parts[0])
        shard = roundup(height, TILE_SIZE if tile_layout else 1), divup(shape[-1], parts[1])
    return MemoryConfig(strategy, BufferType.L1, ShardSpec(grid, shard, orientation))


def _as_set(cores: Cores) -> CoreRangeSet:
    match cores:
        case CoreRangeSet():
            return cores
        case CoreGrid():
            return whole_grid(cores)
        case [CoreGrid() as full, CoreGrid() as rest]:
            last_row = CoreRange((0, full.y), (rest.x - 1, full.y))
            return CoreRangeSet([*whole_grid(full).ranges(), last_row])
    raise ArgumentTypeError(f"core_grid is {cores!r}; expected a CoreGrid or a CoreRangeSet")


def with_shard_spec(config: MemoryConfig, padded_shape: Sequence[int]) -> MemoryConfig:
    """Complete a config that says how to shard but not into what, as TTNN's ops do."""
    if config.interleaved or config.shard_spec or config.memory_layout.name == "ND_SHARDED":
        return config
    rows, width = math.prod(padded_shape[:-1]), padded_shape[-1] if padded_shape else 1
    down, across = (max(1, divup(size, TILE_SIZE)) for size in (rows, width))
    most_down, most_across = {
        TensorMemoryLayout.HEIGHT_SHARDED: (CORE_GRID.num_cores, 1),
        TensorMemoryLayout.WIDTH_SHARDED: (1, CORE_GRID.num_cores),
    }.get(config.memory_layout, (CORE_GRID.y, CORE_GRID.x))
    tall, wide = divup(down, most_down), divup(across, most_across)
    x, y = divup(across, wide), divup(down, tall)
    if config.memory_layout is TensorMemoryLayout.BLOCK_SHARDED:
        grid = whole_grid((x, y))
    else:
        grid = num_cores_to_corerangeset(x * y, CoreCoord(CORE_GRID), row_wise=True)
    shard = min(rows, tall * TILE_SIZE), min(width, wide * TILE_SIZE)
    return config.with_shard_spec(ShardSpec(grid, shard))
