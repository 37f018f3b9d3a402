"""The local check of one call: its result against the reference on the same inputs."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.tensor import values_of
from ttnn_ops.debug.correlation import Correlation
from ttnn_ops.debug.verdict import Comparison, Verdict
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.reference import as_list

# Sums are taken down this many columns of words, a prime, so that moved data changes them too.
_CHECKSUM_COLUMNS = 509
#: Buffers never change, so a weight is summed once before its first call and once after each.
_CHECKSUMS: weakref.WeakKeyDictionary[Buffer, int] = weakref.WeakKeyDictionary()


def _checksum(buffer: Buffer, nbytes: int) -> int:
    stored = buffer.read(nbytes)
    whole = nbytes - nbytes % (8 * _CHECKSUM_COLUMNS)
    rest = stored.numpy()[whole:].tobytes()
    if not whole:
        return hash(rest)
    columns = stored[:whole].view(torch.int64).view(-1, _CHECKSUM_COLUMNS).sum(0)
    return hash(columns.numpy().tobytes() + rest)


class Check:
    """Watches one call. Create it before the call runs, and `judge` the result afterwards."""

    def __init__(self, call: OpCall) -> None:
        self.call = call
        call.guarded = True
        self._unchecked = {call.operands[operand.slot]: operand for operand in call.inputs}
        for buffer, operand in self._unchecked.items():
            if buffer not in _CHECKSUMS:
                _CHECKSUMS[buffer] = _checksum(buffer, operand.spec.nbytes)
        #: After `judge`: the comparison that failed, if one did.
        self.failed: Comparison | None = None
        self.all_finite = True

    def check_inputs(self) -> None:
        """Report any write to an input."""
        while self._unchecked:
            buffer, operand = self._unchecked.popitem()
            before, _CHECKSUMS[buffer] = _CHECKSUMS[buffer], _checksum(buffer, operand.spec.nbytes)
            if _CHECKSUMS[buffer] != before:
                self.call.faults.append(f"the kernel wrote to its input {operand}")

    @cached_property
    def reference(self) -> list[torch.Tensor]:
        return self.call.reference()

    def _floors(self, index: int, suspects: Callable[[], torch.Tensor]) -> Iterator[torch.Tensor]:
        reference, arguments = self.call.operation.reference, self.call.torch_arguments()
        if reference.quick_floor is not None:
            quick = reference.quick_floor(suspects(), *arguments[0], **arguments[1])
            yield from () if quick is None else [quick]
        if (floors := reference.error_floor(*arguments)) is not None:
            yield as_list(floors)[index]

    def _verdicts(self, pcc: float) -> Iterator[Verdict]:
        results, verify = (
            list(map(values_of, self.call.outputs)),
            self.call.operation.reference.verify,
        )
        if verify is not None:
            args, kwargs = self.call.torch_arguments()
            fault = verify(results, *args, **kwargs)
            self.all_finite = False
            correlation = Correlation.of(self.reference[0], results[0])
            yield Verdict(not fault, correlation.pcc, fault or "the op's own check passes")
            return
        for index, (tensor, values) in enumerate(zip(self.call.outputs, results, strict=True)):
            comparison = Comparison(
                self.reference[index],
                values,
                self.call.operation.accuracy,
                partial(self._floors, index),
                tensor.dtype if tensor.dtype.is_block else None,
                poisoned=True,
            )
            verdict = comparison.judge(pcc)
            self.all_finite &= comparison.all_finite
            self.failed = self.failed or (None if verdict else comparison)
            yield verdict

    def judge(self, pcc: float) -> Verdict:
        """Return the verdict on the worst output. Raises if the reference does."""
        self.check_inputs()
        verdict = min(self._verdicts(pcc), key=lambda each: (each.passed, each.pcc))
        if self.call.faults:
            reasons = [*self.call.faults, *([] if verdict.passed else [verdict.reason])]
            return replace(verdict, passed=False, reason="; ".join(reasons))
        return verdict
