"""Matrix products.

A task is a block of rows times one panel of the right operand. It walks the inner dimension in
stretches that fit the L2 cache, a register tile at a time, into a float32 block on the stack. The
epilogue (bias, activation, rounding) then reads that block.
"""

import math
from typing import NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.panels import Panels, as_matrices, packed_weight
from ttnn_ops.device.cpu.pointwise import Pattern, compute
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import F32, U32, Value
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.expression import Expression, map_leaves
from ttnn_ops.registry.ops import matmul as ops
from ttnn_ops.registry.plan import Plan

_TILE_ROWS = 6
_BLOCK_ROWS = 32 * _TILE_ROWS
_STRETCH = 512


class Epilogue(NamedTuple):
    expression: Expression
    bias: DataType | None
    output: DataType


def _tile(
    k: KernelCode,
    panels: Panels,
    rows: int,
    a: Pointer,
    b: Array,
    steps: Value,
    ahead: Array,
    pace: Value,
) -> list[Value]:
    """Return `rows` rows of the product over one stretch, as vectors in row-major order."""
    lanes, depth = k.target.lanes, k.size("steps")
    vectors = panels.width // lanes
    totals = [k.variable(k.constant(0, F32.times(lanes))) for _ in range(rows * vectors)]
    lines = [a + depth * row for row in range(rows)]
    source = b.raw if panels.paired else b
    for step in k.loop(0, steps):
        ahead.raw.prefetch(step * pace)
        right = [source.load(step * panels.width + lanes * v, lanes) for v in range(vectors)]
        for row, line in enumerate(lines):
            left = line[step].spread(lanes)
            for total, column in zip(totals[row * vectors :], right, strict=False):
                if panels.paired:
                    total.value = k.target.dot_pairs(total.value, column, left)
                else:
                    total.value = k.fma(left, column, total.value)
    return [total.value for total in totals]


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
    lanes, pace = k.target.lanes, k.size("pace")
    for row in k.loop(0, rows, _TILE_ROWS):
        # The tiles take turns to fetch the next stretch, which follows this one in memory.
        ahead = b + (steps * panels.width + row // _TILE_ROWS * steps * pace)
        sums = block + row * panels.width
        for height in range(_TILE_ROWS, 0, -1):
            with k.when(k.at_most(rows - row, _TILE_ROWS).equals(height)):
                totals = _tile(
                    k, panels, height, a + (row * k.size("steps") + first), b, steps, ahead, pace
                )
                for fresh in k.either(first.equals(0)):
                    for index, total in enumerate(totals):
                        at = index * lanes
                        sums.store(at, total if fresh else total + sums.load(at, lanes))


def _finish(
    k: KernelCode,
    epilogue: Epilogue,
    width: int,
    block: Pointer,
    rows: Value,
    corner: Value,
    left: Value,
) -> None:
    columns, lanes = k.size("columns"), min(k.lanes, width)
    target = k.array("target", epilogue.output) + (corner + left)
    for row in k.loop(0, rows):
        for at, mask in k.vectors(0, k.at_most(columns - left, width), lanes):
            values = [block.load(row * width + at, lanes)]
            if epilogue.bias is not None:
                values.append(k.array("bias", epilogue.bias).load(left + at, lanes, mask))
            result = compute(k, epilogue.expression, values, epilogue.output)
            target.store(row * columns + at, result, mask)


@kernel
def _product(k: KernelCode, panels: Panels, prepacked: bool, epilogue: Epilogue) -> None:
    a = k.buffer("a", U32 if panels.paired else F32)
    b = k.array("b", panels.stored if prepacked else panels.dtype)
    height, steps, count, blocks = map(k.size, ("rows", "steps", "panels", "blocks"))
    block, staged = k.local(F32, _BLOCK_ROWS * panels.width), panels.local(k, _STRETCH)
    for task in k.tasks():
        left, band = task % count * panels.width, task // count
        top, bottom = k.block(band % blocks, k.size("block_rows"), height)
        a_start, b_start = k.offsets("batches", band // blocks, 2)
        for first in k.loop(0, k.at_least(steps, 1), _STRETCH):
            end = k.at_most(first + _STRETCH, steps)
            if prepacked:
                stretch = b + (left * steps + first * panels.width)
            else:
                stretch = staged
                panels.fill(k, staged.raw, b.raw + b_start, left, first, end)
            rows = a + (a_start + top * steps)
            _stretch(k, panels, rows, stretch, block, bottom - top, first, end - first)
        corner = (band // blocks * height + top) * k.size("columns")
        _finish(k, epilogue, panels.width, block, bottom - top, corner, left)


def _choose_panels(program: CpuProgram, a: View, b: DataType, columns: int) -> Panels:
    target = program.target
    b = DataType.BFLOAT16 if b.is_block else b
    paired = target.has_bfloat16 and a.dtype is b is DataType.BFLOAT16 and a.shape[-1] % 2 == 0
    # Six rows of accumulators, one row of the panel and one broadcast fill the registers.
    vectors = min(target.registers // 8, 2 if columns <= 2 * target.lanes else 4)
    return Panels(b, paired, vectors * target.lanes)


def _multiply(program: CpuProgram, plan: ops.Matmul, target: View, epilogue: Expression) -> None:
    a = program.read(plan.a)
    a = a.transposed() if plan.transpose_a else a.reshape((1, *a.shape)[-max(2, len(a.shape)) :])
    columns = (1, *plan.b.shape)[-2] if plan.transpose_b else (1, *plan.b.shape[1:])[-1]
    panels = _choose_panels(program, a, plan.b.dtype, columns)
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

    pattern = Pattern.of(epilogue, lambda leaf: leaf is ops.PRODUCT or isinstance(leaf, View))
    bias: View | None = pattern.arrays[1] if len(pattern.arrays) > 1 else None
    count, blocks = blocks_of(columns, panels.width), blocks_of(rows, _BLOCK_ROWS)
    if count * blocks * batches % 2 and rows >= 4 * _TILE_ROWS:
        blocks += 1
    tiles = blocks_of(rows, blocks * _TILE_ROWS)
    blocks = blocks_of(rows, tiles * _TILE_ROWS)
    program.launch(
        _product(
            panels,
            prepacked,
            Epilogue(pattern.expression, bias.dtype if bias else None, target.dtype),
        ),
        batches * blocks * count,
        batches * (rows + 8) * count * panels.width * (steps // 4 + pattern.cost),
        a=a,
        b=b,
        bias=bias,
        target=target,
        batches=table,
        rows=rows,
        steps=steps,
        columns=columns,
        panels=count,
        blocks=blocks,
        block_rows=tiles * _TILE_ROWS,
        pace=min(16, blocks_of(panels.width, tiles)) if prepacked and tiles > 1 else 0,
        **pattern.scalars,
    )


@ops.matmul.kernel(CPU)
@ops.linear.kernel(CPU)
def matmul(plan: Plan[ops.Matmul], program: CpuProgram) -> None:
    product = plan.attributes
    bias, columns = product.bias, (1, *product.shape)[-1]
    per_column = (
        len(product.b.shape) > 1
        and bias is not None
        and bias.logical_volume() == columns == (1, *bias.shape)[-1]
    )
    if bias is None or per_column:
        epilogue = map_leaves(
            product.epilogue, lambda leaf: program.read(leaf) if isinstance(leaf, Tensor) else leaf
        )
        _multiply(program, product, program.write(), epilogue)
        return
    plain = program.scratch(product.shape, DataType.FLOAT32)
    _multiply(program, product, plain, ops.PRODUCT)
    program.pointwise(
        program.write(),
        map_leaves(product.epilogue, lambda leaf: plain if leaf is ops.PRODUCT else leaf),
    )
