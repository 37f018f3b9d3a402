"""Softmax, layer norm and RMS norm."""

import math
from collections.abc import Iterator
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import softmax_views
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Index, Pointer
from ttnn_ops.device.cpu.elementary import CpuMath
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import row_sums
from ttnn_ops.device.cpu.value import F32, F64, Type, Value
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.ops import normalization as ops
from ttnn_ops.registry.plan import Plan

# Rows up to this long keep their exponentials on the stack; longer ones compute them twice.
_KEPT_ROW = 1 << 15
_KEPT_BLOCK = 1 << 16
_COLUMN_BLOCK, _NARROWEST_KEPT = 512, 64
#: A column adds so many terms in float32 before its sum moves on in float64.
_COLUMN_RUN = 16
_ROWS_AHEAD = 8


@kernel
def _softmax_rows(
    k: KernelCode,
    source_dtype: DataType,
    target_dtype: DataType,
    keep: bool,
    scaled: bool,
    added_dtype: DataType | None,
) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, lanes = k.size("length"), k.lanes
    m = CpuMath(k, precise=target_dtype is not DataType.BFLOAT16)
    kept = k.local(F32, _KEPT_ROW if keep else 1)

    def one_row(row: Array, added: Array | None, result: Array) -> None:
        def score(at: Value, mask: Value | None) -> Value:
            x = row.load(at, lanes, mask)
            if scaled:
                x *= k.scalar("scale", F32)
            return x if added is None else x + added.load(at, lanes, mask)

        highest = k.variable(k.constant(-math.inf, F32.times(lanes)))
        for at, mask in k.vectors(0, length, lanes):
            x = score(at, mask)
            highest.value = k.at_least(
                highest.value, x if mask is None else k.where(mask, x, -math.inf)
            )
        peak = highest.value.fold(k.at_least)

        def weights(at: Value, mask: Value | None) -> list[Value]:
            weight = m.exp_of_negative(score(at, mask) - peak)
            if keep:
                kept.store(at, weight)
            return [weight]

        scale = 1 / row_sums(k, 0, length, F32.times(lanes), 1, weights)[0].to(F32)
        for at, mask in k.vectors(0, length, lanes):
            result.store(at, (kept.load(at, lanes) if keep else weights(at, mask)[0]) * scale, mask)

    for task in k.tasks():
        added = None
        if added_dtype is not None:
            added = k.array("added", added_dtype) + k.offsets("added_rows", task, 1)[0]
        one_row(source + task * length, added, target + task * length)


@kernel
def _softmax_columns(
    k: KernelCode, source_dtype: DataType, target_dtype: DataType, keep: bool
) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, inner, blocks, lanes = k.size("length"), k.size("inner"), k.size("blocks"), k.lanes
    m, pitch = CpuMath(k, precise=target_dtype is not DataType.BFLOAT16), k.size("block_columns")
    peaks, sums = k.local(F32, _COLUMN_BLOCK), k.local(F32, _COLUMN_BLOCK)
    totals, kept = k.local(F64, _COLUMN_BLOCK), k.local(F32, _KEPT_BLOCK if keep else 1)
    zero = k.constant(0, F32.times(lanes))

    def cells(first: Index, end: Value) -> Iterator[tuple[Value, Value | None, Value, Pointer]]:
        for row in k.loop(first, end):
            for at, mask in k.vectors(0, width, lanes):
                yield at, mask, corner + row * inner + at, kept + (row * pitch + at)

    def weight(at: Value, x: Value) -> Value:
        result: Value = m.exp_of_negative(x - peaks.load(at, lanes))
        return result

    for task in k.tasks():
        left, right = k.block(task % blocks, pitch, inner)
        corner, width = task // blocks * length * inner + left, right - left
        for at in k.loop(0, width, lanes):
            peaks.store(at, k.constant(-math.inf, F32.times(lanes)))
            totals.store(at, zero.to(F64))
            sums.store(at, zero)
        for at, mask, position, held in cells(0, length):
            (source + position).raw.prefetch(_ROWS_AHEAD * inner)
            x = source.load(position, lanes, mask)
            peaks.store(at, k.at_least(peaks.load(at, lanes), x))
            if keep:
                held.store(0, x)
        for first in k.loop(0, length, _COLUMN_RUN):
            for at, mask, position, held in cells(first, k.at_most(first + _COLUMN_RUN, length)):
                x = weight(at, held.load(0, lanes) if keep else source.load(position, lanes, mask))
                sums.store(at, sums.load(at, lanes) + x)
                if keep:
                    held.store(0, x)
            for at in k.loop(0, width, lanes):
                totals.store(at, totals.load(at, lanes) + sums.load(at, lanes).to(F64))
                sums.store(at, zero)
        for at in k.loop(0, width, lanes):
            sums.store(at, 1 / totals.load(at, lanes).to(F32))
        for at, mask, position, held in cells(0, length):
            x = held.load(0, lanes) if keep else weight(at, source.load(position, lanes, mask))
            target.store(position, x * sums.load(at, lanes), mask)


