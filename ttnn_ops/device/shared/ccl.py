"""Collective ops, as one device's copies and sums of the shards that it is given."""

from ttnn_ops.device.program import Program
from ttnn_ops.registry.exchange import Exchange
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.ops import ccl as ops
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


def total(terms: list[Expression]) -> Expression:
    """Sum in pairs, which keeps the expression shallow and the error small."""
    if len(terms) == 1:
        return terms[0]
    middle = len(terms) // 2
    return Apply("add", (total(terms[:middle]), total(terms[middle:])))


@ops.all_broadcast.kernel(EVERY_BACKEND)
@ops.all_gather.kernel(EVERY_BACKEND)
@ops.all_gather_async.kernel(EVERY_BACKEND)
@ops.all_reduce.kernel(EVERY_BACKEND)
@ops.broadcast.kernel(EVERY_BACKEND)
@ops.mesh_partition.kernel(EVERY_BACKEND)
@ops.point_to_point.kernel(EVERY_BACKEND)
@ops.reduce_scatter.kernel(EVERY_BACKEND)
@ops.reduce_scatter_minimal_async.kernel(EVERY_BACKEND)
def exchange(plan: Plan[Exchange] | MultiPlan[Exchange], program: Program) -> None:
    combine, ((parts, window),), dim = plan.attributes
    if len(parts) == 1 and parts[0].tensor.shape == plan.outputs[0].shape:
        program.lend(parts[0].tensor)
        return
    views = [program.read(part.tensor) for part in parts]
    if window is not None:
        views = [view.take(dim, window) for view in views]
    if combine == "sum":
        program.pointwise(program.write(), total(views))
        return
    for index, view in enumerate(views):
        target = program.write(index if combine == "list" else 0)
        if combine == "join":
            target = target.take(dim, range(index * view.shape[dim], (index + 1) * view.shape[dim]))
        program.copy(target, view)
