"""Losses between ``input_reference`` and ``input_prediction``, which broadcast.

``reduction`` keeps each element's loss, or gives their sum or their mean as a tensor of rank 0.
"""

import enum
from collections.abc import Sequence
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import Option
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import (
    Apply,
    Expression,
    check_operands,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import Plan


class LossReductionMode(Option):
    """What becomes of the elements' losses."""

    NONE = enum.auto()
    MEAN = enum.auto()
    SUM = enum.auto()


class Loss(NamedTuple):
    difference: Expression
    shape: Sequence[int]
    reduction: LossReductionMode


def _loss(reference: Tensor, prediction: Tensor, reduction: LossReductionMode) -> Plan[Loss]:
    spec = check_operands(reference, prediction)
    output = spec if reduction is LossReductionMode.NONE else spec.replace(shape=())
    return Plan(output, Loss(Apply("subtract", (reference, prediction)), spec.shape, reduction))


@op(accuracy=Accuracy.COMPOSED)
def l1_loss(
    input_reference: Tensor,
    input_prediction: Tensor,
    reduction: LossReductionMode = LossReductionMode.NONE,
    **placement: Unpack[Typed],
) -> Plan[Loss]:
    """Take the absolute error: :math:`|r - p|`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 1.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.l1_loss(x, y))
        tensor([2.0000, 0.5000])
    """
    return _loss(input_reference, input_prediction, reduction)


@op(accuracy=Accuracy.COMPOSED)
def mse_loss(
    input_reference: Tensor,
    input_prediction: Tensor,
    reduction: LossReductionMode = LossReductionMode.NONE,
    **placement: Unpack[Typed],
) -> Plan[Loss]:
    """Take the squared error: :math:`(r - p)^2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([3.0, 1.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.mse_loss(x, y))
        tensor([4.0000, 0.2500])
    """
    return _loss(input_reference, input_prediction, reduction)
