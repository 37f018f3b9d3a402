"""A model's weights on the device: converted once, shared by its graphs, and watched."""

import ctypes
import functools
import weakref
from collections.abc import Hashable, Sequence
from typing import Any

import numpy
import torch
from torch.fx import Node
from torch.utils.weak import WeakIdKeyDictionary

from ttnn_ops.core.callsite import current_origin
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor, store, wrap
from ttnn_ops.pytorch import nodes
from ttnn_ops.pytorch.lowerings.table import RESTRIDING, aten
from ttnn_ops.pytorch.rewrites import signature
from ttnn_ops.pytorch.schedule import Place, Schedule, Step
from ttnn_ops.pytorch.values import Constant, Sizes, Value, dense_strides
from ttnn_ops.registry.ops.transfers import default_layout, from_torch

#: So many words of each weight are compared at every call.
_PROBES = 8
#: For each weight, an object that no other tensor ever has, as one could have its ``id``.
_TOKENS = WeakIdKeyDictionary()
#: What is on a device, by how it follows from the weights. The graphs that use it keep it alive.
_UPLOADS: weakref.WeakValueDictionary[Hashable, Tensor] = weakref.WeakValueDictionary()


def _probe(tensor: torch.Tensor) -> Any:
    """Return a window on a few words across a tensor, valid while its address stays the same."""
    span = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    nbytes = (span + 1) * tensor.element_size()
    if not tensor.numel() or not tensor.is_cpu:
        return numpy.empty(0)
    memory: Any = (ctypes.c_char * nbytes).from_address(tensor.data_ptr())
    words = numpy.frombuffer(memory, "u8" if nbytes % 8 == 0 else "u1")
    return words[:: max(1, (len(words) - 1) // (_PROBES - 1))]


class Watch:
    """Tells cheaply whether some tensors have changed.

    Torch counts in-place updates, but not those made through ``.data`` or to an inference tensor.
    So a sample of the values is compared too.
    """

    def __init__(self, tensors: Sequence[torch.Tensor]) -> None:
        self._addresses = [*map(torch.Tensor.data_ptr, tensors)]
        # Holding the storage keeps another tensor's from taking its address.
        self._storages = [each.untyped_storage() for each in tensors]
        self._counted = [at for at, each in enumerate(tensors) if not each.is_inference()]
        self._versions = [tensors[at]._version for at in self._counted]
        self._probes = [*map(_probe, tensors)]
        self._samples = [*map(numpy.ndarray.tobytes, self._probes)]

    def unchanged(self, tensors: Sequence[torch.Tensor]) -> bool:
        return (
            [*map(torch.Tensor.data_ptr, tensors)] == self._addresses
            and [tensors[at]._version for at in self._counted] == self._versions
            and [*map(numpy.ndarray.tobytes, self._probes)] == self._samples
        )

    def stamps(self, tensors: Sequence[torch.Tensor]) -> list[Hashable]:
        """Return for each tensor a key that changes when it does."""
        versions = dict(zip(self._counted, self._versions, strict=True))
        return [
            (_TOKENS.setdefault(each, object()), address, versions.get(at), sample, each.stride())
            for at, (each, address, sample) in enumerate(
                zip(tensors, self._addresses, self._samples, strict=True)
            )
        ]


class _Folded(Constant):
    def __init__(self, weights: "Weights", node: Node) -> None:
        self._weights, self._node = weakref.proxy(weights), node

    def tensor(self, sizes: Sizes, dims: Sizes, shape: Sizes, dtype: DataType) -> Tensor:
        tensor: Tensor = self._weights.tensor(self._node, sizes, dims, shape, dtype)
        return tensor


class Weights:
    """One state of a graph's weights, with all that follows from them alone."""

    def __init__(self, schedule: Schedule, tensors: Sequence[torch.Tensor]) -> None:
        self._schedule = schedule
        self.watch = Watch(tensors)
        self._sources = dict(zip(schedule.weights, map(weakref.ref, tensors), strict=True))
        self._keys = dict(zip(schedule.weights, self.watch.stamps(tensors), strict=True))
        self._values: dict[Node, Value] = {}
        self._held: dict[Hashable, Tensor] = {}
        #: The ``id`` of each buffer on the device.
        self.buffers: set[int] = set()

    def _key(self, node: Node) -> Hashable:
        if node not in self._keys:
            own = node.op == "get_attr"
            self._keys[node] = object() if own else signature(node, self._key)
        return self._keys[node]

    def in_torch(self, node: Node) -> Any:
        """Compute a constant. The result may be a weight itself."""

        @functools.cache
        def read(node: Node) -> Any:
            source = self._sources.get(node)
            return nodes.call_in_torch(node, read) if source is None else source()

        try:
            return read(node)
        finally:
            read.cache_clear()

    def value(self, node: Node) -> Value:
        if node not in self._values:
            self._values[node] = self._restrided(node) or self._folded(node)
        return self._values[node]

    def _folded(self, node: Node) -> Value:
        example = nodes.example(node)
        shape = tuple(example.shape)
        return Value(_Folded(self, node), FROM_TORCH[example.dtype], shape, dense_strides(shape))

    def _restrided(self, node: Node) -> Value | None:
        """See a constant through other strides, so that a transposed weight is not stored twice."""
        if node.target not in RESTRIDING:
            return None
        source = self.value(node.all_input_nodes[0])
        is_reshape = node.target in (aten.view.default, aten._unsafe_view.default)
        if is_reshape and source.strides_for(tuple(nodes.example(node).shape)) is None:
            return None
        value: Value = Step(node, Place.DEVICE, self._schedule.lowered(node)).apply(self.value)
        return value

    def tensor(
        self, node: Node, sizes: Sizes, dims: Sizes, shape: Sizes, dtype: DataType
    ) -> Tensor:
        device = self._schedule.options.device

        def arranged() -> Any:
            values = self.in_torch(node).detach().cpu()
            # An empty view may be of a tensor that is not.
            return (
                values.new_empty(shape)
                if 0 in shape
                else values.reshape(sizes).permute(dims).reshape(shape)
            )

        if dtype is not FROM_TORCH[nodes.example(node).dtype] and current_origin() is not None:
            # The debug decorator and blame learn from this call what the rounding took away.
            return from_torch(arranged(), dtype, device=device)
        spec = TensorSpec(shape, dtype, default_layout(dtype), device=device)
        moves = dims != tuple(range(len(dims)))
        form = (sizes, dims) if moves else (), shape[-1:] * dtype.is_block, 0 in shape
        key = self._key(node), form, dtype, device
        if key not in self._held:
            known = _UPLOADS.get(key)
            if known is None:
                known = _UPLOADS[key] = wrap(spec, [store(arranged(), spec)])
            self._held[key] = known
            self.buffers.add(id(known.cell[0]))
        return wrap(spec, self._held[key].cell)
