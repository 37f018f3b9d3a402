"""Grouping failures by what they share and the passing vectors lack."""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sweeps.grid import spell
from sweeps.outcome import BAD, PASSED
from sweeps.store import Result

# Each side of each op is judged on at most this many vectors, whose ids put them in random order.
_SAMPLE = 10_000
_GROUPS_PER_OP = 4
_TRAITS_PER_GROUP = 3

Traits = frozenset[str]


@dataclass(frozen=True)
class Group:
    op: str
    status: str
    count: int
    description: str
    #: The group's smallest vector.
    example: Result


def traits(result: Result) -> Traits:
    """Return what can be said of a vector, each as a phrase that follows "have"."""
    found = {f"{name}={spell(value)}" for name, value in result.parameters.items()}
    found.add(f"grid={result.grid}")
    if result.inputs:
        shape, dtype, data = result.inputs[0]
        volume, width = math.prod(shape), (1, *shape)[-1]
        found |= {f"dtype={dtype}", f"data={data}", f"rank {len(shape)}"}
        found.add("at least one element" if volume else "no elements")
        for unit in (2, 4, 8, 16, 32, 64) if shape and volume else ():
            found.add(f"a width that is {'not ' if width % unit else ''}a multiple of {unit}")
            if volume % unit:
                found.add(f"a number of elements that is not a multiple of {unit}")
        found |= {
            f"more than {size:,} elements" for size in (1, 64, 1024, 8192, 65536) if volume > size
        }
        found |= {f"a width above {size:,}" for size in (16, 64, 256, 1024) if width > size}
        found |= {"a block format"} if dtype.endswith("_b") else set()
        found |= {"an integer dtype"} if "int" in dtype else set()
    return frozenset(map(sys.intern, found))


def _explain(failed: list[Traits], passed: list[Traits]) -> tuple[list[str], int]:
    """Return the traits that best tell these failures from the passes, and the passes with them."""
    chosen: list[str] = []
    total, best = len(failed), 0.0
    for _ in range(_TRAITS_PER_GROUP):
        hits, misses = (
            Counter(trait for each in side for trait in each) for side in (failed, passed)
        )
        # Covering every failure counts for more than excluding every pass.
        scores = {
            t: (n / total) ** 2 * n / (n + misses[t])
            for t, n in hits.items()
            if misses[t] < len(passed)
        }
        trait = max(sorted(scores), key=lambda t: (scores[t], -len(t)), default=None)
        if trait is None or scores[trait] <= 1.1 * best:
            break
        best = scores[trait]
        chosen.append(trait)
        failed, passed = ([each for each in side if trait in each] for side in (failed, passed))
    return chosen, len(passed)


def _size(result: Result) -> tuple[bool, int]:
    volume = sum(math.prod(shape) for shape, _, _ in result.inputs)
    return not volume, volume


def _groups(op: str, status: str, failures: list[Result], passed: list[Traits]) -> Iterator[Group]:
    remaining = [(result, traits(result)) for result in failures]
    for turn in range(_GROUPS_PER_OP):
        if not remaining:
            return
        last = turn == _GROUPS_PER_OP - 1
        shared, exceptions = (
            ([], 0) if last else _explain([found for _, found in remaining], passed)
        )
        members = [result for result, found in remaining if found.issuperset(shared)]
        remaining = [pair for pair in remaining if not pair[1].issuperset(shared)]
        count = f"{'all ' if len(members) == len(failures) else ''}{len(members):,}"
        text = f"{count} have {' and '.join(shared)}" if shared else f"{count} share no one trait"
        if not passed:
            text = f"{count}, and no vector passes"
        elif shared and exceptions:
            text += f" (so do {exceptions:,} that pass)"
        yield Group(op, status, len(members), text, min(members, key=_size))


def group_failures(results: Iterable[Result]) -> Iterator[Group]:
    """Group results that come op by op, as the store gives them."""
    for op, each_op in itertools.groupby(results, lambda result: result.op):
        samples: dict[str, list[Result]] = {status: [] for status in (*BAD, PASSED)}
        for result in each_op:
            sample = samples.get(result.outcome.status)
            if sample is not None and len(sample) < _SAMPLE:
                sample.append(result)
        if any(samples[status] for status in BAD):
            passed = [traits(result) for result in samples[PASSED] if result.outcome.on_device]
            for status in BAD:
                yield from _groups(op, status, samples[status], passed)
