"""Complex tensors: making them and taking them apart.

``input_tensor`` is a ``ComplexTensor``, with the parts :math:`a` (real) and :math:`b` (imaginary).
"""

from collections.abc import Callable
from typing import ParamSpec, Unpack

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.pairs import ComplexTensor, Pair, PairOp, check_floats
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan, Plan

P = ParamSpec("P")


def _gives_real(accuracy: Accuracy) -> Callable[[Callable[P, Plan[Pair]]], PairOp[P, Tensor]]:
    return lambda rule: PairOp(rule, accuracy, on_host=True)


def _gives_complex(
    accuracy: Accuracy,
) -> Callable[[Callable[P, MultiPlan[Pair]]], PairOp[P, ComplexTensor]]:
    return lambda rule: PairOp(rule, accuracy, on_host=True)


def _complex_like(parts: Pair) -> MultiPlan[Pair]:
    return MultiPlan([check_floats(parts)] * 2, parts, ComplexTensor._make)


@_gives_complex(Accuracy.EXACT)
def complex_tensor(real: Tensor, imag: Tensor) -> MultiPlan[Pair]:
    """Make a complex tensor from its parts.

    Args:
        real: The real part, in a float dtype.
        imag: The imaginary part, of the same shape and dtype.

    Example:
        >>> a = ttnn_ops.from_torch(torch.tensor([3.0]), device=device)
        >>> b = ttnn_ops.from_torch(torch.tensor([4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.complex_tensor(a, b).imag)
        tensor([4.])
    """
    return _complex_like((real, imag))


@_gives_real(Accuracy.EXACT)
def real(input_tensor: Pair, **placement: Unpack[Placement]) -> Plan[Pair]:
    """Take the real part, :math:`a`.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (0, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.real(ttnn_ops.complex_tensor(a, b)))
        tensor([0.])
    """
    return Plan(check_floats(input_tensor), input_tensor)


@_gives_real(Accuracy.EXACT)
def imag(input_tensor: Pair, **placement: Unpack[Placement]) -> Plan[Pair]:
    """Take the imaginary part, :math:`b`.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (0, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.imag(ttnn_ops.complex_tensor(a, b)))
        tensor([2.])
    """
    return Plan(check_floats(input_tensor), input_tensor)


@_gives_real(Accuracy.POINTWISE)
def angle(input_tensor: Pair, **placement: Unpack[Placement]) -> Plan[Pair]:
    r"""Compute the argument, :math:`\operatorname{atan2}(b, a)`, from :math:`-\pi` to :math:`\pi`.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (0, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.angle(ttnn_ops.complex_tensor(a, b)))
        tensor([1.5708])
    """
    return Plan(check_floats(input_tensor), input_tensor)


@_gives_real(Accuracy.EXACT)
def is_real(input_tensor: Pair, **placement: Unpack[Placement]) -> Plan[Pair]:
    """Give 1 where :math:`b = 0` and 0 elsewhere, in the dtype of the parts.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (0, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.is_real(ttnn_ops.complex_tensor(a, b)))
        tensor([0.])
    """
    return Plan(check_floats(input_tensor), input_tensor)


@_gives_real(Accuracy.EXACT)
def is_imag(input_tensor: Pair, **placement: Unpack[Placement]) -> Plan[Pair]:
    """Give 1 where :math:`a = 0` and 0 elsewhere, in the dtype of the parts.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (0, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.is_imag(ttnn_ops.complex_tensor(a, b)))
        tensor([1.])
    """
    return Plan(check_floats(input_tensor), input_tensor)


@_gives_complex(Accuracy.EXACT)
def conj(input_tensor: Pair, **placement: Unpack[Placement]) -> MultiPlan[Pair]:
    """Compute the conjugate, :math:`a - ib`.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (2, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.conj(ttnn_ops.complex_tensor(a, b)).imag)
        tensor([-2.])
    """
    return _complex_like(input_tensor)


@_gives_complex(Accuracy.COMPOSED)
def polar(input_tensor: Pair, **placement: Unpack[Placement]) -> MultiPlan[Pair]:
    r"""Take the parts as a radius and an angle, and compute :math:`a \cos b + i a \sin b`.

    Example:
        >>> a, b = (ttnn_ops.full([1], part, ttnn_ops.float32, device=device) for part in (2, 2))
        >>> ttnn_ops.to_torch(ttnn_ops.polar(ttnn_ops.complex_tensor(a, b)).imag)
        tensor([1.8186])
    """
    return _complex_like(input_tensor)
