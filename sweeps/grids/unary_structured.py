"""Grids of triangles, gated linear units and statistics of planes."""

from functools import partial

import torch
from torch.nn import functional

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, GeluVariant

Shape = tuple[int, ...]
_TRIANGLES = (ops.tril, ops.triu)
_GATED = (ops.glu, ops.reglu, ops.swiglu, ops.geglu)
_PLANES = (ops.var_hw, ops.std_hw, ops.normalize_hw)
_MATRICES = [
    (1, 1),
    (5, 1),
    (1, 37),
    (33, 65),
    (2, 3, 65, 17),
    (0, 5),
    (3, 0),
    (0, 2, 2),
    (257, 257),
]


@sweep(*_TRIANGLES, shape=_MATRICES, diagonal=[0, 1, -1, 33, -40, 2**40])
def diagonals(shape: Shape, diagonal: int) -> Arguments:
    return call(Input(shape, data="special"), diagonal=diagonal)


@sweep(*_TRIANGLES, dtype=axes.DTYPES, data=["bits", "special"])
def triangle_values(dtype: DataType, data: str) -> Arguments:
    return call(Input((2, 33, 37), dtype, data))


@sweep(*_GATED, ops.alt_complex_rotate90, dtype=axes.FLOATS, data=[*axes.DATA, "bits"])
def pair_values(dtype: DataType, data: str) -> Arguments:
    return call(Input((33, 74), dtype, data))


@sweep(*_GATED, shape=[(2,), (0, 4), (4, 0), (6, 2), (2, 4, 34), (2, 16386)], dim=[-1, 0, 1])
def halves(shape: Shape, dim: int) -> Arguments | None:
    return call(Input(shape), dim) if dim < len(shape) else None


@sweep(ops.geglu, variant=list(GeluVariant), dtype=axes.PLAIN_FLOATS)
def variants(variant: GeluVariant, dtype: DataType) -> Arguments:
    return call(Input((33, 74), dtype, "wide"), variant=variant)


@sweep(ops.alt_complex_rotate90, shape=[(2,), (0, 4), (4, 0), (3, 2), (2, 3, 34), (3, 16386)])
def pair_shapes(shape: Shape) -> Arguments:
    return call(Input(shape))


_PLAIN = [*axes.PLAIN_FLOATS, *axes.INTEGERS]


@sweep(ops.bitcast, source=_PLAIN, target=_PLAIN, shape=[(), (0, 8), (33, 40)])
def bit_patterns(source: DataType, target: DataType, shape: Shape) -> Arguments | None:
    fits = bool(shape) or source.bits == target.bits
    return call(Input(shape, source, "bits"), target) if fits else None


@timed(ops.bitcast, lambda x, dtype: x.view(dtype.torch_dtype))
def bitcast_speed(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), ops.uint16 if dtype.bits == 16 else ops.int32)


@sweep(*_PLANES, ops.normalize_global, dtype=axes.FLOATS, data=axes.DATA)
def plane_values(dtype: DataType, data: str) -> Arguments:
    return call(Input((2, 3, 5, 37), dtype, data))


@sweep(*_PLANES, ops.normalize_global, shape=_MATRICES, dtype=axes.PLAIN_FLOATS)
def plane_shapes(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "large_mean"))


def whole(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


def _standardised(x: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(x, x.shape, eps=0)


timed(ops.tril, torch.tril)(whole)
timed(ops.triu, torch.triu)(whole)
timed(ops.glu, functional.glu)(whole)
timed(ops.reglu, lambda x: x.chunk(2, -1)[0] * functional.relu(x.chunk(2, -1)[1]))(whole)
timed(ops.swiglu, lambda x: x.chunk(2, -1)[0] * functional.silu(x.chunk(2, -1)[1]))(whole)
timed(ops.geglu, lambda x: x.chunk(2, -1)[0] * functional.gelu(x.chunk(2, -1)[1]))(whole)
timed(ops.alt_complex_rotate90)(whole)
timed(ops.var_hw, partial(torch.var, dim=(-2, -1), correction=0, keepdim=True))(whole)
timed(ops.std_hw, partial(torch.std, dim=(-2, -1), correction=0, keepdim=True))(whole)
timed(ops.normalize_hw, _standardised)(whole)
timed(ops.normalize_global, _standardised)(whole)

refuses(*_TRIANGLES, *_PLANES, vector=(call(Input((4,))), "at least 2 dimensions"))
refuses(*_GATED, ops.alt_complex_rotate90, odd=(call(Input((2, 3))), "expected an even size"))
refuses(
    *_GATED,
    *_PLANES,
    ops.normalize_global,
    integers=(call(Input((2, 2), ops.int32)), "has dtype int32"),
)
refuses(ops.bitcast, size=(call(Input((3,)), ops.int32), "whole elements of int32"))
