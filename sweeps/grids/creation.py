"""Grids of fills, ranges and random tensors."""

import math
from typing import Any

import torch

import ttnn_ops as ops
from sweeps import DEVICE, Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout

Shape = tuple[int, ...]

_SHAPES = [*axes.SHAPES, *axes.EMPTY_SHAPES, *axes.LARGE_SHAPES]
_SIZED = [ops.bfloat16, ops.float32, ops.bfloat8_b, ops.uint8, ops.int64]
_VALUES = [
    *(0, -0.0, True, -1, 300, 3.14, -5.25, 1.00390625, 1e-40, 2**24 + 1, 2**53 + 1, -(2**63)),
    *(4e9, 1e10 + 0.5, 1e39, math.inf, -math.inf, math.nan),
]
_PLACES: dict[str, list[Any]] = {"layout": [None, Layout.TILE], "device": [None, DEVICE]}


@sweep(ops.zeros, ops.ones, ops.empty, shape=_SHAPES, dtype=_SIZED)
def shapes(shape: Shape, dtype: DataType) -> Arguments:
    return call(shape, dtype, device=DEVICE)


@sweep(ops.zeros, ops.ones, ops.empty, dtype=[None, *axes.DTYPES], **_PLACES)
def places(dtype: DataType | None, layout: Layout | None, device: object) -> Arguments:
    return call([3, 37], dtype, layout, device, ops.L1_MEMORY_CONFIG)


@sweep(ops.full, value=_VALUES, dtype=axes.DTYPES)
def values(value: float, dtype: DataType) -> Arguments:
    return call([3, 37], value, dtype, device=DEVICE)


@sweep(ops.full, shape=_SHAPES, **_PLACES)
def filled_shapes(shape: Shape, layout: Layout | None, device: object) -> Arguments:
    return call(shape, fill_value=2.5, layout=layout, device=device)


@sweep(ops.full, value=[2.5, -7], target=axes.DTYPES)
def overwritten(value: float, target: DataType) -> Arguments:
    return call([3, 37], value, optional_tensor=Input((3, 37), target, "special"))


_LIKE = (ops.zeros_like, ops.ones_like, ops.empty_like)


@sweep(*_LIKE, shape=_SHAPES, source=[ops.bfloat16, ops.int32])
def like_shapes(shape: Shape, source: DataType) -> Arguments:
    return call(Input(shape, source, "special", Layout.ROW_MAJOR))


@sweep(*_LIKE, source=axes.DTYPES, dtype=[None, ops.bfloat4_b, ops.uint32], **_PLACES)
def like_places(
    source: DataType, dtype: DataType | None, layout: Layout | None, device: object
) -> Arguments:
    return call(Input((3, 37), source, "special"), dtype, layout, device)


@sweep(ops.zeros_like, ops.ones_like, target=axes.DTYPES)
def like_overwritten(target: DataType) -> Arguments:
    return call(Input((3, 37)), optional_tensor=Input((3, 37), target, "special"))


@sweep(ops.full_like, value=_VALUES, source=axes.DTYPES)
def like_values(value: float, source: DataType) -> Arguments:
    return call(Input((3, 37), source, "special"), value)


@sweep(ops.full_like, dtype=[None, ops.int32], target=[None, ops.float32, ops.uint16], **_PLACES)
def like_targets(
    dtype: DataType | None, target: DataType | None, layout: Layout | None, device: object
) -> Arguments:
    into = target and Input((3, 37), target)
    return call(Input((3, 37)), 2.5, dtype, layout, device, optional_tensor=into)


refuses(
    ops.zeros,
    ops.ones,
    ops.empty,
    negative=(call([2, -1], device=DEVICE), "shape is (2, -1)"),
    block=(call([2], ops.bfloat8_b, Layout.ROW_MAJOR, DEVICE), "needs TILE"),
    vast=(call([2**30, 2**30], device=DEVICE), "cannot allocate"),
)
refuses(ops.full, target=(call([2], 1, optional_tensor=Input((3,))), "has shape (3,)"))
refuses(ops.full_like, value=(call(Input((2,)), "1"), "expected a number"))
refuses(*_LIKE, block=(call(Input((2,), ops.bfloat8_b), layout=Layout.ROW_MAJOR), "needs TILE"))


