"""Padding as strided copies of a tensor and of a constant."""

from ttnn_ops.device.program import Program
from ttnn_ops.registry.ops import data_movement_padding as ops
from ttnn_ops.registry.plan import Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND


@ops.pad.kernel(EVERY_BACKEND)
@ops.untilize_with_unpadding.kernel(EVERY_BACKEND)
def pad(plan: Plan[ops.Pad], program: Program) -> None:
    (tensor, starts, value), output = plan.attributes, plan.output
    if output.shape == tensor.shape and output.dtype is tensor.dtype:
        program.lend(tensor)
        return
    source = program.read(tensor).crop(list(map(min, tensor.shape, output.shape)))
    program.surround(program.write(), source, starts, value)


@ops.fill_rm.kernel(EVERY_BACKEND)
@ops.fill_ones_rm.kernel(EVERY_BACKEND)
def fill_corner(plan: Plan[ops.Fill], program: Program) -> None:
    (corner, inside, outside), target = plan.attributes, program.write()
    source = program.constant(inside, target.dtype).expand((*target.shape[:2], *corner))
    program.surround(target, source, [0] * 4, outside)


@ops.fold.kernel(EVERY_BACKEND)
def fold(plan: Plan[ops.Fold], program: Program) -> None:
    tensor, dims, starts, padded, (stride_h, stride_w), cropped = plan.attributes
    if not plan.output.volume:
        return
    batch, height, width, channels = padded
    rows, columns = height // stride_h, width // stride_w
    images = program.padded(program.read(tensor).permute(dims), padded, starts)
    patches = images.split(2, columns).split(1, rows).permute((0, 1, 3, 2, 4, 5))
    if patches.volume == plan.output.volume:
        program.copy(program.write().reshape(patches.shape), patches)
    else:
        folded = (batch, rows, columns, stride_h * stride_w * channels)
        source = program.dense(patches).reshape(folded).crop(cropped)
        program.copy(program.write().reshape(cropped), source)
