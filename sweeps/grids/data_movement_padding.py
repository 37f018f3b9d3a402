"""Grids of padding."""

import math
from typing import Any

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout

Shape = tuple[int, ...]
_DTYPES = [ops.bfloat16, ops.float32, ops.uint16, ops.bfloat8_b]
_PADDINGS = [[], [(0, 0)], [(0, 31)], [(3, 0)], [(1, 2), (17, 1)], [(2, 0), (0, 0), (0, 1)]]


@sweep(
    ops.pad,
    shape=[(), (37,), (33, 65), (2, 3, 17), (2, 3, 1, 2, 3, 2, 5), (0, 5), (3, 0), (257, 257)],
    padding=_PADDINGS,
    dtype=_DTYPES,
)
def borders(shape: Shape, padding: list[Shape], dtype: DataType) -> Arguments | None:
    return call(Input(shape, dtype, "wide"), padding, 3) if len(padding) <= len(shape) else None


@sweep(
    ops.pad,
    value=[0, -0.0, -1, 2**24 + 1, 2**40 + 1, 0.1, 1e-40, 1e39, -math.inf, math.nan],
    dtype=axes.DTYPES,
)
def values(value: float, dtype: DataType) -> Arguments | None:
    if not dtype.is_float and not (abs(value) < 2**63 and value == int(value)):
        return None
    return call(Input((2, 5), dtype, "special", Layout.ROW_MAJOR), [(1, 0), (2, 20)], value=value)


@sweep(ops.pad, starts=[(0, 0, 0), (1, 2, 15)], layout=axes.LAYOUTS)
def to_a_shape(starts: Shape, layout: Layout) -> Arguments:
    return call(Input((1, 3, 17), layout=layout), (2, 32, 32), starts, -2)


@sweep(
    ops.untilize_with_unpadding,
    ends=[(1, 32, 64), (0, 0, 0), (1, 16, 30), (0, 63, 20), (1, 5, 95), (1, -1, 3)],
    dtype=axes.DTYPES,
)
def unpadded(ends: Shape, dtype: DataType) -> Arguments:
    return call(Input((2, 33, 65), dtype, "special"), ends)


_CORNERS = [(1, 1, 1, 1, 0, 0), (2, 3, 33, 65, 17, 31), (1, 2, 5, 7, 5, 7), (0, 1, 4, 9, 4, 0)]
_ROW_MAJOR_DTYPES = [dtype for dtype in axes.DTYPES if not dtype.is_block]


@sweep(ops.fill_ones_rm, sizes=_CORNERS, dtype=_ROW_MAJOR_DTYPES)
def ones_in_corner(sizes: Shape, dtype: DataType) -> Arguments:
    return call(*sizes, Input((1,), dtype))


@sweep(ops.fill_rm, sizes=_CORNERS, dtype=_ROW_MAJOR_DTYPES, high=[7, 2**24 + 1], low=[0, -1e4])
def values_in_corner(sizes: Shape, dtype: DataType, high: float, low: float) -> Arguments:
    return call(*sizes, Input((1,), dtype), high, low)


@sweep(
    ops.fold,
    strides=[(1, 1), (2, 2), (3, 2), (1, 4)],
    padding=[(0, 0), (3, 2), (1, 5, 4, 0), (0, 6, 1, 3, 2, 1)],
    channels_first=[False, True],
    collapse=[False, True],
    dtype=[ops.bfloat16, ops.uint32, ops.bfloat8_b],
)
def patches(
    strides: Shape, padding: Shape, channels_first: bool, collapse: bool, dtype: DataType
) -> Arguments:
    images = Input((2, 3, 6, 8) if channels_first else (2, 6, 8, 3), dtype, "wide")
    return call(images, *strides, channels_first, padding=padding, collapse_output=collapse)


