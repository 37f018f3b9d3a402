"""The grids of the collective ops. The first two sizes of each input are its mesh's."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import DataType

Shape = tuple[int, ...]
_GATHERS = (ops.all_gather, ops.experimental.all_gather_async)
_SCATTERS = (ops.reduce_scatter, ops.experimental.reduce_scatter_minimal_async)
_GROUPS: dict[str, Any] = {
    "mesh": [(1, 2), (2, 4), (3, 1), (1, 1)],
    "cluster_axis": [None, 0, 1],
}
_CUTS = [((24,), 0), ((3, 48), -1), ((24, 33), -2), ((2, 72, 5), 1), ((0, 24), 1), ((264, 257), 0)]
_MOVED: dict[str, Any] = {"dtype": axes.DTYPES, "data": axes.MOVED_DATA}
_SUMMED: dict[str, Any] = {"dtype": axes.FLOATS + axes.INTEGERS, "data": axes.DATA}


def _shards(
    mesh: Shape, shape: Shape, dtype: DataType = ops.bfloat16, data: str = "normal"
) -> Input:
    return Input((*mesh, *shape), dtype, data, on_mesh=True)


def _along(
    mesh: Shape, cluster_axis: int | None, cut: tuple[Shape, int], dtype: DataType, data: str
) -> Arguments:
    return call(_shards(mesh, cut[0], dtype, data), cut[1], cluster_axis=cluster_axis)


def _whole(
    mesh: Shape, cluster_axis: int | None, shape: Shape, dtype: DataType, data: str
) -> Arguments:
    return call(_shards(mesh, shape, dtype, data), cluster_axis=cluster_axis)


sweep(*_GATHERS, **_GROUPS, cut=[*_CUTS, ((5, 7), 1)], **_MOVED)(_along)
sweep(ops.mesh_partition, **_GROUPS, cut=_CUTS, **_MOVED)(_along)
sweep(*_SCATTERS, **_GROUPS, cut=_CUTS, **_SUMMED)(_along)
sweep(ops.all_broadcast, **_GROUPS, shape=axes.FEW_SHAPES, **_MOVED)(_whole)
sweep(ops.all_reduce, **_GROUPS, shape=axes.FEW_SHAPES, **_SUMMED)(_whole)


@sweep(ops.broadcast, **_GROUPS, last=[False, True], shape=axes.FEW_SHAPES, **_MOVED)
def senders(
    mesh: Shape, cluster_axis: int | None, last: bool, shape: Shape, dtype: DataType, data: str
) -> Arguments:
    sender = (mesh[0] - 1, mesh[1] // 2) if last else (0, 0)
    return call(_shards(mesh, shape, dtype, data), sender, cluster_axis=cluster_axis)


@sweep(
    ops.point_to_point,
    ends=[((0, 0), (1, 2)), ((1, 3), (0, 3)), ((0, 1), (0, 1))],
    keyword=[None, "others", "output_tensor"],
    shape=axes.FEW_SHAPES,
    **_MOVED,
)
def pairs(
    ends: tuple[Shape, Shape], keyword: str | None, shape: Shape, dtype: DataType, data: str
) -> Arguments:
    shards = _shards((2, 4), shape, dtype, data)
    return call(shards, *ends, **({keyword: shards} if keyword else {}))


_X = _shards((1, 2), (4, 3))
refuses(
    *(*_GATHERS, *_SCATTERS, ops.mesh_partition),
    dim=(call(_X, 2), "dim is 2"),
    axis=(call(_X, 0, cluster_axis=2), "cluster_axis is 2"),
    rank_0=(call(_shards((1, 2), ()), 0), "has rank 0"),
)
refuses(*_SCATTERS, ops.mesh_partition, uneven=(call(_X, 1), "does not divide among 2 devices"))
refuses(ops.all_reduce, ops.all_broadcast, axis=(call(_X, cluster_axis=-1), "cluster_axis is -1"))
refuses(ops.all_reduce, bool=(call(_shards((1, 2), (4,), DataType.BOOL)), "has dtype bool"))
refuses(ops.broadcast, sender=(call(_X, (1, 0)), "sender_coord is (1, 0)"))
refuses(
    ops.point_to_point,
    receiver=(call(_X, (0, 0), (0, 2)), "receiver_coord is (0, 2)"),
    others=(call(_X, (0, 0), (0, 1), others=_shards((1, 2), (4,))), "others has shape (4,)"),
    mesh=(call(_X, (0, 0), (0, 1), others=_shards((2, 1), (4, 3))), "others is on Mesh(2x1"),
)


def _benchmark(operation: Any, eager: Callable[..., list[torch.Tensor]], *arguments: Any) -> None:
    """`eager` takes the two shards and returns each device's result, which they may share."""

    @timed(operation, Staged(lambda shards, *_: partial(eager, *shards[0])))
    def halves(shape: Shape, dtype: DataType) -> Arguments:
        return call(_shards((1, 2), (shape[0] // 2, shape[1]), dtype), *arguments)


for _op in _GATHERS:
    _benchmark(_op, lambda a, b: [torch.cat([a, b], -1)] * 2, -1)
for _op in _SCATTERS:
    _benchmark(_op, lambda a, b: list(map(torch.add, a.chunk(2, -1), b.chunk(2, -1))), -1)
_benchmark(
    ops.mesh_partition,
    lambda a, b: [a.chunk(2, -1)[0].contiguous(), b.chunk(2, -1)[1].contiguous()],
    -1,
)
_benchmark(ops.all_reduce, lambda a, b: [a + b] * 2)
_benchmark(ops.all_broadcast, lambda a, b: [a.clone()] * 2 + [b.clone()] * 2)
_benchmark(ops.broadcast, lambda a, b: [b.clone(), b], (0, 1))
_benchmark(ops.point_to_point, lambda a, b: [a, a.clone()], (0, 0), (0, 1))
