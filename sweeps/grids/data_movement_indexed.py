"""Grids of reading and writing at indices. Random indices repeat, which tests the order."""

import math

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
#: The shape of the input, the dimension and the shape of the indices.
Case = tuple[Shape, int, Shape]
_CASES: list[Case] = [
    *(((), 0, ()), ((37,), -1, (100,)), ((33, 65), 0, (7, 65)), ((33, 65), 1, (20, 129))),
    *(((3, 4, 5, 6), dim, (2, 3, 4, 5)) for dim in range(-4, 0)),
    *(((2, 3, 1, 2, 3, 2, 5), 1, (2, 9, 1, 2, 2, 2, 5)), ((3, 5), 1, (3, 0)), ((0, 5), 1, (0, 2))),
    *(((9, 1100), 0, (17, 1099)), ((2, 200), 1, (2, 9000))),
]


def _indices(shape: Shape, limit: int, dtype: DataType = ops.uint32) -> Input:
    return Input(shape, dtype, f"below:{limit}")


def _scattering(case: Case, dtype: DataType, data: str, surplus: int = 0) -> list[object]:
    shape, dim, index_shape = case
    source = Input([size + surplus for size in index_shape], dtype, data)
    return [Input(shape, dtype, data), dim, _indices(index_shape, (shape or (1,))[dim]), source]


@sweep(ops.gather, case=_CASES, dtype=axes.DTYPES)
def gathered(case: Case, dtype: DataType) -> Arguments:
    return call(*_scattering(case, dtype, "special")[:3])


@sweep(ops.scatter, ops.scatter_add, case=_CASES, dtype=axes.DTYPES, surplus=[0, 2])
def scattered(case: Case, dtype: DataType, surplus: int) -> Arguments | None:
    return None if dtype is DataType.BOOL else call(*_scattering(case, dtype, "wide", surplus))


@sweep(
    ops.scatter,
    case=_CASES[1:4],
    reduce=[None, "add", "multiply"],
    dtype=[*axes.PLAIN_FLOATS, ops.uint16, ops.int64],
    data=["special", "cancelling", "huge", "tiny"],
)
def combined(case: Case, reduce: str | None, dtype: DataType, data: str) -> Arguments:
    return call(*_scattering(case, dtype, data), reduce=reduce)


@sweep(ops.scatter, case=_CASES)
def masks(case: Case) -> Arguments:
    return call(*_scattering(case, DataType.BOOL, "normal"))


@sweep(ops.gather, index_dtype=axes.INTEGERS)
def gathered_into_out(index_dtype: DataType) -> Arguments:
    return call(Input((3, 256)), 1, index=_indices((3, 40), 256, index_dtype), out=Input((3, 40)))


@sweep(ops.scatter, ops.scatter_add, index_dtype=axes.INTEGERS)
def index_dtypes(index_dtype: DataType) -> Arguments:
    return call(Input((3, 256)), 1, _indices((3, 40), 256, index_dtype), Input((3, 40)))


_TOSA_SIZES = [(1, 1, 1, 1), (2, 5, 9, 33), (3, 40, 7, 1), (2, 3, 0, 4), (2, 6, 11, 1100)]


@sweep(ops.tosa_gather, sizes=_TOSA_SIZES, dtype=axes.DTYPES)
def picked_rows(sizes: Shape, dtype: DataType) -> Arguments:
    batch, rows, count, width = sizes
    return call(Input((batch, rows, width), dtype, "special"), _indices((batch, count), rows))


@sweep(ops.tosa_scatter, sizes=_TOSA_SIZES, dtype=axes.DTYPES)
def replaced_rows(sizes: Shape, dtype: DataType) -> Arguments:
    batch, _, count, width = sizes
    return call(*picked_rows(sizes, dtype).args, Input((batch, count, width), dtype, "wide"))


@sweep(
    ops.index_fill,
    dim=[0, 1, -1],
    count=[0, 4],
    value=[-3, 2**24 + 1, 0.1, -math.inf],
    dtype=axes.DTYPES,
)
def filled(dim: int, count: int, value: float, dtype: DataType) -> Arguments | None:
    if isinstance(value, float) and not dtype.is_float:
        return None
    return call(Input((5, 6, 33), dtype, "wide"), dim, _indices((count,), 5), value)


