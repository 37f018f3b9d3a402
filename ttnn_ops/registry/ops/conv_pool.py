"""Convolutions.

``input_tensor`` holds ``batch_size`` images with their channels last, as ``[N, H, W, C]`` or
``[1, 1, N * H * W, C]``. ``input_height`` and ``input_width``, or ``input_length``, give an image's
size. Channels past ``in_channels`` are ignored. The result is ``[1, 1, pixels, out_channels]``.

``weight_tensor`` is in torch's form, or prepared, and ``bias_tensor`` has one number for each
output channel. Any of the three tensors may be on the host, and then goes to ``device``.

``kernel_size``, ``stride``, ``dilation`` and ``groups`` mean what they do in torch; 0 groups count
as 1. ``padding`` is ``[height, width]`` or ``[top, bottom, left, right]``.

Four fields of ``conv_config`` have an effect. ``activation`` is applied before the result's one
rounding, ``weights_dtype`` rounds the weight and bias, ``padding_mode`` may repeat the image's edge
in place of zeros, and ``output_layout`` is the result's layout, tiled by default.

``return_output_dim`` adds the size of a result's image to what is returned, and
``return_weights_and_bias`` then adds the weight and bias as they are on the device.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.conv_configs import Conv2dConfig, PaddingMode
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.expression import Apply, Expression, activate
from ttnn_ops.registry.ops.conv_pool_weights import ConvolutionOp
from ttnn_ops.registry.ops.conv_pool_windows import (
    Axis,
    Sizes,
    check_axes,
    check_pixels,
    check_sizes,
    per_axis,
)
from ttnn_ops.registry.ops.matmul import PRODUCT
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import MultiPlan, Plan


class Convolving(Typed, total=False):
    device: Device | None
    bias_tensor: Tensor | None
    conv_config: Conv2dConfig | None
    return_output_dim: bool
    return_weights_and_bias: bool
    compute_config: object
    slice_config: object
    dram_slice_config: object


class Channels(NamedTuple):
    groups: int
    #: In one group.
    inputs: int
    outputs: int


class Convolution(NamedTuple):
    image: Tensor
    weight: Tensor
    batch: int
    channels: Channels
    #: Height, then width.
    axes: tuple[Axis, ...]
    result: tuple[int, ...]
    transposed: bool = False
    #: Whether the weight holds its taps in reverse order.
    flipped: bool = False
    #: Whether the padding repeats the image's edge.
    replicates: bool = False
    #: The result, as an expression of `PRODUCT` and the bias.
    epilogue: Expression = PRODUCT


Planned = Plan[Convolution] | MultiPlan[Convolution]


def check_channels(in_channels: int, out_channels: int, groups: int) -> Channels:
    check_sizes(1, in_channels=in_channels, out_channels=out_channels)
    groups = groups or 1
    if groups < 0 or in_channels % groups or out_channels % groups:
        raise ArgumentError(
            f"groups is {groups}; expected a divisor of {in_channels} and {out_channels} channels"
        )
    return Channels(groups, in_channels // groups, out_channels // groups)


def check_bias(bias: Tensor, channels: int) -> None:
    check_dtype(bias, FLOAT_DTYPES)
    if not bias.logical_volume() == channels == (1, *bias.shape)[-1]:
        raise ArgumentError(f"{bias} has shape {tuple(bias.shape)}; expected {(1, 1, 1, channels)}")


def _check_weight(layer: Convolution) -> None:
    (groups, inputs, outputs), weight = layer.channels, layer.weight
    check_dtype(weight, FLOAT_DTYPES)
    taps = tuple(axis.taps for axis in layer.axes)
    leading = (groups * inputs, outputs) if layer.transposed else (groups * outputs, inputs)
    prepared = (math.prod(taps) * inputs, groups * outputs)
    line = [(*leading, taps[1])] if taps[0] == 1 and not layer.transposed else []
    if tuple(weight.shape) not in [(*leading, *taps), prepared, *line]:
        raise ArgumentError(
            f"{weight} has shape {tuple(weight.shape)}; expected {(*leading, *taps)}, "
            f"or {prepared} if it is prepared"
        )


def _plan(layer: Convolution, options: Convolving, output_dim: Sizes) -> Planned:
    (groups, inputs, outputs), config = layer.channels, options.get("conv_config") or Conv2dConfig()
    check_pixels(layer.image, (layer.batch, *(axis.size for axis in layer.axes)), groups * inputs)
    _check_weight(layer)
    replicates = config.padding_mode is PaddingMode.Replicate
    if replicates and layer.transposed:
        raise ArgumentError("conv_config has padding_mode Replicate; expected Zeros")
    dtype = options.get("dtype") or layer.image.dtype
    output = layer.image.spec.replace(
        shape=(1, 1, layer.batch * math.prod(layer.result), groups * outputs),
        dtype=dtype if dtype.is_float else layer.image.dtype,
        layout=Layout.TILE if dtype.is_block else config.output_layout,
    )
    epilogue: Expression = PRODUCT
    if (bias := options.get("bias_tensor")) is not None:
        check_bias(bias, groups * outputs)
        epilogue = Apply("add", (PRODUCT, bias))
    if config.activation:
        epilogue = activate(epilogue, output, [config.activation])
    layer = layer._replace(replicates=replicates, epilogue=epilogue)
    if options.get("return_output_dim"):
        return MultiPlan([output], layer, lambda results: (results[0], output_dim))
    return Plan(output, layer)


@ConvolutionOp
def conv2d(
    *,
    input_tensor: Tensor,
    weight_tensor: Tensor,
    in_channels: int,
    out_channels: int,
    batch_size: int,
    input_height: int,
    input_width: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    **options: Unpack[Convolving],
) -> Planned:
    r"""Slide filters over images: :math:`y_{p,o} = b_o + \sum_{t,c} x_{sp + dt,c}\, w_{o,c,t}`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(6.0).reshape(1, 2, 3, 1), device=device)
        >>> weight = ttnn_ops.from_torch(torch.ones(1, 1, 2, 2))
        >>> y, size = ttnn_ops.conv2d(
        ...     input_tensor=x, weight_tensor=weight, device=device, in_channels=1, out_channels=1,
        ...     batch_size=1, input_height=2, input_width=3, kernel_size=(2, 2),
        ...     return_output_dim=True,
        ... )
        >>> ttnn_ops.to_torch(y).reshape(size)
        tensor([[ 8., 12.]])
    """
    channels = check_channels(in_channels, out_channels, groups)
    axes = check_axes((input_height, input_width), kernel_size, stride, padding, dilation)
    result = tuple(axis.positions() for axis in axes)
    layer = Convolution(input_tensor, weight_tensor, batch_size, channels, axes, result)
    return _plan(layer, options, result)


@ConvolutionOp
def conv1d(
    *,
    input_tensor: Tensor,
    weight_tensor: Tensor,
    in_channels: int,
    out_channels: int,
    batch_size: int,
    input_length: int,
    kernel_size: int,
    stride: int = 1,
    padding: int | Sequence[int] = 0,
    dilation: int = 1,
    groups: int = 1,
    **options: Unpack[Convolving],
) -> Planned:
    """Slide filters over sequences of shape ``[N, L, C]``, as over images of one row.

    Args:
        padding: One size for both ends, or ``[left, right]``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[[1.0], [4.0], [9.0]]]), device=device)
        >>> weight = ttnn_ops.from_torch(torch.tensor([[[-1.0, 1.0]]]))
        >>> y = ttnn_ops.conv1d(
        ...     input_tensor=x, weight_tensor=weight, device=device, in_channels=1, out_channels=1,
        ...     batch_size=1, input_length=3, kernel_size=2, padding=[1, 0],
        ... )
        >>> ttnn_ops.to_torch(y).flatten()
        tensor([1., 3., 5.])
    """
    channels = check_channels(in_channels, out_channels, groups)
    (axis,) = check_axes((input_length,), kernel_size, stride, padding, dilation)
    axes, length = (Axis(1, 1, 1, 1, 0, 0), axis), axis.positions()
    layer = Convolution(input_tensor, weight_tensor, batch_size, channels, axes, (1, length))
    return _plan(layer, options, length)


@ConvolutionOp
def conv_transpose2d(
    *,
    input_tensor: Tensor,
    weight_tensor: Tensor,
    in_channels: int,
    out_channels: int,
    batch_size: int,
    input_height: int,
    input_width: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    mirror_kernel: bool = True,
    **options: Unpack[Convolving],
) -> Planned:
    r"""Spread each pixel over a window: :math:`y_{sp + dt,o} \mathrel{+}= x_{p,c}\, w_{c,o,t}`.

    The image counts as surrounded by zeros, so an infinite weight gives NaN near the border.

    Args:
        padding: What is cut from the result's edges.
        output_padding: What is then added at its bottom and right.
        mirror_kernel: False if the weight's height and width are already reversed. A prepared
            weight has had this applied.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 10.0]).reshape(1, 1, 2, 1), device=device)
        >>> weight = ttnn_ops.from_torch(torch.tensor([[[[1.0, 2.0, 3.0]]]]))
        >>> y = ttnn_ops.conv_transpose2d(
        ...     input_tensor=x, weight_tensor=weight, device=device, in_channels=1, out_channels=1,
        ...     batch_size=1, input_height=1, input_width=2, kernel_size=(1, 3), stride=(1, 2),
        ... )
        >>> ttnn_ops.to_torch(y).flatten()
        tensor([ 1.,  2., 13., 20., 30.])
    """
    channels = check_channels(in_channels, out_channels, groups)
    axes = check_axes((input_height, input_width), kernel_size, stride, padding, dilation)
    result = tuple(
        (axis.size - 1) * axis.stride + axis.extent - axis.before - axis.after + extra
        for axis, extra in zip(axes, per_axis("output_padding", output_padding, 2, 0), strict=True)
    )
    if min(result) < 1:
        raise ArgumentError(f"padding is {padding}, which leaves nothing of the result")
    flipped = not mirror_kernel and len(weight_tensor.shape) > 2
    layer = Convolution(input_tensor, weight_tensor, batch_size, channels, axes, result)
    return _plan(layer._replace(transposed=True, flipped=flipped), options, result)
