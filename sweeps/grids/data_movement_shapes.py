"""Grids of changes of shape."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout

Shape = tuple[int, ...]
_DTYPES = [ops.bfloat16, ops.uint32, ops.bfloat8_b]


@sweep(ops.unsqueeze, shape=axes.SHAPES + axes.EMPTY_SHAPES, dim=[0, 1, -1, -2], dtype=_DTYPES)
def inserted(shape: Shape, dim: int, dtype: DataType) -> Arguments | None:
    return call(Input(shape, dtype, "wide"), dim) if shape or dim in (0, -1) else None


@sweep(
    ops.squeeze,
    shape=[(), (1,), (1, 1), (1, 33, 1), (2, 1, 17), (1, 0, 1), (3, 1, 1, 2, 1, 5, 1)],
    dim=[None, 0, -1, (), (0, -1), [1]],
    dtype=_DTYPES,
)
def removed(shape: Shape, dim: int | Shape | None, dtype: DataType) -> Arguments | None:
    if len(shape) < 2 and dim in ((0, -1), [1]):
        return None
    return call(Input(shape, dtype, "wide"), dim)


@sweep(
    ops.view,
    shape=[(6, 35), (-1, 3, 35), (1, 6, 1, 35), (210,), (-1, 21)],
    dtype=axes.DTYPES,
    layout=axes.LAYOUTS,
)
def viewed(shape: Shape, dtype: DataType, layout: Layout) -> Arguments | None:
    if dtype.is_block and shape[-1] != 35:
        return None
    return call(Input((2, 3, 35), dtype, "special", layout), shape)


@sweep(
    ops.reshape_on_device,
    shape=[(1, 1, 6, 35), (2, 3, 5, 7), (-1, 1, 1, 21), (1, 2, -1, 1)],
    dtype=_DTYPES,
    layout=axes.LAYOUTS,
)
def four_sizes(shape: Shape, dtype: DataType, layout: Layout) -> Arguments:
    return call(Input((2, 3, 35), dtype, "wide", layout), *shape)


_MATRIX = Input((2, 3))
refuses(ops.unsqueeze, above=(call(_MATRIX, 3), "dim is 3"), below=(call(_MATRIX, -4), "dim is -4"))
refuses(
    ops.squeeze,
    outside=(call(_MATRIX, 2), "dim is 2"),
    repeated=(call(_MATRIX, [0, -2]), "names a dimension twice"),
)
refuses(
    ops.view,
    volume=(call(_MATRIX, (4, 2)), "does not fit"),
    blocks=(call(Input((2, 32), ops.bfloat8_b), (4, 16)), "must keep the last dimension"),
)
refuses(ops.reshape_on_device, volume=(call(_MATRIX, 1, 1, 4, 2), "does not fit"))


@timed(ops.unsqueeze, torch.unsqueeze)
@timed(ops.squeeze, torch.squeeze)
def first_dim(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((1, *shape), dtype), 0)


@timed(ops.view, torch.Tensor.view)
def halved_rows(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), (2, -1, shape[1]))


@timed(ops.reshape_on_device, torch.Tensor.reshape)
def flipped(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 1, 1, *shape[::-1])
