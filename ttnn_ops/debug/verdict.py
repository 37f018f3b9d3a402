"""The verdict: whether a result is right, given its reference.

It is plain torch, and shares nothing with the kernels or their compiler.
"""

import itertools
import math
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy
import torch
from numpy.typing import NDArray

from ttnn_ops.core import formats
from ttnn_ops.core.buffer import POISON
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.config import DEFAULT_PCC
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, TtnnError
from ttnn_ops.core.tensor import Tensor, whole_values_of
from ttnn_ops.debug.budgets import STAND_IN_FLOORS, ULPS
from ttnn_ops.debug.chunks import Chunk, chunks
from ttnn_ops.debug.correlation import Correlation
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.operation import Operation
from ttnn_ops.registry.ops.transfers import dense_values

_BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
_FLOAT32 = torch.finfo(torch.float32)

#: Takes a function that returns the mask of the elements in doubt, and yields floors.
Floors = Callable[[Callable[[], torch.Tensor]], Iterable[torch.Tensor]]


class Element(NamedTuple):
    at: tuple[int, ...]
    expected: float
    actual: float


@dataclass(frozen=True)
class Verdict:
    """The outcome of one comparison. It is true if the comparison passed."""

    passed: bool
    #: Pearson's correlation over the finite elements; 0 if the shapes differ.
    pcc: float
    reason: str
    #: The root mean square of the error, relative to that of the expected values.
    relative_error: float = 0.0
    #: How many elements are outside their budget, and the worst of them.
    wrong: int = 0
    worst: Element | None = None

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return f"{'passed' if self.passed else 'FAILED'}: {self.reason} (PCC {self.pcc:.6f})"


