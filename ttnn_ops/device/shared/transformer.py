"""Splitting and joining heads, as strided copies."""

from collections.abc import Callable, Sequence
from typing import Any

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.program import Program
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import experimental_heads
from ttnn_ops.registry.ops import transformer_heads as ops
from ttnn_ops.registry.ops.kv_cache import Integers
from ttnn_ops.registry.plan import Decline, MultiPlan, Plan
from ttnn_ops.registry.prepare import EVERY_BACKEND

#: A back end's way to take some rows of each of some matrices, from one run-time row on.
TakeRows = Callable[[Any, Sequence[Tensor], Integers, int], list[View]]


def _copy_heads(split: ops.Split, program: Program, source: View | None) -> None:
    """Copy each part from its tensor, or from a `source` that stands for it."""
    for index, (tensor, taken, order) in enumerate(split.parts):
        target = program.write(index).permute([order.index(dim) for dim in range(4)])
        if target.volume:
            heads = tensor.shape[-1] // (split.groups * split.size)
            shape = (*target.shape[:2], split.groups, heads, split.size)
            columns = (source or program.read(tensor)).reshape(shape)
            program.copy(target.split(2, split.groups), columns.take(3, taken))


@ops.split_query_key_value_and_split_heads.kernel(EVERY_BACKEND)
@experimental_heads.nlp_create_qkv_heads.kernel(EVERY_BACKEND)
@experimental_heads.nlp_create_qkv_heads_decode.kernel(EVERY_BACKEND)
@experimental_heads.nlp_create_qkv_heads_falcon7b.kernel(EVERY_BACKEND)
@experimental_heads.nlp_create_qkv_heads_segformer.kernel(EVERY_BACKEND)
@experimental_heads.split_query_key_value_and_split_heads.kernel(EVERY_BACKEND)
def split_heads(
    plan: MultiPlan[ops.Split], program: Program, take_rows: TakeRows | None = None
) -> None:
    split, source = plan.attributes, None
    if split.first_token is not None:
        if take_rows is None:
            raise Decline("a strided copy cannot start at a run-time batch_offset")
        users = plan.outputs[0].shape[1]
        (source,) = take_rows(program, [split.parts[0].tensor], split.first_token, users)
    _copy_heads(split, program, source)


@ops.concatenate_heads.kernel(EVERY_BACKEND)
@experimental_heads.nlp_concat_heads.kernel(EVERY_BACKEND)
def join_heads(plan: Plan[Tensor], program: Program) -> None:
    source = program.read(plan.attributes).permute(ops.HEADS_FIRST)
    program.copy(program.write().reshape(source.shape), source)


@experimental_heads.nlp_concat_heads_decode.kernel(EVERY_BACKEND)
def join_heads_decode(plan: Plan[tuple[Tensor, int]], program: Program) -> None:
    tensor, heads = plan.attributes
    unpadded = plan.output.volume == tensor.spec.volume and heads == tensor.shape[2]
    if unpadded and plan.output.dtype is tensor.dtype and not tensor.dtype.is_block:
        program.lend(tensor)
        return
    target = program.write().reshape((1, plan.output.shape[2], heads, tensor.shape[3]))
    program.surround(target, program.read(tensor).take(2, range(heads)), [0] * 4, 0)
