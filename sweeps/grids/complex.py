"""Grids of complex tensors."""

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep
from ttnn_ops import DataType

Shape = tuple[int, ...]

_OF_PAIRS = (ops.real, ops.imag, ops.angle, ops.is_real, ops.is_imag, ops.conj, ops.polar)
_SHAPES = [(), (0, 5), (33, 65), (2, 3, 17)]
_DATA = ["wide", "tiny", "huge", "special", "between:-1:1"]


@sweep(ops.complex_tensor, shape=_SHAPES, dtype=axes.FLOATS, data=axes.MOVED_DATA)
def parts(shape: Shape, dtype: DataType, data: str) -> Arguments:
    return call(Input(shape, dtype, data), Input(shape, dtype, data))


@sweep(*_OF_PAIRS, shape=_SHAPES, dtype=axes.FLOATS, data=_DATA)
def pairs(shape: Shape, dtype: DataType, data: str) -> Arguments:
    return call(parts(shape, dtype, data).args)


refuses(
    ops.complex_tensor,
    shapes=(call(Input((2,)), Input((3,))), "imag is bfloat16[3]"),
    dtypes=(call(Input((2,)), Input((2,), ops.float32)), "imag is float32[2]"),
    integers=(call(Input((2,), ops.int32), Input((2,), ops.int32)), "real has dtype int32"),
)
refuses(*_OF_PAIRS, real=(call(Input((2,))), "input_tensor is a Tensor"))
