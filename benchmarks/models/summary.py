"""The models' rows, and what they add up to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from benchmarks.models.workloads import Workload
from benchmarks.table import Goal, Table, goal_table, times
from benchmarks.timing import show

OURS = "ours"
REQUIRED_PCC = 0.99
#: Bytes a weight, with its share of a block's scale.
WEIGHT_BYTES = {"float32": 4, "bfloat16": 2, "BF16": 2, "bfloat8_b": 17 / 16, "Q8_0": 34 / 32}


@dataclass(frozen=True)
class Row:
    model: str
    case: str
    dtype: str
    contender: str
    precision: str
    #: For a forward pass, or for one decoded token.
    seconds: float
    #: Against transformers in float32.
    pcc: float
    #: When the command that timed it started.
    run: float
    #: For a decoder: the weights that a token reads, and what new tokens made us build.
    weights: int = 0
    compiled: int | None = None
    #: For a decoder: the bytes a second that memory gave in the same turns.
    bandwidth: float = 0

    @property
    def workload(self) -> Workload:
        return Workload(self.model, self.case, self.dtype)

    @property
    def is_right(self) -> bool:
        return self.pcc >= REQUIRED_PCC

    def share(self) -> float:
        """Return the share of the rate at which memory can supply a token's weights."""
        return self.weights * WEIGHT_BYTES[self.precision] / self.bandwidth / self.seconds

    def speed(self) -> str:
        if not self.weights:
            return show(self.seconds)
        return f"{1 / self.seconds:,.1f} tokens/s ({self.share():.0%} of bandwidth)"


def by_workload(rows: Iterable[Row]) -> dict[Workload, dict[str, Row]]:
    groups: dict[Workload, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        groups[row.workload][row.contender] = row
    return dict(groups)


def timings(rows: Iterable[Row]) -> Table:
    lines = []
    for workload, group in by_workload(rows).items():
        for index, row in enumerate(group.values()):
            lead = times(row.seconds / group[OURS].seconds) if OURS in group else ""
            pcc = f"{row.pcc:.5f}" + ("" if row.is_right else " WRONG")
            cells = [row.contender, row.precision, row.speed(), lead, pcc]
            lines.append(["" if index else str(workload), *cells])
    return Table("Models", ["Model", "Library", "Ran in", "Speed", "Time over ours", "PCC"], lines)


def _against(figure: str, ours: Row, rivals: Iterable[Row], least: float) -> Iterator[Goal]:
    """Compare with the fastest of some rivals whose output is right."""
    if right := [row for row in rivals if row.is_right]:
        best = min(right, key=lambda row: row.seconds)
        ratio = best.seconds / ours.seconds
        note = "" if best.run == ours.run else ", from another run"
        measured = f"{times(ratio)} ({best.contender} in {best.precision}{note})"
        yield Goal(
            f"{ours.workload} {figure}", measured, times(least), ours.is_right and ratio >= least
        )


def _goals(groups: dict[Workload, dict[str, Row]]) -> Iterator[Goal]:
    for workload, group in groups.items():
        if (ours := group.get(OURS)) is None:
            continue
        peers = [row for row in group.values() if row is not ours]
        if (workload.name, workload.dtype) == ("bert", "bfloat16"):
            yield from _against(
                "against eager", ours, (r for r in peers if r.contender == "eager"), 2
            )
        if workload.name == "bert":
            alike = (row for row in peers if row.precision == ours.precision)
            yield from _against("against the best peer at its precision", ours, alike, 1)
        else:
            yield from _against("against the best peer", ours, peers, 1)
        if workload.name != "llama":
            continue
        yield Goal(f"{workload}, built by new tokens", str(ours.compiled), "0", not ours.compiled)
        if workload.dtype == "bfloat16":
            share = ours.share()
            yield Goal(f"{workload}, of read bandwidth", f"{share:.0%}", "85%", share >= 0.85)
        elif dense := groups.get(Workload("llama", workload.case, "bfloat16"), {}).get(OURS):
            yield from _against("against bfloat16", ours, [dense], 1.6)


def goals(rows: Iterable[Row]) -> Table:
    return goal_table("Models against their peers", _goals(by_workload(rows)))
