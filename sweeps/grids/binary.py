"""Grids of binary ops."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grids.unary import POSITIVE, is_distinct
from sweeps.inputs import Given
from ttnn_ops import DataType, UnaryOpType, UnaryWithParam
from ttnn_ops.registry.operation import Op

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
    whole, row, column = (Input(each, dtype) for each in (shape, shape[1:], (shape[0], 1)))
    if other == "outer":
        return call(column, row)
    return call(whole, {"tensor": whole, "row": row, "column": column, "scalar": 0.5}[other])


def by_ones(shape: Shape, dtype: DataType) -> Arguments:
    # Repeated in place, any other factor would end in denormals or infinities.
    return call(Input(shape, dtype), Input(shape, dtype, "equal:1"))


timed(ops.add, torch.add, other=["tensor", "row", "column", "outer"])(same_shape)
timed(ops.subtract, torch.sub, other=["tensor"])(same_shape)
timed(ops.multiply, torch.mul, other=["tensor", "column", "scalar"])(same_shape)
timed(ops.add_, torch.Tensor.add_)(by_ones)
timed(ops.subtract_, torch.Tensor.sub_)(by_ones)
timed(ops.multiply_, torch.Tensor.mul_)(by_ones)


_ACTIVATION_KEYWORDS = ["activations", "input_tensor_a_activations", "input_tensor_b_activations"]
_EDGES = [
    0.0,
    -0.0,
    1,
    -1,
    2,
    -2,
    3,
    -3,
    0.5,
    -0.5,
    1e-40,
    3e38,
    -3e38,
    math.inf,
    -math.inf,
    math.nan,
]
_INTEGER_EDGES = [0, 1, -1, 2, -2, 7, -7, 8, 31, 32, 33, 63, 64, 2**31 - 1, -(2**31), -(2**63)]


def edges(dtype: DataType, rank: int) -> Input:
    """Return special values along the first of some dimensions, so that broadcasts pair them."""
    values = torch.tensor(_EDGES if dtype.is_float else _INTEGER_EDGES).view(-1, *[1] * (rank - 1))
    return Given(values.shape, dtype, values=values)


def sweep_binary(
    op: Op[..., Any],
    eager: Callable[..., Any] | None,
    dtypes: Sequence[DataType] = (*axes.FLOATS, *axes.INTEGERS),
    *,
    scalars: bool = True,
    domain: str = "normal",
    **options: list[Any],
) -> None:
    """Give a binary op the family's grids. `domain` and `options` are as for a unary op."""
    in_place, typical = op.name.endswith("_"), dtypes[0]
    plain = [dtype for dtype in dtypes if dtype in (*axes.PLAIN_FLOATS, ops.int32, ops.int64)]
    first = {name: choices[0] for name, choices in options.items()}

    @sweep(op, data=[*axes.DATA, "bits"], dtype=plain if in_place else dtypes, **options)
    def values(data: str, dtype: DataType, **keywords: Any) -> Arguments | None:
        operand = Input((33, 67), dtype, data)
        distinct = is_distinct(data, dtype, *keywords.values())
        return call(operand, operand, **keywords) if distinct else None

    @sweep(op, shape=axes.FEW_SHAPES)
    def shapes(shape: Shape) -> Arguments:
        return call(Input(shape, typical), Input(shape[-1:], typical), **first)

    if not in_place:

        @sweep(op, dtype=plain, **options)
        def edge_pairs(dtype: DataType, **keywords: Any) -> Arguments | None:
            distinct = is_distinct("bits", dtype, *keywords.values())
            return call(edges(dtype, 2), edges(dtype, 1), **keywords) if distinct else None

    if scalars:

        @sweep(op, dtype=plain, scalar=[2, -3, 0, 0.7], swapped=[False, True][: 2 - in_place])
        def with_scalar(dtype: DataType, scalar: float, swapped: bool) -> Arguments | None:
            operands = [Input((3, 37), dtype, "constant" if scalar == 0.7 else "wide"), scalar]
            distinct = is_distinct("bits", dtype, scalar) and (not swapped or scalar == -3)
            return call(*operands[:: -1 if swapped else 1], **first) if distinct else None

    if "activations" in op.parameters.own:

        @sweep(op, keyword=_ACTIVATION_KEYWORDS)
        def fused(keyword: str) -> Arguments:
            operand = Input((5, 37), typical)
            return call(operand, operand, **{keyword: ["neg", "relu"]}, **first)

    @timed(op, eager, dtype=axes.PLAIN_FLOATS if typical.is_float else [ops.int32])
    def whole(shape: Shape, dtype: DataType) -> Arguments:
        operand = Input(shape, dtype, "equal:1" if in_place else domain)
        return call(operand, operand, **first)

    mismatched = call(Input((2, 3), typical), Input((2, 4), typical), **first)
    refuses(op, shapes=(mismatched, "does not broadcast"))


