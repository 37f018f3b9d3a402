"""References for group norm and batch norm."""

import math
from typing import Any

import torch

from ttnn_ops.core.cores import CoreGrid
from ttnn_ops.core.group_norm import chunks_of_channels
from ttnn_ops.fallback.floors import EPSILON, drift, random_growth
from ttnn_ops.fallback.normalization import affine, affine_error, normalised, normalised_error
from ttnn_ops.registry.ops import normalization_channels as ops


def _grouped(images: torch.Tensor, groups: int) -> torch.Tensor:
    batch, *pixels, channels = images.shape
    return images.reshape(batch, math.prod(pixels), groups, channels // groups)


def _unpadded(
    channels: int, core_grid: CoreGrid | None, *tensors: torch.Tensor | None
) -> list[torch.Tensor | None]:
    def unpad(tensor: torch.Tensor) -> torch.Tensor:
        chunks = chunks_of_channels("a parameter", tensor.numel(), channels, core_grid)
        return tensor.reshape(chunks, tensor.numel() // chunks)[:, : channels // chunks].flatten()

    return [None if tensor is None else unpad(tensor) for tensor in tensors]


def _group_norm_floor(
    input_tensor: torch.Tensor,
    *,
    num_groups: int,
    epsilon: float = 1e-12,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    core_grid: CoreGrid | None = None,
    inplace: bool | None = True,
) -> torch.Tensor:
    error = normalised_error(_grouped(input_tensor, num_groups), (1, 3), epsilon)
    parameters = _unpadded(input_tensor.shape[-1], core_grid, weight, bias)
    return affine_error(error.reshape(input_tensor.shape), *parameters)


@ops.group_norm.fallback(floor=_group_norm_floor)
def group_norm(
    input_tensor: torch.Tensor,
    *,
    num_groups: int,
    epsilon: float = 1e-12,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    core_grid: CoreGrid | None = None,
    inplace: bool | None = True,
) -> torch.Tensor:
    result, _ = normalised(_grouped(input_tensor, num_groups), (1, 3), epsilon)
    parameters = _unpadded(input_tensor.shape[-1], core_grid, weight, bias)
    return affine(result.reshape(input_tensor.shape), *parameters)


def _across(images: torch.Tensor) -> tuple[int, ...]:
    return (0, *range(2, images.ndim))


def _per_channel(images: torch.Tensor, *tensors: torch.Tensor | None) -> list[Any]:
    shape = [images.shape[1], *[1] * (images.ndim - 2)]
    return [None if tensor is None else tensor.reshape(shape) for tensor in tensors]


def _statistics(
    images: torch.Tensor, mean: torch.Tensor | None, variance: torch.Tensor | None
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Pair each running statistic that is given with the terms whose mean is the batch's."""
    count = images.numel() // images.shape[1]
    squares = (images - images.mean(_across(images), keepdim=True)).square() * count / (count - 1)
    return [(old, terms) for old, terms in ((mean, images), (variance, squares)) if old is not None]


def _batch_norm_floor(
    input_tensor: torch.Tensor,
    *,
    running_mean: torch.Tensor | None = None,
    running_var: torch.Tensor | None = None,
    training: bool = False,
    eps: float = 1e-05,
    momentum: float = 0.1,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
) -> list[torch.Tensor]:
    dims, parameters = _across(input_tensor), _per_channel(input_tensor, weight, bias)
    if not training:
        plain: Any = batch_norm(
            input_tensor, running_mean=running_mean, running_var=running_var, eps=eps
        )
        return [affine_error(2 * EPSILON * plain.abs(), *parameters)]
    floors = [affine_error(normalised_error(input_tensor, dims, eps), *parameters)]
    for old, terms in _statistics(input_tensor, running_mean, running_var):
        count = terms.numel() // old.numel()
        sizes = abs(momentum) * terms.abs().mean(dims).reshape(old.shape)
        error = (EPSILON + random_growth(count) + drift(count)) * sizes
        error += 2 * EPSILON * abs(1 - momentum) * old.abs()
        floors.append(error.nan_to_num_(nan=0.0, posinf=0.0))
    return floors


@ops.batch_norm.fallback(floor=_batch_norm_floor)
def batch_norm(
    input_tensor: torch.Tensor,
    *,
    running_mean: torch.Tensor | None = None,
    running_var: torch.Tensor | None = None,
    training: bool = False,
    eps: float = 1e-05,
    momentum: float = 0.1,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
) -> torch.Tensor | list[torch.Tensor]:
    """Return the result, followed by the new running statistics if there are any."""
    dims, parameters = _across(input_tensor), _per_channel(input_tensor, weight, bias)
    if not training:
        mean, variance = _per_channel(input_tensor, running_mean, running_var)
        return affine((input_tensor - mean) * (variance + eps).rsqrt(), *parameters)
    result = affine(normalised(input_tensor, dims, eps)[0], *parameters)
    if not input_tensor.numel():
        return result
    updates = [
        (1 - momentum) * old + momentum * terms.mean(dims).reshape(old.shape)
        for old, terms in _statistics(input_tensor, running_mean, running_var)
    ]
    return [result, *updates] if updates else result
