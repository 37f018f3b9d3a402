"""Grids of the convolution of volumes and the change of channel order."""

import math
from typing import Any

from sweeps import Arguments, Input, axes, call, refuses, sweep
from ttnn_ops import Conv3dConfig, DataType
from ttnn_ops.registry.ops.conv_pool_experimental import conv3d, convert_to_chw

_WINDOWS = [
    {"kernel_size": (1, 1, 1)},
    {"kernel_size": (3, 3, 3), "padding": (0, 1, 2), "padding_mode": "replicate"},
    {"kernel_size": (2, 1, 3), "stride": (2, 3, 1), "dilation": (2, 1, 2), "padding": (1, 0, 1)},
]


@sweep(conv3d, window=_WINDOWS, form=["matrix", "blocks", "torch", "grouped"], outputs=[2, 34])
def volumes(window: dict[str, Any], form: str, outputs: int) -> Arguments:
    groups, taps = 1 + (form == "grouped"), window["kernel_size"]
    matrix = form in ("matrix", "blocks")
    return call(
        input_tensor=Input((2, 4, 5, 6 + groups, 8)),
        weight_tensor=Input(
            (math.prod(taps) * 8, outputs) if matrix else (outputs, 8 // groups, *taps)
        ),
        bias_tensor=Input((1, outputs)) if matrix else None,
        output_channels=outputs,
        config=Conv3dConfig(C_in_block=4) if form == "blocks" else None,
        groups=groups,
        **window,
    )


refuses(
    conv3d,
    weight=(
        call(
            input_tensor=Input((1, 2, 2, 2, 4)),
            weight_tensor=Input((5, 3)),
            output_channels=3,
            kernel_size=(1, 1, 1),
        ),
        "weight_tensor has shape (5, 3)",
    ),
)


@sweep(convert_to_chw, shape=[(1, 1, 33, 5), (2, 1, 1, 32), (1, 1, 0, 3)], dtype=axes.DTYPES)
def images(shape: tuple[int, ...], dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "wide"))


refuses(convert_to_chw, rank=(call(Input((4, 4))), "input has shape (4, 4)"))
