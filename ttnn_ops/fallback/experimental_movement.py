"""References for experimental data movement."""

from collections.abc import Sequence

import torch

from ttnn_ops.fallback.data_movement_shapes import view
from ttnn_ops.registry.ops import experimental_movement as ops

ops.view.fallback(view)


@ops.slice_write.fallback
def slice_write(
    input_tensor: torch.Tensor,
    target: torch.Tensor,
    start: Sequence[int],
    end: Sequence[int],
    step: Sequence[int],
) -> torch.Tensor:
    result = target.clone()
    result[tuple(map(slice, start, end, step))].copy_(input_tensor)
    return result