def _torch_form(op: Op[..., Any]) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(torch.Tensor, op.name)
    return function


_op: Op[..., Any]
for _op in (ops.divide, ops.remainder, ops.fmod, ops.maximum, ops.minimum):
    sweep_binary(_op, _torch_form(_op))
for _op in (
    *(
        ops.eq,
        ops.ne,
        ops.gt,
        ops.ge,
        ops.lt,
        ops.le,
        ops.eq_,
        ops.ne_,
        ops.gt_,
        ops.ge_,
        ops.lt_,
        ops.le_,
    ),
    *(
        ops.logical_and,
        ops.logical_or,
        ops.logical_xor,
        ops.logical_and_,
        ops.logical_or_,
        ops.logical_xor_,
    ),
):
    sweep_binary(_op, _torch_form(_op), axes.DTYPES)
for _op in (
    ops.divide_,
    ops.ldexp,
    ops.ldexp_,
    ops.logaddexp,
    ops.logaddexp2,
    ops.hypot,
    ops.atan2,
):
    sweep_binary(_op, _torch_form(_op), axes.FLOATS)
for _op in (ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor):
    sweep_binary(_op, _torch_form(_op), [*axes.INTEGERS, DataType.BOOL])
for _op in (ops.gcd, ops.lcm):
    sweep_binary(_op, _torch_form(_op), axes.INTEGERS)
for _op in (ops.bitwise_left_shift, ops.logical_left_shift):
    sweep_binary(_op, torch.bitwise_left_shift, axes.INTEGERS, domain="below:32")
for _op in (ops.bitwise_right_shift, ops.logical_right_shift):
    sweep_binary(_op, torch.bitwise_right_shift, axes.INTEGERS, domain="below:32")

sweep_binary(ops.pow, torch.pow, domain=POSITIVE)
sweep_binary(ops.xlogy, torch.xlogy, axes.FLOATS, domain=POSITIVE)
sweep_binary(ops.rsub, torch.rsub)
sweep_binary(ops.rsub_, lambda a, b: torch.sub(b, a, out=a))
sweep_binary(ops.squared_difference, lambda a, b: (a - b).square_())
sweep_binary(ops.squared_difference_, lambda a, b: a.sub_(b).square_())
sweep_binary(ops.bias_gelu, lambda a, b: torch.nn.functional.gelu(a + b), axes.FLOATS)
sweep_binary(ops.bias_gelu_, lambda a, b: torch.ops.aten.gelu_(a.add_(b)), axes.FLOATS)
sweep_binary(ops.div, torch.div, rounding_mode=[None, "floor", "trunc"])
sweep_binary(ops.floor_div, torch.floor_divide)
sweep_binary(ops.div_no_nan, lambda a, b: (a / b).masked_fill_(b == 0, 0), axes.FLOATS)
sweep_binary(ops.logaddexp_, lambda a, b: torch.logaddexp(a, b, out=a), axes.FLOATS)
sweep_binary(ops.logaddexp2_, lambda a, b: torch.logaddexp2(a, b, out=a), axes.FLOATS)
sweep_binary(ops.addalpha, torch.add, scalars=False, alpha=[3, -0.7])
sweep_binary(ops.subalpha, torch.sub, scalars=False, alpha=[3, -0.7])
sweep_binary(ops.nextafter, torch.nextafter, axes.PLAIN_FLOATS, scalars=False)
sweep_binary(
    ops.isclose,
    torch.isclose,
    axes.PLAIN_FLOATS,
    scalars=False,
    rtol=[1e-5, 0.3],
    atol=[1e-8, 0.5],
    equal_nan=[False, True],
)
sweep_binary(ops.clamped_silu_glu, None, axes.FLOATS, scalars=False, limit=[7, 0.3])
sweep_binary(ops.situ_glu, None, axes.FLOATS, scalars=False, beta1=[4, 0.3], beta2=[25, -0.3])


