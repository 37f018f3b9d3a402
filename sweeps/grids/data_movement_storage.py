"""Grids of changes of storage."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout

Shape = tuple[int, ...]
SHAPES = [(), (33, 65), (2, 3, 1, 2, 3, 2, 5), (0, 5)]
#: The dtypes of an input and of its result.
CONVERSIONS = [
    *((ops.float32, each) for each in axes.FLOATS),
    *((ops.bfloat16, ops.float32), (ops.bfloat16, ops.bfloat8_b), (ops.bfloat8_b, ops.bfloat16)),
    *((ops.bfloat8_b, ops.bfloat4_b), (ops.int32, ops.uint16), (ops.uint32, ops.float32)),
]
_TYPED = (ops.clone, ops.assign, ops.tilize, ops.tilize_with_zero_padding)


@sweep(*_TYPED, ops.move, ops.untilize, shape=SHAPES, dtype=axes.DTYPES, layout=axes.LAYOUTS)
def unchanged(shape: Shape, dtype: DataType, layout: Layout) -> Arguments:
    return call(Input(shape, dtype, "special", layout), memory_config=ops.L1_MEMORY_CONFIG)


@sweep(*_TYPED, dtypes=CONVERSIONS, data=axes.MOVED_DATA)
def converted(dtypes: tuple[DataType, DataType], data: str) -> Arguments:
    return call(Input((33, 65), dtypes[0], data), dtype=dtypes[1])


@sweep(ops.copy, ops.assign, shape=SHAPES, dtypes=CONVERSIONS, layout=axes.LAYOUTS)
def overwritten(shape: Shape, dtypes: tuple[DataType, DataType], layout: Layout) -> Arguments:
    return call(Input(shape, dtypes[0], "wide"), Input(shape, dtypes[1], layout=layout))


@sweep(ops.copy, source=axes.PLAIN_FLOATS, target=axes.INTEGERS, data=["special", "huge"])
def truncated(source: DataType, target: DataType, data: str) -> Arguments:
    return call(Input((5, 33), source, data), Input((5, 33), target))


@sweep(ops.tilize_with_val_padding, shape=SHAPES, extra=[0, 64], dtypes=CONVERSIONS)
def with_padding(shape: Shape, extra: int, dtypes: tuple[DataType, DataType]) -> Arguments:
    padded = [size + extra for size in shape]
    return call(Input(shape, dtypes[0], "wide", Layout.ROW_MAJOR), padded, -42, dtype=dtypes[1])


@sweep(ops.fill_implicit_tile_padding, shape=SHAPES, dtype=axes.DTYPES)
def padding_filled(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "special"), -42)


_MATRIX = Input((2, 4))
refuses(*_TYPED, to_integers=(call(_MATRIX, dtype=ops.int32), "typecast the result"))
refuses(ops.move, ops.untilize, dtype=(call(_MATRIX, dtype=ops.float32), "unexpected keyword"))
refuses(ops.copy, ops.assign, shape=(call(_MATRIX, Input((4, 2))), "has shape (4, 2)"))
refuses(ops.tilize_with_val_padding, small=(call(_MATRIX, (32, 3), 0), "does not contain"))
refuses(ops.fill_implicit_tile_padding, no_value=(call(_MATRIX), "fill_value"))


@timed(ops.clone, torch.clone)
@timed(ops.move, torch.clone)
@timed(ops.tilize, torch.Tensor.contiguous)
@timed(ops.tilize_with_zero_padding, torch.Tensor.contiguous)
@timed(ops.untilize, torch.Tensor.contiguous)
def whole(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


@timed(ops.copy, lambda source, target: target.copy_(source))
def into_another(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), Input(shape, dtype))


@timed(ops.assign, torch.clone)
def into_a_new_tensor(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), memory_config=ops.DRAM_MEMORY_CONFIG)


@timed(ops.tilize_with_val_padding, lambda x, shape: x.contiguous())
def whole_with_padding(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, layout=Layout.ROW_MAJOR), shape, 0)


@timed(ops.fill_implicit_tile_padding, torch.Tensor.contiguous)
def whole_with_value(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 0)
