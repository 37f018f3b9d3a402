"""Walking the lines of a dense ``[outer, length, inner]``, for reductions, scans and norms."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ttnn_ops.device.cuda.kernel import KernelCode, blocks_of, fitting
from ttnn_ops.device.cuda.value import F64, I32, Term, Value

Combine = Literal["sum", "prod", "max", "min"]
#: A long sum is cut into pieces of this length, so that a few lines still fill the GPU.
ROW_PIECE, COLUMN_PIECE = 16384, 512


class Chunk(NamedTuple):
    """A stretch of each of a task's lines."""

    position: Term
    offset: Term
    mask: Term


def neutral(how: Combine, x: Value) -> float:
    high = math.inf if x.is_float else 2**63 - 1
    return {"sum": 0, "prod": 1, "min": high, "max": -high - 1}[how]


def combine(k: KernelCode, how: Combine, a: Term, b: Term) -> Term:
    if how in ("sum", "prod"):
        return a + b if how == "sum" else a * b
    return k.where((a < b if how == "max" else a > b) | b.is_nan(), b, a)


def last_column(k: KernelCode, x: Value) -> Term:
    width = x.shape[1]
    return k.reduce("sum", k.where(k.columns(width).equals(width - 1), x, 0))


class Lines:
    """A task's lines, one to each row of a tile. With a `piece`, it has only that much of them."""

    def __init__(self, k: KernelCode, shape: Sequence[int], piece: int | None = None) -> None:
        outer, length, inner = shape
        if inner == 1:
            self.width = fitting(length, (32, 128, 512, 1024, 2048, 4096))
            self.height = max(1, k.tile_elements // self.width)
        else:
            self.width, self.height = k.tile_elements // 32, 32
        self._k, self._whole = k, length <= self.width
        self.number, self.exists = k.split_rows(outer * inner, self.height)
        self.length, self._step = k.size(length), k.size(inner)
        self.outer, self.inner = self.number // self._step, self.number % self._step
        #: The offset of each line's first element.
        self.start = self.outer * k.size(length * inner) + self.inner
        self._range = 0, self.length
        if piece is not None:
            self.piece = k.split(blocks_of(length, piece))
            self._range = self.piece * piece, k.at_most((self.piece + 1) * piece, self.length)

    def chunks(self, reverse: bool = False) -> Iterator[Chunk]:
        """Loop along the lines. Lines that fit one tile are loaded once, however often walked."""
        for first in [0] if self._whole else self._k.loop(*self._range, self.width):
            count = self._k.columns(self.width) + first
            position = self.length - 1 - count if reverse else count
            mask = self.exists & (count < self.length)
            yield Chunk(position, self.start + position * self._step, mask)

    def fold(self, how: Combine, kind: str, term: Callable[[Chunk], Term]) -> Term:
        """Combine a term of each element, in one type. NaN spreads to the result."""
        k = self._k
        blank = neutral(how, k.constant(0, kind))
        total = k.variable(k.full((self.height, self.width), blank, kind))
        for chunk in self.chunks():
            x = k.where(chunk.mask, term(chunk).to(kind), blank)
            total.value = x if self._whole else combine(k, how, total.value, x)
        x = total.value
        if how == "prod":
            return last_column(k, k.scan(how, x))
        if how == "sum" or not x.is_float:
            return k.reduce(how, x)
        found = k.reduce(how, k.where(x.is_nan(), blank, x))
        return k.where(k.reduce("max", x.is_nan().to(I32)) > 0, math.nan, found)

    def mean(self, term: Callable[[Chunk], Term]) -> Term:
        return self.fold("sum", F64, term) / self._k.index(self.length).to(F64)

    def moments(self, term: Callable[[Chunk], Term], centred: bool = True) -> tuple[Term, Term]:
        """Return the mean and the variance, in float64, where no square overflows."""
        mean = self.mean(term) if centred else 0

        def square(chunk: Chunk) -> Term:
            distance = term(chunk).to(F64) - mean
            return distance * distance

        return mean, self.mean(square)
