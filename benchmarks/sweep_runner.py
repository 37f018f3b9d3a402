"""What the sweep runner costs: time per vector, scaling over workers, and memory."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

# The kernel takes a microsecond on these, so all of the time is the harness's.
_GRID = """
import ttnn_ops
from sweeps import Input, call, sweep

@sweep(ttnn_ops.relu, width=range(1, 101), repeat=range(1000))
def tiny(width, repeat):
    return call(Input((2, width)))
"""


class Usage(NamedTuple):
    seconds: float
    #: Peak resident megabytes of the runner, and of its largest worker.
    runner: float
    worker: float


def _run(folder: str, *arguments: str) -> Usage:
    command = [sys.executable, "-m", "sweeps", "run", *arguments, "--json"]
    # The runner must not inherit this process's binding to one core.
    unbound = {name: value for name, value in os.environ.items() if name != "OMP_PROC_BIND"}
    start, runner, worker = time.perf_counter(), 0, 0
    process = psutil.Popen(command, cwd=folder, env=unbound, stdout=subprocess.DEVNULL)
    process.cpu_affinity([])
    while True:
        with contextlib.suppress(psutil.Error):
            runner = max(runner, process.memory_info().rss)
            workers = [each for child in process.children() for each in child.children()]
            worker = max([worker, *(each.memory_info().rss for each in workers)])
        with contextlib.suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                raise RuntimeError(f"{' '.join(command)} failed")
            return Usage(time.perf_counter() - start, runner / 1e6, worker / 1e6)


def lines() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tiny.py").write_text(_GRID)
        few, many = (
            _run(folder, "tiny.py", "--workers", "1", "--limit", n) for n in ("10000", "100000")
        )
        yield f"harness: {(many.seconds - few.seconds) / 90:.2f} ms a vector on one worker"
        for count, usage in (("10,000", few), ("100,000", many)):
            yield f"{count} vectors: runner {usage.runner:.0f} MB, worker {usage.worker:.0f} MB"
        ops = (
            "concat",
            "matmul",
            "linear",
            "softmax",
            "layer_norm",
            "sum",
            "mean",
            "add",
            "gelu",
            "typecast",
        )
        _run(folder, *ops)
        turns = [
            [
                _run(folder, *ops, *options).seconds
                for options in (["--limit", "2"], ["--workers", "1"], ["--workers", "2"])
            ]
            for _ in range(3)
        ]
        start_up, one, two = map(statistics.median, zip(*turns, strict=True))
        yield (
            f"ten ops: {one:.1f} s on one worker and {two:.1f} s on two, {one / two:.2f}x; "
            f"{(one - start_up) / (two - start_up):.2f}x without the {start_up:.1f} s of start-up"
        )
