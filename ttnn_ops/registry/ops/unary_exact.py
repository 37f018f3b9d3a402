"""Signs, rounding, bounds and tests of each element.

A test gives 1 where it holds and 0 elsewhere, in the tensor's own dtype. Integers wrap.
"""

import dataclasses
from collections.abc import Callable
from typing import ParamSpec, Unpack

from ttnn_ops.core.dtypes import INTEGER_DTYPES, NUMBER_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import (
    ANY_DTYPES,
    Apply,
    Expression,
    pointwise,
    unary,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.pairs import Pair, PairOp, check_floats
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar

P = ParamSpec("P")

_pointwise = op(accuracy=Accuracy.POINTWISE, family="unary")
_exact = op(accuracy=Accuracy.EXACT, family="unary")

# float32 holds the powers of ten up to this one exactly.
_EXACT_DIGITS = 10
_MOST_DECIMALS = 60


def _real_or_complex(rule: Callable[P, Plan[Expression]]) -> PairOp[P, Tensor]:
    return PairOp(rule, Accuracy.POINTWISE, family="unary")


def _clamp(
    tensor: Tensor, low: Tensor | float | None, high: Tensor | float | None
) -> Plan[Expression]:
    if low is None and high is None:
        raise ArgumentError("min and max are both None; expected at least one")
    formula = "minimum" if low is None else "maximum" if high is None else "clamp"
    bounds = [bound for bound in (low, high) if bound is not None]
    return pointwise(formula, tensor, *bounds, dtypes=NUMBER_DTYPES)


def _factors_of_ten(digits: int) -> list[int]:
    whole, rest = divmod(digits, _EXACT_DIGITS)
    return [10**rest, *[10**_EXACT_DIGITS] * whole]


@_real_or_complex
def abs(input_tensor: Tensor | Pair, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Take the size of each element, which may be complex: :math:`|x|`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.abs(x))
        tensor([1., 2.])
    """
    if isinstance(input_tensor, tuple):
        return Plan(check_floats(input_tensor), Apply("hypot", input_tensor))
    return unary("absolute", input_tensor, dtypes=NUMBER_DTYPES)


@_pointwise
def neg(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Negate each element: :math:`-x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.neg(x))
        tensor([ 1., -2.])
    """
    return unary("negate", input_tensor, dtypes=NUMBER_DTYPES)


@_pointwise
def sign(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Give -1 for a negative element, 1 for a positive one, and 0 for zero and NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.sign(x))
        tensor([-1.,  0.,  1.])
    """
    return unary("sign", input_tensor, dtypes=NUMBER_DTYPES)


@_exact
def identity(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Copy each element.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.identity(x))
        tensor([-1.,  2.])
    """
    return unary("identity", input_tensor, dtypes=ANY_DTYPES)


@_pointwise
def fill(
    input_tensor: Tensor, fill_value: Scalar, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Make a tensor like this one with ``fill_value`` in every element.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fill(x, 7))
        tensor([7., 7.])
    """
    return unary("fill", input_tensor, fill_value, dtypes=ANY_DTYPES)


@_pointwise
def floor(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Round each element down: :math:`\lfloor x \rfloor`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.5, 0.5, 2.7]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.floor(x))
        tensor([-2.,  0.,  2.])
    """
    return unary("floor", input_tensor, dtypes=NUMBER_DTYPES)


@_pointwise
def ceil(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Round each element up: :math:`\lceil x \rceil`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.5, 0.5, 2.7]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ceil(x))
        tensor([-1.,  1.,  3.])
    """
    return unary("ceil", input_tensor, dtypes=NUMBER_DTYPES)


@_pointwise
def trunc(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Round each element towards zero.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.5, 0.5, 2.7]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.trunc(x))
        tensor([-1.,  0.,  2.])
    """
    return unary("trunc", input_tensor, dtypes=NUMBER_DTYPES)


@_pointwise
def frac(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Take the fractional part of each element, with its sign: :math:`x - \operatorname{trunc} x`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.5, 0.5, 2.7]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.frac(x))
        tensor([-0.5000,  0.5000,  0.7000])
    """
    return unary("frac", input_tensor)


@_pointwise
def round(
    input_tensor: Tensor, decimals: int | None = 0, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Round each element to ``decimals`` decimal places, with ties going to even.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.5, 0.5, 2.7]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.round(x))
        tensor([-2.,  0.,  3.])
    """
    if not decimals or (decimals > 0 and not input_tensor.dtype.is_float):
        return unary("nearest", input_tensor, dtypes=NUMBER_DTYPES)
    if not -_MOST_DECIMALS <= decimals <= _MOST_DECIMALS:
        raise ArgumentError(
            f"decimals is {decimals}; expected {-_MOST_DECIMALS} to {_MOST_DECIMALS}"
        )
    if decimals > 0:
        return unary("nearest_fraction", input_tensor, *_factors_of_ten(decimals))
    return unary("nearest_multiple", input_tensor, *_factors_of_ten(-decimals))


