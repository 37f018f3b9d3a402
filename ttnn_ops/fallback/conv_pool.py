"""References for convolutions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch.nn import functional

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.conv_configs import Conv2dConfig, PaddingMode
from ttnn_ops.fallback.conv_pool_windows import as_pixels, channels_first, edges, spread
from ttnn_ops.fallback.floors import EPSILON, Bounded, accumulation, activate, magnitude
from ttnn_ops.registry.ops import conv_pool as ops
from ttnn_ops.registry.ops.conv_pool_windows import Sizes


def _activations(config: Conv2dConfig | None) -> list[Activation]:
    return [config.activation] if config is not None and config.activation else []


def _finish(
    images: torch.Tensor, bias: torch.Tensor | None, config: Conv2dConfig | None
) -> torch.Tensor:
    pixels = as_pixels(images)
    return activate(pixels if bias is None else pixels + bias.flatten(), _activations(config))


def _filters(weight: torch.Tensor, out_channels: int, taps: list[int]) -> torch.Tensor:
    """Return a weight, prepared or not, as ``[out_channels, inputs, height, width]``."""
    if weight.ndim == 2:
        return weight.reshape(*taps, -1, out_channels).permute(3, 2, 0, 1)
    return weight.reshape(out_channels, -1, *taps)


def _floor_of(convolve: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    def floor(
        *,
        input_tensor: torch.Tensor,
        weight_tensor: torch.Tensor,
        bias_tensor: torch.Tensor | None = None,
        conv_config: Conv2dConfig | None = None,
        **layer: Any,
    ) -> torch.Tensor:
        layer["conv_config"] = conv_config and replace(conv_config, activation=None)
        total = convolve(input_tensor, weight_tensor, **layer)
        magnitudes = convolve(magnitude(input_tensor), magnitude(weight_tensor), **layer)
        error = accumulation(total, magnitudes, weight_tensor.numel() // layer["out_channels"])
        if bias_tensor is not None:
            bias = bias_tensor.flatten()
            total, error = total + bias, error + EPSILON * magnitude(bias)
        return Bounded(total, error).activated(_activations(conv_config)).error

    return floor


def conv2d(
    input_tensor: torch.Tensor,
    weight_tensor: torch.Tensor,
    *,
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
    bias_tensor: torch.Tensor | None = None,
    conv_config: Conv2dConfig | None = None,
    device: object = None,
    return_output_dim: bool = False,
    return_weights_and_bias: bool = False,
) -> torch.Tensor:
    images = channels_first(input_tensor, batch_size, input_height, input_width, in_channels)
    replicates = conv_config is not None and conv_config.padding_mode is PaddingMode.Replicate
    images = functional.pad(images, edges(padding), "replicate" if replicates else "constant")
    filters = _filters(weight_tensor, out_channels, spread(kernel_size))
    result = functional.conv2d(images, filters, None, stride, 0, dilation, groups or 1)
    return _finish(result, bias_tensor, conv_config)


def conv1d(
    input_tensor: torch.Tensor,
    weight_tensor: torch.Tensor,
    *,
    in_channels: int,
    out_channels: int,
    batch_size: int,
    input_length: int,
    kernel_size: int,
    stride: int = 1,
    padding: Sizes = 0,
    dilation: int = 1,
    groups: int = 1,
    bias_tensor: torch.Tensor | None = None,
    conv_config: Conv2dConfig | None = None,
    device: object = None,
    return_output_dim: bool = False,
    return_weights_and_bias: bool = False,
) -> torch.Tensor:
    return conv2d(
        input_tensor,
        weight_tensor,
        in_channels=in_channels,
        out_channels=out_channels,
        batch_size=batch_size,
        input_height=1,
        input_width=input_length,
        kernel_size=(1, kernel_size),
        stride=(1, stride),
        padding=(0, 0, *edges(padding, 1)),
        dilation=(1, dilation),
        groups=groups,
        bias_tensor=bias_tensor,
        conv_config=conv_config,
    )


def conv_transpose2d(
    input_tensor: torch.Tensor,
    weight_tensor: torch.Tensor,
    *,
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
    bias_tensor: torch.Tensor | None = None,
    conv_config: Conv2dConfig | None = None,
    device: object = None,
    return_output_dim: bool = False,
    return_weights_and_bias: bool = False,
) -> torch.Tensor:
    images = channels_first(input_tensor, batch_size, input_height, input_width, in_channels)
    groups, taps = groups or 1, spread(kernel_size)
    if weight_tensor.ndim == 2:
        grouped = _filters(weight_tensor, out_channels, taps).unflatten(0, (groups, -1))
        filters = grouped.transpose(1, 2).flatten(0, 1)
    else:
        filters = weight_tensor if mirror_kernel else weight_tensor.flip(2, 3)
    # Zeros all round, out to the furthest tap; what they add to the result is cut off below.
    steps, extras = spread(stride), spread(output_padding)
    margins = [
        (gap * (count - 1) + extra) // step + 1
        for count, gap, extra, step in zip(taps, spread(dilation), extras, steps, strict=True)
    ]
    full = functional.conv_transpose2d(
        functional.pad(images, edges(margins)), filters, None, steps, 0, 0, groups, dilation
    )
    grown = edges([margin * step for margin, step in zip(margins, steps, strict=True)])
    kept = [0, extras[1], 0, extras[0]]
    cuts = [keep - grow - cut for keep, grow, cut in zip(kept, grown, edges(padding), strict=True)]
    return _finish(functional.pad(full, cuts), bias_tensor, conv_config)


ops.conv2d.fallback(conv2d, floor=_floor_of(conv2d))
ops.conv1d.fallback(conv1d, floor=_floor_of(conv1d))
ops.conv_transpose2d.fallback(conv_transpose2d, floor=_floor_of(conv_transpose2d))
