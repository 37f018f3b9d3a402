"""Ops that move a tensor between interleaved and sharded memory.

Sharding is part of a tensor's spec and moves no bytes here. ``output_dtype`` converts the values:
floats round to nearest even, or are truncated and saturate in integers, and integers wrap.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ttnn_ops.core.cores import CoreCoord, CoreRange, CoreRangeSet
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, OutOfRangeError
from ttnn_ops.core.memory import (
    DRAM_MEMORY_CONFIG,
    BufferType,
    MemoryConfig,
    ShardOrientation,
    ShardSpec,
    TensorMemoryLayout,
)
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_at_least, check_dtype, check_existing_dim
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.data_movement import movement
from ttnn_ops.registry.overloads import overloaded
from ttnn_ops.registry.parameters import Arguments, check_argument
from ttnn_ops.registry.plan import Plan

Grid = CoreCoord | CoreRangeSet


class Rows(NamedTuple):
    """A range of the rows of `whole`, and what replaces them, if anything does."""

    whole: Tensor
    rows: range
    part: Tensor | None = None


def _check_sharding(config: MemoryConfig, sharded: bool) -> None:
    if config.is_sharded() != sharded:
        expected = "a sharded" if sharded else "an interleaved"
        raise ArgumentError(
            f"the memory layout is {config.memory_layout.name}; expected {expected} one"
        )


def _sharded(
    grid: Grid, shape: Sequence[int], scheme: TensorMemoryLayout, orientation: ShardOrientation
) -> MemoryConfig:
    if isinstance(grid, CoreCoord):
        grid = CoreRangeSet([CoreRange(CoreCoord(0, 0), CoreCoord(grid.x - 1, grid.y - 1))])
    config = MemoryConfig(scheme, BufferType.L1, ShardSpec(grid, shape, orientation))
    _check_sharding(config, True)
    return config


_GRID_FORM = {
    "grid": Grid,
    "shard_shape": Sequence[int],
    "shard_scheme": TensorMemoryLayout,
    "shard_orientation": ShardOrientation,
}


def _config_from_grid(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    if len(args) < 4 and "shard_scheme" not in kwargs:
        return args, kwargs
    names = ("input_tensor", *_GRID_FORM, "output_dtype")
    named = dict(zip(names, args, strict=False))
    if len(args) > len(names) or named.keys() & kwargs.keys() or "memory_config" in kwargs:
        raise ArgumentTypeError(f"expected the arguments {', '.join(names)}, once each")
    named |= kwargs
    for name, annotation in _GRID_FORM.items():
        check_argument(name, named.get(name), annotation)
    config = _sharded(*map(named.pop, _GRID_FORM))
    return (named.pop("input_tensor", None), config), named


@overloaded(
    _config_from_grid,
    family="data_movement",
    spellings={"sharded_memory_config": "memory_config", "preallocated_output": "output_tensor"},
)
def interleaved_to_sharded(
    input_tensor: Tensor,
    memory_config: MemoryConfig,
    output_dtype: DataType | None = None,
    *,
    keep_l1_aligned: object = None,
    output_tensor: Tensor | None = None,
) -> Plan[Tensor]:
    """Give a tensor a sharded memory config.

    The form ``interleaved_to_sharded(input_tensor, grid, shard_shape, shard_scheme,
    shard_orientation, output_dtype)`` makes the config, in L1, from its parts.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(64, 32), device=device)
        >>> config = ttnn_ops.L1_HEIGHT_SHARDED_MEMORY_CONFIG
        >>> ttnn_ops.interleaved_to_sharded(x, config).is_sharded()
        True
    """
    _check_sharding(memory_config, True)
    return Plan(input_tensor.spec.replace(dtype=output_dtype or input_tensor.dtype), input_tensor)


@movement
def sharded_to_interleaved(
    input_tensor: Tensor,
    memory_config: MemoryConfig | None = None,
    output_dtype: DataType | None = None,
    *,
    is_l1_aligned: object = None,
) -> Plan[Tensor]:
    """Give a tensor an interleaved memory config, which is DRAM by default for a sharded one.

    Example:
        >>> config = ttnn_ops.L1_HEIGHT_SHARDED_MEMORY_CONFIG
        >>> x = ttnn_ops.from_torch(torch.ones(64, 32), device=device, memory_config=config)
        >>> ttnn_ops.sharded_to_interleaved(x).is_sharded()
        False
    """
    own = input_tensor.memory_config()
    config = memory_config or (DRAM_MEMORY_CONFIG if own.is_sharded() else own)
    _check_sharding(config, False)
    dtype = output_dtype or input_tensor.dtype
    return Plan(input_tensor.spec.replace(dtype=dtype, memory_config=config), input_tensor)


@op(family="data_movement", spellings={"output_memory_config": "memory_config"})
def reshard(
    input_tensor: Tensor, memory_config: MemoryConfig, output_tensor: Tensor | None = None
) -> Plan[Tensor]:
    """Give a tensor another sharded memory config.

    Example:
        >>> config = ttnn_ops.L1_HEIGHT_SHARDED_MEMORY_CONFIG
        >>> x = ttnn_ops.from_torch(torch.ones(64, 64), device=device, memory_config=config)
        >>> y = ttnn_ops.reshard(x, ttnn_ops.L1_WIDTH_SHARDED_MEMORY_CONFIG)
        >>> y.memory_config().memory_layout
        TensorMemoryLayout.WIDTH_SHARDED
    """
    _check_sharding(memory_config, True)
    return Plan(input_tensor.spec, input_tensor)


def _rows(tensor: Tensor, num_slices: int, slice_index: int) -> range:
    check_existing_dim(-1, tensor)
    check_at_least(1, num_slices=num_slices)
    if not 0 <= slice_index < num_slices:
        raise OutOfRangeError(f"slice_index is {slice_index}; expected 0 to {num_slices - 1}")
    total = math.prod(tensor.shape[:-1])
    if total % num_slices:
        raise ArgumentError(
            f"{tensor} has {total} rows, which num_slices={num_slices} does not divide"
        )
    count = total // num_slices
    return range(slice_index * count, (slice_index + 1) * count)


@movement
def interleaved_to_sharded_partial(
    input_tensor: Tensor,
    grid: Grid,
    shard_shape: Sequence[int],
    num_slices: int,
    slice_index: int,
    shard_scheme: TensorMemoryLayout,
    shard_orientation: ShardOrientation,
    *,
    output_dtype: DataType | None = None,
) -> Plan[Rows]:
    """Copy one slice of a tensor's rows into a sharded tensor of shape ``[1, 1, rows, width]``.

    Args:
        input_tensor: The tensor to take from. Every dimension but the last counts rows.
        grid: The cores of the result's shard spec, or the size of a rectangle of them.
        shard_shape: The height and width of a shard.
        num_slices: The number of equal slices that the rows are cut into.
        slice_index: The slice to take.
        shard_scheme: The result's memory layout.
        shard_orientation: The order of the shards on the cores.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2, 64, 32), device=device)
        >>> scheme = ttnn_ops.TensorMemoryLayout.HEIGHT_SHARDED
        >>> grid, order = ttnn_ops.CoreCoord(1, 1), ttnn_ops.ShardOrientation.ROW_MAJOR
        >>> ttnn_ops.interleaved_to_sharded_partial(x, grid, (32, 32), 4, 0, scheme, order).shape
        Shape([1, 1, 32, 32])
    """
    rows = _rows(input_tensor, num_slices, slice_index)
    output = input_tensor.spec.replace(
        shape=(1, 1, len(rows), input_tensor.shape[-1]),
        dtype=output_dtype or input_tensor.dtype,
        memory_config=_sharded(grid, shard_shape, shard_scheme, shard_orientation),
    )
    return Plan(output, Rows(input_tensor, rows))


@movement
def sharded_to_interleaved_partial(
    input_tensor: Tensor,
    cache_tensor: Tensor,
    num_slices: int,
    slice_index: int,
    *,
    memory_config: MemoryConfig | None = None,
    output_dtype: DataType | None = None,
) -> Plan[Rows]:
    """Replace one slice of a tensor's rows, and return that tensor.

    Args:
        input_tensor: The new rows. Every dimension but the last counts rows.
        cache_tensor: The tensor to change. ``output_dtype``, if given, must be its dtype.
        num_slices: The number of equal slices that its rows are cut into.
        slice_index: The slice to replace.

    Example:
        >>> cache = ttnn_ops.from_torch(torch.zeros(2, 3), device=device)
        >>> x = ttnn_ops.from_torch(torch.ones(1, 3), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sharded_to_interleaved_partial(x, cache, 2, 1))
        tensor([[0., 0., 0.],
                [1., 1., 1.]])
    """
    rows = _rows(cache_tensor, num_slices, slice_index)
    shape, width = tuple(input_tensor.shape), cache_tensor.shape[-1]
    if shape[-1:] != (width,) or math.prod(shape[:-1]) != len(rows):
        raise ArgumentError(
            f"{input_tensor} has shape {shape}; expected {len(rows)} rows of width {width}"
        )
    check_dtype(cache_tensor, [output_dtype or cache_tensor.dtype])
    return Plan(cache_tensor.spec, Rows(cache_tensor, rows, input_tensor), into=cache_tensor)
