"""Grids of softmax and norms."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_SHAPES = [
    *axes.SHAPES,
    *axes.EMPTY_SHAPES,
    *axes.LARGE_SHAPES,
    *((3, width) for width in axes.WIDTHS),
    (2, 32769),
]


@sweep(ops.softmax, shape=_SHAPES, dim=[-1, 0, 1], dtype=axes.PLAIN_FLOATS)
def softmax_shapes(shape: Shape, dim: int, dtype: DataType) -> Arguments | None:
    return call(Input(shape, dtype), dim) if dim < max(1, len(shape)) else None


@sweep(ops.softmax, shape=[(9, 10), (35, 600)], dim=[-1, 0], data=axes.DATA, dtype=axes.FLOATS)
def softmax_values(shape: Shape, dim: int, data: str, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, data), dim=dim)


refuses(
    ops.softmax,
    dim=(call(Input((2, 3)), -3), "dim is -3"),
    integers=(call(Input((2,), ops.int32)), "input_tensor has dtype int32"),
)


@sweep(ops.layer_norm, shape=_SHAPES[1:], dtype=axes.PLAIN_FLOATS)
def layer_norm_shapes(shape: Shape, dtype: DataType) -> Arguments:
    row = Input(shape[-1:], dtype)
    return call(Input(shape, dtype), epsilon=1e-5, weight=row, bias=row)


@sweep(
    ops.layer_norm, width=[10, 768], data=axes.DATA, epsilon=[1e-12, 1e-5, 0.5], dtype=axes.FLOATS
)
def layer_norm_values(width: int, data: str, epsilon: float, dtype: DataType) -> Arguments:
    return call(Input((9, width), dtype, data), epsilon=epsilon)


@sweep(
    ops.layer_norm,
    weight=[None, (1, 96), (1, 1, 3, 32)],
    bias=[None, (96,)],
    residual=[False, True],
    dtypes=[(ops.bfloat16, ops.bfloat16), (ops.float32, ops.bfloat8_b)],
)
def layer_norm_options(
    weight: Shape | None, bias: Shape | None, residual: bool, dtypes: tuple[DataType, DataType]
) -> Arguments:
    rows = Input((2, 5, 96), dtypes[0])
    return call(
        rows,
        weight=weight and Input(weight, dtypes[1]),
        bias=bias and Input(bias, dtypes[1]),
        residual_input_tensor=rows if residual else None,
    )


refuses(
    ops.layer_norm,
    rank_0=(call(Input(())), "rank 0"),
    weight=(call(Input((2, 3)), weight=Input((2,))), "weight has shape (2,); expected (3,)"),
    bias=(call(Input((2, 4)), bias=Input((2, 2))), "bias has shape (2, 2)"),
    residual=(call(Input((2, 3)), residual_input_tensor=Input((3,))), "residual_input_tensor has"),
    epsilon=(call(Input((2, 3)), epsilon=-1.0), "epsilon is -1.0"),
    integers=(call(Input((2,), ops.int32)), "input_tensor has dtype int32"),
)


@timed(ops.softmax, torch.softmax, dim=[-1, 0])
def scores(shape: Shape, dtype: DataType, dim: int) -> Arguments:
    return call(Input(shape, dtype), dim)


@timed(ops.layer_norm, lambda x, weight, bias: torch.layer_norm(x, weight.shape, weight, bias))
def affine(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), weight=Input(shape[-1:], dtype), bias=Input(shape[-1:], dtype))
