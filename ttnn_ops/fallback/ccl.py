"""References for the collective ops. Tensors are ``[mesh rows, mesh columns, *shape]``."""

from collections.abc import Sequence

import torch

from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.ops import ccl as ops


def _members(tensor: torch.Tensor, cluster_axis: int | None) -> list[torch.Tensor]:
    """Return, for each place in a group, what each device sees of its group's shard there."""
    if cluster_axis is None:
        return [shard.expand(tensor.shape) for shard in tensor.flatten(0, 1)]
    return [line.expand(tensor.shape) for line in tensor.split(1, cluster_axis)]


def _of_shard(dim: int) -> int:
    return dim if dim < 0 else dim + 2


@ops.all_broadcast.fallback
def all_broadcast(
    input_tensor: torch.Tensor, *, cluster_axis: int | None = None
) -> list[torch.Tensor]:
    return _members(input_tensor, cluster_axis)


@ops.all_gather_async.fallback
@ops.all_gather.fallback
def all_gather(
    input_tensor: torch.Tensor, dim: int, *, cluster_axis: int | None = None
) -> torch.Tensor:
    return torch.cat(_members(input_tensor, cluster_axis), _of_shard(dim))


@ops.mesh_partition.fallback
def mesh_partition(
    input_tensor: torch.Tensor, dim: int, cluster_axis: int | None = None
) -> torch.Tensor:
    if cluster_axis is None:
        return mesh_partition(mesh_partition(input_tensor, dim, 0), dim, 1)
    lines = input_tensor.split(1, cluster_axis)
    kept = [line.tensor_split(len(lines), _of_shard(dim))[n] for n, line in enumerate(lines)]
    return torch.cat(kept, cluster_axis)


def _sum_floor(input_tensor: torch.Tensor, *, cluster_axis: int | None = None) -> torch.Tensor:
    values = input_tensor.double()
    total, sizes = (all_reduce(x, cluster_axis=cluster_axis) for x in (values, magnitude(values)))
    return accumulation(total.clone(), sizes, len(_members(values, cluster_axis)))


@ops.all_reduce.fallback(floor=_sum_floor)
def all_reduce(input_tensor: torch.Tensor, *, cluster_axis: int | None = None) -> torch.Tensor:
    axes = (0, 1) if cluster_axis is None else cluster_axis
    return input_tensor.sum(axes, keepdim=True).expand(input_tensor.shape)


def _scattered_floor(
    input_tensor: torch.Tensor, dim: int, *, cluster_axis: int | None = None
) -> torch.Tensor:
    return mesh_partition(_sum_floor(input_tensor, cluster_axis=cluster_axis), dim, cluster_axis)


@ops.reduce_scatter_minimal_async.fallback(floor=_scattered_floor)
@ops.reduce_scatter.fallback(floor=_scattered_floor)
def reduce_scatter(
    input_tensor: torch.Tensor, dim: int, *, cluster_axis: int | None = None
) -> torch.Tensor:
    return mesh_partition(all_reduce(input_tensor, cluster_axis=cluster_axis), dim, cluster_axis)


@ops.broadcast.fallback
def broadcast(
    input_tensor: torch.Tensor, sender_coord: Sequence[int], *, cluster_axis: int | None = None
) -> torch.Tensor:
    sent = input_tensor
    for axis in (0, 1) if cluster_axis is None else (cluster_axis,):
        sent = sent.narrow(axis, sender_coord[axis], 1)
    return sent.expand(input_tensor.shape)


@ops.point_to_point.fallback
def point_to_point(
    input_tensor: torch.Tensor,
    sender_coord: Sequence[int],
    receiver_coord: Sequence[int],
    *,
    others: torch.Tensor | None = None,
) -> torch.Tensor:
    result = (input_tensor if others is None else others).clone()
    result[tuple(receiver_coord)] = input_tensor[tuple(sender_coord)]
    return result
