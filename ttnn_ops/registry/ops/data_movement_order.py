"""Ops whose results are positions: sorting, and finding what is not zero."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, ParamSpec, Unpack, cast

import torch

from ttnn_ops.core.dtypes import INTEGER_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dim, check_dtype, check_shape
from ttnn_ops.registry.operation import Declare, Op
from ttnn_ops.registry.ops.data_movement import movement
from ttnn_ops.registry.ops.data_movement_storage import copy
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan

P = ParamSpec("P")


class Sort(NamedTuple):
    tensor: Tensor
    dim: int
    descending: bool


class _FillsOut(Op[P, Sequence[Tensor]]):
    """An op whose results replace the tensors of its keyword ``out``."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Sequence[Tensor]:
        results = super().__call__(*args, **kwargs)
        out: Any = kwargs.get("out")
        return results if out is None else list(map(copy, results, out))


_fills_out = cast(Declare, functools.partial(_FillsOut, family="data_movement"))


def _check_holds(dtype: DataType, largest: int, holder: object) -> None:
    if largest > torch.iinfo(dtype.torch_dtype).max:
        raise ArgumentError(f"{holder} has dtype {dtype.label}, which cannot hold {largest}")


@_fills_out
def sort(
    input_tensor: Tensor,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    out: Sequence[Tensor] | None = None,
    **placement: Unpack[Placement],
) -> MultiPlan[Sort]:
    """Sort along a dimension, and return the values and the indices that they came from.

    NaN counts as the largest value. As in TTNN, the indices are uint16, or uint32 along a
    dimension of 65,535 elements or more.

    Args:
        input_tensor: The tensor to sort, in any dtype but a block format.
        dim: The dimension to sort along.
        descending: Put the largest value first.
        stable: Keep equal values in their order. Otherwise their order is not promised.
        out: Two tensors of the input's shape to hold the values and the indices. The second may
            have any integer dtype that is wide enough.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([3.0, 1.0, 2.0]), device=device)
        >>> [ttnn_ops.to_torch(each).tolist() for each in ttnn_ops.sort(x)]
        [[1.0, 2.0, 3.0], [1, 2, 0]]
    """
    check_dtype(input_tensor, [dtype for dtype in DataType if not dtype.is_block])
    spec, dim = input_tensor.spec, check_dim(dim, input_tensor)
    size = (spec.shape or (1,))[dim]
    outputs = [spec, spec.replace(dtype=DataType.UINT16 if size < 2**16 - 1 else DataType.UINT32)]
    if out is not None:
        if len(out) != 2:
            raise ArgumentError(f"out has {len(out)} tensors; expected values and indices")
        for tensor, dtypes in zip(out, ([spec.dtype], INTEGER_DTYPES), strict=True):
            check_shape(tensor, spec.shape)
            check_dtype(tensor, dtypes)
        outputs = [tensor.spec for tensor in out]
    _check_holds(outputs[1].dtype, size - 1, "the tensor of indices")
    return MultiPlan(outputs, Sort(input_tensor, dim, descending))


@movement
def nonzero(input_tensor: Tensor, **placement: Unpack[Placement]) -> MultiPlan[Tensor]:
    """Count the elements that are not zero, and list their flat positions.

    Both results are uint32 in ROW_MAJOR layout. The first has shape ``[1, 1, 1, 8]`` and starts
    with the count. The second has the input's shape and starts with the positions. Both end in
    zeros.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 4.0, 0.0, 2.0]), device=device)
        >>> [ttnn_ops.to_torch(each).flatten().tolist() for each in ttnn_ops.nonzero(x)]
        [[2, 0, 0, 0, 0, 0, 0, 0], [1, 3, 0, 0]]
    """
    _check_holds(DataType.UINT32, input_tensor.spec.volume, "the count")
    positions = input_tensor.spec.replace(dtype=DataType.UINT32, layout=Layout.ROW_MAJOR)
    return MultiPlan([positions.replace(shape=(1, 1, 1, 8)), positions], input_tensor)
