"""The local check of one call: its result against the reference on the same inputs."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from types import EllipsisType

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.shards import ShardedBuffer
from ttnn_ops.core.tensor import values_of
from ttnn_ops.debug.correlation import Correlation
from ttnn_ops.debug.verdict import Comparison, Verdict
from ttnn_ops.registry.by_shard import Reader, shard_reader
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.reference import as_list

#: An index into a call's values: one of its stacked shards, or all of the only one.
Shard = int | EllipsisType

_LISTED_SHARDS = 3
# Sums are taken down this many columns of words, a prime, so that moved data changes them too.
_CHECKSUM_COLUMNS = 509
#: Buffers never change, so a weight is summed once before its first call and once after each.
_CHECKSUMS: weakref.WeakKeyDictionary[Buffer, int] = weakref.WeakKeyDictionary()


def _checksum(buffer: Buffer, nbytes: int) -> int:
    if type(buffer) is ShardedBuffer:
        return hash(tuple(_checksum(shard, nbytes) for shard in dict.fromkeys(buffer.shards)))
    stored = buffer.read(nbytes)
    whole = nbytes - nbytes % (8 * _CHECKSUM_COLUMNS)
    rest = stored.numpy()[whole:].tobytes()
    if not whole:
        return hash(rest)
    columns = stored[:whole].view(torch.int64).view(-1, _CHECKSUM_COLUMNS).sum(0)
    return hash(columns.numpy().tobytes() + rest)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda each: (each.passed, each.pcc))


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
        #: After `judge`, on a mesh: the shards that failed. `failed` is of the first.
        self.failed_shards: list[int] = []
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

    @cached_property
    def _collective_floors(self) -> list[torch.Tensor]:
        call, reference = self.call, self.call.operation.reference
        if reference.floor is None:
            return []
        return call.compute_in_torch(
            lambda read: as_list(reference.error_floor(*call.torch_arguments(read)))
        )

    def _floors(
        self, shard: Shard, read: Reader, index: int, suspects: Callable[[], torch.Tensor]
    ) -> Iterator[torch.Tensor]:
        if self.call.is_collective:
            yield from (floor[shard] for floor in self._collective_floors[index : index + 1])
            return
        reference, arguments = self.call.operation.reference, self.call.torch_arguments(read)
        if reference.quick_floor is not None:
            quick = reference.quick_floor(suspects(), *arguments[0], **arguments[1])
            yield from () if quick is None else [quick]
        if (floors := reference.error_floor(*arguments)) is not None:
            yield as_list(floors)[index]

    def _verdicts(
        self, shard: Shard, read: Reader, results: list[torch.Tensor], pcc: float
    ) -> Iterator[Verdict]:
        if (verify := self.call.operation.reference.verify) is not None:
            args, kwargs = self.call.torch_arguments(read)
            fault = verify([values[shard] for values in results], *args, **kwargs)
            self.all_finite = False
            correlation = Correlation.of(self.reference[0][shard], results[0][shard])
            yield Verdict(not fault, correlation.pcc, fault or "the op's own check passes")
            return
        for index, (tensor, values) in enumerate(zip(self.call.outputs, results, strict=True)):
            comparison = Comparison(
                self.reference[index][shard],
                values[shard],
                self.call.operation.accuracy,
                partial(self._floors, shard, read, index),
                tensor.dtype if tensor.dtype.is_block else None,
                poisoned=True,
            )
            verdict = comparison.judge(pcc)
            self.all_finite &= comparison.all_finite
            self.failed = self.failed or (None if verdict else comparison)
            yield verdict

    def _judge_shards(self, results: list[torch.Tensor], pcc: float) -> Verdict:
        """Return the verdict on the first shard that fails, or else on the worst."""
        read = cache(self.call.read)
        verdicts = [
            _worst(self._verdicts(shard, shard_reader(read, shard), results, pcc))
            for shard in range(self.call.shards)
        ]
        self.failed_shards = [shard for shard, verdict in enumerate(verdicts) if not verdict]
        if not self.failed_shards:
            return _worst(verdicts)
        first, *others = map(self.call.shard_name, self.failed_shards)
        verdict = verdicts[self.failed_shards[0]]
        listed = (
            ", ".join(others) if len(others) <= _LISTED_SHARDS else f"{len(others)} more shards"
        )
        also = f"; also wrong: {listed}" if others else ""
        return replace(verdict, reason=f"{first}: {verdict.reason}{also}")

    def judge(self, pcc: float) -> Verdict:
        """Return the verdict on the worst output. Raises if the reference does."""
        self.check_inputs()
        results = list(map(values_of, self.call.outputs))
        if self.call.shards > 1:
            verdict = self._judge_shards(results, pcc)
        else:
            verdict = _worst(self._verdicts(..., self.call.read, results, pcc))
        if self.call.faults:
            reasons = [*self.call.faults, *([] if verdict.passed else [verdict.reason])]
            return replace(verdict, passed=False, reason="; ".join(reasons))
        return verdict
