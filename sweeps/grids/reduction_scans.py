"""Grids of running results."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_SCANS = (ops.cumsum, ops.cumprod)
_SHAPES = [*axes.SHAPES, *axes.EMPTY_SHAPES, *axes.LARGE_SHAPES, (9, 2, 1100)]


@sweep(*_SCANS, shape=_SHAPES, dim=[0, 1, -1], reverse=[False, True])
def shapes(shape: Shape, dim: int, reverse: bool) -> Arguments | None:
    return call(Input(shape), dim, reverse_order=reverse) if dim < max(1, len(shape)) else None


@sweep(*_SCANS, dim=[0, -1], data=axes.DATA, dtype=axes.FLOATS)
def values(dim: int, data: str, dtype: DataType) -> Arguments:
    return call(Input((35, 70), dtype, data), dim)


@sweep(*_SCANS, shape=[(40000,), (5000, 2)], dtype=axes.PLAIN_FLOATS)
def long_runs(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "equal:1.0001"), 0)


@sweep(*_SCANS, dim=[0, -1], dtype=axes.INTEGERS, result=[None, ops.int64])
def integers(dim: int, dtype: DataType, result: DataType | None) -> Arguments:
    return call(Input((9, 37), dtype, "wide"), dim, dtype=result)


@sweep(*_SCANS, dtype=[ops.int32, ops.float32], result=axes.PLAIN_FLOATS)
def into_a_tensor(dtype: DataType, result: DataType) -> Arguments:
    return call(Input((5, 7), dtype), -1, out=Input((5, 7), result))


@sweep(ops.ema, shape=[(1,), (3, 0), (1, 2, 3, 70)], alpha=[0, 0.25, 0.99], dtype=axes.FLOATS)
def averages(shape: Shape, alpha: float, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), alpha)


refuses(
    *_SCANS,
    dim=(call(Input((2, 3)), 2), "dim is 2"),
    out=(call(Input((2, 3)), 0, out=Input((3,))), "out has shape (3,)"),
)
refuses(
    ops.ema,
    rank_0=(call(Input(()), 0.5), "rank 0"),
    integers=(call(Input((2,), ops.int32), 0.5), "input_tensor has dtype int32"),
)


@timed(ops.cumsum, torch.cumsum, axis=axes.ALONG)
@timed(ops.cumprod, torch.cumprod, axis=axes.ALONG)
def speed(shape: Shape, dtype: DataType, axis: str) -> Arguments:
    shape, dim = axes.along(shape, axis)
    return call(Input(shape, dtype, axes.NEAR_ONE), dim)
