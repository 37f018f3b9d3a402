"""Running tasks on a Dask cluster. Each Dask thread supervises one worker process of ours."""

import itertools
import multiprocessing
import threading
import uuid
from collections.abc import Iterable, Iterator

from sweeps.pool import Finished, Pool
from sweeps.request import Request
from sweeps.worker import Task
from ttnn_ops import ArgumentError

_BATCH = 32
_CONNECT_SECONDS = 10


class _Local(threading.local):
    run: str | None = None
    pool: Pool | None = None


_LOCAL = _Local()


def _run_batch(run: str, request: Request, tasks: list[Task]) -> Finished:
    # Each run gets a new process, since the user's files may have changed since the last.
    if _LOCAL.pool is None or _LOCAL.run != run:
        if _LOCAL.pool is not None:
            _LOCAL.pool.__exit__()
        # Dask starts its workers as daemons, which may not have children.
        multiprocessing.current_process().daemon = False
        _LOCAL.run, _LOCAL.pool = run, Pool(request, 1)
    return [done for finished in _LOCAL.pool.run(tasks) for done in finished]


def run_on_cluster(address: str, request: Request, tasks: Iterable[Task]) -> Iterator[Finished]:
    """Yield finished tasks. Dask gives the batches of a worker that dies to another."""
    try:
        import distributed
    except ImportError:
        raise ArgumentError(
            '--scheduler needs Dask: install it with pip install ".[dask]"'
        ) from None
    run, source = uuid.uuid4().hex, iter(tasks)
    with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        running = distributed.as_completed(loop=client.loop)
        while True:
            room = 3 * max(1, sum(client.nthreads().values())) - running.count()
            for _ in range(room):
                if batch := list(itertools.islice(source, _BATCH)):
                    running.add(client.submit(_run_batch, run, request, batch, pure=False))
            if running.is_empty():
                return
            yield [done for future in running.next_batch() for done in future.result()]
