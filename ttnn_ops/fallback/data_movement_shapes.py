"""References for changes of shape."""

from collections.abc import Sequence

import torch

from ttnn_ops.registry.ops import data_movement_shapes as ops

ops.unsqueeze.fallback(torch.unsqueeze)


@ops.squeeze.fallback
def squeeze(input_tensor: torch.Tensor, dim: int | Sequence[int] | None = None) -> torch.Tensor:
    if dim is None:
        return input_tensor.squeeze()
    return input_tensor.squeeze(tuple(dim) if isinstance(dim, Sequence) else (dim,))


@ops.view.fallback
def view(input_tensor: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    return input_tensor.reshape(tuple(shape))


@ops.reshape_on_device.fallback
def reshape_on_device(input_tensor: torch.Tensor, W: int, Z: int, Y: int, X: int) -> torch.Tensor:
    return input_tensor.reshape(W, Z, Y, X)
