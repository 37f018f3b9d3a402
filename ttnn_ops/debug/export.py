"""Writing a report as JSON, or as one self-contained page."""

import json
import os
from pathlib import Path
from typing import Any

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.debug import summary
from ttnn_ops.debug.record import Report
from ttnn_ops.debug.session import DETAILED_FAILURES


def render(package: str, template: str, **context: Any) -> str:
    """Fill one of a package's HTML templates, which may include this package's style sheet."""
    import jinja2

    loaders = [jinja2.PackageLoader(name) for name in (package, "ttnn_ops.debug")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template(template).render(**context)


def check_report_path(path: str | os.PathLike[str]) -> Path:
    """Refuse a path before the run, so that the run is not wasted."""
    if Path(path).suffix.lower() not in (".html", ".htm", ".json") or Path(path).is_dir():
        raise ArgumentError(
            f"the report's path is {os.fspath(path)!r}; expected a .html or .json file"
        )
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(path)


def write_report(report: Report, path: str | os.PathLike[str]) -> None:
    """Write a report as a page or as JSON, by the path's suffix."""
    target = check_report_path(path)
    if target.suffix.lower() == ".json":
        text = json.dumps(report.to_json(), allow_nan=False)
    else:
        failures = [(n, each) for n, each in enumerate(report.records, 1) if each.passed is False]
        text = render(
            "ttnn_ops.debug",
            "report.html",
            counts=summary.counts(report),
            findings=list(summary.findings(report)),
            fallbacks=summary.fallback_ranking(report.fallbacks()),
            totals=report.by_op(),
            failures=failures[:DETAILED_FAILURES],
            failure_count=len(failures),
            short=summary.short_location,
            data=_compact(report),
        )
    target.write_text(text, encoding="utf-8")


def _compact(report: Report) -> dict[str, Any]:
    """Return the table's rows with each text stored once, which keeps long runs small."""
    texts: dict[str, int] = {}
    rows = []
    for record in report.records:
        words = (
            record.op,
            summary.short_location(record.location, record.module),
            record.status,
            f"{', '.join(record.inputs)} → {', '.join(record.outputs)}",
            record.reason,
        )
        numbers = (pcc and round(pcc, 9) for pcc in (record.pcc, record.global_pcc))
        rows.append([*(texts.setdefault(word, len(texts)) for word in words), *numbers])
    return {"texts": list(texts), "rows": rows}
