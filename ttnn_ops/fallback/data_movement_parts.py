"""References for cutting, joining and repeating."""

from collections.abc import Sequence

import torch

from ttnn_ops.registry.ops import data_movement_parts as ops

ops.narrow.fallback(torch.narrow)
ops.repeat_interleave.fallback(torch.repeat_interleave)


@ops.stack.fallback
def stack(input_tensors: Sequence[torch.Tensor], dim: int = 0) -> torch.Tensor:
    return torch.stack(tuple(input_tensors), dim)


@ops.split.fallback
def split(
    input_tensor: torch.Tensor, split_size: int | Sequence[int], dim: int = 0
) -> list[torch.Tensor]:
    sizes = list(split_size) if isinstance(split_size, Sequence) else split_size
    return list(torch.split(input_tensor, sizes, dim))


@ops.chunk.fallback
def chunk(input_tensor: torch.Tensor, chunks: int, dim: int = 0) -> list[torch.Tensor]:
    return list(input_tensor.chunk(chunks, dim))


@ops.repeat.fallback
def repeat(input_tensor: torch.Tensor, repeat_dims: Sequence[int]) -> torch.Tensor:
    return input_tensor.tile(tuple(repeat_dims))


@ops.expand.fallback
def expand(input_tensor: torch.Tensor, output_shape: Sequence[int]) -> torch.Tensor:
    return input_tensor.expand(tuple(output_shape))


@ops.roll.fallback
def roll(
    input_tensor: torch.Tensor, shifts: int | Sequence[int], dim: int | Sequence[int] | None = None
) -> torch.Tensor:
    rolled: torch.Tensor = torch.atleast_1d(input_tensor).roll(shifts, () if dim is None else dim)
    return rolled.reshape(input_tensor.shape)
