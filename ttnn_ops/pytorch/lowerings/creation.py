"""Ops that make a tensor. Those whose sizes never change are folded before they get here."""

from collections.abc import Sequence
from typing import Any

import ttnn_ops as ops
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.pytorch.lowerings.table import Site, aten, lowers
from ttnn_ops.pytorch.values import Value, cast
from ttnn_ops.registry.plan import Decline


@lowers(aten.full.default)
def full(site: Site, shape: Sequence[int], number: Any, **placement: Any) -> Value:
    return site.filled(shape, number)


@lowers(aten.full_like.default, aten.fill.Scalar)
def full_like(site: Site, x: Value, number: Any, **placement: Any) -> Value:
    return site.filled(x.shape, number)


@lowers(aten.scalar_tensor.default)
def scalar_tensor(site: Site, number: Any, **placement: Any) -> Value:
    return site.filled((), number)


@lowers(aten.empty.memory_format)
def empty(site: Site, shape: Sequence[int], **placement: Any) -> Value:
    return site.filled(shape, 0)


@lowers(aten.arange.start_step)
def arange(site: Site, start: Any, end: Any, step: Any = 1, **placement: Any) -> Value:
    if any(number % 1 for number in (start, end, step)):
        raise Decline("its bounds are not whole numbers")
    steps = ops.arange(int(start), int(end), int(step), dtype=DataType.INT64, device=site.device)
    result: Value = cast(Value.of(steps), site.dtype)
    return result
