"""The ``shrink`` command."""

import argparse
import contextlib
import dataclasses
import shlex
from pathlib import Path
from typing import Any

import ttnn_ops
from sweeps.cli.options import add_execution_options, given
from sweeps.grid import Arguments
from sweeps.outcome import BAD, Outcome
from sweeps.perf import stacked_values
from sweeps.pool import Pool
from sweeps.request import Request
from sweeps.shrink import shrink, volume
from sweeps.store import Store
from sweeps.trial import planned_call
from sweeps.worker import CallTask
from ttnn_ops import ArgumentError
from ttnn_ops.cli.commands import add_command
from ttnn_ops.debug import reproducer
from ttnn_ops.registry.reference import map_tensors


def _request(options: argparse.Namespace) -> Request:
    """Take the candidates and the rest from the latest run in which the vector failed."""
    request = Request([options.id.rpartition("-")[0] or options.id])
    if options.results.exists():
        with contextlib.closing(Store(options.results)) as store:
            results = ((run, store.find(run, options.id)) for run in store.runs())
            failing = (
                run.request for run, result in results if result and result.outcome.status in BAD
            )
            request = next(failing, request)
    targets = [*options.targets, *options.recordings] or request.targets
    return dataclasses.replace(request, **given(options), targets=targets, vectors=[options.id])


class Shown:
    """A tensor as it appears in the printed call."""

    def __init__(self, tensor: ttnn_ops.Tensor) -> None:
        values = f" {stacked_values(tensor).tolist()}" if tensor.logical_volume() <= 20 else ""
        self._text = f"<{tensor.spec}{values}>"

    def __repr__(self) -> str:
        return self._text


def shrink_vector(options: argparse.Namespace) -> int:
    """Reduce a failing vector to a minimal call, and save that as a reproducer."""
    request = _request(options)
    vector = next(request.select(request.grids()), None)
    if vector is None:
        raise ArgumentError(f"there is no vector {options.id} in {' '.join(request.targets)}")
    if vector.grid.script or vector.grid.refusal is not None:
        raise ArgumentError(
            f"{options.id} is a refusal or a module's own `run`; only an op's call shrinks"
        )
    op = vector.grid.op
    with Pool(request, 1) as pool:

        def judge(arguments: Arguments) -> Outcome | None:
            [(_, outcome)] = [
                done for each in pool.run([CallTask(op.name, arguments)]) for done in each
            ]
            return outcome

        smallest, outcome = shrink(vector, judge)
    if outcome is None:
        print(f"{options.id} does not fail alone: it is fixed, or needs its neighbour first.")
        return 1
    with ttnn_ops.manage_device(backend=request.backend) as device:
        call = planned_call(op, smallest, device)
        path = reproducer.save(
            call, options.output, outcome.reason, options.id, bool(request.candidates)
        )
        args, kwargs = map_tensors((call.args, call.kwargs), ttnn_ops.Tensor, Shown)
        words = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
    candidates = [word for each in request.candidates for word in ("--candidate", each)]
    print(f"From {volume(vector.arguments):,} input elements to {volume(smallest):,}:")
    print(f"  {op.name}({', '.join(words)})")
    print(f"  {outcome.status.replace('_', ' ')}: {outcome.reason}")
    print(f"  rerun: {shlex.join(['python', '-m', 'ttnn_ops', 'replay', str(path), *candidates])}")
    return 0


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "shrink", shrink_vector)
    parser.add_argument("id", metavar="ID")
    parser.add_argument(
        "targets", nargs="*", metavar="FILE", help="its sweep file, if no stored run has it"
    )
    add_execution_options(parser)
    parser.add_argument(
        "--output", type=Path, default=Path(".sweeps", "reproducers"), metavar="FOLDER"
    )
