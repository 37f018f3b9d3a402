"""The tensor."""

import gc
import math
import numbers
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy
import numpy.typing
import torch

from ttnn_ops.core import formats, indexing
from ttnn_ops.core.buffer import Buffer, HostBuffer
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError, not_implemented
from ttnn_ops.core.memory import Layout, MemoryConfig, StorageType, Tile
from ttnn_ops.core.mesh import MeshCoordinate, MeshCoordinateRange
from ttnn_ops.core.mesh_mapping import MeshToTensor
from ttnn_ops.core.printing import format_values
from ttnn_ops.core.sharding import with_shard_spec
from ttnn_ops.core.shards import upload_shards
from ttnn_ops.core.spec import Shape, TensorSpec

#: A one-item list around a buffer, or around ``None`` once freed. Views share their cell.
Cell = list[Any]


def _missing(name: str) -> Any:
    """Make a member that says that we lack it. A ``__getattr__`` would slow every op."""

    def refuse(tensor: object) -> None:
        raise not_implemented("'Tensor' object", name)

    return property(refuse)


class Tensor:
    """Values with a spec, on a device or on the host. Make one with ``from_torch``."""

    __slots__ = ("__weakref__", "cell", "spec")
    # Makes numpy leave ``numpy.float32(2) * tensor`` to us instead of iterating over the tensor.
    __array_ufunc__ = None
    spec: TensorSpec
    cell: Cell

    extract_shard = _missing("extract_shard")
    host_buffer = _missing("host_buffer")
    tensor_topology = _missing("tensor_topology")
    update_tensor_topology = _missing("update_tensor_topology")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Take TTNN's forms: ``(tensor, data_type, device, layout, mem_config)``, where `tensor`
        is a torch tensor or numpy array, and ``(data, shape, data_type, layout, device)``.
        """
        if len(args) == 1 and isinstance(args[0], Tensor):
            made = args[0]
        elif "shape" in kwargs or (len(args) > 1 and isinstance(args[1], Sequence)):
            made = _from_list(*args, **kwargs)
        else:
            made = _from_array(*args, **kwargs)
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
        return with_shard_spec(self.spec.memory_config, self.spec.padded_shape)

    @property
    def tile(self) -> Tile:
        return self.spec.tile

    def get_tile(self) -> Tile:
        return self.spec.tile

    def devices(self) -> list[Device]:
        return [] if self.spec.device is None else [self.spec.device]

    def device_coords(self) -> list[MeshCoordinate]:
        return [] if self.spec.device is None else [*MeshCoordinateRange(self.spec.device.shape)]

    def element_size(self) -> int:
        """Return an element's size in bytes; 1 for the block formats."""
        return max(1, self.dtype.bits // 8)

    @property
    def tensor_id(self) -> int:
        return id(self)

    def buffer_address(self) -> int:
        """Return a number that views share and in-place ops keep. It is no real address."""
        buffer_of(self)
        return id(self.cell)

    buffer_unique_id = buffer_address

    def buffer_page_size(self) -> int:
        """Return the size in bytes of a tile, or of a row, which is a page on hardware."""
        if self.layout is Layout.TILE:
            return self.tile.get_tile_size(self.dtype)
        return self.dtype.row_bytes(self.shape[-1] if self.shape else 1)

    buffer_aligned_page_size = buffer_page_size

    def buffer_num_pages(self) -> int:
        if self.layout is Layout.TILE:
            return self.volume() // math.prod(self.tile.tile_shape)
        return math.prod(self.shape[:-1])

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

    def to(
        self,
        device: Device | Layout | None = None,
        mem_config: MemoryConfig | None = None,
        cq_id: object = None,
        *,
        target_layout: Layout | None = None,
    ) -> "Tensor":
        """Move to a device, or change the layout."""
        target = target_layout or device
        if isinstance(target, Layout):
            return _call("to_layout", self, target, None, mem_config)
        return _call("to_device", self, target, mem_config)

    def to_torch(self, mesh_composer: MeshToTensor | None = None) -> torch.Tensor:
        values: torch.Tensor = OPERATIONS["to_torch"](self, mesh_composer=mesh_composer)
        return values

    def to_torch_with_padded_shape(self) -> torch.Tensor:
        """Return the values with zeros for their tile padding, which is not stored."""
        shape = self.padded_shape
        return _surround(self.to_torch().reshape(self.shape.to_rank(len(shape))), shape, (), 0)

    def to_numpy(self, mesh_composer: MeshToTensor | None = None) -> numpy.typing.NDArray[Any]:
        """Return the values as an array; bfloat16, which numpy lacks, gives float32."""
        values = self.to_torch(mesh_composer)
        return (values.float() if self.dtype.is_float else values).numpy()

    def pad(self, shape: Sequence[int], start: Sequence[int], value: float) -> "Tensor":
        """Return a tensor of `shape` that holds this one at `start` and `value` elsewhere."""
        if (
            len(shape) != len(self.shape)
            or len(start) != len(shape)
            or not all(
                0 <= first <= room - size
                for first, room, size in zip(start, shape, self.shape, strict=True)
            )
        ):
            raise ArgumentError(
                f"pad: shape {tuple(self.shape)} at {tuple(start)} does not fit in {tuple(shape)}"
            )
        values = _surround(self.to_torch(), shape, start, value)
        return _from_array(values, self.dtype, self.device(), self.layout, self.memory_config())

    def unpad(self, start: Sequence[int], end: Sequence[int]) -> "Tensor":
        return self[tuple(map(slice, start, end))]

    def pad_to_tile(self, value: float) -> "Tensor":
        """Return the tensor as it is: any shape can take ``TILE_LAYOUT``."""
        return self

    def unpad_from_tile(self, shape: Sequence[int]) -> "Tensor":
        return self.unpad([0] * len(shape), shape)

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

    def __truediv__(self, other: "Tensor | float") -> "Tensor":
        return _call("divide", self, other)

    def __floordiv__(self, other: "Tensor | float") -> "Tensor":
        return _call("floor_div", self, other)

    def __mod__(self, other: "Tensor | float") -> "Tensor":
        return _call("remainder", self, other)

    def __pow__(self, other: "Tensor | float") -> "Tensor":
        return _call("pow", self, other)

    def __rtruediv__(self, other: float) -> "Tensor":
        return _call("rdiv", self, other)

    def __eq__(self, other: object) -> Any:
        return _compare("eq", self, other)

    def __ne__(self, other: object) -> Any:
        return _compare("ne", self, other)

    def __lt__(self, other: object) -> Any:
        return _compare("lt", self, other)

    def __le__(self, other: object) -> Any:
        return _compare("le", self, other)

    def __gt__(self, other: object) -> Any:
        return _compare("gt", self, other)

    def __ge__(self, other: object) -> Any:
        return _compare("ge", self, other)

    __hash__ = object.__hash__

    def __neg__(self) -> "Tensor":
        return _call("multiply", self, -1)

    def __matmul__(self, other: "Tensor") -> "Tensor":
        return _call("matmul", self, other)

    def __deepcopy__(self, memo: object = None) -> "Tensor":
        """Return an independent tensor. Buffers never change, so no bytes are copied."""
        return _call("reallocate", self)

    __copy__ = __deepcopy__

    def __bool__(self) -> bool:
        return bool(self.item())

    def __repr__(self) -> str:
        spec = self.spec
        values = "<deallocated>"
        if self.is_allocated():
            text = format_values(load(buffer_of(self), spec))
            values = textwrap.indent(text, " " * len("ttnn_ops.")).lstrip()
        return (
            f"ttnn_ops.Tensor({values}, shape={spec.shape}, dtype={spec.dtype}, "
            f"layout={spec.layout}, device={spec.device})"
        )


def _call(name: str, *args: object) -> Tensor:
    result: Tensor = OPERATIONS[name](*args)
    return result


def _compare(name: str, tensor: Tensor, other: object) -> Any:
    comparable = isinstance(other, Tensor | numbers.Real)
    return _call(name, tensor, other) if comparable else NotImplemented


def _surround(
    values: torch.Tensor, shape: Sequence[int], start: Sequence[int], fill: float
) -> torch.Tensor:
    padded = torch.full(tuple(shape), fill, dtype=values.dtype)
    corners = zip(start or [0] * values.ndim, values.shape, strict=True)
    padded[tuple(slice(first, first + size) for first, size in corners)] = values
    return padded


def _from_array(
    tensor: Any,
    data_type: DataType | None = None,
    device: Device | None = None,
    layout: Layout | None = None,
    mem_config: MemoryConfig | None = None,
    tile: object = None,
    **options: Any,
) -> Tensor:
    options.setdefault("mesh_mapper", None)
    made: Tensor = OPERATIONS["from_torch"](
        tensor, data_type, layout=layout, device=device, memory_config=mem_config, **options
    )
    return made


def _from_list(
    data: Sequence[float],
    shape: Sequence[int],
    data_type: DataType,
    layout: Layout,
    device: Device | Tile | None = None,
    memory_config: MemoryConfig | Tile | None = None,
    tile: object = None,
    pad_value: object = None,
) -> Tensor:
    values = numpy.array(data)
    if values.size != math.prod(shape):
        raise ArgumentError(f"Tensor: data has {values.size} values; shape is {tuple(shape)}")
    # Forms without a device or a memory config have the tile in its place.
    device = None if isinstance(device, Tile) else device
    memory_config = None if isinstance(memory_config, Tile) else memory_config
    return _from_array(values.reshape(shape), data_type, device, layout, memory_config)


def wrap(spec: TensorSpec, cell: Cell) -> Tensor:
    tensor = object.__new__(Tensor)
    tensor.spec, tensor.cell = spec, cell
    return tensor


def live_tensors() -> list[Tensor]:
    """Find every tensor. It is slow, so that making a tensor need not register it anywhere."""
    return [each for each in gc.get_objects() if type(each) is Tensor and hasattr(each, "cell")]


def buffer_of(tensor: Tensor, name: str = "tensor") -> Buffer:
    """Return a tensor's buffer, or say why the tensor called `name` can no longer be used."""
    buffer: Buffer | None = tensor.cell[0]
    if buffer is None:
        raise ArgumentError(f"{name} was deallocated")
    if tensor.spec.device is not None and not tensor.spec.device.is_open:
        raise ArgumentError(f"{name} is on {tensor.spec.device}: the device was closed")
    return buffer


def load(buffer: Buffer, spec: TensorSpec) -> torch.Tensor:
    """Return a buffer's values, stacked if it has several shards. Do not write to them."""
    stored = buffer.read(spec.nbytes)
    if stored.ndim == 1:
        return formats.decode(stored, spec.dtype, spec.shape)
    return torch.stack([formats.decode(row, spec.dtype, spec.shape) for row in stored])


def check_host_read(tensor: Tensor) -> None:
    for device in () if tensor.spec.device is None else tensor.spec.device.and_wholes():
        for trace in list(device.traces.values()):
            trace.check_host_read()


def values_of(tensor: Tensor) -> torch.Tensor:
    """Return a tensor's values, as `load` does. They may share its memory."""
    check_host_read(tensor)
    return load(buffer_of(tensor), tensor.spec)


def whole_values_of(tensor: Tensor, name: str = "tensor") -> torch.Tensor:
    """Return the values of a tensor that must have one shard."""
    values = values_of(tensor)
    if values.ndim > len(tensor.shape):
        raise ArgumentError(
            f"{name} has {len(values)} shards; join them with to_torch's mesh_composer, "
            "or take one from get_device_tensors"
        )
    return values


def store_bytes(stored: torch.Tensor, spec: TensorSpec) -> Buffer:
    """Copy stored bytes, or a row of them for each shard, to where the spec says.

    On a mesh, bytes without rows go to every device.
    """
    if stored.ndim > 1:
        return upload_shards(stored.unbind(), spec)
    return HostBuffer(stored) if spec.device is None else spec.device.backend.upload(stored, spec)


def store(values: torch.Tensor, spec: TensorSpec) -> Buffer:
    """Round values to the spec's dtype and copy them into a new buffer."""
    if spec.device is None:
        return HostBuffer(formats.encode(values, spec.dtype))
    return spec.device.backend.store(values, spec)


def store_shards(shards: Sequence[torch.Tensor], spec: TensorSpec) -> Buffer:
    """Round each shard's values and copy them to its device."""
    stored = {shard: formats.encode(shard, spec.dtype) for shard in dict.fromkeys(shards)}
    return upload_shards([stored[shard] for shard in shards], spec)
