"""Every op through the public API, allocation included, beside torch eager on the same threads."""

import itertools
import random
import statistics
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import ttnn_ops
from benchmarks.timing import interleaved, show
from sweeps.declare import library_grids
from sweeps.grid import Arguments, Vector, describe
from sweeps.inputs import Input, make_arguments
from sweeps.perf import torch_call
from ttnn_ops.core.tensor import wrap
from ttnn_ops.registry.reference import map_tensors

SHAPES = {"small": (32, 32), "medium": (384, 1024), "large": (4096, 4096)}


@dataclass(frozen=True)
class Row:
    op: str
    case: str
    size: str
    ours: float
    torch: float

    @property
    def ratio(self) -> float:
        return self.torch / self.ours

    def __str__(self) -> str:
        times = f"{show(self.ours):>12}{show(self.torch):>12}{self.ratio:>8.2f}x"
        return f"{self.op:<24} {self.size:<8}{self.case:<45}{times}"


HEADER = f"{'op':<25}{'size':<8}{'case':<45}{'ours':>12}{'torch':>12}{'ratio':>9}"


def _shapes(seed: int | None) -> dict[str, tuple[int, ...]]:
    if seed is None:
        return dict(SHAPES)
    draw = random.Random(seed)
    return {
        size: tuple(8 * round(side * draw.uniform(0.7, 1.3) / 8) for side in shape)
        for size, shape in SHAPES.items()
    }


@lru_cache(maxsize=8)
def _made(described: Input, device: ttnn_ops.Device, position: int) -> ttnn_ops.Tensor:
    """Generating 16M values takes longer than timing a row, so rows share their inputs."""
    return described.make(device, position)


def _arguments(vector: Vector, device: ttnn_ops.Device) -> tuple[Any, ...]:
    positions = itertools.count()

    def make(described: Input) -> ttnn_ops.Tensor:
        shared = _made(described, device, next(positions))
        return wrap(shared.spec, shared.cell.copy())

    given = map_tensors((vector.arguments.args, vector.arguments.kwargs), Input, make)
    return make_arguments(Arguments(*given), device, 0)


def _measure(vector: Vector, size: str, device: ttnn_ops.Device) -> Row:
    op, eager = vector.grid.op, vector.grid.eager
    assert eager is not None
    args, kwargs = made = _arguments(vector, device)
    ours, theirs = interleaved(partial(op, *args, **kwargs), torch_call(op, made, eager))
    rest = dict(vector.parameters)
    case = f"{'x'.join(map(str, rest.pop('shape')))} {rest.pop('dtype')} {describe(rest)}"
    return Row(op.name, case.strip(), size, ours, theirs)


def rows(names: Collection[str], sizes: Collection[str], seed: int | None) -> Iterator[Row]:
    """Time each op's `timed` grids at the benchmark's shapes, or at seeded shapes near them."""
    timed = [grid for grids in library_grids().values() for grid in grids if grid.eager]
    with (
        ttnn_ops.manage_device() as device,
        ttnn_ops.manage_config("throw_exception_on_fallback", True),
    ):
        for grid in timed:
            if (not names or grid.op.name in names) and grid.op.kernels:
                for size in sizes:
                    for vector in replace(grid, axes={**grid.axes, "shape": [_shapes(seed)[size]]}):
                        yield _measure(vector, size, device)


def summary(measured: Collection[Row]) -> Iterator[str]:
    for sizes in (["small"], ["medium"], ["large"], ["medium", "large"]):
        if chosen := [row for row in measured if row.size in sizes]:
            mean = statistics.geometric_mean(row.ratio for row in chosen)
            lost = sum(row.ratio < 1 for row in chosen)
            rows = f"{len(chosen)} rows; {lost} below 1x"
            yield f"{' and '.join(sizes)}: geometric mean {mean:.2f}x over {rows}"
