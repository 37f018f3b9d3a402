"""A report in plain words, for the terminal."""

import itertools
import shlex
from collections.abc import Iterator, Mapping, Sequence

from ttnn_ops.core.callsite import short_location
from ttnn_ops.debug.record import Record, Report
from ttnn_ops.registry.fallback_log import FallbackUse

_LISTED = 5


def table(header: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> list[str]:
    """Lay out columns: the first `left` and any last one without a heading flush left."""
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if i < left or not name else str.rjust for i, name in enumerate(header)]
    return [
        "  ".join(map(lambda pad, cell, width: pad(cell, width), pads, row, widths)).rstrip()
        for row in cells
    ]


def _pcc(value: float | None) -> str:
    return "-" if value is None else f"{value:.6f}"


def _at(record: Record) -> str:
    return f"{record.op} at {short_location(record.location, record.module)}"


def describe_failure(record: Record) -> str:
    lines = [f"{_at(record)} failed: {record.reason}"]
    lines += [f"  called from {short_location(caller)}" for caller in record.callers]
    if record.pattern:
        lines.append(f"  pattern: {record.pattern}")
    lines.append(
        f"  {', '.join(record.inputs)} -> {', '.join(record.outputs)}; PCC {_pcc(record.pcc)}"
    )
    if record.reproducer:
        lines.append(f"  rerun it: python -m ttnn_ops replay {shlex.quote(record.reproducer)}")
    return "\n".join(lines)


def fallback_ranking(uses: Mapping[str, FallbackUse]) -> list[str]:
    ranked = sorted(uses.items(), key=lambda item: -item[1].seconds)
    rows = [(name, use.calls, f"{use.seconds * 1e3:.1f} ms", use.reason) for name, use in ranked]
    heading = "Ops that fell back, by the time they cost (implement these next):"
    return [heading, *table(("op", "calls", "time", ""), rows)] if rows else []


def findings(report: Report) -> Iterator[str]:
    """Yield what a reader should know besides the failures."""
    for kind in ("NaN", "infinity"):
        if record := report.first_with(kind):
            origin = (
                "its input had one already" if kind in record.inherited else "its inputs had none"
            )
            yield f"First {kind}: {_at(record)}; {origin}."
    followed = [record for record in report.records if record.global_relative_error is not None]
    if followed:
        last = _pcc(followed[-1].global_pcc)
        yield f"Drift from the high-precision run at the last call: PCC {last}."
        # Measured from the worst so far, since neighbouring calls may belong to other branches.
        errors = [record.global_relative_error or 0.0 for record in followed]
        peaks = [0.0, *itertools.accumulate(errors, max)]
        index = max(range(len(errors)), key=lambda i: errors[i] - peaks[i])
        if errors[index] > 0:
            growth = f"{peaks[index]:.2%} to {errors[index]:.2%}"
            yield f"The error grew most in {_at(followed[index])}, from {growth}."
    broken = [record for record in report.unchecked if record.fallback_seconds is None]
    for record in broken[:_LISTED]:
        yield f"Unchecked: {_at(record)}: {record.reason}"


def counts(report: Report) -> str:
    total, failed, unchecked = len(report.records), len(report.failures), len(report.unchecked)
    calls, passed = f"{total:,} call{'s' * (total != 1)}", total - failed - unchecked
    return f"{calls}: {passed:,} passed, {failed:,} failed, {unchecked:,} unchecked"


def summarise(report: Report) -> str:
    rows = [
        (
            name,
            row.calls,
            row.failed,
            row.unchecked,
            _pcc(row.worst_pcc),
            _pcc(row.worst_global_pcc),
        )
        for name, row in report.by_op().items()
    ]
    header = ("op", "calls", "failed", "unchecked", "worst PCC", "worst global PCC")
    sections = [table(header, rows), [*findings(report)], fallback_ranking(report.fallbacks())]
    if failures := report.failures:
        sections.append([f"First failure: {describe_failure(failures[0])}"])
        others = list(dict.fromkeys(map(_at, failures)))[1:]
        more = [f"and {len(others) - _LISTED} more places"] if len(others) > _LISTED else []
        sections.append([f"Also failed: {', '.join(others[:_LISTED] + more)}"] if others else [])
    sections.append([f"Debug decorator: {counts(report)}"])
    return "\n\n".join("\n".join(section) for section in sections if section)
