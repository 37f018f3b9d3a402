"""Matrix products.

A task is a block of rows times one panel of the right operand. It walks the inner dimension in
stretches that fit the L2 cache, a register tile at a time, into a float32 block on the stack. The
epilogue (bias, activation, rounding) then reads that block.
"""

import math

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.panels import Panels, as_matrices, packed_weight
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.tiles import (
    BLOCK_ROWS,
    STRETCH,
    TILE_ROWS,
    Epilogue,
    choose_panels,
    cut_rows,
    finish_row,
    plan_epilogue,
    tiles_of,
)
from ttnn_ops.device.cpu.value import F32, U32, Value
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.expression import Expression, map_leaves
from ttnn_ops.registry.ops import matmul as ops
from ttnn_ops.registry.plan import MultiPlan, Plan


def _stretch(
    k: KernelCode,
    panels: Panels,
    a: Pointer,
    b: Array,
    block: Pointer,
    rows: Value,
    first: Value,
    steps: Value,
) -> None:
    """Add one stretch of the inner dimension to the block."""
    depth, pace = k.size("steps"), k.size("pace")
    for row, tile in tiles_of(k, panels, block, rows, first.equals(0)):
        # The tiles take turns to fetch the next stretch, which follows this one in memory.
        ahead = b + (steps * panels.width + row // TILE_ROWS * steps * pace)
        corner = a + (row * depth + first)
        lines = [corner + depth * line for line in range(tile.height)]
        for step in k.loop(0, steps):
            ahead.raw.prefetch(step * pace)
            tile.add(lines, b, step)


@kernel
def _product(k: KernelCode, panels: Panels, prepacked: bool, epilogue: Epilogue) -> None:
    a = k.buffer("a", U32 if panels.paired else F32)
    b = k.array("b", panels.stored if prepacked else panels.dtype)
    height, steps, count, blocks = map(k.size, ("rows", "steps", "panels", "blocks"))
    block, staged = k.local(F32, BLOCK_ROWS * panels.width), panels.local(k, STRETCH)
    for task in k.tasks():
        left, band = task % count * panels.width, task // count
        top, bottom = k.block(band % blocks, k.size("block_rows"), height)
        a_start, b_start = k.offsets("batches", band // blocks, 2)
        for first in k.loop(0, k.at_least(steps, 1), STRETCH):
            end = k.at_most(first + STRETCH, steps)
            if prepacked:
                stretch = b + (left * steps + first * panels.width)
            else:
                stretch = staged
                panels.fill(k, staged.raw, b.raw + b_start, left, first, end)
            rows = a + (a_start + top * steps)
            _stretch(k, panels, rows, stretch, block, bottom - top, first, end - first)
        columns = k.size("columns")
        corner = (band // blocks * height + top) * columns
        for row in k.loop(0, bottom - top):
            sums = block + row * panels.width
            finish_row(k, epilogue, panels, sums, corner + row * columns, left, columns)


def _multiply(program: CpuProgram, plan: ops.Matmul, target: View, epilogue: Expression) -> None:
    a = program.read(plan.a)
    a = a.transposed() if plan.transpose_a else a.reshape((1, *a.shape)[-max(2, len(a.shape)) :])
    columns = (1, *plan.b.shape)[-2] if plan.transpose_b else (1, *plan.b.shape[1:])[-1]
    panels = choose_panels(program.target, a.dtype, plan.b.dtype, a.shape[-1], columns)
    a = program.dense(a, DataType.BFLOAT16 if panels.paired else DataType.FLOAT32)
    rows, steps = a.shape[-2], a.shape[-1] // (1 + panels.paired)

    prepacked = math.prod(plan.b.shape[:-2]) == 1
    if prepacked:
        b = packed_weight(program, plan.b, plan.transpose_b, panels, steps, columns)
        rows, batches = rows * math.prod(plan.batch), 1
        table = offset_table([], [[], []])
    else:
        b = as_matrices(program, plan.b, plan.transpose_b)
        a_steps, b_steps = (v.expand((*plan.batch, *v.shape[-2:])).strides[:-2] for v in (a, b))
        a_steps = tuple(step // (1 + panels.paired) for step in a_steps)
        batches, table = (
            math.prod(plan.batch),
            offset_table(*coalesce(plan.batch, [a_steps, b_steps])),
        )

    finish, arguments, cost = plan_epilogue(program, epilogue, target)
    count = blocks_of(columns, panels.width)
    blocks, tiles = cut_rows(rows, count * batches)
    program.launch(
        _product(panels, prepacked, finish),
        batches * blocks * count,
        batches * (rows + 8) * count * panels.width * (steps // 4 + cost),
        a=a,
        b=b,
        batches=table,
        rows=rows,
        steps=steps,
        columns=columns,
        panels=count,
        blocks=blocks,
        block_rows=tiles * TILE_ROWS,
        pace=min(16, blocks_of(panels.width, tiles)) if prepacked and tiles > 1 else 0,
        **arguments,
    )


def multiply(program: CpuProgram, product: ops.Matmul, target: View) -> None:
    """Compute a product with its epilogue."""
    bias, columns = product.bias, (1, *product.shape)[-1]
    per_column = (
        len(product.b.shape) > 1
        and bias is not None
        and bias.logical_volume() == columns == (1, *bias.shape)[-1]
    )
    if bias is None or per_column or product.padded_bias:
        _multiply(program, product, target, product.epilogue)
        return
    plain = program.scratch(product.shape, DataType.FLOAT32)
    _multiply(program, product, plain, ops.PRODUCT)
    program.pointwise(
        target, map_leaves(product.epilogue, lambda leaf: plain if leaf is ops.PRODUCT else leaf)
    )


@ops.matmul.kernel(CPU)
@ops.linear.kernel(CPU)
@ops.addmm.kernel(CPU)
def matmul(plan: Plan[ops.Matmul], program: CpuProgram) -> None:
    multiply(program, plan.attributes, program.write())


@ops.matmul_batched_weights.kernel(CPU)
def matmul_batched_weights(plan: MultiPlan[list[ops.Matmul]], program: CpuProgram) -> None:
    for index, product in enumerate(plan.attributes):
        multiply(program, product, program.write(index))
