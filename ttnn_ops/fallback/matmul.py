"""References for matrix products."""

from collections.abc import Sequence
from typing import Any

import numpy
import torch

from ttnn_ops.core.activation import Activation
from ttnn_ops.fallback.floors import (
    EPSILON,
    Bounded,
    accumulation,
    activate,
    magnitude,
    random_growth,
)
from ttnn_ops.registry.ops import matmul as ops

# Suspects are few if they are less than one element in this many.
_FEW = 256


def _activations(activation: Activation | None, program_config: Any) -> list[Activation]:
    chosen = getattr(program_config, "fused_activation", None) or activation
    return [chosen] if chosen else []


def _unpadded(bias: torch.Tensor, product: torch.Tensor) -> torch.Tensor:
    """Return the first row of a bias whose rows do not broadcast with the product's."""
    clashes = min(bias.ndim, product.ndim) > 1 and product.shape[-2] not in (1, bias.shape[-2])
    return bias[..., :1, :] if clashes else bias


def linear(
    input_tensor_a: torch.Tensor,
    input_tensor_b: torch.Tensor,
    *,
    bias: torch.Tensor | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    activation: Activation | None = None,
    program_config: Any = None,
) -> torch.Tensor:
    a = input_tensor_a.mT if transpose_a else input_tensor_a
    b = input_tensor_b.mT if transpose_b else input_tensor_b
    product = a @ b
    total = product if bias is None else product + _unpadded(bias, product)
    return activate(total, _activations(activation, program_config))


def _floor(
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    bias: torch.Tensor | None = None,
    activation: Activation | None = None,
    program_config: Any = None,
    **transposed: bool,
) -> torch.Tensor:
    total = linear(a, b, bias=None, activation=None, **transposed)
    magnitudes = linear(magnitude(a), magnitude(b), bias=None, activation=None, **transposed)
    error = accumulation(total, magnitudes, a.shape[-2 if transposed.get("transpose_a") else -1])
    if bias is not None:
        bias = _unpadded(bias, total)
        total, error = total + bias, error + EPSILON * magnitude(bias)
    return Bounded(total, error).activated(_activations(activation, program_config)).error


def _quick_floor(
    suspects: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    bias: torch.Tensor | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    **fused: Any,
) -> torch.Tensor | None:
    """Give a few suspects their exact floor, and many the part that one float32 product shows."""
    if min(a.ndim, b.ndim) < 2:
        return None
    a, b = a.mT if transpose_a else a, b.mT if transpose_b else b
    terms = a.shape[-1]
    if numpy.count_nonzero(suspects.numpy()) * _FEW > suspects.numel():
        if _activations(fused.get("activation"), fused.get("program_config")):
            return None
        magnitudes = (a.float().abs() @ b.float().abs()).nan_to_num_(nan=0.0, posinf=0.0)
        return magnitudes.mul_(0.99 * random_growth(terms))
    at = tuple(
        map(torch.from_numpy, numpy.unravel_index(numpy.flatnonzero(suspects), suspects.shape))
    )
    rows, columns = (
        x.expand(*suspects.shape, terms)[at].double() for x in (a.unsqueeze(-2), b.mT.unsqueeze(-3))
    )
    if bias is not None:
        bias = _unpadded(bias, suspects).expand(suspects.shape)[at].double().view(-1, 1, 1)
    exact = _floor(rows.unsqueeze(1), columns.unsqueeze(2), bias=bias, **fused)
    return torch.zeros(suspects.shape).index_put_(at, exact.flatten().float())


for _op in (ops.matmul, ops.linear):
    _op.fallback(linear, floor=_floor, quick_floor=_quick_floor)


def _addmm_floor(
    c: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    program_config: Any = None,
) -> torch.Tensor:
    product = Bounded(a @ b, _floor(a, b))
    total = Bounded(alpha * product.value, product.through(lambda x: alpha * x)).rounded()
    if beta:
        total = Bounded(total.value + beta * c, total.error + EPSILON * abs(beta) * magnitude(c))
    return total.activated(_activations(None, program_config)).error


@ops.addmm.fallback(floor=_addmm_floor)
def addmm(
    input_tensor: torch.Tensor,
    mat1_tensor: torch.Tensor,
    mat2_tensor: torch.Tensor,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    program_config: Any = None,
) -> torch.Tensor:
    total = alpha * (mat1_tensor @ mat2_tensor)
    total = total + beta * input_tensor if beta else total
    return activate(total, _activations(None, program_config))


@ops.matmul_batched_weights.fallback(
    floor=lambda a, weights, **options: [_floor(a, b, **options) for b in weights]
)
def matmul_batched_weights(
    input_tensor_a: torch.Tensor,
    input_tensors_b: Sequence[torch.Tensor],
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    activation: Activation | None = None,
    program_config: Any = None,
) -> list[torch.Tensor]:
    options: dict[str, Any] = {"activation": activation, "program_config": program_config}
    return [
        linear(input_tensor_a, b, transpose_a=transpose_a, transpose_b=transpose_b, **options)
        for b in input_tensors_b
    ]
