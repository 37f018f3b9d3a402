"""Matrix products, with any strides. A weight in a block format is read as it is stored."""

import math
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cuda.blocks import decode
from ttnn_ops.device.cuda.kernel import blocks_of
from ttnn_ops.device.cuda.products import accumulate, choose_tiling, finish
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import BF16, Term, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression, map_leaves
from ttnn_ops.registry.fusion import fusible
from ttnn_ops.registry.ops import experimental
from ttnn_ops.registry.ops import matmul as ops
from ttnn_ops.registry.plan import MultiPlan, Plan

# Neighbouring tasks take this many blocks of rows, so that they share operands in the L2 cache.
_BAND = 8
# With more rows than this, unpacking a weight once is cheaper than decoding it for every block.
_PACKED_ROWS = 64


def multiply_views(
    program: CudaProgram, target: View, a: View, b: View, epilogue: Expression = ops.PRODUCT
) -> None:
    """Multiply ``[..., M, K]`` by ``[..., K, N]``. The epilogue's views have the target's shape."""
    *batch, height, columns = target.shape
    depth = a.shape[-1]
    a, b = a.expand((*batch, height, depth)), b.expand((*batch, depth, columns))
    # The dimensions along which the right operand stays the same count as more rows.
    split = max((dim + 1 for dim, step in enumerate(b.strides[:-2]) if step), default=0)
    planes, lines = target.shape[:split], target.shape[split:-1]
    batches, rows = math.prod(planes), math.prod(lines)
    tiling = choose_tiling(rows, columns, batches, a.dtype, b.dtype)
    with program.kernel("matmul", tiling.warps, tiling.stages) as k:
        blocks = blocks_of(rows, tiling.height)
        band = math.gcd(blocks, _BAND)
        block = k.split(band)
        column, has_column = k.split_columns(columns, tiling.width)
        block += k.split(blocks // band) * k.size(band)
        row, plane = block * tiling.height + k.rows(tiling.height), k.split(batches)
        has_row, length = row < k.size(rows), k.size(depth)

        def row_starts(view: View) -> Term:
            (down,) = k.offsets(row, lines, [view.strides[split:-1]])
            return k.offsets(plane, planes, [view.strides[:split]])[0] + down

        left, right = row_starts(a), k.offsets(plane, planes, [b.strides[:split]])[0]

        def operands(first: Term) -> tuple[Value, Value]:
            across, down = k.columns(tiling.depth) + first, k.rows(tiling.depth) + first
            at = left + k.offset([across], a.strides[-1:])
            a_tile, mask = k.array(a).load_raw(at, has_row & (across < length)), down < length
            if b.dtype.is_block:
                start = down * k.size(b.dtype.row_bytes(columns))
                return a_tile, decode(k, k.array(b), start, column, mask & has_column, BF16)
            at = right + k.offset([down, column], b.strides[-2:])
            return a_tile, k.array(b).load_raw(at, mask & has_column)

        def locate(view: View) -> Term:
            return row_starts(view) + k.offset([column], view.strides[-1:])

        sums = accumulate(k, tiling, depth, operands)
        finish(k, sums, epilogue, target, locate, has_row & has_column)


def _matrices(program: CudaProgram, product: ops.Matmul) -> tuple[View, View]:
    a, weight = program.read(product.a), product.b
    a = a.unsqueeze(0) if len(a.shape) == 1 else a.transposed() if product.transpose_a else a
    plain = len(weight.shape) > 1 and math.prod(weight.shape[:-2]) == 1 and not product.transpose_b
    if plain and math.prod(product.shape[:-1]) <= _PACKED_ROWS:
        return a, program.stored(weight)
    b = program.read(weight)
    return a, b.unsqueeze(1) if len(b.shape) == 1 else b.transposed() if product.transpose_b else b


def _with_ones(view: View, shape: tuple[int, ...]) -> View:
    """Give a view a shape that differs from its own only in dimensions of size 1."""
    steps = (step for size, step in zip(view.shape, view.strides, strict=True) if size != 1)
    strides = tuple(0 if size == 1 else next(steps) for size in shape)
    return View(view.slot, view.dtype, shape, strides, view.offset)


def multiply(program: CudaProgram, product: ops.Matmul, target: View) -> None:
    """Compute a product with its epilogue."""
    if not target.volume:
        return
    a, b = _matrices(program, product)
    shape = (*product.batch, a.shape[-2], b.shape[-1])
    if target.volume != math.prod(shape):
        # The epilogue repeats the product.
        plain = program.scratch(product.shape, DataType.FLOAT32)
        multiply_views(program, plain.reshape(shape), a, b)
        filled = map_leaves(product.epilogue, lambda leaf: plain if leaf is ops.PRODUCT else leaf)
        program.pointwise(target, filled)
        return

    def as_view(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor):
            return leaf
        view = program.read(leaf)
        if product.padded_bias and leaf is product.bias:
            view = view.take(-2, range(1))
        return _with_ones(view.expand(target.shape), shape)

    multiply_views(program, target.reshape(shape), a, b, map_leaves(product.epilogue, as_view))


@ops.matmul.kernel(CUDA)
@ops.linear.kernel(CUDA)
@ops.addmm.kernel(CUDA)
@experimental.minimal_matmul.kernel(CUDA)
@fusible
def matmul(plan: Plan[ops.Matmul], program: CudaProgram) -> None:
    multiply(program, plan.attributes, program.write())


@ops.matmul_batched_weights.kernel(CUDA)
def matmul_batched_weights(plan: MultiPlan[list[ops.Matmul]], program: CudaProgram) -> None:
    for index, product in enumerate(plan.attributes):
        multiply(program, product, program.write(index))
