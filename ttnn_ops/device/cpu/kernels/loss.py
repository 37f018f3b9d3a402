"""Losses. Their sums run in float64, where no square overflows."""

from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import row_sums
from ttnn_ops.device.cpu.value import F64, Value
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import loss as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _partial_sums(k: KernelCode, dtypes: tuple[DataType, ...], squares: bool) -> None:
    reference, prediction = map(k.array, ("reference", "prediction"), dtypes)

    def losses(at: Value, mask: Value | None) -> list[Value]:
        difference = reference.load(at, k.lanes, mask) - prediction.load(at, k.lanes, mask)
        size = abs(difference).to(F64)
        return [size * size if squares else size]

    for task in k.tasks():
        block = k.block(task, TASK_ELEMENTS, k.size("length"))
        (k.buffer("sums", F64)[task],) = row_sums(k, *block, F64.times(k.lanes), 1, losses)


@kernel
def _total(k: KernelCode, dtype: DataType) -> None:
    total = k.variable(k.constant(0, F64))
    for at in k.loop(0, k.size("count")):
        total.value += k.buffer("sums", F64)[at]
    k.array("target", dtype).store(0, total.value / k.size("divisor").to(F64))


def loss(plan: Plan[ops.Loss], program: CpuProgram, squares: bool) -> None:
    difference, shape, reduction = plan.attributes
    target = program.write()
    if reduction is ops.LossReductionMode.NONE:
        program.pointwise(target, Apply("square" if squares else "absolute", (difference,)))
        return
    assert isinstance(difference, Apply)
    reference, prediction = (
        program.dense(program.read(each).expand(shape)) for each in difference.arguments
    )
    length = reference.volume
    count = blocks_of(length, TASK_ELEMENTS)
    # No dtype is float64, so one of the same size reserves the bytes.
    sums = program.scratch([count], DataType.INT64)
    program.launch(
        _partial_sums((reference.dtype, prediction.dtype), squares),
        tasks=count,
        work=2 * length,
        reference=reference,
        prediction=prediction,
        sums=sums,
        length=length,
    )
    divisor = length if reduction is ops.LossReductionMode.MEAN else 1
    program.launch(
        _total(target.dtype), 1, count, sums=sums, target=target, count=count, divisor=divisor
    )


ops.l1_loss.kernel(CPU)(partial(loss, squares=False))
ops.mse_loss.kernel(CPU)(partial(loss, squares=True))
