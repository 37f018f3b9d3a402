"""Pointwise ops, with torch's type promotion."""

import functools
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import ttnn_ops as ops
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.pytorch.lowerings.table import Site, as_number, aten, lowers
from ttnn_ops.pytorch.values import Value, cast, pointwise
from ttnn_ops.registry.plan import Decline

_OVERLOADS = ("default", "Tensor", "Scalar", "Tensor_Tensor", "Tensor_Scalar", "Scalar_Tensor")

#: Ops that have ATen's name, arguments and defaults here.
_ALIKE = """
    abs acos acosh asin asinh atan atan2 atanh bitwise_and bitwise_or bitwise_xor ceil celu cos
    cosh erf erfc exp exp2 expm1 floor hardsigmoid hardswish hardtanh hypot leaky_relu lerp log
    log10 log1p log2 maximum minimum mish neg reciprocal relu rsqrt sigmoid sign silu sin sinh
    softplus sqrt tan tanh trunc
"""
_COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]


def _overloads(name: str) -> list[Any]:
    packet = getattr(aten, name)
    found = [getattr(packet, each) for each in _OVERLOADS if each in packet.overloads()]
    # The others are TorchScript's functions of plain numbers.
    return [each for each in found if isinstance(each._schema.returns[0].type, torch.TensorType)]


def compute(op: Callable[..., Any], site: Site, *operands: Any, **keywords: Any) -> Value:
    """Apply an op in the result's dtype. Arithmetic on bools is done on integers."""
    dtype = DataType.INT32 if site.dtype is DataType.BOOL else site.dtype
    result: Value = cast(
        pointwise(op, *(cast(each, dtype) for each in operands), **keywords), site.dtype
    )
    return result


@functools.cache
def _common_dtype(*kinds: Any) -> DataType:
    samples = [
        torch.empty(each[1:], dtype=each[0]) if type(each) is tuple else each() for each in kinds
    ]
    dtype = torch.result_type(*samples)
    if dtype not in FROM_TORCH:
        raise Decline(f"it compares in {dtype}")
    return FROM_TORCH[dtype]


def _compare(op: Callable[..., Any], site: Site, *operands: Any) -> Value:
    kinds: list[Any] = [
        (each.dtype.torch_dtype, *[1][: each.rank]) if isinstance(each, Value) else type(each)
        for each in operands
    ]
    dtype = _common_dtype(*kinds)
    if dtype is DataType.UINT8 and any(type(each) is int and each >> 8 for each in operands):
        raise Decline("its number does not fit uint8")
    return pointwise(op, *(cast(each, dtype) for each in operands), dtype=DataType.BOOL)


def _logic(op: Callable[..., Any], site: Site, *operands: Any) -> Value:
    return pointwise(op, *operands, dtype=DataType.BOOL)


for _name in _ALIKE.split():
    lowers(*_overloads(_name))(partial(compute, getattr(ops, _name)))
for _name in _COMPARISONS:
    lowers(*_overloads(_name))(partial(_compare, getattr(ops, _name)))
for _name in ("logical_and", "logical_or", "logical_xor"):
    lowers(*_overloads(_name))(partial(_logic, getattr(ops, _name)))
lowers(*_overloads("mul"))(partial(compute, ops.multiply))


@lowers(*_overloads("add"))
def add(site: Site, a: Any, b: Any, alpha: Any = 1) -> Value:
    return compute(ops.add, site, a, b if alpha == 1 else _scaled(site, b, alpha))


@lowers(*_overloads("sub"))
def subtract(site: Site, a: Any, b: Any, alpha: Any = 1) -> Value:
    return compute(ops.subtract, site, a, b if alpha == 1 else _scaled(site, b, alpha))


def _scaled(site: Site, operand: Any, factor: Any) -> Any:
    if isinstance(operand, Value):
        return compute(ops.multiply, site, operand, factor)
    return operand * factor


