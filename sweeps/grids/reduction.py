"""Grids of reductions."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_BOTH = (ops.sum, ops.mean)
_DIMS = [None, 0, -1, 1, (0, -1), (1, 2), (-1, -3), (0, 2, 3), ()]
_LONG = [(127, 5), (129, 4097), (3, 255), (3, 257), (2, 32769), (17000, 3), (300_000,)]

_EXTREMES = (ops.max, ops.min)
_SPREADS = (ops.var, ops.std)
_FEW_SHAPES = [(), (1,), (37,), (33, 65), (2, 1, 5, 64), (3, 4, 5, 6, 7)]
_EVERY_LENGTH = [*_LONG, *((5, width) for width in axes.WIDTHS)]


def _fits(shape: Shape, dim: int | Shape | None) -> bool:
    named, rank = [dim] if isinstance(dim, int) else dim or (), max(1, len(shape))
    return len({each % rank for each in named if -rank <= each < rank}) == len(named)


@sweep(
    *_BOTH,
    shape=[*axes.SHAPES, *axes.EMPTY_SHAPES, (3, 4, 5, 6, 7)],
    dim=_DIMS,
    keepdim=[False, True],
    dtype=axes.PLAIN_FLOATS,
)
def dims(shape: Shape, dim: int | Shape | None, keepdim: bool, dtype: DataType) -> Arguments | None:
    return call(Input(shape, dtype), dim, keepdim) if _fits(shape, dim) else None


@sweep(
    *_BOTH,
    *_EXTREMES,
    *_SPREADS,
    ops.argmax,
    shape=[(33, 1100), (1100, 33)],
    dim=[0, -1],
    data=axes.DATA,
    dtype=axes.FLOATS,
)
def values(shape: Shape, dim: int, data: str, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, data), dim=dim)


@sweep(
    *_BOTH,
    shape=_EVERY_LENGTH,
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


@sweep(*_EXTREMES, *_SPREADS, ops.prod, shape=_FEW_SHAPES, dim=_DIMS, keepdim=[False, True])
def some_dims(shape: Shape, dim: int | Shape | None, keepdim: bool) -> Arguments | None:
    return call(Input(shape), dim, keepdim) if _fits(shape, dim) else None


@sweep(*_SPREADS, ops.prod, shape=axes.EMPTY_SHAPES, dim=[None, 0, -1])
def no_elements(shape: Shape, dim: int | None) -> Arguments:
    return call(Input(shape), dim)


@sweep(*_EXTREMES, ops.argmax, shape=[(0, 5), (2, 0, 33)])
def no_results(shape: Shape) -> Arguments:
    return call(Input(shape), -1)


@sweep(*_EXTREMES, shape=_EVERY_LENGTH, dim=[0, -1], scalar=[1.0, -0.3])
def one_sign(shape: Shape, dim: int, scalar: float) -> Arguments:
    """A zero that leaks from an unused lane would win here."""
    return call(Input(shape, ops.float32, "large_mean"), dim, scalar=scalar)


@sweep(*_SPREADS, shape=_EVERY_LENGTH, dim=[0, -1], options=[(1.0, True), (-0.3, False)])
def large_mean(shape: Shape, dim: int, options: tuple[float, bool]) -> Arguments:
    rows = Input(shape, ops.float32, "between:16000000:16000009")
    return call(rows, dim, scalar=options[0], correction=options[1])


@sweep(ops.prod, shape=[(33, 70)], dim=[0, -1], data=axes.DATA, dtype=axes.FLOATS)
def factors(shape: Shape, dim: int, data: str, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, data), dim=dim)


@sweep(ops.prod, shape=_EVERY_LENGTH, dim=[0, -1])
def many_factors(shape: Shape, dim: int) -> Arguments:
    return call(Input(shape, ops.float32, "equal:-1.0001"), dim)


@sweep(ops.prod, dims=[(0,), (0, 1), (1, 3)], by_position=[False, True])
def into_a_tensor(dims: Shape, by_position: bool) -> Arguments:
    shape = (2, 3, 4, 5)
    output = Input([1 if dim in dims else size for dim, size in enumerate(shape)])
    if by_position:
        return call(Input(shape), output, dims=dims)
    return call(Input(shape), output_tensor=output, dims=dims)


@sweep(ops.argmax, shape=_FEW_SHAPES, dim=[None, 0, 1, -1], keepdim=[False, True])
def one_or_all(shape: Shape, dim: int | None, keepdim: bool) -> Arguments | None:
    return call(Input(shape), dim, keepdim) if _fits(shape, dim) else None


@sweep(ops.argmax, shape=_EVERY_LENGTH, dim=[None, 0, -1], data=["between:-4:-1", "between:-99:-1"])
def ties(shape: Shape, dim: int | None, data: str) -> Arguments:
    return call(Input(shape, data=data), dim)


@sweep(
    *_EXTREMES,
    ops.prod,
    ops.argmax,
    dim=[None, 0, -1],
    data=["wide", "between:2147483600:2147483647"],
    dtype=axes.INTEGERS,
)
def exact_integers(dim: int | None, data: str, dtype: DataType) -> Arguments:
    return call(Input((9, 37), dtype, data), dim)


refuses(*_EXTREMES, ops.argmax, empty=(call(Input((3, 0)), 1), "at least one element"))
refuses(ops.argmax, dim=(call(Input((2, 3)), 2), "dim is 2"))
refuses(
    ops.prod,
    both=(call(Input((2, 3)), 0, dims=[1]), "expected only one of them"),
    no_dims=(call(Input((2, 3)), Input((1, 3))), "dims is missing"),
)
refuses(
    *_BOTH,
    *_EXTREMES,
    *_SPREADS,
    ops.prod,
    dim=(call(Input((2, 3)), 2), "dim is 2"),
    repeated=(call(Input((2, 3)), [1, -1]), "names a dimension twice"),
)
refuses(
    ops.sum, fraction=(call(Input((2,), ops.int32), scalar=0.5), "scalar is not a whole number")
)
refuses(
    ops.mean, *_SPREADS, integers=(call(Input((2,), ops.int32)), "input_tensor has dtype int32")
)


_ALONG = [*axes.ALONG, "all"]


@timed(ops.sum, torch.sum, axis=_ALONG)
@timed(ops.mean, torch.mean, axis=_ALONG)
@timed(ops.max, torch.amax, axis=_ALONG)
@timed(ops.min, torch.amin, axis=_ALONG)
@timed(ops.var, torch.var, axis=_ALONG)
@timed(ops.std, torch.std, axis=_ALONG)
@timed(ops.argmax, torch.argmax, axis=_ALONG)
def speed(shape: Shape, dtype: DataType, axis: str, data: str = "normal") -> Arguments:
    shape, dim = axes.along(shape, axis)
    tensor = Input(shape, dtype, data)
    return call(tensor) if axis == "all" else call(tensor, dim)


@timed(ops.prod, torch.prod, axis=_ALONG)
def product_speed(shape: Shape, dtype: DataType, axis: str) -> Arguments:
    return speed(shape, dtype, axis, axes.NEAR_ONE)
