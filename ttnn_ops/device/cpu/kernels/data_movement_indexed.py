"""Gathers and scatters, which walk the indices in order.

The `plain` array is walked as the indices are, and the `picked` one is where they point. Rows run
along the indexed dimension, and columns along the last one after it.
"""

import enum
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.arrange import start_from
from ttnn_ops.device.cpu.array import RAW, STORAGE
from ttnn_ops.device.cpu.indices import check_indices, read_indices, require_index
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import TASK_ELEMENTS, blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import ADD, MULTIPLY, Combine, scratch_tasks
from ttnn_ops.device.cpu.runs import copy_run, fill_run
from ttnn_ops.device.cpu.value import F64, I64, Value
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.ops import data_movement_indexed as ops
from ttnn_ops.registry.plan import Plan

# Columns in a task where each has its own index: few, so that what they pick stays in cache.
_NARROW_BLOCK = 64


class _Walk(enum.Enum):
    #: There is one column.
    LINES = enum.auto()
    #: Each column has its own index.
    COLUMNS = enum.auto()
    #: One index serves a whole row.
    ROWS = enum.auto()
    #: The same, and the plain array is one number.
    FILLS = enum.auto()


class _Block(NamedTuple):
    """Some rows and columns of one plane, with the offsets of its first column in each array."""

    rows: tuple[Value, Value]
    width: Value
    indices: Value
    plain: Value
    picked: Value

    @staticmethod
    def numbered(k: KernelCode, number: Value) -> "_Block":
        column_blocks, row_blocks = k.size("column_blocks"), k.size("row_blocks")
        strip = number // row_blocks
        left, right = k.block(strip % column_blocks, k.size("block_columns"), k.size("columns"))
        planes = k.offsets("planes", strip // column_blocks, 3)
        starts = (plane + left * k.size(f"column_step{i}") for i, plane in enumerate(planes))
        rows = k.block(number % row_blocks, k.size("block_rows"), k.size("rows"))
        return _Block(rows, right - left, *starts)

    def pairs(self, k: KernelCode, dtype: DataType, walk: _Walk) -> Iterator[tuple[Value, ...]]:
        """Loop over the indices. Give each one's offset in `plain`, its value and its column."""
        indices = k.array("indices", dtype) + self.indices
        for row in k.loop(*self.rows):
            for column in k.loop(0, self.width) if walk is _Walk.COLUMNS else [k.index(0)]:
                # An index tensor is dense, so its innermost step is 1.
                at = row if walk is _Walk.LINES else row * k.size("row_step0") + column
                offset = self.plain + row * k.size("row_step1") + column * k.size("column_step1")
                yield offset, require_index(k, indices.load(at)), column


@kernel
def _move(k: KernelCode, index_dtype: DataType, walk: _Walk, raw: DataType, gathers: bool) -> None:
    plain, picked = k.buffer("plain", STORAGE[raw]), k.buffer("picked", STORAGE[raw])
    for task in k.tasks():
        block = _Block.numbered(k, task)
        corner = picked + block.picked
        for at, index, column in block.pairs(k, index_dtype, walk):
            to = corner + (index if walk is _Walk.LINES else index * k.size("row_step2") + column)
            target, source = (plain + at, to) if gathers else (to, plain + at)
            if walk is _Walk.ROWS:
                copy_run(k, target, source, block.width)
            elif walk is _Walk.FILLS:
                fill_run(k, target, source[0], block.width)
            else:
                target[0] = source[0]


@kernel
def _combine(
    k: KernelCode, index_dtype: DataType, walk: _Walk, dtype: DataType, combine: Combine
) -> None:
    """All that a block can pick is widened into scratch space, combined there and rounded once."""
    plain, start, target = (k.array(name, dtype) for name in ("plain", "start", "picked"))
    wide, limit = F64 if dtype.is_float else I64, k.size("limit")
    pitch = k.size("block_columns") if walk is _Walk.COLUMNS else k.index(1)

    def cells(block: _Block) -> Iterator[tuple[Value, Value, Value | None]]:
        """Loop over vectors, with their offsets in the scratch space and in the target."""
        if walk is _Walk.LINES:
            for at, mask in k.vectors(0, limit, k.lanes):
                yield at, block.picked + at, mask
            return
        for row in k.loop(0, limit):
            for at, mask in k.vectors(0, block.width, k.lanes):
                yield row * pitch + at, block.picked + row * k.size("row_step2") + at, mask

    for task in k.tasks():
        totals = k.buffer("totals", wide) + task * limit * pitch
        for number in k.loop(*k.block(task, k.size("share"), k.size("blocks"))):
            block = _Block.numbered(k, number)
            for cell, at, mask in cells(block):
                totals.store(cell, start.load(at, k.lanes, mask).to(wide), mask)
            for at, index, column in block.pairs(k, index_dtype, walk):
                total = totals + (index * pitch + column)
                total[0] = combine.apply(total[0], plain.load(at).to(wide))
            for cell, at, mask in cells(block):
                target.raw.store(at, target.rounded(totals.load(cell, k.lanes, mask), True), mask)


def _ranked(view: View) -> View:
    return view if view.shape else view.unsqueeze(0)


def _indices(program: CpuProgram, indexed: ops.Indexed) -> View:
    tensor, dim = indexed.tensor, indexed.dim
    limit = (tensor.shape or (1,))[dim]
    bound = f"{tensor} has size {limit} along dim {dim}"
    indices = read_indices(program, indexed.indices, limit, bound)
    # A list of slices is short, and no walk would read it if the slices are empty.
    if indices.volume != math.prod(indexed.shape):
        program.checks_first = True
        check_indices(program, indices, limit)
    return indices.reshape(indexed.index_shape).expand(indexed.shape)


def _blocks(views: list[View], dim: int, gathers: bool) -> tuple[_Walk, dict[str, Any]]:
    """Divide the work on the indices, the plain and the picked array into blocks."""
    indices, plain, picked = views
    shape, rows = indices.shape, indices.shape[dim]
    outer, outer_steps = coalesce(shape[:dim], [view.strides[:dim] for view in views])
    inner, inner_steps = coalesce(shape[dim + 1 :], [view.strides[dim + 1 :] for view in views])
    if not inner or inner_steps[2][-1] != 1:
        # The columns are always neighbours in the picked array.
        inner, inner_steps = [*inner, 1], [[*steps, 1] for steps in inner_steps]
    planes, columns = outer + inner[:-1], inner[-1]
    walk = {(0, 1): _Walk.ROWS, (0, 0): _Walk.FILLS}.get(
        (inner_steps[0][-1], inner_steps[1][-1]), _Walk.COLUMNS
    )
    if walk is _Walk.COLUMNS:
        block_columns = min(columns, _NARROW_BLOCK)
    elif gathers or math.prod(planes) > 7:
        block_columns = min(columns, TASK_ELEMENTS)
    else:
        block_columns = min(columns, max(512, 64 * blocks_of(columns, 512)))
    # Two rows may name one position, so a scatter keeps all rows in one block, in order.
    block_rows = TASK_ELEMENTS // block_columns if gathers else rows
    row_blocks, column_blocks = blocks_of(rows, block_rows), blocks_of(columns, block_columns)
    plane_steps = [a + b[:-1] for a, b in zip(outer_steps, inner_steps, strict=True)]
    return _Walk.LINES if picked.strides[dim] == 1 else walk, {
        "tasks": math.prod(planes) * row_blocks * column_blocks,
        "work": indices.volume * (4 if walk is _Walk.COLUMNS else 1),
        "indices": indices,
        "plain": plain,
        "picked": picked,
        "limit": picked.shape[dim],
        "planes": offset_table(planes, plane_steps),
        "rows": rows,
        "columns": columns,
        "block_rows": block_rows,
        "block_columns": block_columns,
        "row_blocks": row_blocks,
        "column_blocks": column_blocks,
        **{f"row_step{i}": view.strides[dim] for i, view in enumerate(views)},
        **{f"column_step{i}": steps[-1] for i, steps in enumerate(inner_steps)},
    }


def _launch_move(program: CpuProgram, views: list[View], dim: int, gathers: bool) -> None:
    indices, plain, _ = views
    if indices.volume:
        walk, arguments = _blocks(views, dim, gathers)
        program.launch(_move(indices.dtype, walk, RAW[plain.dtype.bits], gathers), **arguments)


@ops.gather.kernel(CPU)
@ops.tosa_gather.kernel(CPU)
def gather(plan: Plan[ops.Indexed], program: CpuProgram) -> None:
    indexed, target = plan.attributes, _ranked(program.write())
    source = _ranked(program.dense(program.read(indexed.tensor), target.dtype))
    _launch_move(program, [_indices(program, indexed), target, source], indexed.dim, gathers=True)


@ops.scatter.kernel(CPU)
@ops.scatter_add.kernel(CPU)
@ops.tosa_scatter.kernel(CPU)
@ops.index_fill.kernel(CPU)
@ops.indexed_fill.kernel(CPU)
def scatter(plan: Plan[ops.Indexed], program: CpuProgram) -> None:
    indexed, target = plan.attributes, _ranked(program.write())
    indices, dim = _indices(program, indexed), indexed.dim
    if isinstance(indexed.source, Tensor):
        source = _ranked(program.dense(program.read(indexed.source), target.dtype))
    else:
        source = program.constant(indexed.source, target.dtype).expand(indexed.shape)
    if indexed.reduce is None or not indices.volume:
        start_from(program, indexed.tensor)
        _launch_move(program, [indices, source, target], dim, gathers=False)
        return
    start = program.dense(program.read(indexed.tensor), target.dtype)
    if any(size != target.shape[at] for at, size in enumerate(indices.shape) if at != dim):
        program.copy(target, start)
    walk, arguments = _blocks([indices, source, target], dim, gathers=False)
    blocks = arguments["tasks"]
    tasks, share = scratch_tasks(blocks)
    # No dtype is float64, so one of the same size reserves the bytes.
    totals = program.scratch((tasks, target.shape[dim], arguments["block_columns"]), DataType.INT64)
    arguments |= {"tasks": tasks, "work": arguments["work"] + 2 * target.volume}
    combine = ADD if indexed.reduce == "add" else MULTIPLY
    variant = _combine(indices.dtype, walk, target.dtype, combine)
    program.launch(variant, start=start, totals=totals, share=share, blocks=blocks, **arguments)
