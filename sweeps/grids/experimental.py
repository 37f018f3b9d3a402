"""Grids of the experimental products, sums and conversions."""

import torch

from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, bfloat8_b, bfloat16, experimental, float32, int32, uint16, uint32
from ttnn_ops.registry.ops.experimental import plus_one

Shape = tuple[int, ...]
_FLOATS = [bfloat16, float32, bfloat8_b]
_PRODUCTS = experimental.group_attn_matmul, experimental.attn_matmul


@sweep(
    plus_one,
    shape=[(), (0,), (37,), (2, 3, 33), (257, 257)],
    data=["normal", "wide", "between:2147483645:2147483647"],
    dtype=[int32, uint32],
    skip=[False, True],
)
def counters(shape: Shape, data: str, dtype: DataType, skip: bool) -> Arguments:
    return call(Input(shape, dtype, data), skip_negative_entries=skip)


@sweep(experimental.typecast, source=[*_FLOATS, int32], target=[*_FLOATS, int32, uint16])
def conversions(source: DataType, target: DataType) -> Arguments:
    return call(Input((3, 37), source, "wide"), target)


@sweep(experimental.fast_reduce_nc, dims=[[0], [1], [0, 1], [-1]], data=axes.DATA, dtype=_FLOATS)
def sums(dims: list[int], data: str, dtype: DataType) -> Arguments:
    return call(Input((3, 8, 5, 33), dtype, data), dims=dims)


@sweep(
    experimental.minimal_matmul,
    sizes=[(1, 1, 1), (33, 64, 65), (7, 513, 17)],
    bias=[False, True],
    activation=[None, "gelu"],
    dtype=_FLOATS,
)
def layers(sizes: Shape, bias: bool, activation: str | None, dtype: DataType) -> Arguments:
    return call(
        *(Input((2, *sizes[:2]), dtype), Input(sizes[1:], dtype)),
        bias_tensor=Input((1, sizes[2]), dtype) if bias else None,
        fused_activation=activation,
    )


@sweep(
    *_PRODUCTS,
    heads=[(1, 1), (6, 2), (5, 1)],
    sizes=[(0, 3), (3, 0), (1, 1), (64, 33), (1100, 65)],
    dtype=_FLOATS,
    result=[None, float32],
)
def users(heads: Shape, sizes: Shape, dtype: DataType, result: DataType | None) -> Arguments:
    a, b = Input((1, heads[0], 3, sizes[0]), dtype), Input((3, heads[1], *sizes), dtype)
    return call(a, b, dtype=result)


@sweep(*_PRODUCTS, data=axes.DATA, dtype=axes.PLAIN_FLOATS)
def user_values(data: str, dtype: DataType) -> Arguments:
    return call(Input((1, 4, 3, 200), dtype, data), Input((3, 2, 200, 9), dtype, data))


@sweep(
    experimental.repeat_and_interleave_eltwise_mul,
    widths=[(32, 3), (96, 3), (32, 5120), (32, 163840)],
    dtype=_FLOATS,
)
def states(widths: Shape, dtype: DataType) -> Arguments:
    return call(*(Input((1, 1, 2, width), dtype, "wide") for width in widths))


_ROWS = Input((1, 3, 2, 4))
refuses(plus_one, floats=(call(_ROWS), "input_tensor has dtype bfloat16"))
refuses(experimental.typecast, name=(call(_ROWS, "float32"), "expected DataType"))
refuses(experimental.fast_reduce_nc, none=(call(_ROWS), "dims is empty"))
refuses(experimental.minimal_matmul, inner=(call(_ROWS, _ROWS), "inner sizes 4 and 2 differ"))
refuses(
    *_PRODUCTS,
    users=(call(_ROWS, Input((3, 1, 4, 5))), "expected (2, kv heads, 4, columns)"),
    heads=(call(_ROWS, Input((2, 2, 4, 5))), "expected a multiple of 2"),
)
refuses(experimental.repeat_and_interleave_eltwise_mul, width=(call(_ROWS, _ROWS), "32 or 128"))


@timed(plus_one, lambda x: x.add_(1), dtype=[int32])
def positions(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, int32))


@timed(experimental.typecast, lambda x, dtype: x.to(dtype.torch_dtype))
def other_float(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), float32 if dtype is bfloat16 else bfloat16)


@timed(experimental.fast_reduce_nc)
def partial_sums(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((1, 8, shape[0] // 8, shape[1]), dtype), dims=[1])


@timed(experimental.minimal_matmul, torch.matmul)
def square_weight(shape: Shape, dtype: DataType) -> Arguments:
    rows, inner = (min(size, 1024) for size in shape)
    return call(Input((rows, inner), dtype), Input((inner, inner), dtype))


def user_scores(shape: Shape, dtype: DataType) -> Arguments:
    return call(
        Input((1, 4, 8, shape[0] // 8), dtype), Input((8, 1, shape[0] // 8, shape[1]), dtype)
    )


for _op in _PRODUCTS:
    timed(_op)(user_scores)
