"""Bounds checks on data that serves as indices."""

from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.core.tensor import Tensor, load
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.value import I64, U64, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.reference import widen


def require_index(k: KernelCode, given: Value) -> Value:
    """Return an index as int64, or stop unless it is from 0 to below the launch's `limit`."""
    index = given.to(I64)
    invalid = index.to(U64) >= k.size("limit").to(U64)
    with k.when(invalid | ~(given >= 0) if given.type.kind == "float" else invalid):
        k.fail(k.index(1))
    return index


def read_indices(program: CpuProgram, tensor: Tensor, limit: int, bound: str) -> View:
    """Return the one tensor of indices that a program's kernels pass to `require_index`.

    `bound` says in the error where the limit comes from.
    """
    indices = program.read(tensor)

    def explain(status: int, operands: list[Any]) -> Exception:
        # Any thread may have stopped first, so the first bad index is found here.
        given = widen(load(operands[indices.slot], tensor.spec)).flatten()
        index = given[~((given >= 0) & (given < limit))][0].item()
        return OutOfRangeError(f"{tensor} holds index {index}, which is out of range; {bound}")

    program.explain = explain
    return indices


@kernel
def _check(k: KernelCode, dtype: DataType) -> None:
    for at in k.loop(0, k.size("count")):
        require_index(k, k.array("indices", dtype).load(at))


def check_indices(program: CpuProgram, indices: View, limit: int) -> None:
    """Check all indices in a launch of their own, before anything is written."""
    count = indices.volume
    program.launch(_check(indices.dtype), 1, count, indices=indices, count=count, limit=limit)
