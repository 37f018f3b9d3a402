"""The catalogue of planted faults. Each is a right kernel with one mistake.

The debug decorator and the sweeps must catch all of them, and the manual tables them.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, call
from sweeps.inputs import make_arguments


class Fault(NamedTuple):
    name: str
    op: object
    #: A call on which the fault shows.
    example: Arguments
    kernel: Callable


FAULTS = []
ROWS = Input((64, 200))
ROWS32 = Input((64, 200), ops.float32)
PRODUCT = call(Input((32, 512)), Input((512, 48)))
PRODUCT32 = call(Input((32, 512), ops.float32), Input((512, 48), ops.float32))


def fault(name, op, example):
    """Plant a fault. The function gets the right kernel, then the call's arguments."""

    def plant(function):
        right = ops.get_golden_function(op)
        FAULTS.append(Fault(name, op, example, lambda *a, **k: function(right, *a, **k)))

    return plant


def spoil(name, op, example, change):
    fault(name, op, example)(lambda right, *a, **k: change(right(*a, **k).clone()))


def overwrite(subscript, value):
    def change(result):
        if result.numel():
            rows = result.contiguous().view(-1, result.shape[-1] if result.ndim else 1)
            rows[subscript] = value(rows[subscript]) if callable(value) else value
            return rows.view(result.shape)
        return result

    return change


def only_writing(subscript):
    def change(result):
        output = torch.empty(result.shape, dtype=result.dtype)
        if result.numel():
            width = result.shape[-1] if result.ndim else 1
            part = subscript(width)
            output.view(-1, width)[part] = result.reshape(-1, width)[part]
        return output

    return change


def truncated(values, bits=16):
    return (values.float().view(torch.int32) >> bits << bits).view(torch.float32)


def without(*names):
    return lambda right, *a, **k: right(*a, **{n: v for n, v in k.items() if n not in names})


