"""Reductions that carry more than a float32.

A `Fold` is a small state that walks along one line of ``[outer, length, inner]``. A long line is
cut into chunks for the threads. Their states are stored unrounded, and a second launch joins them
in order, along with those of any other reduced dimensions.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import working_type
from ttnn_ops.device.cpu.code import Pointer
from ttnn_ops.device.cpu.kernel import KernelCode, kernel, offset_table
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.rows import Combine, lane_numbers
from ttnn_ops.device.cpu.value import F32, F64, U32, Value
from ttnn_ops.device.view import View, coalesce

State = list[Value]

_LARGEST_STATE = 3
_ROW_CHUNK, _COLUMN_CHUNK = 1 << 15, 1 << 11
_COLUMN_BLOCK = 512
_ROWS_AT_ONCE = 4


class Fold(ABC):
    @abstractmethod
    def start(self, k: KernelCode, first: Value, position: Value) -> State:
        """Return the state before any step, given the element that the walk begins with."""

    @abstractmethod
    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State: ...

    @abstractmethod
    def merge(self, k: KernelCode, a: State, b: State) -> State:
        """Combine the states of two lanes that had the same start."""

    def settle(self, k: KernelCode, state: State, count: Value) -> State:
        """Return what a walk of `count` steps has found, for `join` and `finish`."""
        return state

    def join(self, k: KernelCode, a: State, b: State) -> State:
        return self.merge(k, a, b)

    def finish(self, k: KernelCode, state: State) -> list[Value]:
        """Return the results. Each has its own part of the target."""
        return state[-1:]


def _wide(x: Value) -> Value:
    return x.to(F64) if x.type.kind == "float" else x


def choose(k: KernelCode, condition: Value, chosen: State, other: State) -> State:
    return [k.where(condition, a, b) for a, b in zip(chosen, other, strict=True)]


@dataclass(frozen=True)
class Total(Fold):
    """A sum or a product, in float64 or int64."""

    combine: Combine

    def start(self, k: KernelCode, first: Value, position: Value) -> State:
        return [self.combine.neutral(k, _wide(first).type)]

    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State:
        return self.merge(k, state, [_wide(x)])

    def merge(self, k: KernelCode, a: State, b: State) -> State:
        return [self.combine.apply(a[0], b[0])]


class Moments(Fold):
    """Sums of the distances from the first element, and of their squares.

    That element is within ``sqrt(n)`` deviations of the mean, so float64 absorbs what cancels. The
    state settles into a count, a sum and the sum of squared distances from the mean.
    """

    def start(self, k: KernelCode, first: Value, position: Value) -> State:
        zero = k.constant(0, F64.times(first.type.lanes))
        return [k.where(abs(first.to(F32)) < math.inf, first, 0).to(F64), zero, zero]

    def step(self, k: KernelCode, state: State, x: Value, position: Value) -> State:
        first, total, squares = state
        distance = x.to(F64) - first
        return [first, total + distance, k.fma(distance, distance, squares)]

    def merge(self, k: KernelCode, a: State, b: State) -> State:
        return [a[0], a[1] + b[1], a[2] + b[2]]

    def settle(self, k: KernelCode, state: State, count: Value) -> State:
        (first, total, squares), size = state, count.to(F64)
        centred = k.at_least(squares - total * total * (1 / size), 0)
        return [size.spread(first.type.lanes), k.fma(first, size, total), centred]

    def join(self, k: KernelCode, a: State, b: State) -> State:
        gap, count = a[1] / a[0] - b[1] / b[0], a[0] + b[0]
        return [count, a[1] + b[1], a[2] + k.fma(gap * gap, a[0] * b[0] / count, b[2])]


@dataclass(frozen=True)
class Variance(Moments):
    """A launch takes `scalar` and `correction`."""

    root: bool

    def finish(self, k: KernelCode, state: State) -> list[Value]:
        (count, _, squares), scalar = state, k.scalar("scalar", F32).to(F64)
        variance = squares * (scalar * scalar / (count - k.scalar("correction", F64)))
        return [k.intrinsic("sqrt", variance) if self.root else variance]


def _halves(k: KernelCode, value: Value) -> list[Value]:
    if value.type.lanes > 2:
        return value.parts(value.type.lanes // 2)
    return [k.emit(value.type.times(1), f"extractelement {value}, i32 {lane}") for lane in (0, 1)]


def _stored_states(k: KernelCode, like: State) -> list[Pointer]:
    words = k.buffer("states", F64)
    parts = (words + index * k.size("state_count") for index in range(len(like)))
    return [Pointer(at.address, each.type.times(1)) for at, each in zip(parts, like, strict=True)]


def _deliver(
    k: KernelCode, fold: Fold, dtype: DataType | None, state: State, at: Value, mask: Value | None
) -> None:
    """Store the results of a settled state or, with no dtype, the state itself."""
    if dtype is None:
        for part, value in zip(_stored_states(k, state), state, strict=True):
            part.store(at, value, mask)
        return
    for index, value in enumerate(fold.finish(k, state)):
        k.array("target", dtype).store(at + index * k.size("result_count"), value, mask)


def _blank(k: KernelCode, fold: Fold, dtype: DataType) -> State:
    return fold.start(k, k.constant(0, working_type(dtype)), k.constant(0, U32))


@kernel
def _fold_rows(k: KernelCode, fold: Fold, dtype: DataType, target_dtype: DataType | None) -> None:
    length, chunks, lanes = k.size("length"), k.size("chunks"), k.lanes
    for task in k.tasks():
        row = k.array("source", dtype) + task // chunks * length
        start, end = k.block(task % chunks, _ROW_CHUNK, length)
        initial = fold.start(k, row.load(start), start.to(U32))
        cells = [k.variable(each.spread(lanes)) for each in initial]
        for at, mask in k.vectors(start, end, lanes):
            before, positions = [cell.value for cell in cells], lane_numbers(k, U32, lanes)
            after = fold.step(k, before, row.load(at, lanes, mask), positions + at.to(U32))
            kept = after if mask is None else choose(k, mask, after, before)
            for cell, value, old, new in zip(cells, kept, before, after, strict=True):
                if new is not old:
                    cell.value = value
        state = [cell.value for cell in cells]
        while state[0].type.lanes > 1:
            low, high = zip(*(_halves(k, each) for each in state), strict=True)
            state = fold.merge(k, list(low), list(high))
        _deliver(k, fold, target_dtype, fold.settle(k, state, end - start), task, None)


@kernel
def fold_columns(
    k: KernelCode, fold: Fold, dtype: DataType, target_dtype: DataType | None, running: bool
) -> None:
    """Walk down a block of columns. With `running`, every step's result is stored."""
    length, inner, chunks, blocks = map(k.size, ("length", "inner", "chunks", "blocks"))
    source, step, lanes = k.array("source", dtype), k.size("step") * inner, k.lanes
    cells = [k.local(each.type, _COLUMN_BLOCK) for each in _blank(k, fold, dtype)]

    def recall(at: Value) -> State:
        return [cell.load(at, lanes) for cell in cells]

    def remember(at: Value, state: State, before: Sequence[Value] = ()) -> None:
        for cell, value in zip(cells, state, strict=True):
            if not any(value is each for each in before):
                cell.store(at, value.spread(lanes))

    def walk_rows(corner: Value, rows: list[Value], at: Value, mask: Value | None) -> None:
        state = before = recall(at)
        for row in rows:
            position = corner + row * step + at
            state = fold.step(k, state, source.load(position, lanes, mask), row.to(U32))
            if running:
                _deliver(k, fold, target_dtype, state, position, mask)
        remember(at, state, before)

    for task in k.tasks():
        band = task // blocks
        left, right = k.block(task % blocks, k.size("block_columns"), inner)
        top, bottom = k.block(band % chunks, k.size("chunk"), length)
        corner, width = (band // chunks * length + k.size("first")) * inner + left, right - left
        for at, mask in k.vectors(0, width, lanes):
            first = source.load(corner + top * step + at, lanes, mask)
            remember(at, fold.start(k, first, top.to(U32)))
        # Whole vectors take several rows for each trip of their state through memory.
        whole, grouped = width & -lanes, bottom - (bottom - top) % _ROWS_AT_ONCE
        for row in k.loop(top, bottom):
            with k.when(((row - top) % _ROWS_AT_ONCE).equals(0) & (row < grouped)):
                for at in k.loop(0, whole, lanes):
                    walk_rows(corner, [row + line for line in range(_ROWS_AT_ONCE)], at, None)
            for at, mask in k.vectors(k.where(row < grouped, whole, 0), width, lanes):
                walk_rows(corner, [row], at, mask)
        if not running:
            for at, mask in k.vectors(0, width, lanes):
                state = fold.settle(k, recall(at), bottom - top)
                _deliver(k, fold, target_dtype, state, band * inner + left + at, mask)


@kernel
def _join(k: KernelCode, fold: Fold, dtype: DataType, target_dtype: DataType) -> None:
    parts = _stored_states(k, fold.settle(k, _blank(k, fold, dtype), k.index(1)))
    for task in k.tasks():
        (first,) = k.offsets("kept", task, 1)
        cells = [k.variable(part[first]) for part in parts]
        for run in k.loop(0, k.size("runs")):
            start = first + k.offsets("reduced", run, 1)[0]
            for index in k.loop(k.where(run.equals(0), k.index(1), 0), k.size("length")):
                other = [part[start + index * k.size("step")] for part in parts]
                joined = fold.join(k, [cell.value for cell in cells], other)
                for cell, value in zip(cells, joined, strict=True):
                    cell.value = value
        _deliver(k, fold, target_dtype, [cell.value for cell in cells], task, None)


def walk(lines: View, chunk: int, reverse: bool = False) -> dict[str, Any]:
    """Return the arguments of a launch along the middle dimension of `lines`."""
    outer, length, inner = lines.shape
    chunks = blocks_of(length, chunk)
    halved = min(_COLUMN_BLOCK, 32 * blocks_of(inner, 64))
    block_columns = _COLUMN_BLOCK if outer * chunks > 7 else halved
    blocks = blocks_of(inner, block_columns)
    return {
        "tasks": outer * chunks * blocks,
        "work": 3 * lines.volume + 32 * outer,
        "source": lines,
        "length": length,
        "inner": inner,
        "chunk": chunk,
        "chunks": chunks,
        "blocks": blocks,
        "block_columns": block_columns,
        "first": length - 1 if reverse else 0,
        "step": -1 if reverse else 1,
        "result_count": outer * inner,
    }


def _runs(shape: Sequence[int], dims: Collection[int]) -> tuple[list[int], list[int]]:
    """Merge neighbouring dimensions of one kind. Return the sizes, and which are reduced."""
    sizes, kinds = [1], [True]
    for dim, size in enumerate(shape):
        if size != 1 and kinds[-1] != (dim in dims):
            sizes, kinds = [*sizes, 1], [*kinds, dim in dims]
        sizes[-1] *= size
    return sizes, [index for index, reduced in enumerate(kinds) if reduced]


def fold_view(
    program: CpuProgram,
    target: View,
    source: View,
    dims: Collection[int],
    fold: Fold,
    **numbers: float,
) -> None:
    """Fold a view along some dimensions, none of them empty. `numbers` are what the fold reads."""
    if not source.volume:
        return
    sizes, reduced = _runs(source.shape, {dim % len(source.shape) for dim in dims})
    longest = max(reduced, key=sizes.__getitem__)
    outer, inner = math.prod(sizes[:longest]), math.prod(sizes[longest + 1 :])
    lines = program.dense(source).reshape((outer, sizes[longest], inner))
    arguments = walk(lines, _ROW_CHUNK if inner == 1 else _COLUMN_CHUNK)
    arguments.update(numbers)
    sizes[longest] = arguments["chunks"]
    joins = any(sizes[index] > 1 for index in reduced)
    statics = fold, source.dtype, None if joins else target.dtype
    variant = _fold_rows(*statics) if inner == 1 else fold_columns(*statics, False)
    if not joins:
        program.launch(variant, target=target, **arguments)
        return
    # No dtype is float64, so one of the same size reserves the bytes.
    states = program.scratch((_LARGEST_STATE, *sizes), DataType.INT64)
    shared: dict[str, Any] = {"states": states, "state_count": math.prod(sizes)}
    program.launch(variant, **shared, **arguments)
    steps = states.strides[1:]
    kept = [index for index in range(len(sizes)) if index not in reduced]
    (kept_sizes, kept_steps), (runs, (run_steps,)) = (
        coalesce([sizes[index] for index in part], [[steps[index] for index in part]])
        for part in (kept, reduced)
    )
    program.launch(
        _join(fold, source.dtype, target.dtype),
        tasks=math.prod(kept_sizes),
        work=16 * math.prod(sizes),
        target=target,
        result_count=math.prod(kept_sizes),
        kept=offset_table(kept_sizes, kept_steps),
        reduced=offset_table(runs[:-1], [run_steps[:-1]]),
        runs=math.prod(runs[:-1]),
        length=runs[-1],
        step=run_steps[-1],
        **shared,
        **numbers,
    )
