"""A run as CSV, as JUnit XML and as one self-contained page."""

import csv
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from sweeps.grid import describe, spell
from sweeps.grouping import group_failures
from sweeps.outcome import BAD, FAILED, PASSED, Outcome
from sweeps.store import Result, Run, Store
from ttnn_ops.debug.export import render

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_VALUES_PER_AXIS = 64
_FAILURES_LISTED = 200


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def write_csv(results: Iterable[Result], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(["vector", "op", "grid", "parameters", *Outcome._fields])
        for result in results:
            writer.writerow(
                map(_as_text, [*result[:3], describe(result.parameters), *result.outcome])
            )


def write_junit(store: Store, run: Run, path: Path) -> None:
    def attribute(text: str) -> str:
        return quoteattr(_NOT_XML.sub("?", text))

    totals = store.totals(run)
    failures, errors = totals[FAILED], sum(totals[status] for status in BAD) - totals[FAILED]
    tests = sum(totals.values()) - totals["on_device"]
    skipped = tests - failures - errors - totals[PASSED]
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n')
        file.write(f'<testsuite name="sweeps" tests="{tests}" failures="{failures}" ')
        file.write(f'errors="{errors}" skipped="{skipped}">\n')
        for result in store.results(run):
            status, reason = result.outcome[:2]
            file.write(
                f"<testcase classname={attribute(f'{result.op}.{result.grid}')} "
                f"name={attribute(result.vector)}>"
            )
            if status != PASSED:
                tag = "failure" if status == FAILED else "error" if status in BAD else "skipped"
                file.write(
                    f"<{tag} message={attribute(f'{reason} ({describe(result.parameters)})')}/>"
                )
            file.write("</testcase>\n")
        file.write("</testsuite>\n</testsuites>\n")


def _natural(label: str) -> list[tuple[float, str]]:
    parts = re.findall(r"(-?\d+(?:\.\d+)?)|([^\d-]+|-)", label)
    return [(float(number), "") if number else (0.0, text) for number, text in parts]


def _pass_rates(results: Iterable[Result]) -> dict[str, dict[str, list[tuple[str, int, int]]]]:
    """Return, by op and parameter, each value with its passed and its judged vectors."""
    tallies: defaultdict[tuple[str, str], dict[str, Counter[bool]]] = defaultdict(dict)
    for result in results:
        grid = "refusals" if result.grid.startswith("refuses_") else result.grid
        for name, value in {"grid": grid, **result.parameters}.items():
            axis, label = tallies[result.op, name], spell(value)
            label = label if label in axis or len(axis) < _VALUES_PER_AXIS else "others"
            axis.setdefault(label, Counter())[result.outcome.status == PASSED] += 1
    rates: dict[str, dict[str, list[tuple[str, int, int]]]] = {}
    for (op, name), axis in sorted(tallies.items()):
        cells = [
            (label, axis[label][True], axis[label].total()) for label in sorted(axis, key=_natural)
        ]
        rates.setdefault(op, {})[name] = cells
    return rates


def write_page(store: Store, run: Run, path: Path) -> None:
    text = render(
        "sweeps",
        "sweep.html",
        run=run,
        totals=store.totals(run),
        counts=store.counts(run),
        groups=list(group_failures(store.results(run))),
        rates=_pass_rates(store.results(run, (PASSED, *BAD))),
        failures=list(itertools.islice(store.results(run, BAD), _FAILURES_LISTED)),
        describe=describe,
    )
    path.write_text(text, encoding="utf-8")
