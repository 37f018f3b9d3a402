"""Grids of softmax and norms."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_SHAPES = [
    *axes.SHAPES,
    *axes.EMPTY_SHAPES,
    *axes.LARGE_SHAPES,
    *((3, width) for width in axes.WIDTHS),
    (2, 32769),
]
_NORMS = (ops.layer_norm, ops.rms_norm)
_MASKED = (ops.scale_mask_softmax, ops.scale_mask_softmax_in_place)
_CAUSAL = ops.scale_causal_mask_hw_dims_softmax_in_place


@sweep(ops.softmax, shape=_SHAPES, dim=[-1, 0, 1], dtype=axes.PLAIN_FLOATS)
def softmax_shapes(shape: Shape, dim: int, dtype: DataType) -> Arguments | None:
    return call(Input(shape, dtype), dim) if dim < max(1, len(shape)) else None


@sweep(ops.softmax, shape=[(9, 10), (35, 600)], dim=[-1, 0], data=axes.DATA, dtype=axes.FLOATS)
def softmax_values(shape: Shape, dim: int, data: str, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, data), dim=dim)


@sweep(ops.softmax_in_place, shape=[(37,), (0, 5), (33, 65)], dim=[-1, 0], dtype=axes.FLOATS)
def replaced(shape: Shape, dim: int, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype, "masked"), dim)


@sweep(*_MASKED, _CAUSAL, shape=_SHAPES)
def masked_shapes(shape: Shape) -> Arguments:
    return call(Input(shape), 0.7, Input(shape[-1:]))


@sweep(
    *_MASKED,
    _CAUSAL,
    scale=[None, -0.125],
    mask=[None, (2, 1, 1, 64), (6, 64), (1, 3, 6, 64), (2, 3, 1, 64), (2, 1, 2, 32)],
    dtypes=[(ops.bfloat16, ops.bfloat16), (ops.float32, ops.bfloat8_b)],
)
def masks(scale: float | None, mask: Shape | None, dtypes: tuple[DataType, DataType]) -> Arguments:
    return call(Input((2, 3, 6, 64), dtypes[0]), scale, mask and Input(mask, dtypes[1]))


@sweep(*_MASKED, height=[32, 96], causal=[False, True])
def shorter_masks(height: int, causal: bool) -> Arguments:
    return call(Input((2, 2, height, 40)), 2.0, Input((2, 1, 32, 40)), is_causal_mask=causal)


@sweep(*_MASKED, _CAUSAL, data=axes.DATA, mask=["masked", "special"], dtype=axes.PLAIN_FLOATS)
def masked_values(data: str, mask: str, dtype: DataType) -> Arguments:
    return call(Input((2, 9, 70), dtype, data), 0.3, Input((9, 70), dtype, mask))


refuses(
    *_MASKED,
    _CAUSAL,
    width=(call(Input((2, 3)), 1.0, Input((2, 4))), "mask has shape (2, 4)"),
    height=(call(Input((4, 3)), 1.0, Input((3, 3))), "mask has shape (3, 3)"),
    batch=(call(Input((1, 2, 3)), 1.0, Input((2, 2, 3))), "mask has shape (2, 2, 3)"),
    integers=(call(Input((2,)), 1.0, Input((2,), ops.int32)), "mask has dtype int32"),
)
refuses(
    ops.softmax,
    ops.softmax_in_place,
    dim=(call(Input((2, 3)), -3), "dim is -3"),
    integers=(call(Input((2,), ops.int32)), "input_tensor has dtype int32"),
)


@sweep(*_NORMS, shape=_SHAPES[1:], dtype=axes.PLAIN_FLOATS)
def norm_shapes(shape: Shape, dtype: DataType) -> Arguments:
    row = Input(shape[-1:], dtype)
    return call(Input(shape, dtype), epsilon=1e-5, weight=row, bias=row)


@sweep(*_NORMS, width=[10, 768], data=axes.DATA, epsilon=[1e-12, 1e-5, 0.5], dtype=axes.FLOATS)
def norm_values(width: int, data: str, epsilon: float, dtype: DataType) -> Arguments:
    return call(Input((9, width), dtype, data), epsilon=epsilon)


@sweep(
    *_NORMS,
    weight=[None, (1, 96), (1, 1, 3, 32)],
    bias=[None, (96,)],
    residual=[False, True],
    dtypes=[(ops.bfloat16, ops.bfloat16), (ops.float32, ops.bfloat8_b)],
)
def norm_options(
    weight: Shape | None, bias: Shape | None, residual: bool, dtypes: tuple[DataType, DataType]
) -> Arguments:
    rows = Input((2, 5, 96), dtypes[0])
    return call(
        rows,
        weight=weight and Input(weight, dtypes[1]),
        bias=bias and Input(bias, dtypes[1]),
        residual_input_tensor=rows if residual else None,
    )


refuses(
    *_NORMS,
    rank_0=(call(Input(())), "rank 0"),
    weight=(call(Input((2, 3)), weight=Input((2,))), "weight has shape (2,); expected (3,)"),
    bias=(call(Input((2, 4)), bias=Input((2, 2))), "bias has shape (2, 2)"),
    residual=(call(Input((2, 3)), residual_input_tensor=Input((3,))), "residual_input_tensor has"),
    epsilon=(call(Input((2, 3)), epsilon=-1.0), "epsilon is -1.0"),
    integers=(call(Input((2,), ops.int32)), "input_tensor has dtype int32"),
)


@timed(ops.softmax_in_place, lambda x, dim: torch.softmax(x, dim, out=x), axis=["last"])
@timed(ops.softmax, torch.softmax, axis=axes.ALONG)
def scores(shape: Shape, dtype: DataType, axis: str) -> Arguments:
    shape, dim = axes.along(shape, axis)
    return call(Input(shape, dtype), dim)


@timed(ops.layer_norm, lambda x, weight, bias: torch.layer_norm(x, weight.shape, weight, bias))
def affine(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), weight=Input(shape[-1:], dtype), bias=Input(shape[-1:], dtype))


@timed(ops.rms_norm, lambda x, weight: torch.rms_norm(x, weight.shape, weight))
def weighted(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), weight=Input(shape[-1:], dtype))


def eager_masked(scores: torch.Tensor, scale: float, mask: torch.Tensor) -> torch.Tensor:
    return torch.softmax(torch.add(mask, scores, alpha=scale), -1)


def eager_masked_in_place(scores: torch.Tensor, scale: float, mask: torch.Tensor) -> torch.Tensor:
    return torch.softmax(torch.add(mask, scores, alpha=scale, out=scores), -1, out=scores)


@timed(ops.scale_mask_softmax, eager_masked)
@timed(ops.scale_mask_softmax_in_place, eager_masked_in_place)
@timed(_CAUSAL, eager_masked_in_place)
def masked_scores(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), 0.125, Input(shape[-1:], dtype))
