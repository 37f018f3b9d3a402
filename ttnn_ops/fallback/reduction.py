"""References for reductions."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import reduction as ops
from ttnn_ops.registry.reference import widen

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


def _attach_extreme(operation: Op[..., Any], function: Callable[..., torch.Tensor]) -> None:
    @operation.fallback
    def fallback(
        input_tensor: torch.Tensor, dim: Dims = None, keepdim: bool = False, *, scalar: float = 1
    ) -> torch.Tensor:
        return function(input_tensor * scalar, () if dim is None else dim, keepdim)


_attach_extreme(ops.max, torch.amax)
_attach_extreme(ops.min, torch.amin)


@ops.var.fallback
def var(
    input_tensor: torch.Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    scalar: float = 1,
    correction: bool = True,
) -> torch.Tensor:
    # torch.var warns where there are too few elements, so the definition is spelt out.
    centred = input_tensor - input_tensor.mean(dim, keepdim=True)
    squares = centred.square().sum(dim, keepdim)
    count = input_tensor.numel() // max(1, squares.numel())
    return squares / max(0, count - correction) * scalar**2


@ops.std.fallback
def std(
    input_tensor: torch.Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    scalar: float = 1,
    correction: bool = True,
) -> torch.Tensor:
    return var(input_tensor, dim, keepdim, scalar=scalar, correction=correction).sqrt()


@ops.prod.fallback
def prod(
    input_tensor: torch.Tensor,
    dim: Dims | torch.Tensor = None,
    keepdim: bool = False,
    *,
    dims: Dims = None,
) -> torch.Tensor:
    if dims is not None or isinstance(dim, torch.Tensor):
        dim, keepdim = dims, True
    named = [dim] if isinstance(dim, int) else dim or range(input_tensor.ndim)
    result = input_tensor
    for each in named:
        result = result.prod(each, keepdim=True)
    return result if keepdim else result.squeeze(tuple(named))


@ops.argmax.fallback
def argmax(
    input_tensor: torch.Tensor, dim: int | None = None, keepdim: bool = False
) -> torch.Tensor:
    return torch.argmax(widen(input_tensor), dim, keepdim)