@_pointwise
def clamp(
    input_tensor: Tensor,
    min: Tensor | Scalar | None = None,
    max: Tensor | Scalar | None = None,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    """Bound each element by ``min`` and then by ``max``.

    Each bound is a number, a tensor that broadcasts, or ``None``. A NaN in any of the three gives
    NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.clamp(x, 0, 5))
        tensor([0., 1., 5.])
    """
    return _clamp(input_tensor, min, max)


@_pointwise
def clip(
    input_tensor: Tensor,
    min: Tensor | Scalar | None = None,
    max: Tensor | Scalar | None = None,
    **placement: Unpack[Compute],
) -> Plan[Expression]:
    """Bound each element by ``min`` and then by ``max``, as ``clamp`` does.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-4.0, 1.0, 8.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.clip(x, max=5))
        tensor([-4.,  1.,  5.])
    """
    return _clamp(input_tensor, min, max)


@_exact
def eqz(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is zero: :math:`x = 0`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.eqz(x))
        tensor([0., 1., 0.])
    """
    return unary("eq", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def nez(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Test whether each element is not zero: :math:`x \ne 0`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.nez(x))
        tensor([1., 0., 1.])
    """
    return unary("ne", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def gtz(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is positive: :math:`x > 0`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.gtz(x))
        tensor([0., 0., 1.])
    """
    return unary("gt", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def gez(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Test whether each element is zero or positive: :math:`x \ge 0`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.gez(x))
        tensor([0., 1., 1.])
    """
    return unary("ge", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def ltz(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is negative: :math:`x < 0`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ltz(x))
        tensor([1., 0., 0.])
    """
    return unary("lt", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def lez(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Test whether each element is zero or negative: :math:`x \le 0`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.lez(x))
        tensor([1., 1., 0.])
    """
    return unary("le", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def logical_not(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Give 1 for each zero, and 0 for every other element.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logical_not(x))
        tensor([0., 1., 0.])
    """
    return unary("eq", input_tensor, 0, dtypes=ANY_DTYPES)


@_exact
def logical_not_(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Replace the tensor with its ``logical_not``, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-2.0, 0.0, 3.0]), device=device)
        >>> _ = ttnn_ops.logical_not_(x)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 1., 0.])
    """
    plan = unary("eq", input_tensor, 0, dtypes=ANY_DTYPES)
    return dataclasses.replace(plan, into=input_tensor)


@_exact
def isnan(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, -torch.inf, torch.nan]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.isnan(x))
        tensor([0., 0., 1.])
    """
    return unary("isnan", input_tensor, dtypes=NUMBER_DTYPES)


@_exact
def isinf(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is infinite.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, -torch.inf, torch.nan]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.isinf(x))
        tensor([0., 1., 0.])
    """
    return unary("isinf", input_tensor, dtypes=NUMBER_DTYPES)


@_exact
def isposinf(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is plus infinity.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, -torch.inf, torch.nan]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.isposinf(x))
        tensor([0., 0., 0.])
    """
    return unary("isposinf", input_tensor, dtypes=NUMBER_DTYPES)


@_exact
def isneginf(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is minus infinity.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, -torch.inf, torch.nan]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.isneginf(x))
        tensor([0., 1., 0.])
    """
    return unary("isneginf", input_tensor, dtypes=NUMBER_DTYPES)


@_exact
def isfinite(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element is neither infinite nor NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, -torch.inf, torch.nan]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.isfinite(x))
        tensor([1., 0., 0.])
    """
    return unary("isfinite", input_tensor, dtypes=NUMBER_DTYPES)


@_exact
def signbit(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Test whether each element's sign bit is set, as it is in -0.0.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, -0.0, 0.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.signbit(x))
        tensor([1., 1., 0.])
    """
    return unary("signbit", input_tensor, dtypes=NUMBER_DTYPES)


@_pointwise
def bitwise_not(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    """Flip every bit of each integer.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0, 5]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitwise_not(x))
        tensor([-1, -6], dtype=torch.int32)
    """
    return unary("bitwise_not", input_tensor, dtypes=INTEGER_DTYPES)
