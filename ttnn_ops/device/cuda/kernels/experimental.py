"""Products in which every user has its own matrix, and ops that start at a run-time row."""

from collections.abc import Sequence
from functools import partial

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cuda.indices import checked_positions, gather_rows
from ttnn_ops.device.cuda.kernels.matmul import multiply_views
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.shared.experimental import rotate, rotate_by_matrix
from ttnn_ops.device.shared.transformer import split_heads
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import experimental as ops
from ttnn_ops.registry.ops import experimental_rotary as rotary_ops
from ttnn_ops.registry.ops.experimental_heads import nlp_create_qkv_heads_decode
from ttnn_ops.registry.ops.kv_cache import Integers
from ttnn_ops.registry.plan import Plan


def _rows_of(program: CudaProgram, tensor: Tensor, first: Integers, count: int) -> View:
    """Return some rows of a single matrix, from a run-time row on. Only those are unpacked."""
    *ones, rows, width = tensor.shape
    start = checked_positions(program, "row", first, 1, rows - count + 1)
    taken = program.scratch((*ones, count, width), tensor.dtype)
    gather_rows(program, taken, program.stored(tensor), start)
    return program.dense(taken, DataType.BFLOAT16) if tensor.dtype.is_block else taken


def _take_rows(
    program: CudaProgram, tensors: Sequence[Tensor], first: Integers, count: int
) -> list[View]:
    return [_rows_of(program, tensor, first, count) for tensor in tensors]


@ops.group_attn_matmul.kernel(CUDA)
@ops.attn_matmul.kernel(CUDA)
def per_user_product(plan: Plan[tuple[Tensor, Tensor]], program: CudaProgram) -> None:
    a, b = map(program.read, plan.attributes)
    target, a = (view.permute((2, 1, 0, 3)).split(1, b.shape[1]) for view in (program.write(), a))
    multiply_views(program, target, a, b.unsqueeze(2))


rotary_ops.rotary_embedding_llama.kernel(CUDA)(partial(rotate_by_matrix, multiply=multiply_views))
rotary_ops.rotary_embedding.kernel(CUDA)(partial(rotate, take_rows=_take_rows))
nlp_create_qkv_heads_decode.kernel(CUDA)(partial(split_heads, take_rows=_take_rows))
