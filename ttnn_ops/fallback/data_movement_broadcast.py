"""The reference for bcast."""

import torch

from ttnn_ops.core.op_configs import BcastOpDim, BcastOpMath
from ttnn_ops.registry.ops import data_movement_broadcast as ops


@ops.bcast.fallback
def bcast(
    input_a: torch.Tensor, input_b: torch.Tensor, math_op: BcastOpMath, dim: BcastOpDim
) -> torch.Tensor:
    if "H" in dim.name and input_b.ndim > 1:
        input_b = input_b[..., :1, :]
    if "W" in dim.name and input_b.ndim:
        input_b = input_b[..., :1]
    if math_op is BcastOpMath.MUL:
        return input_a * input_b
    return input_a + input_b if math_op is BcastOpMath.ADD else input_a - input_b
