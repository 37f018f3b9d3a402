"""References for running results."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import reduction_scans as ops


def _attach(operation: Op[..., Any], function: Callable[[torch.Tensor, int], torch.Tensor]) -> None:
    def fallback(
        input_tensor: torch.Tensor, dim: int, *, reverse_order: bool = False
    ) -> torch.Tensor:
        if reverse_order:
            return function(input_tensor.flip(dim), dim).flip(dim)
        return function(input_tensor, dim)

    def floor(input_tensor: torch.Tensor, dim: int, **order: bool) -> torch.Tensor:
        terms = input_tensor.shape[dim] if input_tensor.ndim else 1
        magnitudes = fallback(magnitude(input_tensor), dim, **order)
        return accumulation(fallback(input_tensor, dim, **order), magnitudes, terms)

    operation.fallback(fallback, floor=floor if function is torch.cumsum else None)


_attach(ops.cumsum, torch.cumsum)
_attach(ops.cumprod, torch.cumprod)


@ops.ema.fallback
def ema(input_tensor: torch.Tensor, alpha: float) -> torch.Tensor:
    steps = (1 - alpha) * input_tensor.movedim(-1, 0).contiguous()
    for time in range(1, len(steps)):
        steps[time] += alpha * steps[time - 1]
    return steps.movedim(0, -1)
