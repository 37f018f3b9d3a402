"""References for the convolution of volumes and the change of channel order."""

import torch
from torch.nn import functional

from ttnn_ops.core.conv_configs import Conv3dConfig
from ttnn_ops.fallback.conv_pool_windows import edges, spread
from ttnn_ops.registry.ops import conv_pool_experimental as ops
from ttnn_ops.registry.ops.conv_pool_windows import Sizes


@ops.conv3d.fallback
def conv3d(
    *,
    input_tensor: torch.Tensor,
    weight_tensor: torch.Tensor,
    output_channels: int,
    kernel_size: Sizes,
    bias_tensor: torch.Tensor | None = None,
    config: Conv3dConfig | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    padding_mode: str = "zeros",
    groups: int = 1,
) -> torch.Tensor:
    filters = weight_tensor
    if filters.ndim == 2:
        block = getattr(config, "C_in_block", 0) or input_tensor.shape[-1]
        blocks = filters.reshape(-1, *spread(kernel_size, 3), block, output_channels)
        filters, groups = blocks.permute(5, 0, 4, 1, 2, 3).flatten(1, 2), 1
    if spread(dilation, 3) == [1, 1, 1]:
        dilation = getattr(config, "dilation", 1)
    mode = "constant" if padding_mode == "zeros" else padding_mode
    volumes = functional.pad(input_tensor.movedim(-1, 1), edges(padding, 3), mode)
    bias = None if bias_tensor is None else bias_tensor.flatten()
    result = functional.conv3d(volumes, filters, bias, stride, 0, dilation, groups or 1)
    return result.movedim(1, -1)


@ops.convert_to_chw.fallback
def convert_to_chw(input: torch.Tensor) -> torch.Tensor:
    return input.mT
