"""Products, attention, norms, convolutions and pools.

Images come out with their channels last, which is how the next layer takes them.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch

import ttnn_ops as ops
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.pytorch.lowerings.reduction import reduce
from ttnn_ops.pytorch.lowerings.table import Site, aten, lowers
from ttnn_ops.pytorch.values import Constant, Value, cast, pointwise
from ttnn_ops.registry.plan import Decline

Sizes = Sequence[int]

_CHANNELS_LAST = (0, 2, 3, 1)
_WIDE = DataType.FLOAT32


def _optional(value: Value | None) -> Tensor | None:
    return None if value is None else value.dense((value.volume,))


def _converts(site: Site, weight: Value) -> bool:
    return isinstance(weight.base, Constant) and site.weight_dtype not in (None, weight.dtype)


def _is_transposed(matrix: Value) -> bool:
    return not matrix.in_order and matrix.transpose(-1, -2).in_order


def _right_operand(site: Site, b: Value) -> tuple[Tensor, bool]:
    """Return a matrix as it lies, and whether that is its transpose. Blocks run along its rows."""
    if _converts(site, b):
        return b.dense(dtype=site.weight_dtype), False
    flipped = _is_transposed(b)
    return (b.transpose(-1, -2) if flipped else b).dense(), flipped


def _linear(site: Site, a: Value, b: Value, bias: Value | None = None, **typed: Any) -> Value:
    weight, flipped = _right_operand(site, b)
    result = ops.linear(a.rows(), weight, bias=_optional(bias), transpose_b=flipped, **typed)
    return Value.of(result, (a.shape[0], b.shape[1]))


@lowers(aten.mm.default)
def mm(site: Site, a: Value, b: Value) -> Value:
    return _linear(site, a, b)


@lowers(aten.addmm.default)
def addmm(site: Site, c: Value, a: Value, b: Value, beta: Any = 1, alpha: Any = 1) -> Any:
    if alpha == beta == 1 and c.shape == b.shape[1:]:
        return _linear(site, a, b, c)
    if not site.dtype.is_float:
        raise Decline("it multiplies integers")
    result = pointwise(ops.multiply, _linear(site, a, b, dtype=_WIDE), alpha)
    return cast(pointwise(ops.addalpha, result, c, beta) if beta else result, site.dtype)


@lowers(aten.bmm.default)
def bmm(site: Site, a: Value, b: Value) -> Value:
    right, flipped = _right_operand(site, b.compact([0]))
    return Value.of(ops.matmul(a.dense(), right, transpose_b=flipped))


@lowers(aten._scaled_dot_product_flash_attention_for_cpu.default)
def attention(
    site: Site,
    query: Value,
    key: Value,
    value: Value,
    dropout: float = 0.0,
    is_causal: bool = False,
    attn_mask: Value | None = None,
    scale: float | None = None,
) -> list[Value]:
    if dropout or site.extras:
        raise Decline("it is part of a forward pass that keeps what gradients need")
    result = ops.transformer.scaled_dot_product_attention(
        query.dense(),
        key.dense(),
        value.dense(),
        attn_mask=None if attn_mask is None else attn_mask.compact().dense(),
        is_causal=is_causal,
        scale=scale,
        output_concat_heads=True,
    )
    return [Value.of(result, (*query.shape[:3], value.shape[3]), (0, 2, 1, 3))]


def rotated(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    """Apply a rotary position embedding, for which ATen has no op."""
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


@lowers(rotated)
def rotary(site: Site, x: Value, cos: Value, sin: Value) -> Value:
    return Value.of(ops.experimental.rotary_embedding(x.dense(), cos.dense(), sin.dense()))


def _merged(x: Value, dims: int) -> Value:
    """Join the last dimensions into one."""
    return x.reshape((*x.shape[: x.rank - dims], math.prod(x.shape[x.rank - dims :])))


def _statistics(site: Site, x: Value, dims: Sizes, keepdim: bool, epsilon: float) -> list[Value]:
    """Return the mean and the reciprocal deviation, which a norm's gradient needs."""
    wide = cast(x, _WIDE)
    variance = reduce(ops.var, wide, dims, keepdim, correction=False)
    factor = pointwise(ops.rsqrt, pointwise(ops.add, variance, epsilon))
    mean = reduce(ops.mean, wide, dims, keepdim)
    return [cast(each, site.extras or _WIDE) for each in (mean, factor)]


@lowers(aten.native_layer_norm.default)
def layer_norm(
    site: Site, x: Value, sizes: Sizes, weight: Value | None, bias: Value | None, epsilon: float
) -> list[Value]:
    rows = _merged(x, len(sizes)).rows()
    result = ops.layer_norm(rows, epsilon=epsilon, weight=_optional(weight), bias=_optional(bias))
    extras = _statistics(site, x, range(-len(sizes), 0), True, epsilon) if site.extras else []
    return [Value.of(result, x.shape), *extras]


