"""Reductions that carry more than a float32: variance, product and argmax.

Each is a `Fold`: a small state that walks along one line of ``[outer, length, inner]``. One task
walks a whole line, so no state is ever rounded or stored.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import lines_of
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import MULTIPLY, Combine
from ttnn_ops.device.cpu.value import F32, F64, I64, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import reduction as ops
from ttnn_ops.registry.plan import Plan

State = list[Value]

_COLUMN_BLOCK = 512


class Fold(ABC):
    @abstractmethod
    def start(self, k: KernelCode, first: Value) -> State:
        """Return the state before any step, given the element that the walk begins with."""

    @abstractmethod
    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State: ...

    @abstractmethod
    def merge(self, k: KernelCode, a: State, b: State) -> State:
        """Join the states of two lanes that shared one line."""

    def finish(self, k: KernelCode, state: State) -> Value:
        return state[-1]


def _wide(x: Value) -> Value:
    return x.to(F64) if x.type.kind == "float" else x


@dataclass(frozen=True)
class Total(Fold):
    """A sum or a product, in float64 or int64."""

    combine: Combine

    def start(self, k: KernelCode, first: Value) -> State:
        return [self.combine.neutral(k, _wide(first).type)]

    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State:
        return self.merge(k, state, [_wide(x)])

    def merge(self, k: KernelCode, a: State, b: State) -> State:
        return [self.combine.apply(a[0], b[0])]


@dataclass(frozen=True)
class Variance(Fold):
    """Sums of the distances from the first element, and of their squares.

    That element is within ``sqrt(n)`` deviations of the mean, so float64 absorbs what cancels.
    """

    root: bool

    def start(self, k: KernelCode, first: Value) -> State:
        zero = k.constant(0, F64.times(first.type.lanes))
        return [first.to(F64), zero, zero]

    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State:
        first, total, squares = state
        distance = x.to(F64) - first
        return [first, total + distance, k.fma(distance, distance, squares)]

    def merge(self, k: KernelCode, a: State, b: State) -> State:
        return [a[0], a[1] + b[1], a[2] + b[2]]

    def finish(self, k: KernelCode, state: State) -> Value:
        _, total, squares = state
        count, scalar = k.size("length").to(F64), k.scalar("scalar", F32).to(F64)
        factor = scalar * scalar / (count - k.scalar("correction", F64))
        variance = k.at_least(squares - total * total / count, 0) * factor
        return k.intrinsic("sqrt", variance) if self.root else variance


def _beats(x: Value, best: Value) -> Value:
    return ~(x <= best) & ~best.is_nan()


@dataclass(frozen=True)
class Argmax(Fold):
    """The largest element so far, and its first position."""

    def start(self, k: KernelCode, first: Value) -> State:
        return [first, k.constant(0, I64.times(first.type.lanes))]

    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State:
        return _choose(k, _beats(x, state[0]), [x, position], state)

    def merge(self, k: KernelCode, a: State, b: State) -> State:
        return _choose(k, _beats(b[0], a[0]) | (~_beats(a[0], b[0]) & (b[1] < a[1])), b, a)


def _choose(k: KernelCode, condition: Value, chosen: State, other: State) -> State:
    return [k.where(condition, a, b) for a, b in zip(chosen, other, strict=True)]


def _halves(k: KernelCode, value: Value) -> list[Value]:
    if value.type.lanes > 2:
        return value.parts(value.type.lanes // 2)
    return [k.emit(value.type.times(1), f"extractelement {value}, i32 {lane}") for lane in (0, 1)]


@kernel
def _fold_rows(k: KernelCode, fold: Fold, source_dtype: DataType, target_dtype: DataType) -> None:
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, lanes = k.size("length"), k.lanes
    numbers = Value(k, I64.times(lanes), f"<{', '.join(f'i64 {lane}' for lane in range(lanes))}>")
    for task in k.tasks():
        row = source + task * length
        cells = [k.variable(each) for each in fold.start(k, row.load(0).spread(lanes))]
        for at, mask in k.vectors(0, length, lanes):
            before = [cell.value for cell in cells]
            after = fold.step(k, before, row.load(at, lanes, mask), numbers + at)
            kept = after if mask is None else _choose(k, mask, after, before)
            for cell, value in zip(cells, kept, strict=True):
                cell.value = value
        state = [cell.value for cell in cells]
        while state[0].type.lanes > 1:
            low, high = zip(*(_halves(k, each) for each in state), strict=True)
            state = fold.merge(k, list(low), list(high))
        target.store(task, fold.finish(k, state))


@kernel
def fold_columns(
    k: KernelCode, fold: Fold, source_dtype: DataType, target_dtype: DataType, running: bool
) -> None:
    """Walk down a block of columns. With `running`, every step's result is stored."""
    source, target = k.array("source", source_dtype), k.array("target", target_dtype)
    length, inner, blocks, step = map(k.size, ("length", "inner", "blocks", "step"))
    lanes = k.lanes
    blank = fold.start(k, k.constant(0, (F32 if source_dtype.is_float else I64).times(lanes)))
    cells = [k.local(each.type.times(1), _COLUMN_BLOCK) for each in blank]

    def recall(at: Value) -> State:
        return [cell.load(at, lanes) for cell in cells]

    def remember(at: Value, state: State) -> None:
        for cell, value in zip(cells, state, strict=True):
            cell.store(at, value)

    for task in k.tasks():
        plane = task // blocks
        left, right = k.block(task % blocks, k.size("block_columns"), inner)
        corner, width = (plane * length + k.size("first")) * inner + left, right - left
        for at, mask in k.vectors(0, width, lanes):
            remember(at, fold.start(k, source.load(corner + at, lanes, mask)))
        for row in k.loop(0, length):
            for at, mask in k.vectors(0, width, lanes):
                position = corner + row * step * inner + at
                state = fold.step(k, recall(at), source.load(position, lanes, mask), row)
                remember(at, state)
                if running:
                    target.store(position, fold.finish(k, state), mask)
        if not running:
            for at, mask in k.vectors(0, width, lanes):
                target.store(plane * inner + left + at, fold.finish(k, recall(at)), mask)


