"""Grids of changes of sharding."""

from typing import Any

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grids.data_movement_storage import CONVERSIONS, SHAPES
from ttnn_ops import DataType, MemoryConfig

Shape = tuple[int, ...]
Conversion = tuple[DataType, DataType | None]
_CONVERSIONS = [*((dtype, None) for dtype in axes.DTYPES), *CONVERSIONS, (ops.float32, ops.int32)]
_BY_HEIGHT, _BY_WIDTH = ops.L1_HEIGHT_SHARDED_MEMORY_CONFIG, ops.L1_WIDTH_SHARDED_MEMORY_CONFIG
_CORES = ops.CoreRangeSet([ops.CoreRange(ops.CoreCoord(0, 0), ops.CoreCoord(3, 0))])
#: A grid, a shard's shape, a scheme and an orientation.
_SHARDINGS = [
    (ops.CoreCoord(2, 1), (64, 96), _BY_HEIGHT.memory_layout, ops.ShardOrientation.ROW_MAJOR),
    (_CORES, [128, 32], _BY_WIDTH.memory_layout, ops.ShardOrientation.COL_MAJOR),
]


@sweep(ops.interleaved_to_sharded, shape=SHAPES, dtypes=_CONVERSIONS)
def to_shards(shape: Shape, dtypes: Conversion) -> Arguments:
    return call(Input(shape, dtypes[0], "special"), _BY_HEIGHT, dtypes[1])


@sweep(ops.sharded_to_interleaved, shape=SHAPES, dtypes=_CONVERSIONS)
def from_shards(shape: Shape, dtypes: Conversion) -> Arguments:
    tensor = Input(shape, dtypes[0], "special", memory_config=_BY_WIDTH)
    return call(tensor, ops.L1_MEMORY_CONFIG, dtypes[1])


@sweep(ops.reshard, shape=SHAPES, dtype=axes.DTYPES, config=[_BY_HEIGHT, _BY_WIDTH])
def between_shards(shape: Shape, dtype: DataType, config: MemoryConfig) -> Arguments:
    return call(Input(shape, dtype, "special", memory_config=_BY_WIDTH), config)


_SLICES = [(1, 0), (2, 1), (6, 0), (6, 3)]


@sweep(ops.interleaved_to_sharded_partial, slices=_SLICES, sharding=_SHARDINGS, dtypes=_CONVERSIONS)
def taken_rows(slices: Shape, sharding: tuple[Any, ...], dtypes: Conversion) -> Arguments:
    tensor = Input((2, 1, 33, 65), dtypes[0], "wide")
    return call(tensor, *sharding[:2], *slices, *sharding[2:], output_dtype=dtypes[1])


@sweep(ops.sharded_to_interleaved_partial, slices=_SLICES, dtypes=_CONVERSIONS)
def replaced_rows(slices: Shape, dtypes: Conversion) -> Arguments:
    part = Input((1, 1, 66 // slices[0], 65), dtypes[0], "wide", memory_config=_BY_HEIGHT)
    cache = Input((2, 1, 33, 65), dtypes[1] or dtypes[0], "special")
    return call(part, cache, *slices, output_dtype=dtypes[1])


_MATRIX, (_GRID, _SHARD, *_ORDER) = Input((4, 4)), _SHARDINGS[0]
refuses(
    ops.interleaved_to_sharded,
    ops.reshard,
    interleaved=(call(_MATRIX, ops.L1_MEMORY_CONFIG), "expected a sharded one"),
)
refuses(ops.sharded_to_interleaved, sharded=(call(_MATRIX, _BY_WIDTH), "an interleaved one"))
refuses(
    ops.interleaved_to_sharded_partial,
    uneven=(call(_MATRIX, _GRID, _SHARD, 3, 0, *_ORDER), "num_slices=3 does not divide"),
    index=(call(_MATRIX, _GRID, _SHARD, 2, 2, *_ORDER), "slice_index is 2"),
)
refuses(
    ops.sharded_to_interleaved_partial,
    rows=(call(_MATRIX, _MATRIX, 2, 0), "expected 2 rows of width 4"),
    no_slices=(call(_MATRIX, _MATRIX, 0, 0), "num_slices is 0"),
    dtype=(call(_MATRIX, _MATRIX, 1, 0, output_dtype=ops.float32), "expected float32"),
)


@timed(ops.interleaved_to_sharded, torch.Tensor.contiguous)
@timed(ops.reshard, torch.Tensor.contiguous)
def sharded_by_height(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), _BY_HEIGHT)


@timed(ops.sharded_to_interleaved, torch.Tensor.contiguous)
def to_dram(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, memory_config=_BY_HEIGHT))


@timed(ops.interleaved_to_sharded_partial, lambda x, *_: x[len(x) // 2 :].clone())
def second_half(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), _GRID, _SHARD, 2, 1, *_ORDER)


@timed(ops.sharded_to_interleaved_partial, lambda x, cache, *_: cache[len(x) :].copy_(x))
def second_half_replaced(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((shape[0] // 2, shape[1]), dtype), Input(shape, dtype), 2, 1)
