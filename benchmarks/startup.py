"""BERT's first call in a new process, with an empty kernel cache and with a warm one."""

import argparse
import os
import tempfile
from functools import partial

import ttnn_ops
from benchmarks.models import ours
from benchmarks.models.workloads import DTYPES, Workload
from benchmarks.processes import in_new_process
from benchmarks.results import Results
from benchmarks.table import Goal
from benchmarks.timing import seconds_of, show
from ttnn_ops.device.cpu.disk_cache import DIRECTORY_VARIABLE

_LIMITS = {"an empty": 3, "a warm": 0.5}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dtype", choices=DTYPES["bert"], default="bfloat16")


def _first_call(workload: Workload, backend: str, cache: str) -> tuple[float, float]:
    """Return the seconds taken to open the device and upload the weights, and by the first call."""
    os.environ[DIRECTORY_VARIABLE] = os.environ["TRITON_CACHE_DIR"] = cache
    model, made = workload.model, []
    upload = seconds_of(
        lambda: made.append(ours.uploaded(workload, model, ttnn_ops.open_device(backend=backend)))
    )
    return upload, seconds_of(made[0])


def run(options: argparse.Namespace, results: Results, device: ttnn_ops.Device) -> bool:
    workload = Workload("bert", "1x128", options.dtype, options.random_weights)
    with tempfile.TemporaryDirectory() as cache:
        for state, limit in _LIMITS.items():
            upload, first = in_new_process(partial(_first_call, workload, options.backend, cache))
            figure = f"{workload}, first call with {state} cache"
            measured = f"{show(first)}, after {show(upload)} of uploading"
            results.put(
                "startup", figure, goal := Goal(figure, measured, f"{limit} s", first < limit)
            )
            print(goal, flush=True)
    return True
