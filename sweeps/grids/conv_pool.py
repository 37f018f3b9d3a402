"""Grids of convolutions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

import ttnn_ops as ops
from sweeps import DEVICE, Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import Conv2dConfig, DataType, PaddingMode

Shape = tuple[int, ...]

_WINDOWS: list[dict[str, Any]] = [
    {"kernel_size": (1, 1)},
    {"kernel_size": (1, 1), "stride": (2, 3)},
    {"kernel_size": (3, 3), "padding": (1, 1)},
    {"kernel_size": (2, 2), "stride": (2, 2)},
    {"kernel_size": (7, 7), "stride": (2, 2), "padding": (3, 3)},
    {"kernel_size": (3, 2), "stride": (3, 1), "padding": (0, 2, 3, 1)},
    {"kernel_size": (2, 3), "stride": (2, 4), "dilation": (3, 2), "padding": (2, 1)},
    {"kernel_size": (1, 5), "padding": (3, 0)},
    {"kernel_size": (9, 8)},
]
#: Input channels, output channels and groups.
_CHANNELS = [
    *((1, 1, 1), (2, 31, 1), (3, 32, 1), (16, 33, 1), (17, 64, 1), (6, 65, 1), (130, 129, 1)),
    *((1030, 5, 1), (8, 12, 4), (6, 140, 2), (5, 10, 5), (10, 5, 5), (4, 3, 0)),
    *((count, count, count) for count in (2, 31, 32, 33, 129)),
]


def _layer(
    op: str,
    channels: Shape = (6, 10, 1),
    image: Shape = (2, 9, 8),
    dtype: DataType = ops.bfloat16,
    /,
    *,
    data: str = "normal",
    weights: str = "normal",
    weight_dtype: DataType | None = None,
    prepared: bool = False,
    **options: Any,
) -> Arguments:
    """Describe a call. ``conv1d`` gets the last axis of everything."""
    (inputs, outputs, groups), (batch, height, width) = channels, image
    given: dict[str, Any] = {
        "kernel_size": (3, 3),
        "groups": groups,
        "batch_size": batch,
        **options,
    }
    taps, groups = given["kernel_size"], groups or 1
    if op == "conv1d":
        for name in {"kernel_size", "stride", "padding", "dilation"} & given.keys():
            given[name] = given[name][2:] or given[name][1]
        given["input_length"], image, taps = width, (batch, width), taps[1:]
    else:
        given |= {"input_height": height, "input_width": width}
    shape = (outputs, inputs // groups, *taps)
    if prepared:
        shape = (torch.Size(shape[1:]).numel(), outputs)
    elif op == "conv_transpose2d":
        shape = (inputs, outputs // groups, *taps)
    given.setdefault("input_tensor", Input((*image, inputs), dtype, data))
    given.setdefault("weight_tensor", Input(shape, weight_dtype or dtype, weights))
    return call(in_channels=inputs, out_channels=outputs, **given)


def _declare(op: Any) -> None:
    layer: Callable[..., Arguments] = partial(_layer, op.name)
    kinds = [(6, 10, 1), (3, 4, 1), (8, 4, 2), (33, 33, 33)]

    @sweep(op, window=_WINDOWS, channels=kinds, prepared=[False, True])
    def windows(window: dict[str, Any], channels: Shape, prepared: bool) -> Arguments:
        return layer(channels, prepared=prepared, **window)

    @sweep(op, channels=_CHANNELS, dtype=axes.PLAIN_FLOATS)
    def channels(channels: Shape, dtype: DataType) -> Arguments:
        bias = Input((1, 1, 1, channels[1]), dtype)
        return layer(channels, (1, 4, 5), dtype, bias_tensor=bias, padding=(1, 1))

    images = [(0, 3, 3), *((1, 1, width) for width in range(1, 8)), (3, 13, 11), (1, 1, 1500)]

    @sweep(op, image=images, channels=[(8, 70, 1), (8, 8, 8)])
    def sizes(image: Shape, channels: Shape) -> Arguments:
        return layer(channels, image, padding=(1, 1))

    @sweep(
        op,
        data=axes.DATA,
        weights=["constant", "special"],
        channels=[(130, 5, 1), (9, 9, 9)],
        dtype=axes.PLAIN_FLOATS,
    )
    def values(data: str, weights: str, channels: Shape, dtype: DataType) -> Arguments:
        return layer(channels, (1, 5, 6), dtype, data=data, weights=weights, padding=(1, 1))

    @sweep(op, image=axes.FLOATS, weight=axes.FLOATS[:3], dtype=[None, ops.bfloat8_b])
    def dtypes(image: DataType, weight: DataType, dtype: DataType | None) -> Arguments:
        return layer((6, 40, 1), (2, 5, 4), image, weight_dtype=weight, dtype=dtype)

    @sweep(op, activation=[None, "relu", "gelu"], groups=[1, 6], returning=[False, True])
    def configs(activation: str | None, groups: int, returning: bool) -> Arguments:
        replicates = returning and op is not ops.conv_transpose2d
        config = Conv2dConfig(
            activation=activation,
            weights_dtype=ops.bfloat8_b if returning else None,
            padding_mode=PaddingMode.Replicate if replicates else PaddingMode.Zeros,
        )
        return layer(
            (6, 6, groups),
            (2, 1, 8),
            # Flat, and with two channels to ignore.
            input_tensor=Input((1, 1, 16, 8)),
            bias_tensor=Input((6,)),
            padding=(1, 1, 0, 3),
            conv_config=config,
            device=DEVICE,
            return_output_dim=returning,
            return_weights_and_bias=returning,
        )

    refuses(
        op,
        pixels=(layer(input_tensor=Input((5, 6))), "input_tensor has shape (5, 6)"),
        integers=(layer((6, 10, 1), (2, 9, 8), ops.int32), "input_tensor has dtype int32"),
        weight=(layer(weight_tensor=Input((10, 6, 2, 2))), "weight_tensor has shape (10, 6, 2, 2)"),
        bias=(layer(bias_tensor=Input((9,))), "bias_tensor has shape (9,)"),
        groups=(layer((6, 10, 4)), "groups is 4"),
        stride=(layer(stride=(0, 0)), "stride is"),
        padding=(layer(padding=(-1, -1)), "padding is"),
    )

    @timed(op, Staged(partial(_channels_last, op.name)), kind=["dense", "1x1", "depthwise"])
    def layers(shape: Shape, dtype: DataType, kind: str) -> Arguments:
        rows, columns = shape
        count, side = min(max(columns // 8, min(columns, 32)), 256), min(rows // 4, 56)
        # A dense layer of 16M elements would take torch many seconds in bfloat16.
        batch = max(1, rows * columns // (count * side * side))
        batch = batch if kind == "depthwise" else min(batch, 1 if kind == "dense" else 4)
        image = (batch, 1, side * side) if op is ops.conv1d else (batch, side, side)
        taps, padding = ((1, 1), (0, 0)) if kind == "1x1" else ((3, 3), (1, 1))
        channels = (count, count, count if kind == "depthwise" else 1)
        return layer(channels, image, dtype, kernel_size=taps, padding=padding)


def _channels_last(
    name: str, *, input_tensor: torch.Tensor, weight_tensor: torch.Tensor, groups: int, **rest: Any
) -> Callable[[], Any]:
    images, weight = input_tensor.movedim(-1, 1), weight_tensor
    if name == "conv1d":
        # torch has no channels-last form of rank 3, and would transpose on every call.
        name, images, weight = "conv2d", images.unsqueeze(2), weight.unsqueeze(2)
    weight = weight.to(memory_format=torch.channels_last)
    padding = [size // 2 for size in weight.shape[2:]]
    return partial(getattr(functional, name), images, weight, padding=padding, groups=groups)


for _op in (ops.conv2d, ops.conv1d, ops.conv_transpose2d):
    _declare(_op)


@sweep(
    ops.conv_transpose2d,
    window=_WINDOWS[1:7],
    output_padding=[(1, 0), (1, 3)],
    mirror_kernel=[False, True],
    groups=[2, 6],
)
def phases(
    window: dict[str, Any], output_padding: Shape, mirror_kernel: bool, groups: int
) -> Arguments:
    options = {"output_padding": output_padding, "mirror_kernel": mirror_kernel, **window}
    return _layer("conv_transpose2d", (6, 6, groups), (2, 4, 5), bias_tensor=Input((6,)), **options)


refuses(ops.conv2d, window=(_layer("conv2d", kernel_size=(10, 1)), "kernel_size spans 10 pixels"))
refuses(
    ops.conv_transpose2d, cut=(_layer("conv_transpose2d", padding=(6, 0)), "leaves nothing of the")
)
