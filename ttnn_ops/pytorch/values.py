"""Torch's strided tensors, on a device whose tensors are dense.

A `Value` is a device tensor seen through strides. Permuting, expanding and most reshapes only
change the strides, so a chain of them costs at most one copy, when an op needs the elements in
order. An op that can work in any order takes them as they lie.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import ttnn_ops as ops
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor

Sizes = tuple[int, ...]


class Constant(ABC):
    """Values that follow from the weights alone, and go to the device in the order asked for."""

    @abstractmethod
    def tensor(self, sizes: Sizes, dims: Sizes, shape: Sizes, dtype: DataType) -> Tensor:
        """Return the values reshaped to `sizes`, permuted by `dims` and reshaped to `shape`."""


def dense_strides(shape: Sequence[int], order: Sequence[int] | None = None) -> Sizes:
    strides, step = [0] * len(shape), 1
    for dim in reversed(order or range(len(shape))):
        strides[dim] = step
        step *= shape[dim] or 1
    return tuple(strides)


def inverse(order: Sequence[int]) -> Sizes:
    return tuple(sorted(range(len(order)), key=order.__getitem__))


def _reshaped(tensor: Tensor, shape: Sizes) -> Tensor:
    return tensor if tensor.spec.shape == shape else ops.reshape(tensor, shape)


class Value:
    """Every element of `base`, each at least once. A stride of 0 repeats."""

    __slots__ = ("_dense", "_order", "base", "dtype", "shape", "strides")

    def __init__(
        self, base: Tensor | Constant, dtype: DataType, shape: Sizes, strides: Sizes
    ) -> None:
        self.base, self.dtype, self.shape, self.strides = base, dtype, shape, strides
        self._dense: Tensor | None = None
        self._order: Sizes | None = None

    @staticmethod
    def of(
        tensor: Tensor, shape: Sequence[int] | None = None, order: Sequence[int] | None = None
    ) -> "Value":
        """See a tensor as one of `shape`, whose dimensions lie in `order`, outermost first."""
        shape = tuple(tensor.spec.shape if shape is None else shape)
        return Value(tensor, tensor.spec.dtype, shape, dense_strides(shape, order))

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def volume(self) -> int:
        return math.prod(self.shape)

    @property
    def order(self) -> Sizes:
        """The dimensions as they lie in memory, outermost first."""
        if self._order is None:
            steps = [step * (size > 1) for size, step in zip(self.shape, self.strides, strict=True)]
            moving = sorted((step, dim) for dim, step in enumerate(steps) if step)
            self._order = tuple(
                [moving.pop()[1] if step else dim for dim, step in enumerate(steps)]
            )
        return self._order

    @property
    def in_order(self) -> bool:
        return self.order == tuple(range(len(self.shape)))

    def _seen(self, shape: Sequence[int], strides: Sequence[int]) -> "Value":
        shape, strides = tuple(shape), tuple(strides)
        if shape == self.shape and strides == self.strides:
            return self
        return Value(self.base, self.dtype, shape, strides)

    def permute(self, dims: Sequence[int]) -> "Value":
        return self._seen([self.shape[dim] for dim in dims], [self.strides[dim] for dim in dims])

    def transpose(self, first: int, second: int) -> "Value":
        dims = list(range(len(self.shape)))
        if dims:
            dims[first], dims[second] = dims[second], dims[first]
        return self.permute(dims)

    def expand(self, shape: Sequence[int]) -> "Value":
        added = len(shape) - len(self.shape)
        kept = zip(self.shape, shape[added:], self.strides, strict=True)
        return self._seen(shape, [0] * added + [step * (old == new) for old, new, step in kept])

    def compact(self, dims: Sequence[int] | None = None) -> "Value":
        """Undo the broadcasting along some dimensions, or along all."""
        shape = list(self.shape)
        for dim in range(len(shape)) if dims is None else dims:
            shape[dim] = shape[dim] if self.strides[dim] else min(shape[dim], 1)
        return self._seen(shape, self.strides)

    def reshape(self, shape: Sequence[int]) -> "Value":
        strides = self.strides_for(shape)
        return Value.of(self.dense(), shape) if strides is None else self._seen(shape, strides)

    def strides_for(self, shape: Sequence[int]) -> Sequence[int] | None:
        """Return the strides of a reshape, if no new dimension crosses a jump in memory."""
        if not self.volume:
            return dense_strides(shape)
        runs: list[tuple[int, int]] = []
        for size, step in zip(self.shape, self.strides, strict=True):
            if size > 1:
                joins = runs and runs[-1][1] == size * step
                runs.append((size * runs.pop()[0] if joins else size, step))
        strides, left, step = [], 1, 1
        for size in reversed(shape):
            if left == 1 and size > 1:
                left, step = runs.pop()
            if left % size:
                return None
            strides.append(step)
            left, step = left // size, step * size
        return strides[::-1]

    def dense(self, shape: Sequence[int] | None = None, dtype: DataType | None = None) -> Tensor:
        """Return the elements in order, in any shape. `dtype` converts only a constant."""
        shape = self.shape if shape is None else tuple(shape)
        compact, order = self.compact(), self.order
        if not self.volume and not isinstance(self.base, Constant):
            return ops.zeros(shape, self.dtype, device=self.base.spec.device)
        if compact is not self:
            if self._dense is None:
                self._dense = ops.expand(compact.dense(dtype=dtype), self.shape)
            return _reshaped(self._dense, shape)
        sizes, dims = tuple(self.shape[dim] for dim in order), inverse(order)
        if isinstance(self.base, Constant):
            return self.base.tensor(sizes, dims, shape, dtype or self.dtype)
        if order == tuple(range(len(order))):
            return _reshaped(self.base, shape)
        if self._dense is None:
            self._dense = ops.permute(_reshaped(self.base, sizes), dims)
        return _reshaped(self._dense, shape)

    def rows(self) -> Tensor:
        """Return the elements in order, in whichever shape with this last dimension is at hand."""
        if isinstance(self.base, Tensor) and self.in_order:
            spec = self.base.spec
            if spec.shape[-1:] == self.shape[-1:] and spec.volume == self.volume:
                return self.base
        return self.dense()

    def along(self, dim: int, function: Callable[[Tensor, int], Tensor]) -> "Value":
        """Apply an op that works along one dimension, to the elements as they lie."""
        order = self.order
        result = function(self.permute(order).dense(), order.index(dim % len(order)))
        return Value.of(result).permute(inverse(order))


def _broadcast(values: Sequence[Value]) -> Sizes:
    shape = [1] * max(len(value.shape) for value in values)
    for value in values:
        for dim, size in enumerate(value.shape, len(shape) - len(value.shape)):
            shape[dim] = shape[dim] if size == 1 else size
    return tuple(shape)


def pointwise(op: Callable[..., Tensor], *operands: Any, **keywords: Any) -> Value:
    """Apply a pointwise op to values and numbers, in the order in which the largest value lies."""
    given = [each for each in operands if isinstance(each, Value)]
    shape = _broadcast(given)
    values = [each.expand(shape).compact() for each in given]
    needed = _broadcast(values)
    full = [each for each in values if each.shape == needed]
    leader = min(full, key=lambda each: isinstance(each.base, Constant), default=None)
    order = tuple(range(len(shape))) if leader is None else leader.order
    values = [each.permute(order) for each in values]
    sizes = tuple(needed[dim] for dim in order)
    shapes = [each.shape for each in values]
    if leader is not None and isinstance(leader.base, Tensor) and leader.volume:
        # With no reshape between them, ops are easier to fuse and a debug report is shorter.
        own = tuple(leader.base.spec.shape)
        kinds = {(1,) * len(sizes): (), sizes: own}
        if own[-1:] == sizes[-1:]:
            kinds.setdefault((1,) * (len(sizes) - 1) + sizes[-1:], sizes[-1:])
        if all(each in kinds for each in shapes):
            shapes = [kinds[each] for each in shapes]
    tensors = map(Value.dense, values, shapes)
    arguments = [next(tensors) if isinstance(each, Value) else each for each in operands]
    return Value.of(op(*arguments, **keywords), needed, order).expand(shape)


def cast(value: Any, dtype: DataType) -> Any:
    """Convert a value as torch does. A number stays a number."""
    if not isinstance(value, Value) or value.dtype is dtype:
        return value
    if dtype is DataType.BOOL:
        return pointwise(ops.ne, value, 0, dtype=dtype)
    if value.dtype.is_float and dtype is DataType.UINT8:
        # Ours would saturate, and torch's wraps.
        value = cast(value, DataType.INT64)
    return pointwise(ops.typecast, value, dtype)
