"""A worker process: it runs tasks from a pipe and answers each in order.

It times itself out with an alarm whose default action ends the process, which works in native code
too and needs no supervisor. It also ends with its parent.
"""

import contextlib
import multiprocessing
import os
import pickle
import resource
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import torch

import ttnn_ops
from sweeps import trial
from sweeps.grid import Arguments, Grid
from sweeps.outcome import FAILED, Outcome
from sweeps.request import Request
from ttnn_ops.debug.candidate import use_candidates
from ttnn_ops.registry.queries import find_op

COMPILE_TIMEOUT = 300.0
#: The exit status of a worker whose device can no longer be used.
DEVICE_FAULT = 71
#: What a worker is doing, which its supervisor reads after its death.
STARTING, NEIGHBOUR, VECTOR = range(3)


class VectorTask(NamedTuple):
    id: str
    #: The grid's number among the request's, and a position on each of its axes.
    grid: int
    positions: tuple[int, ...]
    #: Without its neighbour, which has ended a worker.
    alone: bool = False


class CallTask(NamedTuple):
    op: str
    arguments: Arguments


Task = VectorTask | CallTask


def _alarm(seconds: float) -> float:
    return signal.setitimer(signal.ITIMER_REAL, seconds)[0]


def _off_the_clock(build: Callable[..., Any]) -> Callable[..., Any]:
    def compile_(*args: Any) -> Any:
        remaining = _alarm(COMPILE_TIMEOUT)
        try:
            return build(*args)
        finally:
            _alarm(remaining)

    return compile_


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.killpg(0, signal.SIGKILL)


def _isolate() -> None:
    # In a group of its own, it does not get the terminal's Ctrl-C, and its children end with it.
    os.setsid()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # What a candidate prints must not land in the runner's JSON.
    os.dup2(2, 1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch.set_num_threads(1)


def _end_if_faulted(device: ttnn_ops.Device) -> None:
    """After a fault on a GPU, every call of the process fails. So it ends, as after a crash."""
    try:
        ttnn_ops.synchronize_device(device)
    except RuntimeError as error:
        print(f"{device} has faulted: {error}", file=sys.stderr, flush=True)
        os._exit(DEVICE_FAULT)


def serve(connection: Connection, request: Request, phase: Any) -> None:
    _isolate()
    with contextlib.ExitStack() as stack:
        try:
            # On another machine of a cluster the folder may be missing; the worker's own serves.
            with contextlib.suppress(OSError):
                os.chdir(request.folder)
            grids = request.grids()
            stack.enter_context(use_candidates(request.candidates))
            stack.enter_context(trial.allowing_fallbacks())
            device = ttnn_ops.open_device(backend=request.backend)
        except Exception as error:
            connection.send_bytes(pickle.dumps(str(error)))
            return
        device.backend.build = _off_the_clock(device.backend.build)  # type: ignore[method-assign]
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                for task in pickle.loads(connection.recv_bytes()):
                    outcome = _run(task, request, grids, device, phase)
                    _end_if_faulted(device)
                    _alarm(0)
                    connection.send_bytes(pickle.dumps(outcome))


def _run(
    task: Task, request: Request, grids: list[Grid], device: ttnn_ops.Device, phase: Any
) -> Outcome | None:
    def enter(stage: int) -> None:
        phase.value = stage
        _alarm(request.timeout)

    enter(VECTOR)
    if isinstance(task, CallTask):
        return trial.run_call(find_op(task.op), task.arguments, device)
    vector = None
    with contextlib.suppress(IndexError, ValueError):
        vector = grids[task.grid].vector(task.positions)
    if vector is None or vector.id != task.id:
        return Outcome(FAILED, "the worker's grids differ from the runner's")
    neighbour = None
    if not task.alone:
        enter(NEIGHBOUR)
        neighbour = trial.warm_up(vector, device)
        _end_if_faulted(device)
        enter(VECTOR)
    return trial.run_vector(vector, device, neighbour, request.perf)
