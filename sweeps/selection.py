"""Choosing a run's vectors from its grids, lazily and the same way every time."""

import itertools
import json
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sweeps.grid import Grid, Vector, spell, unravel
from ttnn_ops import ArgumentError

Item = TypeVar("Item")

#: More combinations than this are only sampled.
MAX_COMBINATIONS = 10_000_000
#: The smoke suite takes this many vectors of a grid, spread over its axes, and every refusal.
SMOKE_VECTORS = 8
# A sample gives up on a grid after this many combinations in a row that cannot run.
_MAX_MISSES = 100_000


@dataclass(frozen=True)
class Slice:
    """The part of a grid that ``--where`` leaves: the chosen positions of each axis."""

    grid: Grid
    positions: Sequence[Sequence[int]]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.positions))

    def _vector(self, choice: Sequence[int]) -> Vector | None:
        return self.grid.vector([axis[at] for axis, at in zip(self.positions, choice, strict=True)])

    def __iter__(self) -> Iterator[Vector]:
        sizes = list(map(len, self.positions))
        return filter(None, (self._vector(unravel(index, sizes)) for index in range(self.size)))

    def _shuffled(self, seed: int) -> Iterator[tuple[int, ...]]:
        """Yield each combination once. The first few have every value of every axis."""
        draw = random.Random(f"{seed} {self.grid.title} {self.grid.name}")
        sizes = list(map(len, self.positions))
        diagonal = zip(
            *(itertools.cycle(draw.sample(range(n), min(n, 256))) for n in sizes), strict=False
        )
        first = dict.fromkeys(itertools.islice(diagonal, min(256, max(sizes, default=0))))
        yield from first
        start, step = draw.randrange(self.size), draw.randrange(self.size) + 1
        step = next(each for each in itertools.count(step) if math.gcd(each, self.size) == 1)
        for count in range(self.size):
            choice = tuple(unravel((start + count * step) % self.size, sizes))
            if choice not in first:
                yield choice

    def sample(self, seed: int) -> Iterator[Vector]:
        misses = 0
        for choice in self._shuffled(seed):
            vector = self._vector(choice)
            if vector is not None and not vector.arguments.skip_reason:
                misses = 0
                yield vector
            elif (misses := misses + 1) > _MAX_MISSES:
                return


def _matches(label: Any, texts: Sequence[str]) -> bool:
    spellings = {spell(label).lower(), "none" if label is None else json.dumps(label)}
    if isinstance(label, list):
        spellings |= {"x".join(map(spell, label)), ",".join(map(spell, label))}
    return not spellings.isdisjoint(texts)


def _positions(labels: Sequence[Any], texts: Sequence[str]) -> list[int]:
    if isinstance(labels, range):
        numbers = {int(text) for text in texts if text.lstrip("-").isdigit()}
        return sorted(labels.index(number) for number in numbers if number in labels)
    return [position for position, label in enumerate(labels) if _matches(label, texts)]


def restrict(grids: Sequence[Grid], where: Iterable[str]) -> list[Slice]:
    """Apply ``name=value`` conditions. A name given twice takes either value."""
    wanted: dict[str, list[str]] = {}
    for condition in where:
        name, equals, text = condition.partition("=")
        if not equals:
            raise ArgumentError(f"--where is {condition!r}; expected NAME=VALUE")
        text = text.lower().replace(" ", "").replace("(", "[").replace(",)", "]").replace(")", "]")
        wanted.setdefault(name.strip(), []).append(text.removesuffix("_layout"))
    known = sorted({"grid", *(name for grid in grids for name in grid.axes)})
    if unknown := [name for name in wanted if name not in known]:
        raise ArgumentError(
            f"--where: no grid has an axis {unknown[0]!r}; there are {', '.join(known)}"
        )
    slices = []
    for grid in grids:
        named = "grid" not in wanted or _matches(grid.name, wanted["grid"])
        if named and wanted.keys() <= {"grid", *grid.axes}:
            positions = [
                _positions(labels, wanted[name]) if name in wanted else range(len(labels))
                for name, labels in grid.labels.items()
            ]
            slices.append(Slice(grid, positions))
    return [each for each in slices if each.size]


def _in_turns(streams: Iterable[Iterator[Item]]) -> Iterator[Item]:
    for turn in itertools.zip_longest(*streams):
        yield from (item for item in turn if item is not None)


def select(slices: Sequence[Slice], suite: str, limit: int | None, seed: int) -> Iterator[Vector]:
    def sample(each: Slice) -> Iterator[Vector]:
        return itertools.islice(each.sample(seed), SMOKE_VECTORS if suite == "smoke" else None)

    if limit is not None:
        # Ops take turns, as do the grids of each op. Refusals run no kernel, so they come last.
        by_op: dict[tuple[bool, str], list[Iterator[Vector]]] = {}
        for each in slices:
            by_op.setdefault((each.grid.refusal is not None, each.grid.title), []).append(
                sample(each)
            )
        parts = [
            [_in_turns(s) for (kind, _), s in by_op.items() if kind == refused]
            for refused in (False, True)
        ]
        return itertools.islice(itertools.chain(*map(_in_turns, parts)), limit)
    if suite == "smoke":
        return itertools.chain.from_iterable(map(sample, slices))
    if (total := sum(each.size for each in slices)) > MAX_COMBINATIONS:
        raise ArgumentError(
            f"the grids have {total:,} combinations, and the limit is {MAX_COMBINATIONS:,}; "
            "sample them with --limit N or narrow them with --where"
        )
    return itertools.chain.from_iterable(slices)