@sweep(ops.fold, batch=[0, 2], cropped=[(3, 4, 68), (2, 3, 33), (0, 4, 1)], collapse=[False, True])
def cropped_patches(batch: int, cropped: Shape, collapse: bool) -> Arguments:
    images = Input((batch, 6, 8, 17), data="special", layout=Layout.ROW_MAJOR)
    return call(images, 2, 2, output_shape=(batch, *cropped), collapse_output=collapse)


_MATRIX, _IMAGE = Input((2, 4)), Input((1, 4, 4, 3))
refuses(
    ops.pad,
    count=(call(_MATRIX, [(0, 1)] * 3, 0), "at most one pair for each dimension"),
    triple=(call(_MATRIX, [(0, 1, 2)], 0), "at most one pair"),
    negative=(call(_MATRIX, [(0, -1)], 0), "padding[0] is (0, -1)"),
    fraction=(call(Input((2,), ops.int32), [(0, 1)], 0.5), "value is not a whole number"),
    shape_rank=(call(_MATRIX, (4,), (0, 0), 0), "output_padded_shape is (4,)"),
    small_shape=(call(_MATRIX, (2, 4), (0, 1), 0), "expected at least 0"),
)
refuses(
    ops.untilize_with_unpadding,
    count=(call(_MATRIX, (1,)), "one for each dimension"),
    negative=(call(_MATRIX, (1, -2)), "expected at least -1"),
)
refuses(
    ops.fill_ones_rm,
    corner=(call(1, 1, 2, 2, 3, 1, _MATRIX), "hOnes is 3; expected 0 to 2"),
    size=(call(1, -1, 2, 2, 1, 1, _MATRIX), "C is -1"),
    blocks=(call(1, 1, 2, 2, 1, 1, Input((1,), ops.bfloat8_b)), "cannot be ROW_MAJOR"),
)
refuses(ops.fill_rm, fraction=(call(1, 1, 2, 2, 1, 1, Input((1,), ops.int32), 1, 0.5), "val_lo"))
refuses(
    ops.fold,
    rank=(call(_MATRIX, 1, 1), "expected rank 4"),
    stride=(call(_IMAGE, 0, 1), "stride_h is 0"),
    uneven=(call(_IMAGE, 2, 3), "do not divide"),
    padding=(call(_IMAGE, 2, 2, padding=(1, 1, 1)), "expected 2, 4 or 6 numbers"),
    output_shape=(call(_IMAGE, 2, 2, output_shape=(1, 3, 2, 12)), "at most (1, 2, 2, 12)"),
)


@timed(ops.pad, lambda x, padding, value: torch.constant_pad_nd(x, [*padding[0]] * 2, value))
def thin_border(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), [(1, 2), (1, 2)], 0)


@timed(ops.untilize_with_unpadding, lambda x, ends: x[: ends[0] + 1, : ends[1] + 1].contiguous())
def all_but_the_edge(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), (shape[0] - 2, shape[1] - 2))


def _eager_corner(*arguments: Any) -> torch.Tensor:
    height, width, like = arguments[4:7]
    high, low = arguments[7:] or (1, 0)
    result: torch.Tensor = like.new_full(arguments[:4], low)
    result[..., :height, :width] = high
    return result


@timed(ops.fill_ones_rm, _eager_corner)
def quarter_of_ones(shape: Shape, dtype: DataType) -> Arguments:
    return call(1, 1, *shape, shape[0] // 2, shape[1] // 2, Input((1,), dtype))


@timed(ops.fill_rm, _eager_corner)
def quarter_mask(shape: Shape, dtype: DataType) -> Arguments:
    return call(1, 1, *shape, shape[0] // 2, shape[1] // 2, Input((1,), dtype), 0, -1e4)


def _eager_fold(images: torch.Tensor, stride_h: int, stride_w: int) -> torch.Tensor:
    batch, height, width, _ = images.shape
    patches = images.view(batch, height // stride_h, stride_h, width // stride_w, -1)
    return patches.transpose(2, 3).flatten(3)


@timed(ops.fold, _eager_fold)
def two_by_two(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((1, shape[0], shape[1] // 4, 4), dtype), 2, 2)
