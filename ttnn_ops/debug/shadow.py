"""The shadow of a run: what each live tensor would hold if nothing were ever rounded."""

import weakref
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.mesh_mapping import chosen_mapper
from ttnn_ops.core.shards import stacked_shape
from ttnn_ops.core.tensor import Tensor, values_of
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.by_shard import Reader
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.intercept import Call
from ttnn_ops.registry.ops.transfers import dense_values, from_torch
from ttnn_ops.registry.plan import Operand


class Shadows:
    """High-precision values by buffer. They die with their buffer; integers have none."""

    def __init__(self) -> None:
        self._values: weakref.WeakKeyDictionary[Buffer, torch.Tensor] = weakref.WeakKeyDictionary()

    def of(self, tensor: Tensor) -> torch.Tensor:
        known = self._values.get(tensor.cell[0]) if tensor.is_allocated() else None
        if known is None:
            return values_of(tensor)
        return known.view(stacked_shape(tensor.cell[0], tensor.spec))

    def keep(self, tensor: Tensor, values: torch.Tensor, copy: bool) -> None:
        """Give a tensor its shadow. Values that anything else can reach need a `copy`."""
        if tensor.dtype.is_float and tensor.cell[0] not in self._values:
            values = values.expand(stacked_shape(tensor.cell[0], tensor.spec))
            dense = torch.contiguous_format
            self.keep_for(tensor.cell[0], values.clone(memory_format=dense) if copy else values)

    def keep_for(self, buffer: Buffer, values: torch.Tensor) -> None:
        self._values[buffer] = values.contiguous()

    def touches(self, call: OpCall) -> bool:
        return any(call.operands[operand.slot] in self._values for operand in call.inputs)

    def reader(self, call: OpCall) -> Reader:
        def read(operand: Operand) -> torch.Tensor:
            buffer = call.operands[operand.slot]
            if (known := self._values.get(buffer)) is None:
                return call.read(operand)
            return known.view(stacked_shape(buffer, operand.spec))

        return read

    def follow_transfer(self, call: Call, result: Any) -> None:
        """Keep what ``from_torch`` rounded away, and carry shadows between host and device."""
        if not isinstance(result, Tensor):
            return
        source = source_of(call)
        if call.operation is from_torch:
            values = uploaded_values(call)
            if result.dtype.is_block or values.dtype != result.dtype.torch_dtype:
                self.keep(result, values if values.is_floating_point() else values.double(), True)
        elif isinstance(source, Tensor) and source.cell[0] in self._values:
            self.keep(result, self.of(source), False)


def source_of(transfer: Call) -> Any:
    return transfer.args[0] if transfer.args else transfer.kwargs.get("tensor")


def uploaded_values(upload: Call) -> torch.Tensor:
    """Return what a call of ``from_torch`` was given, with its shards stacked if it cut it."""
    values = dense_values(source_of(upload))
    mapper = chosen_mapper(upload.kwargs.get("mesh_mapper", ...))
    return values if mapper is None or mapper.replicates else torch.stack(mapper.split(values))


def is_float_conversion(call: OpCall) -> bool:
    specs = [*call.prepared.plan.outputs, *(operand.spec for operand in call.inputs)]
    return call.operation.family == "core" and all(spec.dtype.is_float for spec in specs)


def unrounded(call: OpCall, read: Reader) -> list[torch.Tensor]:
    """Return a call's exact results. Unlike its fallback, a change of dtype rounds nothing."""
    return [read(call.inputs[0])] if is_float_conversion(call) else call.reference(read)


def may_alias(call: OpCall) -> bool:
    """Whether the reference's results may be views of buffers, which a shadow must not pin."""
    return call.operation.accuracy is Accuracy.EXACT or any(
        not operand.dtype.is_float for operand in call.inputs
    )
