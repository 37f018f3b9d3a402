"""The kernel language: memory, variables and control flow, emitted as the text of LLVM IR.

Python runs once, while the kernel is built. ``for i in k.loop(...)`` runs its body once and emits
a loop; a plain ``for`` unrolls.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ttnn_ops.device.cpu.value import BIT, I32, I64, PTR, Type, Value

Index = Value | int


@dataclass(frozen=True)
class Pointer:
    """The address of elements of one type. Lanes that a mask leaves out are never written.

    Under a `Tail` they may be read, for which every buffer has a vector to spare.
    """

    address: Value
    element: Type

    def __add__(self, index: Index) -> Pointer:
        code = self.address.code
        text = f"getelementptr {self.element}, {self.address}, {code.index(index)}"
        return Pointer(code.emit(PTR, text), self.element)

    def __getitem__(self, index: Index) -> Value:
        return self.load(index)

    def __setitem__(self, index: Index, value: Value | float) -> None:
        self.store(index, self.address.code.coerce(value, self.element))

    def load(self, index: Index, lanes: int = 1, mask: Value | None = None) -> Value:
        """Read consecutive elements, with 0 in masked lanes."""
        code, kind, address = self.address.code, self.element.times(lanes), (self + index).address
        if mask is None:
            return code.emit(kind, f"load {kind}, {address}, align 1")
        if isinstance(mask, Tail) and not code.has_masks and kind.bits * lanes <= 512:
            return code.where(mask, self.load(index, lanes), 0)
        name = f"llvm.masked.load.{kind.suffix}.p0"
        return code.call(name, kind, address, code.constant(1, I32), mask, code.constant(0, kind))

    def store(self, index: Index, value: Value, mask: Value | None = None) -> None:
        code, address = self.address.code, (self + index).address
        assert value.type.bits == self.element.bits, f"cannot store {value.type} as {self.element}"
        if mask is None:
            code.statement(f"store {value}, {address}, align 1")
        elif isinstance(mask, Tail) and not code.has_masks:
            held = code.local(self.element, value.type.lanes)
            held.store(0, value)
            size, volatile = mask.count * (self.element.bits // 8), code.constant(0, BIT)
            code.call_void("llvm.memcpy.p0.p0.i64", address, held.address, size, volatile)
        else:
            name = f"llvm.masked.store.{value.type.suffix}.p0"
            code.call_void(name, value, address, code.constant(1, I32), mask)

    def stream(self, index: Index, value: Value) -> None:
        """Store past the caches, at an address aligned to the value's size or to 64 bytes."""
        alignment = min(64, value.type.bits * value.type.lanes // 8)
        text = (
            f"store {value}, {(self + index).address}, align {alignment}, !nontemporal !{{i32 1}}"
        )
        self.address.code.statement(text)

    def prefetch(self, index: Index) -> None:
        """Ask for an element's cache line in L2. Any address is safe."""
        code = self.address.code
        flags = (code.constant(flag, I32) for flag in (0, 2, 1))
        code.call_void("llvm.prefetch.p0", (self + index).address, *flags)


class Tail(Value):
    """A mask of the first `count` lanes, where that is at least one."""

    __slots__ = ("count",)
    count: Value


class Variable:
    """A value that a loop or a branch changes. LLVM keeps it in a register."""

    def __init__(self, code: Code, initial: Value) -> None:
        self._type = initial.type
        self._cell = code.local(initial.type.times(1), initial.type.lanes)
        self.value = initial

    @property
    def value(self) -> Value:
        return self._cell.load(0, self._type.lanes)

    @value.setter
    def value(self, value: Value) -> None:
        self._cell.store(0, value.code.coerce(value, self._type))


class Code:
    """One function under construction."""

    #: Whether the machine masks loads and stores of any element size, at no cost.
    has_masks = False

    def __init__(self, name: str, parameters: Sequence[Type], result: Type | None = None) -> None:
        self.arguments = [Value(self, kind, f"%a{index}") for index, kind in enumerate(parameters)]
        self._header = f"define {result or 'void'} @{name}({', '.join(map(str, self.arguments))})"
        self._ending = "ret void" if result is None else "unreachable"
        self._entry: list[str] = []
        self._lines: list[str] = []
        self.name = name
        #: By name, the lines that declare what the function refers to.
        self.declarations: dict[str, str] = {}
        self._count = 0

    def text(self) -> str:
        return module_text(self)

    @property
    def definition(self) -> list[str]:
        return [f"{self._header} nounwind {{", *self._entry, *self._lines, self._ending, "}", ""]

    def _fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def emit(self, kind: Type, instruction: str) -> Value:
        name = self._fresh("%v")
        self._lines.append(f"{name} = {instruction}")
        return Value(self, kind, name)

    def statement(self, instruction: str) -> None:
        self._lines.append(instruction)

    @contextmanager
    def at_entry(self) -> Iterator[None]:
        """Emit at the top of the function, where values are visible everywhere."""
        self._lines, self._entry = self._entry, self._lines
        yield
        self._lines, self._entry = self._entry, self._lines

    def constant(self, number: float, kind: Type) -> Value:
        if kind.kind == "float":
            if kind.bits == 32:
                (number,) = struct.unpack("f", struct.pack("f", number))
            text = "0x" + struct.pack(">d", number).hex()
        else:
            assert number == int(number), f"{number} is not an integer"
            half = 1 << (kind.bits - 1)
            text = str((int(number) + half) % (2 * half) - half)
        return Value(self, kind, text if kind.lanes == 1 else f"splat ({kind.times(1)} {text})")

    def coerce(self, value: Value | float, kind: Type) -> Value:
        if not isinstance(value, Value):
            return self.constant(value, kind)
        assert value.type[:2] == kind[:2], f"{value.type!r} meets {kind!r}; convert one with `to`"
        return value.spread(kind.lanes)

    def index(self, value: Index) -> Value:
        return self.coerce(value, I64)

    def unify(self, *values: Value | float, lanes: int = 1) -> list[Value]:
        known = [value.type for value in values if isinstance(value, Value)]
        kind = known[0].times(max(lanes, *(each.lanes for each in known)))
        return [self.coerce(value, kind) for value in values]

    def _callee(self, function: str | Value, result: Type | str, arguments: Sequence[Value]) -> str:
        if isinstance(function, str):
            kinds = ", ".join(str(argument.type) for argument in arguments)
            self.declarations[function] = f"declare {result} @{function}({kinds})"
        name = f"@{function}" if isinstance(function, str) else function.name
        return f"call {result} {name}({', '.join(map(str, arguments))})"

    def call(self, function: str | Value, result: Type, *arguments: Value) -> Value:
        return self.emit(result, self._callee(function, result, arguments))

    def call_void(self, function: str | Value, *arguments: Value) -> None:
        self.statement(self._callee(function, "void", arguments))

    def intrinsic(self, name: str, *values: Value | float) -> Value:
        """Call an LLVM intrinsic whose arguments and result share one type."""
        arguments = self.unify(*values)
        return self.call(f"llvm.{name}.{arguments[0].type.suffix}", arguments[0].type, *arguments)

    def fma(self, a: Value | float, b: Value | float, c: Value | float) -> Value:
        """Return ``a * b + c``, rounded once where the machine can."""
        return self.intrinsic("fmuladd", a, b, c)

    def where(self, condition: Value, chosen: Value | float, other: Value | float) -> Value:
        a, b = self.unify(chosen, other, lanes=condition.type.lanes)
        return self.emit(a.type, f"select {condition}, {a}, {b}")

    def at_least(self, x: Value, low: Value | float) -> Value:
        return self.where(x < low, low, x)

    def at_most(self, x: Value, high: Value | float) -> Value:
        return self.where(x > high, high, x)

    def pointer(self, address: Value, element: Type) -> Pointer:
        if address.type != PTR:
            address = self.emit(PTR, f"inttoptr {address} to ptr")
        return Pointer(address, element)

    def local(self, element: Type, count: int) -> Pointer:
        """Reserve uninitialised elements on the thread's stack."""
        with self.at_entry():
            return Pointer(self.emit(PTR, f"alloca [{count} x {element}], align 64"), element)

    def variable(self, initial: Value) -> Variable:
        return Variable(self, initial)

    def leave(self, result: Value | None = None) -> None:
        self.statement("ret void" if result is None else f"ret {result}")
        self.statement(f"{self._fresh('dead')}:")

    def either(self, condition: Value) -> Iterator[bool]:
        """Emit the body twice: with ``True`` where the condition holds, and with ``False``."""
        taken, other, end = self._fresh("then"), self._fresh("else"), self._fresh("end")
        self._lines += [f"br {condition}, label %{taken}, label %{other}", f"{taken}:"]
        yield True
        self._lines += [f"br label %{end}", f"{other}:"]
        yield False
        self._lines += [f"br label %{end}", f"{end}:"]

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        for holds in self.either(condition):
            if holds:
                yield

    def loop(self, start: Index, stop: Index, step: Index = 1) -> Iterator[Value]:
        counter, test = self.variable(self.index(start)), self._fresh("loop")
        self._lines += [f"br label %{test}", f"{test}:"]
        position = counter.value
        with self.when(position < stop):
            yield position
            counter.value = position + step
            self._lines += [f"br label %{test}", f"{self._fresh('dead')}:"]

    def any_lane(self, condition: Value) -> Value:
        lanes = condition.type.lanes
        return condition if lanes == 1 else condition.reinterpret(Type("uint", lanes)).differs(0)

    @contextmanager
    def while_any(self, condition: Callable[[], Value]) -> Iterator[None]:
        """Repeat the body for as long as a condition holds in some lane."""
        test = self._fresh("loop")
        self._lines += [f"br label %{test}", f"{test}:"]
        with self.when(self.any_lane(condition())):
            yield
            self._lines += [f"br label %{test}", f"{self._fresh('dead')}:"]

    def first_lanes(self, count: Value, lanes: int) -> Value:
        """Return a mask of the lanes below `count`, which may be negative or above `lanes`."""
        numbers = ", ".join(f"i32 {lane}" for lane in range(lanes))
        bounded = self.at_most(self.at_least(count, 0), lanes).to(I32)
        return Value(self, I32.times(lanes), f"<{numbers}>") < bounded

    def tail(self, count: Value, lanes: int) -> Tail:
        """Return a mask of the lanes below `count`, which is from 1 to `lanes`."""
        mask = self.first_lanes(count, lanes)
        tail = Tail(self, mask.type, mask.name)
        tail.count = count
        return tail

    def vectors(
        self, start: Index, stop: Index, lanes: int
    ) -> Iterator[tuple[Value, Value | None]]:
        """Cover a range with vectors: a loop with no mask, then a masked tail."""
        if lanes == 1:
            yield from ((position, None) for position in self.loop(start, stop))
            return
        tail = self.index(stop) - ((self.index(stop) - start) & (lanes - 1))
        for position in self.loop(start, tail, lanes):
            yield position, None
        with self.when(tail < stop):
            yield tail, self.tail(stop - tail, lanes)


def module_text(*functions: Code) -> str:
    """Return the IR of some functions, which may call each other."""
    declared = {name: line for each in functions for name, line in each.declarations.items()}
    for each in functions:
        declared.pop(each.name, None)
    return "\n".join(
        [*declared.values(), *(line for each in functions for line in each.definition)]
    )
