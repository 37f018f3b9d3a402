"""References for attention, and the error that it may make."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from ttnn_ops.fallback.floors import EPSILON, accumulation, drift, magnitude, random_growth
from ttnn_ops.fallback.kv_cache import check_start, integers, locate
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.ops import transformer_attention as ops
from ttnn_ops.registry.ops.kv_cache import IDLE

# Queries are taken a few at a time, to keep about this many scores in memory.
_SCORES = 1 << 22
_BFLOAT16_ROUNDING = 2.0**-8


class Block(NamedTuple):
    """Some queries of one user, with a leading dimension for the kv heads and one within them."""

    query: torch.Tensor
    key: torch.Tensor
    value: torch.Tensor
    #: Added to the scores; minus infinity where a key is hidden.
    bias: torch.Tensor
    sink: torch.Tensor
    scale: float

    def scores(self) -> torch.Tensor:
        """Return each key's score, and then the sink's."""
        scores = self.query @ self.key.mT * self.scale + self.bias
        scores.masked_fill_(self.bias == -math.inf, -math.inf)
        return torch.cat([scores, self.sink.expand(*scores.shape[:-1], 1)], -1)


def _softmax(scores: torch.Tensor) -> torch.Tensor:
    return scores.softmax(-1).masked_fill_((scores == -math.inf).all(-1, keepdim=True), 0)


def _result(block: Block) -> torch.Tensor:
    scores = block.scores()
    weights, seen = _softmax(scores)[..., :-1], (scores[..., :-1] != -math.inf).double()
    result = weights @ block.value.nan_to_num(0, 0, 0)
    # In a plain product, a hidden key's weight of 0 would turn these into NaN for every query.
    for special in () if block.value.isfinite().all() else (math.nan, math.inf, -math.inf):
        holds = block.value.isnan() if math.isnan(special) else block.value == special
        result += torch.where(seen @ holds.double() > 0, special, 0)
    return result


def _error(block: Block) -> torch.Tensor:
    """Bound the effect of float32 scores and sums, and of probabilities in the inputs' dtype."""
    scores, keys = block.scores(), block.key.shape[-2]
    sizes = magnitude(block.query) @ magnitude(block.key).mT
    slip = accumulation(block.query @ block.key.mT, sizes, block.key.shape[-1]) * abs(block.scale)
    slip = torch.nn.functional.pad(slip.masked_fill_(block.bias == -math.inf, 0), (0, 1))
    overflows = slip.isinf().any(-1, keepdim=True)
    gap = (scores.amax(-1, keepdim=True) - scores).nan_to_num_(0, 0, 0).clamp_(max=200)
    slip += EPSILON * (2 * magnitude(scores) + gap)
    weights = _softmax(scores)
    highest = (scores + slip - (scores - slip).logsumexp(-1, keepdim=True)).exp().clamp_(max=1)
    lowest = (scores - slip - (scores + slip).logsumexp(-1, keepdim=True)).exp()
    # The inputs come widened, so their dtype shows only in their values.
    narrow = all((x.bfloat16() == x).logical_or(x.isnan()).all() for x in block[:3])
    rounding = _BFLOAT16_ROUNDING if narrow else EPSILON
    moved = torch.maximum(highest - weights, weights - lowest)
    moved += (rounding + random_growth(keys) + drift(keys)) * weights + torch.finfo().tiny
    error = moved[..., :-1].nan_to_num(0) @ magnitude(block.value)
    return error.masked_fill_(overflows, math.inf)


