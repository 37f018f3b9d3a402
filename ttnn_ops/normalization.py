"""Host functions that prepare the arguments of ``group_norm``, as TTNN's callers expect them.

``group_norm`` itself needs none of this: it takes plain weights, and reads no mask.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch

from ttnn_ops.core.cores import CoreGrid
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import TILE_SIZE, Layout, MemoryConfig, ShardOrientation
from ttnn_ops.core.mesh_mapping import ShardTensorToMesh
from ttnn_ops.core.sharding import ShardStrategy, create_sharded_memory_config, divup
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.ops.transfers import from_torch, to_device


def _share(total: int, parts: int, name: str) -> int:
    if parts < 1 or total < 1 or total % parts:
        raise ArgumentError(f"{name} is {parts}; expected a divisor of {total}")
    return total // parts


def create_group_norm_weight_bias_rm(
    input_tensor: torch.Tensor, num_channels: int, num_cores_x: int
) -> torch.Tensor:
    """Cut a weight into one chunk per core, pad each to whole tiles, and return rows of 32."""
    chunks = input_tensor.reshape(-1, _share(num_channels, num_cores_x, "num_cores_x"))
    padded = torch.nn.functional.pad(chunks[:num_cores_x], (0, -chunks.shape[1] % TILE_SIZE))
    return padded.reshape(1, 1, -1, TILE_SIZE)


def find_max_tile_span(W: int, group_size: int, tile_width: int) -> int:
    """Return the most tiles that one group of `W` channels touches."""
    return max(divup(at % tile_width + group_size, tile_width) for at in range(0, W, group_size))


def _group_columns(channels: int, groups: int, cores: int, height: int, width: int) -> torch.Tensor:
    """Mark each group's columns, counted from the first tile that it touches on its core."""
    size = _share(channels, groups, "num_groups")
    on_core = torch.arange(groups) % _share(groups, cores, "num_cores_across_channel")
    starts = (on_core * size % width).view(1, groups, 1, 1)
    columns = torch.arange(find_max_tile_span(channels, size, width) * width)
    return ((columns >= starts) & (columns < starts + size)).repeat(1, 1, height, 1).float()


def create_group_norm_input_mask(
    num_channel: int,
    num_groups: int,
    num_cores_across_channel: int,
    data_type: DataType = DataType.BFLOAT16,
    tile_height: int = TILE_SIZE,
    tile_width: int = TILE_SIZE,
    rows_in_last_tile: int = 0,
) -> Tensor:
    """Make a host tensor with a strip of tiles for each group, and ones in the group's columns.

    ``rows_in_last_tile`` has no effect: no padding rows reach ``group_norm`` here.
    """
    mask = _group_columns(
        num_channel, num_groups, num_cores_across_channel, tile_height, tile_width
    )
    return from_torch(mask, dtype=data_type, layout=Layout.TILE)


def create_group_norm_input_negative_mask(
    num_channel: int,
    num_groups: int,
    num_cores_across_channel: int,
    data_type: DataType = DataType.BFLOAT16,
    tile_height: int = TILE_SIZE,
    tile_width: int = TILE_SIZE,
) -> Tensor:
    """Make the complement of `create_group_norm_input_mask`."""
    mask = _group_columns(
        num_channel, num_groups, num_cores_across_channel, tile_height, tile_width
    )
    return from_torch(1 - mask, dtype=data_type, layout=Layout.TILE)


def dram_group_norm_virtual_columns(core_grid: CoreGrid, num_channels: int, num_groups: int) -> int:
    """Return the most columns of a grid that can each take whole tiles of the channels."""
    tiles = _share(num_channels, TILE_SIZE, "the tile width")
    return _largest_divisor(tiles, min(core_grid.x, num_groups))


def _largest_divisor(number: int, limit: int) -> int:
    return next(each for each in range(limit, 0, -1) if number % each == 0)


