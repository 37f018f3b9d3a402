"""The server that workers fork from. It has imported torch, and never starts a thread pool."""

import multiprocessing
import os
import signal
from multiprocessing import forkserver, resource_tracker

CONTEXT = multiprocessing.get_context("forkserver")


def start_server() -> None:
    """Start the server without waiting for it, unless it is running."""
    # Threads that spin while they wait would take the other workers' cores.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    os.environ.pop("OMP_PROC_BIND", None)
    CONTEXT.set_forkserver_preload(["sweeps.worker", "ttnn_ops.device.cpu"])
    forkserver.ensure_running()


def stop_server() -> None:
    """End multiprocessing's helper processes now, and not some time after this one exits."""
    server = forkserver._forkserver
    if pid := server._forkserver_pid:  # type: ignore[attr-defined]
        os.kill(pid, signal.SIGKILL)
    server._stop()  # type: ignore[attr-defined]
    resource_tracker._resource_tracker._stop()  # type: ignore[attr-defined]
