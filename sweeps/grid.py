"""Grids and their vectors. A grid is a product of axes that is indexed, never listed."""

import enum
import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ttnn_ops import ArgumentError
from ttnn_ops.registry.operation import Op


@dataclass(frozen=True)
class Arguments:
    """A call to make, with an ``Input`` for each tensor."""

    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    #: Why the call is not run; or why it must fail, in which case passing is a failure.
    skip_reason: str = ""
    failure_reason: str = ""

    def skipped(self, reason: str) -> "Arguments":
        return replace(self, skip_reason=_reason(reason))

    def expected_to_fail(self, reason: str) -> "Arguments":
        return replace(self, failure_reason=_reason(reason))


def _reason(reason: object) -> str:
    if not isinstance(reason, str) or not reason.strip():
        raise ArgumentError("a skip or an expected failure needs a reason")
    return reason


def call(*args: Any, **kwargs: Any) -> Arguments:
    """Describe a call, with an ``Input`` for each tensor."""
    return Arguments(args, kwargs)


@dataclass(frozen=True)
class Staged:
    """A torch baseline whose operands a torch user holds in another form, such as channels-last."""

    #: Takes the op's arguments, converts them off the clock, and returns the call to time.
    bind: Callable[..., Callable[[], Any]]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.bind(*args, **kwargs)()


@dataclass(frozen=True, eq=False)
class Grid:
    #: An op; or the name of a sweep module in TTNN's form, which brings its own `script`.
    subject: Op[..., Any] | str
    name: str
    axes: Mapping[str, Sequence[Any]]
    #: Takes one value of each axis, and returns the call, or ``None`` if they make no sense.
    build: Callable[..., Arguments | None]
    #: Text that the error must contain, in a grid of calls that the op must refuse.
    refusal: str | None = None
    #: The same work in torch, in a grid that the benchmarks draw their rows from.
    eager: Callable[..., Any] | None = None
    script: Callable[..., Any] | None = None

    @property
    def title(self) -> str:
        return self.subject if isinstance(self.subject, str) else self.subject.name

    @property
    def op(self) -> Op[..., Any]:
        assert isinstance(self.subject, Op), "a sweep module has no op"
        return self.subject

    @cached_property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @cached_property
    def labels(self) -> dict[str, Sequence[Any]]:
        """The axes as JSON holds them and as users type them."""
        return {name: _labels(values) for name, values in self.axes.items()}

    def vector(self, positions: Sequence[int]) -> "Vector | None":
        """Return the vector at one position of each axis."""
        chosen = {
            name: values[at]
            for (name, values), at in zip(self.axes.items(), positions, strict=True)
        }
        try:
            arguments = self.build(**chosen)
            if not isinstance(arguments, Arguments | None):
                raise TypeError(
                    f"it returned a {type(arguments).__name__}; expected call(...) or None"
                )
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise ArgumentError(
                f"{self.title}: grid {self.name} fails on {plain(chosen)}: {cause}"
            ) from error
        return None if arguments is None else Vector(self, tuple(positions), arguments)

    def __iter__(self) -> Iterator["Vector"]:
        sizes = [len(values) for values in self.axes.values()]
        return filter(None, (self.vector(unravel(index, sizes)) for index in range(self.size)))


@dataclass(frozen=True, eq=False)
class Vector:
    grid: Grid
    positions: tuple[int, ...]
    arguments: Arguments

    @cached_property
    def parameters(self) -> dict[str, Any]:
        labels = self.grid.labels.items()
        return {name: values[at] for (name, values), at in zip(labels, self.positions, strict=True)}

    @cached_property
    def id(self) -> str:
        text = json.dumps([self.grid.name, self.parameters], sort_keys=True)
        return f"{self.grid.title}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    @property
    def seed(self) -> int:
        return int(self.id.rpartition("-")[2], 16)

    def neighbour(self) -> "Vector | None":
        """Return a runnable vector that differs in one parameter, which the seed chooses."""
        sizes = [len(values) for values in self.grid.axes.values()]
        varying = [axis for axis, size in enumerate(sizes) if size > 1]
        for turn in range(len(varying)):
            axis, positions = varying[(self.seed + turn) % len(varying)], list(self.positions)
            positions[axis] += 1 if positions[axis] == 0 else -1
            found = self.grid.vector(positions)
            if found is not None and not found.arguments.skip_reason:
                return found
        return None


def unravel(index: int, sizes: Sequence[int]) -> list[int]:
    positions = []
    for size in reversed(sizes):
        index, position = divmod(index, size)
        positions.append(position)
    return positions[::-1]


def _labels(values: Sequence[Any]) -> Sequence[Any]:
    if isinstance(values, range):
        return values
    labels, seen = [], Counter[str]()
    for label in map(plain, values):
        # Values that print alike, such as two lambdas, must not share an id.
        seen[text := json.dumps(label)] += 1
        labels.append(label if seen[text] == 1 else f"{label} #{seen[text]}")
    return labels


def plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.name.lower()
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if (
        value is None
        or isinstance(value, str | int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def describe(parameters: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={spell(value)}" for name, value in parameters.items())


def spell(label: Any) -> str:
    return label if isinstance(label, str) else json.dumps(label, separators=(",", ":"))
