"""Running one vector and judging it, in this process."""

import contextlib
import inspect
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch

import ttnn_ops
from sweeps import perf
from sweeps.grid import Arguments, Vector, describe
from sweeps.inputs import make_arguments
from sweeps.outcome import FAILED, PASSED, SKIPPED, Outcome
from sweeps.sources import seed_everything
from ttnn_ops import Device, Tensor
from ttnn_ops.core import program_cache
from ttnn_ops.core.formats import same_bits
from ttnn_ops.core.tensor import wrap
from ttnn_ops.debug.checking import Check
from ttnn_ops.debug.summary import describe_failure
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import Call, intercepting
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.reference import find_tensors, map_tensors

# An odd number, so that tasks do not split evenly.
_THREADS = 3
_THREADED_VOLUME = 4096

Made = tuple[Any, ...]


def _raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}"


class Attempt:
    """One guarded call."""

    def __init__(self, op: Op[..., Any], made: Made, threads: int = 1) -> None:
        # Each attempt has tensors of its own, since an in-place op replaces its target's values.
        args, kwargs = map_tensors(
            made, Tensor, lambda tensor: wrap(tensor.spec, tensor.cell.copy())
        )
        self._op = op
        self.check: Check | None = None
        self.error: Exception | None = None
        try:
            with intercepting(self._watch), _threads(threads):
                op(*args, **kwargs)
        except Exception as error:
            self.error = error.with_traceback(None)

    def _watch(self, call: Call, proceed: Callable[[], Any]) -> Any:
        # An op may upload an argument first, or copy a result out afterwards.
        if isinstance(call, OpCall) and call.operation is self._op:
            self.check = Check(call)
        return proceed()

    @property
    def on_device(self) -> bool:
        return self.check is not None and self.check.call.on_device

    def outcome(self) -> Outcome:
        if self.error is not None or self.check is None:
            return Outcome(FAILED, _raised(self.error or RuntimeError()), self.on_device)
        if not self.on_device:
            return Outcome(PASSED, f"ran its fallback: {self.check.call.fallback_reason}")
        try:
            verdict = self.check.judge(ttnn_ops.CONFIG.comparison_mode_pcc)
        except Exception as error:
            return Outcome(FAILED, f"its reference {_raised(error)}", True)
        return Outcome(
            PASSED if verdict else FAILED, "" if verdict else verdict.reason, True, verdict.pcc
        )

    def repeats(self, other: "Attempt") -> bool:
        """Whether this gave the very bytes of another attempt, and did nothing else."""
        if self.error or other.error or self.check is None or other.check is None:
            return False
        self.check.check_inputs()
        pairs = zip(self.check.call.outputs, other.check.call.outputs, strict=True)
        return self.check.call.faults == other.check.call.faults and all(
            a.spec is b.spec and same_bits(*(t.cell[0].read(t.spec.nbytes) for t in (a, b)))
            for a, b in pairs
        )


@contextlib.contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    if count != before:
        torch.set_num_threads(count)
    try:
        yield
    finally:
        if count != before:
            torch.set_num_threads(before)


@contextlib.contextmanager
def allowing_fallbacks() -> Iterator[None]:
    """An op with no kernel is swept too, and its outcome says so."""
    with warnings.catch_warnings(), ttnn_ops.manage_config("throw_exception_on_fallback", False):
        warnings.simplefilter("ignore", ttnn_ops.FallbackWarning)
        yield


class _Intercepted(Exception):
    """Carries a call out of its op."""


def planned_call(op: Op[..., Any], arguments: Arguments, device: Device, seed: int = 0) -> OpCall:
    """Return a call as its op would run it, validated and compiled, but do not run it."""

    def stop(call: Call, proceed: Callable[[], Any]) -> Any:
        if call.operation is op:
            raise _Intercepted(call)
        return proceed()

    args, kwargs = make_arguments(arguments, device, seed)
    try:
        with intercepting(stop):
            op(*args, **kwargs)
    except _Intercepted as intercepted:
        found: OpCall = intercepted.args[0]
        return found
    raise ttnn_ops.RegistrationError(f"{op.name}: the call did not go through the op's rule")


def run_call(op: Op[..., Any], arguments: Arguments, device: Device) -> Outcome | None:
    """Judge one call on its own. Return ``None`` if the op's rule or its reference refuses it."""
    attempt = Attempt(op, make_arguments(arguments, device, 0), _THREADS)
    if attempt.check is None:
        return None
    try:
        return attempt.outcome() if attempt.check.reference else None
    except Exception:
        return None


