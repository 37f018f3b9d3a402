"""Values of the kernel language: scalars and vectors whose operators emit LLVM IR."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ttnn_ops.device.cpu.code import Code


class Type(NamedTuple):
    kind: Literal["float", "bfloat", "int", "uint", "ptr"]
    bits: int
    lanes: int = 1

    def times(self, lanes: int) -> Type:
        return Type(self.kind, self.bits, lanes)

    def __str__(self) -> str:
        if self.kind == "float":
            element = "float" if self.bits == 32 else "double"
        else:
            element = f"i{self.bits}" if self.kind in ("int", "uint") else self.kind
        return element if self.lanes == 1 else f"<{self.lanes} x {element}>"

    @property
    def suffix(self) -> str:
        """The type as it appears in an intrinsic's name."""
        element = f"{'f' if self.kind == 'float' else 'i'}{self.bits}"
        return element if self.lanes == 1 else f"v{self.lanes}{element}"


F32, F64, I32, I64 = Type("float", 32), Type("float", 64), Type("int", 32), Type("int", 64)
BIT, U8, U16, U32, U64 = (Type("uint", bits) for bits in (1, 8, 16, 32, 64))
PTR = Type("ptr", 64)


def _operator(
    floats: str, signed: str, unsigned: str = "", swapped: bool = False
) -> Callable[[Value, Value | float], Value]:
    def apply(self: Value, other: Value | float) -> Value:
        a, b = self.code.unify(other, self) if swapped else self.code.unify(self, other)
        name = {"float": floats, "int": signed, "uint": unsigned or signed}[a.type.kind]
        assert name, f"the operator does not apply to {a.type}"
        result = BIT.times(a.type.lanes) if "cmp" in name else a.type
        return self.code.emit(result, f"{name} {a}, {b.name}")

    return apply


class Value:
    """An immutable value. Scalars and Python numbers spread to match a vector."""

    __slots__ = ("code", "name", "type")

    def __init__(self, code: Code, kind: Type, name: str) -> None:
        self.code, self.type, self.name = code, kind, name

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __bool__(self) -> bool:
        raise TypeError(
            "a kernel value is unknown while the kernel is built; use `when` or `where`"
        )

    __add__ = __radd__ = _operator("fadd", "add")
    __mul__ = __rmul__ = _operator("fmul", "mul")
    __sub__ = _operator("fsub", "sub")
    __rsub__ = _operator("fsub", "sub", swapped=True)
    __truediv__ = _operator("fdiv", "")
    __rtruediv__ = _operator("fdiv", "", swapped=True)
    # These two serve indices, which are never negative.
    __floordiv__ = _operator("", "udiv")
    __mod__ = _operator("", "urem")
    __and__ = _operator("", "and")
    __or__ = _operator("", "or")
    __xor__ = _operator("", "xor")
    __lshift__ = _operator("", "shl")
    __rshift__ = _operator("", "ashr", "lshr")
    __lt__ = _operator("fcmp olt", "icmp slt", "icmp ult")
    __le__ = _operator("fcmp ole", "icmp sle", "icmp ule")
    __gt__ = _operator("fcmp ogt", "icmp sgt", "icmp ugt")
    __ge__ = _operator("fcmp oge", "icmp sge", "icmp uge")
    equals = _operator("fcmp oeq", "icmp eq")
    differs = _operator("fcmp une", "icmp ne")

    def __invert__(self) -> Value:
        return self ^ -1

    def __neg__(self) -> Value:
        return self.code.emit(self.type, f"fneg {self}") if self.type.kind == "float" else 0 - self

    def __abs__(self) -> Value:
        if self.type.kind == "float":
            return self.code.intrinsic("fabs", self)
        return self.code.where(self < 0, -self, self)

    def is_nan(self) -> Value:
        return self.differs(self)

    def to(self, element: Type) -> Value:
        """Convert each lane. Integers wrap; floats saturate into integers, with 0 for NaN."""
        source, target = self.type, element.times(self.type.lanes)
        if source.kind == "float" and target.kind != "float":
            name = "fptosi" if target.kind == "int" else "fptoui"
            return self.code.call(f"llvm.{name}.sat.{target.suffix}.{source.suffix}", target, self)
        if source.kind != "float" and target.kind == "float":
            name = "sitofp" if source.kind == "int" else "uitofp"
        elif source.bits == target.bits:
            return Value(self.code, target, self.name)
        elif source.bits > target.bits:
            name = "fptrunc" if source.kind == "float" else "trunc"
        else:
            name = {"float": "fpext", "int": "sext", "uint": "zext"}[source.kind]
        return self.code.emit(target, f"{name} {self} to {target}")

    def bitcast(self, element: Type) -> Value:
        return self.reinterpret(element.times(self.type.lanes))

    def reinterpret(self, kind: Type) -> Value:
        return self.code.emit(kind, f"bitcast {self} to {kind}")

    def spread(self, lanes: int) -> Value:
        if self.type.lanes == lanes:
            return self
        assert self.type.lanes == 1, f"cannot spread {self.type} over {lanes} lanes"
        kind = self.type.times(lanes)
        first = self.code.emit(kind, f"insertelement {kind} poison, {self}, i32 0")
        return first.shuffle([0] * lanes)

    def shuffle(self, indices: Iterable[int], other: Value | None = None) -> Value:
        """Pick lanes; those of `other` are numbered after this value's."""
        picks = [f"i32 {index}" for index in indices]
        mask = f"<{len(picks)} x i32> <{', '.join(picks)}>"
        second = f"{self.type} poison" if other is None else other
        return self.code.emit(
            self.type.times(len(picks)), f"shufflevector {self}, {second}, {mask}"
        )

    def parts(self, lanes: int) -> list[Value]:
        return [self.shuffle(range(at, at + lanes)) for at in range(0, self.type.lanes, lanes)]

    @staticmethod
    def join(parts: Sequence[Value]) -> Value:
        if len(parts) == 1:
            return parts[0]
        low, high = Value.join(parts[: len(parts) // 2]), Value.join(parts[len(parts) // 2 :])
        return low.shuffle(range(2 * low.type.lanes), high)

    def fold(self, combine: Callable[[Value, Value], Value]) -> Value:
        """Combine the lanes pairwise into one scalar."""
        if self.type.lanes > 2:
            return combine(*self.parts(self.type.lanes // 2)).fold(combine)
        element = self.type.times(1)
        return combine(
            *(self.code.emit(element, f"extractelement {self}, i32 {i}") for i in (0, 1))
        )
