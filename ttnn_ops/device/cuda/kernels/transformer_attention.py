"""Flash attention: one kernel for causal, masked, windowed, chunked, decode and paged attention.

A task is a block of query rows that share a kv head. Each row sees one range of keys, and the task
walks the union of those ranges a block at a time, with a running maximum, sum and result per row.
"""

import math
from collections.abc import Callable

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.arrange import attention_views
from ttnn_ops.device.cuda.arithmetic import CudaMath
from ttnn_ops.device.cuda.indices import Pages, checked_positions, position_of
from ttnn_ops.device.cuda.kernel import KernelCode, fitting
from ttnn_ops.device.cuda.program import CUDA, CudaProgram
from ttnn_ops.device.cuda.value import F32, I64, Term
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops import transformer_attention as ops
from ttnn_ops.registry.ops.kv_cache import FARTHEST
from ttnn_ops.registry.plan import Decline, Plan

_HEAD_SIZES = (16, 32, 64, 128, 256)


class _Task:
    """Emits the work of one task."""

    def __init__(
        self, k: KernelCode, attention: ops.Attention, views: dict[str, View], pages: Pages
    ) -> None:
        self.k, self.attention, self.views, self.pages = k, attention, views, pages
        self.arrays = {name: k.array(view) for name, view in views.items()}
        (users, heads, tokens), kv_heads = attention.shape, attention.key.shape[1]
        #: Whether both products run on tensor cores, with the weights rounded to bfloat16.
        self.narrow = {views[name].dtype for name in ("query", "key", "value")} == {
            DataType.BFLOAT16
        }
        self.math = CudaMath(k, precise=not self.narrow)
        self.sizes = {name: views[name].shape[3] for name in ("key", "value")}
        # Tiles shrink as rows get longer, to stay within shared memory.
        row_bytes = fitting(max(self.sizes.values()), _HEAD_SIZES) * (2 if self.narrow else 4)
        self.keys = min(64, 16384 // row_bytes)
        group = heads // kv_heads
        self.height = min(self.keys, fitting(group * tokens, (16, 64)))
        row, self.exists = k.split_rows(group * tokens, self.height)
        self.kv_head, self.user = k.split(kv_heads), k.split(users)
        self.token, member = k.unravel(row, (tokens, group))
        self.head = self.kv_head * k.size(group) + member

    def _row_starts(self, name: str) -> Term:
        return self.k.offset([self.user, self.head, self.token], self.views[name].strides[:3])

    def _along(self, name: str) -> tuple[Term, Term]:
        """Return the positions along the head size of the keys or values, and which exist."""
        columns = self.k.columns(fitting(self.sizes[name], _HEAD_SIZES))
        return columns, columns < self.k.size(self.sizes[name])

    def _range(self, start: Term, cuts: View | None) -> tuple[Term, Term]:
        """Return each row's first key, and the key after its last."""
        k, attention, position = self.k, self.attention, self.token + start
        behind, ahead = (k.scalar(each, I64) for each in attention.reach)
        count = k.scalar(FARTHEST if attention.period else attention.capacity, I64)
        low = k.variable(k.at_least(position - behind, 0))
        high = k.variable(k.at_most(position + ahead + 1, count))
        if cuts is not None:
            for index in k.loop(0, k.size(cuts.volume)):
                cut = k.array(cuts).load(index)
                low.value = k.where(cut <= position, k.at_least(low.value, cut), low.value)
                high.value = k.where(cut > position, k.at_most(high.value, cut), high.value)
        return k.where(self.exists, low.value, FARTHEST), k.where(self.exists, high.value, 0)

    def _block(self, name: str, row: Term, exists: Term) -> Term:
        columns, has_column = self._along(name)
        at = row * self.k.size(self.sizes[name]) + columns
        return self.arrays[name].load_raw(at, exists & has_column)

    def _scores(self, query: Term, keys: Term, key: Term, visible: Term) -> Term:
        """Return a block of scores, with minus infinity for hidden keys."""
        k = self.k
        scores = k.dot(query, keys.transposed()) * self.scale
        if "mask" in self.arrays:
            mask = self.views["mask"]
            at = self._row_starts("mask") + k.offset([key], mask.strides[3:])
            bias = self.arrays["mask"].load(at, visible)
            if mask.dtype is DataType.BOOL:
                visible &= bias.differs(0)
            else:
                scores, visible = scores + bias, visible & bias.differs(-math.inf)
        return k.where(visible, scores, -math.inf)

    def _rounded(self, x: Term) -> Term:
        return self.k.to_bfloat16(x) if self.narrow else x

    def _add(self, sums: Term, factor: Term, scores: Term, weights: Term, values: Term) -> Term:
        return self.k.dot(self._rounded(weights), values, sums * factor)

    def _add_unbounded(
        self, sums: Term, factor: Term, scores: Term, weights: Term, values: Term
    ) -> Term:
        """Add values that may not be finite: one counts unless its key is hidden."""
        k, wide = self.k, self.k.widen(values)
        sums = k.where(abs(sums).equals(math.inf), sums, sums * factor)
        sums = k.dot(
            self._rounded(weights), self._rounded(k.where(abs(wide) < math.inf, wide, 0)), sums
        )
        seen = k.to_bfloat16(scores.differs(-math.inf).to(F32))
        for infinity in (math.inf, -math.inf):
            found = k.dot(seen, k.to_bfloat16((wide.equals(infinity) | wide.is_nan()).to(F32)))
            sums = k.where(found > 0, sums + infinity, sums)
        return sums

    def _walk(self, query: Term, low: Term, high: Term, add: Callable[..., Term]) -> Term:
        k, attention, exp = self.k, self.attention, self.math.exp_of_negative
        peak = k.variable(k.full((self.height, 1), -math.inf, F32))
        total = k.variable(k.full((self.height, 1), 0, F32))
        if "sink" in self.arrays:
            step = k.size(self.views["sink"].volume // attention.shape[1])
            peak.value = self.arrays["sink"].load(self.head * step, self.exists) * self.scale
            total.value = exp(peak.value - self._shift(peak.value))
        sums = k.variable(k.full((self.height, self._along("value")[0].shape[1]), 0, F32))
        owner, end = k.index(0) if attention.shares_cache else self.user, k.reduce_all("max", high)
        for first in k.loop(k.reduce_all("min", low), end, self.keys):
            key, down = k.columns(self.keys) + first, k.rows(self.keys) + first
            position = down % k.size(attention.period) if attention.period else down
            rows = self.pages.rows(k, owner, self.kv_head, position, down < end)
            scores = self._scores(
                query, self._block("key", *rows), key, (key >= low) & (key < high)
            )
            before = peak.value
            peak.value = highest = k.at_least(before, k.reduce("max", scores))
            weights, factor = (exp(each - self._shift(highest)) for each in (scores, before))
            total.value = k.fma(total.value, factor, k.reduce("sum", weights))
            sums.value = add(sums.value, factor, scores, weights, self._block("value", *rows))
        weight = total.value
        return sums.value * k.where(weight.equals(0), 0, 1 / weight)

    def _shift(self, peak: Term) -> Term:
        return self.k.where(peak.equals(-math.inf), 0, peak)

    def emit(self, start: Term, cuts: View | None) -> None:
        k, (columns, has_column) = self.k, self._along("key")
        self.scale = k.scalar(self.attention.scale, F32)
        at = self._row_starts("query") + columns
        query = self.arrays["query"].load_raw(at, self.exists & has_column)
        low, high = self._range(start, cuts)
        result = k.variable(self._walk(query, low, high, self._add))
        # A weight of 0 does not silence a hidden value that is infinite or NaN.
        with k.when(k.anywhere(~(abs(result.value) < math.inf))):
            result.value = self._walk(query, low, high, self._add_unbounded)
        columns, has_column = self._along("value")
        at = self._row_starts("target") + columns
        self.arrays["target"].store(at, result.value, self.exists & has_column)


@ops.scaled_dot_product_attention.kernel(CUDA)
@ops.chunked_scaled_dot_product_attention.kernel(CUDA)
@ops.scaled_dot_product_attention_decode.kernel(CUDA)
@ops.paged_scaled_dot_product_attention_decode.kernel(CUDA)
def attend(plan: Plan[ops.Attention], program: CudaProgram) -> None:
    attention = plan.attributes
    if max(attention.key.shape[3], attention.value.shape[3]) > _HEAD_SIZES[-1]:
        raise Decline(f"its kernel takes head sizes up to {_HEAD_SIZES[-1]}")
    views, (users, _, tokens) = attention_views(attention, program), attention.shape
    limit = FARTHEST if attention.period else attention.capacity - tokens + 1
    starts = attention.starts
    if starts is not None:
        checked = checked_positions(program, "position", starts, users, limit, attention.decodes)
    cuts = None if attention.segments is None else program.read(attention.segments)
    pages = Pages(program, attention.key, attention.page_table)
    with program.kernel("attention", stages=2) as k:
        task = _Task(k, attention, views, pages)
        task.emit(0 if starts is None else position_of(k, checked, task.user), cuts)
