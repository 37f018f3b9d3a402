"""Passes along one row, which reductions and norms share."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ttnn_ops.device.cpu.code import Index
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.value import F64, I32, Type, Value

#: A float32 lane adds up at most this many terms before its sum moves on in float64.
RUN = 128
_MOST_SCRATCH_TASKS = 32

#: Gives the terms at a position, under a mask.
Terms = Callable[[Value, Value | None], Sequence[Value]]


class Combine(NamedTuple):
    """An associative operation, with the float and the integer that leave a value unchanged."""

    apply: Callable[[Value, Value], Value]
    neutral_float: float
    neutral_integer: int

    def neutral(self, k: KernelCode, kind: Type) -> Value:
        return k.constant(
            self.neutral_float if kind.kind == "float" else self.neutral_integer, kind
        )


def _larger(a: Value, b: Value) -> Value:
    return a.code.where(b.is_nan(), b, a.code.at_least(a, b))


def _smaller(a: Value, b: Value) -> Value:
    return a.code.where(b.is_nan(), b, a.code.at_most(a, b))


ADD = Combine(Value.__add__, 0, 0)
MULTIPLY = Combine(Value.__mul__, 1, 1)
LARGER = Combine(_larger, -math.inf, -(2**63))
SMALLER = Combine(_smaller, math.inf, 2**63 - 1)


def order_key(k: KernelCode, x: Value) -> Value:
    """Return an int32 that orders as a float32 does. The zeros tie, and all NaNs come last."""
    bits = x.bitcast(I32)
    size = bits & 0x7FFFFFFF
    return k.where(x.is_nan(), 0x7FFFFFFF, k.where(bits < 0, -size, size))


def lane_numbers(k: KernelCode, element: Type, lanes: int) -> Value:
    numbers = ", ".join(f"{element} {lane}" for lane in range(lanes))
    return Value(k, element.times(lanes), f"<{numbers}>")


def scratch_tasks(rows: int) -> tuple[int, int]:
    """Return a count of tasks that is small, as each needs scratch space, and the rows of each."""
    share = blocks_of(rows, _MOST_SCRATCH_TASKS)
    return blocks_of(rows, share), share


def row_sums(
    k: KernelCode,
    start: Index,
    end: Value,
    kind: Type,
    count: int,
    terms: Terms,
    combine: Combine = ADD,
) -> list[Value]:
    """Return `count` sums over a range, in float64 or int64. `kind` is the terms' vector type."""
    wide = F64 if kind.kind == "float" else kind.times(1)
    neutral = combine.neutral(k, kind)
    totals = [k.variable(combine.neutral(k, wide)) for _ in range(count)]
    for first in k.loop(start, end, RUN * kind.lanes):
        sums = [k.variable(neutral) for _ in range(count)]
        for at, mask in k.vectors(first, k.at_most(first + RUN * kind.lanes, end), kind.lanes):
            for partial, term in zip(sums, terms(at, mask), strict=True):
                counted = term if mask is None else k.where(mask, term, neutral)
                partial.value = combine.apply(partial.value, counted)
        for total, partial in zip(totals, sums, strict=True):
            total.value = combine.apply(total.value, partial.value.fold(combine.apply).to(wide))
    return [total.value for total in totals]
