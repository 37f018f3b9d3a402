"""Declaring grids. A grid is a product of axes that is indexed, never listed."""

import enum
import hashlib
import importlib
import json
import math
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.registry.operation import Op


class Arguments(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def call(*args: Any, **kwargs: Any) -> Arguments:
    """Describe a call, with an `Input` for each tensor."""
    return Arguments(args, kwargs)


Build = TypeVar("Build", bound=Callable[..., Arguments | None])


@dataclass(frozen=True, eq=False)
class Grid:
    op: Op[..., Any]
    name: str
    axes: Mapping[str, Sequence[Any]]
    #: Takes one value of each axis, and returns the call, or ``None`` if they make no sense.
    build: Callable[..., Arguments | None]
    #: Text that the error must contain, in a grid of calls that the op must refuse.
    refusal: str | None = None
    #: The same work in torch, in a grid that the benchmarks draw their rows from.
    eager: Callable[..., Any] | None = None

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def parameters(self, index: int) -> dict[str, Any]:
        chosen = {}
        for name, values in reversed(list(self.axes.items())):
            index, position = divmod(index, len(values))
            chosen[name] = values[position]
        return dict(reversed(chosen.items()))

    def vector(self, index: int) -> "Vector | None":
        parameters = self.parameters(index)
        arguments = self.build(**parameters)
        return None if arguments is None else Vector(self, index, parameters, arguments)

    def __iter__(self) -> Iterator["Vector"]:
        return filter(None, map(self.vector, range(self.size)))


@dataclass(frozen=True, eq=False)
class Vector:
    grid: Grid
    index: int
    parameters: dict[str, Any]
    arguments: Arguments

    @property
    def id(self) -> str:
        text = json.dumps([self.grid.name, plain(self.parameters)], sort_keys=True)
        return f"{self.grid.op.name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    @property
    def seed(self) -> int:
        return int(self.id.rpartition("-")[2], 16)


def plain(value: Any) -> Any:
    """Return a parameter as JSON can hold it and as users type it."""
    if isinstance(value, enum.Enum):
        return value.name.lower()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if (
        value is None
        or isinstance(value, str | int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    return repr(value)


GRIDS: dict[str, list[Grid]] = {}


def sweep(*ops: Op[..., Any], **axes: Sequence[Any]) -> Callable[[Build], Build]:
    """Sweep some ops over every combination of the axes. The function builds each call."""

    def register(build: Build) -> Build:
        for op in ops:
            GRIDS.setdefault(op.name, []).append(Grid(op, build.__name__, axes, build))
        return build

    return register


def timed(
    op: Op[..., Any], eager: Callable[..., Any] | None = None, **axes: Sequence[Any]
) -> Callable[[Build], Build]:
    """Declare a grid that is also the op's benchmark, beside `eager` or else its fallback.

    The function gets ``shape`` (rows and columns, both multiples of 8) and ``dtype`` as well as the
    axes. The benchmarks put in shapes of their own.
    """
    every = {"shape": [(16, 40)], "dtype": [DataType.BFLOAT16, DataType.FLOAT32], **axes}

    def register(build: Build) -> Build:
        baseline = eager or (op.reference and op.reference.function) or None
        GRIDS.setdefault(op.name, []).append(Grid(op, build.__name__, every, build, eager=baseline))
        return build

    return register


def refuses(*ops: Op[..., Any], **cases: tuple[Arguments, str]) -> None:
    """Name calls that must raise, each with text that its error must contain."""
    for op in ops:
        for name, (arguments, text) in cases.items():
            grid = Grid(op, f"refuses_{name}", {}, lambda given=arguments: given, text)
            GRIDS.setdefault(op.name, []).append(grid)


def load_grids() -> dict[str, list[Grid]]:
    package = importlib.import_module("sweeps.grids")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return GRIDS
