"""Grids of conversions."""

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, Layout, MemoryConfig

Shape = tuple[int, ...]


@sweep(
    ops.typecast, source=axes.DTYPES, dtype=axes.DTYPES, data=["normal", "wide", "special", "bits"]
)
def every_pair(source: DataType, dtype: DataType, data: str) -> Arguments:
    return call(Input((9, 77), source, data), dtype)


@sweep(
    ops.typecast,
    shape=[*axes.SHAPES, *axes.EMPTY_SHAPES, *axes.LARGE_SHAPES],
    source=axes.FLOATS,
    dtype=axes.FLOATS,
)
def float_shapes(shape: Shape, source: DataType, dtype: DataType) -> Arguments:
    return call(Input(shape, source, "wide", Layout.ROW_MAJOR), source, dtype)


@sweep(ops.typecast, dtype=axes.DTYPES)
def every_bfloat16(dtype: DataType) -> Arguments:
    return call(Input((256, 256), data="patterns"), dtype)


refuses(
    ops.typecast,
    input_dtype=(call(Input((2,)), ops.float32, ops.int32), "input_tensor has dtype bfloat16"),
    no_dtype=(call(Input((2,)), "float32"), "expected DataType"),
)


@sweep(
    ops.to_layout,
    shape=[(), (0,), (1, 1000), (2, 33, 5)],
    source=axes.DTYPES,
    layout=axes.LAYOUTS,
    dtype=[None, ops.float32],
)
def layouts(shape: Shape, source: DataType, layout: Layout, dtype: DataType | None) -> Arguments:
    other = Layout.TILE if layout is Layout.ROW_MAJOR else Layout.ROW_MAJOR
    return call(Input(shape, source, "wide", other), layout, dtype=dtype)


refuses(ops.to_layout, block=(call(Input((2,)), Layout.ROW_MAJOR, ops.bfloat8_b), "needs TILE"))


@sweep(
    ops.to_memory_config,
    source=axes.DTYPES,
    config=[ops.DRAM_MEMORY_CONFIG, ops.L1_MEMORY_CONFIG],
    dtype=[None, ops.bfloat8_b, ops.uint16],
)
def memories(source: DataType, config: MemoryConfig, dtype: DataType | None) -> Arguments:
    return call(Input((3, 37), source, "wide"), config, dtype)


refuses(ops.to_memory_config, config=(call(Input((2,)), "L1"), "expected MemoryConfig"))


@sweep(ops.to_dtype, source=axes.DTYPES, dtype=axes.DTYPES, data=["wide", "special"])
def dtype_pairs(source: DataType, dtype: DataType, data: str) -> Arguments:
    return call(Input((3, 37), source, data), dtype)


refuses(ops.to_dtype, no_dtype=(call(Input((2,)), None), "expected DataType"))


@timed(ops.typecast, lambda x, dtype: x.to(dtype.torch_dtype))
def other_float(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), ops.float32 if dtype is ops.bfloat16 else ops.bfloat16)


# torch has no layouts or memory configs, so these are timed where they also convert.
@timed(ops.to_layout, lambda x, layout, dtype: x.to(dtype.torch_dtype))
def layout_and_dtype(shape: Shape, dtype: DataType) -> Arguments:
    tensor, other = other_float(shape, dtype).args
    return call(tensor, Layout.ROW_MAJOR, other)


@timed(ops.to_memory_config, lambda x, dtype: x.to(dtype.torch_dtype))
def memory_and_dtype(shape: Shape, dtype: DataType) -> Arguments:
    tensor, other = other_float(shape, dtype).args
    return call(tensor, ops.L1_MEMORY_CONFIG, other)


@timed(ops.to_dtype, lambda x, dtype: x.to(dtype.torch_dtype))
def other_dtype(shape: Shape, dtype: DataType) -> Arguments:
    return other_float(shape, dtype)
