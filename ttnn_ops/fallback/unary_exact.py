"""References for signs, rounding, bounds and tests."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import unary_exact as ops
from ttnn_ops.registry.reference import widen

ops.neg.fallback(torch.neg)
ops.sign.fallback(torch.sign)
ops.floor.fallback(torch.floor)
ops.ceil.fallback(torch.ceil)
ops.trunc.fallback(torch.trunc)
ops.frac.fallback(torch.frac)
ops.bitwise_not.fallback(torch.bitwise_not)
ops.identity.fallback(torch.clone)


@ops.abs.fallback
def absolute(input_tensor: torch.Tensor | tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    return torch.hypot(*input_tensor) if isinstance(input_tensor, tuple) else input_tensor.abs()


@ops.fill.fallback
def fill(input_tensor: torch.Tensor, fill_value: float) -> torch.Tensor:
    return torch.full_like(input_tensor, fill_value)


@ops.round.fallback
def round(input_tensor: torch.Tensor, decimals: int | None = 0) -> torch.Tensor:
    if not input_tensor.is_floating_point():
        return input_tensor
    return torch.round(input_tensor, decimals=decimals or 0)


@ops.clip.fallback
@ops.clamp.fallback
def clamp(
    input_tensor: torch.Tensor,
    min: torch.Tensor | float | None = None,
    max: torch.Tensor | float | None = None,
) -> torch.Tensor:
    low, high = (
        None if bound is None else torch.as_tensor(bound, dtype=input_tensor.dtype)
        for bound in (min, max)
    )
    return torch.clamp(input_tensor, low, high)


def _attach_test(test: Callable[[torch.Tensor], torch.Tensor], *to: Op[..., Any]) -> None:
    for operation in to:
        # torch compares few unsigned dtypes.
        operation.fallback(lambda input_tensor: test(widen(input_tensor)).to(input_tensor.dtype))


_attach_test(torch.logical_not, ops.eqz, ops.logical_not, ops.logical_not_)
_attach_test(lambda x: x != 0, ops.nez)
_attach_test(lambda x: x > 0, ops.gtz)
_attach_test(lambda x: x >= 0, ops.gez)
_attach_test(lambda x: x < 0, ops.ltz)
_attach_test(lambda x: x <= 0, ops.lez)
_attach_test(torch.isnan, ops.isnan)
_attach_test(torch.isinf, ops.isinf)
_attach_test(torch.isposinf, ops.isposinf)
_attach_test(torch.isneginf, ops.isneginf)
_attach_test(torch.isfinite, ops.isfinite)
_attach_test(torch.signbit, ops.signbit)
