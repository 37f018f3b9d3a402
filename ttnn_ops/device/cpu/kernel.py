"""Kernels: functions in the kernel language, with parameters that a launch gives by name."""

import functools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, cast

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu import compiler
from ttnn_ops.device.cpu.array import STORAGE, Array
from ttnn_ops.device.cpu.code import Code, Pointer
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.cpu.value import F64, I64, PTR, Type, Value

P = ParamSpec("P")

# A frame has two words for each operand, after these two: a zero, and the program's status.
ZERO_WORD, STATUS_WORD, FIRST_OPERAND_WORD = 0, 1, 2


class KernelCode(Code):
    """A kernel under construction: ``void kernel(frame, parameters, first_task, end_task)``.

    A parameter is two words, a frame position and an addend. That covers an address within a
    buffer, a run-time scalar and a constant alike.
    """

    def __init__(self, target: Target) -> None:
        super().__init__("kernel", [PTR, PTR, I64, I64])
        self.target, self.has_masks = target, target.has_masks
        #: Two registers' worth, so that a bfloat16 vector fills one and work overlaps.
        self.lanes = 2 * target.lanes
        self.parameters: dict[str, str] = {}
        self._frame, self._record = (Pointer(each, I64) for each in self.arguments[:2])

    def _parameter(self, name: str, kind: str) -> Value:
        self.parameters.setdefault(name, kind)
        position = 2 * list(self.parameters).index(name)
        with self.at_entry():
            return self._frame[self._record[position]] + self._record[position + 1]

    def size(self, name: str) -> Value:
        return self._parameter(name, "int")

    def scalar(self, name: str, kind: Type) -> Value:
        if kind.kind != "float":
            return self.size(name).to(kind)
        return self._parameter(name, "float").bitcast(F64).to(kind)

    def buffer(self, name: str, element: Type) -> Pointer:
        return self.pointer(self._parameter(name, "buffer"), element)

    def array(self, name: str, dtype: DataType) -> Array:
        return Array(self.buffer(name, STORAGE[dtype]), dtype, self.target)

    def table(self, name: str) -> Pointer:
        """Declare a list of integers."""
        return self._record + self._parameter(name, "table")

    def tasks(self) -> Iterator[Value]:
        """Loop over this thread's share of the launch's tasks."""
        return self.loop(*self.arguments[2:])

    def offsets(self, name: str, position: Value, count: int) -> list[Value]:
        """Turn a flat position into `count` offsets, by a table that `offset_table` made."""
        table, rest = self.table(name), self.variable(position)
        totals = [self.variable(self.index(0)) for _ in range(count)]
        for row in self.loop(1, table[0], count + 1):
            remaining, size = rest.value, table[row]
            rest.value = self.index(0)
            with self.when(remaining >= size):
                rest.value = remaining // size
            for column, total in enumerate(totals, 1):
                total.value += (remaining - rest.value * size) * table[row + column]
        return [total.value for total in totals]

    def block(self, number: Value, size: Value | int, total: Value) -> tuple[Value, Value]:
        """Return the start and end of one block of a range."""
        start = number * size
        return start, self.at_most(start + size, total)

    def fail(self, status: Value) -> None:
        """Stop the program with a non-zero status."""
        self._frame[STATUS_WORD] = status
        self.leave()


def offset_table(sizes: list[int], strides: list[list[int]]) -> list[int]:
    rows = [word for row in reversed(list(zip(sizes, *strides, strict=True))) for word in row]
    return [len(rows) + 1, *rows]


@dataclass(frozen=True)
class Compiled:
    address: int
    parameters: dict[str, str]


@dataclass(frozen=True)
class Kernel:
    """A definition with the dtypes and patterns that it is built for, but never with sizes."""

    definition: Callable[..., None]
    statics: tuple[Hashable, ...]

    def trace(self, target: Target) -> KernelCode:
        code = KernelCode(target)
        self.definition(code, *self.statics)
        return code


@functools.cache
def compile_kernel(kernel: Kernel, target: Target) -> Compiled:
    code = kernel.trace(target)
    return Compiled(compiler.load(code.text(), "kernel", target), code.parameters)


def kernel(definition: Callable[Concatenate[KernelCode, P], None]) -> Callable[P, Kernel]:
    """Declare a kernel. Calling it with its static arguments names one variant."""

    def variant(*statics: Any) -> Kernel:
        return Kernel(definition, statics)

    return cast(Callable[P, Kernel], variant)
