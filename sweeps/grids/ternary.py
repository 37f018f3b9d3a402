"""Grids of ternary ops."""

import math

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grids.binary import edges
from sweeps.grids.unary import is_distinct
from ttnn_ops import DataType

Shape = tuple[int, ...]
_INTEGRAL = (ops.where, ops.mac, ops.addcmul)
_ALL = (*_INTEGRAL, ops.addcdiv, ops.lerp, ops.snake_beta)


@sweep(*_ALL, data=[*axes.DATA, "bits"], dtype=axes.FLOATS)
def values(data: str, dtype: DataType) -> Arguments:
    return call(*[Input((33, 67), dtype, data)] * 3)


@sweep(*_INTEGRAL, data=["normal", "bits"], dtype=axes.INTEGERS)
def integers(data: str, dtype: DataType) -> Arguments:
    return values(data, dtype)


@sweep(*_ALL, dtype=axes.PLAIN_FLOATS)
def edge_triples(dtype: DataType) -> Arguments:
    return call(*(edges(dtype, rank) for rank in (3, 2, 1)))


@sweep(*_ALL, shapes=axes.BROADCASTS, odd_one=[0, 2])
def broadcasts(shapes: tuple[Shape, Shape], odd_one: int) -> Arguments:
    return call(*(Input(shapes[index == odd_one], data="between:-1:2") for index in range(3)))


@sweep(ops.addcmul, ops.addcdiv, value=[0, -3, 0.7, 1e30], dtype=axes.PLAIN_FLOATS)
def scaled(value: float, dtype: DataType) -> Arguments:
    return call(*[Input((5, 37), dtype, "wide")] * 3, value=value)


@sweep(ops.lerp, ops.mac, scalar=[0, 1, 0.7, -3], dtype=axes.PLAIN_FLOATS)
def scalar_third(scalar: float, dtype: DataType) -> Arguments:
    return call(*[Input((5, 37), dtype, "wide")] * 2, scalar)


@sweep(ops.mac, third=[0.7, Input((37,))])
def scalar_second(third: object) -> Arguments:
    return call(Input((5, 37), data="wide"), -3, third)


@sweep(
    ops.where,
    predicate=[ops.bfloat16, ops.uint8, ops.int32, DataType.BOOL],
    dtype=[ops.bfloat16, ops.bfloat8_b, ops.int32, ops.int64],
    scalars=[(None, None), (None, 2**31 - 1), (-math.inf, None)],
)
def mixed_dtypes(
    predicate: DataType, dtype: DataType, scalars: tuple[float | None, ...]
) -> Arguments | None:
    branches = [Input((5, 37), dtype, "bits") if each is None else each for each in scalars]
    usable = is_distinct("bits", dtype, *scalars)
    return call(Input((5, 37), predicate, "below:2"), *branches) if usable else None


@sweep(ops.where, predicate=axes.DTYPES, scalars=[(1, -1e9), (0.7, math.nan)])
def two_scalars(predicate: DataType, scalars: tuple[float, float]) -> Arguments:
    return call(Input((5, 37), predicate, "below:2"), *scalars)


def whole(shape: Shape, dtype: DataType) -> Arguments:
    return call(*[Input(shape, dtype)] * 3)


@timed(ops.where, torch.where)
def masked(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, DataType.BOOL), Input(shape, dtype), Input(shape, dtype))


timed(ops.mac, lambda a, b, c: torch.addcmul(c, a, b))(whole)
timed(ops.addcmul, torch.addcmul)(whole)
timed(ops.addcdiv, torch.addcdiv)(whole)
timed(ops.lerp, torch.lerp)(whole)
timed(ops.snake_beta)(whole)

refuses(
    *_ALL,
    shapes=(call(Input((2,)), Input((2,)), Input((3,))), "does not broadcast"),
    float_and_integer=(call(Input((2,)), Input((2,)), Input((2,), ops.int32)), "has dtype int32"),
)
