"""Products in which every row has its own matrix, and ops that start at a run-time row."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.positions import read_integers, take_rows
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import RUN
from ttnn_ops.device.cpu.value import F32
from ttnn_ops.device.shared.experimental import rotate, rotate_by_matrix
from ttnn_ops.device.shared.transformer import split_heads
from ttnn_ops.device.view import View, coalesce
from ttnn_ops.registry.ops import experimental as ops
from ttnn_ops.registry.ops import experimental_rotary as rotary_ops
from ttnn_ops.registry.ops import matmul, reduction
from ttnn_ops.registry.ops.experimental_heads import nlp_create_qkv_heads_decode
from ttnn_ops.registry.ops.kv_cache import Integers
from ttnn_ops.registry.plan import Plan


@kernel
def _row_products(k: KernelCode, dtypes: tuple[DataType, ...]) -> None:
    target, a, b = map(k.array, ("target", "a", "b"), dtypes)
    depth, columns, kind = k.size("depth"), k.size("columns"), F32.times(k.lanes)
    for task in k.tasks():
        result, row, matrix = (
            array + offset
            for array, offset in zip((target, a, b), k.offsets("rows", task, 3), strict=True)
        )
        for at, mask in k.vectors(0, columns, k.lanes):
            total = k.variable(k.constant(0, kind))
            for first in k.loop(0, depth, RUN):
                run = k.variable(k.constant(0, kind))
                for step in k.loop(first, k.at_most(first + RUN, depth)):
                    line = matrix.load(step * columns + at, k.lanes, mask)
                    run.value = k.fma(line, row.load(step), run.value)
                total.value += run.value
            result.store(at, total.value, mask)


def _multiply_rows(program: CpuProgram, target: View, a: View, b: View) -> None:
    """Multiply the rows ``[..., K]`` by the dense matrices ``[..., K, N]``, which broadcast."""
    leading, (depth, columns) = a.shape[:-1], b.shape[-2:]
    views = target, a, b.expand((*leading, depth, columns))
    if target.volume:
        program.launch(
            _row_products(tuple(view.dtype for view in views)),
            tasks=target.volume // columns,
            work=target.volume * depth // 2,
            rows=offset_table(*coalesce(leading, [view.strides[: len(leading)] for view in views])),
            depth=depth,
            columns=columns,
            target=target,
            a=a,
            b=b,
        )


@ops.group_attn_matmul.kernel(CPU)
@ops.attn_matmul.kernel(CPU)
def per_user_product(plan: Plan[tuple[Tensor, Tensor]], program: CpuProgram) -> None:
    a, b = map(program.read, plan.attributes)
    users, kv_heads, depth, columns = b.shape
    target, a = (view.permute((2, 1, 0, 3)).split(1, kv_heads) for view in (program.write(), a))
    _multiply_rows(program, target, a, b.reshape((users, kv_heads, 1, 1, depth, columns)))


def _take_rows(
    program: CpuProgram, tensors: Sequence[Tensor], first: Integers, count: int
) -> list[View]:
    start = read_integers(program, first, 1)
    return [take_rows(program, tensor, start, count) for tensor in tensors]


rotary_ops.rotary_embedding_llama.kernel(CPU)(partial(rotate_by_matrix, multiply=_multiply_rows))
rotary_ops.rotary_embedding.kernel(CPU)(partial(rotate, take_rows=_take_rows))
nlp_create_qkv_heads_decode.kernel(CPU)(partial(split_heads, take_rows=_take_rows))


@ops.fast_reduce_nc.kernel(CPU)
def fast_reduce_nc(plan: Plan[Any], program: CpuProgram) -> None:
    reduction.sum.kernels[CPU](plan, program)


@ops.minimal_matmul.kernel(CPU)
def minimal_matmul(plan: Plan[Any], program: CpuProgram) -> None:
    matmul.linear.kernels[CPU](plan, program)
