"""Embedding: check every index, then copy rows as they are stored."""

from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.core.tensor import load
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import I64, U8
from ttnn_ops.registry.ops import embedding as ops
from ttnn_ops.registry.plan import Plan


@kernel
def _check_indices(k: KernelCode, dtype: DataType) -> None:
    indices = k.array("indices", dtype)
    for position in k.loop(0, k.size("count")):
        given = indices.load(position)
        index = given.to(I64)
        with k.when((index < 0) | (index >= k.size("rows")) | index.to(given.type).differs(given)):
            k.fail(position + 1)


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
    indices, output = program.read(tensor), program.stored_output()
    rows, row_bytes = weight.shape[-2], weight.dtype.row_bytes(weight.shape[-1])

    def explain(status: int, operands: list[Any]) -> Exception:
        index = load(operands[indices.slot], tensor.spec).flatten()[status - 1].item()
        return OutOfRangeError(
            f"{tensor} holds index {index}, which is out of range; {weight} has {rows} rows"
        )

    program.explain = explain
    count = indices.volume
    program.launch(_check_indices(indices.dtype), 1, count, indices=indices, count=count, rows=rows)
    gathered = (
        output if output.dtype is weight.dtype else program.scratch(output.shape, weight.dtype)
    )
    program.launch(
        _gather_rows(indices.dtype),
        tasks=count,
        work=output.volume,
        indices=indices,
        table=program.stored(weight),
        target=gathered,
        row_bytes=row_bytes,
    )
    if gathered is not output:
        program.copy(output, gathered)
