"""Fills and ranges: kernels that write without reading."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.kernel import Kernel, KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import lane_numbers
from ttnn_ops.device.cpu.value import F64, I32, I64, Type
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import creation as ops
from ttnn_ops.registry.plan import Plan, Scalar, ScalarOperand

_LARGE = 1 << 22


@kernel
def _fill(k: KernelCode, dtype: DataType, kind: Type) -> None:
    target = k.array("target", dtype)
    stored = target.rounded(k.scalar("value", kind).spread(k.lanes), exact=True)
    for task in k.tasks():
        for at, mask in k.vectors(*k.block(task, TASK_ELEMENTS, k.size("count")), k.lanes):
            target.raw.store(at, stored, mask)


@kernel
def _count(k: KernelCode, dtype: DataType, kind: Type) -> None:
    target, start, step = k.array("target", dtype), k.scalar("start", kind), k.scalar("step", kind)
    first = lane_numbers(k, kind, k.lanes) * step + start
    for task in k.tasks():
        for at, mask in k.vectors(*k.block(task, TASK_ELEMENTS, k.size("count")), k.lanes):
            target.store(at, first + at.to(kind) * step, mask)


def _cover(program: CpuProgram, writer: Kernel, target: View, **arguments: float) -> None:
    count = target.volume
    tasks = blocks_of(count, TASK_ELEMENTS)
    program.launch(writer, tasks, count, target=target, count=count, **arguments)


@ops.zeros.kernel(CPU)
@ops.ones.kernel(CPU)
@ops.empty.kernel(CPU)
@ops.full.kernel(CPU)
@ops.zeros_like.kernel(CPU)
@ops.ones_like.kernel(CPU)
@ops.empty_like.kernel(CPU)
@ops.full_like.kernel(CPU)
def fill(plan: Plan[Scalar], program: CpuProgram) -> None:
    value: object = plan.attributes
    target = program.write()
    dtype = target.dtype
    whole = not isinstance(value, ScalarOperand) or value.whole
    kind = I64 if whole and not dtype.is_float else F64
    # A large target is a copy of one element, since copies write past the caches.
    filled = target if target.volume < _LARGE else program.scratch((), dtype)
    _cover(program, _fill(dtype, kind), filled, value=plan.attributes)
    if filled is not target:
        program.copy(target, filled)


@ops.arange.kernel(CPU)
def arange(plan: Plan[ops.Range], program: CpuProgram) -> None:
    (start, step), target = plan.attributes, program.write()
    # Few machines convert 64-bit integers to floats in vectors.
    kind = I32 if abs(start) + abs(step) * target.volume < 2**31 else I64
    _cover(program, _count(target.dtype, kind), target, start=start, step=step)
