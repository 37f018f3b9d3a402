"""What the rows add up to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from statistics import geometric_mean

from benchmarks.limits import Limits
from benchmarks.ops.cases import FORMS, SIZES
from benchmarks.ops.measure import Row
from benchmarks.table import Goal, Table, goal_table, times
from benchmarks.timing import show

LOSING = 0.9
#: Ops whose arithmetic is an instruction or two, besides those of the families that only copy.
_STREAMING = {
    *("add", "subtract", "multiply", "add_", "subtract_", "multiply_", "maximum", "minimum"),
    *("eq", "ne", "gt", "ge", "lt", "le", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("abs", "neg", "relu", "square", "clamp", "where", "mac", "sum", "mean", "max", "min"),
}
_COPYING = {"ccl", "core", "creation", "data_movement", "embedding"}
#: Ops of those families that compute, or that address each element on its own.
_IRREGULAR = {"sort", "nonzero", "gather", "scatter", "scatter_add"}
_CONVOLUTIONS = {"conv1d", "conv2d", "conv_transpose2d"}


def grouped(rows: Iterable[Row], field: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups


def mean_ratio(rows: Iterable[Row]) -> float:
    """Return the geometric mean in which each family, and within it each size, counts alike."""
    return geometric_mean(
        geometric_mean(
            geometric_mean(row.ratio for row in sized) for sized in grouped(family, "size").values()
        )
        for family in grouped(rows, "family").values()
    )


def _is_memory_bound(row: Row) -> bool:
    return row.op in _STREAMING or (row.family in _COPYING and row.op not in _IRREGULAR)


def _over_out(row: Row) -> float:
    return (row.out or row.torch) / row.ours


def _each(
    figure: str, rows: Sequence[Row], value: Callable[[Row], float], least: float, spelling: str
) -> Iterator[Goal]:
    """State a goal that each of some rows should reach."""
    if values := [value(row) for row in rows]:
        short = sum(each < least for each in values)
        mean, worst = map(spelling.format, (geometric_mean(values), min(values)))
        measured = f"mean {mean}; worst {worst}; {short} of {len(values)} short"
        yield Goal(figure, measured, spelling.format(least), not short)


def _goals(rows: Sequence[Row], limits: Limits) -> Iterator[Goal]:
    def share(row: Row) -> float:
        return row.share(limits)[0]

    moving = [row for row in rows if not row.zero_copy]
    means = {
        "Geometric mean": rows,
        "The same without zero-copy rows": moving,
        # Without bfloat16 instructions, torch's bfloat16 products are many times slower.
        "The same in float32 alone": [row for row in moving if row.dtype == "float32"],
    }
    for figure, chosen in means.items():
        if chosen:
            mean = mean_ratio(chosen)
            yield Goal(figure, f"{times(mean)} over {len(chosen):,} rows", "2.50x", mean >= 2.5)
    large = [row for row in moving if row.size == "large"]
    streaming = list(filter(_is_memory_bound, large))
    products = [row for row in large if row.family == "matmul" and row.share(limits)[1] == "peak"]
    attention = [row for row in rows if "scaled_dot_product" in row.op]
    convolutions = [row for row in rows if row.op in _CONVOLUTIONS]
    ratio, multiple, percent = attrgetter("ratio"), "{:.2f}x", "{:.0%}"
    yield from _each("Each row", rows, ratio, LOSING, multiple)
    yield from _each("Large rows against out=", [r for r in large if r.out], _over_out, 1, multiple)
    yield from _each("Large memory-bound rows, of copy bandwidth", streaming, share, 0.8, percent)
    yield from _each("Large matmuls, of peak", products, share, 0.9, percent)
    yield from _each("Attention", attention, ratio, 2, multiple)
    yield from _each("Convolution against channels-last", convolutions, ratio, 1, multiple)


def goals(rows: Sequence[Row], limits: Limits) -> Table:
    return goal_table("Ops against torch eager", _goals(rows, limits))


def families(rows: Sequence[Row]) -> Table:
    def line(name: str, chosen: Sequence[Row]) -> list[str]:
        moving = [row for row in chosen if not row.zero_copy]
        parts = [
            *([row for row in moving if row.size == size] for size in SIZES),
            *([row for row in moving if row.form == form] for form in FORMS[1:]),
            *([row for row in moving if row.dtype == dtype] for dtype in ("bfloat16", "float32")),
            moving,
        ]
        means = [f"{mean_ratio(part):.2f}" if part else "" for part in parts]
        lost = f"{sum(row.ratio < LOSING for row in chosen)} of {len(chosen)}"
        return [name, str(len({row.op for row in chosen})), *means, lost]

    lines = [line(name, chosen) for name, chosen in grouped(rows, "family").items()]
    columns = [each.capitalize() for each in (*SIZES, *FORMS[1:])]
    header = ["Family", "Ops", *columns, "bfloat16", "float32", "All", f"Under {LOSING}x"]
    title = "torch's time over ours, without zero-copy rows"
    return Table(title, header, [*sorted(lines), line("all", rows)])


def losses(rows: Sequence[Row], most: int | None = None) -> Table:
    """List each op that loses a row, with its worst one, worst first."""
    lines = []
    for lost in grouped(
        sorted((r for r in rows if r.ratio < LOSING), key=attrgetter("ratio")), "op"
    ).values():
        worst = lost[0]
        sizes = " ".join(size for size in SIZES if any(row.size == size for row in lost))
        case = worst.label + " (zero-copy)" * worst.zero_copy
        figures = show(worst.ours), show(worst.torch), times(worst.ratio)
        lines.append([worst.op, str(len(lost)), sizes, case, *figures])
    shown = f"the worst {most} of {len(lines)} ops" if most and most < len(lines) else "by op"
    header = ["Op", "Rows", "Sizes", "Worst row", "Ours", "torch", "Ratio"]
    return Table(f"Rows under {LOSING}x, {shown}", header, lines[:most])
