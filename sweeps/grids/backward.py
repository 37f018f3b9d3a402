"""Grids of backward ops."""

from collections.abc import Sequence
from typing import Any

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep
from ttnn_ops import DataType, GeluVariant
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.registry.gradient import GradientOp

Shape = tuple[int, ...]

_DATA = ["normal", "wide", "huge", "special", "between:-3:3"]
_FLOATS = [ops.bfloat16, ops.float32, ops.bfloat8_b]
_SHAPE = (3, 37)
_X = Input(_SHAPE)

#: For each pointwise op with more than tensors: the calls' other arguments, at least two sets.
_CLAMPS = [call(-1.0, 2.0), call(None, 0.5), call(3, -3), call(Input((37,)), Input((3, 1)))]
_GELUS = [call(), call(variant=GeluVariant.Tanh), call(approximate="tanh")]
_ALPHAS = [call(2.5), call(0), call(alpha=-1)]
_SETTINGS: dict[str, Sequence[Arguments]] = {
    **dict.fromkeys(("celu_bw", "elu_bw"), (call(), call(alpha=0.25), call(alpha=-2))),
    **dict.fromkeys(("hardshrink_bw", "softshrink_bw"), (call(), call(lambd=0), call(lambd=2))),
    **dict.fromkeys(("clamp_bw", "clip_bw"), _CLAMPS),
    **dict.fromkeys(("gelu_bw", "bias_gelu_bw"), _GELUS),
    **dict.fromkeys(("add_bw", "sub_bw", "addalpha_bw", "subalpha_bw"), _ALPHAS),
    **dict.fromkeys(("addcmul_bw", "addcdiv_bw"), _ALPHAS),
    "div_bw": [call(), call(rounding_mode="trunc"), call(rounding_mode="floor")],
    "div_no_nan_bw": [call(-2.5), call(0)],
    "hardtanh_bw": [call(), call(min=-2, max=0.5)],
    "leaky_relu_bw": [call(), call(negative_slope=-3)],
    "logiteps_bw": [call(), call(eps=0.25), call(eps=-1)],
    "polygamma_bw": [call(1), call(4)],
    "pow_bw": [call(2), call(0), call(-1.5)],
    "rdiv_bw": [call(2.5), call(0), call(-1, rounding_mode="floor")],
    "rpow_bw": [call(2), call(0), call(0.5)],
    "softplus_bw": [call(), call(beta=-2, threshold=1)],
    "threshold_bw": [call(0, 1), call(-1.5, 7)],
}


def _declare_pointwise(op: GradientOp[...]) -> None:
    count = sum(name.startswith("input_tensor") for name in op.parameters.positional)
    settings = _SETTINGS.get(op.name, [call()])

    def calling(*tensors: Any, setting: int = 0, **keywords: Any) -> Arguments:
        return call(*tensors, *settings[setting].args, **settings[setting].kwargs, **keywords)

    @sweep(op, dtype=_FLOATS, data=_DATA, setting=range(len(settings)))
    def values(dtype: DataType, data: str, setting: int) -> Arguments:
        return calling(Input(_SHAPE, dtype), *[Input(_SHAPE, dtype, data)] * count, setting=setting)

    @sweep(op, shape=[(), (0, 5), (33, 65), (2, 3, 17)], into=[False, True])
    def shapes(shape: Shape, into: bool) -> Arguments:
        target = Input(shape, ops.float32) if into else None
        return calling(Input(shape, data="special"), *[Input(shape)] * count, input_grad=target)

    refuses(
        op,
        grad=(calling(Input((3, 1)), *[_X] * count), "grad_tensor has shape (3, 1)"),
        integers=(calling(_X, *[Input(_SHAPE, ops.int32)] * count), "has dtype int32"),
        target=(calling(_X, *[_X] * count, input_grad=Input((2,))), "input_grad has shape (2,)"),
    )
    if count == 1:
        return

    @sweep(op, other=[_SHAPE, (3, 1), ()], required=[(1, 1), (0, 1), (1, 0)], into=[False, True])
    def broadcasts(other: Shape, required: tuple[int, int], into: bool) -> Arguments:
        flags = [*map(bool, required), True]
        operands = [_X, *[Input(other, ops.float32)] * (count - 1)]
        target = Input(other) if into else None
        return calling(_X, *operands, are_required_outputs=flags, other_grad=target)

    nothing = calling(_X, *[_X] * count, are_required_outputs=[False] * 3)
    refuses(op, nothing=(nothing, "at least one of them True"))


for _op in OPERATIONS.values():
    if isinstance(_op, GradientOp) and not _op.function.__module__.endswith(".backward"):
        _declare_pointwise(_op)


@sweep(
    *(ops.add_bw, ops.sub_bw, ops.mul_bw, ops.div_bw),
    *(ops.fmod_bw, ops.remainder_bw, ops.bias_gelu_bw),
    scalar=[0, -2.5, 1e30],
    data=_DATA,
)
def scalars(scalar: float, data: str) -> Arguments:
    return call(_X, Input(_SHAPE, data=data), scalar)


@sweep(ops.lerp_bw, weight=[0, 0.25, 1, -3.0])
def weights(weight: float) -> Arguments:
    return call(_X, _X, Input((37,)), weight)


