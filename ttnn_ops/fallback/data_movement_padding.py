"""References for padding."""

import math
from collections.abc import Sequence

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.dtypes import FROM_TORCH
from ttnn_ops.registry.ops import data_movement_padding as ops


def full(shape: Sequence[int], value: float, like: torch.Tensor) -> torch.Tensor:
    """Return copies of a scalar, which means its float32 value or, among integers, wraps."""
    if like.is_floating_point():
        exact = torch.tensor(value, dtype=torch.float64).float()
    else:
        exact = torch.tensor(int(value))
    element = formats.convert(exact, FROM_TORCH[like.dtype]) if like.dtype in FROM_TORCH else exact
    return element.to(like.dtype).expand(tuple(shape)).clone(memory_format=torch.contiguous_format)


@ops.pad.fallback
def pad(
    input_tensor: torch.Tensor, padding: Sequence[Sequence[int]], value: float = 0
) -> torch.Tensor:
    result = input_tensor
    for dim, pair in enumerate(padding, input_tensor.ndim - len(padding)):
        shapes = [(*result.shape[:dim], count, *result.shape[dim + 1 :]) for count in pair]
        before, after = (full(shape, value, result) for shape in shapes)
        result = torch.cat([before, result, after], dim)
    return result


@ops.untilize_with_unpadding.fallback
def untilize_with_unpadding(
    input_tensor: torch.Tensor, output_tensor_end: Sequence[int]
) -> torch.Tensor:
    kept = input_tensor[tuple(slice(end + 1) for end in output_tensor_end)]
    pairs = zip(output_tensor_end, kept.shape, strict=True)
    return pad(kept, [(0, end + 1 - size) for end, size in pairs])


@ops.fill_rm.fallback
def fill_rm(
    N: int,
    C: int,
    H: int,
    W: int,
    hOnes: int,
    wOnes: int,
    any: torch.Tensor,
    val_hi: float,
    val_lo: float,
) -> torch.Tensor:
    corner = full((N, C, hOnes, wOnes), val_hi, any)
    return pad(corner, [(0, H - hOnes), (0, W - wOnes)], val_lo)


@ops.fill_ones_rm.fallback
def fill_ones_rm(
    N: int, C: int, H: int, W: int, hOnes: int, wOnes: int, any: torch.Tensor
) -> torch.Tensor:
    return fill_rm(N, C, H, W, hOnes, wOnes, any, 1, 0)


@ops.fold.fallback
def fold(
    input_tensor: torch.Tensor,
    stride_h: int,
    stride_w: int,
    use_transpose_as_fold: bool = False,
    output_shape: Sequence[int] | None = None,
    padding: Sequence[int] = (0, 0),
    collapse_output: bool = False,
) -> torch.Tensor:
    images = input_tensor.movedim(1, -1) if use_transpose_as_fold else input_tensor
    if len(padding) == 2:
        padding = (padding[0], padding[0], padding[1], padding[1])
    images = pad(images, [padding[:2], padding[2:4], padding[4:] or (0, 0)])
    offsets = [(row, column) for row in range(stride_h) for column in range(stride_w)]
    result = torch.cat([images[:, y::stride_h, x::stride_w] for y, x in offsets], -1)
    result = result[tuple(map(slice, output_shape or ()))]
    if collapse_output:
        return result.reshape(1, 1, math.prod(result.shape[:3]), result.shape[3])
    return result
