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


def check_same_format(tensor: Tensor, first: Tensor) -> None:
    """Refuse a tensor whose dtype or layout differs from another's."""
    check_dtype(tensor, [first.dtype])
    if tensor.layout is not first.layout:
        found, wanted = tensor.layout.name, first.layout.name
        raise ArgumentError(f"{tensor} has layout {found}; expected {wanted}, as {first} has")


def check_shape(tensor: Tensor, shape: Sequence[int]) -> None:
    if tensor.shape != shape:
        raise ArgumentError(f"{tensor} has shape {tuple(tensor.shape)}; expected {tuple(shape)}")


def check_rank(tensor: Tensor, rank: int) -> None:
    if len(tensor.shape) != rank:
        raise ArgumentError(f"{tensor} has shape {tuple(tensor.shape)}; expected rank {rank}")


def check_existing_dim(dim: int, tensor: Tensor, name: str = "dim") -> int:
    """Return a dimension as `check_dim` does, but refuse a tensor of rank 0."""
    if not tensor.shape:
        raise ArgumentError(f"{tensor} has rank 0; expected at least one dimension")
    return check_dim(dim, tensor, name)


def check_new_dim(dim: int, tensor: Tensor) -> int:
    """Return the position of a dimension to insert, as a non-negative number."""
    rank = len(tensor.shape)
    if not -rank - 1 <= dim <= rank:
        raise OutOfRangeError(
            f"dim is {dim}; expected {-rank - 1} to {rank} for shape {tuple(tensor.shape)}"
        )
    return dim % (rank + 1)


def check_at_least(low: int, **numbers: int | Sequence[int]) -> None:
    """Refuse any named number, or list with a number, that is below `low`."""
    for name, given in numbers.items():
        if min(given if isinstance(given, Sequence) else [given], default=low) < low:
            raise ArgumentError(f"{name} is {given}; expected at least {low}")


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
