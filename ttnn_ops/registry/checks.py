"""Checks that rules share. The dispatcher puts the op's name in front of each message."""

from collections.abc import Collection, Sequence

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError, OutOfRangeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.plan import ScalarOperand


def check_dim(dim: int, tensor: Tensor, name: str = "dim") -> int:
    """Return a dimension as a non-negative number. Rank 0 counts as rank 1, as in torch."""
    rank = max(1, len(tensor.shape))
    if not -rank <= dim < rank:
        raise OutOfRangeError(
            f"{name} is {dim}; expected {-rank} to {rank - 1} for shape {tuple(tensor.shape)}"
        )
    return dim % rank


def check_dims(dims: Sequence[int], tensor: Tensor, name: str = "dim") -> tuple[int, ...]:
    checked = tuple(check_dim(dim, tensor, f"{name}[{index}]") for index, dim in enumerate(dims))
    if len(set(checked)) < len(checked):
        raise ArgumentError(f"{name} is {list(dims)}, which names a dimension twice")
    return checked


def check_dtype(tensor: Tensor, allowed: Collection[DataType]) -> None:
    if tensor.dtype not in allowed:
        expected = ", ".join(dtype.label for dtype in allowed)
        raise ArgumentError(f"{tensor} has dtype {tensor.dtype.label}; expected {expected}")


def check_scalar(scalar: object, tensor: Tensor) -> None:
    """Refuse a scalar that an integer tensor's arithmetic would have to round."""
    if isinstance(scalar, ScalarOperand) and not scalar.whole and not tensor.dtype.is_float:
        raise ArgumentError(
            f"{scalar} is not a whole number of 64 bits, but {tensor} has dtype "
            f"{tensor.dtype.label}; typecast the tensor first"
        )


def broadcast(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...] | None:
    """Return the shape that two shapes broadcast to, or ``None`` if they do not."""
    rank = max(len(first), len(second))
    pairs = list(
        zip(*([1] * (rank - len(each)) + [*each] for each in (first, second)), strict=True)
    )
    if any(1 not in pair and pair[0] != pair[1] for pair in pairs):
        return None
    return tuple(right if left == 1 else left for left, right in pairs)


def check_broadcast(shape: Sequence[int], tensor: Tensor) -> tuple[int, ...]:
    result = broadcast(shape, tensor.shape)
    if result is None:
        raise ArgumentError(
            f"{tensor} has shape {tuple(tensor.shape)}, "
            f"which does not broadcast with {tuple(shape)}"
        )
    return result
