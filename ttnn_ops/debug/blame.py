"""Finding the calls that a model's final error comes from."""

import heapq
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch

from ttnn_ops.core.callsite import short_location
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.debug.correlation import Correlation
from ttnn_ops.debug.injection import EARLIER, Run, Site, Visit
from ttnn_ops.registry.ops.transfers import from_torch

#: One call stands for its site if it makes this much of the site's error.
_DOMINANT = 0.7
# In the error measure, a stray NaN or infinity outweighs any finite error of sane size.
_NON_FINITE_ERROR = 1e6


@dataclass(frozen=True)
class Suspect:
    """A call site, and how much of the final error it accounts for."""

    op: str
    location: str
    #: "kernel" if the site fails its local check, and "dtype" if it only rounds.
    cause: Literal["kernel", "dtype"]
    dtype: str
    #: The part of the final squared error that goes away when this site is repaired.
    share: float
    #: The part that remains when every other site is repaired.
    share_alone: float
    #: The site's calls, and the one that dominates, counted from 1, if one does.
    calls: int
    call: int | None
    description: str
    #: In a compiled PyTorch model, the module's name.
    module: str = ""

    def __str__(self) -> str:
        return self.description


@dataclass(frozen=True)
class Blame(Sequence[Suspect]):
    """The suspects, the one that recovers most first."""

    suspects: tuple[Suspect, ...]
    #: The run's worst output against the high-precision run's.
    pcc: float
    runs: int
    calls: int
    #: Sites that make less of the error than this were not searched.
    smallest_share: float

    def __getitem__(self, index: Any) -> Any:
        return self.suspects[index]

    def __len__(self) -> int:
        return len(self.suspects)

    def __str__(self) -> str:
        heading = (
            f"PCC {self.pcc:.6f} against high precision ({self.calls} calls, {self.runs} runs)"
        )
        ranked = [f"{rank}. {suspect}" for rank, suspect in enumerate(self, 1)]
        return "\n".join(
            [heading, *(ranked or [f"No site makes {100 * self.smallest_share:g}% of the error."])]
        )


