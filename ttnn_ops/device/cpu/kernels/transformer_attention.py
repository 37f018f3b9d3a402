"""Flash attention: one kernel for causal, masked, windowed, chunked, decode and paged attention.

A task is some query rows that share a kv head. Each row sees one range of keys, and the task walks
the union of those ranges a block at a time, keeping a running maximum, sum and result for each row.
It takes its rows in groups. Scores are stored with a group's rows along a vector, so the softmax
needs no sums across lanes, and keys and values are read row by row, so a page may have any size.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import attention_views
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Pointer, Variable
from ttnn_ops.device.cpu.elementary import CpuMath
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.launch import blocks_of
from ttnn_ops.device.cpu.positions import (
    cache_arguments,
    cache_row,
    explain_ranges,
    read_integers,
    require,
)
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.transpose import transposed
from ttnn_ops.device.cpu.value import F32, I32, I64, Value
from ttnn_ops.registry.ops import transformer_attention as ops
from ttnn_ops.registry.ops.kv_cache import FARTHEST, IDLE
from ttnn_ops.registry.plan import Decline, Plan

_KEYS = 64
#: The rows of a task, which share the cost of staging each block of keys.
_ROWS = 64
# Blocks of keys, values, queries and results live on the stack.
_LARGEST_HEAD = 1024
# With so few rows that a vector of them would be mostly empty, scores are dot products instead.
_FEW_ROWS = 4
_AXES = ("user", "head", "token", "key")


class Variant(NamedTuple):
    #: The dtypes of the query, key, value and target, and of the mask and sink if there are any.
    dtypes: tuple[tuple[str, DataType], ...]
    #: If scores are dot products, the rows that a task computes: 1, 2 or 4. Otherwise 0.
    few_rows: int
    paged: bool
    positioned: bool
    segmented: bool
    #: Whether all rows of a task have the same row of the mask, as with padding.
    one_mask_row: bool


class _Task:
    """Emits the work of one task."""

    def __init__(self, k: KernelCode, variant: Variant, task: Value) -> None:
        self.k, self.variant, self.math = k, variant, CpuMath(k, precise=True)
        self.arrays = {name: k.array(name, dtype) for name, dtype in variant.dtypes}
        self.width = _FEW_ROWS if variant.few_rows else k.lanes
        self.unroll = min(k.lanes, k.target.registers // 4)
        self.key_pitch, self.value_pitch = k.size("key_pitch"), k.size("value_pitch")
        self.keys, self.values = (k.local(F32, _KEYS * _LARGEST_HEAD) for _ in range(2))
        self.scores = k.local(F32, (_KEYS + self.unroll) * self.width)
        self.factors = k.local(F32, self.width)
        height = _FEW_ROWS if variant.few_rows else _ROWS
        self._matrices = [k.local(F32, height * _LARGEST_HEAD) for _ in range(2)]
        self._columns = [k.local(kind, height) for kind in (I64, I64, I64, F32, F32)]

        blocks, kv_heads = k.size("blocks"), k.size("cache_heads")
        turn, pair = task % blocks, task // blocks
        self.user, self.kv_head = pair // kv_heads, pair % kv_heads
        # Early and late causal blocks alternate, so that threads get equal work.
        block = k.where((turn & 1).equals(0), turn >> 1, blocks - 1 - (turn >> 1))
        self._top, self._bottom = k.block(block, k.size("block_rows"), k.size("rows"))

    def _groups(self) -> Iterator[None]:
        """Loop over the groups of rows, with each one's state in this object's attributes."""
        for top in self.k.loop(self._top, self._bottom, self.width):
            self.top, at = top, top - self._top
            self.rows = self.k.at_most(self._bottom - top, self.width)
            self.queries = self._matrices[0] + at * self.key_pitch
            self.sums = self._matrices[1] + at * self.value_pitch
            self.lows, self.highs, self.mask_rows, self.peaks, self.totals = (
                each + at for each in self._columns
            )
            yield

    def _zeros(self, lanes: int) -> Variable:
        return self.k.variable(self.k.constant(0, F32.times(lanes)))

    def _place(self, row: Value) -> tuple[Value, Value]:
        """Return a row's head and token. Spare rows repeat the last one."""
        group, index = self.k.size("group"), self.top + self.k.at_most(row, self.rows - 1)
        return self.kv_head * group + index % group, index // group

    def _offset(self, name: str, head: Value, token: Value) -> Value:
        user_step, head_step, token_step = (self.k.size(f"{name}_{axis}") for axis in _AXES[:3])
        return self.user * user_step + head * head_step + token * token_step

    def _stage(self, target: Pointer, source: Array, size: Value, seen: Variable | None) -> None:
        """Widen a row, with zeros up to a whole vector. `seen` turns NaN if it is not finite."""
        for at, mask in self.k.vectors(0, size, self.k.lanes):
            loaded = source.load(at, self.k.lanes, mask)
            target.store(at, loaded)
            if seen is not None:
                seen.value = self.k.fma(loaded, 0, seen.value)

    def _start(self) -> Value:
        k = self.k
        if not self.variant.positioned:
            return k.index(0)
        start = k.buffer("starts", I64)[self.user]
        with k.when(start.differs(IDLE) | k.size("may_idle").equals(0)):
            require(k, "position", start, k.size("start_limit"), self.user)
        return start

    def _range(self, position: Value) -> tuple[Value, Value]:
        k = self.k
        low = k.variable(k.at_least(position - k.size("behind"), 0))
        high = k.variable(k.at_most(position + k.size("ahead") + 1, k.size("key_count")))
        if self.variant.segmented:
            for index in k.loop(0, k.size("cut_count")):
                cut = k.buffer("cuts", I64)[index]
                low.value = k.where(cut <= position, k.at_least(low.value, cut), low.value)
                high.value = k.where(cut > position, k.at_most(high.value, cut), high.value)
        return low.value, high.value

    def _begin(self) -> None:
        """Load each row's query, its range of keys and its sink."""
        k, start, size = self.k, self._start(), self.k.size("key_size")
        for row in k.loop(0, self.width):
            head, token = self._place(row)
            self.lows[row], self.highs[row] = self._range(start + token)
            query = self.arrays["query"] + self._offset("query", head, token)
            staged = self.queries if self.variant.few_rows else self.keys
            self._stage(staged + row * self.key_pitch, query, size, None)
            if "mask" in self.arrays:
                self.mask_rows[row] = self._offset("mask", head, token)
            self.peaks[row] = -math.inf
            if "sink" in self.arrays:
                sink = self.arrays["sink"].load(head * k.size("sink_step"))
                self.peaks[row] = sink * k.scalar("scale", F32)
        for at in k.loop(0, self.width * self.value_pitch, k.lanes):
            self.sums.store(at, k.constant(0, F32.times(k.lanes)))
        sinks = self.peaks.load(0, self.width)
        self.totals.store(0, self._weight(sinks, _shift(k, sinks)))
        if not self.variant.few_rows:
            self._transpose_queries()

    def _transpose_queries(self) -> None:
        k, side = self.k, self.k.target.lanes
        for top in k.loop(0, self.width, side):
            for at in k.loop(0, k.size("key_size"), side):
                lines = [self.keys.load((top + i) * self.key_pitch + at, side) for i in range(side)]
                for index, line in enumerate(transposed(lines)):
                    self.queries.store((at + index) * self.width + top, line)

    def _load(self, first: Value, count: Value) -> Value:
        """Stage a block of keys and values, and return whether all of the values are finite."""
        k, seen = self.k, self._zeros(self.k.lanes)
        key_size, value_size = k.size("key_size"), k.size("value_size")
        owner, paged = self.user * k.size("owner_step"), self.variant.paged
        for index in k.loop(0, count):
            position = (first + index) % k.size("period") if paged else first + index
            row = cache_row(k, paged, owner, self.kv_head, position)
            key, value = (
                self.arrays["key"] + row * key_size,
                self.arrays["value"] + row * value_size,
            )
            self._stage(self.keys + index * self.key_pitch, key, key_size, None)
            self._stage(self.values + index * self.value_pitch, value, value_size, seen)
        return ~seen.value.fold(Value.__add__).is_nan()

    def _dot_products(self, count: Value) -> None:
        k, lanes = self.k, self.k.target.lanes
        for index in k.loop(0, count):
            self.scores.store(index * self.width, k.constant(0, F32.times(self.width)))
            totals = [self._zeros(lanes) for _ in range(self.variant.few_rows)]
            for at in k.loop(0, self.key_pitch, lanes):
                key = self.keys.load(index * self.key_pitch + at, lanes)
                for row, total in enumerate(totals):
                    query = self.queries.load(row * self.key_pitch + at, lanes)
                    total.value = k.fma(query, key, total.value)
            for row, total in enumerate(totals):
                self.scores[index * self.width + row] = total.value.fold(Value.__add__)

    def _outer_products(self, count: Value) -> None:
        k = self.k
        for index in k.loop(0, count, self.unroll):
            totals = [self._zeros(self.width) for _ in range(self.unroll)]
            lines = [
                self.keys + k.at_most(index + step, count - 1) * self.key_pitch
                for step in range(self.unroll)
            ]
            for at in k.loop(0, k.size("key_size")):
                column = self.queries.load(at * self.width, self.width)
                for line, total in zip(lines, totals, strict=True):
                    total.value = k.fma(column, line[at], total.value)
            for step, total in enumerate(totals):
                self.scores.store((index + step) * self.width, total.value)

    def _bias(self, row: Value | int, key: Value) -> Value:
        k, mask = self.k, self.arrays["mask"]
        bias = mask.load(self.mask_rows[row] + key * k.size("mask_key"))
        is_bool = mask.dtype is DataType.BOOL
        return k.where(bias.differs(0), k.constant(0, F32), -math.inf) if is_bool else bias

    def _biases(self, first: Value, count: Value) -> Callable[[Value], Value]:
        """Return what gives the mask's values for a key of the block, laid out like the scores."""
        k, width = self.k, self.width
        if self.variant.one_mask_row:
            return lambda index: self._bias(0, first + index).spread(width)
        biases = k.local(F32, _KEYS * width)
        for row in k.loop(0, width):
            for index in k.loop(0, count):
                biases[index * width + row] = self._bias(row, first + index)
        return lambda index: biases.load(index * width, width)

    def _weigh(self, first: Value, count: Value) -> None:
        """Turn scores into weights, with -0 for a hidden key, and note how old sums shrink."""
        k, width = self.k, self.width
        low, high = (
            k.at_most(k.at_least(each.load(0, width) - first, 0), _KEYS).to(I32)
            for each in (self.lows, self.highs)
        )
        biases = self._biases(first, count) if "mask" in self.arrays else None
        before, scale = self.peaks.load(0, width), k.scalar("scale", F32)
        peak = k.variable(before)
        for index in k.loop(0, count):
            score = self.scores.load(index * width, width) * scale
            visible = (low <= index.to(I32)) & (high > index.to(I32))
            if biases is not None:
                bias = biases(index)
                score, visible = score + bias, visible & bias.differs(-math.inf)
            score = k.where(visible, score, -math.inf)
            self.scores.store(index * width, score)
            peak.value = k.at_least(peak.value, score)
        shift, added = _shift(k, peak.value), self._zeros(width)
        for index in k.loop(0, count):
            weight = self._weight(self.scores.load(index * width, width), shift)
            self.scores.store(index * width, weight)
            added.value += weight
        factor = self._weight(before, shift)
        self.peaks.store(0, peak.value)
        self.totals.store(0, k.fma(self.totals.load(0, width), factor, added.value))
        self.factors.store(0, factor)

    def _weight(self, score: Value, shift: Value) -> Value:
        k, hidden = self.k, score.equals(-math.inf)
        # An exponential that underflows is slow on some machines, so hidden keys take that of 0.
        return k.where(hidden, -0.0, self.math.exp_of_negative(k.where(hidden, 0, score - shift)))

    def _gather(self, count: Value, finite: bool) -> None:
        """Add the weighted values to the sums."""
        k, lanes, height = (
            self.k,
            self.k.lanes,
            (self.variant.few_rows or self.unroll) if finite else 1,
        )
        add = KernelCode.fma if finite else _add_unbounded
        for top in k.loop(0, self.rows, height):
            for at in k.loop(0, self.value_pitch, lanes):
                totals = [self._zeros(lanes) for _ in range(height)]
                for index in k.loop(0, count):
                    value = self.values.load(index * self.value_pitch + at, lanes)
                    for step, total in enumerate(totals):
                        weight = self.scores[index * self.width + top + step]
                        total.value = add(k, value, weight, total.value)
                for step, total in enumerate(totals):
                    sums = self.sums + ((top + step) * self.value_pitch + at)
                    factor = self.factors[top + step]
                    sums.store(0, _add_unbounded(k, sums.load(0, lanes), factor, total.value))

    def _finish(self) -> None:
        k, total = self.k, self.totals.load(0, self.width)
        self.factors.store(0, k.where(total.equals(0), 0, 1 / total))
        for row in k.loop(0, self.rows):
            target = self.arrays["target"] + self._offset("target", *self._place(row))
            for at, mask in k.vectors(0, k.size("value_size"), k.lanes):
                sums = self.sums.load(row * self.value_pitch + at, k.lanes)
                target.store(at, sums * self.factors[row], mask)

    def emit(self) -> None:
        k = self.k
        end = k.variable(k.index(0))
        # Both ends of a range only rise from row to row.
        for _ in self._groups():
            self._begin()
            end.value = self.highs[self.width - 1]
        for first in k.loop(self._columns[0][0], end.value, _KEYS):
            all_finite = self._load(first, k.at_most(end.value - first, _KEYS))
            for _ in self._groups():
                count = k.at_most(self.highs[self.width - 1] - first, _KEYS)
                with k.when((count > 0) & (self.lows[0] < first + count)):
                    (self._dot_products if self.variant.few_rows else self._outer_products)(count)
                    self._weigh(first, count)
                    for finite in k.either(all_finite):
                        self._gather(count, finite)
        for _ in self._groups():
            self._finish()