spoil("result times 2", ops.gelu, call(ROWS), lambda y: 2 * y)
spoil("result times 1.02", ops.silu, call(ROWS), lambda y: 1.02 * y)
spoil("result times 1.00001 in float32", ops.exp, call(ROWS32), lambda y: 1.00001 * y)
spoil("100 times the result, plus 7", ops.tanh, call(ROWS), lambda y: 100 * y + 7)
spoil("offset of 0.01", ops.gelu, call(ROWS), lambda y: y + 0.01)
spoil("sign flipped", ops.tanh, call(ROWS), torch.neg)
spoil("all zeros on tiny data", ops.tanh, call(Input((64, 200), data="tiny")), torch.zeros_like)
spoil(
    "tail of each row skipped",
    ops.relu,
    call(ROWS),
    only_writing(lambda n: (..., slice(n // 16 * 16))),
)
spoil("last row never written", ops.exp, call(ROWS), only_writing(lambda n: slice(-1)))
spoil("one row of 8,192 zero", ops.tanh, call(Input((8192, 32))), overwrite(-1, 0))
spoil("one column doubled", ops.exp, call(ROWS), overwrite((..., -1), lambda y: 2 * y))
spoil("one element off by 10%", ops.exp, call(ROWS), overwrite((-1, -1), lambda y: 1.1 * y))
spoil("one NaN", ops.gelu, call(ROWS), overwrite((0, 0), torch.nan))
spoil("one infinity", ops.softmax, call(ROWS), overwrite((-1, 0), torch.inf))
spoil(
    "NaN turned into 0",
    ops.relu,
    call(Input((64, 200), data="special")),
    lambda y: y.masked_fill(y != y, 0),
)
spoil(
    "-0 turned into +0",
    ops.transpose,
    call(Input((64, 200), data="special"), 0, 1),
    lambda y: y + 0,
)
spoil(
    "output transposed",
    ops.matmul,
    call(Input((32, 64)), Input((64, 32))),
    lambda y: y.mT.reshape(y.shape) if y.ndim > 1 else y,
)
spoil(
    "float32 moved as bfloat16",
    ops.permute,
    call(ROWS32, (1, 0)),
    lambda y: y.bfloat16().to(y.dtype),
)
spoil(
    "integers through float32",
    ops.add,
    call(*[Input((64, 200), ops.int32, "wide")] * 2),
    lambda y: y.float().to(y.dtype),
)
spoil("wrong dtype returned", ops.exp, call(ROWS), torch.Tensor.double)
spoil("wrong shape returned", ops.sum, call(ROWS, -1, True), torch.squeeze)

fault("bias dropped", ops.linear, call(*PRODUCT.args, bias=Input((48,))))(
    lambda right, a, b, bias=None, **k: right(a, b, bias=None if bias is None else 0 * bias, **k)
)
fault("activation dropped", ops.linear, call(*PRODUCT.args, activation="relu"))(
    without("activation")
)
fault("groups dropped", ops.concat, call([ROWS, ROWS], 1, groups=2))(without("groups"))
fault("scalar dropped", ops.sum, call(ROWS, -1, scalar=0.5))(without("scalar"))
fault("residual dropped", ops.layer_norm, call(ROWS, residual_input_tensor=ROWS))(
    without("residual_input_tensor")
)
fault("wrong epsilon", ops.layer_norm, call(ROWS32, epsilon=1e-12))(
    lambda right, x, **k: right(x, **k | {"epsilon": 1e-3})
)
fault("relu for gelu on wide data", ops.gelu, call(Input((64, 200), data="wide")))(
    lambda right, x, **k: x.relu()
)
fault("tanh form for exact gelu", ops.gelu, call(ROWS32))(
    lambda right, x, **k: right(x, variant=ops.GeluVariant.Tanh)
)
fault("operands swapped", ops.subtract, call(ROWS, ROWS))(lambda right, a, b, **k: right(b, a, **k))
fault("softmax along the wrong dim", ops.softmax, call(ROWS, 0))(
    lambda right, x, dim=-1: right(x, -1)
)
fault("inputs joined in reverse", ops.concat, call([ROWS, ROWS]))(
    lambda right, tensors, *a, **k: right(tensors[::-1], *a, **k)
)
fault("index off by one", ops.embedding, call(Input((40,), ops.int32, "below:64"), ROWS))(
    lambda right, i, table: right(i, table.roll(1, -2))
)
fault("TF32 for float32", ops.matmul, PRODUCT32)(
    lambda right, a, b, **k: right(truncated(a, 13).to(a.dtype), truncated(b, 13).to(b.dtype), **k)
)


@fault("truncation for rounding", ops.exp, call(ROWS))
def _(right, x):
    return truncated(right(x.float())).bfloat16() if x.dtype == torch.bfloat16 else right(x)


@fault("input overwritten", ops.relu, call(ROWS))
def _(right, x):
    return x.copy_(right(x))


@fault("bfloat16 accumulation in a matmul", ops.matmul, PRODUCT)
def _(right, a, b, **options):
    if any(options.values()) or min(a.ndim, b.ndim) < 2 or not a.shape[-1]:
        return right(a, b, **options)
    parts = (right(x, y).bfloat16() for x, y in zip(a.split(8, -1), b.split(8, -2), strict=True))
    return sum(parts).to(a.dtype)


@fault("bfloat16 accumulation in a sum", ops.sum, call(Input((64, 200), data="large_mean"), -1))
def _(right, x, dim=None, keepdim=False, **options):
    if dim != -1 or not x.ndim or not x.numel() or not x.is_floating_point():
        return right(x, dim, keepdim, **options)
    return sum(right(part, dim, keepdim, **options).bfloat16() for part in x.split(1, -1)).to(
        x.dtype
    )


@fault("padding counted in a mean", ops.mean, call(ROWS, -1))
def _(right, x, dim=None, *args, **options):
    padded = torch.nn.functional.pad(x, (0, -x.shape[-1] % 32)) if dim == -1 and x.ndim else x
    return right(padded, dim, *args, **options)


@fault("softmax without the maximum", ops.softmax, call(Input((64, 200), data="large_mean")))
def _(right, x, dim=-1):
    weights = x.float().exp()
    return (weights / weights.sum(dim, keepdim=True)).to(x.dtype)


def _norm_with(variance):
    def kernel(right, x, epsilon=1e-12, **options):
        if any(value is not None for value in options.values()):
            return right(x, epsilon=epsilon, **options)
        rows = x.float()
        centred = rows - rows.mean(-1, keepdim=True)
        return (centred * (variance(rows) + epsilon).rsqrt()).to(x.dtype)

    return kernel


fault("unbiased variance", ops.layer_norm, call(ROWS32))(
    _norm_with(lambda x: x.var(-1, keepdim=True))
)
fault(
    "one-pass variance at a large mean",
    ops.layer_norm,
    call(Input((64, 200), ops.float32, "large_mean")),
)(_norm_with(lambda x: x.square().mean(-1, keepdim=True) - x.mean(-1, keepdim=True).square()))


def examine(planted, device):
    """Run a fault's example under the debug decorator, and return its record."""
    args, kwargs = make_arguments(planted.example, device, 0)
    checking = ops.enable_debug_decorator(on_mismatch="record", summary=False)
    with ops.use_candidate(planted.op, planted.kernel), checking as report:
        planted.op(*args, **kwargs)  # the planted call
    (record,) = report.records
    return record
