"""Embedding: rows are copied as they are stored."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.indices import read_indices, require_index
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.runs import copy_run
from ttnn_ops.device.cpu.value import U8
from ttnn_ops.registry.ops import embedding as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _gather_rows(k: KernelCode, dtype: DataType) -> None:
    indices, row_bytes = k.array("indices", dtype), k.size("row_bytes")
    table, target = k.buffer("table", U8), k.buffer("target", U8)
    for task in k.tasks():
        row = require_index(k, indices.load(task))
        copy_run(k, target + task * row_bytes, table + row * row_bytes, row_bytes)


@ops.embedding.kernel(CPU)
def embedding(plan: Plan[ops.Embedding], program: CpuProgram) -> None:
    tensor, weight = plan.attributes
    output = program.stored_output()
    rows, row_bytes = weight.shape[-2], weight.dtype.row_bytes(weight.shape[-1])
    indices = read_indices(program, tensor, rows, f"{weight} has {rows} rows")
    gathered = (
        output if output.dtype is weight.dtype else program.scratch(output.shape, weight.dtype)
    )
    program.launch(
        _gather_rows(indices.dtype),
        tasks=indices.volume,
        work=output.volume,
        indices=indices,
        table=program.stored(weight),
        target=gathered,
        limit=rows,
        row_bytes=row_bytes,
    )
    if gathered is not output:
        program.copy(output, gathered)