@dataclass
class Problem:
    """Any of the attention ops, with queries and mask as ``[users, heads, queries, ...]``."""

    query: torch.Tensor
    key: torch.Tensor
    value: torch.Tensor
    scale: float | None
    window: int | None
    sink: torch.Tensor | None
    mask: torch.Tensor | None = None
    causal: bool = True
    #: The position of each user's first query, where that must lie in the cache.
    starts: list[int] | None = None
    table: torch.Tensor | None = None
    period: int | None = None
    segments: torch.Tensor | None = None
    decodes: bool = False
    joins_heads: bool = False

    @property
    def capacity(self) -> int:
        return self.key.shape[2] * (1 if self.table is None else self.table.shape[1])

    def _visible(self, queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        behind = queries[:, None] - keys
        visible = behind >= 0 if self.causal else torch.ones_like(behind, dtype=torch.bool)
        if self.window:
            visible &= behind < self.window if self.causal else behind.abs() <= self.window // 2
        if self.segments is not None:
            cuts = self.segments.flatten()
            query_part, key_part = ((cuts <= each[:, None]).sum(1) for each in (queries, keys))
            visible &= query_part[:, None] == key_part
        return visible

    def _blocks(self, user: int) -> Iterator[Block]:
        _, heads, count, size = self.query.shape
        start, keys = 0, torch.arange(self.capacity)
        if self.starts is not None:
            start = self.starts[user]
            if not (self.decodes and start == IDLE):
                check_start(start, count, self.key, self.table, self.period)
            keys = torch.arange(
                max(0, start + 1 - self.window if self.window else 0), start + count
            )
        owner = 0 if self.table is None and len(self.key) == 1 else user
        at = locate(self.key, self.table, owner, keys % self.period if self.period else keys)
        key, value = (x[at[0], :, at[1]].transpose(0, 1)[:, None] for x in (self.key, self.value))
        scale = max(1, size) ** -0.5 if self.scale is None else self.scale
        sink = torch.full((heads,), -math.inf, dtype=torch.float64)
        if self.sink is not None:
            sink = self.sink.reshape(heads, -1)[:, 0] * scale
        step = max(1, _SCORES // max(1, heads * len(keys)))
        for rows in torch.arange(count).split(step):
            bias = torch.zeros(heads, len(rows), len(keys), dtype=torch.float64)
            if self.mask is not None:
                mask = self.mask.expand(*self.query.shape[:3], self.capacity)[user][:, rows]
                bias += (
                    mask[..., keys].double().log() if mask.dtype == torch.bool else mask[..., keys]
                )
            bias.masked_fill_(~self._visible(start + rows, keys), -math.inf)
            query, bias, sinks = (
                x.unflatten(0, (len(key), heads // len(key)))
                for x in (self.query[user][:, rows], bias, sink[:, None, None])
            )
            yield Block(query, key, value, bias, sinks, scale)

    def solve(self, compute: Callable[[Block], torch.Tensor]) -> torch.Tensor:
        result = self.query.new_zeros(*self.query.shape[:3], self.value.shape[3])
        for user in range(len(result) if result.numel() else 0):
            result[user] = torch.cat([compute(b).flatten(0, 1) for b in self._blocks(user)], 1)
        if self.joins_heads:
            return result.transpose(1, 2).flatten(2)[:, None]
        return result.permute(2, 0, 1, 3) if self.decodes else result

    def decoding(self, causal: bool, positions: torch.Tensor | Sequence[int] | None) -> "Problem":
        self.query, self.decodes = self.query.permute(1, 2, 0, 3), True
        if self.mask is not None:
            self.mask = self.mask[(None,) * (4 - self.mask.ndim)].transpose(1, 2)
        last = positions if causal and positions is not None else self.capacity - 1
        self.starts = integers(last, len(self.query))
        return self


def _solves(operation: Op[..., Any]) -> Callable[[Callable[..., Problem]], None]:
    """Attach a fallback and its floor, given a function that turns a call into a problem."""

    def attach(pose: Callable[..., Problem]) -> None:
        @functools.wraps(pose)
        def reference(*args: Any, **kwargs: Any) -> torch.Tensor:
            return pose(*args, **kwargs).solve(_result)

        operation.fallback(reference, floor=lambda *a, **k: pose(*a, **k).solve(_error))

    return attach


@_solves(ops.scaled_dot_product_attention)
def _prefill(
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    *,
    attn_mask: torch.Tensor | None = None,
    is_causal: bool = True,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    attention_sink: torch.Tensor | None = None,
    cu_window_seqlens: torch.Tensor | None = None,
    output_concat_heads: bool = False,
) -> Problem:
    problem = Problem(q, k, v, scale, sliding_window_size, attention_sink, attn_mask, is_causal)
    problem.segments, problem.joins_heads = cu_window_seqlens, output_concat_heads
    return problem


@_solves(ops.chunked_scaled_dot_product_attention)
def _chunk(
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    table: torch.Tensor,
    chunk_start_idx: float | None = None,
    *,
    chunk_start_idx_tensor: torch.Tensor | None = None,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    attention_sink: torch.Tensor | None = None,
) -> Problem:
    start = (chunk_start_idx or 0) if chunk_start_idx_tensor is None else chunk_start_idx_tensor
    starts = integers(start, 1) * len(q)
    return Problem(q, k, v, scale, sliding_window_size, attention_sink, starts=starts, table=table)


@_solves(ops.scaled_dot_product_attention_decode)
def _decode(
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    *,
    is_causal: bool = True,
    attn_mask: torch.Tensor | None = None,
    cur_pos: Sequence[int] = (),
    cur_pos_tensor: torch.Tensor | None = None,
    attention_sink: torch.Tensor | None = None,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    share_cache: bool | None = None,
) -> Problem:
    # A shared cache shows in its having one entry.
    problem = Problem(q, k, v, scale, sliding_window_size, attention_sink, attn_mask)
    return problem.decoding(is_causal, cur_pos or cur_pos_tensor)


@_solves(ops.paged_scaled_dot_product_attention_decode)
def _paged_decode(
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    table: torch.Tensor,
    *,
    is_causal: bool = True,
    attn_mask: torch.Tensor | None = None,
    cur_pos_tensor: torch.Tensor | None = None,
    attention_sink: torch.Tensor | None = None,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    cache_position_modulo: int | None = None,
) -> Problem:
    problem = Problem(q, k, v, scale, sliding_window_size, attention_sink, attn_mask, table=table)
    problem.period = cache_position_modulo
    return problem.decoding(is_causal, cur_pos_tensor)
