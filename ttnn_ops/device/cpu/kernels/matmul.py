"""Matrix products: their operands, arranged for the product kernel."""

import math
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.epilogue import Ending
from ttnn_ops.device.cpu.panels import packed
from ttnn_ops.device.cpu.product import Product, Walk, choose_panels
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Expression, map_leaves
from ttnn_ops.registry.fusion import fusible
from ttnn_ops.registry.ops import matmul as ops
from ttnn_ops.registry.plan import MultiPlan, Plan


def _matrices(program: CpuProgram, tensor: Tensor, transposed: bool) -> View:
    """Return the right operand as ``[..., K, N]``."""
    view = program.read(tensor)
    if len(view.shape) == 1:
        return view.reshape((*view.shape, 1))
    return view.transposed() if transposed else view


def _multiply(program: CpuProgram, plan: ops.Matmul, target: View, epilogue: Expression) -> None:
    a = program.read(plan.a)
    a = a.transposed() if plan.transpose_a else a.reshape((1, *a.shape)[-max(2, len(a.shape)) :])
    a, has_columns = program.dense(a), len(plan.b.shape) > 1
    columns = plan.b.shape[-1 - plan.transpose_b] if has_columns else 1
    (rows, depth), shared = a.shape[-2:], math.prod(plan.b.shape[:-2]) == 1
    as_stored = shared and has_columns and not plan.transpose_b
    panels = choose_panels(program.target, plan.b.dtype, columns, as_stored)
    arrange = partial(_matrices, transposed=plan.transpose_b)
    if shared:
        b = packed(program, plan.b, plan.transpose_b, panels, (1, depth, columns), arrange)
        rows, batches = rows * math.prod(plan.batch), Walk([], [[]] * 4)
    else:
        b = program.dense(arrange(program, plan.b))
        whole = View.dense(0, a.dtype, (*plan.batch, rows, columns))
        steps = [
            view.expand((*plan.batch, *view.shape[-2:])).strides[:-2] for view in (a, b, whole)
        ]
        batches = Walk(plan.batch, [*steps, [0] * len(plan.batch)])
    ending = Ending.of(program, epilogue, target.shape if has_columns else (1,), target.dtype)
    lines = Walk([rows], [[depth], [columns]])
    Product(a, b, panels, columns, lines, batches, [0], depth).launch(program, ending, target)


def multiply(program: CpuProgram, product: ops.Matmul, target: View) -> None:
    """Compute a product with its epilogue."""
    epilogue = product.epilogue
    if product.padded_bias and product.bias is not None:
        bias = program.read(product.bias)
        row = View.dense(bias.slot, bias.dtype, target.shape[-1:])
        epilogue = map_leaves(epilogue, lambda leaf: row if leaf is product.bias else leaf)
    if len(product.b.shape) > 1 and target.volume == math.prod(product.shape):
        _multiply(program, product, target, epilogue)
        return
    # The result has no columns, or a bias makes it larger than the product.
    plain = program.scratch(product.shape, DataType.FLOAT32)
    _multiply(program, product, plain, ops.PRODUCT)
    program.pointwise(
        target, map_leaves(epilogue, lambda leaf: plain if leaf is ops.PRODUCT else leaf)
    )


@ops.matmul.kernel(CPU)
@ops.linear.kernel(CPU)
@ops.addmm.kernel(CPU)
@fusible
def matmul(plan: Plan[ops.Matmul], program: CpuProgram) -> None:
    multiply(program, plan.attributes, program.write())


@ops.matmul_batched_weights.kernel(CPU)
def matmul_batched_weights(plan: MultiPlan[list[ops.Matmul]], program: CpuProgram) -> None:
    for index, product in enumerate(plan.attributes):
        multiply(program, product, program.write(index))
