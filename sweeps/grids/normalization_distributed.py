"""The grids of the norms across devices. Each half is swept on one device, as each shard runs."""

from typing import Any

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.inputs import Given
from ttnn_ops import DataType

Shape = tuple[int, ...]
_PRE = (ops.rms_norm_pre_all_gather, ops.layer_norm_pre_all_gather)
_POST = (ops.rms_norm_post_all_gather, ops.layer_norm_post_all_gather)
_SHAPES = [(37,), (0, 5), (3, 1), (2, 3, 17), (1, 1, 32, 64), (3, 8193)]


@sweep(
    *_PRE,
    shape=[*_SHAPES, (3, 0)],
    dtype=axes.FLOATS,
    data=axes.DATA,
    residual=[False, True],
    result=[None, ops.float32, ops.bfloat8_b],
)
def sums(
    shape: Shape, dtype: DataType, data: str, residual: bool, result: DataType | None
) -> Arguments:
    added = Input(shape, dtype) if residual else None
    return call(Input(shape, dtype, data), residual_input_tensor=added, dtype=result)


def _stats(operation: Any, rows: Input, devices: int, dtype: DataType) -> Given:
    """Return the statistics of other rows of the same kind, with noise where nothing is read."""
    parts = Input((*rows.shape[:-1], devices, rows.shape[-1]), rows.dtype, rows.data).generate(0)
    powers = (2, 1) if operation is ops.layer_norm_post_all_gather else (2,)
    totals = torch.stack([(parts.double() ** power).sum(-1) for power in powers], -1)
    values = torch.nn.functional.pad(totals[..., None], (0, 31), value=0.5).flatten(-3)
    return Given(values.shape, dtype, values=values)


def _eager_tile(rows: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.pad(rows.sum(-1, keepdim=True), (0, 31))


def _eager_rms_norm(x: torch.Tensor, stats: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return x * (stats[:, ::32].mean(-1, keepdim=True) / x.shape[1] + 1e-12).rsqrt() * weight


def _eager_layer_norm(x: torch.Tensor, stats: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    squares, mean = (stats[:, at::64].mean(-1, keepdim=True) / x.shape[1] for at in (0, 32))
    return (x - mean) * (squares - mean * mean + 1e-12).rsqrt() * weight


def _sweep_norm(operation: Any) -> None:
    @sweep(
        operation,
        shape=_SHAPES,
        devices=[1, 2, 8],
        dtype=axes.FLOATS,
        stats=[ops.bfloat16, ops.float32],
        data=["normal", "wide", "large_mean", "constant", "special"],
        terms=[(), ("weight",), ("bias",), ("weight", "bias")],
        epsilon=[1e-12, 1e-5],
    )
    def rows(
        shape: Shape,
        devices: int,
        dtype: DataType,
        stats: DataType,
        data: str,
        terms: tuple[str, ...],
        epsilon: float,
    ) -> Arguments:
        tensor = Input(shape, dtype, data)
        affine = {name: Input(shape[-1:], dtype) for name in terms}
        return call(tensor, _stats(operation, tensor, devices, stats), epsilon=epsilon, **affine)

    @timed(operation, _eager_layer_norm if operation is _POST[1] else _eager_rms_norm)
    def two_devices(shape: Shape, dtype: DataType) -> Arguments:
        tensor = Input(shape, dtype)
        return call(tensor, _stats(operation, tensor, 2, dtype), weight=Input(shape[-1:], dtype))


def _plain(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype))


timed(_PRE[0], lambda x: _eager_tile(x * x))(_plain)
timed(_PRE[1], lambda x: torch.cat([_eager_tile(x * x), _eager_tile(x)], -1))(_plain)
for _op in _POST:
    _sweep_norm(_op)

refuses(
    *_PRE,
    rank_0=(call(Input(())), "has rank 0"),
    integers=(call(Input((2, 4), ops.int32)), "has dtype int32"),
    residual=(call(Input((2, 4)), residual_input_tensor=Input((4,))), "expected (2, 4)"),
)
refuses(
    *_POST,
    rows=(call(Input((2, 4)), Input((3, 64))), "stats has shape (3, 64)"),
    columns=(call(Input((2, 4)), Input((2, 48))), "columns for each device"),
    weight=(call(Input((2, 4)), Input((2, 64)), weight=Input((8,))), "expected (4,)"),
)
