"""References for complex tensors, which arrive as their two parts."""

import torch

from ttnn_ops.registry.ops import complex as ops

Parts = tuple[torch.Tensor, torch.Tensor]


@ops.complex_tensor.fallback
def complex_tensor(real: torch.Tensor, imag: torch.Tensor) -> Parts:
    return real, imag


@ops.real.fallback
def real(input_tensor: Parts) -> torch.Tensor:
    return input_tensor[0]


@ops.imag.fallback
def imag(input_tensor: Parts) -> torch.Tensor:
    return input_tensor[1]


@ops.angle.fallback
def angle(input_tensor: Parts) -> torch.Tensor:
    return torch.complex(*input_tensor).angle()


@ops.is_real.fallback
def is_real(input_tensor: Parts) -> torch.Tensor:
    return (input_tensor[1] == 0).to(input_tensor[1].dtype)


@ops.is_imag.fallback
def is_imag(input_tensor: Parts) -> torch.Tensor:
    return (input_tensor[0] == 0).to(input_tensor[0].dtype)


@ops.conj.fallback
def conj(input_tensor: Parts) -> Parts:
    return input_tensor[0], -input_tensor[1]


@ops.polar.fallback
def polar(input_tensor: Parts) -> Parts:
    radius, turn = input_tensor
    return radius * turn.cos(), radius * turn.sin()
