"""Operands as views, arranged in the way that the kernels of every back end take them."""

import math
from collections.abc import Collection
from typing import NamedTuple

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.program import Program
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops.conv_pool import Channels
from ttnn_ops.registry.ops.normalization import Softmax
from ttnn_ops.registry.ops.transformer_attention import Attention


def lines_of(program: Program, source: View, dims: Collection[int]) -> View:
    """Return a dense ``[outer, length, inner]``, copying only if the dimensions lie apart."""
    shape, dims = source.shape, sorted(dim % len(source.shape) for dim in dims)
    before = [dim for dim in range(dims[-1] if dims else 0) if dim not in dims]
    after = list(range(len(before) + len(dims), len(shape)))
    sizes = [math.prod(shape[dim] for dim in part) for part in (before, dims, after)]
    return program.dense(source.permute([*before, *dims, *after])).reshape(sizes)


def start_from(program: Program, tensor: Tensor) -> View:
    """Return where the output's values go, holding an input's values to begin with."""
    if program.write().dtype is tensor.dtype:
        return program.overwrite(tensor)
    program.copy(program.write(), program.read(tensor))
    return program.write()


def attention_views(attention: Attention, program: Program) -> dict[str, View]:
    """Return the tensors, with the query, target and mask as ``[users, heads, tokens, ...]``."""
    users, heads, tokens = attention.shape
    query, target = program.read(attention.query), program.write()
    if attention.decodes:
        query, target = (view.permute((1, 2, 0, 3)) for view in (query, target))
    elif attention.joins_heads:
        target = target.reshape((users, tokens, heads, attention.value.shape[3]))
        target = target.permute((0, 2, 1, 3))
    views = {"query": query, "target": target}
    given = {"key": attention.key, "value": attention.value, "sink": attention.sink}
    views |= {name: program.read(each) for name, each in given.items() if each is not None}
    if attention.mask is not None:
        mask, keys = program.read(attention.mask), attention.capacity
        if attention.decodes:
            views["mask"] = mask.expand((users, 1, heads, keys)).permute((0, 2, 1, 3))
        else:
            views["mask"] = mask.expand((users, heads, tokens, keys))
    return views


class Filters(NamedTuple):
    """Some taps of a weight. It is also the key of what is derived from them."""

    channels: Channels
    size: tuple[int, ...]
    transposed: bool
    taps: tuple[range, ...]

    def view(self, program: Program, tensor: Tensor) -> View:
        """Return them as ``[groups, height, width, inputs, outputs]``."""
        (groups, inputs, outputs), view = self.channels, program.read(tensor)
        if len(view.shape) == 2:
            view = view.reshape((*self.size, inputs, groups, outputs)).permute((3, 0, 1, 2, 4))
        elif self.transposed:
            view = view.reshape((groups, inputs, outputs, *self.size)).permute((0, 3, 4, 1, 2))
        else:
            view = view.reshape((groups, outputs, inputs, *self.size)).permute((0, 3, 4, 2, 1))
        return view.take(1, self.taps[0]).take(2, self.taps[1])


def softmax_views(softmax: Softmax, program: Program) -> tuple[View, int, View | None]:
    """Return the scores, the dimension to normalise, and a mask that broadcasts to the scores."""
    tensor, dim, _, mask, mask_shape, rows = softmax
    source, added = program.read(tensor), None
    if mask is not None:
        # The rows of the scores are split into repeats of the mask's.
        *batch, height, width = tensor.shape.to_rank(max(2, len(tensor.shape)))
        source, dim = source.reshape((*batch, height // rows, rows, width)), -1
        added = program.read(mask).reshape((*mask_shape[:-2], 1, *mask_shape[-2:]))
        added = added.take(-2, range(rows))
    return source, dim, added