class Comparison:
    """A result beside its reference, which may be in a higher precision.

    `floors` yields ever larger bounds on each element's absolute error. Each is computed only if
    the ones before it leave elements outside their budget.
    """

    def __init__(
        self,
        reference: torch.Tensor,
        actual: torch.Tensor,
        accuracy: Accuracy,
        floors: Floors = lambda _: (),
        block: DataType | None = None,
        poisoned: bool = False,
    ) -> None:
        self.reference, self.actual, self._accuracy = reference, actual, accuracy
        self._exact = accuracy is Accuracy.EXACT or not actual.is_floating_point()
        # A weak reference, so that the tensors are freed at once and not by the cycle collector.
        self._floors = iter(floors(partial(Comparison._suspect_mask, weakref.proxy(self))))
        self._floor: torch.Tensor | None = None
        #: After `judge`: whether it is known that no element is NaN or infinite.
        self.all_finite = False
        self._poisoned, self._block = poisoned, block
        self._step: torch.Tensor | None = None
        self._suspects: list[Chunk] = []
        narrow = DataType.BFLOAT16 if actual.element_size() == 2 else DataType.FLOAT32
        self._ulps = 0 if self._exact or block else ULPS[accuracy][narrow]
        if block:
            self.reference = formats.convert(reference, block)
        if block and not self._exact and actual.numel():
            # A block whose largest value is next to a power of two may take the next exponent.
            step = formats.block_step(self.reference, block)
            self._step = formats.block_step(actual, block).clamp(step, 2 * step)

    def expected(self, chunk: Chunk) -> torch.Tensor:
        reference = chunk.of(self.reference)
        if dtype := FROM_TORCH.get(self.actual.dtype):
            return (
                reference.to(self.actual.dtype)
                if dtype.is_float
                else formats.convert(reference, dtype)
            )
        return reference.to(self.actual.dtype)

    def judge(self, pcc: float = DEFAULT_PCC) -> Verdict:
        if self._exact and self._is_identical():
            return Verdict(True, 1.0, "bit-exact")
        correlation, differing = Correlation(), 0
        for chunk in chunks(self.actual.shape):
            expected, actual = self.expected(chunk), chunk.of(self.actual)
            finite = correlation.add(expected, actual)
            steps = _steps(expected, actual)
            if count := int(numpy.count_nonzero(steps)):
                differing += count
                if not (
                    finite
                    and self._ulps
                    and -self._ulps <= steps.min() <= steps.max() <= self._ulps
                ):
                    self._suspects.append(chunk)
        self.all_finite = correlation.count == self.actual.numel()
        verdict = Verdict(True, correlation.pcc, "bit-exact", correlation.relative_error)
        if self._any_wrong():
            return self._describe_wrong(verdict)
        if self._exact or not differing:
            return verdict
        if correlation.is_defined and self._is_truncated(differing):
            return replace(
                verdict, passed=False, reason="the result is truncated, not rounded to nearest"
            )
        if correlation.is_defined and correlation.pcc < pcc and not self._rounding_explains():
            return replace(
                verdict, passed=False, reason=f"PCC is below {pcc} by more than rounding explains"
            )
        return replace(verdict, reason=f"every element is within {self._budget()}")

    def _is_identical(self) -> bool:
        parts = chunks(self.actual.shape)
        return not any(_steps(self.expected(part), part.of(self.actual)).any() for part in parts)

    def _suspect_mask(self) -> torch.Tensor:
        mask = numpy.zeros(self.actual.numel(), dtype=bool)
        for chunk in self._suspects:
            steps = _steps(self.expected(chunk), chunk.of(self.actual))
            mask[chunk.start : chunk.start + len(steps)] = _beyond(steps, self._ulps)
        return torch.from_numpy(mask).view(self.actual.shape)

    def wrong_mask(self) -> torch.Tensor:
        """Return, after `judge`, which elements are outside their budget."""
        mask = torch.zeros(self.actual.numel(), dtype=torch.bool)
        for chunk in self._suspects:
            mask[chunk.start + self._wrong(chunk)[0]] = True
        return mask.view(self.actual.shape)

    def _budget(self) -> str:
        units = "one step of its block" if self._block else f"{self._ulps} ULP"
        return units if self._floor is None else f"{units} plus float32's error on this data"

    def _any_wrong(self) -> bool:
        while self._suspects:
            raised = not self._exact and self._raise_floor()
            right = itertools.takewhile(
                lambda chunk: not len(self._wrong(chunk)[0]), self._suspects
            )
            del self._suspects[: len(list(right))]
            if self._suspects and not raised:
                return True
        return False

    def _raise_floor(self) -> bool:
        floor = next(self._floors, None)
        if floor is not None:
            self._floor = floor.expand(self.actual.shape)
            if self._block:
                # One element's error moves the exponent that its whole block shares.
                self._floor = self._floor + 2 * formats.block_step(self._floor, self._block)
                unbounded = formats.block_step(floor.isinf().expand(self.actual.shape), self._block)
                self._floor.masked_fill_(unbounded > 2.0**-100, math.inf)
        return floor is not None

    def _slack(self, chunk: Chunk, positions: torch.Tensor | slice) -> torch.Tensor | float:
        """Return the error allowed on top of the last places. A denormal may be flushed."""
        parts = [
            chunk.of(each)[positions] for each in (self._floor, self._step) if each is not None
        ]
        return sum(parts, _FLOAT32.tiny)

    def _wrong(self, chunk: Chunk) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the positions of the elements outside their budget, and their errors."""
        expected, actual = self.expected(chunk), chunk.of(self.actual)
        steps = _steps(expected, actual)
        suspect = steps != 0
        if self._ulps and math.isfinite((error := actual.float() - expected.float()).sum()):
            suspect = _beyond(steps, self._ulps)
            if self._floor is not None:
                suspect &= error.abs_().numpy() > chunk.of(self._floor).numpy()
        positions = torch.from_numpy(suspect.nonzero()[0])
        if not len(positions):
            return positions, positions
        wanted, found = (
            _bits(each)[positions].view(each.dtype).double() for each in (expected, actual)
        )
        error = (found - wanted).abs()
        right = wanted.isnan() & found.isnan()
        if not self._exact:
            slack = self._slack(chunk, positions)
            spacing = _spacing(torch.minimum(wanted.abs(), found.abs()), actual.dtype)
            near = (torch.from_numpy(steps)[positions].long().abs() <= self._ulps) | (
                error <= self._ulps * spacing + slack
            )
            right |= (near & error.isfinite()) | torch.as_tensor(slack).isinf()
        return positions[~right], error[~right].nan_to_num(nan=math.inf, posinf=math.inf)

    def _describe_wrong(self, verdict: Verdict) -> Verdict:
        count = unwritten = 0
        largest, worst = -1.0, Element((), 0, 0)
        for chunk in self._suspects:
            positions, errors = self._wrong(chunk)
            if not len(positions):
                continue
            actual = chunk.of(self.actual)
            count += len(positions)
            stored = _bits(actual)[positions].view(torch.uint8)
            if self._poisoned and actual.element_size() > 1:
                words = stored.view(torch.int16).view(len(positions), -1)
                unwritten += int((words == POISON - 2**16).all(1).sum())
            if errors.max() > largest:
                largest, position = errors.max().item(), int(positions[errors.argmax()])
                at = tuple(map(int, numpy.unravel_index(chunk.start + position, self.actual.shape)))
                worst = Element(at, self.expected(chunk)[position].item(), actual[position].item())
        problem = "differ" if self._exact else f"are off by more than {self._budget()}"
        reason = f"{count:,} of {self.actual.numel():,} elements {problem}"
        if unwritten:
            reason += f", {unwritten:,} of them never written"
        reason += f"; the worst, at {list(worst.at)}, is {_show(worst.actual)}"
        reason += f" where {_show(worst.expected)} is expected"
        return replace(verdict, passed=False, reason=reason, wrong=count, worst=worst)

    def _is_truncated(self, differing: int) -> bool:
        """Truncation stays within one last place, but its errors all have one sign and add up."""
        enough = max(8, self.actual.numel() // 16)
        is_wider = self.reference.element_size() > self.actual.element_size()
        if self.actual.dtype != torch.bfloat16 or not is_wider or differing < enough:
            return False
        unrounded = untruncated = 0
        for chunk in chunks(self.actual.shape):
            actual = chunk.of(self.actual)
            truncated = (_bits(chunk.of(self.reference).float()) >> 16).short()
            # NaN and zero have several bit patterns, which tell nothing about rounding.
            telling = actual.abs() > 0
            unrounded += int((telling & (actual != self.expected(chunk))).sum())
            untruncated += int((telling & (truncated != _bits(actual))).sum())
        return unrounded >= enough and untruncated <= unrounded // 16

    def _rounding_explains(self) -> bool:
        """Whether the error is, on the whole, no more than one rounding of a float32 result."""
        float32_error = ULPS[self._accuracy][DataType.FLOAT32] * _FLOAT32.eps
        # A reference that is already rounded has made an error of its own.
        roundings = 0.6 if self.reference.element_size() > self.actual.element_size() else 0.7
        while True:
            errors = allowed = 0.0
            for chunk in chunks(self.actual.shape):
                wanted = chunk.of(self.reference).double()
                error = chunk.of(self.actual).double() - wanted
                noise = (
                    roundings * _spacing(wanted.abs(), self.actual.dtype)
                    + float32_error * wanted.abs()
                )
                noise += self._slack(chunk, slice(None))
                counted = error.isfinite() & noise.isfinite()
                errors += error[counted].square().sum().item()
                allowed += noise[counted].square().sum().item()
            if errors <= allowed or not self._raise_floor():
                return errors <= allowed


def _bits(values: torch.Tensor) -> torch.Tensor:
    return values.view(_BITS[values.element_size()])


def _steps(expected: torch.Tensor, actual: torch.Tensor) -> NDArray[numpy.integer]:
    """Return the differences of the bit patterns. numpy is the faster on small integers."""
    steps: NDArray[numpy.integer] = _bits(actual).numpy() - _bits(expected).numpy()
    return steps


def _beyond(steps: NDArray[numpy.integer], limit: int) -> NDArray[numpy.bool_]:
    return (steps > limit) | (steps < -limit)


def _spacing(size: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Return the gap between neighbouring values of a dtype at some float64 sizes."""
    power = (size.view(torch.int64) & (0x7FF << 52)).view(torch.float64)
    return power * torch.finfo(dtype).eps


