"""Arithmetic between a tensor and one row, column or element of another."""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.op_configs import BcastOpDim, BcastOpMath
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import broadcast, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan


class Broadcast(NamedTuple):
    formula: str
    a: Tensor
    b: Tensor
    #: The shape that `b` is cropped to.
    used: tuple[int, ...]


_FORMULAS = {BcastOpMath.ADD: "add", BcastOpMath.SUB: "subtract", BcastOpMath.MUL: "multiply"}
_DIMS = {BcastOpDim.H: (-2,), BcastOpDim.W: (-1,), BcastOpDim.HW: (-2, -1)}


@op(
    accuracy=Accuracy.POINTWISE,
    family="data_movement",
    spellings={"input_tensor_a": "input_a", "input_tensor_b": "input_b"},
)
def bcast(
    input_a: Tensor,
    input_b: Tensor,
    math_op: BcastOpMath,
    dim: BcastOpDim,
    **placement: Unpack[Placement],
) -> Plan[Broadcast]:
    """Add, subtract or multiply by the first row, column or element of each matrix of a tensor.

    Args:
        input_a: A tensor of floats, whose shape and dtype the result has.
        input_b: A tensor of floats. The part that is used must broadcast to `input_a`.
        math_op: The arithmetic.
        dim: ``H`` uses the first row of each matrix of `input_b`, ``W`` the first column and
            ``HW`` the first element. TTNN's programs keep tile padding in the rest.

    Example:
        >>> a = ttnn_ops.from_torch(torch.ones(2, 2), device=device)
        >>> b = ttnn_ops.from_torch(torch.tensor([[10.0, 20.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bcast(a, b, ttnn_ops.BcastOpMath.ADD, ttnn_ops.BcastOpDim.H))
        tensor([[11., 21.],
                [11., 21.]])
    """
    check_dtype(input_a, FLOAT_DTYPES)
    check_dtype(input_b, FLOAT_DTYPES)
    sizes = enumerate(input_b.shape, -len(input_b.shape))
    used = tuple(min(size, 1) if at in _DIMS[dim] else size for at, size in sizes)
    if broadcast(input_a.shape, used) != input_a.shape:
        raise ArgumentError(
            f"{input_b} has shape {tuple(input_b.shape)}, which does not broadcast along "
            f"{dim.name} to {tuple(input_a.shape)}"
        )
    return Plan(input_a.spec, Broadcast(_FORMULAS[math_op], input_a, input_b, used))
