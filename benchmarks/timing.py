"""Timing several functions in turns, so that a noisy machine slows them all alike."""

import math
import statistics
import time
from collections.abc import Callable

import torch

Function = Callable[[], object]


class Renewed:
    """A call that needs new operands each time. They are made off the clock."""

    def __init__(self, bind: Callable[[], Function]) -> None:
        self._bind = bind
        self._ready: list[Function] = []

    def prepare(self, calls: int) -> None:
        self._ready = [self._bind() for _ in range(calls)]

    def __call__(self) -> object:
        return self._ready.pop()()


class SelfTimed:
    """A call that returns its own time, as another program reports it."""

    def __init__(self, run: Callable[[], float]) -> None:
        self._run = run

    def __call__(self) -> float:
        return self._run()


def synchronise() -> None:
    """Wait for the GPU, if anything has used it."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()


def seconds_of(function: Function, repeats: int = 1) -> float:
    """Return the mean time of some calls in a row."""
    if isinstance(function, SelfTimed):
        return function()
    if isinstance(function, Renewed):
        function.prepare(repeats)
    synchronise()
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    synchronise()
    return (time.perf_counter() - start) / repeats


def interleaved(
    *functions: Function,
    rounds: int = 5,
    turn: float = 0.005,
    budget: float = math.inf,
    pause: float = 0,
    warm: bool = False,
) -> list[float]:
    """Return each function's median seconds per call.

    Args:
        functions: The calls to time.
        rounds: How many turns each gets.
        turn: The seconds that one turn should last. It is at least one call.
        budget: The seconds after which a function gets no further turn.
        pause: Seconds of rest before each turn, in which other libraries' threads stop spinning.
        warm: Whether each function has been called already.
    """
    samples: list[list[float]] = [[] for _ in functions]
    for function in () if warm else functions:
        seconds_of(function)
    spent, repeats = [0.0] * len(functions), [1] * len(functions)
    # The first round finds each turn's length, and counts only for calls that fill a turn.
    for number in range(rounds + 1):
        for index, function in enumerate(functions):
            # One sample may be an accident, so a second is worth more time.
            allowed = {0: math.inf, 1: 3 * budget}.get(len(samples[index]), budget)
            if spent[index] > allowed or len(samples[index]) == rounds:
                continue
            if pause:
                time.sleep(pause)
            seconds = seconds_of(function, repeats[index])
            spent[index] += seconds * repeats[index]
            repeats[index] = max(1, int(turn / seconds))
            if number or seconds >= turn:
                samples[index].append(seconds)
    return [statistics.median_low(each) for each in samples]


def show(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:,.1f} µs"
    return f"{seconds * 1e3:,.2f} ms" if seconds < 1 else f"{seconds:,.2f} s"
