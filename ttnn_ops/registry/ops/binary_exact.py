"""Comparisons, logic, and functions of integers and of bits.

Broadcasting, ``activations``, ``input_tensor_a_activations`` and ``input_tensor_b_activations``
are those of ``add``. A test gives 1 where it holds and 0 elsewhere, in the first tensor's dtype
unless ``dtype`` names another, which may be an integer. A number is rounded to a bfloat16 or
float32 tensor's dtype before it is compared. In logic, every element other than zero is true.

A shift by a negative count, or by the dtype's width or more, moves every bit out.
"""

from typing import Unpack

from ttnn_ops.core.dtypes import INTEGER_DTYPES, DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.expression import (
    ANY_DTYPES,
    Apply,
    Expression,
    activate,
    check_operands,
    pointwise,
)
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.binary import SPELLINGS, Fused, activated_operands, binary, in_place
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import Plan, Scalar

_pointwise = op(accuracy=Accuracy.POINTWISE, family="binary", spellings=SPELLINGS)
_exact = op(accuracy=Accuracy.EXACT, family="binary", spellings=SPELLINGS)
_BITS_DTYPES = (*INTEGER_DTYPES, DataType.BOOL)


def _test(
    formula: str, a: Tensor | float, b: Tensor | float, fused: Fused, mixed: bool = False
) -> Plan[Expression]:
    spec = check_operands(a, b, dtypes=ANY_DTYPES, mixed=mixed)
    left, right = (_rounded(each, spec.dtype) for each in (a, b))
    result = Apply(formula, activated_operands(spec, left, right, fused))
    if fused.get("activations"):
        return Plan(spec, activate(result, spec, fused["activations"]))
    # Every dtype holds 0 and 1, so here floats may give integers.
    target = fused.get("output_tensor")
    dtype = fused.get("dtype") or (spec.dtype if target is None else target.dtype)
    return Plan(spec.replace(dtype=dtype), result)


def _logic(formula: str, a: Tensor | float, b: Tensor | float, fused: Fused) -> Plan[Expression]:
    # Whether an integer is zero survives its conversion to a float, but its activations would not.
    plain = not any(
        fused.get(name)
        for name in ("activations", "input_tensor_a_activations", "input_tensor_b_activations")
    )
    return _test(formula, a, b, fused, mixed=plain)


def _rounded(operand: Tensor | float, dtype: DataType) -> Expression:
    if isinstance(operand, Tensor) or dtype is not DataType.BFLOAT16:
        return operand
    return Apply("nearest_bfloat16", (operand,))


@_exact
def eq(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Test whether the first operand equals the second: :math:`a = b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.eq(x, 3))
        tensor([0., 1., 0.])
    """
    return _test("eq", input_tensor_a, input_tensor_b, fused)


@_exact
def eq_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`a = b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> _ = ttnn_ops.eq_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 1., 0.])
    """
    return in_place(input_tensor_a, _test("eq", input_tensor_a, input_tensor_b, fused))


@_exact
def ne(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Test whether the first operand differs from the second: :math:`a \ne b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ne(x, 3))
        tensor([1., 0., 1.])
    """
    return _test("ne", input_tensor_a, input_tensor_b, fused)


@_exact
def ne_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \ne b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> _ = ttnn_ops.ne_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([1., 0., 1.])
    """
    return in_place(input_tensor_a, _test("ne", input_tensor_a, input_tensor_b, fused))


@_exact
def gt(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Test whether the first operand is above the second: :math:`a > b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.gt(x, 3))
        tensor([0., 0., 1.])
    """
    return _test("gt", input_tensor_a, input_tensor_b, fused)


@_exact
def gt_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`a > b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> _ = ttnn_ops.gt_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 0., 1.])
    """
    return in_place(input_tensor_a, _test("gt", input_tensor_a, input_tensor_b, fused))


@_exact
def ge(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Test whether the first operand is at least the second: :math:`a \ge b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ge(x, 3))
        tensor([0., 1., 1.])
    """
    return _test("ge", input_tensor_a, input_tensor_b, fused)


@_exact
def ge_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \ge b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> _ = ttnn_ops.ge_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 1., 1.])
    """
    return in_place(input_tensor_a, _test("ge", input_tensor_a, input_tensor_b, fused))


@_exact
def lt(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Test whether the first operand is below the second: :math:`a < b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.lt(x, 3))
        tensor([1., 0., 0.])
    """
    return _test("lt", input_tensor_a, input_tensor_b, fused)


@_exact
def lt_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Replace the first tensor with :math:`a < b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> _ = ttnn_ops.lt_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([1., 0., 0.])
    """
    return in_place(input_tensor_a, _test("lt", input_tensor_a, input_tensor_b, fused))


@_exact
def le(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Test whether the first operand is at most the second: :math:`a \le b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.le(x, 3))
        tensor([1., 1., 0.])
    """
    return _test("le", input_tensor_a, input_tensor_b, fused)


@_exact
def le_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \le b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 3.0, 4.0]), device=device)
        >>> _ = ttnn_ops.le_(x, 3)
        >>> ttnn_ops.to_torch(x)
        tensor([1., 1., 0.])
    """
    return in_place(input_tensor_a, _test("le", input_tensor_a, input_tensor_b, fused))


@_exact
def logical_and(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Test whether both operands are true: :math:`a \land b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, 5.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logical_and(x, y))
        tensor([0., 0., 1.])
    """
    return _logic("logical_and", input_tensor_a, input_tensor_b, fused)


