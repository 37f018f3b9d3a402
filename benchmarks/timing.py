"""Timing several functions in turns, so that a noisy machine slows them all alike."""

import statistics
import time
from collections.abc import Callable

_ROUND_SECONDS = 0.005


def _time(function: Callable[[], object], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start) / repeats


def interleaved(*functions: Callable[[], object], rounds: int = 5) -> list[float]:
    """Return each function's median seconds per call, after a warm-up."""
    for function in functions:
        _time(function, 2)
    repeats = [max(1, int(_ROUND_SECONDS / _time(function, 1))) for function in functions]
    samples = [list(map(_time, functions, repeats)) for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def show(seconds: float) -> str:
    return f"{seconds * 1e6:,.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.2f} ms"
