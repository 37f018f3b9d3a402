"""Tile sizes, accumulation and the epilogue, which matrix products and convolutions share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cuda.kernel import KernelCode, blocks_of
from ttnn_ops.device.cuda.pointwise import compute, views_in
from ttnn_ops.device.cuda.value import F32, F64, Term, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression
from ttnn_ops.registry.ops.matmul import PRODUCT

# About as many tasks as a large GPU has multiprocessors.
_ENOUGH_TASKS = 100


class Tiling(NamedTuple):
    height: int
    width: int
    depth: int
    warps: int
    stages: int
    #: Whether both operands are bfloat16, which tensor cores multiply exactly.
    narrow: bool


def choose_tiling(rows: int, columns: int, batches: int, *dtypes: DataType) -> Tiling:
    """Take the largest tile that still gives every multiprocessor work."""
    if DataType.FLOAT32 in dtypes:
        return Tiling(16 if rows <= 16 else 64, 64, 32, 4, 2, False)
    if rows <= 16:
        return Tiling(16, 32, 128, 4, 4, True)
    tasks = batches * blocks_of(rows, 128) * blocks_of(columns, 128)
    if min(rows, columns) > 64 and tasks >= _ENOUGH_TASKS:
        return Tiling(128, 128, 64, 8, 3, True)
    return Tiling(64, 64, 64, 4, 4, True)


def accumulate(
    k: KernelCode, tiling: Tiling, depth: int, operands: Callable[[Term], Sequence[Value]]
) -> Term:
    """Sum the products of the two tiles that `operands` gives for each stretch's first step."""
    total = k.variable(k.full((tiling.height, tiling.width), 0, F32 if tiling.narrow else F64))
    for first in k.loop(0, k.size(depth), tiling.depth):
        a, b = operands(first)
        # One long chain of float32 additions would lose more than the error budget allows.
        total.value = (
            k.dot(a, b, total.value) if tiling.narrow else total.value + k.dot(a, b).to(F64)
        )
    return total.value.to(F32)


def finish(
    k: KernelCode,
    sums: Value,
    epilogue: Expression,
    target: View,
    locate: Callable[[View], Term],
    mask: Value,
) -> None:
    """Store an expression of the product and of views that have the target's shape."""
    loaded = {view: k.array(view).load(locate(view), mask) for view in views_in(epilogue)}
    result = compute(k, epilogue, {PRODUCT: sums, **loaded}, target.dtype)
    k.array(target).store(locate(target), result, mask)
