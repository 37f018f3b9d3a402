"""Walking large tensors in pieces that fit the processor's cache."""

import itertools
import math
from collections.abc import Iterator, Sequence

import torch

CHUNK_ELEMENTS = 1 << 17


class Chunk:
    """A run of consecutive elements, in row-major order, of tensors of one shape."""

    def __init__(self, subscript: tuple[int | slice, ...], start: int) -> None:
        self.subscript = subscript
        self.start = start

    def of(self, tensor: torch.Tensor) -> torch.Tensor:
        """Return the elements flat and contiguous, copying no more than these."""
        return (tensor[self.subscript] if self.subscript else tensor).contiguous().view(-1)


def chunks(shape: Sequence[int]) -> Iterator[Chunk]:
    volume = math.prod(shape)
    if volume <= CHUNK_ELEMENTS:
        yield from [Chunk((), 0)] if volume else []
        return
    dim = next(d for d in range(len(shape)) if math.prod(shape[d + 1 :]) <= CHUNK_ELEMENTS)
    inner = math.prod(shape[dim + 1 :])
    step = CHUNK_ELEMENTS // inner
    for count, outer in enumerate(itertools.product(*map(range, shape[:dim]))):
        for first in range(0, shape[dim], step):
            yield Chunk((*outer, slice(first, first + step)), (count * shape[dim] + first) * inner)
