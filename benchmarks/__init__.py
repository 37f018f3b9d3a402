"""Benchmarks: ``python -m benchmarks --help``."""

import os

#: The cores that this process may use, noted before OpenMP binds its main thread to one of them.
CORES = os.sched_getaffinity(0)