class Search:
    def __init__(self, run: Callable[[], Any]) -> None:
        self._run, self.runs = run, 0
        self.visits: dict[Site, list[Visit]] = {}
        real = self._outputs(Run(lambda *_: True, self.visits))
        self._exact = self._outputs(Run(lambda *_: False))
        self.total = self._distance(real)
        if self._distance(self._outputs(Run(lambda *_: False))) > 1e-6 * self.total:
            raise ArgumentError(
                "blame: the run gives another result each time; fix its inputs and state"
            )
        pairs = zip(self._exact, real, strict=True)
        self.pcc = min(
            Correlation.of(exact, found.nan_to_num(0, 0, 0)).pcc for exact, found in pairs
        )

    def _outputs(self, run: Run) -> list[torch.Tensor]:
        self.runs += 1
        return run.outputs(self._run)

    def _distance(self, outputs: list[torch.Tensor]) -> float:
        """Return the outputs' squared relative error, in which independent errors add up."""
        if [each.shape for each in outputs] != [each.shape for each in self._exact]:
            return _NON_FINITE_ERROR
        total = 0.0
        for exact, found in zip(self._exact, outputs, strict=True):
            finite = exact.isfinite() & found.isfinite()
            stray = ~finite & (exact != found) & ~(exact.isnan() & found.isnan())
            scale = exact[exact.isfinite()].square().sum().item() or 1.0
            total += (found - exact)[finite].square().sum().item() / scale
            total += _NON_FINITE_ERROR * bool(stray.any())
        return total

    def share(self, errs: Callable[[Site, int], bool]) -> float:
        """Return the error of a run in which only some calls err, relative to the real run's."""
        return self._distance(self._outputs(Run(errs))) / self.total

    def alone(self, sites: Collection[Site]) -> float:
        return self.share(lambda site, _: site in sites)

    def worst_sites(self, smallest_share: float) -> Iterator[tuple[Site, float]]:
        """Bisect the sites, always splitting the group that makes the most error."""
        sites = [site for site, visits in self.visits.items() if any(each.lossy for each in visits)]
        order = itertools.count()
        groups = [(-1.0, next(order), sites)] if sites and self.total else []
        while groups and -groups[0][0] >= smallest_share:
            share, _, group = heapq.heappop(groups)
            if len(group) == 1:
                yield group[0], -share
                continue
            for half in (group[: len(group) // 2], group[len(group) // 2 :]):
                heapq.heappush(groups, (-self.alone(half), next(order), half))

    def dominant_call(self, site: Site, site_share: float) -> int | None:
        numbers = [number for number, visit in enumerate(self.visits[site]) if visit.lossy]
        while len(numbers) > 1:
            halves = (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :])
            enough = (
                h for h in halves if self._calls_alone(site, set(h)) >= _DOMINANT * site_share
            )
            numbers = next(enough, [])
        return numbers[0] if numbers else None

    def _calls_alone(self, chosen: Site, numbers: set[int]) -> float:
        return self.share(lambda site, number: site == chosen and number in numbers)

    def suspect(self, site: Site, alone: float) -> Suspect:
        share = min(1.0, max(0.0, 1 - self.share(lambda other, _: other != site)))
        visits, call = self.visits[site], self.dominant_call(site, alone)
        fault = next((visit.fault for visit in visits if visit.fault), "")
        text = _describe(site, visits, call, fault, share, alone)
        number = None if call is None else call + 1
        cause: Literal["kernel", "dtype"] = "kernel" if fault else "dtype"
        return Suspect(
            site.op,
            site.location,
            cause,
            site.dtype.label,
            share,
            alone,
            len(visits),
            number,
            text,
            site.module,
        )


def _describe(
    site: Site, visits: list[Visit], call: int | None, fault: str, share: float, alone: float
) -> str:
    place, visit = short_location(site.location, site.module), visits[call or 0]
    noun = ("weight" if visit.weight_of else "tensor") + ("s" if call is None else "")
    subject = f"the {site.dtype.label} result of {site.op} at {place}"
    if fault:
        subject = f"the wrong {site.op} kernel at {place}"
    elif site.op in (from_torch.name, EARLIER):
        subject = f"the {site.dtype.label} {noun} {'used ' if site.op == EARLIER else ''}at {place}"
    verb = "cause" if subject.split()[2].endswith("s") and not fault else "causes"
    lines = [f"{subject} {verb} {share:.0%} of the error"]
    if alone > share + 0.5:
        lines.append(f"another site hides it: on its own it makes {min(alone, 1):.0%}")
    if fault:
        lines.append(fault)
    if call is not None:
        which = f"call {call + 1} of {len(visits)} there, " if len(visits) > 1 else ""
        shown = () if site.module else visit.callers
        callers = "".join(f", from {short_location(caller)}" for caller in shown)
        lines.append(f"{which}shape {list(visit.shape)}{callers}")
        if visit.weight_of and site.op != EARLIER and not site.module:
            op, _, location = visit.weight_of.partition(" at ")
            lines.append(f"used by {op} at {short_location(location)}")
    if site.op == EARLIER:
        lines.append("estimated, since it was converted before the run")
    return "\n   ".join(lines)


def blame(run: Callable[[], Any], *, top: int = 3, smallest_share: float = 0.05) -> Blame:
    """Rank a model's call sites by how much of its final error each one causes.

    Args:
        run: Runs the model on fixed inputs and returns its outputs, as our tensors or torch's. If
            it returns none, the tensors that it reads with ``to_torch`` are its outputs. It is
            called many times, each from the same state of torch's random generator.
        top: The most sites to rank.
        smallest_share: Sites that make less of the error than this are not searched for.
    """
    if not callable(run):
        raise ArgumentError(
            f"blame: run is a {type(run).__name__}; expected a function that runs the model"
        )
    if not 0 < smallest_share <= 1:
        raise ArgumentError(f"blame: smallest_share is {smallest_share}; expected above 0, up to 1")
    search = Search(run)
    worst = itertools.islice(search.worst_sites(smallest_share), top)
    suspects = [search.suspect(*found) for found in worst]
    suspects.sort(key=lambda each: (-round(each.share, 2), -each.share_alone))
    calls = sum(map(len, search.visits.values()))
    return Blame(tuple(suspects), search.pcc, search.runs, calls, smallest_share)
