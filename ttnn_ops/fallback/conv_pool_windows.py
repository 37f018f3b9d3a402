"""Between the arguments of convolutions and pools, and torch's."""

from collections.abc import Sequence

import torch

from ttnn_ops.registry.ops.conv_pool_windows import Sizes


def spread(sizes: Sizes, count: int = 2) -> list[int]:
    return list(sizes) if isinstance(sizes, Sequence) else [sizes] * count


def edges(padding: Sizes, count: int = 2) -> list[int]:
    """Return padding as torch's ``pad`` takes it: both ends of each axis, the last axis first."""
    sizes = spread(padding, count)
    ends = sizes if len(sizes) == 2 * count else [size for size in sizes for _ in range(2)]
    return [end for axis in reversed(range(count)) for end in ends[2 * axis : 2 * axis + 2]]


def channels_first(pixels: torch.Tensor, *sizes: int) -> torch.Tensor:
    """Return ``[N, C, H, W]`` images, given N, H, W and C."""
    return pixels.reshape(*sizes[:-1], pixels.shape[-1])[..., : sizes[-1]].movedim(-1, 1)


def as_pixels(images: torch.Tensor) -> torch.Tensor:
    return images.movedim(1, -1).flatten(0, -2)[None, None]
