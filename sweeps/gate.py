"""The merge gate: what an op still lacks for its stage."""

import contextlib
import doctest
import inspect
import io
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

import ttnn_ops
from sweeps.coverage import unvaried_parameters
from sweeps.declare import library_grids
from sweeps.outcome import BAD, PASSED
from sweeps.request import Request
from sweeps.runner import execute
from sweeps.store import Store
from sweeps.trial import allowing_fallbacks
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.operation import Op, Operation


def contract_gaps(op: Operation[..., Any]) -> Iterator[str]:
    text = inspect.getdoc(op) or ""
    if not text.split("\n\n")[0].endswith(".") or "TODO" in text:
        yield "contract: the docstring must open with one sentence and have no TODO left"
    # A family explains its shared parameters once, in its module.
    both = text + (sys.modules[op.function.__module__].__doc__ or "")
    for name in op.parameters.own:
        if not re.fullmatch(r"input_tensor(_[abc])?", name) and not re.search(rf"\b{name}\b", both):
            yield f"contract: parameter {name} is not documented"


def example_gaps(op: Operation[..., Any]) -> Iterator[str]:
    with ttnn_ops.manage_device() as device, allowing_fallbacks():
        names = {"torch": torch, "ttnn_ops": ttnn_ops, "device": device}
        test = doctest.DocTestParser().get_doctest(op.__doc__ or "", names, op.name, None, None)
        calls_it = any(f"{op.name}(" in example.source for example in test.examples)
        if not calls_it or not any(example.want for example in test.examples):
            yield "example: the docstring needs a doctest that calls the op and shows a result"
            return
        log = io.StringIO()
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
        if runner.run(test, out=log.write).failed:
            last = log.getvalue().strip().splitlines()[-1].strip()
            yield f"example: its doctest fails with {last}"


def fallback_gaps(op: Op[..., Any]) -> Iterator[str]:
    if op.reference is None:
        yield "fallback: none is attached"
        return
    declared = op.parameters.signature.parameters
    required = [
        n for n in op.parameters.own if n in declared and declared[n].default is declared[n].empty
    ]
    try:
        theirs = dict(inspect.signature(op.reference.function).parameters)
    except ValueError:
        # torch's built-ins have no signature, and can only be trusted with what has no default.
        theirs = {name: declared[name] for name in required}
    positional = [name for name, each in theirs.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    for index, name in enumerate(op.parameters.own):
        by_position = (
            name in required and op.parameters.takes_tensors(name) and index < len(positional)
        )
        if name not in theirs and not by_position:
            yield f"fallback: it has no parameter {name}"
        elif (
            name in declared
            and name not in required
            and theirs[name].default != declared[name].default
        ):
            yield f"fallback: its default for {name} differs from the op's"


def grid_gaps(op: Op[..., Any]) -> Iterator[str]:
    grids = library_grids().get(op.name, [])
    if all(grid.refusal is not None for grid in grids):
        yield "grid: there is none"
    else:
        yield from (f"grid: it never varies {name}" for name in unvaried_parameters(op, grids))
    if all(grid.refusal is None for grid in grids):
        yield "refusals: the grid names no call that must be refused"
    if backends_of(op) and not any(grid.eager for grid in grids):
        yield "benchmark: the grid has no @timed row"


def _sweep_gaps(ops: Sequence[Op[..., Any]], suite: str, workers: int) -> Iterator[tuple[str, str]]:
    """Sweep on the default back end, in supervised workers, without touching the user's results."""
    request = Request([op.name for op in ops], suite)
    grids = request.grids()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Store(Path(folder, "gate"), True)) as store,
    ):
        run = store.begin(request)
        execute(store, run, grids, workers)
        counts = store.counts(run)
        examples = {result.op: result for result in store.results(run, BAD)}
    for op in ops:
        tally = counts.get(op.name, {})
        if example := examples.get(op.name):
            bad, rerun = (
                sum(tally[status] for status in BAD),
                request.rerun_command(example.vector, grids),
            )
            yield (
                op.name,
                f"sweep: {bad} vectors fail, one with: {example.outcome.reason} ({rerun})",
            )
        elif not tally.get(PASSED):
            yield op.name, "sweep: no vector ran"
        elif request.backend in backends_of(op) and not tally["on_device"]:
            yield op.name, "kernel: it is declared, but no vector ran on it"


def gaps(
    operations: Sequence[Operation[..., Any]], suite: str, workers: int
) -> dict[str, list[str]]:
    """Return what each operation lacks. A transfer needs only its contract and example."""
    found = {each.name: [*contract_gaps(each)] for each in operations}
    ops = [each for each in operations if isinstance(each, Op)]
    for op in ops:
        found[op.name] += [*fallback_gaps(op), *grid_gaps(op)]
    runnable = [op for op in ops if op.reference is not None and op.name in library_grids()]
    died = set()
    for name, gap in _sweep_gaps(runnable, suite, workers) if runnable else ():
        found[name].append(gap)
        died |= {name} if "the process" in gap or "still running" in gap else set()
    # Examples run in this process, so a kernel that has crashed or hung a worker is not tried.
    for each in operations:
        found[each.name] += [] if each.name in died else example_gaps(each)
    return found
