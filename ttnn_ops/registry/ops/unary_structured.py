"""Unary ops whose result at one position depends on the position, or on other elements.

A gated linear unit cuts ``dim`` into the halves :math:`a` and :math:`b`. Variances divide by the
number of elements, with no correction.
"""

import math
from typing import NamedTuple, Unpack

from ttnn_ops.core.activation import GeluVariant
from ttnn_ops.core.dtypes import FLOAT_DTYPES, NUMBER_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan

_exact = op(accuracy=Accuracy.EXACT, family="unary")
_composed = op(accuracy=Accuracy.COMPOSED, family="unary")
_accumulated = op(accuracy=Accuracy.ACCUMULATED, family="unary")
_PLAIN_NUMBERS = [dtype for dtype in NUMBER_DTYPES if not dtype.is_block]


class Triangle(NamedTuple):
    tensor: Tensor
    diagonal: int


class Gated(NamedTuple):
    tensor: Tensor
    dim: int
    #: The formula that the second half passes through.
    gate: str


class Rows(NamedTuple):
    """A tensor read as `rows` runs of `length` elements each."""

    tensor: Tensor
    rows: int
    length: int


def _check_matrices(tensor: Tensor) -> None:
    if len(tensor.shape) < 2:
        raise ArgumentError(
            f"{tensor} has shape {tuple(tensor.shape)}; expected at least 2 dimensions"
        )


def _triangle(tensor: Tensor, diagonal: int) -> Plan[Triangle]:
    _check_matrices(tensor)
    return Plan(
        tensor.spec, Triangle(tensor, max(-tensor.shape[-2], min(diagonal, tensor.shape[-1])))
    )


def _check_even(tensor: Tensor, dim: int) -> int:
    check_dtype(tensor, FLOAT_DTYPES)
    checked = check_dim(dim, tensor)
    if not tensor.shape or tensor.shape[checked] % 2:
        raise ArgumentError(
            f"{tensor} has shape {tuple(tensor.shape)}; expected an even size along dim {dim}"
        )
    return checked


def _gated(gate: str, tensor: Tensor, dim: int) -> Plan[Gated]:
    dim, shape = _check_even(tensor, dim), list(tensor.shape)
    shape[dim] //= 2
    return Plan(tensor.spec.replace(shape=shape), Gated(tensor, dim, gate))


def _planes(tensor: Tensor, reduced: bool) -> Plan[Rows]:
    check_dtype(tensor, FLOAT_DTYPES)
    _check_matrices(tensor)
    *batch, height, width = tensor.shape
    output = tensor.spec.replace(shape=[*batch, 1, 1]) if reduced else tensor.spec
    return Plan(output, Rows(tensor, math.prod(batch), height * width))


@_exact
def tril(input_tensor: Tensor, diagonal: int = 0, **placement: Unpack[Compute]) -> Plan[Triangle]:
    """Zero the elements above a diagonal of each matrix.

    ``diagonal`` is 0 for the main diagonal, and positive for those above it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 6.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.tril(x))
        tensor([[1., 0.],
                [3., 6.]])
    """
    return _triangle(input_tensor, diagonal)


@_exact
def triu(input_tensor: Tensor, diagonal: int = 0, **placement: Unpack[Compute]) -> Plan[Triangle]:
    """Zero the elements below a diagonal of each matrix.

    ``diagonal`` is 0 for the main diagonal, and positive for those above it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 6.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.triu(x))
        tensor([[1., 2.],
                [0., 6.]])
    """
    return _triangle(input_tensor, diagonal)


@_composed
def glu(input_tensor: Tensor, dim: int = -1, **placement: Unpack[Compute]) -> Plan[Gated]:
    r"""Gate one half of a tensor by the sigmoid of the other: :math:`a \operatorname{sigmoid}(b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, -1.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.glu(x))
        tensor([0.2689, 1.9051])
    """
    return _gated("sigmoid", input_tensor, dim)


