"""The geometry and the checks that convolutions and pools share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype

#: One number for every axis, or one for each.
Sizes = int | Sequence[int]


class Axis(NamedTuple):
    """How a window slides along one axis of an image."""

    size: int
    taps: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def extent(self) -> int:
        """The pixels from the window's first tap to its last."""
        return self.dilation * (self.taps - 1) + 1

    def positions(self, ceil_mode: bool = False) -> int:
        """Count the windows. In `ceil_mode` the last may overhang, if it starts by the image."""
        room = self.before + self.size + self.after - self.extent
        count = (room + (self.stride - 1) * ceil_mode) // self.stride + 1
        if count < 1:
            raise ArgumentError(
                f"kernel_size spans {self.extent} pixels; the padded image has {room + self.extent}"
            )
        return count - (ceil_mode and (count - 1) * self.stride >= self.before + self.size)


def check_sizes(least: int, **sizes: int) -> None:
    for name, size in sizes.items():
        if size < least:
            raise ArgumentError(f"{name} is {size}; expected {least} or more")


def per_axis(name: str, sizes: Sizes, count: int = 2, least: int = 1) -> tuple[int, ...]:
    spread = tuple(sizes) if isinstance(sizes, Sequence) else (sizes,) * count
    if len(spread) != count or min(spread) < least:
        raise ArgumentError(f"{name} is {sizes}; expected {count} sizes of {least} or more")
    return spread


def check_axes(
    image: Sequence[int], kernel_size: Sizes, stride: Sizes, padding: Sizes, dilation: Sizes
) -> tuple[Axis, ...]:
    """Return an image's axes. `padding` may also name both ends of each axis."""
    count = len(image)
    if min(image) < 1:
        raise ArgumentError(f"the image has sizes {tuple(image)}; expected 1 or more")
    if isinstance(padding, Sequence) and len(padding) == 2 * count:
        ends = per_axis("padding", padding, 2 * count, least=0)
        before, after = ends[::2], ends[1::2]
    else:
        before = after = per_axis("padding", padding, count, least=0)
    named = {"kernel_size": kernel_size, "stride": stride, "dilation": dilation}
    steps = [per_axis(name, sizes, count) for name, sizes in named.items()]
    return tuple(Axis(*fields) for fields in zip(image, *steps, before, after, strict=True))


def check_pixels(tensor: Tensor, image: Sequence[int], channels: int) -> None:
    """Check that a tensor holds these pixels, in any shape, with their channels last."""
    check_dtype(tensor, FLOAT_DTYPES)
    check_sizes(0, batch_size=image[0])
    shape, pixels = tuple(tensor.shape), math.prod(image)
    if not shape or math.prod(shape[:-1]) != pixels or shape[-1] < channels:
        raise ArgumentError(
            f"{tensor} has shape {shape}; expected {(*image, channels)} "
            f"or {(1, 1, pixels, channels)}"
        )


def check_rank(tensor: Tensor, names: str) -> tuple[int, ...]:
    """Return the shape of a tensor that must have one dimension for each letter."""
    if len(tensor.shape) != len(names):
        expected = ", ".join(names)
        raise ArgumentError(f"{tensor} has shape {tuple(tensor.shape)}; expected [{expected}]")
    return tuple(tensor.shape)


def get_conv_output_dim(
    input: int, window: int, stride: int = 1, pad: int = 0, dilation: int = 1
) -> int:
    """Return the size of a convolution's result along one axis."""
    return Axis(input, window, stride, dilation, pad, pad).positions()
