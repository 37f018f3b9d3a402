"""The manual's plot, from saved results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.models import summary as models
from benchmarks.ops import summary as ops
from benchmarks.ops.cases import SIZES
from benchmarks.ops.measure import Row
from benchmarks.results import Results

#: By series, then by label: another library's time over ours.
Series = dict[str, dict[str, float]]


def _of_ops(rows: Sequence[Row]) -> Series:
    moving = sorted((row for row in rows if not row.zero_copy), key=lambda row: row.family)
    return {
        size: {
            family: ops.mean_ratio(chosen)
            for family, chosen in ops.grouped(
                (r for r in moving if r.size == size), "family"
            ).items()
        }
        for size in SIZES
    }


def _of_models(rows: Sequence[models.Row]) -> Series:
    series: Series = {}
    for workload, group in models.by_workload(rows).items():
        ours = group.pop(models.OURS, None)
        for name, row in group.items():
            if ours and row.is_right:
                # A peer that ran at a higher precision than we did is a series of its own.
                wider = row.precision == "float32" != row.dtype
                points = series.setdefault(f"{name} (float32)" if wider else name, {})
                points[str(workload)] = row.seconds / ours.seconds
    return series


def _panel(axes: Any, title: str, series: Series) -> None:
    labels = list(dict.fromkeys(label for points in series.values() for label in points))
    for (name, points), marker in zip(series.items(), "os^Dv<>PX", strict=False):
        axes.plot(points.values(), list(map(labels.index, points)), marker, label=name, alpha=0.8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.3g}x")
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_title(title, loc="left")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def draw(results: Results, path: Path) -> None:
    try:
        import matplotlib.figure
    except ImportError:
        raise SystemExit("matplotlib is not installed; it is in the `plots` extra") from None
    every = {
        "Ops: torch's time over ours": _of_ops(list(results.rows("ops", Row).values())),
        "Models: each peer's time over ours": _of_models(
            list(results.rows("models", models.Row).values())
        ),
    }
    panels = {title: series for title, series in every.items() if any(series.values())}
    if not panels:
        raise SystemExit(f"{results.path} has no ratios of ops or models")
    figure = matplotlib.figure.Figure((8.5, 3.8 * len(panels)), layout="constrained")
    for (axes,), panel in zip(
        figure.subplots(len(panels), squeeze=False), panels.items(), strict=True
    ):
        _panel(axes, *panel)
    # Text stays text, and the same results give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "benchmarks"}):
        figure.savefig(path, metadata={"Date": None})
