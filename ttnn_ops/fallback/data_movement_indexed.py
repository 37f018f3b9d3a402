"""References for reading and writing at indices."""

import torch

from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.fallback.data_movement_padding import full
from ttnn_ops.registry.ops import data_movement_indexed as ops

_SIGNED = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def as_bits(tensor: torch.Tensor) -> torch.Tensor:
    """View a tensor as signed integers, which torch can index whatever the dtype was."""
    return tensor.view(_SIGNED[tensor.itemsize])


def _checked(index: torch.Tensor, tensor: torch.Tensor, dim: int) -> torch.Tensor:
    positions, size = index.long(), (tensor.shape or (1,))[dim]
    if len(outside := positions[(positions < 0) | (positions >= size)]):
        raise OutOfRangeError(
            f"index {outside[0].item()} is out of range for a dimension of size {size}"
        )
    return positions


@ops.gather.fallback
def gather(input_tensor: torch.Tensor, dim: int, index: torch.Tensor) -> torch.Tensor:
    picked = as_bits(input_tensor).gather(dim, _checked(index, input_tensor, dim))
    return picked.view(input_tensor.dtype)


@ops.scatter.fallback
def scatter(
    input_tensor: torch.Tensor,
    dim: int,
    index: torch.Tensor,
    src: torch.Tensor,
    *,
    reduce: str | None = None,
) -> torch.Tensor:
    positions, dtype = _checked(index, input_tensor, dim), input_tensor.dtype
    if reduce is None:
        return as_bits(input_tensor).scatter(dim, positions, as_bits(src)).view(dtype)
    wide = torch.float64 if dtype.is_floating_point else torch.int64
    how = {"add": "sum", "multiply": "prod"}[reduce]
    return input_tensor.to(wide).scatter_reduce(dim, positions, src.to(wide), how).to(dtype)


@ops.scatter_add.fallback
def scatter_add(
    input_tensor: torch.Tensor, dim: int, index: torch.Tensor, src: torch.Tensor
) -> torch.Tensor:
    return scatter(input_tensor, dim, index, src, reduce="add")


@ops.tosa_gather.fallback
def tosa_gather(input_tensor: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    rows = torch.arange(len(index))[:, None], _checked(index, input_tensor, 1)
    return as_bits(input_tensor)[rows].view(input_tensor.dtype)


@ops.tosa_scatter.fallback
def tosa_scatter(
    input_tensor: torch.Tensor, index: torch.Tensor, src: torch.Tensor
) -> torch.Tensor:
    _checked(index, input_tensor, 1)
    return scatter(input_tensor, 1, index[..., None].expand(src.shape), src)


@ops.index_fill.fallback
def index_fill(
    input_tensor: torch.Tensor, dim: int, index: torch.Tensor, value: float
) -> torch.Tensor:
    positions = _checked(index.flatten(), input_tensor, dim)
    filler = as_bits(full((), value, input_tensor))
    return as_bits(input_tensor).index_fill(dim, positions, filler).view(input_tensor.dtype)


@ops.indexed_fill.fallback
def indexed_fill(
    batch_id: torch.Tensor,
    input_tensor_a: torch.Tensor,
    input_tensor_b: torch.Tensor,
    *,
    dim: int = 0,
) -> torch.Tensor:
    result = input_tensor_a.clone()
    for number, position in enumerate(_checked(batch_id.flatten(), result, dim).tolist()):
        result.select(dim, position).copy_(input_tensor_b.select(dim, number))
    return result
