"""Embedding: check every index, then copy rows as they are stored."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.indices import checked_indices
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import I64, U8
from ttnn_ops.registry.ops import embedding as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _gather_rows(k: KernelCode, dtype: DataType) -> None:
    indices, row_bytes = k.array("indices", dtype), k.size("row_bytes")
    table, target = k.buffer("table", U8), k.buffer("target", U8)
    lanes = 4 * k.target.lanes
    for task in k.tasks():
        row, result = table + indices.load(task).to(I64) * row_bytes, target + task * row_bytes
        for at, mask in k.vectors(0, row_bytes, lanes):
            result.store(at, row.load(at, lanes, mask), mask)


@ops.embedding.kernel(CPU)
def embedding(plan: Plan[ops.Embedding], program: CpuProgram) -> None:
    tensor, weight = plan.attributes
    output = program.stored_output()
    rows, row_bytes = weight.shape[-2], weight.dtype.row_bytes(weight.shape[-1])
    indices = checked_indices(program, tensor, rows, f"{weight} has {rows} rows")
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
        row_bytes=row_bytes,
    )
    if gathered is not output:
        program.copy(output, gathered)