def _show(number: float) -> str:
    return (
        "NaN"
        if math.isnan(number)
        else f"{number:.9g}"
        if isinstance(number, float)
        else str(number)
    )


def compare(
    expected: torch.Tensor | Tensor,
    actual: torch.Tensor | Tensor,
    *,
    op: Operation[..., Any] | str | None = None,
    pcc: float = DEFAULT_PCC,
) -> Verdict:
    """Judge a result against its reference.

    Args:
        expected: The reference, in the result's dtype; or in float64, to be rounded here.
        actual: The result.
        op: The op that made the result, or its name, which chooses the error budget. Without it,
            floats get the pointwise budget. Integers are always exact.
        pcc: The correlation to reach, unless rounding alone explains the shortfall.
    """
    try:
        for name, value in (("expected", expected), ("actual", actual)):
            if not isinstance(value, Tensor | torch.Tensor | numpy.ndarray):
                raise ArgumentTypeError(f"{name} is a {type(value).__name__}; expected a tensor")
        wanted, found = (
            whole_values_of(t) if isinstance(t, Tensor) else dense_values(t)
            for t in (expected, actual)
        )
        accuracy = _accuracy_of(op)
        check_pcc(pcc)
    except TtnnError as error:
        raise error.within("compare") from None
    if (mismatch := _spec_mismatch(wanted, found)) is not None:
        return mismatch
    block = actual.dtype if isinstance(actual, Tensor) and actual.dtype.is_block else None
    return Comparison(wanted, found, accuracy, lambda _: _stand_in_floor(wanted, op), block).judge(
        pcc
    )


