"""Memory: a model's peak, ever-changing shapes, the allocator's cache, and an idle device."""

import argparse
import ctypes
import gc
import random
import re
import time
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import ttnn_ops
from benchmarks.models import ours, workloads
from benchmarks.models.summary import WEIGHT_BYTES
from benchmarks.models.workloads import Workload
from benchmarks.processes import in_new_process
from benchmarks.results import Results
from benchmarks.table import Goal
from ttnn_ops.device.cpu.allocator import CACHE_LIMIT
from ttnn_ops.registry.reference import find_tensors

PARTS = ("model", "shapes", "cache", "idle")
#: Resident memory wanders by about this much, and so counts as flat within it.
_SLACK = 16e6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--part", action="append", choices=PARTS, help="all by default")
    parser.add_argument("--calls", type=int, default=100_000, help="with ever-changing shapes")
    workloads.add_arguments(parser)


def _megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def _resident(field: str = "VmRSS") -> int:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def _settled() -> int:
    """Return the resident bytes once the C library has given back what was freed."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return _resident()


def _device() -> ttnn_ops.Device:
    """Return a device that has run something, so that the compiler is part of the baseline."""
    device = ttnn_ops.open_device()
    ttnn_ops.exp(ttnn_ops.ones((512, 512), device=device))
    return device


class LiveElements(TorchDispatchMode):
    """Counts the most elements that the tensors which torch makes hold at one time."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.most = 0
        self._live: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    def __torch_dispatch__(
        self, overload: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = overload(*args, **(kwargs or {}))
        given = [each.untyped_storage() for each in find_tensors(args, torch.Tensor)]
        for tensor in find_tensors(result, torch.Tensor):
            if (storage := tensor.untyped_storage()) not in given:
                self._live[storage] = tensor.numel()
        self.most = max(self.most, sum(self._live.values()))
        return result


def _needs(workload: Workload) -> float:
    """Return the bytes of a model's weights, and of the activations that transformers has live."""
    model, inputs = workload.model, workload.inputs()
    with torch.no_grad(), LiveElements() as live:
        model(*inputs)
    width = WEIGHT_BYTES[workload.dtype]
    return float(model.num_parameters() * width + live.most * max(2, width))


def _peak(workload: Workload) -> int:
    """Return the most that running a model adds, once the checkpoint it came from is dropped."""
    load = partial(workloads.load, workload.name, workload.random_weights)
    # Importing the model's code is the interpreter's share.
    load()
    workload.inputs()
    device = _device()
    before = _settled()
    run = ours.uploaded(workload, load(), device)
    _settled()
    Path("/proc/self/clear_refs").write_text("5")
    for _ in range(2):
        run()
    return _resident("VmHWM") - before


def _model(workload: Workload) -> Goal:
    peak, needs = in_new_process(partial(_peak, workload)), _needs(workload)
    measured = f"{peak / needs:.2f}x: {_megabytes(peak)} for {_megabytes(needs)}"
    figure = f"{workload}, peak over weights and activations"
    return Goal(figure, measured, "1.30x", peak <= 1.3 * needs)


def _shapes(calls: int) -> list[Goal]:
    device, draw, sizes = _device(), random.Random(0), []
    for _ in range(4):
        for _ in range(calls // 20):
            x = ttnn_ops.ones((draw.randint(1, 600), draw.randint(1, 600)), device=device)
            ttnn_ops.sum(ttnn_ops.softmax(ttnn_ops.transpose(x + x, 0, 1), -1), 0)
        gc.collect()
        sizes.append(_resident())
    # The first quarter fills the bounded caches.
    growth = sizes[-1] - sizes[0]
    measured = f"{growth / 1e6:+.1f} MB after the first quarter"
    return [Goal(f"{calls:,} calls with ever-changing shapes", measured, "flat", growth < _SLACK)]


def _cache() -> list[Goal]:
    device = _device()
    before = _settled()
    # Twice the limit, in sizes that cannot reuse each other's blocks.
    held = [ttnn_ops.ones((CACHE_LIMIT * n // 156,), device=device) for n in range(1, 13)]
    for tensor in held:
        # A result may share its memory until something is computed from it.
        ttnn_ops.add_(tensor, 1)
    del held, tensor
    kept = _resident() - before
    device.release_cached_memory()
    left = _resident() - before
    figure = f"Kept after freeing {_megabytes(2 * CACHE_LIMIT)} of tensors"
    return [
        Goal(figure, _megabytes(kept), _megabytes(CACHE_LIMIT), kept < CACHE_LIMIT + _SLACK),
        Goal("Kept after release_cached_memory", _megabytes(left), "none", left < _SLACK),
    ]


def _idle() -> list[Goal]:
    _device()
    # OpenMP's threads spin for a moment before they sleep.
    time.sleep(0.2)
    start = time.process_time()
    time.sleep(1)
    used = time.process_time() - start
    return [Goal("CPU use of an idle device", f"{used:.2%}", "none", used < 0.005)]


def _goals(options: argparse.Namespace) -> Iterator[Goal]:
    parts = options.part or PARTS
    if "model" in parts:
        narrowed = options.case or options.dtype
        for workload in workloads.selected(options):
            if narrowed or workload.dtype == "bfloat16":
                yield _model(workload)
    others: dict[str, Callable[[], list[Goal]]] = {
        "shapes": partial(_shapes, options.calls),
        "cache": _cache,
        "idle": _idle,
    }
    for name, part in others.items():
        if name in parts:
            yield from in_new_process(part)


def run(options: argparse.Namespace, results: Results, device: ttnn_ops.Device) -> bool:
    if options.backend != "cpu":
        raise SystemExit("memory measures this process's memory, and so only the cpu back end")
    for goal in _goals(options):
        results.put("memory", goal.figure, goal)
        print(goal, flush=True)
    return True
