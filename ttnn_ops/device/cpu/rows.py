"""Passes along one row, which reductions and norms share."""

from collections.abc import Callable, Sequence

from ttnn_ops.device.cpu.code import Index
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.value import F64, Type, Value

#: A float32 lane adds up at most this many terms before its sum moves on in float64.
RUN = 128

#: Gives the terms at a position, under a mask.
Terms = Callable[[Value, Value | None], Sequence[Value]]


def row_sums(
    k: KernelCode, start: Index, end: Value, kind: Type, count: int, terms: Terms
) -> list[Value]:
    """Return `count` sums over a range, in float64 or int64. `kind` is the terms' vector type."""
    wide = F64 if kind.kind == "float" else kind.times(1)
    totals = [k.variable(k.constant(0, wide)) for _ in range(count)]
    for first in k.loop(start, end, RUN * kind.lanes):
        sums = [k.variable(k.constant(0, kind)) for _ in range(count)]
        for at, mask in k.vectors(first, k.at_most(first + RUN * kind.lanes, end), kind.lanes):
            for partial, term in zip(sums, terms(at, mask), strict=True):
                partial.value += term if mask is None else k.where(mask, term, 0)
        for total, partial in zip(totals, sums, strict=True):
            total.value += partial.value.fold(Value.__add__).to(wide)
    return [total.value for total in totals]
