"""References for binary arithmetic, and the fused activations that all binary ops share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from ttnn_ops.core.activation import Activation
from ttnn_ops.fallback.floors import Bounded, activate
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import binary as ops
from ttnn_ops.registry.reference import widen

Activations = Sequence[Activation] | None
Function = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
Operand = torch.Tensor | float


def _tensors(a: Operand, b: Operand) -> list[torch.Tensor]:
    """Widen both operands. A number first takes the dtype of a float tensor."""
    dtype = next(each.dtype for each in (a, b) if isinstance(each, torch.Tensor))

    def as_tensor(operand: Operand) -> torch.Tensor:
        if isinstance(operand, torch.Tensor):
            return operand
        if dtype.is_floating_point:
            return torch.tensor(float(operand), dtype=torch.float64).float().to(dtype)
        return torch.tensor(operand)

    return [widen(as_tensor(each)) for each in (a, b)]


def fused_result(
    function: Function, first: Operand, second: Operand, **fused: Activations
) -> torch.Tensor:
    a, b = _tensors(first, second)
    a = activate(a, fused.get("input_tensor_a_activations"))
    b = activate(b, fused.get("input_tensor_b_activations"))
    result = function(a, b)
    if fused.get("activations") and result.dtype == torch.bool:
        result = result.to(a.dtype)
    return activate(result, fused.get("activations"))


def _fused_floor(
    function: Function, *operands: Operand, own: Function | None = None, **fused: Activations
) -> torch.Tensor | None:
    a, b = (Bounded(each, torch.zeros_like(each)) for each in _tensors(*operands))
    if not any(fused.values()):
        return own(a.value, b.value) if own else None
    a = a.activated(fused.get("input_tensor_a_activations"))
    b = b.activated(fused.get("input_tensor_b_activations"))
    value = function(a.value, b.value).double()
    error = own(a.value, b.value) if own else torch.zeros_like(value)
    if a.value.is_floating_point():
        error = error + a.through(lambda x: function(x, b.value))
        error = error + b.through(lambda y: function(a.value, y))
    return Bounded(value, error).rounded(ulps=2).activated(fused.get("activations")).error


def attach(function: Function, *to: Op[..., Any], floor: Function | None = None) -> None:
    """Make a torch function of two tensors, with fused activations, the fallback of some ops."""

    def fallback(
        input_tensor_a: Operand,
        input_tensor_b: Operand,
        *,
        activations: Activations = None,
        input_tensor_a_activations: Activations = None,
        input_tensor_b_activations: Activations = None,
    ) -> torch.Tensor:
        return fused_result(
            function,
            input_tensor_a,
            input_tensor_b,
            activations=activations,
            input_tensor_a_activations=input_tensor_a_activations,
            input_tensor_b_activations=input_tensor_b_activations,
        )

    for operation in to:
        operation.fallback(fallback, floor=partial(_fused_floor, function, own=floor))


def _safe_divisor(b: torch.Tensor) -> torch.Tensor:
    """Replace the integer divisors that trap: 0, and -1 under the most negative dividend."""
    return torch.where((b == 0) | (b == -1), 1, b)


def divide(a: torch.Tensor, b: torch.Tensor, rounding_mode: str | None = None) -> torch.Tensor:
    if rounding_mode is None:
        return a.double() / b.double()
    if a.is_floating_point():
        return torch.floor(a / b) if rounding_mode == "floor" else torch.trunc(a / b)
    quotient = torch.div(a, _safe_divisor(b), rounding_mode=rounding_mode)
    return torch.where((b == 0) | (b == -1), a * b, quotient)


def _fmod(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.fmod(a, b if a.is_floating_point() else _safe_divisor(b))


def _remainder(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.remainder(a, b if a.is_floating_point() else _safe_divisor(b))


attach(torch.add, ops.add, ops.add_)
attach(torch.sub, ops.subtract, ops.subtract_)
attach(torch.mul, ops.multiply, ops.multiply_)
attach(torch.rsub, ops.rsub, ops.rsub_)
attach(divide, ops.divide, ops.divide_)
attach(partial(divide, rounding_mode="floor"), ops.floor_div)
attach(lambda a, b: torch.where(b == 0, 0, a / torch.where(b == 0, 1, b)), ops.div_no_nan)
attach(_fmod, ops.fmod)
attach(_remainder, ops.remainder)
attach(lambda a, b: (a - b).square(), ops.squared_difference, ops.squared_difference_)
attach(torch.maximum, ops.maximum)
attach(torch.minimum, ops.minimum)


def _div_floor(
    a: Operand, b: Operand, rounding_mode: str | None = None, **fused: Activations
) -> torch.Tensor | None:
    return _fused_floor(partial(divide, rounding_mode=rounding_mode), a, b, own=None, **fused)


@ops.div.fallback(floor=_div_floor)
def div(
    input_tensor_a: Operand,
    input_tensor_b: Operand,
    rounding_mode: str | None = None,
    *,
    activations: Activations = None,
    input_tensor_a_activations: Activations = None,
    input_tensor_b_activations: Activations = None,
) -> torch.Tensor:
    return fused_result(
        partial(divide, rounding_mode=rounding_mode),
        input_tensor_a,
        input_tensor_b,
        activations=activations,
        input_tensor_a_activations=input_tensor_a_activations,
        input_tensor_b_activations=input_tensor_b_activations,
    )


@ops.addalpha.fallback
def addalpha(
    input_tensor_a: torch.Tensor, input_tensor_b: torch.Tensor, alpha: float = 1
) -> torch.Tensor:
    return input_tensor_a + alpha * input_tensor_b


@ops.subalpha.fallback
def subalpha(
    input_tensor_a: torch.Tensor, input_tensor_b: torch.Tensor, alpha: float = 1
) -> torch.Tensor:
    return input_tensor_a - alpha * input_tensor_b
