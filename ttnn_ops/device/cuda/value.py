"""Values of the kernel language: scalars and tiles whose operators emit Triton source."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ttnn_ops.device.cuda.code import Code

# Element types, by their names in ``triton.language``.
BF16, F32, F64 = "bfloat16", "float32", "float64"
BIT, I32, I64 = "int1", "int32", "int64"
U8, U16, U32, U64 = "uint8", "uint16", "uint32", "uint64"

#: A `Value` or a Python number.
Term = Any

_NEUTRAL = {"+": 0, "*": 1, "//": 1}
_WRAPPING = {"+": "add", "-": "sub", "*": "mul"}


def _operator(symbol: str, swapped: bool = False) -> Callable[[Value, Term], Term]:
    def apply(self: Value, other: Term) -> Term:
        if type(other) is int and not self.is_float and not swapped:
            # Triton vectorises an access only if it can see that a stride is 1.
            if _NEUTRAL.get(symbol) == other:
                return self
            if (symbol, other) in (("*", 0), ("%", 1)):
                return self.code.constant(0, self.kind)
        a, b = self.code.unify(other, self) if swapped else self.code.unify(self, other)
        kind = BIT if symbol in ("<", "<=", ">", ">=", "==", "!=") else a.kind
        if a.kind == BIT:
            a, b = a.spread(a.shape or b.shape), b.spread(b.shape or a.shape)
        template = f"{{}} {symbol} {{}}"
        if symbol == "/" and kind == F32:
            # Triton's own float32 division is approximate.
            template = "tl.div_rn({}, {})"
        elif symbol in _WRAPPING and kind in (I32, U32):
            template = f"tl.{_WRAPPING[symbol]}({{}}, {{}}, sanitize_overflow=False)"
        return self.code.apply(kind, template, a, b)

    return apply


class Value:
    """An immutable value. Shapes broadcast, and Python numbers take the other operand's type."""

    __slots__ = ("code", "kind", "name", "shape")

    def __init__(self, code: Code, kind: str, shape: tuple[int, ...], name: str) -> None:
        self.code, self.kind, self.shape, self.name = code, kind, shape, name

    def __str__(self) -> str:
        return self.name

    def __bool__(self) -> bool:
        raise TypeError(
            "a kernel value is unknown while the kernel is built; use `when` or `where`"
        )

    __add__ = __radd__ = _operator("+")
    __mul__ = __rmul__ = _operator("*")
    __sub__ = _operator("-")
    __rsub__ = _operator("-", swapped=True)
    __truediv__ = _operator("/")
    __rtruediv__ = _operator("/", swapped=True)
    # These two round towards zero, as in C.
    __floordiv__ = _operator("//")
    __mod__ = _operator("%")
    __and__ = _operator("&")
    __or__ = _operator("|")
    __xor__ = _operator("^")
    __lshift__ = _operator("<<")
    __rshift__ = _operator(">>")
    __lt__ = _operator("<")
    __le__ = _operator("<=")
    __gt__ = _operator(">")
    __ge__ = _operator(">=")
    equals = _operator("==")
    differs = _operator("!=")

    @property
    def is_float(self) -> bool:
        return "float" in self.kind

    def __invert__(self) -> Term:
        return self.code.apply(self.kind, "~{}", self)

    def __neg__(self) -> Term:
        # Triton 3.6 negates by subtracting from zero, which loses the sign of a zero.
        return self * -1 if self.is_float else 0 - self

    def __abs__(self) -> Term:
        return self.code.apply(self.kind, "tl.abs({})", self)

    def is_nan(self) -> Term:
        return self.differs(self)

    def to(self, kind: str) -> Value:
        """Convert each element. Integers wrap; floats saturate into integers, with 0 for NaN."""
        if kind == self.kind:
            return self
        if not self.is_float or "float" in kind:
            return self.code.apply(kind, f"{{}}.to(tl.{kind})", self)
        bits, where = int(kind.rpartition("int")[2]), self.code.where
        low, end = (0, 2**bits) if kind.startswith("u") else (-(2 ** (bits - 1)), 2 ** (bits - 1))
        inside = self.code.apply(
            I64, "{}.to(tl.int64)", where((self > low) & (self < end), self, 0)
        )
        saturated: Value = where(self >= end, end - 1, where(self <= low, low, inside))
        return saturated.to(kind)

    def bitcast(self, kind: str) -> Value:
        return self.code.apply(kind, f"{{}}.to(tl.{kind}, bitcast=True)", self)

    def spread(self, shape: tuple[int, ...]) -> Value:
        if shape == self.shape:
            return self
        if self.kind == BIT and not self.shape:
            # The interpreter would spread a comparison's result in the type of its operands.
            return self.to(I32).spread(shape).to(BIT)
        return self.code.emit(self.kind, shape, f"tl.broadcast_to({self}, {shape})")

    def transposed(self) -> Value:
        return self.code.emit(self.kind, self.shape[::-1], f"tl.trans({self})")
