"""Group norm and batch norm: statistics by folds, then one pointwise pass."""

import math
from dataclasses import dataclass

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.folds import Moments, State, fold_view
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import F64, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import normalization_channels as ops
from ttnn_ops.registry.plan import MultiPlan, Plan


def _inverse_deviation(k: KernelCode, variance: Value) -> Value:
    return 1 / k.intrinsic("sqrt", variance + k.scalar("epsilon", F64))


@dataclass(frozen=True)
class _Statistics(Moments):
    """The mean, the factor that normalises, and the unbiased variance.

    Equal values are their own mean exactly, and so normalise to 0. float32 holds the factor even
    where the variance would overflow.
    """

    def finish(self, k: KernelCode, state: State) -> list[Value]:
        count, total, squares = state
        return [total / count, _inverse_deviation(k, squares / count), squares / (count - 1)]


@kernel
def _scales(k: KernelCode, dtype: DataType) -> None:
    source, target = k.array("variances", dtype), k.array("target", DataType.FLOAT32)
    for at, mask in k.vectors(0, k.size("count"), k.lanes):
        target.store(at, _inverse_deviation(k, source.load(at, k.lanes, mask).to(F64)), mask)


def _statistics(program: CpuProgram, source: View, dims: list[int], epsilon: float) -> View:
    """Return the three `_Statistics`, each in the source's shape with size 1 along `dims`."""
    shape = [1 if dim in dims else size for dim, size in enumerate(source.shape)]
    result = program.scratch((3, *shape), DataType.FLOAT32)
    fold_view(program, result, source, dims, _Statistics(), epsilon=epsilon)
    return result


def _unstacked(view: View, shape: tuple[int, ...]) -> list[View]:
    return [view.take(0, range(at, at + 1)).reshape(shape) for at in range(view.shape[0])]


def _normalise(
    program: CpuProgram,
    source: View,
    mean: View,
    scale: View,
    weight: View | None,
    bias: View | None,
) -> None:
    result = Apply("multiply", (Apply("subtract", (source, mean)), scale))
    for formula, operand in (("multiply", weight), ("add", bias)):
        result = result if operand is None else Apply(formula, (result, operand))
    program.pointwise(program.write().reshape(source.shape), result)


@ops.group_norm.kernel(CPU)
def group_norm(plan: Plan[ops.GroupNorm], program: CpuProgram) -> None:
    tensor, groups, epsilon, weight, bias = plan.attributes
    batch, *pixels, channels = tensor.shape
    source = program.read(tensor).reshape((batch, math.prod(pixels), channels))
    by_group = _statistics(program, source.split(2, groups), [1, 3], epsilon).take(0, range(2))
    # Every operand is laid out by channel, so that the last pass runs along whole rows.
    by_channel = program.dense(by_group.expand((2, batch, 1, groups, channels // groups)))
    mean, scale = _unstacked(by_channel, (batch, 1, channels))

    def unpadded(padded: ops.Padded | None) -> View | None:
        if padded is None:
            return None
        view, chunks = program.read(padded.tensor), padded.chunks
        kept = view.reshape((chunks, view.volume // chunks)).crop((chunks, channels // chunks))
        return program.dense(kept).reshape((channels,))

    _normalise(program, source, mean, scale, unpadded(weight), unpadded(bias))


@ops.batch_norm.kernel(CPU)
def batch_norm(plan: Plan[ops.BatchNorm] | MultiPlan[ops.BatchNorm], program: CpuProgram) -> None:
    tensor, running_mean, running_var, training, epsilon, momentum, weight, bias = plan.attributes
    batch, channels, *pixels = tensor.shape
    source, column = (
        program.read(tensor).reshape((batch, channels, math.prod(pixels))),
        (channels, 1),
    )

    def read(each: Tensor) -> View:
        return program.read(each).reshape(column)

    def update(index: int, old: Tensor, new: View) -> None:
        shares = (
            Apply("multiply", (read(old), 1.0 - momentum)),
            Apply("multiply", (new, float(momentum))),
        )
        program.pointwise(program.write(index).reshape(column), Apply("add", shares))

    if training:
        mean, scale, variance = _unstacked(_statistics(program, source, [0, 2], epsilon), column)
        if running_mean is not None:
            update(1, running_mean, mean)
        if running_var is not None:
            update(len(plan.outputs) - 1, running_var, variance)
    else:
        assert running_mean is not None and running_var is not None
        mean, variances = read(running_mean), read(running_var)
        scale = program.scratch(column, DataType.FLOAT32)
        arguments = {"variances": variances, "target": scale, "count": channels, "epsilon": epsilon}
        program.launch(_scales(variances.dtype), 1, channels, **arguments)
    affine = (None if each is None else read(each) for each in (weight, bias))
    _normalise(program, source, mean, scale, *affine)
