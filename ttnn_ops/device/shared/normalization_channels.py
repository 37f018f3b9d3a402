"""Group norm and batch norm: a back end's statistics, then one pointwise pass."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.formula import Math, Number, formula
from ttnn_ops.device.program import Program
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import normalization_channels as ops
from ttnn_ops.registry.plan import MultiPlan, Plan

#: Takes a program, a target, a source, dimensions and epsilon. Along those dimensions it finds the
#: means, the factors that normalise, and the unbiased variances, and writes them in that order.
Measure = Callable[[Any, View, View, list[int], float], None]


@formula(cost=6, wide=True)
def inverse_deviation(m: Math, variance: Number, epsilon: Number) -> Number:
    return 1 / m.sqrt(variance + epsilon)


def _statistics(
    program: Program, measure: Measure, source: View, dims: list[int], epsilon: float
) -> View:
    """Return the three statistics, each in the source's shape with size 1 along `dims`."""
    shape = [1 if dim in dims else size for dim, size in enumerate(source.shape)]
    result = program.scratch((3, *shape), DataType.FLOAT32)
    measure(program, result, source, dims, epsilon)
    return result


def _unstacked(view: View, shape: tuple[int, ...]) -> list[View]:
    return [view.take(0, range(at, at + 1)).reshape(shape) for at in range(view.shape[0])]


def _normalise(
    program: Program,
    source: View,
    mean: View,
    scale: View,
    weight: View | None,
    bias: View | None,
) -> None:
    result = Apply("multiply", (Apply("subtract", (source, mean)), scale))
    for name, operand in (("multiply", weight), ("add", bias)):
        result = result if operand is None else Apply(name, (result, operand))
    program.pointwise(program.write().reshape(source.shape), result)


def _group_norm(plan: Plan[ops.GroupNorm], program: Program, measure: Measure) -> None:
    tensor, groups, epsilon, weight, bias = plan.attributes
    batch, *pixels, channels = tensor.shape
    source = program.read(tensor).reshape((batch, math.prod(pixels), channels))
    by_group = _statistics(program, measure, source.split(2, groups), [1, 3], epsilon).take(
        0, range(2)
    )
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


def _batch_norm(
    plan: Plan[ops.BatchNorm] | MultiPlan[ops.BatchNorm], program: Program, measure: Measure
) -> None:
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
        mean, scale, variance = _unstacked(
            _statistics(program, measure, source, [0, 2], epsilon), column
        )
        if running_mean is not None:
            update(1, running_mean, mean)
        if running_var is not None:
            update(len(plan.outputs) - 1, running_var, variance)
    else:
        assert running_mean is not None and running_var is not None
        mean, variances = read(running_mean), read(running_var)
        scale = program.scratch(column, DataType.FLOAT32)
        program.pointwise(scale, Apply("inverse_deviation", (variances, epsilon)))
    affine = (None if each is None else read(each) for each in (weight, bias))
    _normalise(program, source, mean, scale, *affine)


def attach_channel_norms(backend: str, measure: Measure) -> None:
    ops.group_norm.kernel(backend)(partial(_group_norm, measure=measure))
    ops.batch_norm.kernel(backend)(partial(_batch_norm, measure=measure))
