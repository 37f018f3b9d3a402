"""Descriptions of a call's tensors."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ttnn_ops
from sweeps.data import generate
from ttnn_ops import DataType, Device, Layout, Tensor
from ttnn_ops.registry.reference import map_tensors


@dataclass(frozen=True)
class Input:
    """A tensor that a vector will make. Block formats are always in TILE layout."""

    shape: Sequence[int]
    dtype: DataType = DataType.BFLOAT16
    #: A kind of data from ``sweeps.data``.
    data: str = "normal"
    layout: Layout = Layout.TILE

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(self.shape))
        if self.dtype.is_block:
            object.__setattr__(self, "layout", Layout.TILE)

    def make(self, device: Device, seed: int) -> Tensor:
        values = generate(self.data, self.shape, self.dtype, seed)
        return ttnn_ops.from_torch(values, self.dtype, layout=self.layout, device=device)


def make_arguments(arguments: Any, device: Device, seed: int) -> tuple[Any, ...]:
    """Return a call's positional and keyword arguments, with a tensor for each `Input`."""
    seeds = itertools.count(seed)
    made: tuple[Any, ...] = map_tensors(
        tuple(arguments), Input, lambda each: each.make(device, next(seeds))
    )
    return made