@sweep(ops.indexed_fill, dim=[0, 2, -1], count=[0, 1, 7], dtype=axes.DTYPES)
def replaced_slices(dim: int, count: int, dtype: DataType) -> Arguments:
    shape = [5, 1, 6, 33]
    whole = Input(shape, dtype, "special")
    shape[dim] = count
    return call(_indices((1, 1, 1, count), 5), whole, Input(shape, dtype, "wide"), dim=dim)


_MATRIX, _BATCH, _PAIRS = Input((2, 4)), Input((2, 4, 3)), Input((2, 2))
_TOO_LARGE, _TOO_LARGE_LIST = (
    Input((2, 2), ops.uint32, "equal:4"),
    Input((2,), ops.int32, "equal:4"),
)
_INVALID = {
    "above": (_TOO_LARGE, "index 4"),
    "negative": (Input((2, 2), ops.int32, "equal:-1"), "index -1"),
    "far": (Input((2, 2), ops.int64, "equal:4294967296"), "out of range"),
    "floats": (Input((2, 2)), "index has dtype bfloat16"),
    "rank": (_indices((2,), 2), "index has shape (2,)"),
    "size": (_indices((3, 2), 2), "index has shape (3, 2)"),
}
for _name, (_index, _text) in _INVALID.items():
    refuses(ops.gather, **{_name: (call(_MATRIX, 1, _index), _text)})
    refuses(ops.scatter, ops.scatter_add, **{_name: (call(_MATRIX, 1, _index, _PAIRS), _text)})
    refuses(ops.tosa_gather, **{_name: (call(_BATCH, _index), _text)})
    refuses(ops.tosa_scatter, **{_name: (call(_BATCH, _index, Input((2, 2, 3))), _text)})
refuses(ops.gather, empty=(call(Input((2, 0)), 1, _indices((2, 1), 1)), "out of range"))
refuses(
    ops.scatter,
    source_size=(call(_MATRIX, 1, _indices((2, 3), 4), _PAIRS), "the shape of src"),
    source_dtype=(call(_MATRIX, 1, _indices((2, 2), 4), _TOO_LARGE), "src has dtype uint32"),
    reduce=(call(_MATRIX, 1, _indices((2, 2), 4), _PAIRS, reduce="max"), "reduce is 'max'"),
)
refuses(
    ops.index_fill,
    above=(call(_MATRIX, 1, _TOO_LARGE_LIST, 0), "index 4"),
    matrix=(call(_MATRIX, 1, _indices((2, 2), 4), 0), "expected a list of indices"),
    fraction=(call(Input((2, 4), ops.int32), 1, _indices((2,), 4), 0.5), "not a whole number"),
)
refuses(
    ops.indexed_fill,
    above=(call(_TOO_LARGE_LIST, _MATRIX, _MATRIX), "index 4"),
    count=(call(_indices((1,), 2), _MATRIX, _MATRIX), "has shape (2, 4); expected (1, 4)"),
)


@timed(ops.gather, torch.gather, dim=[1, 0])
def shuffled(shape: Shape, dtype: DataType, dim: int) -> Arguments:
    return call(Input(shape, dtype), dim, _indices(shape, shape[dim], ops.int64))


@timed(ops.scatter, torch.scatter, dim=[1, 0])
@timed(ops.scatter_add, torch.scatter_add, dim=[1, 0])
def scatter_speed(shape: Shape, dtype: DataType, dim: int) -> Arguments:
    return call(*shuffled(shape, dtype, dim).args, Input(shape, dtype))


@timed(ops.tosa_gather, lambda x, index: x.index_select(1, index[0]))
def every_row(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((1, *shape), dtype), _indices((1, shape[0]), shape[0], ops.int64))


@timed(ops.tosa_scatter, lambda x, index, src: x.index_copy(1, index[0], src))
def every_row_replaced(shape: Shape, dtype: DataType) -> Arguments:
    return call(*every_row(shape, dtype).args, Input((1, *shape), dtype))


@timed(ops.index_fill, torch.index_fill)
def some_rows_zeroed(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 0, _indices((shape[0] // 8,), shape[0], ops.int64), 0)


@timed(ops.indexed_fill, lambda index, a, b: a.index_copy(0, index, b))
def some_rows_replaced(shape: Shape, dtype: DataType) -> Arguments:
    count = shape[0] // 8
    index = _indices((count,), shape[0], ops.int64)
    return call(index, Input(shape, dtype), Input((count, shape[1]), dtype))