def _add_unbounded(k: KernelCode, value: Value, weight: Value, total: Value) -> Value:
    """Add a weighted value. An infinite one outlasts a weight that underflowed, but not -0."""
    grown = k.where(abs(value).equals(math.inf), value + total, k.fma(value, weight, total))
    return k.where(weight.bitcast(I32).equals(-(2**31)), total, grown)


def _shift(k: KernelCode, peak: Value) -> Value:
    return k.where(peak.equals(-math.inf), 0, peak)


@kernel
def _attend(k: KernelCode, variant: Variant) -> None:
    for task in k.tasks():
        _Task(k, variant, task).emit()


def _positions(attention: ops.Attention, program: CpuProgram) -> dict[str, Any]:
    """Return the arguments that say which keys each query sees, and where they lie."""
    (users, _, tokens), capacity = attention.shape, attention.capacity
    found = cache_arguments(program, attention.key, attention.page_table)
    found["behind"], found["ahead"] = attention.reach
    found["key_count"] = FARTHEST if attention.period else capacity
    found["start_limit"] = FARTHEST if attention.period else capacity - tokens + 1
    found["period"], found["may_idle"] = attention.period or capacity, attention.decodes
    found["owner_step"] = not attention.shares_cache
    if attention.starts is not None:
        found["starts"] = read_integers(program, attention.starts, users)
    if attention.segments is not None:
        found["cut_count"] = attention.segments.logical_volume()
        found["cuts"] = read_integers(program, attention.segments, found["cut_count"])
    explain_ranges(
        program,
        position=(found.get("starts"), found["start_limit"]),
        page=(found["page_table"], found["entries"]),
    )
    return found


