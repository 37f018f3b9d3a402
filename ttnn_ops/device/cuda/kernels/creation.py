"""Fills and ranges: kernels that write without reading."""

from ttnn_ops.device.cuda.pointwise import set_all
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F64, I64
from ttnn_ops.registry.ops import creation as ops
from ttnn_ops.registry.plan import Plan, Scalar, ScalarOperand


@ops.zeros.kernel(CUDA)
@ops.ones.kernel(CUDA)
@ops.empty.kernel(CUDA)
@ops.full.kernel(CUDA)
@ops.zeros_like.kernel(CUDA)
@ops.ones_like.kernel(CUDA)
@ops.empty_like.kernel(CUDA)
@ops.full_like.kernel(CUDA)
def fill(plan: Plan[Scalar], program: CudaProgram) -> None:
    value: object = plan.attributes
    target, whole = program.write(), not isinstance(value, ScalarOperand) or value.whole
    with program.kernel("fill") as k:
        set_all(k, target, plan.attributes, I64 if whole and not target.dtype.is_float else F64)


@ops.arange.kernel(CUDA)
def arange(plan: Plan[ops.Range], program: CudaProgram) -> None:
    target, numbers = program.write(), plan.attributes
    with program.kernel("arange") as k:
        at, mask = k.split_columns(target.volume, k.tile_elements)
        values = at * k.scalar(numbers.step, I64) + k.scalar(numbers.start, I64)
        k.array(target).store(at, values, mask)
