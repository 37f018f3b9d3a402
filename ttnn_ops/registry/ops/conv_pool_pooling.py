"""Pools.

``input_tensor`` holds ``batch_size`` images of ``input_h`` by ``input_w`` pixels with their
``channels`` last, as ``[N, H, W, C]`` or ``[1, 1, N * H * W, C]``. The result is
``[1, 1, pixels, channels]``. By default it is row-major and has the input's dtype, with bfloat16
for a block format.

``kernel_size``, ``stride``, ``dilation`` and ``ceil_mode`` mean what they do in torch. ``padding``
is ``[height, width]`` or ``[top, bottom, left, right]``, and every window must hold a pixel.
"""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.conv_pool_windows import (
    Axis,
    Sizes,
    check_axes,
    check_pixels,
    check_sizes,
    per_axis,
)
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import MultiPlan, Plan


class Pooling(Compute, total=False):
    output_layout: Layout | None
    dram_slice_config: object
    applied_shard_scheme: object
    deallocate_input: object
    reallocate_halo_output: object
    reallocate_output: object
    config_tensor_in_dram: object


class Averaging(Pooling, Typed, total=False):
    pass


class Window(NamedTuple):
    """What one result pixel sees along one axis."""

    pixels: range
    #: This axis's factor of an average's divisor.
    divisor: int


class Pool(NamedTuple):
    image: Tensor
    #: The image's batch size, height and width.
    sizes: tuple[int, int, int]
    channels: int
    rows: Sequence[Window]
    columns: Sequence[Window]
    #: Replaces the windows' divisors.
    divisor: int | None = None


def _windows(axis: Axis, ceil_mode: bool, counts_padding: bool = False) -> list[Window]:
    windows = []
    for position in range(axis.positions(ceil_mode)):
        start = position * axis.stride - axis.before
        first = start % axis.dilation if start < 0 else start
        pixels = range(first, min(start + axis.extent, axis.size), axis.dilation)
        if not pixels:
            raise ArgumentError(f"padding leaves window {position} without a pixel of the image")
        padded = min(axis.taps, axis.size + axis.after - start)
        windows.append(Window(pixels, padded if counts_padding else len(pixels)))
    return windows


def _checked(image: Tensor, batch: int, height: int, width: int, channels: int) -> Pool:
    check_sizes(1, input_h=height, input_w=width, channels=channels)
    check_pixels(image, (batch, height, width), channels)
    return Pool(image, (batch, height, width), channels, (), ())


def _output(pool: Pool) -> TensorSpec:
    return pool.image.spec.replace(
        shape=(1, 1, pool.sizes[0] * len(pool.rows) * len(pool.columns), pool.channels),
        dtype=DataType.BFLOAT16 if pool.image.dtype.is_block else pool.image.dtype,
        layout=Layout.ROW_MAJOR,
    )


@op(family="conv_pool")
def max_pool2d(
    input_tensor: Tensor,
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
    dtype: DataType | None = None,
    **placement: Unpack[Pooling],
) -> Plan[Pool]:
    r"""Take the largest value in each window: :math:`y_{p,c} = \max_t x_{sp + dt,c}`.

    Args:
        return_indices: Whether to return a list of the values and their positions, each
            ``row * input_w + column``. They are uint16, or uint32 past 65,535 pixels an image.
            The first of equal values wins, and NaN beats every number.
        dtype: The dtype of the values.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(8.0).reshape(1, 2, 4, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.max_pool2d(x, 1, 2, 4, 1, [2, 2], [2, 2], [0, 0])).flatten()
        tensor([5., 7.])
    """
    pool = _checked(input_tensor, batch_size, input_h, input_w, channels)
    axes = check_axes((input_h, input_w), kernel_size, stride, padding, dilation)
    pool = pool._replace(rows=_windows(axes[0], ceil_mode), columns=_windows(axes[1], ceil_mode))
    if dtype is not None and not dtype.is_float:
        raise ArgumentError(f"dtype is {dtype.label}; expected a float dtype")
    output = _output(pool)
    values = output.replace(dtype=dtype or output.dtype)
    if not return_indices:
        return Plan(values, pool)
    indices = output.replace(dtype=DataType.UINT32 if input_h * input_w >> 16 else DataType.UINT16)
    # Declared as one tensor, which is what nearly every caller's type checker should see.
    return MultiPlan([values, indices], pool)  # type: ignore[return-value]


