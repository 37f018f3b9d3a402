"""Ops that cut, join, pad and index."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ttnn_ops as ops
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.pytorch.lowerings.table import Site, as_number, aten, lowers
from ttnn_ops.pytorch.values import Value, cast, inverse, pointwise
from ttnn_ops.registry.plan import Decline


@lowers(aten.slice.Tensor)
def take(
    site: Site,
    x: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    part, shape = range(x.shape[dim])[start:end:step], list(x.shape)
    if len(part) == shape[dim]:
        return x
    shape[dim] = len(part)
    if not math.prod(shape):
        return site.filled(shape, 0, x.dtype)

    def cut(tensor: Tensor, at: int) -> Tensor:
        starts, ends, steps = [0] * x.rank, list(tensor.shape), [1] * x.rank
        starts[at], ends[at], steps[at] = part.start, part.stop, step
        return ops.slice(tensor, starts, ends, steps)

    return (x.compact().along(dim, cut) if x.strides[dim] else x.compact()).expand(shape)


@lowers(aten.select.int)
def select(site: Site, x: Value, dim: int, index: int) -> Value:
    shape = list(x.shape)
    size = shape.pop(dim)
    if not -size <= index < size:
        raise OutOfRangeError(f"select: index is {index}; dimension {dim} has size {size}")
    return take(site, x, dim, index % size, index % size + 1).reshape(shape)


@lowers(aten.split_with_sizes.default)
def split(site: Site, x: Value, sizes: Sequence[int], dim: int = 0) -> list[Value]:
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return [take(site, x, dim, start, end) for start, end in bounds]


@lowers(aten.cat.default)
def concatenate(site: Site, values: Sequence[Value], dim: int = 0) -> Value:
    # Torch lets an empty vector stand in for nothing, whatever the rank of the others.
    ranked = [each for each in values if each.shape != (0,)] or values
    parts: list[Value] = [cast(each, site.dtype) for each in ranked if each.shape[dim]]
    if len(parts) < 2:
        return parts[0] if parts else site.filled(ranked[0].shape, 0)
    order = max(parts, key=lambda each: each.volume).order
    tensors = [each.permute(order).dense() for each in parts]
    return Value.of(ops.concat(tensors, order.index(dim % len(order)))).permute(inverse(order))


@lowers(aten.slice_scatter.default)
def replace_slice(
    site: Site,
    x: Value,
    source: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    part = range(x.shape[dim])[start:end]
    if step != 1:
        raise Decline("its slice has a step")
    before = take(site, x, dim, 0, part.start)
    after = take(site, x, dim, part.start + len(part))
    return concatenate(site, [before, cast(source, site.dtype), after], dim)


@lowers(aten.select_scatter.default)
def replace_entry(site: Site, x: Value, source: Value, dim: int, index: int) -> Value:
    shape, index = list(x.shape), index % x.shape[dim]
    shape[dim] = 1
    return replace_slice(site, x, source.reshape(shape), dim, index, index + 1)


@lowers(aten.repeat.default)
def repeat(site: Site, x: Value, counts: Sequence[int]) -> Value:
    shape = (1,) * (len(counts) - x.rank) + x.shape
    return Value.of(ops.repeat(x.dense(shape), list(counts)))


@lowers(aten.constant_pad_nd.default)
def pad(site: Site, x: Value, amounts: Sequence[int], number: Any = 0) -> Value:
    padding = [(0, 0)] * x.rank
    for dim, (before, after) in enumerate(zip(amounts[::2], amounts[1::2], strict=True), 1):
        if min(before, 0) + min(after, 0) < -x.shape[-dim]:
            raise Decline("it crops more than the tensor")
        x = take(site, x, -dim, max(0, -before), x.shape[-dim] + min(0, after))
        padding[-dim] = (max(0, before), max(0, after))
    if not any(map(any, padding)):
        return x
    order = x.order
    lying = [padding[dim] for dim in order]
    padded = ops.pad(x.permute(order).dense(), lying, as_number(number, site.dtype))
    return Value.of(padded).permute(inverse(order))


def _triangle(op: Callable[..., Tensor], site: Site, x: Value, diagonal: int = 0) -> Value:
    return Value.of(op(x.dense(), diagonal))


lowers(aten.tril.default)(partial(_triangle, ops.tril))
lowers(aten.triu.default)(partial(_triangle, ops.triu))


@lowers(aten.embedding.default)
def embedding(site: Site, table: Value, indices: Value, *gradient_settings: Any) -> Value:
    rows = ops.embedding(indices.dense((1, indices.volume)), table.dense())
    return Value.of(rows, (*indices.shape, *table.shape[1:]))


@lowers(aten.gather.default)
def gather(site: Site, x: Value, dim: int, indices: Value, sparse_grad: bool = False) -> Value:
    return Value.of(ops.gather(x.dense(), dim, indices.dense()))


@lowers(aten.index_select.default)
def index_select(site: Site, x: Value, dim: int, indices: Value) -> Value:
    if not x.rank:
        raise Decline("its tensor has no dimensions")
    moved = x.transpose(0, dim)
    table = moved.reshape((moved.shape[0], math.prod(moved.shape[1:])))
    rows = embedding(site, table, indices).reshape((indices.volume, *moved.shape[1:]))
    return rows.transpose(0, dim)


def _given(indices: Sequence[Value | None]) -> dict[int, Value]:
    given = {dim: each for dim, each in enumerate(indices) if each is not None}
    if any(each.dtype in (DataType.BOOL, DataType.UINT8) for each in given.values()):
        raise Decline("it is indexed by a mask")
    return given


def _from_start(indices: Value, size: int) -> Value:
    at = cast(indices, DataType.INT64)
    return pointwise(ops.where, pointwise(ops.ltz, at), pointwise(ops.add, at, size), at)


@lowers(aten.index_put.default)
def index_put(
    site: Site, x: Value, indices: Sequence[Value | None], source: Value, accumulate: bool = False
) -> Value:
    (dim, at), *others = _given(indices).items()
    shape = (*x.shape[:dim], *at.shape, *x.shape[dim + 1 :])
    if others or accumulate or source.rank > len(shape):
        raise Decline("it accumulates, or has several indices")
    rows = source.expand(shape).dense((*x.shape[:dim], at.volume, *x.shape[dim + 1 :]))
    positions = _from_start(at, x.shape[dim]).dense((at.volume,))
    return Value.of(ops.indexed_fill(positions, x.dense(), rows, dim=dim))


@lowers(aten.index.Tensor, aten._unsafe_index.Tensor)
def index(site: Site, x: Value, indices: Sequence[Value | None]) -> Value:
    given = _given(indices)
    dims, others = list(given), [dim for dim in range(x.rank) if dim not in given]
    count, rest = math.prod(x.shape[dim] for dim in dims), [x.shape[dim] for dim in others]
    rows, step = None, 1
    for dim in reversed(dims):
        size = x.shape[dim]
        at = _from_start(given[dim], size)
        if len(dims) > 1:
            # An index outside its own dimension must lead outside the table too.
            inside = pointwise(ops.eq, pointwise(ops.clamp, at, 0, size - 1), at)
            at = pointwise(ops.where, inside, pointwise(ops.multiply, at, step), count)
        rows, step = at if rows is None else pointwise(ops.add, rows, at), step * size
    assert rows is not None
    table = x.permute(dims + others).reshape((count, math.prod(rest)))
    result = embedding(site, table, rows).reshape((*rows.shape, *rest))
    # Indices of neighbouring dimensions take their place; any others go in front.
    first = dims[0] if dims[-1] - dims[0] < len(dims) else 0
    last = rows.rank + first
    return result.permute([*range(rows.rank, last), *range(rows.rank), *range(last, result.rank)])
