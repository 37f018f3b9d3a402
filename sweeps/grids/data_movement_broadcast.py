"""The grids of bcast."""

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import BcastOpDim, BcastOpMath, DataType

Shape = tuple[int, ...]
_OPERANDS = [
    *((BcastOpDim.H, shape) for shape in [(65,), (1, 1, 1, 65), (2, 3, 32, 65)]),
    *((BcastOpDim.W, shape) for shape in [(33, 1), (1, 3, 33, 32)]),
    *((BcastOpDim.HW, shape) for shape in [(), (2, 1, 32, 32)]),
]


@sweep(
    ops.bcast,
    math_op=list(BcastOpMath),
    operand=_OPERANDS,
    dtype=axes.FLOATS,
    data=["wide", "special", "huge"],
)
def matrices(
    math_op: BcastOpMath, operand: tuple[BcastOpDim, Shape], dtype: DataType, data: str
) -> Arguments:
    dim, shape = operand
    return call(Input((2, 3, 33, 65), dtype, data), Input(shape, dtype, data), math_op, dim)


_ADD_A_ROW = BcastOpMath.ADD, BcastOpDim.H
refuses(
    ops.bcast,
    width=(call(Input((2, 4)), Input((1, 5)), *_ADD_A_ROW), "does not broadcast along H"),
    batch=(call(Input((2, 4)), Input((3, 1, 4)), *_ADD_A_ROW), "does not broadcast"),
    integers=(call(Input((2, 4), ops.int32), Input((1, 4)), *_ADD_A_ROW), "has dtype int32"),
)


@timed(ops.bcast, lambda a, b, math_op, dim: a + b)
def bias(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), Input((1, shape[1]), dtype), *_ADD_A_ROW)
