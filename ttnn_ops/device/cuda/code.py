"""The body of a Triton function under construction. Every tile has two dimensions."""

import math
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import numpy

from ttnn_ops.device.cuda.value import BF16, BIT, F32, F64, I32, I64, U16, U32, Term, Value


class Variable:
    """A value that loops and branches may replace. It keeps its first type and shape."""

    def __init__(self, code: "Code", initial: Value) -> None:
        self._code, self._kind, self._shape = code, initial.kind, initial.shape
        self.name = code.emit(initial.kind, initial.shape, initial.name, pure=False).name

    @property
    def value(self) -> Term:
        return self._code.emit(self._kind, self._shape, self.name, pure=False)

    @value.setter
    def value(self, new: Value) -> None:
        assert new.kind == self._kind, f"a variable of {self._kind} cannot take {new.kind}"
        self._code.statement(f"{self.name} = {new.spread(self._shape)}")


class Code:
    def __init__(self, interpreted: bool) -> None:
        #: Whether Triton's interpreter will run it, which has no arithmetic in bfloat16.
        self.interpreted = interpreted
        self.lines: list[str] = []
        # For each open block, the expressions that already have a name.
        self._scopes: list[dict[str, Value]] = [{}]

    def statement(self, text: str) -> None:
        self.lines.append("    " * len(self._scopes) + text)

    def emit(self, kind: str, shape: tuple[int, ...], text: str, pure: bool = True) -> Value:
        for scope in self._scopes if pure else ():
            if text in scope:
                return scope[text]
        value = Value(self, kind, shape, f"v{len(self.lines)}")
        self.statement(f"{value} = {text}")
        if pure:
            self._scopes[-1][text] = value
        return value

    def apply(self, kind: str, template: str, *operands: Value) -> Value:
        """Emit an elementwise expression."""
        return self.emit(kind, common_shape(*operands), template.format(*operands))

    def constant(self, number: float, kind: str) -> Value:
        if "float" not in kind:
            return self.emit(kind, (), f"tl.full((), {int(number)}, tl.{kind})")
        if kind == F32:
            with numpy.errstate(over="ignore"):
                number = float(numpy.float32(number))
        if math.isfinite(number) and str(number) != "-0.0":
            return self.emit(kind, (), f"tl.full((), {float(number)!r}, tl.{kind})")
        (bits,) = struct.unpack("q", struct.pack("d", number))
        return self.constant(bits, I64).bitcast(F64).to(kind)

    def full(self, shape: tuple[int, ...], number: float, kind: str) -> Value:
        return self.constant(number, kind).spread(shape)

    def index(self, term: Term) -> Term:
        return term.to(I64) if isinstance(term, Value) else self.constant(term, I64)

    def unify(self, *terms: Term) -> list[Value]:
        kinds = {term.kind for term in terms if isinstance(term, Value)}
        assert len(kinds) == 1, f"operands must have one type; got {kinds}"
        kind = kinds.pop()
        return [term if isinstance(term, Value) else self.constant(term, kind) for term in terms]

    def rows(self, count: int) -> Term:
        """Return the row numbers of a tile, with shape ``(count, 1)``."""
        return self.emit(I64, (count, 1), f"tl.arange(0, {count}).to(tl.int64)[:, None]")

    def columns(self, count: int) -> Term:
        return self.emit(I64, (1, count), f"tl.arange(0, {count}).to(tl.int64)[None, :]")

    def where(self, condition: Value, chosen: Term, other: Term) -> Term:
        chosen, other = self.unify(chosen, other)
        shape = common_shape(condition, chosen, other)
        operands = (each.spread(shape) for each in (condition, chosen, other))
        return self.apply(chosen.kind, "tl.where({}, {}, {})", *operands)

    def at_least(self, x: Term, low: Term) -> Term:
        return self.where(x < low, low, x)

    def at_most(self, x: Term, high: Term) -> Term:
        return self.where(x > high, high, x)

    def fma(self, *terms: Term) -> Term:
        operands = self.unify(*terms)
        if self.interpreted and operands[0].kind == F32:
            # In Triton 3.6 the interpreter rounds the product.
            a, b, c = (each.to(F64) for each in operands)
            return (a * b + c).to(F32)
        spread = [each.spread(common_shape(*operands)) for each in operands]
        return self.apply(operands[0].kind, "tl.fma({}, {}, {})", *spread)

    def sqrt(self, x: Value) -> Term:
        return self.apply(x.kind, "tl.sqrt_rn({})" if x.kind == F32 else "tl.sqrt({})", x)

    def reduce(self, how: Literal["sum", "max", "min"], x: Value, axis: int = 1) -> Term:
        """Combine along an axis, which keeps size 1. The extremes may pass over NaN."""
        if not x.shape or x.shape[axis] == 1:
            return x
        shape = (1, x.shape[1]) if axis == 0 else (x.shape[0], 1)
        return self.emit(x.kind, shape, f"tl.{how}({x}, {axis}, keep_dims=True)")

    def reduce_all(self, how: Literal["max", "min"], x: Value) -> Term:
        return self.emit(x.kind, (), f"tl.{how}(tl.{how}({x}, 1), 0)") if x.shape else x

    def anywhere(self, condition: Value) -> Term:
        return self.reduce_all("max", condition.to(I32)).differs(0)

    def scan(self, how: Literal["sum", "prod"], x: Value) -> Term:
        """Return the running results along each row."""
        return self.apply(x.kind, f"tl.cum{how}({{}}, 1)", x)

    def widen(self, x: Value) -> Term:
        """Convert bfloat16 or float32 to float32."""
        if x.kind == BF16 and self.interpreted:
            return (x.bitcast(U16).to(U32) << 16).bitcast(F32)
        return x.to(F32)

    def to_bfloat16(self, x: Value, exact: bool = False) -> Value:
        """Round to nearest even. Only if `exact` is a NaN sure to get TTNN's bits."""
        x = x.to(F32)
        if not exact and not self.interpreted:
            return x.to(BF16)
        bits = x.bitcast(U32)
        rounded = self.where(x.is_nan(), 0x7FC0, (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16)
        return Value.bitcast(rounded.to(U16), BF16)

    def dot(self, a: Value, b: Value, total: Value | None = None) -> Term:
        """Multiply tiles into float32: on tensor cores if both are bfloat16, and never in TF32."""
        shape = (a.shape[0], b.shape[1])
        total = self.full(shape, 0, F32) if total is None else total
        if a.kind == b.kind == BF16 and not self.interpreted:
            return self.emit(F32, shape, f"tl.dot({a}, {b}, {total})")
        operands = f"{self.widen(a)}, {self.widen(b)}, {total}"
        return self.emit(F32, shape, f"tl.dot({operands}, input_precision='ieee')")

    def variable(self, initial: Value) -> Variable:
        return Variable(self, initial)

    @contextmanager
    def _block(self, header: str) -> Iterator[None]:
        self.statement(header)
        self._scopes.append({})
        yield
        self._scopes.pop()

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        assert condition.kind == BIT and not condition.shape
        with self._block(f"if {condition}:"):
            yield

    @contextmanager
    def while_any(self, condition: Callable[[], Value]) -> Iterator[None]:
        going = self.variable(self.anywhere(condition()))
        with self._block(f"while {going.name}:"):
            yield
            going.value = self.anywhere(condition())

    def loop(self, start: Term, end: Term, step: int = 1) -> Iterator[Term]:
        start, end = self.index(start), self.index(end)
        if self.interpreted:
            # In Triton 3.6 the interpreter's `range` fails with current versions of numpy.
            counter = self.variable(start)
            with self.while_any(lambda: counter.value < end):
                yield counter.value
                counter.value += step
        else:
            position = Value(self, I64, (), f"v{len(self.lines)}")
            with self._block(f"for {position} in range({start}, {end}, {step}):"):
                yield position


def common_shape(*values: Value) -> tuple[int, ...]:
    shapes = [value.shape for value in values if value.shape]
    return tuple(map(max, zip(*shapes, strict=True)))
