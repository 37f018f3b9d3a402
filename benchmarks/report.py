"""The manual's tables, as reStructuredText, from saved results."""

from collections.abc import Iterator

from benchmarks import compiled, limits
from benchmarks.models import summary as models
from benchmarks.ops import summary as ops
from benchmarks.ops.cases import without_rows
from benchmarks.ops.measure import Row
from benchmarks.results import Results
from benchmarks.table import Goal, Table, goal_table


def _tables(results: Results, most_losses: int | None) -> Iterator[Table]:
    machine = limits.saved(results)
    if machine and (rows := list(results.rows("ops", Row).values())):
        yield from (ops.goals(rows, machine), ops.families(rows), ops.losses(rows, most_losses))
    if timings := list(results.rows("models", models.Row).values()):
        yield from (models.timings(timings), models.goals(timings))
    pytorch = results.rows("compiled", compiled.Row).values()
    yield from (compiled.timings(pytorch), compiled.goals(pytorch))
    yield goal_table("Start-up", results.rows("startup", Goal).values())
    yield goal_table("Memory", results.rows("memory", Goal).values())


def paragraphs(results: Results, most_losses: int | None, as_text: bool) -> Iterator[str]:
    yield "{processor}, {threads} threads, torch {torch}.".format(**results.machine)
    if machine := limits.saved(results):
        yield f"{machine}."
    for table in _tables(results, most_losses):
        if table.rows:
            yield table.text() if as_text else table.rst()
    yield f"These have no row: {', '.join(f'``{name}``' for name in without_rows())}."
