"""Ops that change a tensor's shape and keep its elements in order."""

import dataclasses
from collections.abc import Sequence
from typing import Unpack

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dim, check_dims, check_new_dim
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.data_movement import Reshape, movement, reshaped
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan

_anywhere = op(family="data_movement", on_host=True)


@_anywhere
def unsqueeze(input_tensor: Tensor, dim: int) -> Plan[Reshape]:
    """Insert a dimension of size 1.

    The result is a view where that of ``reshape`` would be one.

    Args:
        input_tensor: The tensor to reshape.
        dim: The position of the new dimension in the result.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(2, 3), device=device)
        >>> ttnn_ops.unsqueeze(x, -1).shape
        Shape([2, 3, 1])
    """
    shape, dim = input_tensor.shape, check_new_dim(dim, input_tensor)
    return reshaped(input_tensor, (*shape[:dim], 1, *shape[dim:]))


@_anywhere
def squeeze(input_tensor: Tensor, dim: int | Sequence[int] | None = None) -> Plan[Reshape]:
    """Remove dimensions of size 1.

    The result is a view where that of ``reshape`` would be one.

    Args:
        input_tensor: The tensor to reshape.
        dim: The dimensions to remove if their size is 1; all by default.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1, 3, 1), device=device)
        >>> ttnn_ops.squeeze(x, 0).shape
        Shape([3, 1])
    """
    dims: Sequence[int] = range(len(input_tensor.shape))
    if isinstance(dim, Sequence):
        dims = check_dims(dim, input_tensor)
    elif dim is not None:
        dims = [check_dim(dim, input_tensor)]
    kept = [size for at, size in enumerate(input_tensor.shape) if size != 1 or at not in dims]
    return reshaped(input_tensor, kept)


@_anywhere
def view(input_tensor: Tensor, shape: Sequence[int]) -> Plan[Reshape]:
    """Give a tensor's storage another shape, so that an in-place op on either shows in both.

    Args:
        input_tensor: The tensor to view. A block format must keep its last dimension.
        shape: The new shape. One size may be -1, and is then inferred.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(4, 3), device=device)
        >>> ttnn_ops.view(x, (2, 2, 3)).shape
        Shape([2, 2, 3])
    """
    plan = reshaped(input_tensor, shape)
    width, new_width = (1, *input_tensor.shape)[-1], (1, *plan.output.shape)[-1]
    if input_tensor.dtype.is_block and width != new_width:
        raise ArgumentError(
            f"shape is {tuple(shape)}; a view of {input_tensor.dtype.label} must keep the last "
            f"dimension of {width}, so use reshape"
        )
    return dataclasses.replace(plan, view_of=input_tensor)


@movement
def reshape_on_device(
    input_tensor: Tensor, W: int, Z: int, Y: int, X: int, **placement: Unpack[Placement]
) -> Plan[Reshape]:
    """Reshape a tensor to the four sizes `W`, `Z`, `Y` and `X`, of which one may be -1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(6.0), device=device)
        >>> ttnn_ops.reshape_on_device(x, 1, 1, 2, -1).shape
        Shape([1, 1, 2, 3])
    """
    return reshaped(input_tensor, (W, Z, Y, X))
