"""How TTNN deals a group norm's channels out to cores, which decides how its weights are padded."""

from ttnn_ops.core.cores import CoreGrid
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.hardware import CORE_GRID
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.core.sharding import roundup


def chunks_of_channels(name: str, size: int, channels: int, core_grid: CoreGrid | None) -> int:
    """Return how many chunks, each padded to whole tiles, make `size` values out of `channels`."""
    if size == channels:
        return 1
    fitting = [
        chunks
        for chunks in range(1, min(channels, size // TILE_SIZE) + 1)
        if channels % chunks == 0 and chunks * roundup(channels // chunks, TILE_SIZE) == size
    ]
    if not fitting:
        raise ArgumentError(f"{name} has {size} values; expected {channels}, or those with padding")
    grid = core_grid or CORE_GRID
    on_an_edge = [chunks for chunks in fitting if core_grid and chunks in (grid.x, grid.y)]
    within = [chunks for chunks in fitting if chunks <= max(grid.x, grid.y)]
    likely = on_an_edge or within or fitting
    if len(likely) > 1:
        raise ArgumentError(
            f"{name} could be padded for {' or '.join(map(str, likely))} cores; "
            f"give a core_grid that settles it, or the {channels} values without padding"
        )
    return likely[0]
