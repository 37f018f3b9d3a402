"""A run's summary, in words and as JSON."""

import itertools
import shlex
import statistics
from collections.abc import Collection, Iterator
from typing import Any

from sweeps.grid import Grid, describe
from sweeps.grouping import Group, group_failures
from sweeps.outcome import BAD, PASSED, STATUSES, XFAILED
from sweeps.store import DEFAULT_PATH, Run, Store
from ttnn_ops.debug.summary import table


class Summary:
    def __init__(self, store: Store, run: Run, grids: Collection[Grid] = ()) -> None:
        self._store, self._run, self._grids = store, run, grids
        self.totals = store.totals(run)
        self.is_clean = not any(self.totals[status] for status in BAD)
        self._groups = [] if self.is_clean else list(group_failures(store.results(run)))

    def _rerun(self, group: Group) -> str:
        return self._run.request.rerun_command(group.example.vector, self._grids)

    def _speed(self) -> dict[str, float]:
        """Return each op's geometric mean of torch's time over ours."""
        results = self._store.results(self._run, [PASSED]) if self._run.request.perf else ()
        speeds = {}
        for op, each_op in itertools.groupby(results, lambda result: result.op):
            times = ((each.outcome.torch_seconds, each.outcome.seconds) for each in each_op)
            if ratios := [theirs / ours for theirs, ours in times if theirs and ours]:
                speeds[op] = statistics.geometric_mean(ratios)
        return speeds

    def to_json(self) -> dict[str, Any]:
        groups = [
            {
                "op": group.op,
                "status": group.status,
                "count": group.count,
                "shared": group.description,
                "vector": group.example.vector,
                "reason": group.example.outcome.reason,
                "rerun": self._rerun(group),
            }
            for group in self._groups
        ]
        speed = {"speed": self._speed()} if self._run.request.perf else {}
        return self.totals | {"run": self._run.id, "failures": groups} | speed

    def lines(self) -> Iterator[str]:
        speed = self._speed()
        header = [
            "op",
            *(name.replace("_", " ") for name in self.totals),
            *["vs torch"] * bool(speed),
        ]
        rows = [
            [op, *counts.values(), *[f"{speed[op]:.2f}x" if op in speed else "-"] * bool(speed)]
            for op, counts in self._store.counts(self._run).items()
        ]
        yield from table(header, rows)
        elsewhere = (
            ""
            if self._store.path == DEFAULT_PATH
            else f" --results {shlex.quote(str(self._store.path))}"
        )
        for group in self._groups:
            example = group.example
            yield ""
            yield f"{group.op}, {group.status.replace('_', ' ')}: {group.description}"
            yield f"  smallest: {example.grid} {describe(example.parameters)}"
            yield f"  {example.outcome.reason}"
            yield f"  rerun:  {self._rerun(group)}"
            if example.inputs:
                yield f"  reduce: python -m sweeps shrink {shlex.quote(example.vector)}{elsewhere}"
        shown = [name for name in STATUSES if name != XFAILED or self.totals[name]]
        counts = ", ".join(f"{self.totals[name]:,} {name.replace('_', ' ')}" for name in shown)
        yield ""
        yield f"Run {self._run.id}: {counts}; {self.totals['on_device']:,} ran on the device"
