"""Losses. Their sums run in float64, where no square overflows."""

from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import row_sums
from ttnn_ops.device.cpu.value import F64, Value
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import loss as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _total(k: KernelCode, target_dtype: DataType, squares: bool) -> None:
    source, target = k.array("source", DataType.FLOAT32), k.array("target", target_dtype)

    def losses(at: Value, mask: Value | None) -> list[Value]:
        difference = source.load(at, k.lanes, mask).to(F64)
        return [difference * difference if squares else abs(difference)]

    (total,) = row_sums(k, 0, k.size("length"), F64.times(k.lanes), 1, losses)
    target.store(0, total / k.size("divisor").to(F64))


def loss(plan: Plan[ops.Loss], program: CpuProgram, squares: bool) -> None:
    difference, shape, reduction = plan.attributes
    target = program.write()
    if reduction is ops.LossReductionMode.NONE:
        program.pointwise(target, Apply("square" if squares else "absolute", (difference,)))
        return
    source = program.scratch(shape, DataType.FLOAT32)
    program.pointwise(source, difference)
    program.launch(
        _total(target.dtype, squares),
        tasks=1,
        work=source.volume,
        source=source,
        target=target,
        length=source.volume,
        divisor=source.volume if reduction is ops.LossReductionMode.MEAN else 1,
    )


ops.l1_loss.kernel(CPU)(partial(loss, squares=False))
ops.mse_loss.kernel(CPU)(partial(loss, squares=True))
