"""Grids of experimental data movement."""

from collections.abc import Sequence

import torch

from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grids.data_movement_shapes import halved_rows, viewed
from ttnn_ops import DataType
from ttnn_ops.registry.ops import experimental_movement as ops

Shape = tuple[int, ...]
_WINDOWS = [(0, 99, 1), (1, -1, 1), (-3, 99, 2), (1, 40, 3), (2, 1, 1)]

sweep(ops.view, shape=[(-1, 3, 35), (210,)], dtype=axes.DTYPES, layout=axes.LAYOUTS)(viewed)
timed(ops.view, torch.Tensor.view)(halved_rows)


@sweep(ops.slice_write, rows=_WINDOWS, columns=_WINDOWS, dtype=axes.DTYPES)
def windows(rows: Shape, columns: Shape, dtype: DataType) -> Arguments:
    whole = Input((5, 70), dtype, "special")
    shape = len(range(5)[slice(*rows)]), len(range(70)[slice(*columns)])
    return call(Input(shape, dtype, "wide"), whole, *zip(rows, columns, strict=True))


_ROW = Input((4,))
refuses(ops.view, volume=(call(_ROW, 1, 1, 2, 3), "does not fit"))
refuses(
    ops.slice_write,
    shape=(call(_ROW, _ROW, [0], [4], [2]), "has shape (4,); expected (2,)"),
    step=(call(_ROW, _ROW, [0], [4], [0]), "step is [0]"),
    dtype=(call(Input((4,), DataType.INT32), _ROW, [0], [4], [1]), "has dtype int32"),
)


def _eager_write(part: torch.Tensor, whole: torch.Tensor, *bounds: Sequence[int]) -> torch.Tensor:
    return whole[tuple(map(slice, *bounds))].copy_(part)


@timed(ops.slice_write, _eager_write)
def first_half(shape: Shape, dtype: DataType) -> Arguments:
    half = (shape[0] // 2, shape[1])
    return call(Input(half, dtype), Input(shape, dtype), (0, 0), half, (1, 1))
