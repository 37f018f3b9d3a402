"""Shapes of meshes, and positions in them."""

import itertools
import math
import numbers
from collections.abc import Iterator, Sequence
from typing import Any, Self

from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, OutOfRangeError

#: Far above the largest system, and low enough that a slip cannot fill the memory with handles.
MOST_DEVICES = 1024


class _Numbers(tuple[int, ...]):
    __slots__ = ()
    _LOWEST = 0

    def __new__(cls, *given: Any, **named: Any) -> Self:
        given = (*given, *(named[name] for name in sorted(named)))
        values = given[0] if len(given) == 1 and isinstance(given[0], Sequence) else given
        if not values or not all(isinstance(value, numbers.Integral) for value in values):
            raise ArgumentTypeError(f"{cls.__name__}: got {values!r}; expected whole numbers")
        if min(values) < cls._LOWEST:
            raise ArgumentError(
                f"{cls.__name__}: got {tuple(values)}; expected numbers of at least {cls._LOWEST}"
            )
        return super().__new__(cls, map(int, values))

    def dims(self) -> int:
        return len(self)


class MeshCoordinate(_Numbers):
    """``MeshCoordinate(row, column)`` or ``MeshCoordinate(numbers)``."""

    __slots__ = ()


class MeshShape(_Numbers):
    """``MeshShape(rows, columns)`` or ``MeshShape(sizes)``."""

    __slots__ = ()
    _LOWEST = 1

    def mesh_size(self) -> int:
        return math.prod(self)


class MeshCoordinateRange:
    """``MeshCoordinateRange(start, end)``, with both included, or ``MeshCoordinateRange(shape)``.

    It iterates in row-major order, which is the order of a tensor's shards.
    """

    def __init__(self, start: Sequence[int], end: Sequence[int] | None = None) -> None:
        if end is None:
            start, end = [0] * len(start), [size - 1 for size in start]
        self._ranges = [range(first, last + 1) for first, last in zip(start, end, strict=True)]

    def __iter__(self) -> Iterator[MeshCoordinate]:
        return map(MeshCoordinate, itertools.product(*self._ranges))


def shard_index(coordinate: Sequence[int], shape: Sequence[int], name: str = "coordinate") -> int:
    """Return a coordinate's place in row-major order."""
    if len(coordinate) != len(shape) or not all(
        0 <= position < size for position, size in zip(coordinate, shape, strict=True)
    ):
        raise OutOfRangeError(f"{name} is {tuple(coordinate)}; the mesh has shape {tuple(shape)}")
    return sum(position * math.prod(shape[axis + 1 :]) for axis, position in enumerate(coordinate))


def check_cluster_axis(cluster_axis: int | None) -> None:
    if cluster_axis not in (None, 0, 1):
        raise OutOfRangeError(f"cluster_axis is {cluster_axis}; expected 0, 1 or None")


def first_places(shape: MeshShape, whole: MeshShape) -> list[int]:
    """Return where an arrangement of devices lies, as in TTNN: in the corner, or else in line."""
    if len(shape) == len(whole) and all(map(int.__le__, shape, whole)):
        return [shard_index(each, whole) for each in MeshCoordinateRange(shape)]
    return list(range(shape.mesh_size()))


def as_grid(sizes: Sequence[int]) -> MeshShape:
    """Return a mesh's shape as rows and columns. A line of devices is one row."""
    shape = MeshShape(sizes)
    if len(shape) > 2:
        raise ArgumentError(f"the mesh's shape is {shape}; expected rows and columns")
    if shape.mesh_size() > MOST_DEVICES:
        raise ArgumentError(f"the mesh's shape is {shape}; the limit is {MOST_DEVICES} devices")
    return shape if len(shape) == 2 else MeshShape(1, shape[0])


def window(
    function: str, shape: MeshShape, offset: Sequence[int] | None, whole: MeshShape
) -> list[int]:
    """Return the row-major places of a block of a mesh."""
    start = MeshCoordinate(offset or (0, 0))
    end = [first + size - 1 for first, size in zip(start, shape, strict=False)]
    if len(start) != 2 or not all(map(int.__lt__, end, whole)):
        raise ArgumentError(f"{function}: shape {shape} at {start} does not fit in {whole}")
    return [shard_index(each, whole) for each in MeshCoordinateRange(start, end)]
