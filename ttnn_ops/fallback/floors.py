"""Bounds on the error that float32 arithmetic makes on given data."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from ttnn_ops.core.activation import Activation, resolve_activation

_FLOAT32 = torch.finfo(torch.float32)
EPSILON = _FLOAT32.eps
# A kernel is expected to restart its accumulator at least this often.
_LONGEST_RUN = 1024


def _finite_size(values: torch.Tensor) -> torch.Tensor:
    return values.abs().nan_to_num_(nan=0.0, posinf=0.0)


def magnitude(values: torch.Tensor) -> torch.Tensor:
    """Return the size of each finite term. A denormal may be flushed, so all of it is error."""
    size = _finite_size(values)
    if size.numel() and size.min() < _FLOAT32.tiny:
        return torch.where(size < _FLOAT32.tiny, size / EPSILON, size)
    return size


def input_rounding(input_tensor: torch.Tensor, **_: object) -> torch.Tensor:
    """Return the floor of a formula that cancels: float32's epsilon times its input."""
    return _finite_size(input_tensor).mul_(EPSILON)


def random_growth(terms: int) -> float:
    """Return the error of a sum, relative to its terms' sizes, when roundings are independent."""
    return EPSILON * math.sqrt(min(terms, _LONGEST_RUN))


def drift(terms: int) -> float:
    """Return the error of a sum, relative to itself, when equal terms all round the same way."""
    return EPSILON * min(terms, _LONGEST_RUN) / 6


def accumulation(total: torch.Tensor, magnitudes: torch.Tensor, terms: int) -> torch.Tensor:
    """Bound the error of a float32 sum. It is unbounded where a partial sum may overflow."""
    error = _finite_size(total).mul_(drift(terms))
    error.add_(magnitudes, alpha=random_growth(terms)).add_(terms * _FLOAT32.tiny)
    # Where the sum overflows whatever the order, the infinity is checked.
    certain = (total.abs() > _FLOAT32.max) & (magnitudes - total.abs() <= EPSILON * magnitudes)
    return error.masked_fill_((magnitudes > _FLOAT32.max) & ~certain, math.inf)


class Bounded(NamedTuple):
    """A float32 intermediate: its exact value, and how far off a kernel's may be."""

    value: torch.Tensor
    error: torch.Tensor

    def through(self, function: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor:
        """Return how far this error moves a function's result."""
        centre = function(self.value)
        moved = [(function(self.value + side * self.error) - centre).abs() for side in (-1, 1)]
        error = torch.fmax(*moved).nan_to_num_(nan=0.0, posinf=math.inf)
        overflowed = self.value.isfinite() & (self.value.abs() > _FLOAT32.max)
        return error.masked_fill_(overflowed | self.error.isinf(), math.inf)

    def rounded(self, ulps: int = 1) -> "Bounded":
        rounding = ulps * EPSILON * _finite_size(self.value)
        return Bounded(self.value, self.error + rounding + _FLOAT32.tiny)

    def activated(self, activations: Sequence[Activation] | None) -> "Bounded":
        result = self
        for activation in activations or ():
            result = result._activated(activation)
        return result

    def _activated(self, activation: Activation) -> "Bounded":
        operation, args, kwargs = resolve_activation(activation)
        error = self.through(lambda value: activate(value, [activation]))
        own = operation.reference.error_floor((self.value, *args), kwargs)
        value = activate(self.value, [activation])
        return Bounded(value, error if own is None else error + own).rounded(ulps=8)


def activate(values: torch.Tensor, activations: Sequence[Activation] | None) -> torch.Tensor:
    for activation in activations or ():
        operation, args, kwargs = resolve_activation(activation)
        # A test gives booleans, which the next step takes as numbers.
        values = operation.reference.run((values, *args), kwargs).to(values.dtype)
    return values
