"""Questions about a tensor that TTNN asks through functions."""

from collections.abc import Sequence
from typing import NamedTuple

from ttnn_ops.core.device import Device
from ttnn_ops.core.memory import TILE_SIZE, BufferType, MemoryConfig, StorageType
from ttnn_ops.core.sharding import roundup
from ttnn_ops.core.tensor import Tensor, live_tensors


def get_memory_config(tensor: Tensor) -> MemoryConfig | None:
    """Return a device tensor's memory config, or ``None`` for a host tensor."""
    return tensor.memory_config() if is_tensor_storage_on_device(tensor) else None


def has_storage_type_of(tensor: Tensor, storage_type: StorageType) -> bool:
    return tensor.storage_type() is storage_type


def is_tensor_storage_on_device(tensor: Tensor) -> bool:
    return tensor.storage_type() is StorageType.DEVICE


def is_sharded(tensor: Tensor) -> bool:
    return tensor.is_sharded()


def has_tile_padding(tensor: Tensor, *, dim: int | None = None) -> bool:
    """Say whether the padded shape is larger than the shape, along `dim` or anywhere."""
    if dim is None:
        return tensor.volume() != tensor.logical_volume()
    from_end = dim - len(tensor.shape) if dim >= 0 else dim
    return tensor.shape[from_end] != tensor.padded_shape[from_end]


def pad_to_tile_shape(unpadded_shape: Sequence[int]) -> list[int]:
    """Round the last two sizes up to whole tiles."""
    return [*unpadded_shape[:-2], *(roundup(size, TILE_SIZE) for size in unpadded_shape[-2:])]


class BufferPage(NamedTuple):
    address: int
    page_index: int
    page_size: int


def get_buffer_pages(device: Device) -> list[BufferPage]:
    """List the pages of a device's live tensors whose memory config says L1."""
    in_l1 = {
        tensor.buffer_address(): tensor
        for tensor in live_tensors()
        if tensor.device() is device
        and tensor.is_allocated()
        and tensor.spec.memory_config.buffer_type is BufferType.L1
    }
    return [
        BufferPage(address, index, tensor.buffer_page_size())
        for address, tensor in in_l1.items()
        for index in range(tensor.buffer_num_pages())
    ]
