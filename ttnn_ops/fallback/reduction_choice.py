"""References for choices among scores. Several answers are right, so each has its own check."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.fallback.floors import EPSILON
from ttnn_ops.registry.ops import reduction_choice as ops
from ttnn_ops.registry.reference import widen


def _equal(first: torch.Tensor, second: torch.Tensor) -> bool:
    return bool(((first == second) | (first.isnan() & second.isnan())).all())


def _as_stored(picked: torch.Tensor, source: torch.Tensor) -> Iterator[torch.Tensor]:
    """Yield what the picked values may read back as. A block format rounds them once more."""
    yield picked
    for block in (DataType.BFLOAT8_B, DataType.BFLOAT4_B):
        if source.dtype == torch.float32 and _equal(formats.convert(source, block), source):
            yield formats.convert(picked, block)


def _find(chosen: torch.Tensor, labels: torch.Tensor, dim: int) -> torch.Tensor:
    """Return the first position of each chosen label in its line, or -1 if it is absent."""
    chosen, labels = (widen(each).movedim(dim, -1).contiguous() for each in (chosen, labels))
    ordered, order = labels.sort(stable=True)
    places = torch.searchsorted(ordered, chosen).clamp_(max=labels.shape[-1] - 1)
    found = ordered.gather(-1, places) == chosen
    return torch.where(found, order.gather(-1, places), -1).movedim(-1, dim)


def _verify_topk(
    results: list[torch.Tensor],
    input_tensor: torch.Tensor,
    k: int = 32,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    indices_tensor: torch.Tensor | None = None,
    stable: bool = False,
) -> str | None:
    source, (values, chosen) = widen(input_tensor), map(widen, results)
    best, positions = topk(input_tensor, k, dim, largest)
    labels = positions if indices_tensor is None else widen(indices_tensor).gather(dim, positions)
    if not torch.equal(chosen, labels):
        if stable:
            return "the indices are not those of a stable sort"
        positions = chosen if indices_tensor is None else _find(chosen, indices_tensor, dim)
    if ((positions < 0) | (positions >= source.shape[dim])).any():
        return "an index is out of range"
    if (positions.sort(dim).values.diff(dim=dim) == 0).any():
        return "an index appears twice"
    picked = source.gather(dim, positions)
    if not _equal(picked if sorted else picked.sort(dim, descending=largest).values, best):
        return "the indices are not those of the best elements, in order"
    if not any(_equal(values, each) for each in _as_stored(picked, input_tensor)):
        return "the values are not those at the indices"
    return None


@ops.topk.fallback(verify=_verify_topk)
def topk(
    input_tensor: torch.Tensor,
    k: int = 32,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    indices_tensor: torch.Tensor | None = None,
    stable: bool = False,
) -> tuple[torch.Tensor, torch.Tensor]:
    # torch cannot gather from every unsigned dtype.
    source = input_tensor if input_tensor.is_floating_point() else widen(input_tensor)
    positions = source.argsort(dim=dim, descending=largest, stable=True).narrow(dim, 0, k)
    labels = positions if indices_tensor is None else widen(indices_tensor).gather(dim, positions)
    return source.gather(dim, positions), labels


@dataclass
class _Streams:
    """Each user's random numbers."""

    #: The seed of the users who have no generator yet.
    seed: int | None = None
    generators: dict[int, torch.Generator] = field(default_factory=dict)

    def draw(self, user: int) -> float:
        if user not in self.generators and self.seed is not None:
            # The user's number is mixed in, so that equal rows do not all draw alike.
            self.restart(user, self.seed + user * 0x9E3779B9)
        return torch.rand((), dtype=torch.float64, generator=self.generators.get(user)).item()

    def restart(self, user: int, seed: int) -> None:
        self.generators[user] = torch.Generator().manual_seed(seed)


_STREAMS = _Streams()


@ops.manual_seed.fallback
def manual_seed(
    seeds: int | torch.Tensor = 0,
    *,
    device: Device | None = None,
    user_ids: int | torch.Tensor | None = None,
) -> torch.Tensor:
    if user_ids is None:
        _STREAMS.seed, _STREAMS.generators = int(seeds), {}
    else:
        pairs = torch.broadcast_tensors(*(torch.as_tensor(each) for each in (user_ids, seeds)))
        for user, seed in zip(*(each.flatten().tolist() for each in pairs), strict=True):
            _STREAMS.restart(user, seed)
    return torch.empty(0, dtype=torch.int64)


def _nucleus(
    scores: torch.Tensor, k: torch.Tensor, p: torch.Tensor, temp: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return each row's scores in falling order, their positions and their chances."""
    k, p, temp = (widen(each).reshape(-1, 1) for each in (k, p, temp))
    if (k < 1).any():
        raise ArgumentError(f"k holds {k.min().item()}; expected 1 or more for each user")
    ranked, order = widen(scores).reshape(-1, scores.shape[-1]).sort(descending=True, stable=True)
    ranks = torch.arange(ranked.shape[-1])
    dropped = (ranks >= k) | (ranked == -torch.inf)
    chances = (ranked * temp).masked_fill(dropped, -torch.inf).softmax(-1)
    # Where the softmax is NaN, the best score wins.
    chances = torch.where(chances.isnan(), ranks == 0, chances)
    beyond = (chances.cumsum(-1) - chances > p) & (ranks > 0)
    return ranked, order, chances.masked_fill(beyond, 0)


def _verify_sampling(
    results: list[torch.Tensor],
    scores: torch.Tensor,
    labels: torch.Tensor,
    k: torch.Tensor,
    p: torch.Tensor,
    temp: torch.Tensor,
    **seed: Any,
) -> str | None:
    ranked, order, chances = _nucleus(scores, k, widen(p) + 8 * EPSILON, temp)
    lowest = ranked.masked_fill(chances == 0, torch.inf).amin(-1, keepdim=True)
    allowed = (chances > 0) | (ranked >= lowest)
    drawn = widen(labels).reshape(order.shape).gather(-1, order) == widen(results[0]).view(-1, 1)
    return None if (drawn & allowed).any(-1).all() else "a draw is outside what k and p keep"


@ops.sampling.fallback(verify=_verify_sampling)
def sampling(
    input_values_tensor: torch.Tensor,
    input_indices_tensor: torch.Tensor,
    k: torch.Tensor,
    p: torch.Tensor,
    temp: torch.Tensor,
    *,
    seed: int | None = None,
) -> torch.Tensor:
    _, order, chances = _nucleus(input_values_tensor, k, p, temp)
    streams, running = _Streams(seed) if seed else _STREAMS, chances.cumsum(-1)
    draws = torch.tensor([streams.draw(user) for user in range(len(order))], dtype=torch.float64)
    ranks = (running < draws.view(-1, 1) * running[:, -1:]).sum(-1, keepdim=True)
    labels = widen(input_indices_tensor).reshape(order.shape)
    return labels.gather(-1, order.gather(-1, ranks)).view(1, 1, 1, len(order))
