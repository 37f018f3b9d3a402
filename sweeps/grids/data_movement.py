"""Grids of data movement."""

import itertools
import math

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout

Shape = tuple[int, ...]
_SIZES = (2, 3, 1, 2, 5, 3, 17)
_RANKS_AND_DIMS = [(rank, dim) for rank in range(1, 8) for dim in range(-rank, rank)]


def _resized(shape: Shape, dim: int, size: int) -> Shape:
    return tuple(size if index == dim % len(shape) else old for index, old in enumerate(shape))


@sweep(
    ops.concat,
    rank_and_dim=_RANKS_AND_DIMS,
    dtype=axes.DTYPES,
    layout=axes.LAYOUTS,
    sizes=[(3, 5), (16, 0, 33)],
)
def every_dim(
    rank_and_dim: tuple[int, int], dtype: DataType, layout: Layout, sizes: Shape
) -> Arguments | None:
    rank, dim = rank_and_dim
    if dtype.is_block and layout is Layout.ROW_MAJOR:
        return None
    return call(
        [Input(_resized(_SIZES[-rank:], dim, size), dtype, "wide", layout) for size in sizes], dim
    )


@sweep(ops.concat, count=[1, 2, 3, 7, 32, 47, 64], dim=[0, 1, -1], dtype=axes.DTYPES)
def many_inputs(count: int, dim: int, dtype: DataType) -> Arguments:
    shapes = [_resized((2, 5, 9), dim, 1 + index % 4) for index in range(count)]
    return call([Input(shape, dtype, "special") for shape in shapes], dim=dim)


@sweep(
    ops.concat,
    width=axes.WIDTHS,
    dim=[-1, -2],
    dtype=[*axes.PLAIN_FLOATS, ops.uint8, ops.bfloat8_b],
)
def unaligned(width: int, dim: int, dtype: DataType) -> Arguments:
    return call([Input((3, width), dtype), Input(_resized((3, width), dim, 33), dtype)], dim)


@sweep(
    ops.concat,
    shape=axes.EMPTY_SHAPES + axes.LARGE_SHAPES,
    dim=[0, -1],
    dtype=[*axes.PLAIN_FLOATS, ops.bfloat4_b],
)
def empty_and_large(shape: Shape, dim: int, dtype: DataType) -> Arguments:
    return call(
        [Input(shape, dtype), Input(_resized(shape, dim, 2), dtype), Input(shape, dtype)], dim
    )


@sweep(
    ops.concat,
    groups=[1, 2, 4],
    units=[(1, 1), (8, 24), (3, 0, 17)],
    dim=[0, 2, -1],
    dtype=[ops.bfloat16, ops.uint32, ops.bfloat8_b],
)
def grouped(groups: int, units: Shape, dim: int, dtype: DataType) -> Arguments:
    shapes = [_resized((2, 1, 5, 6), dim, size * groups) for size in units]
    return call([Input(shape, dtype) for shape in shapes], dim, groups=groups)


@sweep(ops.concat, dtype=[ops.bfloat16, ops.bfloat8_b])
def into_output_tensor(dtype: DataType) -> Arguments:
    return call(
        [Input((3, 5), dtype), Input((3, 20), dtype)], 1, output_tensor=Input((3, 25), dtype)
    )


_PAIR = [Input((2, 4)), Input((2, 4))]
refuses(
    ops.concat,
    no_tensors=(call([]), "tensors is empty"),
    no_list=(call(Input((2,))), "expected a list of Tensor"),
    rank_0=(call([Input(()), Input(())]), "rank 0"),
    shapes=(
        call([Input((2, 4)), Input((2, 5))], 0),
        "tensors[1] has shape (2, 5); expected (2, 4)",
    ),
    ranks=(call([Input((2, 4)), Input((2,))], 1), "tensors[1] has shape (2,)"),
    dim_above=(call(_PAIR, 2), "dim is 2"),
    dim_below=(call(_PAIR, -3), "dim is -3"),
    dim_type=(call(_PAIR, 1.0), "dim is 1.0"),
    dtypes=(call([Input((2,)), Input((2,), ops.float32)]), "tensors[1] has dtype float32"),
    layouts=(call([Input((2,)), Input((2,), layout=Layout.ROW_MAJOR)]), "tensors[1] has layout"),
    no_groups=(call(_PAIR, 1, groups=0), "groups is 0"),
    uneven_groups=(call(_PAIR, 1, groups=3), "groups=3 does not divide"),
    output_shape=(call(_PAIR, 1, output_tensor=Input((2, 4))), "output_tensor has shape"),
    output_dtype=(
        call(_PAIR, 1, output_tensor=Input((2, 8), ops.int32)),
        "output_tensor has dtype",
    ),
    keyword=(call(_PAIR, axis=1), "unexpected keyword 'axis'"),
)

_RESHAPES = [
    *(
        ((), (1, 1)),
        ((1,), ()),
        ((6, 35), (2, 3, 35)),
        ((6, 35), (-1, 21)),
        ((64, 32), (2, 32, 32)),
    ),
    *(((2, 3, 17), (-1,)), ((0, 5), (5, 0, 3)), ((0, 5), (-1, 2)), ((255, 257), (257, 255))),
]


@sweep(ops.reshape, shapes=_RESHAPES, dtype=axes.DTYPES, layout=axes.LAYOUTS)
def reshaped(shapes: tuple[Shape, Shape], dtype: DataType, layout: Layout) -> Arguments:
    return call(Input(shapes[0], dtype, "wide", layout), shapes[1])


