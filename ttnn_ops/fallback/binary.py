"""References for binary ops."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ttnn_ops.core.activation import Activation
from ttnn_ops.fallback.floors import Bounded, activate
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import binary as ops

Activations = Sequence[Activation] | None


def _tensors(a: torch.Tensor | float, b: torch.Tensor | float) -> list[torch.Tensor]:
    dtype = next(each.dtype for each in (a, b) if isinstance(each, torch.Tensor))
    return [torch.as_tensor(each, dtype=dtype) for each in (a, b)]


def attach(
    function: Callable[[torch.Tensor, torch.Tensor], torch.Tensor], *to: Op[..., Any]
) -> None:
    """Make a torch function of two tensors, with fused activations, the fallback of some ops."""

    def fallback(
        input_tensor_a: torch.Tensor | float,
        input_tensor_b: torch.Tensor | float,
        *,
        activations: Activations = None,
        input_tensor_a_activations: Activations = None,
        input_tensor_b_activations: Activations = None,
    ) -> torch.Tensor:
        a, b = _tensors(input_tensor_a, input_tensor_b)
        a, b = activate(a, input_tensor_a_activations), activate(b, input_tensor_b_activations)
        return activate(function(a, b), activations)

    def floor(*operands: torch.Tensor | float, **fused: Activations) -> torch.Tensor | None:
        if not any(fused.values()):
            return None
        a, b = (Bounded(each, torch.zeros_like(each)) for each in _tensors(*operands))
        a = a.activated(fused.get("input_tensor_a_activations"))
        b = b.activated(fused.get("input_tensor_b_activations"))
        error = a.through(lambda x: function(x, b.value)) + b.through(
            lambda y: function(a.value, y)
        )
        result = Bounded(function(a.value, b.value), error).rounded()
        return result.activated(fused.get("activations")).error

    for operation in to:
        operation.fallback(fallback, floor=floor)


attach(torch.add, ops.add, ops.add_)
attach(torch.sub, ops.subtract, ops.subtract_)
attach(torch.mul, ops.multiply, ops.multiply_)
