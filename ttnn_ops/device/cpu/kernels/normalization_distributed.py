"""The row sums of a norm across devices."""

import math

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import row_sums
from ttnn_ops.device.cpu.value import F32, Value
from ttnn_ops.registry.ops import normalization_distributed as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _sums(k: KernelCode, count: int, dtypes: tuple[tuple[str, DataType], ...]) -> None:
    arrays = {name: k.array(name, dtype) for name, dtype in dtypes}
    target, length = k.array("target", DataType.FLOAT32), k.size("length")
    for row in k.tasks():

        def powers(at: Value, mask: Value | None) -> list[Value]:
            x, *residual = (array.load(at, k.lanes, mask) for array in arrays.values())
            x = x + residual[0] if residual else x
            return [x * x, x][:count]

        start = row * length
        totals = row_sums(k, start, start + length, F32.times(k.lanes), count, powers)
        for index, total in enumerate(totals):
            target.raw[row * count + index] = total.to(F32)


@ops.rms_norm_pre_all_gather.kernel(CPU)
@ops.layer_norm_pre_all_gather.kernel(CPU)
def sums(plan: Plan[ops.RowSums], program: CpuProgram) -> None:
    tensor, residual, count = plan.attributes
    given = {"source": tensor, "residual": residual}
    views = {name: program.read(each) for name, each in given.items() if each is not None}
    rows = math.prod(tensor.shape[:-1])
    totals = program.scratch((rows * count, 1), DataType.FLOAT32)
    program.launch(
        _sums(count, tuple((name, view.dtype) for name, view in views.items())),
        rows,
        tensor.logical_volume() + 32 * rows,
        length=tensor.shape[-1],
        target=totals,
        **views,
    )
    program.surround(program.write().reshape((rows * count, TILE_SIZE)), totals, [0, 0], 0)
