"""Grids of matrix products."""

from functools import partial
from types import SimpleNamespace

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import DataType

Shape = tuple[int, ...]
_BOTH = (ops.matmul, ops.linear)
_SIZES = [
    *((rows, 34, 65) for rows in (1, 2, 3, 4, 5, 6, 7, 13, 191, 193, 400)),
    *((7, inner, 33) for inner in (0, 1, 2, 3, 33, 511, 513, 1024, 1026, 2500)),
    *((7, 16, columns) for columns in (0, *axes.WIDTHS)),
    *((0, 4, 4), (128, 384, 200)),
]
_BATCHES = [
    *(((5,), (5,)), ((6,), (6, 3)), ((3, 6), (6,)), ((2, 3, 4), (4,)), ((4,), (2, 4, 3))),
    *(((2, 3, 7, 8), (8, 9)), ((7, 8), (2, 3, 8, 9)), ((2, 1, 7, 8), (1, 3, 8, 9))),
    *(((7, 8), (1, 1, 8, 9)), ((0, 7, 8), (1, 8, 9)), ((2, 12, 33, 32), (2, 12, 32, 33))),
]


@sweep(*_BOTH, sizes=_SIZES, batch=[(), (2,)], dtype=axes.PLAIN_FLOATS)
def sizes(sizes: Shape, batch: Shape, dtype: DataType) -> Arguments:
    return call(Input((*batch, *sizes[:2]), dtype), Input((*batch, *sizes[1:]), dtype))


@sweep(
    *_BOTH,
    shapes=_BATCHES,
    transpose_a=[False, True],
    transpose_b=[False, True],
    dtype=axes.PLAIN_FLOATS,
)
def batches(
    shapes: tuple[Shape, Shape], transpose_a: bool, transpose_b: bool, dtype: DataType
) -> Arguments | None:
    operands = []
    for shape, transposed in zip(shapes, (transpose_a, transpose_b), strict=True):
        if transposed and len(shape) < 2:
            return None
        operands.append(Input((*shape[:-2], *shape[:-3:-1]) if transposed else shape, dtype))
    return call(*operands, transpose_a=transpose_a, transpose_b=transpose_b)


@sweep(
    *_BOTH,
    data=axes.DATA,
    other=["normal", "constant", "huge"],
    inner=[40, 1500],
    dtype=axes.PLAIN_FLOATS,
)
def values(data: str, other: str, inner: int, dtype: DataType) -> Arguments:
    return call(Input((13, inner), dtype, data), Input((inner, 70), dtype, other))


@sweep(*_BOTH, a=axes.FLOATS, b=axes.FLOATS, dtype=[None, ops.float32, ops.bfloat8_b])
def dtypes(a: DataType, b: DataType, dtype: DataType | None) -> Arguments:
    return call(Input((13, 48), a), Input((48, 70), b), dtype=dtype)


@sweep(*_BOTH, activation=axes.ACTIVATIONS, dtype=axes.PLAIN_FLOATS, in_config=[False, True])
def activations(activation: str | None, dtype: DataType, in_config: bool) -> Arguments:
    a, b = Input((13, 8), dtype), Input((8, 70), dtype)
    if in_config:
        return call(a, b, program_config=SimpleNamespace(fused_activation=activation))
    return call(a, b, activation=activation)


@sweep(
    ops.linear,
    bias=[(70,), (1, 70), (1, 1, 1, 70), (13, 70), (2, 1, 70), (13, 1), (), (1, 1, 32, 70)],
    activation=[None, "gelu"],
    dtype=[*axes.PLAIN_FLOATS, ops.bfloat8_b],
)
def biases(bias: Shape, activation: str | None, dtype: DataType) -> Arguments:
    a, b = Input((2, 13, 8), dtype), Input((8, 70), dtype)
    return call(a, b, bias=Input(bias, dtype), activation=activation)


refuses(
    *_BOTH,
    inner=(call(Input((2, 3)), Input((4, 5))), "the inner sizes 3 and 4 differ"),
    batch=(call(Input((2, 2, 3)), Input((3, 3, 5))), "leading dimensions do not broadcast"),
    rank_0=(call(Input(()), Input((1,))), "expected rank 1 or more"),
    integers=(call(Input((2, 2)), Input((2, 2), ops.int32)), "input_tensor_b has dtype int32"),
    activation=(call(Input((2, 2)), Input((2, 2)), activation="gleu"), "'gleu'"),
)
refuses(
    ops.linear, bias=(call(Input((2, 3)), Input((3, 4)), bias=Input((3,))), "bias has shape (3,)")
)


