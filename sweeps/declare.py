"""Declaring grids, and finding those that are declared."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from sweeps.grid import Arguments, Grid
from ttnn_ops import ArgumentError, DataType
from ttnn_ops.core import plugins
from ttnn_ops.registry.operation import Op

Build = TypeVar("Build", bound=Callable[..., Arguments | None])

# The library's grids, then one list for each user's file that is being read.
_COLLECTIONS: list[dict[str, list[Grid]]] = [{}]


def _register(grid: Grid) -> None:
    if not isinstance(grid.subject, Op):
        raise ArgumentError(f"grid {grid.name}: {grid.subject!r} is not an op")
    for name, values in grid.axes.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise ArgumentError(
                f"grid {grid.name}: axis {name} is {values!r}; expected a list of values"
            )
    grids = _COLLECTIONS[-1].setdefault(grid.title, [])
    if any(other.name == grid.name for other in grids):
        raise ArgumentError(f"{grid.title} already has a grid named {grid.name}")
    grids.append(grid)


def sweep(*ops: Op[..., Any], **axes: Sequence[Any]) -> Callable[[Build], Build]:
    """Sweep some ops over every combination of the axes. The function builds each call."""

    def register(build: Build) -> Build:
        for op in ops:
            _register(Grid(op, build.__name__, axes, build))
        return build

    return register


def timed(
    op: Op[..., Any], eager: Callable[..., Any] | None = None, **axes: Sequence[Any]
) -> Callable[[Build], Build]:
    """Declare a grid that is also the op's benchmark, beside `eager` or else its fallback.

    The function gets ``shape`` (rows and columns, both multiples of 8) and ``dtype`` as well as the
    axes. The benchmarks put in shapes of their own.
    """
    every: dict[str, Sequence[Any]] = {
        "shape": [(16, 40)],
        "dtype": [DataType.BFLOAT16, DataType.FLOAT32],
        **axes,
    }

    def register(build: Build) -> Build:
        baseline = eager or (op.reference.function if op.reference else None)
        _register(Grid(op, build.__name__, every, build, eager=baseline))
        return build

    return register


def refuses(*ops: Op[..., Any], **cases: tuple[Arguments, str]) -> None:
    """Name calls that must raise, each with text that its error must contain."""
    for op in ops:
        for name, (arguments, text) in cases.items():
            _register(Grid(op, f"refuses_{name}", {}, lambda given=arguments: given, text))


@functools.cache
def library_grids() -> dict[str, list[Grid]]:
    """Return the grids of the library and of installed plug-ins, by op."""
    package = importlib.import_module("sweeps.grids")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    plugins.load(plugins.GRIDS)
    return _COLLECTIONS[0]


@contextmanager
def collecting() -> Iterator[dict[str, list[Grid]]]:
    """Keep the grids that a block declares apart from the library's."""
    library_grids()
    _COLLECTIONS.append({})
    try:
        yield _COLLECTIONS[-1]
    finally:
        _COLLECTIONS.pop()