def create_group_norm_reciprocals(
    N: int, C: int, H: int, W: int, num_groups: int, core_grid: CoreGrid
) -> torch.Tensor:
    """Return 1, 1/2, 1/3, … for each core, as far as its share of one group goes."""
    columns = dram_group_norm_virtual_columns(core_grid, C, num_groups)
    cores_per_image = max(1, core_grid.x // columns * core_grid.y // N)
    count = C // num_groups * divup(H * W, TILE_SIZE) // cores_per_image
    return torch.arange(1, count + 1).reciprocal().repeat(core_grid.num_cores, 1)


def dram_group_norm_params_from_torch(
    torch_params: torch.Tensor | Sequence[torch.Tensor],
    channels_per_device: int,
    groups_per_device: int,
    device: Device,
    mesh_axis: int | None = None,
    core_grid: CoreGrid | None = None,
    return_mask: bool = True,
    dtype: DataType = DataType.BFLOAT16,
) -> Any:
    """Put a weight, or a list of them, on the device; with `return_mask`, pair it with the mask.

    With `mesh_axis`, the devices along that axis of a mesh each get a part of the channels.
    """
    grid = core_grid or device.core_grid
    columns = dram_group_norm_virtual_columns(grid, channels_per_device, groups_per_device)
    mapper = None if mesh_axis is None else ShardTensorToMesh(device, 0, mesh_axis)
    parts = 1 if mesh_axis is None else device.shape[mesh_axis]

    def upload(values: torch.Tensor) -> Tensor:
        if values.numel() != parts * channels_per_device:
            raise ArgumentError(
                f"a parameter has {values.numel()} values; expected {parts * channels_per_device}"
            )
        rows = [
            create_group_norm_weight_bias_rm(part, channels_per_device, columns)
            for part in values.flatten().chunk(parts)
        ]
        return from_torch(torch.cat(rows), dtype=dtype, device=device, mesh_mapper=mapper)

    uploaded = (
        upload(torch_params)
        if isinstance(torch_params, torch.Tensor)
        else [*map(upload, torch_params)]
    )
    if not return_mask:
        return uploaded
    mask = create_group_norm_input_mask(channels_per_device, groups_per_device, columns, dtype)
    return uploaded, to_device(mask, device)


def determine_expected_group_norm_sharded_config_and_grid_size(
    *,
    device: Device,
    num_channels: int,
    num_groups: int,
    input_nhw: int,
    is_height_sharded: bool,
    is_row_major: bool = False,
) -> tuple[MemoryConfig, CoreGrid]:
    """Shard `input_nhw` pixels over as many cores as can take whole tiles and whole groups."""
    _share(num_channels, num_groups, "num_groups")
    _share(num_channels, TILE_SIZE, "the tile width")
    cores, tiles = device.core_grid, divup(input_nhw, TILE_SIZE)
    along_pixels, along_channels = (cores.y, cores.x) if is_row_major else (cores.x, cores.y)
    if is_height_sharded:
        down, across = _largest_divisor(tiles, cores.num_cores), 1
        grid = CoreGrid(x=min(down, along_pixels), y=divup(down, along_pixels))
    else:
        down = _largest_divisor(tiles, along_pixels)
        # A core's channels must also be a multiple of 8.
        across = _largest_divisor(math.gcd(num_groups, num_channels // 8), along_channels)
        grid = CoreGrid(x=across, y=down) if is_row_major else CoreGrid(x=down, y=across)
    shard = tiles // down * TILE_SIZE, num_channels // across
    by_rows = is_height_sharded or is_row_major
    config = create_sharded_memory_config(
        shard if by_rows else shard[::-1],
        grid,
        ShardStrategy.HEIGHT if is_height_sharded else ShardStrategy.BLOCK,
        ShardOrientation.ROW_MAJOR if by_rows else ShardOrientation.COL_MAJOR,
        use_height_and_width_as_shard_shape=True,
    )
    return config, grid