def warm_up(vector: Vector, device: Device) -> Vector | None:
    """Empty the program cache, then leave in it, and in any candidate's, a neighbour's traces."""
    program_cache.forget()
    if vector.grid.script or vector.arguments.skip_reason or not (neighbour := vector.neighbour()):
        return None
    # Whatever goes wrong here is the neighbour's own failure, and is reported in its turn.
    with contextlib.suppress(Exception):
        args, kwargs = make_arguments(neighbour.arguments, device, neighbour.seed)
        vector.grid.op(*args, **kwargs)
    return neighbour


def run_vector(
    vector: Vector, device: Device, neighbour: Vector | None, timed: bool = False
) -> Outcome:
    """Judge a vector: warm, after `warm_up` has run its neighbour, and then cold."""
    if vector.arguments.skip_reason:
        return Outcome(SKIPPED, vector.arguments.skip_reason)
    try:
        if vector.grid.script:
            outcome = _run_script(vector, device)
        else:
            made = make_arguments(vector.arguments, device, vector.seed)
            refusal = vector.grid.refusal
            outcome = (
                _run_op(vector, made, neighbour)
                if refusal is None
                else _refuse(vector, made, refusal)
            )
            if timed and outcome.status == PASSED and outcome.on_device:
                seconds, torch_seconds = perf.measure(vector.grid.op, made)
                outcome = outcome._replace(seconds=seconds, torch_seconds=torch_seconds)
    except Exception as error:
        outcome = Outcome(FAILED, _raised(error))
    return outcome.expecting(vector.arguments.failure_reason)


def _run_op(vector: Vector, made: Made, neighbour: Vector | None) -> Outcome:
    volume = sum(tensor.logical_volume() for tensor in find_tensors(made, Tensor))
    warm = Attempt(vector.grid.op, made, _THREADS if volume >= _THREADED_VOLUME else 1)
    outcome = warm.outcome()
    program_cache.forget()
    cold = Attempt(vector.grid.op, made)
    if cold.repeats(warm):
        return outcome
    cold_outcome = cold.outcome()
    if outcome.status == FAILED and cold_outcome.status == PASSED:
        after = f" after {describe(neighbour.parameters)}" if neighbour else ""
        suspicion = (
            f"right when run again cold on one thread, but wrong{after} (a stale cache or a race?)"
        )
        return outcome._replace(reason=f"{suspicion}: {outcome.reason}")
    return outcome if outcome.status == FAILED else cold_outcome


def _refuse(vector: Vector, made: Made, text: str) -> Outcome:
    op = vector.grid.op
    attempt = Attempt(op, made)
    if attempt.error is None:
        return Outcome(FAILED, f"was not refused; expected an error with {text!r}")
    # A candidate words its own errors, for what only the data can show.
    by_candidate = attempt.check is not None and attempt.check.call.implementation is not None
    message = str(attempt.error)
    ours = isinstance(attempt.error, ttnn_ops.TtnnError) and message.startswith(f"{op.name}: ")
    if (ours and text in message) or (by_candidate and not ours):
        return Outcome(PASSED)
    return Outcome(FAILED, f"{_raised(attempt.error)}; expected the op's own error with {text!r}")


def _run_script(vector: Vector, device: Device) -> Outcome:
    """Run a module in TTNN's form. Its own check counts, and so does ours of each call it makes."""
    script = vector.grid.script
    assert script is not None
    accepted = inspect.signature(script).parameters
    takes_device = "device" in accepted or any(p.kind is p.VAR_KEYWORD for p in accepted.values())
    seed_everything(vector.seed)
    with ttnn_ops.enable_debug_decorator(None, "record", shadow=False, summary=False) as report:
        answer = script(**vector.arguments.kwargs, **({"device": device} if takes_device else {}))
    # The forms are `passed`, `(passed, message)` and `[(passed, message), time]`.
    message = ""
    while isinstance(answer, tuple | list) and answer:
        answer, message = answer[0], str(answer[-1])
    on_device = bool(report.records) and not report.unchecked
    pcc = min((record.pcc for record in report.records if record.pcc is not None), default=None)
    if report.failures:
        return Outcome(FAILED, describe_failure(report.failures[0]), on_device, pcc)
    if answer is not None and not answer:
        return Outcome(FAILED, message or str(answer), on_device, pcc)
    return Outcome(PASSED, "", on_device, pcc)
