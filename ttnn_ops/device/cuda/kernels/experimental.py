"""Products in which every user has its own matrix, and ops that start at a run-time row."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cuda.indices import checked_positions, gather_rows
from ttnn_ops.device.cuda.kernels.matmul import multiply_views
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.shared.experimental import rotate, rotate_halves
from ttnn_ops.device.shared.transformer import copy_heads
from ttnn_ops.device.view import View
from ttnn_ops.registry.expression import Apply
from ttnn_ops.registry.ops import experimental as ops
from ttnn_ops.registry.ops import experimental_rotary as rotary_ops
from ttnn_ops.registry.ops.experimental_heads import nlp_create_qkv_heads_decode
from ttnn_ops.registry.ops.kv_cache import Integers
from ttnn_ops.registry.ops.transformer_heads import Split
from ttnn_ops.registry.plan import MultiPlan, Plan


def _take_rows(program: CudaProgram, tensor: Tensor, first: Integers, count: int) -> View:
    """Return some rows of a single matrix, from a run-time row on. Only those are unpacked."""
    *ones, rows, width = tensor.shape
    start = checked_positions(program, "row", first, 1, rows - count + 1)
    taken = program.scratch((*ones, count, width), tensor.dtype)
    gather_rows(program, taken, program.stored(tensor), start)
    return program.dense(taken, DataType.BFLOAT16) if tensor.dtype.is_block else taken


@ops.group_attn_matmul.kernel(CUDA)
@ops.attn_matmul.kernel(CUDA)
def per_user_product(plan: Plan[tuple[Tensor, Tensor]], program: CudaProgram) -> None:
    a, b = map(program.read, plan.attributes)
    target, a = (view.permute((2, 1, 0, 3)).split(1, b.shape[1]) for view in (program.write(), a))
    multiply_views(program, target, a, b.unsqueeze(2))


@rotary_ops.rotary_embedding_llama.kernel(CUDA)
def rotate_by_matrix(plan: Plan[rotary_ops.MatrixRotary], program: CudaProgram) -> None:
    x, cos, sin, matrix = map(program.read, plan.attributes[:4])
    for dim, size in enumerate(plan.attributes.corner):
        cos, sin = cos.take(dim, range(size)), sin.take(dim, range(size))
    rotated, side = program.scratch(x.shape, DataType.FLOAT32), matrix.shape[3]
    runs = (x.volume // side, side)
    multiply_views(program, rotated.reshape(runs), x.reshape(runs), matrix.reshape((side, side)))
    program.pointwise(program.write(), Apply("sum_of_products", (x, cos, rotated, sin)))


@rotary_ops.rotary_embedding.kernel(CUDA)
def rotate_at_token(plan: Plan[rotary_ops.Rotary], program: CudaProgram) -> None:
    tensor, cos, sin, token = plan.attributes
    if token is None:
        rotate(plan, program)
        return
    tables = (_take_rows(program, each, token, 1) for each in (cos, sin))
    rotate_halves(program, program.read(tensor), *tables)


@nlp_create_qkv_heads_decode.kernel(CUDA)
def split_users(plan: MultiPlan[Split], program: CudaProgram) -> None:
    split, source = plan.attributes, None
    if split.first_token is not None:
        users = plan.outputs[0].shape[1]
        source = _take_rows(program, split.parts[0].tensor, split.first_token, users)
    copy_heads(split, program, source)
