"""The row sums of a norm across devices."""

import math

from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.device.cuda.lines import Chunk, Lines
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F64, Term
from ttnn_ops.registry.ops import normalization_distributed as ops
from ttnn_ops.registry.plan import Plan


@ops.rms_norm_pre_all_gather.kernel(CUDA)
@ops.layer_norm_pre_all_gather.kernel(CUDA)
def sums(plan: Plan[ops.RowSums], program: CudaProgram) -> None:
    tensor, residual, count = plan.attributes
    views = [program.read(each) for each in (tensor, residual) if each is not None]
    with program.kernel("row_sums") as k:
        lines = Lines(k, (math.prod(tensor.shape[:-1]), tensor.shape[-1], 1))
        arrays, column = list(map(k.array, views)), k.columns(TILE_SIZE)

        def value(at: Chunk) -> Term:
            return sum(array.load(at.offset, at.mask).to(F64) for array in arrays)

        for index, term in enumerate((lambda at: value(at) * value(at), value)[:count]):
            padded = k.where(column.equals(0), lines.fold("sum", F64, term), 0)
            place = (lines.number * count + index) * TILE_SIZE + column
            k.array(program.write()).store(place, padded, lines.exists)
