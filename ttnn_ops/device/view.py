"""Strided windows on a program's buffers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ttnn_ops.core.dtypes import DataType


@dataclass(frozen=True)
class View:
    """Elements of the buffer in a slot. Strides and offset count elements."""

    slot: int
    dtype: DataType
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @staticmethod
    def dense(slot: int, dtype: DataType, shape: Sequence[int], offset: int = 0) -> "View":
        strides, step = [], 1
        for size in reversed(shape):
            strides.append(step)
            step *= size
        return View(slot, dtype, tuple(shape), tuple(reversed(strides)), offset)

    @property
    def volume(self) -> int:
        return math.prod(self.shape)

    @property
    def is_dense(self) -> bool:
        return coalesce(self.shape, [self.strides])[1] in ([[]], [[1]]) or not self.volume

    def reshape(self, shape: Sequence[int]) -> "View":
        assert self.is_dense, "only a dense view can be reshaped"
        return View.dense(self.slot, self.dtype, shape, self.offset)

    def permute(self, dims: Sequence[int]) -> "View":
        shape, strides = (tuple(each[dim] for dim in dims) for each in (self.shape, self.strides))
        return replace(self, shape=shape, strides=strides)

    def transposed(self) -> "View":
        """Swap the last two dimensions."""
        return self.permute([*range(len(self.shape) - 2), -1, -2])

    def take(self, dim: int, indices: range) -> "View":
        shape, strides = list(self.shape), list(self.strides)
        offset = self.offset + indices.start * strides[dim]
        shape[dim] = len(indices)
        strides[dim] *= indices.step if len(indices) > 1 else 1
        return View(self.slot, self.dtype, tuple(shape), tuple(strides), offset)

    def crop(self, shape: Sequence[int]) -> "View":
        """Keep the first elements of each dimension."""
        return replace(self, shape=tuple(shape))

    def unsqueeze(self, dim: int) -> "View":
        """Insert a dimension of size 1 at a non-negative position."""
        shape = (*self.shape[:dim], 1, *self.shape[dim:])
        return replace(self, shape=shape, strides=(*self.strides[:dim], 0, *self.strides[dim:]))

    def split(self, dim: int, parts: int) -> "View":
        """Turn a dimension into two, the first of size `parts`."""
        size, stride = self.shape[dim] // parts, self.strides[dim]
        shape = (*self.shape[:dim], parts, size, *self.shape[dim + 1 :])
        strides = (*self.strides[:dim], size * stride, stride, *self.strides[dim + 1 :])
        return replace(self, shape=shape, strides=strides)

    def expand(self, shape: Sequence[int]) -> "View":
        kept = [
            0 if size == 1 else step for size, step in zip(self.shape, self.strides, strict=True)
        ]
        return replace(self, shape=tuple(shape), strides=(*[0] * (len(shape) - len(kept)), *kept))


def coalesce(
    shape: Sequence[int], strides: Sequence[Sequence[int]]
) -> tuple[list[int], list[list[int]]]:
    """Drop dimensions of size 1, and merge neighbours that every set of strides walks as one."""
    sizes: list[int] = []
    merged: list[list[int]] = [[] for _ in strides]
    for dim, size in enumerate(shape):
        if size == 1:
            continue
        pairs = list(zip(merged, strides, strict=True))
        if sizes and all(done[-1] == steps[dim] * size for done, steps in pairs):
            size *= sizes.pop()
            for done in merged:
                done.pop()
        sizes.append(size)
        for done, steps in pairs:
            done.append(steps[dim])
    return sizes, merged