@lowers(aten.native_group_norm.default)
def group_norm(
    site: Site,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    batch: int,
    channels: int,
    pixels: int,
    groups: int,
    epsilon: float,
) -> list[Value]:
    order = (0, *range(2, x.rank), 1)
    result = ops.group_norm(
        x.permute(order).dense((batch, 1, pixels, channels)),
        num_groups=groups,
        epsilon=epsilon,
        weight=_optional(weight),
        bias=_optional(bias),
    )
    if not site.extras:
        return [Value.of(result, x.shape, order)]
    grouped = x.reshape((batch, groups, channels // groups * pixels))
    return [Value.of(result, x.shape, order), *_statistics(site, grouped, [2], False, epsilon)]


@lowers(aten.rms_norm.default)
def rms_norm(site: Site, x: Value, sizes: Sizes, weight: Value | None, epsilon: float) -> Value:
    rows = _merged(x, len(sizes)).rows()
    return Value.of(ops.rms_norm(rows, epsilon=epsilon, weight=_optional(weight)), x.shape)


@lowers(aten._native_batch_norm_legit_no_training.default)
def batch_norm(
    site: Site,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    mean: Value,
    variance: Value,
    momentum: float,
    epsilon: float,
) -> list[Value]:
    def per_channel(value: Value) -> Any:
        return cast(value, _WIDE).reshape((value.volume, *[1] * (x.rank - 2)))

    factor = pointwise(ops.rsqrt, pointwise(ops.add, per_channel(variance), epsilon))
    factor = factor if weight is None else pointwise(ops.multiply, factor, per_channel(weight))
    result = pointwise(ops.subtract, x, per_channel(mean), dtype=_WIDE)
    shift = 0 if bias is None else per_channel(bias)
    result = pointwise(ops.mac, result, factor, shift, dtype=site.dtype)
    return [result, *(site.filled((0,), 0, site.extras) for _ in range(2 * bool(site.extras)))]


def _pixels(x: Value) -> Tensor:
    batch, channels, height, width = x.shape
    return x.permute(_CHANNELS_LAST).dense((1, 1, batch * height * width, channels))


def _pair(sizes: Sizes, first: int | None = None) -> tuple[int, int]:
    """Return a height and width. A single size is for both, unless `first` gives the height."""
    return sizes[0] if first is None else first, sizes[-1]


@lowers(aten.convolution.default)
def convolution(
    site: Site,
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    transposed: bool,
    output_padding: Sizes,
    groups: int,
) -> Value:
    if x.rank > 4:
        raise Decline("it has three spatial dimensions")
    is_line = x.rank == 3
    if is_line:
        x, weight = (each.reshape((*each.shape[:2], 1, each.shape[2])) for each in (x, weight))
    one, zero = (1, 0) if is_line else (None, None)
    outputs = weight.shape[1] * groups if transposed else weight.shape[0]
    if _converts(site, weight) and not transposed:
        matrix = (weight.volume // outputs, outputs)
        taps = weight.permute((2, 3, 1, 0)).dense(matrix, site.weight_dtype)
    else:
        taps = weight.dense()
    steps, margins, gaps = _pair(stride, one), _pair(padding, zero), _pair(dilation, one)
    extras = _pair(output_padding, zero)
    convolve: Any = ops.conv_transpose2d if transposed else ops.conv2d
    result = convolve(
        input_tensor=_pixels(x),
        weight_tensor=taps,
        bias_tensor=_optional(bias),
        in_channels=x.shape[1],
        out_channels=outputs,
        batch_size=x.shape[0],
        input_height=x.shape[2],
        input_width=x.shape[3],
        kernel_size=weight.shape[2:],
        stride=steps,
        padding=margins,
        dilation=gaps,
        groups=groups,
        conv_config=ops.Conv2dConfig(output_layout=ops.ROW_MAJOR_LAYOUT),
        **({"output_padding": extras} if transposed else {}),
    )
    sizes = []
    for axis, size in enumerate(x.shape[2:]):
        reach = gaps[axis] * (weight.shape[2 + axis] - 1) - 2 * margins[axis]
        grown = (size - 1) * steps[axis] + reach + extras[axis]
        sizes.append(1 + (grown if transposed else (size - 1 - reach) // steps[axis]))
    image = Value.of(result, (x.shape[0], outputs, *sizes), _CHANNELS_LAST)
    return image.reshape((x.shape[0], outputs, sizes[1])) if is_line else image


def _pool(op: Any, x: Value, sizes: Sizes, *args: Any) -> Value:
    batch, channels, height, width = (1, *x.shape)[-4:]
    pixels = _pixels(x.reshape((batch, channels, height, width)))
    result = op(pixels, batch, height, width, channels, *args)
    image = Value.of(result, (batch, channels, *sizes), _CHANNELS_LAST)
    return image.reshape((*x.shape[:-2], *sizes))


def _windowed(
    op: Any, x: Value, window: Sequence[Sizes], dilation: Sizes, ceil_mode: bool, *args: Any
) -> Value:
    kernel, stride, padding = map(_pair, window)
    axes = zip(x.shape[-2:], kernel, padding, stride, _pair(dilation), strict=True)
    sizes = [torch._meta_registrations.pooling_output_shape(*axis, ceil_mode) for axis in axes]
    return _pool(op, x, sizes, kernel, stride, padding, *args)


@lowers(aten.max_pool2d_with_indices.default)
def max_pool(
    site: Site,
    x: Value,
    kernel: Sizes,
    stride: Sizes = (),
    padding: Sizes = (0,),
    dilation: Sizes = (1,),
    ceil_mode: bool = False,
) -> list[Value]:
    if site.extras:
        raise Decline("its indices are used")
    window = (kernel, stride or kernel, padding)
    return [_windowed(ops.max_pool2d, x, window, dilation, ceil_mode, _pair(dilation), ceil_mode)]


@lowers(aten.avg_pool2d.default)
def average_pool(
    site: Site,
    x: Value,
    kernel: Sizes,
    stride: Sizes = (),
    padding: Sizes = (0,),
    ceil_mode: bool = False,
    *divisor: Any,
) -> Value:
    window = (kernel, stride or kernel, padding)
    return _windowed(ops.avg_pool2d, x, window, (1,), ceil_mode, ceil_mode, *divisor)


@lowers(aten._adaptive_avg_pool2d.default)
def adaptive_pool(site: Site, x: Value, sizes: Sizes) -> Value:
    return _pool(ops.adaptive_avg_pool2d, x, sizes, list(sizes))
