"""The debug decorator: switching checks on, and what happens after a failure."""

import atexit
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar, overload

from ttnn_ops.core.callsite import user_module, user_stack
from ttnn_ops.core.config import CONFIG, WATCHERS
from ttnn_ops.core.errors import MismatchError, TtnnError
from ttnn_ops.debug import reproducer
from ttnn_ops.debug.examine import Examination
from ttnn_ops.debug.record import Record, Report
from ttnn_ops.debug.shadow import Shadows
from ttnn_ops.debug.summary import describe_failure, summarise
from ttnn_ops.debug.verdict import check_pcc
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import INTERCEPTORS, Call
from ttnn_ops.registry.parameters import check_argument

OnMismatch = Literal["raise", "record", "substitute"]
Function = TypeVar("Function", bound=Callable[..., Any])

#: So many failures of a run get a pattern and a heat map. Each failing line gets one reproducer.
DETAILED_FAILURES = 100
_LOG = logging.getLogger("ttnn_ops")


@dataclass(eq=False)
class Session:
    pcc: float | None = None
    #: ``None`` follows ``CONFIG``, as TTNN's comparison mode does.
    on_mismatch: OnMismatch | None = None
    shadow: bool = True
    reproducers: Path | None = None
    report: Report = field(default_factory=Report)
    failures: int = 0
    saved_locations: set[tuple[str, str]] = field(default_factory=set)


class Checker:
    """The one interceptor behind all sessions.

    A call is checked once, by the settings of the innermost session, and is recorded in all.
    """

    def __init__(self) -> None:
        self.sessions: list[Session] = []
        self.pcc_overrides: list[float] = []
        self._shadows = Shadows()
        self._lock = threading.Lock()

    def start(self, session: Session) -> None:
        with self._lock:
            self.sessions.append(session)
            if len(self.sessions) == 1:
                INTERCEPTORS.append(self)

    def stop(self, session: Session) -> None:
        with self._lock:
            self.sessions.remove(session)
            if not self.sessions:
                INTERCEPTORS.remove(self)
                self._shadows = Shadows()

    def record_fallback(self, name: str, reason: str, seconds: float) -> None:
        """Record a call that ran in torch because no op of ours stands for it."""
        location, *callers = user_stack()
        record = Record(name, location, tuple(callers), (), (), user_module())
        record.reason, record.fallback_seconds = f"ran in torch: {reason}", seconds
        for session in self.sessions.copy():
            session.report.records.append(record)

    def __call__(self, call: Call, proceed: Callable[[], Any]) -> Any:
        sessions = self.sessions.copy()
        shadowed = any(session.shadow for session in sessions)
        if not isinstance(call, OpCall) or not sessions:
            result = proceed()
            if shadowed:
                self._shadows.follow_transfer(call, result)
            return result
        session, examination = sessions[-1], Examination(call)
        choices = (*self.pcc_overrides[-1:], session.pcc, CONFIG.comparison_mode_pcc)
        examination.run(proceed, next(pcc for pcc in choices if pcc is not None))
        record = examination.record
        if record.passed is False:
            _note_failure(examination, sessions)
            if session.on_mismatch == "substitute":
                examination.substitute()
        if shadowed:
            examination.follow(self._shadows)
        # Work on host tensors is no device call.
        for each in sessions if call.prepared.devices else ():
            each.report.records.append(record)
        if examination.error is not None:
            raise examination.error
        if record.passed is False:
            _react(session, describe_failure(record))
        return examination.result


def _note_failure(examination: Examination, sessions: list[Session]) -> None:
    record = examination.record
    if sessions[-1].failures < DETAILED_FAILURES:
        examination.describe_failure()
    for session in sessions:
        session.failures += 1
        if session.reproducers and (record.op, record.location) not in session.saved_locations:
            session.saved_locations.add((record.op, record.location))
            try:
                call, folder = examination.call, session.reproducers
                by_candidate = call.implementation is not None
                notes = record.reason, record.location, by_candidate
                path = reproducer.save(call, folder, *notes, min(record.shards, default=0))
                record.reproducer = os.fspath(path)
            except (OSError, TtnnError) as error:
                _LOG.warning("no reproducer was saved for %s: %s", record.op, error)


def _react(session: Session, failure: str) -> None:
    follows_config = session.on_mismatch is None
    if session.on_mismatch == "raise" or (
        follows_config and CONFIG.comparison_mode_should_raise_exception
    ):
        raise MismatchError(failure)
    if follows_config:
        _LOG.error("%s", failure)


CHECKER = Checker()


class Checking(Protocol):
    """A context manager that also decorates a function."""

    def __enter__(self) -> Report: ...

    def __exit__(self, *details: Any) -> bool | None: ...

    def __call__(self, function: Function, /) -> Function: ...


@overload
def enable_debug_decorator(function: Function, /) -> Function: ...


@overload
def enable_debug_decorator(
    pcc: float | None = None,
    on_mismatch: OnMismatch = "raise",
    *,
    shadow: bool = True,
    reproducers: str | os.PathLike[str] | None = None,
    summary: bool = True,
) -> Checking: ...


def enable_debug_decorator(
    pcc: Any = None,
    on_mismatch: OnMismatch = "raise",
    *,
    shadow: bool = True,
    reproducers: str | os.PathLike[str] | None = None,
    summary: bool = True,
) -> Any:
    """Check every device call against its fallback, in a ``with`` block or a decorated function.

    Args:
        pcc: The correlation to reach; ``CONFIG.comparison_mode_pcc`` (0.9999) by default.
        on_mismatch: At a failed call, raise ``MismatchError``, only record it, or record it and go
            on with the reference's result.
        shadow: Also follow the whole run in high precision, to show how far it has drifted.
        reproducers: A folder in which to save failed calls with their inputs.
        summary: Print the table of ops at the end.
    """
    if callable(pcc):
        return enable_debug_decorator()(pcc)
    check_argument("enable_debug_decorator: on_mismatch", on_mismatch, OnMismatch)
    if pcc is not None:
        check_pcc(pcc)
    folder = None if reproducers is None else Path(reproducers)
    return _checking(partial(Session, pcc, on_mismatch, shadow, folder), summary)


@contextmanager
def _checking(new_session: Callable[[], Session], summary: bool) -> Iterator[Report]:
    session = new_session()
    CHECKER.start(session)
    try:
        yield session.report
    finally:
        CHECKER.stop(session)
        if summary:
            print(summarise(session.report))


@contextmanager
def override_pcc_of_debug_decorator(value: float) -> Iterator[None]:
    """Within a ``with`` block, use another PCC threshold. The error budgets stay as they are."""
    check_pcc(value)
    CHECKER.pcc_overrides.append(value)
    try:
        yield
    finally:
        CHECKER.pcc_overrides.pop()


_COMPARISON_MODE = Session()


def comparison_mode_report() -> Report:
    """Return the records since ``CONFIG.enable_comparison_mode`` was last switched on."""
    return _COMPARISON_MODE.report


def _follow_config() -> None:
    is_on = _COMPARISON_MODE in CHECKER.sessions
    if CONFIG.enable_comparison_mode and not is_on:
        _COMPARISON_MODE.report, _COMPARISON_MODE.failures = Report(), 0
        CHECKER.start(_COMPARISON_MODE)
    elif is_on and not CONFIG.enable_comparison_mode:
        CHECKER.stop(_COMPARISON_MODE)


@atexit.register
def _summarise_comparison_mode() -> None:
    if CONFIG.enable_comparison_mode and _COMPARISON_MODE.report.records:
        print(summarise(_COMPARISON_MODE.report))


WATCHERS.append(_follow_config)
_follow_config()
