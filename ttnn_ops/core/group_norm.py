"""How TTNN deals a group norm's channels out to cores, which decides how its weights are padded."""

from ttnn_ops.core.cores import CoreGrid
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.hardware import CORE_GRID
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.core.sharding import roundup


def padded_size(channels: int, chunks: int) -> int | None:
    """Return how many values the channels take in equal chunks of whole tiles, if they divide."""
    return None if channels % chunks else chunks * roundup(channels // chunks, TILE_SIZE)


def chunks_of_channels(name: str, size: int, channels: int, core_grid: CoreGrid | None) -> int:
    """Return how many padded chunks make `size` values. As in TTNN, a grid's height comes first."""
    if size == channels:
        return 1
    counts = range(1, min(channels, size // TILE_SIZE) + 1)
    fitting = [chunks for chunks in counts if padded_size(channels, chunks) == size]
    if not fitting:
        raise ArgumentError(f"{name} has {size} values; expected {channels}, or those with padding")
    for edge in (core_grid.y, core_grid.x) if core_grid else ():
        if edge in fitting:
            return edge
    likely = [chunks for chunks in fitting if chunks <= max(CORE_GRID.x, CORE_GRID.y)] or fitting
    if len(likely) > 1:
        raise ArgumentError(
            f"{name} could be padded for {' or '.join(map(str, likely))} cores; "
            f"give a core_grid that settles it, or the {channels} values without padding"
        )
    return likely[0]
