"""References for reductions."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import reduction as ops

Dims = int | list[int] | tuple[int, ...] | None


def _attach(operation: Op[..., Any], function: Callable[..., torch.Tensor], averages: bool) -> None:
    def fallback(
        input_tensor: torch.Tensor, dim: Dims = None, keepdim: bool = False, *, scalar: float = 1
    ) -> torch.Tensor:
        return function(input_tensor, dim, keepdim) * scalar

    def floor(
        input_tensor: torch.Tensor, dim: Dims = None, keepdim: bool = False, *, scalar: float = 1
    ) -> torch.Tensor:
        total = torch.sum(input_tensor, dim, keepdim)
        terms = input_tensor.numel() // max(1, total.numel())
        error = accumulation(total, torch.sum(magnitude(input_tensor), dim, keepdim), terms)
        # The sum may overflow where its scaled value would not.
        error.masked_fill_(
            total.float().isinf() & (averages or abs(scalar) < 1) & total.isfinite(), torch.inf
        )
        return error * (abs(scalar) / max(1, terms if averages else 1))

    operation.fallback(fallback, floor=floor)


_attach(ops.sum, torch.sum, averages=False)
_attach(ops.mean, torch.mean, averages=True)
