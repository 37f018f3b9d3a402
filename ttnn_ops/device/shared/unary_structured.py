"""Gated linear units and the other unary ops that are formulas of strided views."""

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import unary_structured as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


def gated(plan: Plan[ops.Gated], program: Program) -> None:
    tensor, dim, gate = plan.attributes
    source, size = program.read(tensor), tensor.shape[dim]
    a, b = source.take(dim, range(size // 2)), source.take(dim, range(size // 2, size))
    program.pointwise(program.write(), Apply("multiply", (a, Apply(gate, (b,)))))


for _op in (ops.glu, ops.reglu, ops.swiglu, ops.geglu):
    _op.kernel(EVERY_BACKEND)(gated)


@ops.alt_complex_rotate90.kernel(EVERY_BACKEND)
def alt_complex_rotate90(plan: Plan[Tensor], program: Program) -> None:
    source, target = program.read(plan.attributes), program.write()
    last = len(source.shape) - 1
    real, imaginary = (range(start, source.shape[last], 2) for start in (0, 1))
    program.pointwise(target.take(last, real), Apply("negate", (source.take(last, imaginary),)))
    program.copy(target.take(last, imaginary), source.take(last, real))


@ops.bitcast.kernel(EVERY_BACKEND)
def bitcast(plan: Plan[Tensor], program: Program) -> None:
    program.lend(plan.attributes)
