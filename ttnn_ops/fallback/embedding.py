"""The reference for embedding."""

import torch

from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.registry.ops import embedding as ops


@ops.embedding.fallback
def embedding(input_tensor: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    table, positions = weight.reshape(weight.shape[-2:]), input_tensor.double()
    valid = (positions >= 0) & (positions < len(table))
    if not valid.all():
        raise OutOfRangeError(
            f"input_tensor holds index {positions[~valid][0].item():g}, which is out of range; "
            f"weight has {len(table)} rows"
        )
    if positions.ndim > 2 and all(size == 1 for size in positions.shape[1:-1]):
        positions = positions.flatten(1)
    rows = table.index_select(0, positions.long().flatten())
    return rows.reshape(*positions.shape, table.shape[1])
