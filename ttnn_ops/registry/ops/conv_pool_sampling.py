"""Resampling images of shape ``[N, H, W, C]``. A pixel's value lies at its centre."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Unpack

import torch

from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor, store, whole_values_of, wrap
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.conv_pool_weights import Preparation
from ttnn_ops.registry.ops.conv_pool_windows import check_rank
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan

Interpolation = Literal["nearest", "bilinear"]

# The whole numbers that bfloat16 holds exactly end here.
_BFLOAT16_PIXELS = 256


class Upsample(NamedTuple):
    image: Tensor
    scales: tuple[float, ...]
    bilinear: bool


def _check_image(tensor: Tensor) -> tuple[int, ...]:
    check_dtype(tensor, FLOAT_DTYPES)
    shape = check_rank(tensor, "NHWC")
    if 0 in shape[1:3]:
        raise ArgumentError(f"{tensor} has shape {shape}; expected an image with pixels")
    return shape


@op(accuracy=Accuracy.ACCUMULATED, family="conv_pool")
def upsample(
    input_tensor: Tensor,
    scale_factor: float | Sequence[float],
    *,
    mode: Interpolation = "nearest",
    **placement: Unpack[Compute],
) -> Plan[Upsample]:
    r"""Scale images, so that an axis of :math:`n` pixels gets :math:`\lfloor sn \rfloor`.

    Args:
        scale_factor: :math:`s`, for both axes or as ``[height, width]``.
        mode: For result :math:`i`, ``"nearest"`` copies pixel :math:`\lfloor i/s \rfloor`, and
            ``"bilinear"`` interpolates at :math:`(i + 1/2)/s - 1/2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 4.0]).reshape(1, 1, 2, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.upsample(x, [1, 2], mode="bilinear")).flatten()
        tensor([0., 1., 3., 4.])
    """
    if mode == "bilinear":
        check_dtype(input_tensor, FLOAT_DTYPES)
    batch, height, width, channels = check_rank(input_tensor, "NHWC")
    scales = tuple(scale_factor) if isinstance(scale_factor, Sequence) else (scale_factor,) * 2
    if len(scales) != 2 or not all(0 < scale < 2**48 for scale in scales):
        raise ArgumentError(f"scale_factor is {scale_factor}; expected 1 or 2 positive numbers")
    shape = (batch, int(height * scales[0]), int(width * scales[1]), channels)
    output = input_tensor.spec.replace(shape=shape)
    return Plan(output, Upsample(input_tensor, scales, mode == "bilinear"))


@op(accuracy=Accuracy.ACCUMULATED, family="conv_pool")
def grid_sample(
    input_tensor: Tensor,
    grid: Tensor,
    *,
    mode: Interpolation = "bilinear",
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool = False,
    use_precomputed_grid: bool = False,
    batch_output_channels: bool = False,
    **placement: Unpack[Compute],
) -> Plan[None]:
    """Read images at the points of a grid.

    Args:
        grid: ``[N, rows, columns, 2 * K]``: in each cell, K points ``(x, y)`` from -1 to 1.
        mode: How a point between pixels is read.
        padding_mode: What lies outside the image.
        align_corners: Whether -1 and 1 are the centres of the outer pixels, not their edges.
        use_precomputed_grid: Whether `grid` comes from ``prepare_grid_sample_grid``, which has
            then applied `align_corners`.
        batch_output_channels: Whether the result is ``[N, rows, columns, K * C]``, and not
            ``[N, rows, columns * K, C]``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 4.0]).reshape(1, 1, 2, 1), device=device)
        >>> centre = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.grid_sample(x, centre))
        tensor([[[[3.]]]])
    """
    batch, _, _, channels = _check_image(input_tensor)
    check_dtype(grid, FLOAT_DTYPES)
    grids, rows, columns, numbers = check_rank(grid, "NHWK")
    per_point = 6 if use_precomputed_grid and mode == "bilinear" else 2
    if grids != batch or numbers % per_point:
        raise ArgumentError(
            f"{grid} has shape {tuple(grid.shape)}; expected [{batch}, H, W, {per_point} * K]"
        )
    if use_precomputed_grid and padding_mode != "zeros":
        raise ArgumentError(f"padding_mode is {padding_mode!r}; a precomputed grid needs 'zeros'")
    points = numbers // per_point
    last = (columns, points * channels) if batch_output_channels else (columns * points, channels)
    return Plan(input_tensor.spec.replace(shape=(batch, rows, *last)), None)


@Preparation
def prepare_grid_sample_grid(
    grid: Tensor,
    input_shape: Sequence[int],
    *,
    mode: Interpolation = "bilinear",
    padding_mode: Literal["zeros"] = "zeros",
    align_corners: bool = False,
    output_dtype: DataType | None = None,
) -> Tensor:
    """Turn the points of a ``grid_sample`` grid into pixels and weights, on the host.

    Args:
        grid: Points ``(x, y)``, of shape ``[N, rows, columns, 2]``.
        input_shape: The shape ``[N, H, W, C]`` of the images.
        mode: ``"nearest"`` gives each point's row and column. ``"bilinear"`` gives those of its
            upper left pixel, and then the weights of its four pixels, row by row.
        padding_mode: Only ``"zeros"``.
        align_corners: As in ``grid_sample``.
        output_dtype: bfloat16 by default. An image past 256 pixels a side always gets float32,
            since bfloat16 would round its rows and columns.

    Example:
        >>> centre = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 2))
        >>> ttnn_ops.prepare_grid_sample_grid(centre, [1, 4, 4, 8]).to_list()
        [[[[1.0, 1.0, 0.25, 0.25, 0.25, 0.25]]]]
    """
    if len(grid.shape) != 4 or grid.shape[-1] != 2 or len(input_shape) != 4:
        raise ArgumentError(
            f"grid has shape {tuple(grid.shape)} and input_shape is {list(input_shape)}; "
            "expected [N, rows, columns, 2] and [N, H, W, C]"
        )
    dtype = output_dtype or DataType.BFLOAT16
    if dtype not in (DataType.BFLOAT16, DataType.FLOAT32):
        raise ArgumentError(f"output_dtype is {dtype.label}; expected bfloat16 or float32")
    sizes = torch.tensor(list(input_shape)[1:3])
    shares = (whole_values_of(grid, "grid").double().flip(-1) + 1) / 2
    points = shares * (sizes - 1) if align_corners else shares * sizes - 0.5
    values = points.round()
    if mode == "bilinear":
        down, right = (points - points.floor()).unbind(-1)
        weights = [row * column for row in (1 - down, down) for column in (1 - right, right)]
        values = torch.cat([points.floor(), torch.stack(weights, -1)], -1)
    spec = TensorSpec(values.shape, DataType.FLOAT32 if sizes.max() > _BFLOAT16_PIXELS else dtype)
    return wrap(spec, [store(values, spec)])


@op(accuracy=Accuracy.ACCUMULATED, family="conv_pool")
def rotate(
    input_tensor: Tensor,
    angle: float,
    *,
    center: Sequence[float] | None = None,
    fill: float = 0.0,
    expand: bool = False,
    interpolation_mode: Interpolation = "nearest",
    **placement: Unpack[Compute],
) -> Plan[None]:
    """Turn images anticlockwise.

    Args:
        angle: In degrees.
        center: The point ``(x, y)`` that stays, measured from the image's upper left corner. By
            default it is the middle.
        fill: The value outside the image.
        expand: Whether the result grows to hold the whole image, wherever `center` is.
        interpolation_mode: How a point between pixels is read.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(4.0).reshape(1, 2, 2, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rotate(x, 90)).reshape(2, 2)
        tensor([[1., 3.],
                [0., 2.]])
    """
    batch, height, width, channels = _check_image(input_tensor)
    if not math.isfinite(angle):
        raise ArgumentError(f"angle is {angle}; expected a finite number")
    if center is not None and (len(center) != 2 or not all(map(math.isfinite, center))):
        raise ArgumentError(f"center is {center}; expected two finite numbers")
    if expand:
        cos, sin = (abs(function(math.radians(angle))) for function in (math.cos, math.sin))
        spans = height * cos + width * sin, width * cos + height * sin
        height, width = (math.ceil(round(span, 6)) for span in spans)
    return Plan(input_tensor.spec.replace(shape=(batch, height, width, channels)), None)