@ops.scaled_dot_product_attention.kernel(CPU)
@ops.chunked_scaled_dot_product_attention.kernel(CPU)
@ops.scaled_dot_product_attention_decode.kernel(CPU)
@ops.paged_scaled_dot_product_attention_decode.kernel(CPU)
def attend(plan: Plan[ops.Attention], program: CpuProgram) -> None:
    attention = plan.attributes
    sizes = {"key": attention.key.shape[3], "value": attention.value.shape[3]}
    if max(sizes.values()) > _LARGEST_HEAD:
        raise Decline(f"its kernel takes head sizes up to {_LARGEST_HEAD}")
    if not plan.output.volume:
        return
    views, arguments = attention_views(attention, program), _positions(attention, program)
    lanes = 2 * program.target.lanes
    for name, size in sizes.items():
        arguments |= {f"{name}_size": size, f"{name}_pitch": blocks_of(size, lanes) * lanes}
    for name in views.keys() & {"query", "target", "mask"}:
        arguments |= zip((f"{name}_{axis}" for axis in _AXES), views[name].strides, strict=True)
    (users, heads, tokens), kv_heads = attention.shape, attention.key.shape[1]
    rows = heads // kv_heads * tokens
    few_rows = (rows if rows < 3 else _FEW_ROWS) if rows <= max(_FEW_ROWS, lanes // 4) else 0
    # Short tasks keep many threads busy where there are few heads.
    most = _ROWS if users * kv_heads * rows >= 8 * _ROWS else lanes
    block_rows = _FEW_ROWS if few_rows else most
    blocks = blocks_of(rows, block_rows)
    variant = Variant(
        tuple((name, view.dtype) for name, view in views.items()),
        few_rows,
        paged=attention.page_table is not None,
        positioned=attention.starts is not None,
        segmented=attention.segments is not None,
        one_mask_row="mask" in views and views["mask"].strides[1:3] == (0, 0),
    )
    program.launch(
        _attend(variant),
        tasks=users * kv_heads * blocks,
        work=users * kv_heads * (rows + 8) * attention.capacity * sum(sizes.values()) // 8,
        rows=rows,
        blocks=blocks,
        block_rows=block_rows,
        group=heads // kv_heads,
        scale=attention.scale,
        sink_step=views["sink"].volume // heads if "sink" in views else 0,
        **views,
        **arguments,
    )
