"""bcast as a pointwise formula of a cropped view."""

from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import data_movement_broadcast as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


@ops.bcast.kernel(EVERY_BACKEND)
def bcast(plan: Plan[ops.Broadcast], program: Program) -> None:
    formula, a, b, used = plan.attributes
    program.pointwise(program.write(), Apply(formula, (a, program.read(b).crop(used))))