def check_pcc(pcc: float) -> None:
    if not isinstance(pcc, int | float) or not -1 <= pcc <= 1:
        raise ArgumentError(f"pcc is {pcc!r}; expected a number from -1 to 1")


def _spec_mismatch(expected: torch.Tensor, actual: torch.Tensor) -> Verdict | None:
    """Fail a result of the wrong shape or dtype. A float64 reference stands for any float."""
    unrounded = actual.is_floating_point()
    if expected.shape != actual.shape:
        shapes = f"{tuple(actual.shape)}; expected {tuple(expected.shape)}"
        return Verdict(False, 0.0, f"the shape is {shapes}")
    if expected.dtype != actual.dtype and not (unrounded and expected.dtype == torch.float64):
        pcc = Correlation.of(expected, actual).pcc
        return Verdict(False, pcc, f"the dtype is {actual.dtype}; expected {expected.dtype}")
    return None


def _accuracy_of(op: Operation[..., Any] | str | None) -> Accuracy:
    if op is None:
        return Accuracy.POINTWISE
    operation = OPERATIONS.get(op) if isinstance(op, str) else op
    if not isinstance(operation, Operation):
        raise ArgumentError(f"op is {op!r}; expected a registered op or its name")
    accuracy: Accuracy = getattr(operation, "accuracy", Accuracy.EXACT)
    return accuracy


def _stand_in_floor(
    expected: torch.Tensor, op: Operation[..., Any] | str | None
) -> Iterator[torch.Tensor]:
    reference = getattr(OPERATIONS.get(op) if isinstance(op, str) else op, "reference", None)
    epsilons = STAND_IN_FLOORS.get(_accuracy_of(op))
    if epsilons and reference is not None and reference.floor is not None:
        scale = Correlation.of(expected, expected).expected_rms
        yield torch.tensor(epsilons * _FLOAT32.eps * scale, dtype=torch.float64)
