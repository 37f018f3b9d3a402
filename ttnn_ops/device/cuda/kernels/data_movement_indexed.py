"""Gathers: check every index, then read through them."""

from dataclasses import replace

from ttnn_ops.device.cuda.indices import checked_indices
from ttnn_ops.device.cuda.pointwise import cover
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.registry.ops import data_movement_indexed as ops
from ttnn_ops.registry.plan import Plan


@ops.gather.kernel(CUDA)
@ops.tosa_gather.kernel(CUDA)
def gather(plan: Plan[ops.Indexed], program: CudaProgram) -> None:
    tensor, dim, given, index_shape, shape, *_ = plan.attributes
    target = program.write().reshape(shape)
    source = program.dense(program.read(tensor), target.dtype).reshape(tensor.shape or (1,))
    limit, steps = source.shape[dim], list(source.strides)
    indices = checked_indices(program, given, limit, f"{tensor} has size {limit} along dim {dim}")
    step, steps[dim] = steps[dim], 0
    views = [target, indices.reshape(index_shape).expand(shape), replace(source, strides=(*steps,))]
    with program.kernel("gather") as k:
        (at, place, line), mask = cover(k, views)
        index = k.array(indices).load(place, mask)
        values = k.array(source).load_raw(line + index * k.size(step), mask & (index >= 0))
        k.array(target).store_raw(at, values, mask)
