"""Grids of losses."""

from torch.nn import functional

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType
from ttnn_ops.registry.ops.loss import LossReductionMode

Shape = tuple[int, ...]
_ALL = (ops.l1_loss, ops.mse_loss)
_MODES = list(LossReductionMode)


@sweep(*_ALL, data=axes.DATA, dtype=axes.FLOATS, reduction=_MODES)
def values(data: str, dtype: DataType, reduction: LossReductionMode) -> Arguments:
    return call(*[Input((33, 67), dtype, data)] * 2, reduction=reduction)


@sweep(*_ALL, shapes=axes.BROADCASTS, reduction=_MODES)
def broadcasts(shapes: tuple[Shape, Shape], reduction: LossReductionMode) -> Arguments:
    return call(*(Input(shape, ops.float32) for shape in shapes), reduction=reduction)


def whole(shape: Shape, dtype: DataType) -> Arguments:
    return call(*[Input(shape, dtype)] * 2, reduction=LossReductionMode.MEAN)


timed(ops.l1_loss, lambda a, b, reduction: functional.l1_loss(a, b))(whole)
timed(ops.mse_loss, lambda a, b, reduction: functional.mse_loss(a, b))(whole)
refuses(
    *_ALL,
    shapes=(call(Input((2,)), Input((3,))), "does not broadcast"),
    integers=(call(Input((2,), ops.int32), Input((2,))), "input_reference has dtype int32"),
)
