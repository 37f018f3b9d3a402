"""Grids of group norm and batch norm."""

from functools import partial

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import DataType

Shape = tuple[int, ...]
_IMAGES = [(3, 6), (2, 1, 33, 66), (1, 5, 7, 30), (2, 6, 1, 6), (0, 1, 4, 6), (2, 3, 0, 6)]
_LARGE = (2, 3, 130, 96)


@sweep(ops.group_norm, shape=[*_IMAGES, _LARGE], groups=[1, 3, 6], dtype=axes.PLAIN_FLOATS)
def groups_of(shape: Shape, groups: int, dtype: DataType) -> Arguments:
    row = Input(shape[-1:], dtype)
    return call(Input(shape, dtype), num_groups=groups, epsilon=1e-5, weight=row, bias=row)


@sweep(ops.group_norm, data=axes.DATA, epsilon=[1e-12, 0.5], dtype=axes.FLOATS)
def group_values(data: str, epsilon: float, dtype: DataType) -> Arguments:
    return call(Input((4, 1, 5, 80), dtype, data), num_groups=8, epsilon=epsilon)


@sweep(ops.group_norm, padding=[(1, 3), (2, 4), (4, 4), (6, 6)], which=["weight", "bias"])
def padded_parameters(padding: tuple[int, int], which: str) -> Arguments:
    cores, rows = padding
    given = {which: Input((1, 1, rows, 32))}
    return call(Input((2, 1, 9, 96)), num_groups=12, core_grid=ops.CoreGrid(x=1, y=cores), **given)


@sweep(ops.group_norm, inplace=[None, False, True], layout=axes.LAYOUTS)
def sharded(inplace: bool | None, layout: ops.Layout) -> Arguments:
    shape = (1, 1, 64, 32)
    config = ops.create_sharded_memory_config(
        shape, ops.CoreGrid(x=2, y=1), ops.ShardStrategy.HEIGHT
    )
    return call(Input(shape, layout=layout, memory_config=config), num_groups=4, inplace=inplace)


_WIDE = ops.CoreGrid(x=4, y=2)
_BLOCKS = Input(
    (1, 1, 64, 96),
    layout=ops.ROW_MAJOR_LAYOUT,
    memory_config=ops.create_sharded_memory_config((64, 96), _WIDE, ops.ShardStrategy.BLOCK),
)
refuses(
    ops.group_norm,
    shards=(call(_BLOCKS, num_groups=4, bias=Input((4, 32)), core_grid=_WIDE), "for the 4 that"),
    groups=(call(Input((2, 6)), num_groups=4), "num_groups is 4"),
    rank=(call(Input((6,)), num_groups=2), "rank 1"),
    weight=(call(Input((2, 6)), num_groups=2, weight=Input((5,))), "weight has 5 values"),
    ambiguous=(call(Input((2, 96)), num_groups=4, bias=Input((4, 32))), "for 2 or 4 cores"),
)


def _statistics(channels: int, dtype: DataType) -> dict[str, Input]:
    shape = (1, channels, 1, 1)
    return {"running_mean": Input(shape, dtype), "running_var": Input(shape, dtype, "between:0:9")}


@sweep(ops.batch_norm, shape=[*_IMAGES, (1, 4), _LARGE], training=[False, True], dtype=axes.FLOATS)
def batches(shape: Shape, training: bool, dtype: DataType) -> Arguments:
    row, statistics = Input(shape[1:2], dtype), _statistics(shape[1], dtype)
    return call(Input(shape, dtype), training=training, weight=row, bias=row, **statistics)


@sweep(
    ops.batch_norm,
    data=axes.DATA,
    training=[False, True],
    eps=[1e-12, 0.5],
    dtype=axes.PLAIN_FLOATS,
)
def batch_values(data: str, training: bool, eps: float, dtype: DataType) -> Arguments:
    return call(
        Input((2, 9, 1, 70), dtype, data), training=training, eps=eps, **_statistics(9, dtype)
    )


@sweep(
    ops.batch_norm,
    kept=["", "running_mean", "running_var"],
    momentum=[0, 0.3, 1],
    into=[False, True],
)
def updates(kept: str, momentum: float, into: bool) -> Arguments:
    images = Input((3, 5, 2, 7))
    given = {name: each for name, each in _statistics(5, ops.float32).items() if name == kept}
    return call(images, training=True, momentum=momentum, output=images if into else None, **given)


refuses(
    ops.batch_norm,
    statistics=(call(Input((2, 3))), "running_mean and running_var are both needed"),
    weight=(call(Input((2, 3)), training=True, weight=Input((2,))), "weight has shape (2,)"),
    eps=(call(Input((2, 3)), training=True, eps=-1.0), "eps is -1.0"),
    output=(call(Input((2, 3)), training=True, output=Input((3,))), "output has shape (3,)"),
)


@Staged
def _eager_group_norm(images: torch.Tensor, num_groups: int) -> partial[torch.Tensor]:
    return partial(torch.group_norm, images.permute(0, 3, 1, 2), num_groups)


@timed(ops.group_norm, _eager_group_norm)
def pixels(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input((2, 1, shape[0] // 2, shape[1]), dtype), num_groups=8)


@Staged
def _eager_batch_norm(
    images: torch.Tensor, running_mean: torch.Tensor, running_var: torch.Tensor
) -> partial[torch.Tensor]:
    statistics = running_mean.flatten(), running_var.flatten()
    return partial(torch.nn.functional.batch_norm, images, *statistics)


@timed(ops.batch_norm, _eager_batch_norm)
def planes(shape: Shape, dtype: DataType) -> Arguments:
    return call(
        Input((2, shape[0] // 2, 8, shape[1] // 8), dtype), **_statistics(shape[0] // 2, dtype)
    )
