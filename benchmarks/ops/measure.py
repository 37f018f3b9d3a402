"""Timing one case."""

import contextlib
from dataclasses import dataclass
from typing import Any

import torch

from benchmarks.limits import Limits, copy_rate_now
from benchmarks.ops.baseline import Anatomy
from benchmarks.ops.cases import Case, Shape
from benchmarks.ops.operands import Sides, sides
from benchmarks.timing import Renewed, interleaved, show
from ttnn_ops import ArgumentError, Device, Tensor
from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.shards import shards_of
from ttnn_ops.core.tensor import buffer_of
from ttnn_ops.registry.reference import find_tensors

_TURN_SECONDS = 0.0015
#: A torch call that took this long is not repeated.
_ONCE_SECONDS = 0.5


@dataclass(frozen=True)
class Row:
    op: str
    family: str
    variant: str
    dtype: str
    size: str
    form: str
    #: Of the first tensor.
    shape: list[int]
    #: Seconds: ours, torch's, and torch's with ``out=``.
    ours: float
    torch: float
    out: float | None
    #: Whether either side moves no data, so that the ratio says nothing about a kernel.
    zero_copy: bool
    #: The bytes that must be read and written, and the floating-point operations of products.
    traffic: int
    operations: int
    #: For a large row, the copy bandwidth just after it was timed.
    bandwidth: float | None = None

    @property
    def ratio(self) -> float:
        return self.torch / self.ours

    @property
    def label(self) -> str:
        return f"{'x'.join(map(str, self.shape))} {self.dtype} {self.variant}".strip()

    def share(self, limits: Limits) -> tuple[float, str]:
        """Return the share of the limit that would hold this call back the most, and its name."""
        copying = self.traffic / (self.bandwidth or limits.copy)
        computing = self.operations / limits.peak[self.dtype] if self.operations else 0
        return max(copying, computing) / self.ours, "peak" if computing > copying else "copy"

    def line(self, limits: Limits) -> str:
        share, limit = self.share(limits)
        out = f"{self.out / self.ours:.2f}x" if self.out else ""
        note = "zero-copy" if self.zero_copy else f"{share:>4.0%} {limit}"
        times = f"{show(self.ours):>11}{show(self.torch):>11}{self.ratio:>8.2f}x{out:>8}"
        size = self.size if self.form == "aligned" else f"{self.size[0]}-{self.form}"
        return f"{self.op:<22} {size:<12}{self.label:<42}{times}  {note}"


HEADER = (
    f"{'op':<23}{'size':<12}{'case':<42}{'ours':>11}{'torch':>11}{'ratio':>9}{'out=':>8}  share"
)


@dataclass
class Trial:
    """Both sides of a case, after one call of each."""

    calls: Sides
    shape: list[int]
    #: The bytes of our inputs and results.
    traffic: int
    #: Whether our results are all buffers that the inputs had before.
    lends: bool
    anatomy: Anatomy


def _buffers(tensors: Any) -> dict[Buffer, int]:
    """Return the distinct buffers of our tensors, with their bytes."""
    return {
        shard: tensor.spec.nbytes
        for tensor in find_tensors(tensors, Tensor)
        for shard in shards_of(buffer_of(tensor))
    }


def _trial(case: Case, shape: Shape, device: Device) -> Trial:
    calls = sides(case, shape, device)
    read = _buffers(calls.arguments)
    results = calls.ours()
    written = _buffers(results)
    tensors = find_tensors((calls.arguments, results), (Tensor, torch.Tensor))
    on_host = sum(each.nbytes for each in tensors if isinstance(each, torch.Tensor))
    traffic = sum(read.values()) + sum(written.values()) + on_host
    lends = bool(written) and written.keys() <= read.keys()
    with Anatomy() as anatomy:
        calls.theirs()
    return Trial(calls, list(tensors[0].shape), traffic, lends, anatomy)


def trial(case: Case, device: Device, seed: int = 0) -> Trial:
    """Call both sides once, at the first of the case's shapes that both can take."""
    *preferred, last = case.shapes(seed)
    for shape in preferred:
        if case.form == "aligned":
            return _trial(case, shape, device)
        with contextlib.suppress(ArgumentError, RuntimeError):
            return _trial(case, shape, device)
    return _trial(case, last, device)


def measure(case: Case, device: Device, seed: int, budget: float) -> Row:
    """Time a case, for about `budget` seconds at most on each side."""
    first = trial(case, device, seed)
    _, ours, theirs = first.calls
    anatomy, operations = first.anatomy, first.anatomy.operations()
    shape, traffic = first.shape, anatomy.partial_traffic() or first.traffic
    zero_copy = first.lends or not anatomy.steps
    # On a small tensor, the dispatcher through which the form is called costs more than it saves.
    out = None if case.size == "small" or isinstance(theirs, Renewed) else anatomy.out_form()
    slow = (
        anatomy.seconds
        if device.backend.name == "cpu" and anatomy.seconds > _ONCE_SECONDS
        else None
    )
    # torch's results go back to its allocator, as they do between the calls that are timed.
    del first, anatomy
    functions = [ours] if slow else [ours, theirs, *filter(None, [out])]
    seconds = interleaved(*functions, turn=_TURN_SECONDS, budget=budget, warm=True)
    return Row(
        op=case.operation.name,
        family=case.operation.family,
        variant=case.variant,
        dtype=case.dtype,
        size=case.size,
        form=case.form,
        shape=shape,
        ours=seconds[0],
        torch=slow or seconds[1],
        out=seconds[2] if len(seconds) > 2 else None,
        zero_copy=zero_copy,
        traffic=traffic,
        operations=operations,
        bandwidth=copy_rate_now(device) if case.size == "large" else None,
    )
