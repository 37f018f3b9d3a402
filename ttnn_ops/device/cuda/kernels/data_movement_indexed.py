"""Gathers and scatters: check every index, then read or write through them."""

from dataclasses import replace

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cuda.indices import checked_indices
from ttnn_ops.device.cuda.kernel import KernelCode
from ttnn_ops.device.cuda.pointwise import cover
from ttnn_ops.device.cuda.program import CUDA, PASSED, CudaProgram
from ttnn_ops.device.cuda.value import Term
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import data_movement_indexed as ops
from ttnn_ops.registry.plan import Decline, Plan


def _indices(program: CudaProgram, indexed: ops.Indexed) -> View:
    tensor, dim = indexed.tensor, indexed.dim
    limit = (*tensor.shape, 1)[dim]
    bound = f"{tensor} has size {limit} along dim {dim}"
    checked = checked_indices(program, indexed.indices, limit, bound)
    return checked.reshape(indexed.index_shape).expand(indexed.shape)


def _follow(
    k: KernelCode, indexed: ops.Indexed, indices: View, plain: View
) -> tuple[Term, Term, Term]:
    """Return offsets in a view of the indices' shape, the offsets that they pick, and a mask."""
    steps = list(View.dense(0, plain.dtype, indexed.tensor.shape or (1,)).strides)
    step, steps[indexed.dim] = steps[indexed.dim], 0
    (place, at, line), mask = cover(k, [indices, plain, replace(indices, strides=tuple(steps))])
    index = k.array(indices).load(place, mask)
    return at, line + index * k.size(step), mask & (index >= 0)


@ops.gather.kernel(CUDA)
@ops.tosa_gather.kernel(CUDA)
def gather(plan: Plan[ops.Indexed], program: CudaProgram) -> None:
    indexed = plan.attributes
    target, indices = program.write().reshape(indexed.shape), _indices(program, indexed)
    source = program.dense(program.read(indexed.tensor), target.dtype)
    with program.kernel("gather") as k:
        at, picked, mask = _follow(k, indexed, indices, target)
        k.array(target).store_raw(at, k.array(source).load_raw(picked, mask), mask)


@ops.scatter.kernel(CUDA)
@ops.tosa_scatter.kernel(CUDA)
@ops.index_fill.kernel(CUDA)
@ops.indexed_fill.kernel(CUDA)
def scatter(plan: Plan[ops.Indexed], program: CudaProgram) -> None:
    indexed, target = plan.attributes, program.write()
    if indexed.reduce is not None:
        raise Decline("its kernel only replaces values")
    indices = _indices(program, indexed)
    program.copy(target, program.read(indexed.tensor))
    if not indices.volume:
        return
    if isinstance(indexed.source, Tensor):
        source = program.dense(program.read(indexed.source), target.dtype)
        source = source.reshape(source.shape or (1,))
    else:
        source = program.constant(indexed.source, target.dtype).expand(indexed.shape)
    # Of the values for one position the last must win: the one furthest into the source.
    winners = program.scratch(target.shape, DataType.INT64)
    program.fill(winners, PASSED)
    with program.kernel("scatter_claims") as k:
        at, picked, mask = _follow(k, indexed, indices, source)
        k.array(winners).lower_to(picked, -k.index(at), mask)
    with program.kernel("scatter") as k:
        at, mask = k.split_columns(target.volume, k.tile_elements)
        claim = k.array(winners).load(at, mask)
        mask &= claim < PASSED
        k.array(target).store_raw(at, k.array(source).load_raw(-claim, mask), mask)
