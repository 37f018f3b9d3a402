"""Embedding: check every index, then copy rows as they are stored."""

from ttnn_ops.device.cuda.indices import checked_indices, gather_rows
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.registry.ops import embedding as ops
from ttnn_ops.registry.plan import Plan


@ops.embedding.kernel(CUDA)
def embedding(plan: Plan[ops.Embedding], program: CudaProgram) -> None:
    tensor, weight = plan.attributes
    output, rows = program.stored_output(), weight.shape[-2]
    indices = checked_indices(program, tensor, rows, f"{weight} has {rows} rows")
    converts = output.dtype is not weight.dtype
    gathered = program.scratch(output.shape, weight.dtype) if converts else output
    gather_rows(program, gathered, program.stored(weight), indices)
    if converts:
        program.copy(output, gathered)
