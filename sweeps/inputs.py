"""Descriptions of a call's tensors."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import torch

import ttnn_ops
from sweeps.data import generate
from sweeps.grid import Arguments
from ttnn_ops import DataType, Device, Layout, MemoryConfig, TensorSpec
from ttnn_ops.core.buffer import check_fits_memory
from ttnn_ops.core.tensor import store, store_shards, wrap
from ttnn_ops.device.meshes import mesh_within
from ttnn_ops.registry.reference import map_tensors


@dataclass(frozen=True)
class TheDevice:
    """Stands for the sweep's device in a call that takes one."""


DEVICE = TheDevice()


@dataclass(frozen=True)
class Input:
    """A tensor that a vector will make. Block formats are always in TILE layout."""

    shape: Sequence[int]
    dtype: DataType = DataType.BFLOAT16
    #: A kind of data from ``sweeps.data``.
    data: str = "normal"
    layout: Layout = Layout.TILE
    memory_config: MemoryConfig = ttnn_ops.DRAM_MEMORY_CONFIG
    #: Whether the first two sizes are the rows and columns of a mesh, and the rest a shard's.
    on_mesh: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(self.shape))
        if self.dtype.is_block:
            object.__setattr__(self, "layout", Layout.TILE)

    def generate(self, seed: int) -> torch.Tensor:
        return generate(self.data, self.shape, self.dtype, seed)

    def make(self, device: Device, seed: int) -> ttnn_ops.Tensor:
        check_fits_memory(8 * math.prod(self.shape))
        shape = self.shape[2:] if self.on_mesh else self.shape
        device = mesh_within(device, self.shape[:2]) if self.on_mesh else device
        spec = TensorSpec(shape, self.dtype, self.layout, self.memory_config, device)
        if self.on_mesh:
            return wrap(spec, [store_shards(self.generate(seed).flatten(0, 1).unbind(), spec)])
        return wrap(spec, [store(self.generate(seed), spec)])


@dataclass(frozen=True, eq=False)
class Given(Input):
    """An input with its values spelt out."""

    values: torch.Tensor = field(default_factory=torch.Tensor)
    # Two with one description may hold different values.
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def generate(self, seed: int) -> torch.Tensor:
        return self.values

    def holding(self, values: torch.Tensor) -> "Given":
        return replace(
            self, shape=values.shape, values=values.clone(memory_format=torch.contiguous_format)
        )


def make_arguments(arguments: Arguments, device: Device, seed: int) -> tuple[Any, ...]:
    """Return a call's positional and keyword arguments, with a tensor for each `Input`."""
    seeds = itertools.count(seed)

    def make(each: Input | TheDevice) -> Any:
        return each.make(device, next(seeds)) if isinstance(each, Input) else device

    made: tuple[Any, ...] = map_tensors(
        (arguments.args, arguments.kwargs), (Input, TheDevice), make
    )
    return made


def concrete(arguments: Arguments, seed: int) -> Arguments:
    """Return the same call with the values of each `Input` spelt out."""
    seeds = itertools.count(seed)

    def spell_out(tensor: Input) -> Given:
        described = {each.name: getattr(tensor, each.name) for each in fields(Input)}
        return Given(**described, values=tensor.generate(next(seeds)))

    return Arguments(*map_tensors((arguments.args, arguments.kwargs), Input, spell_out))
