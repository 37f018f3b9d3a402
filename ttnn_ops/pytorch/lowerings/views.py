"""Ops that change only a value's shape and strides."""

import math
from collections.abc import Sequence
from typing import Any

from ttnn_ops.pytorch.lowerings.table import Site, aten, lowers
from ttnn_ops.pytorch.values import Value


@lowers(
    aten.alias.default,
    aten.clone.default,
    aten.detach.default,
    aten.lift_fresh_copy.default,
    restrides=True,
)
def same(site: Site, x: Value, **layout: Any) -> Value:
    return x


@lowers(aten.view.default, aten._unsafe_view.default, restrides=True)
def view(site: Site, x: Value, shape: Sequence[int]) -> Value:
    return x.reshape([x.volume // -math.prod(shape) if size == -1 else size for size in shape])


@lowers(aten.permute.default, restrides=True)
def permute(site: Site, x: Value, dims: Sequence[int]) -> Value:
    return x.permute(dims)


@lowers(aten.transpose.int, aten.t.default, restrides=True)
def transpose(site: Site, x: Value, first: int = 0, second: int = -1) -> Value:
    return x.transpose(first, second)


@lowers(aten.expand.default, restrides=True)
def expand(site: Site, x: Value, shape: Sequence[int], implicit: bool = False) -> Value:
    sizes = enumerate(shape, -len(shape))
    return x.expand([x.shape[dim] if size == -1 else size for dim, size in sizes])


@lowers(aten.unsqueeze.default, restrides=True)
def unsqueeze(site: Site, x: Value, dim: int) -> Value:
    dim %= x.rank + 1
    return x.reshape((*x.shape[:dim], 1, *x.shape[dim:]))


@lowers(aten.squeeze.default, aten.squeeze.dim, aten.squeeze.dims, restrides=True)
def squeeze(site: Site, x: Value, dims: int | Sequence[int] | None = None) -> Value:
    dims = range(x.rank) if dims is None else [dims] if isinstance(dims, int) else dims
    named = {dim % max(x.rank, 1) for dim in dims}
    return x.reshape([size for dim, size in enumerate(x.shape) if size != 1 or dim not in named])
