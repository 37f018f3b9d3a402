"""The tensor."""

import textwrap
from collections.abc import Sequence
from typing import Any

import torch

from ttnn_ops.core import formats, indexing
from ttnn_ops.core.buffer import Buffer, HostBuffer
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout, MemoryConfig, StorageType
from ttnn_ops.core.spec import Shape, TensorSpec

#: A one-item list around a buffer, or around ``None`` once freed. Views share their cell.
Cell = list[Any]


class Tensor:
    """Values with a spec, on a device or on the host. Make one with ``from_torch``."""

    __slots__ = ("__weakref__", "cell", "spec")
    # Makes numpy leave ``numpy.float32(2) * tensor`` to us instead of iterating over the tensor.
    __array_ufunc__ = None
    spec: TensorSpec
    cell: Cell

    def __init__(self, tensor: torch.Tensor, data_type: DataType | None = None) -> None:
        made = OPERATIONS["from_torch"](tensor, data_type)
        self.spec, self.cell = made.spec, made.cell

    @property
    def shape(self) -> Shape:
        return self.spec.shape

    @property
    def padded_shape(self) -> Shape:
        return self.spec.padded_shape

    @property
    def dtype(self) -> DataType:
        return self.spec.dtype

    @property
    def layout(self) -> Layout:
        return self.spec.layout

    def get_dtype(self) -> DataType:
        return self.spec.dtype

    def get_layout(self) -> Layout:
        return self.spec.layout

    def device(self) -> Device | None:
        return self.spec.device

    def memory_config(self) -> MemoryConfig:
        return self.spec.memory_config

    def storage_type(self) -> StorageType:
        return StorageType.HOST if self.spec.device is None else StorageType.DEVICE

    def is_allocated(self) -> bool:
        return self.cell[0] is not None and (self.spec.device is None or self.spec.device.is_open)

    def is_sharded(self) -> bool:
        return self.spec.memory_config.is_sharded()

    def logical_volume(self) -> int:
        return self.spec.volume

    def volume(self) -> int:
        """Return the number of elements with tile padding, as TTNN does."""
        return torch.Size(self.padded_shape).numel()

    def deallocate(self, force: bool = False) -> None:
        OPERATIONS["deallocate"](self, force)

    def cpu(self, blocking: bool = True, cq_id: object = None) -> "Tensor":
        return _call("from_device", self)

    def to(self, target: Device | Layout, mem_config: MemoryConfig | None = None) -> "Tensor":
        """Move to a device, or change the layout."""
        if isinstance(target, Layout):
            return _call("to_layout", self, target, None, mem_config)
        return _call("to_device", self, target, mem_config)

    def to_torch(self) -> torch.Tensor:
        values: torch.Tensor = OPERATIONS["to_torch"](self)
        return values

    def to_list(self) -> Any:
        return self.to_torch().tolist()

    def item(self) -> float | int:
        if self.spec.volume != 1:
            raise ArgumentError(f"item: tensor has shape {tuple(self.shape)}; expected one element")
        return self.to_torch().item()

    def reshape(self, *shape: int | Sequence[int]) -> "Tensor":
        whole = len(shape) == 1 and isinstance(shape[0], Sequence)
        return _call("reshape", self, shape[0] if whole else shape)

    def __getitem__(self, subscript: Any) -> "Tensor":
        starts, ends, steps, shape = indexing.select(self.shape, subscript)
        part = _call("slice", self, starts, ends, steps)
        return part if part.shape == shape else _call("reshape", part, shape)

    def __add__(self, other: "Tensor | float") -> "Tensor":
        return _call("add", self, other)

    def __radd__(self, other: float) -> "Tensor":
        return _call("add", other, self)

    def __sub__(self, other: "Tensor | float") -> "Tensor":
        return _call("subtract", self, other)

    def __rsub__(self, other: float) -> "Tensor":
        return _call("subtract", other, self)

    def __mul__(self, other: "Tensor | float") -> "Tensor":
        return _call("multiply", self, other)

    def __rmul__(self, other: float) -> "Tensor":
        return _call("multiply", other, self)

    def __neg__(self) -> "Tensor":
        return _call("multiply", self, -1)

    def __matmul__(self, other: "Tensor") -> "Tensor":
        return _call("matmul", self, other)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __repr__(self) -> str:
        spec = self.spec
        values = "<deallocated>"
        if self.is_allocated():
            # torch lays the numbers out; its own name and suffixes are cut off.
            text = repr(values_of(self))
            text = text.removeprefix("tensor(").removesuffix(")").split("dtype=")[0]
            text = text.split("size=")[0].rstrip(", \n")
            values = textwrap.indent(text, " " * len("ttnn_ops.")).lstrip()
        return (
            f"ttnn_ops.Tensor({values}, shape={spec.shape}, dtype={spec.dtype}, "
            f"layout={spec.layout}, device={spec.device})"
        )


def _call(name: str, *args: object) -> Tensor:
    result: Tensor = OPERATIONS[name](*args)
    return result


def wrap(spec: TensorSpec, cell: Cell) -> Tensor:
    tensor = object.__new__(Tensor)
    tensor.spec, tensor.cell = spec, cell
    return tensor


def buffer_of(tensor: Tensor, name: str = "tensor") -> Buffer:
    """Return a tensor's buffer, or say why the tensor called `name` can no longer be used."""
    buffer: Buffer | None = tensor.cell[0]
    if buffer is None:
        raise ArgumentError(f"{name} was deallocated")
    if tensor.spec.device is not None and not tensor.spec.device.is_open:
        raise ArgumentError(f"{name} is on {tensor.spec.device}: the device was closed")
    return buffer


def load(buffer: Buffer, spec: TensorSpec) -> torch.Tensor:
    """Return a buffer's values. They may share its memory, so do not write to them."""
    return formats.decode(buffer.read(spec.nbytes), spec.dtype, spec.shape)


def values_of(tensor: Tensor) -> torch.Tensor:
    """Return a tensor's values. They may share its memory, so do not write to them."""
    return load(buffer_of(tensor), tensor.spec)


def store_bytes(stored: torch.Tensor, spec: TensorSpec) -> Buffer:
    """Copy stored bytes into a new buffer where the spec says."""
    return HostBuffer(stored) if spec.device is None else spec.device.backend.upload(stored, spec)


def store(values: torch.Tensor, spec: TensorSpec) -> Buffer:
    """Round values to the spec's dtype and copy them into a new buffer."""
    return store_bytes(formats.encode(values, spec.dtype), spec)
