"""The second half of a norm across devices, as pointwise work."""

from functools import reduce
from operator import add

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.device.program import Program
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.ops import normalization_distributed as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


@formula(cost=4, wide=True)
def gathered_mean(m: Math, count: Number, *sums: Number) -> Number:
    return reduce(add, sums) / count


@formula(cost=12, wide=True)
def gathered_rms_scale(m: Math, count: Number, epsilon: Number, *squares: Number) -> Number:
    return 1 / m.sqrt(m.at_least(gathered_mean(m, count, *squares), 0) + epsilon)


@formula(cost=16, wide=True)
def gathered_scale(m: Math, count: Number, epsilon: Number, *stats: Number) -> Number:
    """Each device gives a sum of squares and a sum. Their difference cancels, so it is wide."""
    square, mean = (gathered_mean(m, count, *stats[first::2]) for first in (0, 1))
    return 1 / m.sqrt(m.at_least(square - mean * mean, 0) + epsilon)


@ops.rms_norm_post_all_gather.kernel(EVERY_BACKEND)
@ops.layer_norm_post_all_gather.kernel(EVERY_BACKEND)
def normalise(plan: Plan[ops.GatheredNorm], program: Program) -> None:
    (tensor, epsilon, weight, bias, _), stats, sums = plan.attributes
    *rows, width = tensor.shape
    columns = [
        program.read(stats).take(-1, range(at, at + 1))
        for at in range(0, stats.shape[-1], TILE_SIZE)
    ]
    count = float(width * len(columns) // sums)

    def per_row(name: str, *arguments: Expression) -> Expression:
        target = program.scratch((*rows, 1), DataType.FLOAT32)
        program.pointwise(target, Apply(name, (count, *arguments)))
        return target

    result: Expression = tensor
    if sums == 2:
        result = Apply("subtract", (result, per_row("gathered_mean", *columns[1::2])))
    name = "gathered_scale" if sums == 2 else "gathered_rms_scale"
    result = Apply("multiply", (result, per_row(name, float(epsilon), *columns)))
    for name, term in (("multiply", weight), ("add", bias)):
        if term is not None:
            result = Apply(name, (result, program.read(term).reshape((width,))))
    program.pointwise(program.write(), result)
