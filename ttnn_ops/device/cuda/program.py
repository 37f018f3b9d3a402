"""A CUDA program: launch records, constant tables, and the checks that can fail it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.device.cuda import blocks, pointwise
from ttnn_ops.device.cuda.array import working_type
from ttnn_ops.device.cuda.kernel import Kernel, KernelCode, Launch
from ttnn_ops.device.program import Program
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression
from ttnn_ops.registry.plan import Decline

CUDA = "cuda"
#: What a check's status word holds unless a kernel has lowered it to the place of a bad index.
PASSED = 2**62
_MOST_TASKS = 2**31 - 1

#: Makes the error for the first bad place that a check found, given the program's operands.
Explain = Callable[[int, list[Any]], Exception]


class CudaProgram(Program):
    def __init__(
        self, operand_count: int, outputs: Sequence[TensorSpec], interpreted: bool
    ) -> None:
        super().__init__(operand_count, outputs)
        self._interpreted = interpreted
        self.launches: list[Launch] = []
        #: By slot, the integers that a buffer holds in every run.
        self.tables: dict[int, Sequence[int]] = {}
        #: By the slot of its status word, each check that kernels make.
        self.checks: dict[int, Explain] = {}
        #: Checks of numbers that the host knows. They take the operands, and raise.
        self.preconditions: list[Callable[[list[Any]], None]] = []

    @contextmanager
    def kernel(self, name: str, warps: int = 4, stages: int = 1) -> Iterator[KernelCode]:
        """Add a launch of the code that the ``with`` block emits."""
        k = KernelCode(self._interpreted)
        yield k
        if k.tasks > _MOST_TASKS:
            raise Decline(f"it needs {k.tasks:,} thread blocks, and CUDA allows {_MOST_TASKS:,}")
        if k.tasks:
            kernel = Kernel(name, tuple(k.parameters), "\n".join(k.lines), warps, stages)
            self.launches.append(Launch(kernel, k.tasks, k.arguments))

    def map_views(self, target: View, expression: Expression) -> None:
        with self.kernel("pointwise") as k:
            pointwise.map_views(k, target, expression)

    def pack(self, target: View, source: View) -> None:
        with self.kernel("pack") as k:
            blocks.pack(k, target, source)

    def unpack(self, target: View, source: View) -> None:
        with self.kernel("unpack") as k:
            blocks.unpack(k, target, source)

    def constant(self, value: float, dtype: DataType) -> View:
        target = self.scratch((), dtype)
        self.fill(target, value)
        return target

    def fill(self, target: View, value: float) -> None:
        with self.kernel("fill") as k:
            pointwise.set_all(k, target, value, working_type(target.dtype))

    def table(self, numbers: Sequence[int]) -> View:
        view = self.scratch([len(numbers)], DataType.INT64)
        self.tables[view.slot] = numbers
        return view

    def check(self, explain: Explain) -> View:
        """Return a status word. The program fails if a kernel lowers it."""
        status = self.constant(PASSED, DataType.INT64)
        self.checks[status.slot] = explain
        return status


def lower(
    kernel: Callable[[Any, Any], None], plan: Any, count: int, interpreted: bool = False
) -> CudaProgram:
    """Build a program, which needs neither Triton nor a GPU."""
    program = CudaProgram(count, plan.outputs, interpreted)
    if any(spec.volume for spec in plan.outputs):
        kernel(plan, program)
        program.finish()
    return program
