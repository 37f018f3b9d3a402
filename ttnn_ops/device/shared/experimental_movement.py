"""Experimental data movement as strided copies."""

from ttnn_ops.device.arrange import start_from
from ttnn_ops.device.program import Program
from ttnn_ops.device.shared.data_movement import reshape
from ttnn_ops.registry.ops import experimental_movement as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

ops.view.kernel(EVERY_BACKEND)(reshape)


@ops.slice_write.kernel(EVERY_BACKEND)
def slice_write(plan: Plan[ops.SliceWrite], program: Program) -> None:
    part, whole, ranges = plan.attributes
    target = start_from(program, whole)
    for dim, indices in enumerate(ranges):
        target = target.take(dim, indices)
    program.copy(target, program.read(part))
