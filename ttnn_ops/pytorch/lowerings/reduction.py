"""Reductions, scans and softmax. They take the elements in the order in which they lie."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ttnn_ops as ops
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.pytorch.lowerings.table import Site, aten, lowers
from ttnn_ops.pytorch.values import Value, cast, inverse
from ttnn_ops.registry.plan import Decline

Dims = int | Sequence[int] | None


def reduce(op: Callable[..., Any], x: Value, dims: Dims, keepdim: bool, **keywords: Any) -> Value:
    listed = [dims] if isinstance(dims, int) else dims or range(x.rank)
    named, order = {dim % x.rank for dim in listed if x.rank}, x.order
    lying = [at for at, dim in enumerate(order) if dim in named]
    result = Value.of(op(x.permute(order).dense(), lying, True, **keywords)).permute(inverse(order))
    kept = [size for dim, size in enumerate(result.shape) if keepdim or dim not in named]
    return result.reshape(kept)


def _fold(
    op: Callable[..., Any],
    site: Site,
    x: Value,
    dims: Dims = None,
    keepdim: bool = False,
    dtype: Any = None,
) -> Any:
    x = cast(x, site.dtype)
    x = cast(x, DataType.INT64) if x.dtype is DataType.BOOL else x
    return cast(reduce(op, x, dims, keepdim), site.dtype)


lowers(aten.sum.dim_IntList)(partial(_fold, ops.sum))
lowers(aten.mean.default, aten.mean.dim)(partial(_fold, ops.mean))
lowers(aten.amax.default, aten.max.default)(partial(_fold, ops.max))
lowers(aten.amin.default, aten.min.default)(partial(_fold, ops.min))


@lowers(aten.any.default, aten.any.dim, aten.any.dims)
def any_of(site: Site, x: Value, dims: Dims = None, keepdim: bool = False) -> Any:
    x = cast(x, DataType.BOOL)
    if dims is None or isinstance(dims, int) or dims:
        x = cast(reduce(ops.sum, cast(x, DataType.INT64), dims, keepdim), DataType.BOOL)
    return cast(x, site.dtype)


@lowers(aten.var.correction)
def variance(
    site: Site, x: Value, dims: Dims = None, correction: Any = None, keepdim: bool = False
) -> Value:
    if correction not in (None, 0, 1):
        raise Decline("its correction is neither 0 nor 1")
    return reduce(ops.var, x, dims, keepdim, correction=correction != 0)


@lowers(aten.var_mean.correction)
def variance_and_mean(
    site: Site, x: Value, dims: Dims = None, correction: Any = None, keepdim: bool = False
) -> list[Value]:
    return [variance(site, x, dims, correction, keepdim), reduce(ops.mean, x, dims, keepdim)]


@lowers(aten.argmax.default)
def argmax(site: Site, x: Value, dim: int | None = None, keepdim: bool = False) -> Any:
    return cast(Value.of(ops.argmax(x.dense(), dim, keepdim)), site.dtype)


def _along(op: Callable[..., Any], site: Site, x: Value, dim: int, *_: Any, **dtype: Any) -> Any:
    x = cast(x, site.dtype)
    return x.reshape(x.shape or (1,)).along(dim, op).reshape(x.shape)


lowers(aten.cumsum.default)(partial(_along, ops.cumsum))
lowers(aten._softmax.default)(partial(_along, ops.softmax))
