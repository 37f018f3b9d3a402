"""References for losses."""

from collections.abc import Callable
from typing import Any

import torch

from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import loss as ops
from ttnn_ops.registry.ops.loss import LossReductionMode


def _attach(operation: Op[..., Any], penalty: Callable[[torch.Tensor], torch.Tensor]) -> None:
    @operation.fallback
    def fallback(
        input_reference: torch.Tensor,
        input_prediction: torch.Tensor,
        reduction: LossReductionMode | str = LossReductionMode.NONE,
    ) -> torch.Tensor:
        losses = penalty(input_reference - input_prediction)
        # Callers of the golden function spell the mode as torch does.
        mode = LossReductionMode[reduction.upper()] if isinstance(reduction, str) else reduction
        if mode is LossReductionMode.NONE:
            return losses
        return losses.sum() if mode is LossReductionMode.SUM else losses.mean()


_attach(ops.l1_loss, torch.abs)
_attach(ops.mse_loss, torch.square)
