"""Grids of binary ops."""

import math

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, UnaryOpType, UnaryWithParam

Shape = tuple[int, ...]
_PURE = (ops.add, ops.subtract, ops.multiply)
_IN_PLACE = (ops.add_, ops.subtract_, ops.multiply_)
_ALL = (*_PURE, *_IN_PLACE)
_TYPICAL = [*axes.PLAIN_FLOATS, ops.bfloat8_b, ops.int32]


@sweep(*_ALL, data=[*axes.DATA, "bits"], dtype=axes.FLOATS + axes.INTEGERS)
def values(data: str, dtype: DataType) -> Arguments:
    return call(Input((33, 67), dtype, data), Input((33, 67), dtype, data))


@sweep(
    *_ALL,
    shape=[
        *axes.SHAPES,
        *axes.EMPTY_SHAPES,
        *axes.LARGE_SHAPES,
        *((2, width) for width in axes.WIDTHS),
    ],
    dtype=_TYPICAL,
)
def shapes(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), Input(shape[-1:], dtype, layout=ops.ROW_MAJOR_LAYOUT))


@sweep(*_PURE, shapes=axes.BROADCASTS, swapped=[False, True], dtype=_TYPICAL)
def broadcasts(shapes: tuple[Shape, Shape], swapped: bool, dtype: DataType) -> Arguments:
    return call(*(Input(shape, dtype) for shape in (shapes[::-1] if swapped else shapes)))


@sweep(
    *_ALL,
    scalar=[0, 1, -3, 2.0, 0.1, -0.0, 2**31 + 5, 1e30, math.inf, math.nan],
    dtype=[*_TYPICAL, ops.uint8],
)
def scalar_second(scalar: float, dtype: DataType) -> Arguments | None:
    fits = dtype.is_float or (abs(scalar) < 2**63 and scalar == int(scalar))
    return call(Input((3, 37), dtype, "wide"), scalar) if fits else None


@sweep(*_PURE, scalar=[1, -2.0], dtype=_TYPICAL)
def scalar_first(scalar: float, dtype: DataType) -> Arguments:
    return call(scalar, Input((3, 37), dtype, "wide"))


_MIXED = [
    *((ops.bfloat16, ops.float32, None), (ops.float32, ops.bfloat8_b, None)),
    *((ops.bfloat16, ops.bfloat16, ops.float32), (ops.float32, ops.bfloat16, ops.bfloat4_b)),
    *(
        (ops.uint8, ops.int32, None),
        (ops.uint16, ops.uint16, ops.uint32),
        (ops.int32, ops.int32, ops.float32),
    ),
]


@sweep(*_PURE, dtypes=_MIXED, by_output_tensor=[False, True])
def mixed_dtypes(
    dtypes: tuple[DataType, DataType, DataType | None], by_output_tensor: bool
) -> Arguments:
    a, b = (Input((5, 37), dtype, "wide") for dtype in dtypes[:2])
    if by_output_tensor:
        return call(a, b, output_tensor=Input((5, 37), dtypes[2] or dtypes[0]))
    return call(a, b, dtype=dtypes[2])


@sweep(
    *_ALL,
    keyword=["activations", "input_tensor_a_activations", "input_tensor_b_activations"],
    chain=[("gelu",), (UnaryOpType.EXP, "relu"), (UnaryWithParam(UnaryOpType.GELU_TANH),)],
    dtype=axes.PLAIN_FLOATS,
    data=["normal", "wide", "special"],
)
def fused(keyword: str, chain: tuple[object, ...], dtype: DataType, data: str) -> Arguments:
    return call(Input((33, 37), dtype, data), Input((37,), dtype, data), **{keyword: list(chain)})


_INTEGERS = Input((2,), ops.int32)
refuses(
    *_ALL,
    shapes=(call(Input((2, 3)), Input((2, 4))), "does not broadcast"),
    float_and_integer=(call(Input((2,)), _INTEGERS), "input_tensor_b has dtype int32"),
    fraction=(call(_INTEGERS, 0.5), "input_tensor_b is not a whole number"),
    text=(call(Input((2,)), "1"), "input_tensor_b is '1'"),
    activation=(call(Input((2,)), 1, activations=["softmax"]), "not the name of a unary op"),
    integer_activation=(call(_INTEGERS, 1, activations=["exp"]), "has dtype int32"),
)
refuses(
    *_PURE,
    numbers=(call(1, 2), "expected a tensor"),
    integer_result=(call(Input((2,)), 1, dtype=ops.int32), "cannot hold a bfloat16 result"),
)
refuses(*_IN_PLACE, grows=(call(Input((1, 3)), Input((2, 3))), "input_tensor_a has shape (1, 3)"))


def same_shape(shape: Shape, dtype: DataType, other: str) -> Arguments:
    b = {"tensor": Input(shape, dtype), "row": Input(shape[-1:], dtype), "scalar": 0.5}[other]
    return call(Input(shape, dtype), b)


def by_ones(shape: Shape, dtype: DataType) -> Arguments:
    # Repeated in place, any other factor would end in denormals or infinities.
    return call(Input(shape, dtype), Input(shape, dtype, "equal:1"))


timed(ops.add, torch.add, other=["tensor", "row"])(same_shape)
timed(ops.subtract, torch.sub, other=["tensor"])(same_shape)
timed(ops.multiply, torch.mul, other=["tensor", "scalar"])(same_shape)
timed(ops.add_, torch.Tensor.add_)(by_ones)
timed(ops.subtract_, torch.Tensor.sub_)(by_ones)
timed(ops.multiply_, torch.Tensor.mul_)(by_ones)
