"""Kernels: code with parameters, built together with the launch that supplies them.

Sizes are parameters, so source text depends only on dtypes, tile shapes, and whether a size is 0,
1 or a multiple of 16. Compiled code is keyed by that text.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ttnn_ops.device.cuda.array import Array, storage_type
from ttnn_ops.device.cuda.code import Code
from ttnn_ops.device.cuda.value import F64, I64, Term, Value
from ttnn_ops.device.view import View, coalesce

#: Triton makes wide loads and stores where addresses and sizes are multiples of this.
ALIGNMENT = 16


class Parameter(NamedTuple):
    kind: str
    is_pointer: bool = False
    aligned: bool = False
    #: Whether the argument is not the pointer itself, but the address of a word that holds it.
    indirect: bool = False

    @property
    def passed(self) -> "Parameter":
        """What the launch supplies."""
        return Parameter(I64, is_pointer=True) if self.indirect else self


class Kernel(NamedTuple):
    name: str
    #: They are called ``a0``, ``a1`` and so on.
    parameters: tuple[Parameter, ...]
    body: str
    warps: int
    #: The depth to which loads in a loop are pipelined.
    stages: int

    @property
    def text(self) -> str:
        """The function's statements."""
        lines = []
        for index, each in enumerate(self.parameters):
            pointer = f"tl.load(a{index}).to(tl.pointer_type(tl.{each.kind}))"
            if each.indirect:
                hinted = f"tl.multiple_of({pointer}, {ALIGNMENT})" if each.aligned else pointer
                lines.append(f"    a{index} = {hinted}")
        return "\n".join([*lines, self.body])


class Launch(NamedTuple):
    kernel: Kernel
    tasks: int
    #: For each parameter: a view, a number or a run-time scalar.
    arguments: list[Any]


class KernelCode(Code):
    def __init__(self, interpreted: bool) -> None:
        super().__init__(interpreted)
        self.parameters: list[Parameter] = []
        self.arguments: list[Any] = []
        #: How many instances of the kernel run.
        self.tasks = 1
        #: The interpreter's time goes by tasks and not by elements, so it gets taller tiles.
        self.tile_elements = 16384 if interpreted else 1024
        self._rest = self.emit(I64, (), "tl.program_id(0).to(tl.int64)")

    def _parameter(self, parameter: Parameter, argument: Any) -> Value:
        self.parameters.append(parameter)
        self.arguments.append(argument)
        return Value(self, parameter.kind, (), f"a{len(self.arguments) - 1}")

    def size(self, number: int) -> Term:
        if number in (0, 1):
            return int(number)
        return self._parameter(Parameter(I64, aligned=number % ALIGNMENT == 0), number)

    def scalar(self, number: Any, kind: str) -> Term:
        """Declare a number, which may be a run-time scalar."""
        return self._parameter(Parameter(F64 if "float" in kind else I64), number).to(kind)

    def array(self, view: View) -> Array:
        aligned = byte_offset(view) % ALIGNMENT == 0
        parameter = Parameter(storage_type(view.dtype), True, aligned)
        return Array(self._parameter(parameter, view), view.dtype)

    def streaming_tile(self, columns: int) -> tuple[int, int]:
        """Return the height and width of a tile for a kernel that touches each element once."""
        width = fitting(columns, (4, 32, 256, 1024))
        return self.tile_elements // width, width

    def split(self, count: int) -> Term:
        """Multiply the tasks by a count, and return this one's number within it.

        Neighbouring tasks differ in the first split.
        """
        self.tasks *= count
        size = self.size(count)
        number, self._rest = self._rest % size, self._rest // size
        return number

    def split_rows(self, total: int, height: int) -> tuple[Term, Term]:
        """Give each task some rows, and return their numbers and which of them exist."""
        rows = self.split(blocks_of(total, height)) * height + self.rows(height)
        return rows, rows < self.size(total)

    def split_columns(self, total: int, width: int) -> tuple[Term, Term]:
        columns = self.split(blocks_of(total, width)) * width + self.columns(width)
        return columns, columns < self.size(total)

    def unravel(self, position: Term, shape: Sequence[int]) -> list[Term]:
        """Turn a flat position into one index for each dimension."""
        indices = []
        for size in map(self.size, reversed(shape[1:])):
            indices.append(position % size)
            position = position // size
        return [position, *reversed(indices)] if shape else []

    def offset(self, indices: Sequence[Term], strides: Sequence[int]) -> Term:
        terms = (at * self.size(step) for at, step in zip(indices, strides, strict=True) if step)
        return sum(terms, 0)

    def offsets(
        self, position: Term, shape: Sequence[int], strides: Sequence[Sequence[int]]
    ) -> list[Term]:
        """Turn a flat position in a shape into an offset for each set of strides."""
        sizes, merged = coalesce(shape, strides)
        indices = self.unravel(position, sizes)
        return [self.offset(indices, steps) for steps in merged]


def byte_offset(view: View) -> int:
    return view.offset * view.dtype.bits // 8


def blocks_of(total: int, size: int) -> int:
    return -(-total // size)


def fitting(size: int, choices: Sequence[int]) -> int:
    """Return the first choice that holds a size, or else the last. Few choices, few kernels."""
    return next((choice for choice in choices if choice >= size), choices[-1])