@sweep(
    ops.arange,
    bounds=[
        *((0,), (1,), (33,), (70001,), (5, 5), (-40, 300), (201, 3, -4), (0, 10, 3), (4, 5, 9)),
        *((2**24 - 9, 2**24 + 60), (2**31 - 9, 2**31 + 9), (2**53, 2**53 + 9)),
        (-(2**63), 2**63 - 1, 2**58),
    ],
    dtype=[None, *axes.DTYPES],
)
def ranges(bounds: tuple[int, ...], dtype: DataType | None) -> Arguments:
    return call(*bounds, dtype=dtype, device=DEVICE)


@sweep(ops.arange, end=axes.WIDTHS, **_PLACES)
def range_places(end: int, layout: Layout | None, device: object) -> Arguments:
    return call(end=end, layout=layout, device=device)


refuses(
    ops.arange,
    still=(call(0, 5, 0), "step is 0"),
    away=(call(5, 0), "does not lead from 5 to 0"),
    no_end=(call(), "'end'"),
    wide=(call(2**63, 2**63 + 1), "expected 64 bits"),
)

_DRAWN: dict[str, list[Any]] = {"shape": [(), (0, 5), (65, 129)], "seed": [0, 7]}
_INTERVALS = [(0, 1), (-3.5, 100), (0.99, 1.01)]


@sweep(ops.rand, dtype=axes.FLOATS + axes.INTEGERS, interval=_INTERVALS, **_DRAWN)
def intervals(shape: Shape, dtype: DataType, interval: tuple[float, float], seed: int) -> Arguments:
    return call(shape, DEVICE, dtype=dtype, low=interval[0], high=interval[1], seed=seed)


@sweep(
    ops.rand,
    ops.randn,
    dtype=axes.PLAIN_FLOATS,
    layout=axes.LAYOUTS,
    device=[None, DEVICE],
    **_DRAWN,
)
def draws(shape: Shape, dtype: DataType, layout: Layout, device: object, seed: int) -> Arguments:
    return call(shape, device, dtype=dtype, layout=layout, seed=seed)


@sweep(ops.uniform, dtype=axes.FLOATS, interval=_INTERVALS, **_DRAWN)
def redrawn(shape: Shape, dtype: DataType, interval: tuple[float, float], seed: int) -> Arguments:
    return call(Input(shape, dtype, "special"), *interval, seed)


@sweep(ops.bernoulli, dtype=axes.FLOATS, data=["normal", "constant", "special"], **_DRAWN)
def chances(shape: Shape, dtype: DataType, data: str, seed: int) -> Arguments:
    return call(Input(shape, dtype, data), seed)


refuses(
    ops.rand,
    falling=(call([2], DEVICE, low=1, high=0), "rising bounds"),
    gap=(call([2], DEVICE, dtype=ops.int32, low=0.25, high=0.5), "holds no int32 number"),
    seed=(call([2], DEVICE, seed=-1), "seed is -1"),
)
refuses(ops.randn, integers=(call([2], DEVICE, dtype=ops.int32), "expected a float dtype"))
refuses(ops.uniform, ops.bernoulli, integers=(call(Input((2,), ops.int32)), "has dtype int32"))


# The values of empty are zeros, so it is timed beside the torch op that does the same work.
@timed(
    ops.zeros,
    lambda shape, dtype, device: torch.zeros(shape, dtype=dtype.torch_dtype, device=device),
)
@timed(
    ops.empty,
    lambda shape, dtype, device: torch.empty(shape, dtype=dtype.torch_dtype, device=device),
)
@timed(
    ops.ones, lambda shape, dtype, device: torch.ones(shape, dtype=dtype.torch_dtype, device=device)
)
def constant(shape: Shape, dtype: DataType) -> Arguments:
    return call(shape, dtype, device=DEVICE)


@timed(ops.zeros_like, torch.zeros_like)
@timed(ops.empty_like, torch.empty_like)
@timed(ops.ones_like, torch.ones_like)
def constant_like(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


@timed(
    ops.full,
    lambda shape, value, dtype, device: torch.full(
        shape, value, dtype=dtype.torch_dtype, device=device
    ),
)
def filled(shape: Shape, dtype: DataType) -> Arguments:
    return call(shape, 2.5, dtype, device=DEVICE)


@timed(ops.full_like, torch.full_like)
def filled_like(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 2.5)


@timed(
    ops.arange, lambda end, dtype, device: torch.arange(end, dtype=dtype.torch_dtype, device=device)
)
def counted(shape: Shape, dtype: DataType) -> Arguments:
    return call(math.prod(shape), dtype=dtype, device=DEVICE)
