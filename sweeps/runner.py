"""One run: from a request, through workers, into the results file."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

from sweeps.cluster import run_on_cluster
from sweeps.grid import Grid, Vector
from sweeps.inputs import Input
from sweeps.outcome import SKIPPED, Outcome
from sweeps.pool import Pool
from sweeps.store import Result, Run, Store
from sweeps.worker import VectorTask
from ttnn_ops.registry.reference import find_tensors

#: A kill loses at most this much work, which ``--resume`` does again.
_SAVE_SECONDS = 0.25
_SAVE_RESULTS = 2000


def _result(vector: Vector, outcome: Outcome) -> Result:
    inputs = find_tensors((vector.arguments.args, vector.arguments.kwargs), Input)[:3]
    described = [[each.shape, each.dtype.label, each.data] for each in inputs]
    return Result(
        vector.id, vector.grid.title, vector.grid.name, vector.parameters, described, outcome
    )


def execute(
    store: Store,
    run: Run,
    grids: Sequence[Grid],
    workers: int | str,
    advance: Callable[[list[Result]], None] = lambda _: None,
) -> None:
    """Run the vectors that a run still lacks, on local workers or at a Dask scheduler's address."""
    numbers, resumed = {grid: number for number, grid in enumerate(grids)}, bool(store.counts(run))
    in_flight: dict[str, Vector] = {}
    unsaved: list[Result] = []
    saved_at = time.monotonic()

    def save(force: bool = False) -> None:
        nonlocal saved_at
        if force or len(unsaved) >= _SAVE_RESULTS or time.monotonic() - saved_at >= _SAVE_SECONDS:
            store.add(run, unsaved)
            advance(unsaved)
            unsaved.clear()
            saved_at = time.monotonic()

    def tasks() -> Iterator[VectorTask]:
        for vector in run.request.select(grids):
            if resumed and store.find(run, vector.id):
                continue
            if reason := vector.arguments.skip_reason:
                unsaved.append(_result(vector, Outcome(SKIPPED, reason)))
                save()
            else:
                in_flight[vector.id] = vector
                yield VectorTask(vector.id, numbers[vector.grid], vector.positions)

    with contextlib.ExitStack() as stack:
        stack.callback(save, force=True)
        if isinstance(workers, str):
            batches = run_on_cluster(workers, run.request, tasks())
        else:
            batches = stack.enter_context(Pool(run.request, workers)).run(tasks())
        for finished in batches:
            for task, outcome in finished:
                assert isinstance(task, VectorTask) and outcome is not None
                unsaved.append(_result(in_flight.pop(task.id), outcome))
            save()
    store.finish(run)
