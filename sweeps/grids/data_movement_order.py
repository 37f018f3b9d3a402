"""Grids of sort and nonzero."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_SHAPES = [(), (1,), (37,), (33, 65), (2, 3, 17), (2, 3, 1, 2, 3, 2, 5), (0, 5), (3, 0), (70, 257)]


@sweep(
    ops.sort,
    shape=_SHAPES,
    dim=[0, -1, -2],
    descending=[False, True],
    dtype=[*axes.PLAIN_FLOATS, ops.int32],
)
def any_dim(shape: Shape, dim: int, descending: bool, dtype: DataType) -> Arguments | None:
    if dim == -2 and len(shape) < 3:
        return None
    return call(Input(shape, dtype, "special"), dim, descending)


@sweep(
    ops.sort,
    dtype=[dtype for dtype in axes.DTYPES if not dtype.is_block],
    data=["wide", "bits", "special", "masked", "between:-2:2"],
    descending=[False, True],
)
def with_ties(dtype: DataType, data: str, descending: bool) -> Arguments:
    return call(Input((40, 9), dtype, data), 0, descending, stable=True)


@sweep(ops.sort, size=[65534, 65537], dtype=axes.PLAIN_FLOATS)
def wide_indices(size: int, dtype: DataType) -> Arguments:
    return call(Input((2, size), dtype, "patterns"), stable=True)


@sweep(ops.sort, index_dtype=axes.INTEGERS)
def into_out(index_dtype: DataType) -> Arguments:
    return call(Input((3, 256)), out=(Input((3, 256)), Input((3, 256), index_dtype)))


@sweep(ops.nonzero, shape=_SHAPES, dtype=axes.DTYPES, data=["below:2", "special"])
def sparse(shape: Shape, dtype: DataType, data: str) -> Arguments:
    return call(Input(shape, dtype, data))


@sweep(ops.nonzero, value=[0.0, -0.0, 1e-39, 1.0], dtype=axes.PLAIN_FLOATS)
def all_or_none(value: float, dtype: DataType) -> Arguments:
    return call(Input((1, 1, 1, 33), dtype, f"equal:{value}"))


_ROW = Input((300,))
refuses(
    ops.sort,
    dim=(call(_ROW, 1), "dim is 1"),
    blocks=(call(Input((4,), ops.bfloat8_b)), "has dtype bfloat8_b"),
    out_count=(call(_ROW, out=[_ROW]), "expected values and indices"),
    out_shape=(call(_ROW, out=(_ROW, Input((3,), ops.uint16))), "out[1] has shape (3,)"),
    out_floats=(call(_ROW, out=(_ROW, _ROW)), "out[1] has dtype bfloat16"),
    out_narrow=(call(_ROW, out=(_ROW, Input((300,), ops.uint8))), "cannot hold 299"),
)
refuses(ops.nonzero, output_tensor=(call(_ROW, output_tensor=_ROW), "several results"))


@timed(ops.sort, torch.sort, dim=[-1, 0])
def speed(shape: Shape, dtype: DataType, dim: int) -> Arguments:
    return call(Input(shape, dtype), dim)


@timed(ops.nonzero, lambda x: x.flatten().nonzero())
def half_zeros(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "below:2"))
