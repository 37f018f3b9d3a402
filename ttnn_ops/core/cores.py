"""Cores and sets of cores. Model code computes with them; they never change a value."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ttnn_ops.core.errors import ArgumentError


@dataclass(frozen=True, init=False)
class CoreCoord:
    """A core's position, or a grid's size: ``CoreCoord(x, y)`` or ``CoreCoord((x, y))``."""

    x: int
    y: int

    def __init__(self, x: Any, y: int | None = None) -> None:
        if y is None:
            x, y = (x.x, x.y) if isinstance(x, CoreCoord | CoreGrid) else x
        object.__setattr__(self, "x", operator.index(x))
        object.__setattr__(self, "y", operator.index(y))

    def __iter__(self) -> Iterator[int]:
        return iter((self.x, self.y))

    def __repr__(self) -> str:
        return f"(x={self.x},y={self.y})"


@dataclass(frozen=True, kw_only=True)
class CoreGrid:
    """A rectangle of cores that starts at the origin."""

    x: int
    y: int

    @property
    def num_cores(self) -> int:
        return self.x * self.y


@dataclass(frozen=True, init=False)
class CoreRange:
    """A rectangle of cores, with both corners included."""

    start: CoreCoord
    end: CoreCoord

    def __init__(
        self, start: CoreCoord | tuple[int, int], end: CoreCoord | tuple[int, int]
    ) -> None:
        object.__setattr__(self, "start", CoreCoord(start))
        object.__setattr__(self, "end", CoreCoord(end))
        if self.end.x < self.start.x or self.end.y < self.start.y:
            raise ArgumentError(f"CoreRange: end is {self.end}; expected {self.start} or beyond")

    def grid_size(self) -> CoreCoord:
        return CoreCoord(self.end.x - self.start.x + 1, self.end.y - self.start.y + 1)

    def contains(self, other: "CoreCoord | CoreRange | CoreRangeSet") -> bool:
        return CoreRangeSet([self]).contains(other)

    def cores(self, row_wise: bool = False) -> list[CoreCoord]:
        columns, rows = range(self.start.x, self.end.x + 1), range(self.start.y, self.end.y + 1)
        if row_wise:
            return [CoreCoord(x, y) for y in rows for x in columns]
        return [CoreCoord(x, y) for x in columns for y in rows]


@dataclass(frozen=True, init=False)
class CoreRangeSet:
    """Rectangles of cores. A list keeps its order, and a set is sorted."""

    core_ranges: tuple[CoreRange, ...]

    def __init__(self, core_ranges: Iterable[CoreRange] = ()) -> None:
        if isinstance(core_ranges, set | frozenset):
            core_ranges = sorted(core_ranges, key=lambda each: (each.start.y, each.start.x))
        object.__setattr__(self, "core_ranges", tuple(core_ranges))

    def ranges(self) -> list[CoreRange]:
        return list(self.core_ranges)

    def size(self) -> int:
        return len(self.core_ranges)

    def empty(self) -> bool:
        return not self.core_ranges

    def num_cores(self) -> int:
        return sum(each.grid_size().x * each.grid_size().y for each in self.core_ranges)

    def bounding_box(self) -> CoreRange:
        if self.empty():
            raise ArgumentError("bounding_box: the set has no cores")
        corners = [corner for each in self.core_ranges for corner in (each.start, each.end)]
        columns, rows = zip(*corners, strict=True)
        return CoreRange((min(columns), min(rows)), (max(columns), max(rows)))

    def contains(self, other: "CoreCoord | CoreRange | CoreRangeSet") -> bool:
        if isinstance(other, CoreRangeSet):
            return all(map(self.contains, other.core_ranges))
        wanted = other.cores() if isinstance(other, CoreRange) else [CoreCoord(other)]
        return set(wanted) <= set(corerange_to_cores(self))

    def merge(self, other: "CoreRangeSet") -> "CoreRangeSet":
        cores = {*corerange_to_cores(self), *corerange_to_cores(other)}
        return _as_ranges(sorted(cores, key=lambda core: (core.y, core.x)), row_wise=True)

    def subtract(self, other: "CoreRangeSet") -> "CoreRangeSet":
        removed = set(corerange_to_cores(other))
        kept = [core for core in corerange_to_cores(self, row_wise=True) if core not in removed]
        return _as_ranges(kept, row_wise=True)


def _as_ranges(cores: Iterable[CoreCoord], row_wise: bool) -> CoreRangeSet:
    """Join neighbouring cores into lines, and then neighbouring lines into rectangles."""
    ranges = [CoreRange(core, core) for core in cores]
    for along_x in (row_wise, not row_wise):
        joined: list[CoreRange] = []
        for each in ranges:
            if joined and _continues(joined[-1], each, along_x):
                joined[-1] = CoreRange(joined[-1].start, each.end)
            else:
                joined.append(each)
        ranges = joined
    return CoreRangeSet(ranges)


def _continues(first: CoreRange, second: CoreRange, along_x: bool) -> bool:
    if along_x:
        next_start = CoreCoord(first.end.x + 1, first.start.y)
        return second.start == next_start and second.end.y == first.end.y
    return second.start == CoreCoord(first.start.x, first.end.y + 1) and second.end.x == first.end.x


def whole_grid(size: CoreCoord | CoreGrid | tuple[int, int]) -> CoreRangeSet:
    x, y = CoreCoord(size)
    return CoreRangeSet([CoreRange((0, 0), (x - 1, y - 1))])


def corerange_to_cores(
    core_range_set: CoreRangeSet, max_cores: int | None = None, row_wise: bool = False
) -> list[CoreCoord]:
    """List the cores of a set, range by range."""
    return [core for each in core_range_set.ranges() for core in each.cores(row_wise)][:max_cores]


def num_cores_to_corerangeset(
    target_num_cores: int, grid_size: CoreCoord | tuple[int, int], row_wise: bool = False
) -> CoreRangeSet:
    """Take the first cores of a grid."""
    return num_cores_to_corerangeset_in_subcoregrids(
        CoreCoord(0, 0), target_num_cores, whole_grid(grid_size), row_wise
    )


def num_cores_to_corerangeset_in_subcoregrids(
    start_core: CoreCoord,
    target_num_cores: int,
    sub_core_grids: CoreRangeSet,
    row_wise: bool = False,
) -> CoreRangeSet:
    """Take consecutive cores of a set, from `start_core` on."""
    cores, start = corerange_to_cores(sub_core_grids, row_wise=row_wise), CoreCoord(start_core)
    available = cores[cores.index(start) :] if start in cores else []
    if not 0 <= target_num_cores <= len(available):
        raise ArgumentError(
            f"target_num_cores is {target_num_cores}; "
            f"the grid has {len(available)} cores from {start} on"
        )
    return _as_ranges(available[:target_num_cores], row_wise)
