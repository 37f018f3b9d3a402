"""The ``run`` command."""

import argparse
import contextlib
import dataclasses
import itertools
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sweeps import exports
from sweeps.cli.options import add_execution_options, given
from sweeps.cli.summary import Summary
from sweeps.grid import Grid
from sweeps.outcome import BAD, STATUSES
from sweeps.request import Request
from sweeps.runner import execute
from sweeps.sources import FAMILY
from sweeps.store import Result, Run, Store
from ttnn_ops import ArgumentError
from ttnn_ops.cli.commands import add_command, add_workers_option, positive
from ttnn_ops.registry.queries import registered_ops

# Counting a run's vectors for the progress bar stops here; a longer run's bar has no end.
_COUNTED = 50_000


def _targets(options: argparse.Namespace) -> list[str]:
    every = sorted({FAMILY + op.family for op in registered_ops()}) if options.all else []
    return [
        *every,
        *options.targets,
        *(FAMILY + name for name in options.family),
        *options.recordings,
    ]


def _matching(store: Store, targets: Sequence[str]) -> list[Run]:
    return [run for run in store.runs() if not targets or list(run.request.targets) == targets]


def _failed_request(store: Store, targets: list[str], fields: dict[str, Any]) -> Request | None:
    """Return the request that reruns the failures of the latest run, or ``None`` if it had none."""
    # A look at single vectors in between must not hide the rest of a run's failures.
    runs = [run for run in _matching(store, targets) if store.counts(run)]
    latest = next((run for run in runs if len(run.request.vectors) != 1), runs[0] if runs else None)
    if latest is None:
        raise ArgumentError(f"--failed: {store.path} has no such run yet")
    failed: Any = [result.vector for result in store.results(latest, BAD)]
    return dataclasses.replace(latest.request, **fields | {"vectors": failed}) if failed else None


def _run_to_resume(store: Store, targets: list[str], fields: dict[str, Any]) -> Run | None:
    def agrees(run: Run) -> bool:
        return all(getattr(run.request, name) == value for name, value in fields.items())

    runs = list(filter(agrees, _matching(store, targets)))
    if not runs and not targets:
        raise ArgumentError(f"--resume: {store.path} has no such run")
    return next((run for run in runs if not run.finished), runs[0] if runs else None)


def _count(request: Request, grids: Sequence[Grid]) -> int | None:
    """Count the vectors, and refuse a request that selects none or names an unknown one."""
    if request.vectors:
        missing = set(request.vectors) - {vector.id for vector in request.select(grids)}
        if missing:
            raise ArgumentError(f"there is no vector {min(missing)} in {' '.join(request.targets)}")
    count = sum(1 for _ in itertools.islice(request.select(grids), _COUNTED))
    if not count:
        raise ArgumentError(
            "no vector matches" + "".join(f" --where {each}" for each in request.where)
        )
    return count if count < _COUNTED else request.limit


@contextlib.contextmanager
def _progress(
    total: int | None, done: int, hidden: bool
) -> Iterator[Callable[[list[Result]], None]]:
    from rich import console, progress

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "{task.fields[bad]} bad",
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), auto_refresh=False, disable=hidden
    ) as bar:
        task, bad = bar.add_task("", total=total, completed=done, bad=0), 0

        def advance(results: list[Result]) -> None:
            nonlocal bad
            bad += sum(result.outcome.status in BAD for result in results)
            bar.update(task, advance=len(results), bad=bad, refresh=True)

        yield advance


def _choose(options: argparse.Namespace, store: Store) -> Run | Request | None:
    targets, fields = _targets(options), given(options)
    if options.resume and (resumed := _run_to_resume(store, targets, fields)):
        return resumed
    if options.failed:
        return _failed_request(store, targets, fields)
    return Request(
        targets or list(dict.fromkeys(each.rpartition("-")[0] or each for each in options.vectors)),
        **fields,
    )


def run(options: argparse.Namespace) -> int:
    """Check ops over their grids. Exits 1 if any vector fails, crashes or times out."""
    if not (_targets(options) or options.vectors or options.failed or options.resume):
        raise ArgumentError("name an op, a family or a sweep file, or pass --all or --from")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if options.junit:
        options.junit.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(Store(options.results, create=True)) as store:
        chosen = _choose(options, store)
        if chosen is None:
            empty = json.dumps(dict.fromkeys((*STATUSES, "on_device"), 0))
            print(empty if options.json else "Nothing failed in the latest run.")
            return 0
        request = chosen.request if isinstance(chosen, Run) else chosen
        with contextlib.chdir(request.folder if os.path.isdir(request.folder) else "."):
            grids = request.grids()
        total = _count(request, grids)
        current = chosen if isinstance(chosen, Run) else store.begin(request)
        done = sum(store.totals(current)[status] for status in STATUSES)
        try:
            with _progress(total, done, options.json) as advance:
                execute(store, current, grids, options.scheduler or options.workers, advance)
        except KeyboardInterrupt:
            print(f"Run {current.id} was interrupted; --resume finishes it.", file=sys.stderr)
            raise
        if options.junit:
            exports.write_junit(store, current, options.junit)
        summary = Summary(store, current, grids)
        print(json.dumps(summary.to_json()) if options.json else "\n".join(summary.lines()))
    return int(not summary.is_clean)


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "run", run)
    parser.add_argument(
        "targets", nargs="*", metavar="OP", help="an op, a family or a sweep file (.py)"
    )
    parser.add_argument("--family", action="append", default=[])
    parser.add_argument("--all", action="store_true", help="every op")
    parser.add_argument("--suite", choices=("smoke", "full"), help="default full")
    parser.add_argument(
        "--where", action="append", metavar="NAME=VALUE", help="such as dtype=bfloat16"
    )
    parser.add_argument(
        "--limit", type=positive(int), metavar="N", help="a seeded sample of N runnable vectors"
    )
    parser.add_argument("--seed", type=int, help="of the sample (default 0)")
    parser.add_argument("--vector", dest="vectors", action="append", default=[], metavar="ID")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--failed", action="store_true", help="rerun the failures of the latest run")
    again.add_argument("--resume", action="store_true", help="finish the latest unfinished run")
    add_execution_options(parser)
    add_workers_option(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")
    parser.add_argument("--perf", action="store_true", help="time each vector beside torch")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML")
