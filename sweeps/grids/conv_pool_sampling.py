"""Grids of resampling ops."""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import DataType

Shape = tuple[int, ...]
_MODES = ["nearest", "bilinear"]
_IMAGE = Input((2, 5, 7, 3))


@sweep(
    ops.upsample,
    scale=[1, 2, 3, (1, 7), (5, 2), 1.5, (0.5, 2.5), 1.1, 0.1],
    mode=_MODES,
    data=["normal", "special"],
)
def scales(scale: Any, mode: str, data: str) -> Arguments:
    return call(Input(_IMAGE.shape, ops.float32, data), scale, mode=mode)


@sweep(
    ops.upsample,
    shape=[(0, 2, 2, 3), (1, 0, 2, 3), (1, 1, 1, 0), (3, 20, 21, 33)]
    + [(2, 1, 3, width) for width in axes.WIDTHS],
    mode=_MODES,
)
def sizes(shape: Shape, mode: str) -> Arguments:
    return call(Input(shape), (2, 3), mode=mode)


@sweep(ops.upsample, data=axes.DATA, dtype=axes.DTYPES)
def values(data: str, dtype: DataType) -> Arguments | None:
    nearest = data == "wide"
    if not nearest and dtype not in axes.PLAIN_FLOATS and not (dtype.is_block and data == "normal"):
        return None
    return call(Input((1, 3, 4, 33), dtype, data), 3, mode="nearest" if nearest else "bilinear")


def _interpolate(images: torch.Tensor, scale: int, mode: str) -> Any:
    return partial(functional.interpolate, images.movedim(-1, 1), scale_factor=scale, mode=mode)


@timed(ops.upsample, Staged(_interpolate), mode=_MODES)
def doubled(shape: Shape, dtype: DataType, mode: str) -> Arguments:
    return call(Input((1, shape[0] // 8, shape[1] // 8, 32), dtype), 2, mode=mode)


refuses(
    ops.upsample,
    rank=(call(Input((4, 4)), 2), "expected [N, H, W, C]"),
    scale=(call(_IMAGE, (2, 0)), "scale_factor is (2, 0)"),
    mode=(call(_IMAGE, 2, mode="cubic"), "mode is 'cubic'"),
    integers=(call(Input((1, 2, 2, 1), ops.int32), 2, mode="bilinear"), "has dtype int32"),
)


@sweep(
    ops.grid_sample,
    mode=_MODES,
    outside=["zeros", "border", "reflection", "precomputed"],
    align_corners=[False, True],
    stacked=[False, True],
    shape=[(2, 5, 7, 3), (1, 1, 1, 33), (0, 2, 2, 2)],
)
def points(mode: str, outside: str, align_corners: bool, stacked: bool, shape: Shape) -> Arguments:
    precomputed = outside == "precomputed"
    return call(
        Input(shape),
        Input((shape[0], 3, 4, 12), ops.float32, "between:-1:7" if precomputed else "normal"),
        mode=mode,
        padding_mode="zeros" if precomputed else outside,
        align_corners=align_corners,
        use_precomputed_grid=precomputed,
        batch_output_channels=stacked,
    )


refuses(
    ops.grid_sample,
    odd=(call(_IMAGE, Input((2, 3, 3, 3))), "grid has shape (2, 3, 3, 3)"),
    batch=(call(_IMAGE, Input((1, 3, 3, 2))), "grid has shape (1, 3, 3, 2)"),
)


@sweep(
    ops.rotate,
    angle=[0, 90, -37.5, 540],
    center=[None, (1.0, 4.5)],
    fill=[0.0, -3.0],
    expand=[False, True],
    mode=_MODES,
)
def turns(angle: float, center: Any, fill: float, expand: bool, mode: str) -> Arguments:
    return call(_IMAGE, angle, center=center, fill=fill, expand=expand, interpolation_mode=mode)


@sweep(ops.rotate, shape=[(0, 2, 2, 2), (1, 1, 1, 33)], dtype=axes.FLOATS)
def images(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 45)


refuses(
    ops.rotate,
    angle=(call(_IMAGE, float("nan")), "angle is nan"),
    center=(call(_IMAGE, 10, center=(1.0,)), "center is (1.0,)"),
)
