"""Gathers and scatters: check every index, then walk the indices in order."""

import math
from collections.abc import Iterator

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import RAW, STORAGE
from ttnn_ops.device.cpu.indices import checked_indices
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import F64, Value
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.ops import data_movement_indexed as ops
from ttnn_ops.registry.plan import Plan

_BLOCK_COLUMNS = 1024


def _pairs(k: KernelCode, index_dtype: DataType, lines: bool) -> Iterator[tuple[Value, Value]]:
    """Loop over the indices, giving each one's offsets in the `plain` and the `picked` array.

    Rows run along the indexed dimension. With `lines`, a row has one column.
    """
    indices, column_blocks = k.array("indices", index_dtype), k.size("column_blocks")
    row_blocks = k.size("row_blocks")
    for task in k.tasks():
        band = task // column_blocks
        planes = k.offsets("planes", band // row_blocks, 3)
        columns = k.block(task % column_blocks, _BLOCK_COLUMNS, k.size("columns"))
        for row in k.loop(*k.block(band % row_blocks, k.size("block_rows"), k.size("rows"))):
            for column in [k.index(0)] if lines else k.loop(*columns):
                at, plain, picked = (
                    plane + column * k.size(f"column_step{i}") for i, plane in enumerate(planes)
                )
                index = indices.load(at + row * k.size("row_step0"))
                yield plain + row * k.size("row_step1"), picked + index * k.size("row_step2")


@kernel
def _move(k: KernelCode, index_dtype: DataType, lines: bool, raw: DataType, gathers: bool) -> None:
    plain, picked = k.buffer("plain", STORAGE[raw]), k.buffer("picked", STORAGE[raw])
    for at, to in _pairs(k, index_dtype, lines):
        if gathers:
            plain[at] = picked[to]
        else:
            picked[to] = plain[at]


@kernel
def _combine(k: KernelCode, index_dtype: DataType, lines: bool, dtype: DataType, how: str) -> None:
    """Floats are combined in an array of float64, and integers in one of their own dtype."""
    plain = k.array("plain", dtype)
    picked = k.buffer("picked", F64 if dtype.is_float else STORAGE[dtype])
    for at, to in _pairs(k, index_dtype, lines):
        value = plain.load(at).to(picked.element)
        picked[to] = picked[to] + value if how == "add" else picked[to] * value


@kernel
def _convert(k: KernelCode, dtype: DataType, widens: bool) -> None:
    narrow, wide = k.array("narrow", dtype), k.buffer("wide", F64)
    for task in k.tasks():
        for at, mask in k.vectors(*k.block(task, TASK_ELEMENTS, k.size("count")), k.lanes):
            if widens:
                wide.store(at, narrow.load(at, k.lanes, mask).to(F64), mask)
            else:
                narrow.raw.store(at, narrow.rounded(wide.load(at, k.lanes, mask), True), mask)


def _launch_conversion(program: CpuProgram, narrow: View, wide: View, widens: bool) -> None:
    count = narrow.volume
    variant, tasks = _convert(narrow.dtype, widens), blocks_of(count, TASK_ELEMENTS)
    program.launch(variant, tasks, count, narrow=narrow, wide=wide, count=count)


def _ranked(view: View) -> View:
    return view if view.shape else view.unsqueeze(0)


def _walk(
    program: CpuProgram, indexed: ops.Indexed, plain: View, picked: View, gathers: bool
) -> None:
    tensor, dim, shape = indexed.tensor, indexed.dim, indexed.shape
    limit = picked.shape[dim]
    bound = f"{tensor} has size {limit} along dim {dim}"
    indices = checked_indices(program, indexed.indices, limit, bound)
    if not math.prod(shape):
        return
    views = [indices.reshape(indexed.index_shape).expand(shape), plain, picked]
    outer, outer_steps = coalesce(shape[:dim], [view.strides[:dim] for view in views])
    inner, inner_steps = coalesce(shape[dim + 1 :], [view.strides[dim + 1 :] for view in views])
    rows, columns = shape[dim], inner[-1] if inner else 1
    planes = outer + inner[:-1]
    # Two rows may name one position, so a scatter keeps all rows in one task, in order.
    block_rows = TASK_ELEMENTS // min(columns, _BLOCK_COLUMNS) if gathers else rows
    row_blocks, column_blocks = blocks_of(rows, block_rows), blocks_of(columns, _BLOCK_COLUMNS)
    steps = {f"row_step{i}": view.strides[dim] for i, view in enumerate(views)}
    steps |= {f"column_step{i}": each[-1] if inner else 0 for i, each in enumerate(inner_steps)}
    if indexed.reduce is None:
        variant = _move(indices.dtype, not inner, RAW[plain.dtype.bits], gathers)
    else:
        variant = _combine(indices.dtype, not inner, plain.dtype, indexed.reduce)
    program.launch(
        variant,
        tasks=math.prod(planes) * row_blocks * column_blocks,
        work=8 * math.prod(shape),
        indices=indices,
        plain=plain,
        picked=picked,
        planes=offset_table(
            planes, [a + b[:-1] for a, b in zip(outer_steps, inner_steps, strict=True)]
        ),
        rows=rows,
        columns=columns,
        block_rows=block_rows,
        row_blocks=row_blocks,
        column_blocks=column_blocks,
        **steps,
    )


@ops.gather.kernel(CPU)
@ops.tosa_gather.kernel(CPU)
def gather(plan: Plan[ops.Indexed], program: CpuProgram) -> None:
    target = program.write()
    source = program.dense(program.read(plan.attributes.tensor), target.dtype)
    _walk(program, plan.attributes, _ranked(target), _ranked(source), gathers=True)


@ops.scatter.kernel(CPU)
@ops.scatter_add.kernel(CPU)
@ops.tosa_scatter.kernel(CPU)
@ops.index_fill.kernel(CPU)
@ops.indexed_fill.kernel(CPU)
def scatter(plan: Plan[ops.Indexed], program: CpuProgram) -> None:
    indexed, target = plan.attributes, _ranked(program.write())
    if isinstance(indexed.source, Tensor):
        source = _ranked(program.dense(program.read(indexed.source), target.dtype))
    else:
        source = program.constant(indexed.source, target.dtype).expand(indexed.shape)
    start = program.read(indexed.tensor)
    if indexed.reduce is None or not target.dtype.is_float:
        program.copy(target, start)
        _walk(program, indexed, source, target, gathers=False)
        return
    # No dtype is float64, so one of the same size reserves the bytes.
    totals = program.scratch(target.shape, DataType.INT64)
    _launch_conversion(program, start, totals, widens=True)
    _walk(program, indexed, source, totals, gathers=False)
    _launch_conversion(program, target, totals, widens=False)