_PADDED_RESHAPES = [
    ((6, 35), (2, 3, 35), (2, 32, 64)),
    ((1, 32, 40), (1, 1, 5, 40), (1, 1, 32, 40)),
    ((2, 5, 40), (2, 32, 33), (2, 32, 64)),
    ((2, 5, 40), (37, 40), (64, 64)),
    ((5,), (2, 7), (32, 32)),
]


@sweep(ops.reshape, shapes=_PADDED_RESHAPES, dtype=axes.DTYPES)
def with_padded_shape(shapes: tuple[Shape, Shape, Shape], dtype: DataType) -> Arguments:
    return call(Input(shapes[0], dtype, "wide"), *shapes[1:])


refuses(
    ops.reshape,
    small_padded=(call(Input((2, 3)), (2, 4), (2, 3)), "does not contain shape (2, 4)"),
    padded_volume=(call(Input((2, 3)), (2, 2), (32, 64)), "padded shape (32, 32)"),
    volume=(call(Input((2, 3)), (4, 2)), "does not fit the 6 elements"),
    remainder=(call(Input((2, 3)), (4, -1)), "does not fit the 6 elements"),
    two_unknown=(call(Input((2, 3)), (-1, -1)), "at most one -1"),
    negative=(call(Input((2, 3)), (-2, -3)), "sizes of 0 or more"),
    ambiguous=(call(Input((0, 3)), (0, -1)), "does not fit"),
)

_ONE_OF_EACH_SIZE = [ops.bfloat16, ops.float32, ops.uint8, ops.int64, ops.bfloat8_b]


@sweep(
    ops.permute,
    shape=[(2, 3, 5, 7), (17, 1, 33, 4), (2, 0, 3, 4)],
    dims=list(itertools.permutations(range(4))),
    dtype=_ONE_OF_EACH_SIZE,
)
def every_order(shape: Shape, dims: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "wide"), dims)


@sweep(ops.permute, shape=axes.SHAPES + axes.LARGE_SHAPES, dtype=axes.DTYPES, data=axes.MOVED_DATA)
def reversed_dims(shape: Shape, dtype: DataType, data: str) -> Arguments:
    return call(
        Input(shape, dtype, data, Layout.ROW_MAJOR), [-1 - dim for dim in range(len(shape))]
    )


refuses(
    ops.permute,
    count=(call(Input((2, 3)), (0,)), "one for each dimension"),
    repeated=(call(Input((2, 3)), (0, -2)), "names a dimension twice"),
    outside=(call(Input((2, 3)), (0, 2)), "dims[1] is 2"),
)


@sweep(ops.transpose, height=[1, 3, 4, 15, 16, 17, 65], width=axes.WIDTHS, dtype=_ONE_OF_EACH_SIZE)
def matrices(height: int, width: int, dtype: DataType) -> Arguments:
    return call(Input((2, height, width), dtype, "wide"), -2, -1)


@sweep(
    ops.transpose,
    shape=axes.SHAPES + axes.EMPTY_SHAPES + axes.LARGE_SHAPES,
    dim1=[0, -1],
    dim2=[0, 1, -2],
    dtype=axes.PLAIN_FLOATS,
)
def any_pair(shape: Shape, dim1: int, dim2: int, dtype: DataType) -> Arguments | None:
    return call(Input(shape, dtype, "special"), dim1, dim2) if len(shape) > 1 or not dim2 else None


refuses(ops.transpose, outside=(call(Input((2, 3)), 0, 2), "dim2 is 2"))

_WINDOWS = [
    (0, 99999, 1),
    (1, 2, 1),
    (1, -1, 1),
    (-3, 99999, 1),
    (0, 99999, 2),
    (1, 40, 3),
    (2, 1, 1),
]


@sweep(
    ops.slice,
    shape=[(5, 70), (3, 4, 33), (0, 5), (300, 700)],
    rows=_WINDOWS,
    columns=_WINDOWS,
    dtype=[ops.bfloat16, ops.int32, ops.bfloat8_b],
)
def windows(shape: Shape, rows: Shape, columns: Shape, dtype: DataType) -> Arguments | None:
    if math.prod(shape) > 10_000 and dtype is not ops.bfloat16:
        return None
    starts, ends, steps = zip(*[rows] * (len(shape) - 1), columns, strict=True)
    return call(Input(shape, dtype, "wide"), starts, ends, steps)


@sweep(ops.slice, shape=axes.SHAPES, dtype=axes.DTYPES)
def default_steps(shape: Shape, dtype: DataType) -> Arguments:
    starts = [size // 2 for size in shape]
    return call(Input(shape, dtype, "special", Layout.ROW_MAJOR), starts=starts, ends=shape)


refuses(
    ops.slice,
    count=(call(Input((2, 3)), [0], [1, 1]), "slice_start is [0]"),
    step=(call(Input((4,)), [0], [4], [0]), "expected positive steps"),
)


@timed(ops.concat, torch.cat, axis=axes.ALONG)
def two_halves(shape: Shape, dtype: DataType, axis: str) -> Arguments:
    shape, dim = axes.along(shape, axis)
    return call([Input(_resized(shape, dim, shape[dim] // 2), dtype)] * 2, dim)


@timed(ops.reshape, torch.reshape)
def flipped(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), shape[::-1])


# torch's own results are views, so its side makes them dense as ours are.
@timed(ops.permute, lambda x, dims: x.permute(dims).contiguous())
def split_heads(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((2, shape[0] // 2, 8, shape[1] // 8), dtype), (0, 2, 1, 3))


@timed(ops.transpose, lambda x, dim1, dim2: x.transpose(dim1, dim2).contiguous())
def last_two(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), -2, -1)


@timed(ops.slice, lambda x, starts, ends: x[starts[0] : ends[0], starts[1] : ends[1]].contiguous())
def inner_part(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), [1, 3], [shape[0], shape[1] - 2])
