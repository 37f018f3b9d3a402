"""Data movement as strided copies."""

from ttnn_ops.device.program import Program
from ttnn_ops.registry.ops import data_movement as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


@ops.concat.kernel(EVERY_BACKEND)
def concat(plan: Plan[ops.Concat], program: Program) -> None:
    tensors, dim, groups = plan.attributes
    target, start = program.write().split(dim, groups), 0
    for tensor in tensors:
        end = start + tensor.shape[dim] // groups
        program.copy(
            target.take(dim + 1, range(start, end)), program.read(tensor).split(dim, groups)
        )
        start = end


@ops.reshape.kernel(EVERY_BACKEND)
def reshape(plan: Plan[ops.Reshape], program: Program) -> None:
    (tensor, padded), shape = plan.attributes, plan.output.shape
    if padded is not None:
        source = program.padded(program.read(tensor), padded[0]).reshape(padded[1])
        program.copy(program.write(), source.crop(shape))
    elif tensor.dtype.is_block and (1, *tensor.shape)[-1] != (1, *shape)[-1]:
        program.copy(program.stored_output(), program.read(tensor).reshape(shape))
    else:
        program.lend(tensor)


@ops.permute.kernel(EVERY_BACKEND)
@ops.transpose.kernel(EVERY_BACKEND)
def permute(plan: Plan[ops.Permute], program: Program) -> None:
    tensor, dims = plan.attributes
    if not tensor.dtype.is_block and program.stored(tensor).permute(dims).is_dense:
        program.lend(tensor)
    else:
        program.copy(program.write(), program.read(tensor).permute(dims))


@ops.slice.kernel(EVERY_BACKEND)
def slice(plan: Plan[ops.Slice], program: Program) -> None:
    tensor, ranges = plan.attributes
    if plan.output.shape == tensor.shape:
        program.lend(tensor)
        return
    source = program.read(tensor)
    for dim, indices in enumerate(ranges):
        source = source.take(dim, indices)
    program.copy(program.write(), source)
