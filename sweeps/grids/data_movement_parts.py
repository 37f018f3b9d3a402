"""Grids of cutting, joining and repeating."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout

Shape = tuple[int, ...]
_DTYPES = [ops.bfloat16, ops.uint32, ops.int64, ops.uint8, ops.bfloat8_b]
_SHAPES = [(1,), (37,), (33, 65), (2, 3, 17), (2, 3, 1, 2, 3, 2, 5), (0, 5), (3, 0), (257, 257)]


@sweep(ops.stack, shape=[(), *_SHAPES], dim=[0, -1, -2], count=[1, 3], dtype=_DTYPES)
def stacked(shape: Shape, dim: int, count: int, dtype: DataType) -> Arguments | None:
    return call([Input(shape, dtype, "special")] * count, dim) if shape or dim != -2 else None


@sweep(ops.split, ops.chunk, shape=_SHAPES, number=[1, 2, 16], dim=[0, -1], dtype=_DTYPES)
def even_parts(shape: Shape, number: int, dim: int, dtype: DataType) -> Arguments | None:
    if shape[dim] > 100 and number < 16:
        return None
    return call(Input(shape, dtype, "wide"), number, dim)


@sweep(ops.split, sizes=[[33], (1, 32), [16, 0, 17]], dim=[0, 1, -1], dtype=axes.DTYPES)
def listed_parts(sizes: Shape, dim: int, dtype: DataType) -> Arguments:
    shape = [2, 3, 5]
    shape[dim] = 33
    return call(Input(shape, dtype, "special", Layout.ROW_MAJOR), sizes, dim=dim)


@sweep(
    ops.narrow,
    dim=[0, 1, -1],
    window=[(0, 5), (1, 3), (-2, 2), (5, 0), (4, 1)],
    dtype=axes.DTYPES,
)
def narrowed(dim: int, window: Shape, dtype: DataType) -> Arguments:
    return call(Input((5, 6, 33), dtype, "wide"), dim, *window)


@sweep(
    ops.repeat,
    shape=[(), (1,), (3, 17), (2, 1, 33), (0, 5), (129, 65)],
    counts=[(), (1, 1), (3,), (2, 1), (2, 3, 1, 2), (0, 2), (1, 1, 1, 1, 1)],
    dtype=_DTYPES,
)
def repeated(shape: Shape, counts: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "special"), counts)


@sweep(ops.repeat_interleave, shape=_SHAPES, repeats=[0, 1, 3], dim=[0, -1], dtype=_DTYPES)
def interleaved(shape: Shape, repeats: int, dim: int, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "special"), repeats, dim)


_EXPANSIONS = [
    *(((), ()), ((), (3, 17)), ((33,), (1, 33)), ((33,), (2, 3, -1)), ((5, 1), (-1, 65))),
    *(((2, 1, 3, 1), (4, 2, 5, -1, 7)), ((1, 5), (0, 5)), ((0, 1), (-1, 3)), ((257, 1), (-1, 257))),
]


@sweep(ops.expand, shapes=_EXPANSIONS, dtype=axes.DTYPES)
def expanded(shapes: tuple[Shape, Shape], dtype: DataType) -> Arguments:
    return call(Input(shapes[0], dtype, "special"), shapes[1])


_ROLLS = [(1, None), (-70, None), (0, 0), (3, -1), (-1, 0), ([2, -5], [0, -1]), ((1, 99), (0, 0))]


@sweep(ops.roll, shape=[(), *_SHAPES], roll=_ROLLS, dtype=[ops.float32, ops.uint16, ops.bfloat8_b])
def rolled(shape: Shape, roll: tuple[object, object], dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "wide"), *roll)


_MATRIX = Input((2, 4))
refuses(
    ops.stack,
    no_tensors=(call([]), "input_tensors is empty"),
    shapes=(call([_MATRIX, Input((2, 5))]), "input_tensors[1] has shape (2, 5); expected (2, 4)"),
    dtypes=(call([_MATRIX, Input((2, 4), ops.int32)]), "input_tensors[1] has dtype int32"),
    dim=(call([_MATRIX], 3), "dim is 3"),
)
refuses(
    ops.split,
    ops.chunk,
    zero=(call(_MATRIX, 0, 1), "is 0; expected at least 1"),
    dim=(call(_MATRIX, 2, 2), "dim is 2"),
    rank_0=(call(Input(()), 1, 0), "rank 0"),
)
refuses(
    ops.split,
    total=(call(_MATRIX, [1, 2], 1), "add up to 4"),
    negative=(call(_MATRIX, [5, -1], 1), "expected at least 0"),
)
refuses(
    ops.narrow,
    past_the_end=(call(_MATRIX, 1, 3, 2), "dim 1 has size 4"),
    before_the_start=(call(_MATRIX, 1, -5, 1), "start is -5"),
    length=(call(_MATRIX, 1, 2, -1), "length is -1"),
)
refuses(ops.repeat, negative=(call(_MATRIX, [1, -1]), "repeat_dims is [1, -1]"))
refuses(
    ops.repeat_interleave,
    negative=(call(_MATRIX, -1, 0), "repeats is -1"),
    dim=(call(_MATRIX, 2, 2), "dim is 2"),
)
refuses(
    ops.expand,
    size=(call(_MATRIX, (4, 4)), "does not expand to (4, 4)"),
    rank=(call(_MATRIX, (2,)), "does not expand"),
    new_unknown=(call(_MATRIX, (-1, 2, 4)), "does not expand"),
)
refuses(
    ops.roll,
    count=(call(_MATRIX, [1, 2], [0]), "one shift for each dim"),
    dim=(call(_MATRIX, 1, 2), "dim is 2"),
)


@timed(ops.stack, torch.stack)
def two_halves(shape: Shape, dtype: DataType) -> Arguments:
    return call([Input((shape[0] // 2, shape[1]), dtype)] * 2, 1)


# torch's own results are views, so its side makes them dense as ours are.
@timed(ops.split, torch.split_copy)
def half_rows(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), shape[1] // 2, 1)


@timed(ops.chunk, lambda x, chunks, dim: [part.contiguous() for part in x.chunk(chunks, dim)])
def quarter_rows(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 4, 1)


@timed(ops.narrow, torch.narrow_copy)
def inner_columns(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 1, 1, shape[1] - 2)


@timed(ops.repeat, torch.Tensor.repeat)
def four_copies(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((shape[0] // 2, shape[1] // 2), dtype), (2, 2))


@timed(ops.repeat_interleave, torch.repeat_interleave)
def each_row_four_times(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((shape[0] // 4, shape[1]), dtype), 4, 0)


@timed(ops.expand, torch.expand_copy)
def one_row(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape[1:], dtype), shape)


@timed(ops.roll, torch.roll)
def both_dims(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), (3, -3), (0, 1))
