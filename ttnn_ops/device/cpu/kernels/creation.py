"""Fills and ranges: kernels that write without reading."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.kernel import Kernel, KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import F64, I64, Type, Value
from ttnn_ops.registry.ops import creation as ops
from ttnn_ops.registry.plan import Plan, Scalar, ScalarOperand


@kernel
def _fill(k: KernelCode, dtype: DataType, kind: Type) -> None:
    target = k.array("target", dtype)
    stored = target.rounded(k.scalar("value", kind).spread(k.lanes), exact=True)
    for task in k.tasks():
        for at, mask in k.vectors(*k.block(task, TASK_ELEMENTS, k.size("count")), k.lanes):
            target.raw.store(at, stored, mask)


@kernel
def _count(k: KernelCode, dtype: DataType) -> None:
    target, start, step = k.array("target", dtype), k.size("start"), k.size("step")
    lane_numbers = ", ".join(f"i64 {lane}" for lane in range(k.lanes))
    first = Value(k, I64.times(k.lanes), f"<{lane_numbers}>") * step + start
    for task in k.tasks():
        for at, mask in k.vectors(*k.block(task, TASK_ELEMENTS, k.size("count")), k.lanes):
            target.store(at, first + at * step, mask)


def _cover(program: CpuProgram, writer: Kernel, **arguments: float) -> None:
    target = program.write()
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
    dtype = program.write().dtype
    whole = not isinstance(value, ScalarOperand) or value.whole
    kind = I64 if whole and not dtype.is_float else F64
    _cover(program, _fill(dtype, kind), value=plan.attributes)


@ops.arange.kernel(CPU)
def arange(plan: Plan[ops.Range], program: CpuProgram) -> None:
    _cover(program, _count(program.write().dtype), **plan.attributes._asdict())
