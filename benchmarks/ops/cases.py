"""Which calls are timed: each op's ``@timed`` grids, and the rows that no sweep can describe."""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch

import ttnn_ops as ops
from sweeps import DEVICE, Arguments, Input, axes, call
from sweeps.declare import library_grids
from sweeps.grid import Staged, describe, plain
from ttnn_ops import DataType
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.device.backends import backends_of
from ttnn_ops.registry.operation import Operation

Shape = tuple[int, ...]

SIZES = {"small": (32, 32), "medium": (384, 1024), "large": (4096, 4096)}
FORMS = ("aligned", "unaligned", "seeded")
#: A full run tries the other forms at one size, which keeps it short.
_DEFAULT = [("small", "aligned"), *(("medium", form) for form in FORMS), ("large", "aligned")]
_BLOCK = 16


class OnHost(Input):
    """A torch tensor on the CPU, for both sides."""


class New(Input):
    """A tensor that no earlier call has seen, so that nothing derived from it can be reused."""


@dataclass(frozen=True)
class Case:
    operation: Operation[..., Any]
    #: The grid's parameters other than shape and dtype, in words.
    variant: str
    dtype: str
    #: Takes ``shape``.
    build: Callable[..., Arguments | None]
    eager: Callable[..., Any]
    size: str = "small"
    form: str = "aligned"

    @property
    def key(self) -> str:
        return "|".join((self.operation.name, self.variant, self.dtype, self.size, self.form))

    def shapes(self, seed: int) -> list[Shape]:
        """Return the shape to time, then others for an op that cannot take it."""
        shape: Shape = SIZES[self.size]
        if self.form == "unaligned":
            shape = shape[0] - 1, shape[1] - 3
        elif self.form == "seeded":
            draw = random.Random(f"{seed} {self.operation.name} {self.variant}")
            scale, stretch = draw.uniform(0.85, 1.15), math.exp(draw.uniform(-0.7, 0.7))
            shape = round(shape[0] * scale * stretch), round(shape[1] * scale / stretch)
        # An odd multiple of 8 is still off every vector and tile.
        eights = [8 * (side // 8 | 1) for side in shape]
        whole_heads = 64 * max(1, shape[1] // 64)
        return [shape, (shape[0], eights[1]), tuple(eights), (eights[0], whole_heads)]


def _quantised(values: torch.Tensor, dtype: DataType) -> tuple[torch.Tensor, torch.Tensor]:
    """torch has no block formats. Its nearest is int8 with a scale for each block."""
    blocks = values.view(-1, _BLOCK)
    scales = blocks.abs().amax(-1, keepdim=True) / (2 ** (dtype.bits - 1) - 1)
    return (blocks / scales).round_().to(torch.int8), scales


@Staged
def _dequantised(values: torch.Tensor, dtype: DataType) -> Callable[[], Any]:
    return partial(torch.mul, *_quantised(values.to(dtype.torch_dtype), ops.bfloat8_b))


def _whole_blocks(shape: Shape) -> Shape:
    return shape[0], shape[1] // _BLOCK * _BLOCK


def _upload(shape: Shape, dtype: DataType, to: DataType | None = None) -> Arguments:
    values = OnHost(_whole_blocks(shape) if to and to.is_block else shape, dtype)
    return call(values, to or dtype, device=DEVICE)


@Staged
def _eager_upload(values: torch.Tensor, dtype: DataType, device: torch.device) -> Callable[[], Any]:
    if dtype.is_block:
        return lambda: _quantised(values.to(device), dtype)
    return partial(values.to, device, dtype.torch_dtype, copy=True)


def _download(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


def _pack(shape: Shape, dtype: DataType, to: DataType) -> Arguments:
    return call(Input(_whole_blocks(shape), dtype), to)


def _unpack(shape: Shape, dtype: DataType, packed: DataType) -> Arguments:
    return call(Input(_whole_blocks(shape), packed), dtype)


def _new_right(shape: Shape, dtype: DataType, new_right_by_rows: int) -> Arguments:
    rows, inner = (min(size, 1024) for size in shape)
    return call(Input((min(rows, new_right_by_rows), inner), dtype), New((inner, inner), dtype))


_BLOCKS = [ops.bfloat8_b, ops.bfloat4_b]
_OTHERS: list[tuple[Any, Callable[..., Arguments], Callable[..., Any], dict[str, Any]]] = [
    (ops.from_torch, _upload, _eager_upload, {}),
    (ops.from_torch, _upload, _eager_upload, {"dtype": [ops.float32], "to": [ops.bfloat16]}),
    (ops.from_torch, _upload, _eager_upload, {"to": _BLOCKS}),
    (ops.to_torch, _download, lambda x: x.to("cpu", copy=True), {}),
    (ops.typecast, _pack, _quantised, {"to": _BLOCKS}),
    (ops.typecast, _unpack, _dequantised, {"packed": _BLOCKS}),
    (ops.matmul, _new_right, torch.matmul, {"new_right_by_rows": [1, 32, 1024]}),
]


def declared() -> Iterator[Case]:
    """Yield each case of each op that has a kernel, at the small size."""
    grids = [
        (grid.op, grid.build, grid.eager, dict(grid.axes))
        for each in library_grids().values()
        for grid in each
        if grid.eager and backends_of(grid.op)
    ]
    for operation, build, eager, own in [*grids, *_OTHERS]:
        choices = {"dtype": axes.PLAIN_FLOATS, **own}
        choices.pop("shape", None)
        for values in itertools.product(*choices.values()):
            given = dict(zip(choices, values, strict=True))
            labels = plain(given)
            dtype = labels.pop("dtype")
            yield Case(operation, describe(labels), dtype, partial(build, **given), eager)


@dataclass(frozen=True)
class Selection:
    """Each field that is not empty keeps only the cases that match one of its entries."""

    names: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    sizes: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()
    #: Parts of a variant's description.
    variants: tuple[str, ...] = ()

    def _keeps(self, case: Case) -> bool:
        name = case.operation.name
        return (
            (not self.names or name in self.names or name.rpartition(".")[2] in self.names)
            and (not self.families or case.operation.family in self.families)
            and (not self.dtypes or case.dtype in self.dtypes)
            and (not self.variants or any(part in case.variant for part in self.variants))
        )

    def cases(self) -> list[Case]:
        """Return the cases by size and dtype, so that neighbours can share their inputs."""
        every = list(declared())
        for name in self.names:
            if not any(map(Selection((name,))._keeps, every)):
                raise SystemExit(f"no op named {name} has a benchmark row")
        kept = sorted(filter(self._keeps, every), key=lambda case: case.dtype)
        places = [
            (size, form)
            for size, form in itertools.product(self.sizes or SIZES, self.forms or FORMS)
            if (self.sizes and self.forms) or (size, form) in _DEFAULT
        ]
        return [replace(case, size=size, form=form) for size, form in places for case in kept]


def without_rows() -> list[str]:
    """Return the operations that run on a device and are not timed."""
    timed = {case.operation.name for case in declared()}
    return [name for name, each in OPERATIONS.items() if backends_of(each) and name not in timed]