@_exact
def logical_and_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \land b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, 5.0]), device=device)
        >>> _ = ttnn_ops.logical_and_(x, y)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 0., 1.])
    """
    return in_place(input_tensor_a, _logic("logical_and", input_tensor_a, input_tensor_b, fused))


@_exact
def logical_or(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Test whether either operand is true: :math:`a \lor b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, 5.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logical_or(x, y))
        tensor([0., 1., 1.])
    """
    return _logic("logical_or", input_tensor_a, input_tensor_b, fused)


@_exact
def logical_or_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \lor b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, 5.0]), device=device)
        >>> _ = ttnn_ops.logical_or_(x, y)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 1., 1.])
    """
    return in_place(input_tensor_a, _logic("logical_or", input_tensor_a, input_tensor_b, fused))


@_exact
def logical_xor(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Test whether exactly one operand is true: :math:`a \oplus b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, 5.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logical_xor(x, y))
        tensor([0., 1., 0.])
    """
    return _logic("logical_xor", input_tensor_a, input_tensor_b, fused)


@_exact
def logical_xor_(
    input_tensor_a: Tensor, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Replace the first tensor with :math:`a \oplus b`, and return it.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 2.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, 5.0]), device=device)
        >>> _ = ttnn_ops.logical_xor_(x, y)
        >>> ttnn_ops.to_torch(x)
        tensor([0., 1., 0.])
    """
    return in_place(input_tensor_a, _logic("logical_xor", input_tensor_a, input_tensor_b, fused))


@_exact
def isclose(
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    *,
    rtol: Scalar = 1e-5,
    atol: Scalar = 1e-8,
    equal_nan: bool = False,
    **placement: Unpack[Typed],
) -> Plan[Expression]:
    r"""Test whether :math:`|a - b| \le \mathrm{atol} + \mathrm{rtol} \, |b|`.

    An infinity is close only to itself. With ``equal_nan``, NaN is close to NaN.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([1.05, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.isclose(x, y, rtol=0.1))
        tensor([1., 0.])
    """
    return pointwise("isclose", input_tensor_a, input_tensor_b, rtol, atol, float(equal_nan))


@_exact
def nextafter(
    input_tensor_a: Tensor, input_tensor_b: Tensor, **placement: Unpack[Compute]
) -> Plan[Expression]:
    """Step each element to the next value of its dtype towards the second tensor.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.tensor([1.0, 0.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.nextafter(x, y)).tolist()
        [1.0, 1.9999998807907104]
    """
    check_dtype(input_tensor_a, (DataType.BFLOAT16, DataType.FLOAT32))
    check_dtype(input_tensor_b, (input_tensor_a.dtype,))
    narrow = input_tensor_a.dtype is DataType.BFLOAT16
    return pointwise("next_bfloat16" if narrow else "next_float32", input_tensor_a, input_tensor_b)


@_pointwise
def bitwise_and(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Keep the bits that are set in both operands.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitwise_and(x, 6))
        tensor([4, 0], dtype=torch.int32)
    """
    return binary("bitwise_and", input_tensor_a, input_tensor_b, fused, _BITS_DTYPES)


@_pointwise
def bitwise_or(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Keep the bits that are set in either operand.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitwise_or(x, 6))
        tensor([14, -1], dtype=torch.int32)
    """
    return binary("bitwise_or", input_tensor_a, input_tensor_b, fused, _BITS_DTYPES)


@_pointwise
def bitwise_xor(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Keep the bits that are set in exactly one operand.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitwise_xor(x, 6))
        tensor([10, -1], dtype=torch.int32)
    """
    return binary("bitwise_xor", input_tensor_a, input_tensor_b, fused, _BITS_DTYPES)


@_pointwise
def bitwise_left_shift(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Shift each integer left: :math:`a \, 2^b`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitwise_left_shift(x, 1))
        tensor([ 24, -14], dtype=torch.int32)
    """
    return binary("left_shift", input_tensor_a, input_tensor_b, fused, INTEGER_DTYPES)


@_pointwise
def logical_left_shift(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Shift each integer left, as ``bitwise_left_shift`` does.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logical_left_shift(x, 1))
        tensor([ 24, -14], dtype=torch.int32)
    """
    return binary("left_shift", input_tensor_a, input_tensor_b, fused, INTEGER_DTYPES)


@_pointwise
def bitwise_right_shift(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    r"""Shift each integer right, keeping its sign: :math:`\lfloor a / 2^b \rfloor`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bitwise_right_shift(x, 1))
        tensor([ 6, -4], dtype=torch.int32)
    """
    return binary("right_shift", input_tensor_a, input_tensor_b, fused, INTEGER_DTYPES)


@_exact
def logical_right_shift(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Shift each integer right, filling with zeros whatever its sign.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.logical_right_shift(x, 1))
        tensor([         6, 2147483644], dtype=torch.int32)
    """
    output = check_operands(input_tensor_a, input_tensor_b, dtypes=INTEGER_DTYPES)
    operands = activated_operands(output, input_tensor_a, input_tensor_b, fused)
    mask = -1 if output.dtype.bits == 64 else 2**output.dtype.bits - 1
    result = Apply("logical_right_shift", (*operands, mask))
    return Plan(output, activate(result, output, fused.get("activations")))


@_pointwise
def gcd(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Take the greatest common divisor of the sizes of two integers.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.gcd(x, 8))
        tensor([4, 1], dtype=torch.int32)
    """
    return binary("gcd", input_tensor_a, input_tensor_b, fused, INTEGER_DTYPES)


@_pointwise
def lcm(
    input_tensor_a: Tensor | Scalar, input_tensor_b: Tensor | Scalar, **fused: Unpack[Fused]
) -> Plan[Expression]:
    """Take the least common multiple of the sizes of two integers.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([12, -7]).int(), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.lcm(x, 8))
        tensor([24, 56], dtype=torch.int32)
    """
    return binary("lcm", input_tensor_a, input_tensor_b, fused, INTEGER_DTYPES)
