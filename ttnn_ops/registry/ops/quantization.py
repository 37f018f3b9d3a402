"""Converting between floats and the integers that stand for them.

An integer :math:`q` stands for :math:`(q - z) s`, with a scale :math:`s` and a zero point
:math:`z`. Each is a number or a tensor of one element. Where ``axis`` is given, each may also be a
vector with an element for each position along that dimension.
"""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Placement, Typed
from ttnn_ops.registry.plan import Plan, Scalar

_LEVEL_DTYPES = (DataType.INT32, DataType.UINT16, DataType.UINT8)


class Levels(NamedTuple):
    scale: Tensor | Scalar
    zero_point: Tensor | int


class Quantization(NamedTuple):
    """What the input's and the result's integers stand for; ``None`` for floats."""

    input: Tensor
    source: Levels | None
    target: Levels | None
    axis: int | None


def _plan(attributes: Quantization, dtype: DataType) -> Plan[Quantization]:
    tensor, source, target, axis = attributes
    check_dtype(tensor, _LEVEL_DTYPES if source else FLOAT_DTYPES)
    if target and dtype not in _LEVEL_DTYPES:
        raise ArgumentError(f"dtype is {dtype.label}; expected int32, uint16 or uint8")
    axis = None if axis is None else check_dim(axis, tensor, "axis")
    channels = 1 if axis is None or not tensor.shape else tensor.shape[axis]
    for levels in filter(None, (source, target)):
        for value, dtypes in zip(levels, (FLOAT_DTYPES, _LEVEL_DTYPES), strict=True):
            if isinstance(value, Tensor):
                check_dtype(value, dtypes)
                if value.spec.volume != 1 and value.shape != (channels,):
                    raise ArgumentError(
                        f"{value} has shape {tuple(value.shape)}; expected one element"
                        + (", or an axis" if axis is None else f", or shape ({channels},)")
                    )
        if isinstance(levels.zero_point, int) and not -(2**31) <= levels.zero_point < 2**31:
            raise ArgumentError(f"a zero point is {levels.zero_point}; expected an int32")
    return Plan(tensor.spec.replace(dtype=dtype), attributes._replace(axis=axis))


@op(accuracy=Accuracy.POINTWISE)
def quantize(
    input_tensor: Tensor,
    scale: Tensor | Scalar,
    zero_point: Tensor | int,
    *,
    axis: int | None = None,
    dtype: DataType | None = None,
    **placement: Unpack[Placement],
) -> Plan[Quantization]:
    r"""Turn floats into integers, :math:`\operatorname{round}(x / s) + z`.

    Halves round to even, the result saturates in its dtype, and NaN gives 0.

    Args:
        scale: :math:`s`.
        zero_point: :math:`z`.
        dtype: int32 (the default), uint16 or uint8.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 0.3]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.quantize(x, 0.25, 10))
        tensor([ 6, 11], dtype=torch.int32)
    """
    attributes = Quantization(input_tensor, None, Levels(scale, zero_point), axis)
    return _plan(attributes, dtype or DataType.INT32)


@op(accuracy=Accuracy.POINTWISE)
def dequantize(
    input_tensor: Tensor,
    scale: Tensor | Scalar,
    zero_point: Tensor | int,
    *,
    axis: int | None = None,
    **placement: Unpack[Typed],
) -> Plan[Quantization]:
    """Turn integers into the floats that they stand for, :math:`(q - z) s`.

    The result is bfloat16 unless ``dtype`` names another float dtype.

    Args:
        scale: :math:`s`.
        zero_point: :math:`z`.

    Example:
        >>> q = ttnn_ops.from_torch(torch.tensor([6, 11]), ttnn_ops.int32, device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.dequantize(q, 0.25, 10, dtype=ttnn_ops.float32))
        tensor([-1.0000,  0.2500])
    """
    attributes = Quantization(input_tensor, Levels(scale, zero_point), None, axis)
    return _plan(attributes, DataType.BFLOAT16)


@op(accuracy=Accuracy.POINTWISE)
def requantize(
    input_tensor: Tensor,
    in_scale: Tensor | Scalar,
    in_zero_point: Tensor | int,
    out_scale: Tensor | Scalar,
    out_zero_point: Tensor | int,
    *,
    axis: int | None = None,
    dtype: DataType | None = None,
    **placement: Unpack[Placement],
) -> Plan[Quantization]:
    """Move integers to another scale and zero point.

    This is ``dequantize`` and then ``quantize``, with no rounding between them.

    Args:
        in_scale: The input's scale.
        in_zero_point: The input's zero point.
        out_scale: The result's scale.
        out_zero_point: The result's zero point.
        dtype: int32 (the default), uint16 or uint8.

    Example:
        >>> q = ttnn_ops.from_torch(torch.tensor([6, 14]), ttnn_ops.int32, device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.requantize(q, 0.25, 10, 0.5, 0))
        tensor([-2,  2], dtype=torch.int32)
    """
    source, target = Levels(in_scale, in_zero_point), Levels(out_scale, out_zero_point)
    return _plan(Quantization(input_tensor, source, target, axis), dtype or DataType.INT32)
