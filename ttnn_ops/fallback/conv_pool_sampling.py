"""References for resampling."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional

from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.ops import conv_pool_sampling as ops


def _scaled(images: torch.Tensor, dim: int, scale: float, mode: str) -> torch.Tensor:
    """Scale one axis. torch's ``interpolate`` finds pixels in float32, and can miss by one."""
    last = images.shape[dim] - 1
    places = torch.arange(math.floor(images.shape[dim] * scale), dtype=torch.float64)
    if mode == "nearest":
        return images.index_select(dim, (places / scale).long().clamp(max=last))
    places = ((places + 0.5) / scale - 0.5).clamp(0, last)
    low, high = (images.index_select(dim, at.long()) for at in (places.floor(), places.ceil()))
    share = places.frac().reshape(-1, *[1] * (3 - dim))
    return torch.where(share == 0, low, low * (1 - share) + high * share)


def _upsample_floor(
    images: torch.Tensor, *args: Any, mode: str = "nearest", **kwargs: Any
) -> torch.Tensor | None:
    if mode == "nearest":
        return None
    total, sizes = (upsample(x, *args, mode=mode, **kwargs) for x in (images, magnitude(images)))
    return accumulation(total, sizes, 4)


@ops.upsample.fallback(floor=_upsample_floor)
def upsample(
    input_tensor: torch.Tensor, scale_factor: float | Sequence[float], *, mode: str = "nearest"
) -> torch.Tensor:
    down, across = scale_factor if isinstance(scale_factor, Sequence) else (scale_factor,) * 2
    return _scaled(_scaled(input_tensor, 1, down, mode), 2, across, mode)


def _read(
    images: torch.Tensor, rows: torch.Tensor, columns: torch.Tensor, outside: float
) -> torch.Tensor:
    """Return the pixels at whole-numbered places, of shape ``[N or 1, H, W]``."""
    batch, height, width, _ = images.shape
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    at = (torch.where(inside, each, 0).long() for each in (rows, columns))
    found: torch.Tensor = images[torch.arange(batch).reshape(-1, 1, 1), *at]
    return torch.where(inside[..., None], found, outside)


def _blend(
    images: torch.Tensor,
    rows: torch.Tensor,
    columns: torch.Tensor,
    weights: Sequence[torch.Tensor],
    outside: float,
) -> torch.Tensor:
    """Weigh the four pixels whose upper left one is given, leaving out those of weight 0."""
    corners = [_read(images, rows + i, columns + j, outside) for i in (0, 1) for j in (0, 1)]
    terms = [
        torch.where(weight[..., None] == 0, 0, corner * weight[..., None])
        for corner, weight in zip(corners, weights, strict=True)
    ]
    return torch.stack(terms).sum(0)


@ops.grid_sample.fallback
def grid_sample(
    input_tensor: torch.Tensor,
    grid: torch.Tensor,
    *,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = False,
    use_precomputed_grid: bool = False,
    batch_output_channels: bool = False,
) -> torch.Tensor:
    per_point = 6 if use_precomputed_grid and mode == "bilinear" else 2
    cells = (grid.shape[2], grid.shape[3] // per_point)
    points = grid.reshape(*grid.shape[:2], math.prod(cells), per_point)
    if not use_precomputed_grid:
        images = input_tensor.movedim(-1, 1)
        result = functional.grid_sample(images, points, mode, padding_mode, align_corners)
        result = result.movedim(1, -1)
    else:
        rows, columns, *weights = points.unbind(-1)
        if weights:
            result = _blend(input_tensor, rows, columns, weights, 0.0)
        else:
            result = _read(input_tensor, rows, columns, 0.0)
    return result.unflatten(2, cells).flatten(3) if batch_output_channels else result


@ops.rotate.fallback
def rotate(
    input_tensor: torch.Tensor,
    angle: float,
    *,
    center: Sequence[float] | None = None,
    fill: float = 0.0,
    expand: bool = False,
    interpolation_mode: str = "nearest",
) -> torch.Tensor:
    height, width = input_tensor.shape[1:3]
    # Rounded, so that quarter turns land on pixels exactly.
    cos, sin = (round(function(math.radians(angle)), 15) for function in (math.cos, math.sin))
    x, y = (width / 2, height / 2) if expand or center is None else center
    left, top = x, y
    if expand:
        spans = abs(height * cos) + abs(width * sin), abs(width * cos) + abs(height * sin)
        height, width = (math.ceil(round(span, 6)) for span in spans)
        left, top = width / 2, height / 2
    down = torch.arange(height, dtype=torch.float64).reshape(1, -1, 1) + 0.5 - top
    across = torch.arange(width, dtype=torch.float64) + 0.5 - left
    rows, columns = across * sin + down * cos + y - 0.5, across * cos - down * sin + x - 0.5
    if interpolation_mode == "nearest":
        return _read(input_tensor, rows.round(), columns.round(), fill)
    low, right = rows - rows.floor(), columns - columns.floor()
    weights = [row * column for row in (1 - low, low) for column in (1 - right, right)]
    return _blend(input_tensor, rows.floor(), columns.floor(), weights, fill)