@sweep(
    *(
        ops.bitwise_left_shift,
        ops.logical_left_shift,
        ops.bitwise_right_shift,
        ops.logical_right_shift,
        ops.pow,
    ),
    dtype=axes.INTEGERS,
)
def small_counts(dtype: DataType) -> Arguments:
    return call(Input((33, 67), dtype, "bits"), Input((33, 67), ops.int32, "between:-2:66"))


@sweep(ops.pow, exponent=[0.5, -0.5, 1, 3, 7.3, -100, 1e9], dtype=axes.PLAIN_FLOATS)
def every_base(exponent: float, dtype: DataType) -> Arguments:
    return call(Input((256, 256), dtype, "patterns"), exponent)


@sweep(ops.eq, ops.gt, ops.logical_and, ops.maximum, ops.floor_div, dtypes=_MIXED)
def other_dtypes(dtypes: tuple[DataType, DataType, DataType | None]) -> Arguments:
    return call(*(Input((5, 37), dtype, "wide") for dtype in dtypes[:2]), dtype=dtypes[2])


@sweep(
    ops.lt,
    ops.logical_or,
    dtype=[ops.uint16, ops.int32, DataType.BOOL],
    by_output_tensor=[False, True],
)
def integer_truth(dtype: DataType, by_output_tensor: bool) -> Arguments:
    result = {"output_tensor": Input((5, 37), dtype)} if by_output_tensor else {"dtype": dtype}
    return call(Input((5, 37), data="special"), 0, **result)


@sweep(ops.divide, ops.div, dtype=[ops.int32, ops.uint32])
def integer_ratio(dtype: DataType) -> Arguments:
    operand = Input((5, 37), dtype, "bits")
    return call(operand, operand, activations=[(UnaryOpType.MUL_UNARY_SFPU, 0.7)])


@sweep(
    ops.polyval,
    coeffs=[[0.7], [1, -2, 1], [0.1, 0, -3, 2.5, 1e-3]],
    dtype=axes.FLOATS,
    data=["normal", "wide", "special", "bits"],
)
def polynomials(coeffs: list[float], dtype: DataType, data: str) -> Arguments:
    return call(Input((33, 37), dtype, data), coeffs)


@timed(ops.polyval, lambda x, c: (c[0] * x + c[1]) * x + c[2])
def polynomial_speed(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), [0.5, -2, 1])


@sweep(
    ops.prelu,
    shape=[(), (37,), (0, 5), (5, 37), (2, 3, 5, 33)],
    weight=["number", "list", "one", "channels"],
    dtype=_TYPICAL[:3],
)
def slopes(shape: Shape, weight: str, dtype: DataType) -> Arguments:
    weights = {
        "number": 0.1,
        "list": [-0.25],
        "one": Input((1,), dtype),
        "channels": Input(shape[1:2], dtype),
    }
    return call(Input(shape, dtype, "special"), weights[weight])


@timed(ops.prelu, torch.prelu)
def slope_speed(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), Input(shape[1:], dtype))


@sweep(
    ops.outer,
    a=[(), (0,), (33,), (1, 1, 5, 1)],
    b=[(1,), (65,), (17, 1), (1, 1, 1, 37)],
    dtype=_TYPICAL,
)
def vectors(a: Shape, b: Shape, dtype: DataType) -> Arguments:
    return call(Input(a, dtype, "wide"), Input(b, dtype, "special"))


@timed(ops.outer, torch.outer)
def outer_speed(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape[:1], dtype), Input(shape[1:], dtype))


refuses(ops.polyval, empty=(call(Input((2,)), []), "coeffs is empty"))
refuses(ops.prelu, channels=(call(Input((2, 3)), Input((2,))), "weight has 2 elements"))
refuses(ops.outer, matrix=(call(Input((2, 3)), Input((2,))), "at most one size other than 1"))
refuses(ops.div, mode=(call(Input((2,)), 2, rounding_mode="up"), "rounding_mode is 'up'"))
refuses(ops.gcd, ops.bitwise_and, floats=(call(Input((2,)), 2), "has dtype bfloat16"))
refuses(ops.divide_, ops.atan2, integers=(call(_INTEGERS, 2), "has dtype int32"))
