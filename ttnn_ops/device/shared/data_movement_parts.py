"""Cutting, joining and repeating as strided copies."""

import math

from ttnn_ops.device.program import Program
from ttnn_ops.device.shared import data_movement
from ttnn_ops.registry.ops import data_movement_parts as ops
from ttnn_ops.registry.plan import MultiPlan, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

ops.narrow.kernel(EVERY_BACKEND)(data_movement.slice)


@ops.stack.kernel(EVERY_BACKEND)
def stack(plan: Plan[ops.Stack], program: Program) -> None:
    tensors, dim = plan.attributes
    for index, tensor in enumerate(tensors):
        target = program.write().take(dim, range(index, index + 1))
        program.copy(target, program.read(tensor).unsqueeze(dim))


@ops.split.kernel(EVERY_BACKEND)
@ops.chunk.kernel(EVERY_BACKEND)
def split(plan: MultiPlan[ops.Split], program: Program) -> None:
    (tensor, dim), start = plan.attributes, 0
    for index, output in enumerate(plan.outputs):
        end = start + output.shape[dim]
        program.copy(program.write(index), program.read(tensor).take(dim, range(start, end)))
        start = end


@ops.repeat.kernel(EVERY_BACKEND)
@ops.repeat_interleave.kernel(EVERY_BACKEND)
@ops.expand.kernel(EVERY_BACKEND)
def repeat(plan: Plan[ops.Repeat], program: Program) -> None:
    tensor, source, target = plan.attributes
    if math.prod(target) == tensor.spec.volume:
        program.lend(tensor)
    else:
        program.copy(program.write().reshape(target), program.read(tensor).reshape(source))


@ops.roll.kernel(EVERY_BACKEND)
def roll(plan: Plan[ops.Roll], program: Program) -> None:
    tensor, shape, shifts = plan.attributes
    pieces = [(program.write().reshape(shape), program.read(tensor).reshape(shape))]
    for dim, (size, shift) in enumerate(zip(shape, shifts, strict=True)):
        moves = [(range(shift, size), range(size - shift))]
        if shift:
            moves.append((range(shift), range(size - shift, size)))
        pieces = [
            (target.take(dim, to), source.take(dim, origin))
            for target, source in pieces
            for to, origin in moves
        ]
    for target, source in pieces:
        program.copy(target, source)