@sweep(ops.where_bw, dtype=[ops.uint8, ops.int32, DataType.BOOL])
def conditions(dtype: DataType) -> Arguments:
    return call(_X, Input(_SHAPE, dtype, "below:2"), Input((37,)), Input(()))


@sweep(ops.assign_bw, data=axes.MOVED_DATA)
def source_alone(data: str) -> Arguments:
    return call(Input(_SHAPE, data=data), _X)


_COMPLEX: dict[str, list[Any]] = {"shape": [(), (0, 5), _SHAPE], "data": _DATA}


def _pair(shape: Shape, data: str = "normal") -> tuple[Input, Input]:
    return Input(shape, data=data), Input(shape, data=data)


@sweep(ops.real_bw, ops.imag_bw, ops.angle_bw, ops.abs_bw, **_COMPLEX)
def complex_to_real(shape: Shape, data: str) -> Arguments:
    return call(Input(shape), _pair(shape, data))


@sweep(ops.conj_bw, ops.polar_bw, ops.reciprocal_bw, **_COMPLEX)
def complex_to_complex(shape: Shape, data: str) -> Arguments:
    return call(_pair(shape), _pair(shape, data))


@sweep(ops.add_bw, ops.sub_bw, ops.mul_bw, ops.div_bw, **_COMPLEX)
def two_complex(shape: Shape, data: str) -> Arguments:
    return call(_pair(shape), _pair(shape, data), _pair(shape[1:], data))


refuses(
    *(ops.real_bw, ops.imag_bw, ops.angle_bw),
    grad=(call(Input((2,)), _pair(_SHAPE)), "grad_tensor has shape (2,)"),
)
refuses(ops.conj_bw, ops.polar_bw, real=(call(_X, _pair(_SHAPE)), "grad_tensor is a Tensor"))
refuses(ops.mul_bw, mixed=(call(_X, _X, _pair(_SHAPE)), "must all be complex"))
refuses(ops.clamp_bw, unbounded=(call(_X, _X), "at least one bound"))
refuses(ops.gelu_bw, approximate=(call(_X, _X, approximate="fast"), "approximate is 'fast'"))


@sweep(
    ops.concat_bw,
    dim=[0, -1],
    extra=[0, 33],
    required=[[True, True], [False, True]],
    into=[False, True],
    dtype=_FLOATS,
)
def joined(dim: int, extra: int, required: list[bool], into: bool, dtype: DataType) -> Arguments:
    other, whole = list(_SHAPE), list(_SHAPE)
    other[dim], whole[dim] = extra, _SHAPE[dim] + extra
    a, b = Input(_SHAPE, dtype), Input(other, dtype)
    targets = {"input_a_grad": a, "input_b_grad": b} if into else {}
    return call(Input(whole, dtype, "special"), a, b, dim, are_required_outputs=required, **targets)


@sweep(ops.repeat_bw, counts=[(1, 1), (2, 3), (0, 2), (4, 1, 2)], data=_DATA, into=[False, True])
def repeated(counts: Shape, data: str, into: bool) -> Arguments:
    whole = (*counts[:-2], counts[-2] * _SHAPE[0], counts[-1] * _SHAPE[1])
    tensor = Input(_SHAPE, ops.float32, data)
    return call(Input(whole, data=data), tensor, counts, input_grad=_X if into else None)


@sweep(
    ops.prod_bw,
    shape=[(), (0, 5), (2, 3, 17)],
    dim=[None, 0, -1],
    grad=["kept", "dropped", "whole"],
    data=["normal", "special", "between:-3:3"],
    into=[False, True],
)
def products(shape: Shape, dim: int | None, grad: str, data: str, into: bool) -> Arguments:
    reduced = range(len(shape)) if dim is None else [dim % max(1, len(shape))]
    sizes = {
        "kept": [1 if axis in reduced else size for axis, size in enumerate(shape)],
        "dropped": [size for axis, size in enumerate(shape) if axis not in reduced],
        "whole": list(shape),
    }
    tensor = Input(shape, data=data)
    return call(Input(sizes[grad]), tensor, dim=dim, input_grad=tensor if into else None)


@sweep(ops.embedding_bw, count=[0, 7, 700], rows=[1, 50], dtype=_FLOATS, data=_DATA)
def lookups(count: int, rows: int, dtype: DataType, data: str) -> Arguments:
    indices = Input((2, count), ops.uint32, f"below:{rows}")
    return call(indices, Input((rows, 17), dtype), Input((1, 1, 2 * count, 17), dtype, data))


refuses(ops.concat_bw, shapes=(call(_X, _X, Input((3, 2))), "cannot be joined along dim 0"))
refuses(ops.repeat_bw, counts=(call(_X, _X, [1]), "expected a count for each"))
refuses(ops.prod_bw, grad=(call(Input((2,)), _X, dim=0), "grad_tensor has shape (2,)"))
refuses(
    ops.embedding_bw,
    index=(call(Input((3,), ops.int32, "equal:3"), _X, _X), "out of range"),
    grad=(call(Input((2,), ops.int32, "equal:0"), _X, _X), "expected the rows of (2, 37)"),
)
