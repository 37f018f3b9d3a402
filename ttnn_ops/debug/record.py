"""What the debug decorator learns about each call, and about a whole run."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from ttnn_ops.registry.fallback_log import FallbackUse

REPORT_VERSION = 1


@dataclass(slots=True)
class Record:
    """One top-level call of an op. It holds no tensors."""

    op: str
    #: ``file:line`` in the user's code, and the same for the callers above it.
    location: str
    callers: tuple[str, ...]
    #: The specs of the tensors, as ``bfloat16[2, 3] TILE``.
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    #: In a compiled PyTorch model, the module that made the call, as ``named_modules`` names it.
    module: str = ""
    #: The local verdict: the kernel against the fallback on the same inputs. ``None`` if unchecked.
    passed: bool | None = None
    reason: str = ""
    pcc: float | None = None
    relative_error: float | None = None
    #: Against the high-precision shadow of the whole run: how far the model has drifted.
    global_pcc: float | None = None
    global_relative_error: float | None = None
    #: Seconds that the call took, if it ran its fallback.
    fallback_seconds: float | None = None
    #: "NaN", "infinity" or both, if the result has them; and those that the inputs had already.
    non_finite: tuple[str, ...] = ()
    inherited: tuple[str, ...] = ()
    #: Of a failure: what the wrong elements share, where they lie, and the saved reproducer.
    pattern: str = ""
    heat_map: list[list[int]] | None = None
    reproducer: str | None = None
    #: Of a failure on a mesh: the wrong shards, by their place in ``get_device_tensors``.
    shards: tuple[int, ...] = ()

    @property
    def status(self) -> str:
        return {True: "passed", False: "failed", None: "unchecked"}[self.passed]

    def to_json(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        infinite = [k for k, v in values.items() if isinstance(v, float) and not math.isfinite(v)]
        return values | dict.fromkeys(infinite)


@dataclass
class OpTotals:
    calls: int = 0
    failed: int = 0
    unchecked: int = 0
    worst_pcc: float | None = None
    worst_global_pcc: float | None = None


def _lowest(values: Iterable[float | None]) -> float | None:
    return min((value for value in values if value is not None), default=None)


@dataclass
class Report:
    """The records of a run, in order."""

    records: list[Record] = field(default_factory=list, repr=False)

    @property
    def failures(self) -> list[Record]:
        return [record for record in self.records if record.passed is False]

    @property
    def unchecked(self) -> list[Record]:
        """The calls that ran their fallback, or whose reference raised."""
        return [record for record in self.records if record.passed is None]

    def first_with(self, kind: str) -> Record | None:
        """Return the first call whose result holds a "NaN", or an "infinity"."""
        return next((record for record in self.records if kind in record.non_finite), None)

    def by_op(self) -> dict[str, OpTotals]:
        totals: dict[str, OpTotals] = {}
        for record in self.records:
            row = totals.setdefault(record.op, OpTotals())
            row.calls += 1
            row.failed += record.passed is False
            row.unchecked += record.passed is None
            row.worst_pcc = _lowest([row.worst_pcc, record.pcc])
            row.worst_global_pcc = _lowest([row.worst_global_pcc, record.global_pcc])
        return dict(sorted(totals.items()))

    def fallbacks(self) -> dict[str, FallbackUse]:
        uses: dict[str, FallbackUse] = {}
        for record in self.records:
            if record.fallback_seconds is not None:
                use = uses.get(record.op, FallbackUse(0, 0.0, ""))
                uses[record.op] = FallbackUse(
                    use.calls + 1, use.seconds + record.fallback_seconds, record.reason
                )
        return uses

    def to_json(self) -> dict[str, Any]:
        records = [record.to_json() for record in self.records]
        return {"format": "ttnn_ops.report", "version": REPORT_VERSION, "records": records}
