"""Grids of unary ops."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import DataType, GeluVariant, UnaryOpType, UnaryWithParam
from ttnn_ops.registry.operation import Op

POSITIVE = "uniform:0.01:10"
_SHAPES = [
    *axes.SHAPES,
    *axes.EMPTY_SHAPES,
    *axes.LARGE_SHAPES,
    *((3, width) for width in axes.WIDTHS[1:]),
]


def is_distinct(data: str, dtype: DataType, *scalars: object) -> bool:
    """Whether a kind of data is new for a dtype, and the dtype takes these scalars."""
    fractions = any(isinstance(each, float) and not each.is_integer() for each in scalars)
    # Every other kind of data gives integers the same full range as these.
    return dtype.is_float or (data in ("normal", "bits") and not fractions)


def sweep_unary(
    op: Op[..., Any],
    eager: Callable[..., Any] | None = None,
    *,
    integers: bool = False,
    booleans: bool = False,
    domain: str = "normal",
    **options: list[Any],
) -> None:
    """Give a unary op the family's grids.

    `eager` is torch's own kernel, if the fallback is not. `domain` is the data to time it on, since
    torch is slow where the result is NaN. `options` has the values to try for each of the op's own
    keywords.
    """
    declared = op.parameters.signature.parameters

    def given(keywords: dict[str, Any]) -> dict[str, Any]:
        """Leave defaults out, as callers do, so that a candidate need not take every keyword."""
        return {name: value for name, value in keywords.items() if value != declared[name].default}

    first = given({name: values[0] for name, values in options.items()})
    dtypes = axes.FLOATS + axes.INTEGERS * integers + [DataType.BOOL] * booleans

    @sweep(op, data=[*axes.DATA, "bits"], dtype=dtypes, **options)
    def values(data: str, dtype: DataType, **keywords: Any) -> Arguments | None:
        if not is_distinct(data, dtype, *keywords.values()):
            return None
        return call(Input((65, 67), dtype, data), **given(keywords))

    @sweep(op, dtype=axes.PLAIN_FLOATS, **options)
    def every_bfloat16(dtype: DataType, **keywords: Any) -> Arguments:
        return call(Input((256, 256), dtype, "patterns"), **given(keywords))

    @sweep(op, shape=_SHAPES, dtype=[*axes.PLAIN_FLOATS, ops.bfloat8_b], in_place=[False, True])
    def shapes(shape: tuple[int, ...], dtype: DataType, in_place: bool) -> Arguments:
        output = Input(shape, dtype) if in_place else None
        return call(Input(shape, dtype, layout=ops.ROW_MAJOR_LAYOUT), output_tensor=output, **first)

    @timed(op, eager)
    def whole(shape: tuple[int, ...], dtype: DataType) -> Arguments:
        return call(Input(shape, dtype, domain), **first)

    refuses(op, number=(call(1.0, **first), "expected Tensor"))
    if not booleans:
        refused = Input((4,), DataType.BOOL if integers else ops.int32)
        refuses(op, dtype=(call(refused, **first), "input_tensor has dtype"))


for _op in (
    *(ops.exp, ops.exp2, ops.expm1, ops.cbrt, ops.deg2rad, ops.rad2deg),
    *(ops.sin, ops.cos, ops.tan, ops.atan, ops.sinh, ops.cosh, ops.tanh, ops.asinh),
    *(ops.erf, ops.erfc, ops.i0, ops.i1, ops.lgamma, ops.digamma),
    *(ops.sigmoid, ops.sigmoid_accurate, ops.log_sigmoid, ops.tanhshrink, ops.frac),
):
    sweep_unary(_op)

for _op in (ops.log, ops.log2, ops.log10, ops.log1p, ops.sqrt, ops.rsqrt):
    sweep_unary(_op, domain=POSITIVE)

for _op in (ops.asin, ops.acos, ops.atanh, ops.erfinv):
    sweep_unary(_op, domain="uniform:-0.99:0.99")

for _op in (ops.acosh, ops.multigammaln):
    sweep_unary(_op, domain="uniform:2:10")

for _op in (*(ops.relu, ops.relu6, ops.square, ops.neg, ops.sign, ops.floor, ops.ceil, ops.trunc),):
    sweep_unary(_op, integers=True)

for _name in ("isnan", "isinf", "isposinf", "isneginf", "isfinite", "signbit"):
    sweep_unary(getattr(ops, _name), getattr(torch, _name), integers=True)

for _op, _test in (
    *((ops.eqz, torch.eq), (ops.nez, torch.ne), (ops.gtz, torch.gt)),
    *((ops.gez, torch.ge), (ops.ltz, torch.lt), (ops.lez, torch.le)),
):
    sweep_unary(_op, partial(_test, other=0), integers=True, booleans=True)

sweep_unary(ops.abs, torch.abs, integers=True)
sweep_unary(ops.reciprocal, torch.reciprocal)
sweep_unary(ops.logical_not, torch.logical_not, integers=True, booleans=True)
sweep_unary(ops.identity, integers=True, booleans=True)
sweep_unary(ops.fill, integers=True, booleans=True, fill_value=[-3, 0.1, 2**31 + 5])
sweep_unary(ops.round, torch.round, integers=True, decimals=[0, 2, 25])
sweep_unary(ops.logit, torch.logit, domain="uniform:0.01:0.99", eps=[None, 1e-6, 0.7])
sweep_unary(ops.rpow, lambda x, exponent: exponent**x, exponent=[2.5, -2, 0])
sweep_unary(
    ops.rdiv, lambda x, value: value / x, value=[3, -0.1], rounding_mode=[None, "floor", "trunc"]
)
sweep_unary(ops.polygamma, k=[1, 4])

sweep_unary(ops.gelu, functional.gelu, variant=list(GeluVariant))
sweep_unary(ops.silu, functional.silu)
sweep_unary(ops.swish, functional.silu)
sweep_unary(ops.mish, functional.mish)
sweep_unary(ops.hardmish, lambda x: x * (x + 2.8).clamp_(0, 5).div_(5))
sweep_unary(ops.softsign, functional.softsign)
sweep_unary(ops.hardsigmoid, functional.hardsigmoid)
sweep_unary(ops.hardswish, functional.hardswish)
sweep_unary(ops.softplus, functional.softplus, beta=[1.0, -0.3], threshold=[20.0, 1.5])
sweep_unary(ops.softcap, beta=[30, 0.3])
sweep_unary(
    ops.relu_max,
    lambda x, upper_limit: x.clamp(0, upper_limit),
    integers=True,
    upper_limit=[6, -0.3],
)
sweep_unary(ops.relu_min, integers=True, lower_limit=[-2, 0.3])
sweep_unary(ops.leaky_relu, negative_slope=[0.01, -3])
sweep_unary(ops.elu, alpha=[1.0, -0.3])
sweep_unary(ops.celu, functional.celu, alpha=[1.0, 0.3, -3])
sweep_unary(ops.selu, functional.selu, scale=[1.0507, -2], alpha=[1.67326, 0.3])
sweep_unary(
    ops.xielu,
    lambda x: torch.where(x > 0, x * (0.8 * x + 0.5), 0.8 * x.clamp(max=-1e-6).expm1() - 0.3 * x),
    alpha_p=[0.8, -2],
    alpha_n=[0.8, 0.3],
)
sweep_unary(ops.hardtanh, integers=True, min_val=[-1.0, 0.3], max_val=[1.0, 50])
sweep_unary(ops.hardshrink, functional.hardshrink, lambd=[0.5, 0.7])
sweep_unary(ops.softshrink, functional.softshrink, lambd=[0.5, 0.7])
sweep_unary(ops.threshold, functional.threshold, integers=True, threshold=[1, 0.7], value=[-9, 0.1])
sweep_unary(
    ops.heaviside,
    Staged(lambda x, value: partial(torch.heaviside, x, x.new_tensor(value))),
    integers=True,
    value=[2, 0.5],
)
sweep_unary(ops.clamp, torch.clamp, integers=True, min=[-1, 3], max=[2, 0.7])
sweep_unary(ops.clip, torch.clip, integers=True, min=[-1, 3], max=[2, 0.7])


@sweep(ops.abs, ops.reciprocal, dtype=axes.FLOATS, data=["wide", "tiny", "huge", "special"])
def complex_values(dtype: DataType, data: str) -> Arguments:
    return call((Input((5, 37), dtype, data), Input((5, 37), dtype, data)))


_BOUNDS = [None, -0.5, math.nan, Input((5, 37), data="special"), Input((3, 5, 1), ops.float32)]


@sweep(ops.clamp, ops.clip, low=_BOUNDS, high=_BOUNDS)
def bounds(low: object, high: object) -> Arguments | None:
    return None if low is high is None else call(Input((5, 37), data="special"), low, high)


@sweep(ops.bitwise_not, dtype=axes.INTEGERS, data=["normal", "bits"], shape=axes.FEW_SHAPES[:3])
def whole_numbers(dtype: DataType, data: str, shape: tuple[int, ...]) -> Arguments:
    return call(Input(shape, dtype, data))


@sweep(ops.round, decimals=[-1, -25], dtype=axes.PLAIN_FLOATS, data=["large_mean", "bits"])
def multiples_of_ten(decimals: int, dtype: DataType, data: str) -> Arguments:
    return call(Input((65, 67), dtype, data), decimals=decimals)


@timed(ops.bitwise_not, dtype=[ops.int32])
def integer_speed(shape: tuple[int, ...], dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


@timed(ops.logical_not_, torch.Tensor.logical_not_)
def in_place_speed(shape: tuple[int, ...], dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


@sweep(ops.logical_not_, shape=[(16, 40)], dtype=axes.PLAIN_FLOATS, data=["special", "bits"])
def in_place(shape: tuple[int, ...], dtype: DataType, data: str) -> Arguments:
    return call(Input(shape, dtype, data))


#: The parameters that an activation needs.
_PARAMETERS: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(
        ("RELU_MAX", "RELU_MIN", "POWER", "POWER_ITERATIVE", "HEAVISIDE", "RSUB", "RDIV", "RPOW"),
        (3,),
    ),
    **dict.fromkeys(
        ("REMAINDER", "FMOD", "FILL", "PRELU_SFPU", "MAXIMUM", "MINIMUM", "SOFTCAP"), (0.7,)
    ),
    **{f"{name}_UNARY_SFPU": (0.7,) for name in ("ADD", "SUB", "MUL", "DIV")},
    **{f"UNARY_{name}": (0.7,) for name in ("EQ", "NE", "GT", "GE", "LT", "LE")},
    **dict.fromkeys(("THRESHOLD", "WHERE_TSS", "MAC_TSS", "CLAMP_TSS", "SOFTPLUS"), (0.3, 2)),
    **dict.fromkeys(("POLYGAMMA", "ROUND", "GELU", "SIGMOID"), (1,)),
    **dict.fromkeys(
        ("BITWISE_AND", "BITWISE_OR", "BITWISE_XOR", "LEFT_SHIFT", "RIGHT_SHIFT"), (5,)
    ),
}
_UNFUSED = ("TYPECAST", "BITCAST", "DROPOUT", "TILED_PROD", "ZERO_POINT", "ALT_COMPLEX_ROTATE90")


@sweep(ops.unary_chain, kind=[kind for kind in UnaryOpType if kind.name not in _UNFUSED])
def every_activation(kind: UnaryOpType) -> Arguments:
    on_bits = "BITWISE" in kind.name or "SHIFT" in kind.name
    activation = UnaryWithParam(kind, *_PARAMETERS.get(kind.name, ()))
    return call(Input((5, 37), ops.int32 if on_bits else ops.bfloat16, "wide"), [activation])


@sweep(
    ops.unary_chain,
    chain=[["exp", "log1p"], ["square", "sin", "gtz", "neg"]],
    dtype=axes.FLOATS,
    data=["normal", "wide", "special"],
)
def chains(chain: list[str], dtype: DataType, data: str) -> Arguments:
    return call(Input((33, 37), dtype, data), chain)


@timed(ops.unary_chain, lambda x, _: x.relu().square())
def chain_speed(shape: tuple[int, ...], dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), ["relu", "square"])


_FLOATS = Input((2, 2))
refuses(
    ops.unary_chain,
    empty=(call(_FLOATS, []), "ops_chain is empty"),
    typecast=(call(_FLOATS, [UnaryOpType.TYPECAST]), "cannot be fused"),
    triangle=(call(_FLOATS, ["tril"]), "cannot be fused"),
    fraction=(call(Input((2,), ops.int32), [(UnaryOpType.RELU_MAX, 0.5)]), "not a whole number"),
)
refuses(ops.clamp, ops.clip, unbounded=(call(_FLOATS), "both None"))
refuses(ops.round, decimals=(call(_FLOATS, decimals=99), "decimals is 99"))
refuses(ops.polygamma, order=(call(_FLOATS, -1), "k is -1"))
refuses(ops.bitwise_not, floats=(call(_FLOATS), "input_tensor has dtype bfloat16"))
refuses(ops.logical_not_, number=(call(1.0), "expected Tensor"))