@_composed
def reglu(input_tensor: Tensor, dim: int = -1, **placement: Unpack[Compute]) -> Plan[Gated]:
    r"""Gate one half of a tensor by the relu of the other: :math:`a \operatorname{relu}(b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, -1.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.reglu(x))
        tensor([0., 6.])
    """
    return _gated("relu", input_tensor, dim)


@_composed
def swiglu(input_tensor: Tensor, dim: int = -1, **placement: Unpack[Compute]) -> Plan[Gated]:
    r"""Gate one half of a tensor by the silu of the other: :math:`a \operatorname{silu}(b)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, -1.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.swiglu(x))
        tensor([-0.2689,  5.7154])
    """
    return _gated("silu", input_tensor, dim)


@_composed
def geglu(
    input_tensor: Tensor,
    dim: int = -1,
    *,
    variant: GeluVariant = GeluVariant.Accurate,
    **placement: Unpack[Compute],
) -> Plan[Gated]:
    r"""Gate one half of a tensor by the gelu of the other: :math:`a \operatorname{gelu}(b)`.

    ``variant`` is that of ``gelu``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, -1.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.geglu(x))
        tensor([-0.1587,  5.9919])
    """
    return _gated("gelu_tanh" if variant is GeluVariant.Tanh else "gelu", input_tensor, dim)


@_composed
def alt_complex_rotate90(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Tensor]:
    """Turn each pair :math:`(a, b)` of the last dimension into :math:`(-b, a)`.

    That multiplies interleaved complex numbers by :math:`i`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, -1.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.alt_complex_rotate90(x))
        tensor([-2.,  1., -3., -1.])
    """
    _check_even(input_tensor, -1)
    return Plan(input_tensor.spec, input_tensor)


@_exact
def bitcast(input_tensor: Tensor, dtype: DataType, **placement: Unpack[Compute]) -> Plan[Tensor]:
    """Read the bits of each element as another ``dtype``.

    If the two dtypes differ in size, the last dimension grows or shrinks to hold the same bytes.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, -2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitcast(x, ttnn_ops.int32))
        tensor([ 1065353216, -1073741824], dtype=torch.int32)
    """
    check_dtype(input_tensor, _PLAIN_NUMBERS)
    if dtype not in _PLAIN_NUMBERS:
        raise ArgumentError(f"dtype is {dtype.label}; expected bfloat16, float32 or an integer")
    shape, bits = list(input_tensor.shape), input_tensor.dtype.bits
    if bits != dtype.bits:
        if not shape or shape[-1] * bits % dtype.bits:
            raise ArgumentError(
                f"input_tensor has shape {tuple(shape)}; "
                f"expected rows that hold whole elements of {dtype.label}"
            )
        shape[-1] = shape[-1] * bits // dtype.bits
    return Plan(input_tensor.spec.replace(shape=shape, dtype=dtype), input_tensor)


@_accumulated
def var_hw(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Rows]:
    """Take the variance over the last two dimensions, which stay with size 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 6.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.var_hw(x))
        tensor([[3.5000]])
    """
    return _planes(input_tensor, reduced=True)


@_accumulated
def std_hw(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Rows]:
    """Take the standard deviation over the last two dimensions, which stay with size 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 6.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.std_hw(x))
        tensor([[1.8708]])
    """
    return _planes(input_tensor, reduced=True)


@_accumulated
def normalize_hw(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Rows]:
    r"""Standardise over the last two dimensions: :math:`(x - \mu) / \sigma`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 6.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.normalize_hw(x))
        tensor([[-1.0690, -0.5345],
                [ 0.0000,  1.6036]])
    """
    return _planes(input_tensor, reduced=False)


@_accumulated
def normalize_global(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Rows]:
    r"""Standardise over the whole tensor: :math:`(x - \mu) / \sigma`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0], [3.0, 6.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.normalize_global(x))
        tensor([[-1.0690, -0.5345],
                [ 0.0000,  1.6036]])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    return Plan(input_tensor.spec, Rows(input_tensor, 1, math.prod(input_tensor.shape)))
