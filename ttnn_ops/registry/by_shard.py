"""Applying a torch function to a call on a mesh: to each shard, or to all for a collective op."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from ttnn_ops.core.device import Device
from ttnn_ops.core.mesh import MeshShape
from ttnn_ops.registry.plan import Operand

#: Gives the values of one of the call's tensors, with its shards stacked if it has several.
Reader = Callable[[Operand], torch.Tensor]
#: Computes a call's results from the tensors that a reader gives it.
Compute = Callable[[Reader], list[Any]]


def shard_reader(read: Reader, shard: int) -> Reader:
    def read_shard(operand: Operand) -> torch.Tensor:
        values = read(operand)
        # A host tensor of one shard goes with each shard of another.
        return values[shard] if values.ndim > len(operand.shape) else values

    return read_shard


def on_each_shard(compute: Compute, read: Reader, count: int) -> list[Any]:
    read = cache(read)
    results = [compute(shard_reader(read, shard)) for shard in range(count)]
    return [torch.stack(shards) for shards in zip(*results, strict=True)]


def on_all_shards(compute: Compute, read: Reader, device: Device | None) -> list[Any]:
    shape = MeshShape(1, 1) if device is None else device.shape
    results = compute(lambda operand: read(operand).reshape(*shape, *operand.shape))
    return [each.flatten(0, 1) if shape.mesh_size() > 1 else each[0, 0] for each in results]
