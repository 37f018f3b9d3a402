"""The commands that read stored runs: ``results``, ``diff`` and ``report``."""

import argparse
import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sweeps import exports
from sweeps.cli.options import add_results_option
from sweeps.cli.summary import Summary
from sweeps.grid import describe
from sweeps.outcome import BAD, PASSED, Outcome
from sweeps.store import Result, Run, Store
from ttnn_ops.cli.commands import add_command
from ttnn_ops.debug.summary import table

#: A vector has slowed down if it takes this many times as long, and this much longer.
SLOWER_RATIO, SLOWER_SECONDS = 1.5, 2e-6
_LISTED = 20


def _list_runs(store: Store, as_json: bool) -> str:
    entries, rows = [], []
    for run in store.runs():
        totals, what = store.totals(run), " ".join([*run.request.targets, *run.request.candidates])
        times = {"run": run.id, "started": run.started, "finished": run.finished}
        entries.append(
            times | totals | {"request": vars(run.request), "environment": run.environment}
        )
        bad, note = sum(totals[status] for status in BAD), "" if run.finished else " (unfinished)"
        rows.append(
            (
                run.id,
                run.started,
                run.environment["commit"] or "-",
                totals[PASSED],
                bad,
                what + note,
            )
        )
    header = ("run", "started", "commit", "passed", "bad", "")
    return json.dumps(entries) if as_json else "\n".join(table(header, rows, left=3))


def results(options: argparse.Namespace) -> int:
    """List the stored runs, summarise one, or export one as CSV."""
    with contextlib.closing(Store(options.results)) as store:
        if options.csv:
            exports.write_csv(store.results(store.run(options.run)), options.csv)
        elif options.run is None:
            print(_list_runs(store, options.json))
        else:
            summary = Summary(store, store.run(options.run))
            print(json.dumps(summary.to_json()) if options.json else "\n".join(summary.lines()))
    return 0


def _slow_down(before: Outcome, after: Outcome) -> float | None:
    if not before.seconds or not after.seconds or after.seconds - before.seconds < SLOWER_SECONDS:
        return None
    ratio = after.seconds / before.seconds
    # torch was timed in turns with us, so what slowed it too was the machine.
    if before.torch_seconds and after.torch_seconds:
        ratio = min(ratio, ratio * before.torch_seconds / after.torch_seconds)
    return ratio if ratio >= SLOWER_RATIO else None


def _changes(store: Store, old: Run, new: Run) -> Iterator[tuple[str, Result, str]]:
    for result in store.results(new):
        earlier, after = store.find(old, result.vector), result.outcome
        was_bad = earlier is not None and earlier.outcome.status in BAD
        if after.status in BAD and not was_bad:
            yield (
                "new_failures",
                result,
                after.reason + ("" if earlier else f" (not in run {old.id})"),
            )
        elif after.status == PASSED and was_bad:
            yield "fixes", result, ""
        elif earlier and (ratio := _slow_down(earlier.outcome, after)):
            yield "slow_downs", result, f"{ratio:.1f}x as long"


def diff(options: argparse.Namespace) -> int:
    """Compare two runs: new failures, fixes and slow-downs. Exits 1 on a new failure."""
    found: dict[str, list[str]] = {"new_failures": [], "fixes": [], "slow_downs": []}
    with contextlib.closing(Store(options.results)) as store:
        for kind, result, note in _changes(store, store.run(options.old), store.run(options.new)):
            line = f"  {result.vector} {result.grid} {describe(result.parameters)}"
            line += f": {note}" if note else ""
            found[kind].append(
                result.vector if options.json or len(found[kind]) >= _LISTED else line
            )
    if options.json:
        print(json.dumps(found))
    for kind, lines in () if options.json else found.items():
        more = [f"  and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
        title = kind.replace("w_d", "w-d").replace("_", " ").capitalize()
        print(f"{title}: {len(lines):,}", *lines[:_LISTED], *more, sep="\n")
    return int(bool(found["new_failures"]))


def report(options: argparse.Namespace) -> int:
    """Write a run as one self-contained HTML page."""
    with contextlib.closing(Store(options.results)) as store:
        exports.write_page(store, store.run(options.run), options.output)
    print(options.output)
    return 0


def add_commands(commands: Any) -> None:
    listing = add_command(commands, "results", results)
    listing.add_argument("run", type=int, nargs="?", metavar="RUN")
    listing.add_argument(
        "--csv", type=Path, metavar="FILE", help="export the run, by default the latest"
    )
    comparing = add_command(commands, "diff", diff)
    comparing.add_argument("old", type=int, metavar="RUN")
    comparing.add_argument("new", type=int, metavar="RUN")
    writing = add_command(commands, "report", report)
    writing.add_argument("run", type=int, nargs="?", metavar="RUN", help="by default the latest")
    writing.add_argument(
        "--output", "-o", type=Path, default=Path("sweep-report.html"), metavar="FILE"
    )
    for parser in (listing, comparing, writing):
        add_results_option(parser)
    for parser in (listing, comparing):
        parser.add_argument("--json", action="store_true")