@timed(ops.matmul, torch.matmul, kind=["square", "batched"])
def products(shape: Shape, dtype: DataType, kind: str) -> Arguments:
    rows, columns = shape
    if kind == "batched":
        return call(Input((8, rows // 8, 64), dtype), Input((8, 64, columns), dtype))
    inner = min(columns, 1024)
    return call(Input((min(rows, 1024), inner), dtype), Input((inner, inner), dtype))


@Staged
def _eager_linear(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor
) -> partial[torch.Tensor]:
    # As nn.Linear holds its weight.
    return partial(torch.nn.functional.linear, x, weight.T.contiguous(), bias)


@timed(ops.linear, _eager_linear, tokens=[1, 128])
def layer(shape: Shape, dtype: DataType, tokens: int) -> Arguments:
    x = Input((min(tokens, shape[0]), shape[0]), dtype)
    return call(x, Input(shape, dtype), bias=Input(shape[-1:], dtype))


@sweep(
    ops.addmm,
    added=[(13, 70), (70,), (13, 1), ()],
    alpha=[1.0, -0.5, 0.0],
    beta=[1.0, 1.5, 0.0],
    dtype=[*axes.PLAIN_FLOATS, ops.bfloat8_b],
)
def factors(added: Shape, alpha: float, beta: float, dtype: DataType) -> Arguments:
    c = Input(added, dtype, "normal" if beta or dtype.is_block else "special")
    return call(c, Input((13, 34), dtype), Input((34, 70), dtype), alpha=alpha, beta=beta)


@sweep(ops.addmm, data=axes.DATA, inner=[0, 33, 1500], activation=[None, "gelu"])
def addends(data: str, inner: int, activation: str | None) -> Arguments:
    c, a = Input((7, 9), ops.float32, data), Input((7, inner), ops.float32, data)
    config = SimpleNamespace(fused_activation=activation)
    return call(c, a, Input((inner, 9), ops.float32), alpha=0.3, beta=-2, program_config=config)


refuses(
    ops.addmm,
    added=(call(Input((3, 4)), Input((1, 2)), Input((2, 4))), "input_tensor has shape (3, 4)"),
    inner=(call(Input((1,)), Input((2, 3)), Input((4, 5))), "the inner sizes 3 and 4 differ"),
)


@timed(ops.addmm, torch.addmm)
def added_product(shape: Shape, dtype: DataType) -> Arguments:
    rows, inner = (min(size, 1024) for size in shape)
    return call(*(Input((height, inner), dtype) for height in (rows, rows, inner)))


@sweep(
    ops.matmul_batched_weights,
    columns=[(70,), (1, 33, 0, 64)],
    transposed=[False, True],
    fused=[None, "activation", "program_config"],
    dtype=[*axes.PLAIN_FLOATS, ops.bfloat8_b],
)
def weights(columns: Shape, transposed: bool, fused: str | None, dtype: DataType) -> Arguments:
    step = -1 if transposed else 1
    return call(
        Input((13, 34)[::step], dtype),
        [Input((34, count)[::step], dtype) for count in columns],
        transpose_a=transposed,
        transpose_b=transposed,
        activation="silu" if fused == "activation" else None,
        program_config=SimpleNamespace(fused_activation="relu")
        if fused == "program_config"
        else None,
    )


refuses(
    ops.matmul_batched_weights,
    empty=(call(Input((2, 3)), []), "input_tensors_b is empty"),
    inner=(call(Input((2, 3)), [Input((3, 1)), Input((4, 5))]), "input_tensors_b[1] has shape"),
)


@timed(ops.matmul_batched_weights, lambda a, weights: [a @ b for b in weights])
def projections(shape: Shape, dtype: DataType) -> Arguments:
    rows, inner = (min(size, 1024) for size in shape)
    return call(Input((rows, inner), dtype), [Input((inner, inner), dtype)] * 3)
