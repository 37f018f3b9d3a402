"""Running one call under the debug decorator, and making its record."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import torch

from ttnn_ops.core.callsite import user_module, user_stack
from ttnn_ops.core.tensor import values_of
from ttnn_ops.debug import patterns
from ttnn_ops.debug.candidate import CandidateResultError
from ttnn_ops.debug.checking import Check
from ttnn_ops.debug.correlation import Correlation
from ttnn_ops.debug.record import Record
from ttnn_ops.debug.shadow import Shadows, is_float_conversion, may_alias, unrounded
from ttnn_ops.registry.call import OpCall


class Examination:
    """One call, its result and its record."""

    def __init__(self, call: OpCall) -> None:
        self.call, self.check = call, Check(call)
        location, *callers = user_stack()
        specs = ([operand.spec for operand in call.inputs], call.prepared.plan.outputs)
        inputs, outputs = (tuple(sys.intern(repr(spec)) for spec in each) for each in specs)
        self.record = Record(
            call.operation.name, location, tuple(callers), inputs, outputs, user_module()
        )
        self.result: Any = None
        #: What the kernel raised, which the caller must get too.
        self.error: Exception | None = None

    def run(self, proceed: Callable[[], Any], pcc: float) -> None:
        start = time.perf_counter()
        try:
            self.result = proceed()
        except Exception as error:
            self._raised(error)
            return
        if not self.call.on_device:
            self.record.fallback_seconds = time.perf_counter() - start
            self.record.reason = f"ran its fallback: {self.call.fallback_reason}"
        elif self._has_reference():
            verdict = self.check.judge(pcc)
            self.record.passed, self.record.reason = verdict.passed, verdict.reason
            self.record.pcc, self.record.relative_error = verdict.pcc, verdict.relative_error
            self.record.shards = tuple(self.check.failed_shards)
        elif self.call.faults:
            self.record.passed, self.record.reason = False, "; ".join(self.call.faults)
        if not (self.record.passed and self.check.all_finite):
            self.record.non_finite = _non_finite(map(values_of, self.call.outputs))
        if self.record.non_finite:
            self.record.inherited = _non_finite(map(self.call.read, self.call.inputs))

    def _has_reference(self) -> bool:
        self.check.check_inputs()
        try:
            return bool(self.check.reference)
        except Exception as error:
            self.record.reason = f"its reference raised {type(error).__name__}: {error}"
            return False

    def _raised(self, error: Exception) -> None:
        """Fail a kernel that raises on a call that the reference can do."""
        if not self.call.on_device or not self._has_reference():
            raise error
        self.record.passed = False
        if isinstance(error, CandidateResultError):
            self.record.reason = str(error).removeprefix(f"{self.record.op}: ")
            self.substitute()
        else:
            self.record.reason = f"the kernel raised {type(error).__name__}: {error}"
            self.error = error

    def substitute(self) -> None:
        """Replace the result with the rounded reference, if there is one."""
        if self.error is None and self._has_reference():
            self.result = self.call.deliver(self.call.store(self.check.reference))

    def describe_failure(self) -> None:
        if comparison := self.check.failed:
            wrong = comparison.wrong_mask()
            self.record.pattern = patterns.describe(comparison.reference, comparison.actual, wrong)
            self.record.heat_map = patterns.heat_map(wrong) if wrong.any() else None

    def follow(self, shadows: Shadows) -> None:
        """Extend the shadow by this call, and record how far the result is from it."""
        exact = None
        # A reference that raises leaves the result as its own shadow.
        with contextlib.suppress(Exception):
            reusable = not (shadows.touches(self.call) or is_float_conversion(self.call))
            exact = (
                self.check.reference
                if reusable
                else unrounded(self.call, shadows.reader(self.call))
            )
        if exact is None or self.error is not None:
            return
        drifts = []
        for tensor, values in zip(self.call.outputs, exact, strict=True):
            shadows.keep(tensor, values, copy=may_alias(self.call))
            if tensor.dtype.is_float:
                drifts.append(_drift(values, values_of(tensor)))
        if drifts:
            self.record.global_pcc, self.record.global_relative_error = min(drifts)


def _drift(exact: torch.Tensor, actual: torch.Tensor) -> tuple[float, float]:
    correlation = Correlation.of(exact, actual)
    if correlation.count < actual.numel() and (exact.isfinite() & ~actual.isfinite()).any():
        # PCC looks at finite elements only, and must not hide the others.
        return 0.0, float("inf")
    return correlation.pcc, correlation.relative_error


def _non_finite(tensors: Iterable[torch.Tensor]) -> tuple[str, ...]:
    suspects = [each for each in tensors if each.is_floating_point() and not each.sum().isfinite()]
    tests = {"NaN": torch.isnan, "infinity": torch.isinf}
    return tuple(kind for kind, test in tests.items() if any(test(each).any() for each in suspects))
