"""One run of a model in which only chosen calls make their errors.

Every call is computed exactly from the exact inputs. A call that is not repaired then gets its own
error added: what its kernel and its dtype did to the result on the real inputs. With nothing
repaired that is the real run, and with everything repaired it is the high-precision one.
"""

import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.callsite import user_module, user_stack
from ttnn_ops.core.config import DEFAULT_PCC
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor, values_of
from ttnn_ops.debug.checking import Check
from ttnn_ops.debug.shadow import Shadows, source_of, unrounded, uploaded_values
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import Call, intercepting
from ttnn_ops.registry.ops.transfers import from_torch, to_torch
from ttnn_ops.registry.plan import Operand
from ttnn_ops.registry.reference import find_tensors

#: In place of an op's name: a block-format tensor that was made before the run.
EARLIER = "earlier"


class Site(NamedTuple):
    """The calls of one op on one line, and in one PyTorch module, that give one dtype."""

    op: str
    location: str
    dtype: DataType
    module: str


@dataclass
class Visit:
    """One call at a site, as the real run made it."""

    callers: tuple[str, ...]
    shape: tuple[int, ...]
    lossy: bool = False
    #: The verdict's reason, if the kernel is wrong.
    fault: str = ""
    #: For an uploaded tensor: the first call that takes it as a weight.
    weight_of: str = ""


@dataclass
class Run:
    """An interceptor for one run. `errs` says whether the n-th call at a site makes its error."""

    errs: Callable[[Site, int], bool]
    #: Filled if given, in the real run.
    visits: dict[Site, list[Visit]] | None = None
    _shadows: Shadows = field(default_factory=Shadows)
    _counts: Counter[Site] = field(default_factory=Counter)
    _origins: weakref.WeakKeyDictionary[Buffer, Visit] = field(
        default_factory=weakref.WeakKeyDictionary
    )
    _reads: list[torch.Tensor] = field(default_factory=list)

    def outputs(self, run: Callable[[], Any]) -> list[torch.Tensor]:
        """Run the model. Its outputs are what it returns, or else what it reads into torch."""
        with torch.random.fork_rng(devices=[]), intercepting(self):
            returned = find_tensors(run(), (Tensor, torch.Tensor))
        found = [self._shadows.of(each) if isinstance(each, Tensor) else each for each in returned]
        if not found and not self._reads:
            raise ArgumentError(
                "blame: the run neither returned a tensor nor read one with to_torch"
            )
        return [each.detach().to(torch.float64, copy=True) for each in found or self._reads]

    def _visit(self, op: str, dtype: DataType, shape: tuple[int, ...]) -> tuple[Visit, bool]:
        location, *callers = user_stack()
        site, visit = Site(op, location, dtype, user_module()), Visit(tuple(callers), tuple(shape))
        if self.visits is not None:
            self.visits.setdefault(site, []).append(visit)
        self._counts[site] += 1
        return visit, self.errs(site, self._counts[site] - 1)

    def __call__(self, call: Call, proceed: Callable[[], Any]) -> Any:
        if isinstance(call, OpCall):
            return self._compute(call, proceed)
        result = proceed()
        if call.operation is to_torch:
            self._reads.append(self._shadows.of(source_of(call)))
        if not isinstance(result, Tensor):
            return result
        if call.operation is not from_torch:
            self._shadows.follow_transfer(call, result)
            source = source_of(call)
            if isinstance(source, Tensor) and (origin := self._origins.get(source.cell[0])):
                self._origins[result.cell[0]] = origin
            return result
        visit, errs = self._visit(from_torch.name, result.dtype, result.shape)
        self._origins[result.cell[0]] = visit
        if self.visits is not None and result.dtype.is_float:
            visit.lossy = bool(_error(values_of(result), uploaded_values(call)).any())
        if not errs:
            self._shadows.follow_transfer(call, result)
        return result

    def _meet(self, call: OpCall, operand: Operand) -> None:
        """Note how an input is used, and give a block format from before the run an original."""
        buffer = call.operands[operand.slot]
        if operand.dtype.is_block and buffer not in self._origins and operand.logical_volume():
            visit, errs = self._visit(EARLIER, operand.dtype, operand.shape)
            visit.lossy, self._origins[buffer] = True, visit
            if not errs:
                self._shadows.keep_for(
                    buffer, _plausible_original(call.read(operand), operand.dtype)
                )
        is_weight = operand.name in ("weight", "bias") or (
            call.operation.family == "matmul" and operand is call.inputs[1]
        )
        if is_weight and (origin := self._origins.get(buffer)) and not origin.weight_of:
            origin.weight_of = f"{call.operation.name} at {user_stack(1)[0]}"

    def _compute(self, call: OpCall, proceed: Callable[[], Any]) -> Any:
        for operand in call.inputs:
            self._meet(call, operand)
        spec = call.prepared.plan.outputs[0]
        visit, errs = self._visit(call.operation.name, spec.dtype, spec.shape)
        exact = unrounded(call, self._shadows.reader(call))
        if errs:
            check = Check(call) if self.visits is not None else None
            proceed()
            if check is not None and call.on_device and not (verdict := check.judge(DEFAULT_PCC)):
                visit.fault = verdict.reason
            local = unrounded(call, call.read) if self._shadows.touches(call) else exact
            actual = [values_of(tensor) for tensor in call.outputs]
            visit.lossy = any(_error(*pair).any() for pair in zip(actual, local, strict=True))
            exact = list(map(_with_error, exact, actual, local))
        # The real tensors follow the repaired values, so that later kernels see sane inputs.
        result = call.deliver(call.store(exact))
        for tensor, values in zip(call.outputs, exact, strict=True):
            self._shadows.keep(tensor, values, copy=True)
            self._origins.setdefault(tensor.cell[0], visit)
        return result


def _error(actual: torch.Tensor, exact: torch.Tensor) -> torch.Tensor:
    actual, exact = actual.double(), exact.double()
    return (actual - exact).masked_fill_((actual == exact) | (actual.isnan() & exact.isnan()), 0)


def _with_error(exact: torch.Tensor, actual: torch.Tensor, local: torch.Tensor) -> torch.Tensor:
    if not actual.is_floating_point():
        return actual
    return torch.where(exact == local, actual.double(), exact + _error(actual, local))


def _plausible_original(stored: torch.Tensor, dtype: DataType) -> torch.Tensor:
    """Return values that round to these, and are as far from them as the lost originals were."""
    noise = torch.rand(stored.shape, generator=torch.Generator().manual_seed(0)) - 0.5
    return stored + noise * formats.block_step(stored, dtype)
