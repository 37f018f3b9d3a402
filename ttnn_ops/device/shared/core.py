"""Kernels of conversions."""

from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.fusion import fusible
from ttnn_ops.registry.ops import core as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


@formula()
def saturate_uint16(m: Math, x: Number) -> Number:
    return m.at_most(m.at_least(x, 0), 2**16 - 1)


@ops.typecast.kernel(EVERY_BACKEND)
@ops.to_dtype.kernel(EVERY_BACKEND)
@ops.to_layout.kernel(EVERY_BACKEND)
@ops.to_memory_config.kernel(EVERY_BACKEND)
@fusible
def convert(plan: Plan[Expression], program: Program) -> None:
    source = plan.attributes
    if isinstance(source, Apply):
        program.pointwise(program.write(), source)
    elif source.dtype is plan.output.dtype:
        program.lend(source)
    else:
        program.copy(program.stored_output(), program.stored(source))
