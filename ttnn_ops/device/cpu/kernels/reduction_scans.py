"""Running sums and products, kept in float64 or int64 so that each result is rounded once."""

from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import lines_of
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.kernels.reduction_folds import Total, fold_columns, walk
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import ADD, MULTIPLY, Combine
from ttnn_ops.device.cpu.value import F64, I64
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import reduction_scans as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _scan_rows(
    k: KernelCode, combine: Combine, source_dtype: DataType, target_dtype: DataType
) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, first, step = map(k.size, ("length", "first", "step"))
    wide = F64 if source_dtype.is_float else I64
    for task in k.tasks():
        total = k.variable(combine.neutral(k, wide))
        for count in k.loop(0, length):
            at = task * length + first + count * step
            total.value = combine.apply(total.value, source.load(at).to(wide))
            target.store(at, total.value)


def scan_view(
    program: CpuProgram,
    target: View,
    source: View,
    dim: int,
    combine: Combine = ADD,
    reverse: bool = False,
) -> None:
    """Write a view's running results along a dimension to a dense target."""
    lines = lines_of(program, source, [dim] if source.shape else [])
    if lines.shape[2] == 1:
        variant = _scan_rows(combine, lines.dtype, target.dtype)
    else:
        variant = fold_columns(Total(combine), lines.dtype, target.dtype, True)
    program.launch(variant, source=lines, target=target, **walk(lines, reverse))


def _build(plan: Plan[ops.Scan], program: CpuProgram, combine: Combine) -> None:
    tensor, dim, reverse = plan.attributes
    scan_view(program, program.write(), program.read(tensor), dim, combine, reverse)


ops.cumsum.kernel(CPU)(partial(_build, combine=ADD))
ops.cumprod.kernel(CPU)(partial(_build, combine=MULTIPLY))