def walk(lines: View, reverse: bool = False) -> dict[str, int]:
    """Return the tasks and sizes of a launch along the middle dimension of `lines`."""
    outer, length, inner = lines.shape
    block_columns = _COLUMN_BLOCK if outer > 7 else min(_COLUMN_BLOCK, 32 * blocks_of(inner, 64))
    blocks = blocks_of(inner, block_columns)
    return {
        "tasks": outer * blocks,
        "work": 3 * lines.volume + 32 * outer,
        "length": length,
        "inner": inner,
        "blocks": blocks,
        "block_columns": block_columns,
        "first": length - 1 if reverse else 0,
        "step": -1 if reverse else 1,
    }


def fold_view(
    program: CpuProgram,
    target: View,
    source: View,
    dims: Collection[int],
    fold: Fold,
    *,
    scalar: float = 1,
    correction: float = 0,
    **numbers: float,
) -> None:
    """Fold a view along some dimensions, none of them empty, into a dense target.

    `scalar` and `correction` are a variance's; `numbers` are any others that the fold reads.
    """
    lines = lines_of(program, source, dims)
    if lines.shape[2] == 1:
        variant = _fold_rows(fold, lines.dtype, target.dtype)
    else:
        variant = fold_columns(fold, lines.dtype, target.dtype, False)
    arguments: dict[str, Any] = {"scalar": scalar, "correction": correction, **numbers}
    program.launch(variant, source=lines, target=target, **arguments, **walk(lines))


def _build(plan: Plan[ops.Reduce], program: CpuProgram, fold: Fold, if_empty: float) -> None:
    tensor, dims, scalar, correction = plan.attributes
    if plan.attributes.length:
        source, target = program.read(tensor), program.write()
        fold_view(program, target, source, dims, fold, scalar=scalar, correction=correction)
    else:
        program.fill(program.write(), if_empty)


ops.var.kernel(CPU)(partial(_build, fold=Variance(root=False), if_empty=math.nan))
ops.std.kernel(CPU)(partial(_build, fold=Variance(root=True), if_empty=math.nan))
ops.prod.kernel(CPU)(partial(_build, fold=Total(MULTIPLY), if_empty=1))
ops.argmax.kernel(CPU)(partial(_build, fold=Argmax(), if_empty=0))
