"""The bounds check that runs before any kernel uses data as indices."""

import operator
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.core.tensor import Tensor, load
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.value import I64, Value
from ttnn_ops.device.view import View


@kernel
def _check(k: KernelCode, dtype: DataType) -> None:
    indices, count = k.array("indices", dtype), k.size("count")

    def is_invalid(given: Value) -> Value:
        return ~(given >= 0) | (given.to(I64) >= k.size("limit"))

    for at, mask in k.vectors(0, count, k.target.lanes):
        invalid = is_invalid(indices.load(at, k.target.lanes, mask))
        with k.when(invalid.fold(operator.or_)):
            for position in k.loop(at, k.at_most(at + k.target.lanes, count)):
                with k.when(is_invalid(indices.load(position))):
                    k.fail(position + 1)


def checked_indices(program: CpuProgram, tensor: Tensor, limit: int, bound: str) -> View:
    """Return a tensor of indices, and stop the program unless all are from 0 to below `limit`.

    `bound` says in the error where the limit comes from. A program can check one tensor.
    """
    indices = program.read(tensor)

    def explain(status: int, operands: list[Any]) -> Exception:
        index = load(operands[indices.slot], tensor.spec).flatten()[status - 1].item()
        return OutOfRangeError(f"{tensor} holds index {index}, which is out of range; {bound}")

    program.explain = explain
    count = indices.volume
    program.launch(_check(indices.dtype), 1, count, indices=indices, count=count, limit=limit)
    return indices
