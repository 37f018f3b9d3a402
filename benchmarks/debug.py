"""What the debug decorator and the verdict cost, in time and in memory."""

import gc
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import psutil
import torch

import ttnn_ops
from benchmarks.timing import interleaved, show
from examples import bert
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import Call, intercepting

MEGABYTE = 1e6


def peak_growth(function: Callable[[], object]) -> float:
    """Return the most that this process's resident memory grew while a function ran."""
    process, done = psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.0005):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    function()
    done.set()
    watcher.join()
    return float(max(peak, process.memory_info().rss) - before) / MEGABYTE


def _compare() -> Iterator[str]:
    for dtype, bits in ((torch.bfloat16, torch.int16), (torch.float32, torch.int32)):
        expected = torch.randn(4096, 4096).to(dtype)
        # A real result: a tenth of its elements are one last place off.
        actual = (expected.view(bits) + (torch.rand(4096, 4096) < 0.1).to(bits)).view(dtype)
        ours, theirs = (
            partial(ttnn_ops.compare, expected, actual),
            partial(torch.testing.assert_close, actual, expected),
        )
        extra = peak_growth(ours)
        seconds = interleaved(ours, theirs, rounds=11)
        times = (
            f"{show(seconds[0])}, assert_close {show(seconds[1])}: {seconds[1] / seconds[0]:.1f}x"
        )
        yield f"compare, 16M {dtype}: {times}; {extra:.0f} MB extra"


def _with_reference(call: Call, proceed: Callable[[], Any]) -> Any:
    if isinstance(call, OpCall):
        call.reference()
    return proceed()


def _model(device: ttnn_ops.Device) -> Iterator[str]:
    model, _, _ = bert.load(bert.SENTENCES)
    for dtype in (ttnn_ops.bfloat16, ttnn_ops.float32):
        for shape in ((4, 16), (2, 128)):
            ids, mask = torch.randint(1000, 20_000, shape), torch.ones(shape, dtype=torch.int64)
            run = partial(bert.Bert(model, device, dtype), ids, mask)
            both = intercepting(_with_reference)(run)
            local, whole = (
                ttnn_ops.enable_debug_decorator(shadow=s, summary=False)(run) for s in (False, True)
            )
            plain, base, checked, shadowed = interleaved(run, both, local, whole, rounds=11)
            yield (
                f"MiniLM {shape[0]}x{shape[1]} {dtype.label}: device {show(plain)}, "
                f"with references {show(base)}; local check {checked / base:.2f}x that, "
                f"with shadow {shadowed / base:.2f}x"
            )


def _switched_off(device: ttnn_ops.Device) -> Iterator[str]:
    x = ttnn_ops.from_torch(torch.randn(32, 32), device=device)
    interceptors: list[object] = []
    # All that a call does for the decorator while it is off is to test one empty list.
    call, test, nothing = interleaved(
        lambda: ttnn_ops.relu(x), lambda: not interceptors, lambda: None
    )
    yield f"switched off: {(test - nothing) * 1e9:.0f} ns of a call's {call * 1e9:.0f} ns"


def _freed_tensors(device: ttnn_ops.Device) -> Iterator[str]:
    x = ttnn_ops.from_torch(torch.randn(512, 512), device=device)
    sizes = []
    with ttnn_ops.enable_debug_decorator(summary=False):
        for calls in (100, 2000):
            for _ in range(calls):
                x = ttnn_ops.tanh(x)
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / MEGABYTE)
    yield f"2,000 checked calls on 1 MB tensors: memory grew {sizes[1] - sizes[0]:.1f} MB"


def lines() -> Iterator[str]:
    yield from _compare()
    with ttnn_ops.manage_device() as device:
        for part in (_switched_off, _freed_tensors, _model):
            yield from part(device)