@op(accuracy=Accuracy.ACCUMULATED, family="conv_pool")
def avg_pool2d(
    input_tensor: Tensor,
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
    **placement: Unpack[Averaging],
) -> Plan[Pool]:
    r"""Average each window: :math:`y_{p,c} = \frac{1}{n} \sum_t x_{sp + t,c}`.

    Args:
        count_include_pad: Whether :math:`n` counts the padding.
        divisor_override: A fixed :math:`n`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(8.0).reshape(1, 2, 4, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.avg_pool2d(x, 1, 2, 4, 1, [2, 2], [2, 2], [0, 0])).flatten()
        tensor([2.5000, 4.5000])
    """
    pool = _checked(input_tensor, batch_size, input_h, input_w, channels)
    if divisor_override == 0:
        raise ArgumentError("divisor_override is 0; expected another number or None")
    axes = check_axes((input_h, input_w), kernel_size, stride, padding, 1)
    rows, columns = (_windows(axis, ceil_mode, count_include_pad) for axis in axes)
    pool = pool._replace(rows=rows, columns=columns, divisor=divisor_override)
    return Plan(_output(pool), pool)


def _shares(size: int, count: int) -> list[Window]:
    parts = [range(at * size // count, -(-(at + 1) * size // count)) for at in range(count)]
    return [Window(part, len(part)) for part in parts]


@op(accuracy=Accuracy.ACCUMULATED, family="experimental")
def adaptive_avg_pool2d(
    input_tensor: Tensor,
    batch_size: int,
    input_h: int,
    input_w: int,
    channels: int,
    output_size: Sizes,
    **placement: Unpack[Averaging],
) -> Plan[Pool]:
    r"""Average images down to a given size.

    Along an axis of :math:`n` pixels, result :math:`i` of :math:`m` is the mean of the pixels from
    :math:`\lfloor in/m \rfloor` up to :math:`\lceil (i + 1)n/m \rceil`.

    Args:
        output_size: The result's height and width.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(3.0).reshape(1, 1, 3, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.adaptive_avg_pool2d(x, 1, 1, 3, 1, [1, 2])).flatten()
        tensor([0.5000, 1.5000])
    """
    pool = _checked(input_tensor, batch_size, input_h, input_w, channels)
    height, width = per_axis("output_size", output_size)
    pool = pool._replace(rows=_shares(input_h, height), columns=_shares(input_w, width))
    return Plan(_output(pool), pool)


@op(accuracy=Accuracy.ACCUMULATED, family="conv_pool")
def global_avg_pool2d(input_tensor: Tensor, **placement: Unpack[Typed]) -> Plan[Pool]:
    """Average each channel of ``[N, H, W, C]`` over its whole image, giving ``[N, 1, 1, C]``.

    ``[H, W, C]`` is one image, and ``[H, W]`` one image of one channel. The result keeps the
    input's dtype and layout.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(8.0).reshape(1, 2, 2, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.global_avg_pool2d(x))
        tensor([[[[3., 4.]]]])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    shape = tuple(input_tensor.shape)
    full = {2: (1, *shape, 1), 3: (1, *shape)}.get(len(shape), shape)
    if len(full) != 4 or 0 in full[1:3]:
        raise ArgumentError(f"{input_tensor} has shape {shape}; expected [N, H, W, C] with pixels")
    batch, height, width, channels = full
    windows = _shares(height, 1), _shares(width, 1)
    pool = Pool(input_tensor, (batch, height, width), channels, *windows)
    return Plan(input_tensor.spec.replace(shape=(batch, 1, 1, channels)), pool)
