"""References for sort and nonzero."""

from collections.abc import Sequence
from typing import Any

import torch

from ttnn_ops.fallback.data_movement_indexed import as_bits
from ttnn_ops.registry.ops import data_movement_order as ops


def _comparable(tensor: torch.Tensor) -> torch.Tensor:
    return tensor if tensor.is_floating_point() else tensor.long()


def _sorting_fault(
    results: Sequence[torch.Tensor],
    input_tensor: torch.Tensor,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    **_: Any,
) -> str | None:
    values, indices = results[0], results[1].long()
    expected, expected_indices = sort(input_tensor, dim, descending)
    found, wanted = _comparable(values), _comparable(expected)
    if not ((found == wanted) | (found.isnan() & wanted.isnan())).all():
        return "the values are not the input's in sorted order"
    if not torch.equal(indices.sort(dim).values, expected_indices.sort(dim).values):
        return "the indices do not name each element once"
    if not torch.equal(as_bits(input_tensor).gather(dim, indices), as_bits(values)):
        return "the indices do not name the values"
    if stable and not torch.equal(indices, expected_indices):
        return "equal values have changed their order"
    return None


@ops.sort.fallback(verify=_sorting_fault)
def sort(
    input_tensor: torch.Tensor,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    out: object = None,
) -> list[torch.Tensor]:
    indices = _comparable(input_tensor).argsort(stable=True, dim=dim, descending=descending)
    return [as_bits(input_tensor).gather(dim, indices).view(input_tensor.dtype), indices]


@ops.nonzero.fallback
def nonzero(input_tensor: torch.Tensor) -> list[torch.Tensor]:
    found = _comparable(input_tensor).flatten().nonzero().flatten()
    positions = torch.constant_pad_nd(found, (0, input_tensor.numel() - len(found)))
    count = torch.tensor([len(found), *[0] * 7])
    return [count.reshape(1, 1, 1, 8), positions.reshape(input_tensor.shape)]
