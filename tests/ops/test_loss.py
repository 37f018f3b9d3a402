"""Meanings of losses, with the right values written out."""

import pytest

import ttnn_ops as ops
from ttnn_ops.registry.ops.loss import LossReductionMode


@pytest.mark.parametrize(
    ("mode", "absolute", "squared"), [("NONE", [1, 3], [1, 9]), ("SUM", 4, 10), ("MEAN", 2, 5)]
)
def test_reductions(mode, absolute, squared, put):
    operands, reduction = (put([1.0, 2.0]), put([2.0, -1.0])), LossReductionMode[mode]
    assert ops.to_torch(ops.l1_loss(*operands, reduction=reduction)).tolist() == absolute
    assert ops.to_torch(ops.mse_loss(*operands, reduction=reduction)).tolist() == squared
