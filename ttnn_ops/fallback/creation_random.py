"""References for random tensors. A kernel may draw other values, so each op has its own check."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.fallback.creation import held_in
from ttnn_ops.registry.ops import creation_random as ops

# The chance that a right kernel fails one of these checks.
_FALSE_ALARM = 1e-12


def _generator(seed: int | None) -> torch.Generator | None:
    return None if seed is None else torch.Generator().manual_seed(seed)


def _deviation(count: int) -> float:
    """Return how far a mean of draws from 0 to 1, or their distribution function, may stray."""
    return math.sqrt(math.log(2 / _FALSE_ALARM) / (2 * max(1, count)))


def _rounding(values: torch.Tensor) -> torch.Tensor:
    """Return how far storing may have moved each draw."""
    sizes = values.double().abs()
    if not values.is_floating_point():
        return torch.ones_like(sizes)
    if _may_be_block_format(values):
        return sizes.max().expand_as(sizes) / 4
    return sizes * torch.finfo(values.dtype).eps


def _may_be_block_format(values: torch.Tensor) -> bool:
    return values.dtype == torch.float32 and torch.equal(values, values.bfloat16().float())


def _misfit(
    values: torch.Tensor, distribution: Callable[[torch.Tensor], torch.Tensor], name: str
) -> str | None:
    """Compare draws with a distribution function, as the Kolmogorov-Smirnov test does."""
    if not values.numel():
        return None
    drawn, order = values.flatten().double().sort()
    step, count = _rounding(values).flatten()[order], len(drawn)
    least, most = distribution(drawn - step), distribution(drawn + step)
    below = torch.arange(count) / count
    excess = torch.maximum(least - below, below + 1 / count - most)
    fits = drawn.isfinite().all() and (excess <= _deviation(count)).all()
    return None if fits else f"the draws are not {name}"


def _not_uniform(values: torch.Tensor, low: float, high: float) -> str | None:
    slack = max(abs(low), abs(high)) / 4 if _may_be_block_format(values) else 0
    if ((values.double() < low - slack) | (values.double() >= high + slack)).any():
        return f"a draw is outside [{low}, {high})"
    return _misfit(values, lambda levels: (levels - low) / (high - low), "uniform")


def _verify_rand(
    results: list[torch.Tensor], *args: Any, low: float = 0.0, high: float = 1.0, **rest: Any
) -> str | None:
    return _not_uniform(results[0], low, high)


@ops.rand.fallback(verify=_verify_rand)
def rand(
    shape: Sequence[int],
    device: Device | None = None,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
) -> torch.Tensor:
    first, last = _held_within(low, high, dtype)
    if not dtype.is_float:
        drawn = torch.randint(
            int(first), int(last) + 1, [*shape], generator=_generator(seed or None)
        )
        return held_in(drawn, dtype)
    drawn = torch.rand([*shape], dtype=torch.float64, generator=_generator(seed or None))
    return held_in((low + drawn * (high - low)).clamp(first, last), dtype)


def _held_within(low: float, high: float, dtype: DataType) -> tuple[float, float]:
    """Return the least and the greatest number of a dtype in an interval."""
    first: float
    last: float
    if dtype.is_float:
        bounds = torch.tensor([low, high], dtype=dtype.torch_dtype)
        inner = torch.nextafter(bounds, bounds.new_tensor([math.inf, -math.inf])).tolist()
        first, last = bounds.tolist()
        first, last = first if first >= low else inner[0], last if last < high else inner[1]
    else:
        limits = torch.iinfo(dtype.torch_dtype)
        first = max(math.ceil(low), limits.min)
        last = min(math.ceil(high) - 1, limits.max, 2**63 - 2)
    if first > last:
        raise ArgumentError(f"the interval [{low}, {high}) holds no {dtype.label} number")
    return first, last


def _verify_randn(results: list[torch.Tensor], *args: Any, **rest: Any) -> str | None:
    return _misfit(results[0], torch.special.ndtr, "standard normal")


@ops.randn.fallback(verify=_verify_randn)
def randn(
    shape: Sequence[int],
    device: Device | None = None,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    seed: int | None = None,
) -> torch.Tensor:
    return held_in(torch.randn([*shape], generator=_generator(seed)), dtype)


def _verify_uniform(
    results: list[torch.Tensor],
    input_tensor: torch.Tensor,
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
) -> str | None:
    return _not_uniform(results[0], low, high)


@ops.uniform.fallback(verify=_verify_uniform)
def uniform(
    input_tensor: torch.Tensor, low: float = 0.0, high: float = 1.0, seed: int = 0
) -> torch.Tensor:
    dtype = FROM_TORCH[input_tensor.dtype]
    return rand(input_tensor.shape, dtype=dtype, low=low, high=high, seed=seed)


def _verify_bernoulli(
    results: list[torch.Tensor], input_tensor: torch.Tensor, seed: int = 0
) -> str | None:
    drawn, chances = results[0].double(), input_tensor.double().nan_to_num(0.0).clamp(0, 1)
    if not (((drawn == 0) & (chances < 1)) | ((drawn == 1) & (chances > 0))).all():
        return "a draw is neither 0 nor 1, or had no chance"
    for half in (chances < 0.5, chances >= 0.5):
        if abs((drawn - chances)[half].mean()) > _deviation(int(half.sum())):
            return "the share of ones does not follow the probabilities"
    return None


@ops.bernoulli.fallback(verify=_verify_bernoulli)
def bernoulli(input_tensor: torch.Tensor, seed: int = 0) -> torch.Tensor:
    drawn = torch.rand(input_tensor.shape, dtype=torch.float64, generator=_generator(seed or None))
    return (drawn < input_tensor).float()
