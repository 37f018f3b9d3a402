"""The local check of one call: its result against the reference on the same inputs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch

from ttnn_ops.core.tensor import values_of
from ttnn_ops.debug.verdict import Comparison, Verdict
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.reference import as_list


class Check:
    """Watches one call. Create it before the call runs, and `judge` the result afterwards."""

    def __init__(self, call: OpCall) -> None:
        self.call = call
        call.guarded = True
        self._saved = {each.slot: self._stored(each.slot).clone() for each in call.inputs}
        #: After `judge`: the comparison that failed, if one did.
        self.failed: Comparison | None = None

    def _stored(self, slot: int) -> torch.Tensor:
        spec = self.call.prepared.operands[slot].spec  # type: ignore[union-attr]
        stored: torch.Tensor = self.call.operands[slot].read(spec.nbytes)
        return stored

    def restore_inputs(self) -> None:
        """Report and undo any write to an input."""
        for operand in self.call.inputs:
            stored, saved = self._stored(operand.slot), self._saved[operand.slot]
            if not same_bytes(stored, saved):
                self.call.faults.append(f"the kernel wrote to its input {operand}")
                stored.copy_(saved)

    @cached_property
    def reference(self) -> list[torch.Tensor]:
        return self.call.reference()

    def _floors(self, index: int) -> Iterator[torch.Tensor]:
        floors = self.call.operation.reference.error_floor(*self.call.torch_arguments())
        if floors is not None:
            yield as_list(floors)[index]

    def judge(self, result: Any, pcc: float) -> Verdict:
        """Return the verdict on the worst output. Raises if the reference does."""
        self.restore_inputs()
        verdicts = []
        for index, (reference, tensor) in enumerate(
            zip(self.reference, as_list(result), strict=True)
        ):
            comparison = Comparison(
                reference,
                values_of(tensor),
                self.call.operation.accuracy,
                self._floors(index),
                tensor.dtype if tensor.dtype.is_block else None,
                poisoned=True,
            )
            verdicts.append(comparison.judge(pcc))
            if not verdicts[-1].passed:
                self.failed = comparison
                break
        verdict = min(verdicts, key=lambda each: (each.passed, each.pcc))
        if self.call.faults:
            reasons = [*self.call.faults, *([] if verdict.passed else [verdict.reason])]
            return replace(verdict, passed=False, reason="; ".join(reasons))
        return verdict


def same_bytes(first: torch.Tensor, second: torch.Tensor) -> bool:
    if len(first) != len(second):
        return False
    whole = len(first) // 8 * 8
    words = (each[:whole].view(torch.int64) for each in (first, second))
    return (not whole or torch.equal(*words)) and torch.equal(first[whole:], second[whole:])