def softmax_view(
    program: CpuProgram,
    target: View,
    source: View,
    dim: int = -1,
    *,
    scale: float | None = None,
    mask: View | None = None,
) -> None:
    """Write ``softmax(source * scale + mask)`` to a dense target.

    A scale or a mask needs `dim` to be the last. The mask has whole rows, and broadcasts.
    """
    source, shape = program.dense(source), source.shape or (1,)
    dim %= len(shape)
    assert dim == len(shape) - 1 or (scale is None and mask is None)
    mask_rows: list[int] = []
    if mask is not None:
        mask = mask if mask.strides[-1] == 1 else program.dense(mask)
        mask_rows = offset_table(*coalesce(shape[:-1], [mask.expand(shape).strides[:-1]]))
    outer, length, inner = math.prod(shape[:dim]), shape[dim], math.prod(shape[dim + 1 :])
    block_columns = _COLUMN_BLOCK if outer > 7 else min(_COLUMN_BLOCK, 32 * blocks_of(inner, 64))
    fitting = _KEPT_BLOCK // max(1, length) // 32 * 32
    keep = fitting >= min(block_columns, _NARROWEST_KEPT)
    block_columns = min(block_columns, fitting) if keep else block_columns
    blocks = blocks_of(inner, block_columns)
    if inner == 1:
        options = length <= _KEPT_ROW, scale is not None, None if mask is None else mask.dtype
        variant = _softmax_rows(source.dtype, target.dtype, *options)
    else:
        variant = _softmax_columns(source.dtype, target.dtype, keep)
    program.launch(
        variant,
        tasks=outer * blocks,
        work=6 * source.volume + 128 * outer,
        source=source,
        target=target,
        length=length,
        inner=inner,
        blocks=blocks,
        block_columns=block_columns,
        scale=scale,
        added=mask,
        added_rows=mask_rows,
    )


@ops.softmax.kernel(CPU)
@ops.softmax_in_place.kernel(CPU)
@ops.scale_mask_softmax.kernel(CPU)
@ops.scale_mask_softmax_in_place.kernel(CPU)
@ops.scale_causal_mask_hw_dims_softmax_in_place.kernel(CPU)
def softmax(plan: Plan[ops.Softmax], program: CpuProgram) -> None:
    source, dim, added = softmax_views(plan.attributes, program)
    softmax_view(program, program.write(), source, dim, scale=plan.attributes.scale, mask=added)


@kernel
def _norm_rows(k: KernelCode, centred: bool, dtypes: tuple[tuple[str, DataType], ...]) -> None:
    arrays = {name: k.array(name, dtype) for name, dtype in dtypes}
    length, epsilon = k.size("length"), k.scalar("epsilon", F64)

    def one_row(start: Value, kind: Type) -> Value:
        """Normalise a row in float32 or float64, and return its variance plus epsilon."""
        lanes, element, count = kind.lanes, kind.times(1), length.to(F64)

        def load(name: str, at: Value, mask: Value | None) -> Value:
            return arrays[name].load(at, lanes, mask).to(element)

        def values(at: Value, mask: Value | None) -> list[Value]:
            x = load("source", start + at, mask)
            return [x + load("residual", start + at, mask) if "residual" in arrays else x]

        if centred:
            rough_mean = (row_sums(k, 0, length, kind, 1, values)[0] / count).to(element)

        def deviation(at: Value, mask: Value | None) -> Value:
            (x,) = values(at, mask)
            return x - rough_mean if centred else x

        def powers(at: Value, mask: Value | None) -> list[Value]:
            x = deviation(at, mask)
            return [x * x, x] if centred else [x * x]

        square, *rest = (
            total / count for total in row_sums(k, 0, length, kind, 1 + centred, powers)
        )
        # The mean of the deviations is the rough mean's error, so a constant row gives exactly 0.
        shift = rest[0] if centred else k.constant(0, F64)
        spread = k.at_least(square - shift * shift, 0) + epsilon
        scale, correction = (1 / k.intrinsic("sqrt", spread)).to(element), shift.to(element)
        for at, mask in k.vectors(0, length, lanes):
            result = (deviation(at, mask) - correction) * scale
            weight = load("weight", at, mask) if "weight" in arrays else 1
            result = k.fma(result, weight, load("bias", at, mask) if "bias" in arrays else -0.0)
            arrays["target"].store(start + at, result, mask)
        return spread

    for task in k.tasks():
        spread = one_row(task * length, F32.times(k.lanes))
        # Squares of huge or tiny values leave float32's range.
        with k.when(~((spread > 1e-30) & (spread < 1e37))):
            one_row(task * length, F64.times(4))


def norm_view(
    program: CpuProgram,
    target: View,
    source: View,
    epsilon: float,
    *,
    centred: bool,
    weight: View | None = None,
    bias: View | None = None,
    residual: View | None = None,
) -> None:
    """Write the layer norm of a view's rows to a dense target; unless `centred`, the RMS norm."""
    given = {"source": source, "weight": weight, "bias": bias, "residual": residual}
    views = {name: program.dense(each) for name, each in given.items() if each is not None}
    views["target"] = target
    rows = math.prod(source.shape[:-1])
    program.launch(
        _norm_rows(centred, tuple((name, view.dtype) for name, view in views.items())),
        rows,
        4 * source.volume + 128 * rows,
        length=source.shape[-1],
        epsilon=epsilon,
        **views,
    )


def _build_norm(plan: Plan[ops.LayerNorm], program: CpuProgram, centred: bool) -> None:
    tensor, epsilon, weight, bias, residual = plan.attributes
    given = {"weight": weight, "bias": bias, "residual": residual}
    views = {name: program.read(each) for name, each in given.items() if each is not None}
    norm_view(program, program.write(), program.read(tensor), epsilon, centred=centred, **views)


ops.layer_norm.kernel(CPU)(partial(_build_norm, centred=True))
ops.rms_norm.kernel(CPU)(partial(_build_norm, centred=False))
