"""Supervising workers: a death marks one task, and a new worker takes over the rest."""

import contextlib
import itertools
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Iterable, Iterator
from multiprocessing import connection
from typing import Self

from sweeps import worker
from sweeps.forking import CONTEXT, start_server
from sweeps.outcome import CRASHED, TIMED_OUT, Outcome
from sweeps.request import Request
from sweeps.worker import Task, VectorTask
from ttnn_ops import ArgumentError

_LARGEST_BATCH = 32
#: `run` yields at least this often, so that its caller can save results while a vector hangs.
_HEARTBEAT_SECONDS = 0.25

Finished = list[tuple[Task, Outcome | None]]


class Supervised:
    """One worker, and the tasks that it has not answered yet."""

    def __init__(self, request: Request) -> None:
        self.tasks: deque[Task] = deque()
        self.phase = CONTEXT.RawValue("i", worker.STARTING)
        self.pipe, theirs = CONTEXT.Pipe()
        self.process = CONTEXT.Process(target=worker.serve, args=(theirs, request, self.phase))
        self.process.start()
        theirs.close()
        self.heard = time.monotonic()

    def send(self, tasks: list[Task]) -> None:
        if not self.tasks:
            self.heard = time.monotonic()
        self.tasks += tasks
        # If the worker has died, the next `receive` finds out.
        with contextlib.suppress(ConnectionError):
            self.pipe.send_bytes(pickle.dumps(tasks))

    def receive(self) -> Iterator[tuple[Task, Outcome | None]]:
        with contextlib.suppress(EOFError, OSError):
            while self.pipe.poll():
                answer = pickle.loads(self.pipe.recv_bytes())
                if isinstance(answer, str):
                    raise ArgumentError(answer)
                self.heard = time.monotonic()
                yield self.tasks.popleft(), answer

    def kill(self) -> None:
        assert self.process.pid is not None
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool:
    def __init__(self, request: Request, size: int) -> None:
        start_server()
        self._request, self._size = request, size
        self._workers: list[Supervised] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        while self._workers:
            self._workers.pop().kill()

    def run(self, tasks: Iterable[Task]) -> Iterator[Finished]:
        """Yield finished tasks, a few at a time and in any order."""
        source, waiting = iter(tasks), deque[Task]()
        while True:
            waiting += itertools.islice(
                source, max(0, 4 * self._size * _LARGEST_BATCH - len(waiting))
            )
            self._hand_out(waiting)
            if not any(each.tasks for each in self._workers):
                return
            handles = [
                handle for each in self._workers for handle in (each.pipe, each.process.sentinel)
            ]
            connection.wait(handles, _HEARTBEAT_SECONDS)
            if len(waiting) > _LARGEST_BATCH:
                # Answers pile up meanwhile, which spares a context switch for each.
                time.sleep(0.004)
            yield [done for each in list(self._workers) for done in self._collect(each, waiting)]

    def _hand_out(self, waiting: deque[Task]) -> None:
        while len(self._workers) < min(self._size, len(waiting)):
            self._workers.append(Supervised(self._request))
        for each in self._workers:
            # Batches shrink towards the end, so that the workers finish together.
            batch = min(_LARGEST_BATCH, -(-len(waiting) // (4 * self._size)))
            if waiting and len(each.tasks) < batch:
                each.send([waiting.popleft() for _ in range(batch)])

    def _collect(self, each: Supervised, waiting: deque[Task]) -> Finished:
        alive = each.process.is_alive()
        finished = list(each.receive())
        # A worker's own alarm comes first. This is for one that is stopped or has blocked it.
        stuck = (
            each.tasks
            and time.monotonic() - each.heard > 2 * self._request.timeout + worker.COMPILE_TIMEOUT
        )
        if alive and not stuck:
            return finished
        self._workers.remove(each)
        each.kill()
        outcome = self._cause_of_death(-signal.SIGALRM if stuck else each.process.exitcode or 0)
        if each.phase.value == worker.STARTING:
            raise ArgumentError(
                f"a worker could not load the grids and candidates: {outcome.reason}"
            )
        if (
            each.tasks
            and each.phase.value == worker.NEIGHBOUR
            and isinstance(each.tasks[0], VectorTask)
        ):
            each.tasks[0] = each.tasks[0]._replace(alone=True)
        elif each.tasks:
            finished.append((each.tasks.popleft(), outcome))
        waiting.extendleft(reversed(each.tasks))
        return finished

    def _cause_of_death(self, code: int) -> Outcome:
        if code == -signal.SIGALRM:
            return Outcome(TIMED_OUT, f"still running after {self._request.timeout:g} s")
        if code == worker.DEVICE_FAULT:
            return Outcome(CRASHED, "the process ended after a fault on its device")
        if code >= 0:
            return Outcome(CRASHED, f"the process exited with status {code}")
        hint = ", as happens when memory runs out" if code == -signal.SIGKILL else ""
        return Outcome(
            CRASHED, f"the process was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
        )
