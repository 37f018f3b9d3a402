"""Convolution of volumes, and a change of channel order."""

import math
from typing import Literal, Unpack

from ttnn_ops.core.conv_configs import Conv3dConfig
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.conv_pool import check_bias, check_channels
from ttnn_ops.registry.ops.conv_pool_windows import Sizes, check_axes, check_rank, per_axis
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import Plan


@op(accuracy=Accuracy.ACCUMULATED, name="experimental.conv3d", family="experimental")
def conv3d(
    *,
    input_tensor: Tensor,
    weight_tensor: Tensor,
    output_channels: int,
    kernel_size: Sizes,
    bias_tensor: Tensor | None = None,
    config: Conv3dConfig | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    padding_mode: Literal["zeros", "replicate"] = "zeros",
    groups: int = 1,
    device: object = None,
    **placement: Unpack[Typed],
) -> Plan[None]:
    """Slide filters over volumes ``[N, D, H, W, C]``, giving volumes with their channels last.

    `kernel_size`, `stride`, `padding`, `dilation`, `padding_mode` and `groups` mean what they do
    in torch.

    Args:
        weight_tensor: In torch's form, or the matrix ``[blocks * taps * block, output_channels]``
            over all input channels, in which any groups are written out with zeros.
        output_channels: The number of filters.
        bias_tensor: One number for each filter.
        config: Its ``C_in_block`` is the matrix's block of input channels, all of them by default.
            Its ``dilation`` applies if the call names none. Its ``output_layout`` is the result's.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(1, 2, 2, 2, 3), device=device)
        >>> weight = ttnn_ops.from_torch(torch.ones(24, 1), device=device)
        >>> ttnn_ops.experimental.conv3d(
        ...     input_tensor=x, weight_tensor=weight, output_channels=1, kernel_size=[2, 2, 2]
        ... ).item()
        24.0
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    check_dtype(weight_tensor, FLOAT_DTYPES)
    batch, *volume, channels = check_rank(input_tensor, "NDHWC")
    inputs = check_channels(channels, output_channels, groups).inputs
    if max(per_axis("dilation", dilation, 3)) == 1:
        dilation = getattr(config, "dilation", 1)
    axes = check_axes(volume, kernel_size, stride, padding, dilation)
    taps = [axis.taps for axis in axes]
    forms = (output_channels, inputs, *taps), (math.prod(taps) * channels, output_channels)
    if (shape := tuple(weight_tensor.shape)) not in forms:
        raise ArgumentError(f"{weight_tensor} has shape {shape}; expected {forms[0]} or {forms[1]}")
    block = getattr(config, "C_in_block", 0) or channels
    if len(shape) == 2 and (block < 0 or channels % block):
        raise ArgumentError(f"config has C_in_block {block}; expected a divisor of {channels}")
    if bias_tensor is not None:
        check_bias(bias_tensor, output_channels)
    output = input_tensor.spec.replace(
        shape=(batch, *(axis.positions() for axis in axes), output_channels),
        dtype=DataType.BFLOAT16 if input_tensor.dtype.is_block else input_tensor.dtype,
        layout=getattr(config, "output_layout", Layout.ROW_MAJOR),
    )
    return Plan(output, None)


@op(name="experimental.convert_to_chw", family="experimental")
def convert_to_chw(input: Tensor, **placement: Unpack[Typed]) -> Plan[None]:
    """Put channels before pixels: ``[N, 1, H * W, C]`` becomes row-major ``[N, 1, C, H * W]``.

    Args:
        input: The images. A block format gives bfloat16.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(1, 1, 6, 2), device=device)
        >>> ttnn_ops.experimental.convert_to_chw(x).shape
        Shape([1, 1, 2, 6])
    """
    *leading, pixels, channels = check_rank(input, "N1PC")
    dtype = DataType.BFLOAT16 if input.dtype.is_block else input.dtype
    shape = (*leading, channels, pixels)
    return Plan(input.spec.replace(shape=shape, dtype=dtype, layout=Layout.ROW_MAJOR), None)