def _check_divisor(site: Site, divisor: Any) -> None:
    if not site.dtype.is_float and (isinstance(divisor, Value) or not divisor):
        raise Decline("torch raises if an integer divisor is zero, and our op does not")


@lowers(*_overloads("div"), aten.div.Tensor_mode, aten.div.Scalar_mode)
def divide(site: Site, a: Any, b: Any, rounding_mode: str | None = None) -> Value:
    _check_divisor(site, b)
    if rounding_mode and site.dtype.is_float:
        raise Decline("torch rounds a float quotient in its own way")
    return compute(ops.div, site, a, b, rounding_mode=rounding_mode)


def _rest(op: Callable[..., Any], site: Site, a: Any, b: Any) -> Value:
    _check_divisor(site, b)
    return compute(op, site, a, b)


lowers(*_overloads("remainder"))(partial(_rest, ops.remainder))
lowers(*_overloads("fmod"))(partial(_rest, ops.fmod))


@lowers(*_overloads("pow"))
def power(site: Site, base: Any, exponent: Any) -> Value:
    if site.dtype.is_float and not isinstance(exponent, Value) and exponent in (2, 0.5, -0.5):
        return compute({2: ops.square, 0.5: ops.sqrt, -0.5: ops.rsqrt}[exponent], site, base)
    if not site.dtype.is_float and not isinstance(exponent, Value) and exponent < 0:
        raise Decline("torch refuses a negative power of integers")
    return compute(ops.pow, site, base, exponent)


@lowers(aten.gelu.default)
def gelu(site: Site, x: Value, approximate: str = "none") -> Value:
    variant = ops.GeluVariant.Tanh if approximate == "tanh" else ops.GeluVariant.Accurate
    return compute(ops.gelu, site, x, variant=variant)


@lowers(aten.elu.default)
def elu(site: Site, x: Value, alpha: Any = 1, scale: Any = 1, input_scale: Any = 1) -> Value:
    if input_scale != 1:
        raise Decline("it scales its input")
    return (
        compute(ops.elu, site, x, alpha) if scale == 1 else compute(ops.selu, site, x, scale, alpha)
    )


@lowers(aten.round.default)
def nearest(site: Site, x: Value) -> Value:
    return compute(ops.round, site, x)


@lowers(aten.clamp.default, aten.clamp.Tensor)
def clamp(site: Site, x: Value, low: Any = None, high: Any = None) -> Value:
    x = x if low is None else compute(ops.maximum, site, x, low)
    return x if high is None else compute(ops.minimum, site, x, high)


@lowers(aten.logical_not.default)
def logical_not(site: Site, x: Value) -> Value:
    return pointwise(ops.eq, x, 0, dtype=DataType.BOOL)


@lowers(aten.bitwise_not.default)
def bitwise_not(site: Site, x: Value) -> Value:
    return logical_not(site, x) if x.dtype is DataType.BOOL else pointwise(ops.bitwise_not, x)


@lowers(aten.isnan.default)
def isnan(site: Site, x: Value) -> Value:
    return pointwise(ops.ne, x, x, dtype=DataType.BOOL)


@lowers(aten.where.self)
def where(site: Site, condition: Value, a: Value, b: Value) -> Value:
    return pointwise(ops.where, condition, cast(a, site.dtype), cast(b, site.dtype))


@lowers(aten.masked_fill.Scalar)
def masked_fill(site: Site, x: Value, mask: Value, number: Any) -> Value:
    return pointwise(ops.where, mask, as_number(number, site.dtype), x)


@lowers(aten._to_copy.default)
def convert(site: Site, x: Value, **placement: Any) -> Any:
    return cast(x, site.dtype)


@lowers(aten.copy.default)
def copy(site: Site, target: Value, source: Value, non_blocking: bool = False) -> Any:
    source = source.reshape(source.shape[max(0, source.rank - target.rank) :])
    return cast(source, site.dtype).expand(target.shape)
