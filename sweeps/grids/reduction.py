"""Grids of reductions."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_BOTH = (ops.sum, ops.mean)
_DIMS = [None, 0, -1, 1, (0, -1), (1, 2), (-1, -3), (0, 2, 3), ()]
_LONG = [(127, 5), (129, 4097), (3, 255), (3, 257), (2, 32769), (17000, 3), (300_000,)]


@sweep(
    *_BOTH,
    shape=[*axes.SHAPES, *axes.EMPTY_SHAPES, (3, 4, 5, 6, 7)],
    dim=_DIMS,
    keepdim=[False, True],
    dtype=axes.PLAIN_FLOATS,
)
def dims(shape: Shape, dim: int | Shape | None, keepdim: bool, dtype: DataType) -> Arguments | None:
    named, rank = [dim] if isinstance(dim, int) else dim or (), max(1, len(shape))
    if len({each % rank for each in named if -rank <= each < rank}) < len(named):
        return None
    return call(Input(shape, dtype), dim, keepdim)


@sweep(*_BOTH, shape=[(33, 1100), (1100, 33)], dim=[0, -1], data=axes.DATA, dtype=axes.FLOATS)
def values(shape: Shape, dim: int, data: str, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, data), dim=dim)


@sweep(
    *_BOTH,
    shape=[*_LONG, *((5, width) for width in axes.WIDTHS)],
    dim=[0, -1],
    scalar=[1.0, -0.3],
    dtype=axes.PLAIN_FLOATS,
)
def lengths(shape: Shape, dim: int, scalar: float, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "large_mean"), dim, scalar=scalar)


@sweep(
    ops.sum,
    shape=[(0, 3), (33, 70), (300, 257)],
    dim=[None, 0, -1],
    scalar=[1, -3],
    dtype=axes.INTEGERS,
)
def integers(shape: Shape, dim: int | None, scalar: int, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "wide"), dim, scalar=scalar)


refuses(
    *_BOTH,
    dim=(call(Input((2, 3)), 2), "dim is 2"),
    repeated=(call(Input((2, 3)), [1, -1]), "names a dimension twice"),
)
refuses(
    ops.sum, fraction=(call(Input((2,), ops.int32), scalar=0.5), "scalar is not a whole number")
)
refuses(ops.mean, integers=(call(Input((2,), ops.int32)), "input_tensor has dtype int32"))


@timed(ops.sum, torch.sum, dim=[-1, 0])
@timed(ops.mean, torch.mean, dim=[-1, 0])
def one_dim(shape: Shape, dtype: DataType, dim: int) -> Arguments:
    return call(Input(shape, dtype), dim)
