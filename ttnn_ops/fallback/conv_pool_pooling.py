"""References for pools."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from ttnn_ops.fallback.conv_pool_windows import as_pixels, channels_first, edges, spread
from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.ops import conv_pool_pooling as ops
from ttnn_ops.registry.ops.conv_pool_windows import Sizes


def _starting_inside(
    pooled: torch.Tensor, height: int, width: int, stride: Sizes, padding: Sizes
) -> torch.Tensor:
    """Drop the windows that start past the image. torch would, had it done the padding itself."""
    (left, _, top, _), (down, across) = edges(padding), spread(stride)
    rows, columns = math.ceil((top + height) / down), math.ceil((left + width) / across)
    return as_pixels(pooled[..., :rows, :columns])


def _floor_of(
    average: Callable[..., torch.Tensor], terms: Callable[..., int]
) -> Callable[..., torch.Tensor]:
    def floor(pixels: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        mean, sizes = (average(each, *args, **kwargs) for each in (pixels, magnitude(pixels)))
        return accumulation(mean, sizes.abs(), terms(pixels, mean, *args, **kwargs))

    return floor


def _window_terms(pixels: torch.Tensor, mean: torch.Tensor, *args: Any, **kwargs: Any) -> int:
    return math.prod(spread(args[4] if len(args) > 4 else kwargs["kernel_size"]))


def _shared_terms(pixels: torch.Tensor, mean: torch.Tensor, *args: Any, **kwargs: Any) -> int:
    # Neighbouring windows overlap by up to a pixel, so even the smallest may hold four.
    return max(4, pixels.numel() // max(1, mean.numel()))


@ops.max_pool2d.fallback
def max_pool2d(
    input_tensor: torch.Tensor,
    batch_size: int,
    input_h: int,
    input_w: int,
    channels: int,
    kernel_size: Sizes,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    *,
    return_indices: bool = False,
    dtype: object = None,
) -> torch.Tensor | list[torch.Tensor]:
    def largest(images: torch.Tensor) -> list[torch.Tensor]:
        padded = functional.pad(images, edges(padding), value=-math.inf)
        taps, steps, gaps = map(spread, (kernel_size, stride, dilation))
        pair = functional.max_pool2d(padded, taps, steps, 0, gaps, ceil_mode, True)
        return [_starting_inside(each, input_h, input_w, stride, padding) for each in pair]

    images = channels_first(input_tensor, batch_size, input_h, input_w, channels)
    values, found = largest(images)
    if not return_indices:
        return values
    numbers = torch.arange(input_h * input_w).reshape(input_h, input_w)
    indices = functional.pad(numbers, edges(padding)).flatten()[found]
    # Where the padding ties with the pixels, the first pixel wins.
    first = -largest(-numbers.double().expand(batch_size, 1, -1, -1))[0].long()
    return [values, torch.where(values == -math.inf, first, indices)]


def avg_pool2d(
    input_tensor: torch.Tensor,
    batch_size: int,
    input_h: int,
    input_w: int,
    channels: int,
    kernel_size: Sizes,
    stride: Sizes,
    padding: Sizes,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> torch.Tensor:
    def sums(images: torch.Tensor, outside: float) -> torch.Tensor:
        padded = functional.pad(images, edges(padding), value=outside)
        taps, steps = spread(kernel_size), spread(stride)
        pooled = functional.avg_pool2d(padded, taps, steps, 0, ceil_mode, True, 1)
        return _starting_inside(pooled, input_h, input_w, stride, padding)

    images = channels_first(input_tensor, batch_size, input_h, input_w, channels)
    counts = divisor_override or sums(torch.ones_like(images[:, :1]), float(count_include_pad))
    return sums(images, 0.0) / counts


def adaptive_avg_pool2d(
    input_tensor: torch.Tensor,
    batch_size: int,
    input_h: int,
    input_w: int,
    channels: int,
    output_size: Sizes,
) -> torch.Tensor:
    images = channels_first(input_tensor, batch_size, input_h, input_w, channels)
    height, width = spread(output_size)
    return as_pixels(functional.adaptive_avg_pool2d(images, (height, width)))


def global_avg_pool2d(input_tensor: torch.Tensor) -> torch.Tensor:
    images = input_tensor[..., None] if input_tensor.ndim == 2 else input_tensor
    return (images[None] if images.ndim == 3 else images).mean((1, 2), keepdim=True)


ops.avg_pool2d.fallback(avg_pool2d, floor=_floor_of(avg_pool2d, _window_terms))
ops.adaptive_avg_pool2d.fallback(
    adaptive_avg_pool2d, floor=_floor_of(adaptive_avg_pool2d, _shared_terms)
)
ops.global_avg_pool2d.fallback(global_avg_pool2d, floor=_floor_of(global_avg_pool2d, _shared_terms))
