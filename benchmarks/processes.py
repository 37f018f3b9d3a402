"""Giving other thread pools and processes the whole machine."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from benchmarks import CORES

Result = TypeVar("Result")


@contextmanager
def unbound() -> Iterator[None]:
    """Free this thread from the core that OpenMP bound it to, which its children would inherit."""
    bound = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES)
    try:
        yield
    finally:
        os.sched_setaffinity(0, bound)


def in_new_process(function: Callable[[], Result]) -> Result:
    """Call a function in an interpreter that has compiled and allocated nothing yet."""
    with unbound(), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()
