"""Allocating tensors ahead of their values, and copying into them."""

from collections.abc import Sequence

import numpy
import torch

from ttnn_ops.core.buffer import check_fits_memory
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout, MemoryConfig, StorageType
from ttnn_ops.core.shards import shards_of
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor, buffer_of, store_bytes, wrap
from ttnn_ops.registry.operation import transfer
from ttnn_ops.registry.ops.transfers import placed
from ttnn_ops.registry.parameters import check_argument


@transfer
def allocate_tensor_on_device(
    shape: Sequence[int] | TensorSpec | None = None,
    dtype: DataType | Device | None = None,
    layout: Layout | None = None,
    mesh_device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    *,
    tensor_spec: TensorSpec | None = None,
) -> Tensor:
    """Make a device tensor to copy into later. It holds zeros until then.

    The other form is ``allocate_tensor_on_device(tensor_spec, mesh_device)``.

    Args:
        shape: The tensor's shape.
        dtype: The tensor's dtype.
        layout: The tensor's layout.
        mesh_device: Where the tensor goes.
        tensor_spec: All of the shape, dtype, layout and memory config.

    Example:
        >>> spec = ttnn_ops.TensorSpec([2], ttnn_ops.float32, ttnn_ops.TILE_LAYOUT)
        >>> ttnn_ops.allocate_tensor_on_device(spec, device).to_list()
        [0.0, 0.0]
    """
    device = dtype if isinstance(dtype, Device) else mesh_device
    check_argument("mesh_device", device, Device)
    return _zeros(placed(_spec(tensor_spec or shape, dtype, layout), device, memory_config))


@transfer
def allocate_tensor_on_host(
    shape: Sequence[int] | TensorSpec | None = None,
    dtype: DataType | Device | None = None,
    layout: Layout | None = None,
    mesh_device: object = None,
    memory_config: MemoryConfig | None = None,
    *,
    tensor_spec: TensorSpec | None = None,
) -> Tensor:
    """Make a host tensor to copy into later. It holds zeros until then.

    The other form is ``allocate_tensor_on_host(tensor_spec, mesh_device)``.

    Args:
        shape: The tensor's shape.
        dtype: The tensor's dtype.
        layout: The tensor's layout.
        tensor_spec: All of the shape, dtype, layout and memory config.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.allocate_tensor_on_host(x.spec, device).storage_type()
        StorageType.HOST
    """
    return _zeros(placed(_spec(tensor_spec or shape, dtype, layout), None, memory_config))


def _spec(shape: object, dtype: object, layout: object) -> TensorSpec:
    if isinstance(shape, TensorSpec):
        return shape
    check_argument("shape", shape, Sequence[int])
    check_argument("dtype", dtype, DataType)
    check_argument("layout", layout, Layout)
    return TensorSpec(shape, dtype, layout)  # type: ignore[arg-type]


def _zeros(spec: TensorSpec) -> Tensor:
    if any(size < 0 for size in spec.shape):
        raise ArgumentError(f"shape is {tuple(spec.shape)}; expected no negative size")
    check_fits_memory(spec.nbytes)
    # numpy's zeros are pages that the system has not backed yet, so they double no memory.
    return wrap(spec, [store_bytes(torch.from_numpy(numpy.zeros(spec.nbytes, numpy.uint8)), spec)])


@transfer
def copy_host_to_device_tensor(
    host_tensor: Tensor, device_tensor: Tensor, cq_id: object = None, *, queue_id: object = None
) -> None:
    """Replace a device tensor's values with a host tensor's. This is how a trace gets its inputs.

    Args:
        host_tensor: The values.
        device_tensor: A tensor of the same shape, dtype and layout.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(2), device=device)
        >>> ttnn_ops.copy_host_to_device_tensor(ttnn_ops.from_torch(torch.ones(2)), x)
        >>> x.to_list()
        [1.0, 1.0]
    """
    _check_pair(host_tensor, device_tensor)
    _copy(host_tensor, device_tensor)


@transfer
def copy_device_to_host_tensor(
    device_tensor: Tensor, host_tensor: Tensor, blocking: object = True, cq_id: object = None
) -> None:
    """Replace a host tensor's values with a device tensor's.

    Args:
        device_tensor: The values.
        host_tensor: A tensor of the same shape, dtype and layout.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(2))
        >>> ones = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.copy_device_to_host_tensor(ones, x)
        >>> x.to_list()
        [1.0, 1.0]
    """
    _check_pair(host_tensor, device_tensor)
    found, room = (len(shards_of(buffer_of(each))) for each in (device_tensor, host_tensor))
    # A host tensor that was only allocated has no shards yet, and takes as many as it is given.
    if room not in (1, found):
        raise ArgumentError(f"host_tensor has {room} shards, but device_tensor has {found}")
    _copy(device_tensor, host_tensor)


def _check_pair(host: Tensor, device: Tensor) -> None:
    for tensor, storage in ((host, StorageType.HOST), (device, StorageType.DEVICE)):
        name = f"{storage.name.lower()}_tensor"
        check_argument(name, tensor, Tensor)
        buffer_of(tensor, name)
        if tensor.storage_type() is not storage:
            raise ArgumentError(f"{name} is on the {tensor.storage_type().name.lower()}")
    if (host.shape, host.dtype, host.layout) != (device.shape, device.dtype, device.layout):
        raise ArgumentError(f"host_tensor is {host.spec}, but device_tensor is {device.spec}")


def _copy(source: Tensor, target: Tensor) -> None:
    target.cell[0] = store_bytes(buffer_of(source).read(source.spec.nbytes), target.spec)


@transfer
def reallocate(tensor: Tensor, memory_config: MemoryConfig | None = None) -> Tensor:
    """Return a tensor as if it had moved in memory.

    On hardware this undoes fragmentation. Here nothing is copied, and `tensor` stays valid.

    Args:
        tensor: The tensor to move.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.reallocate(x, ttnn_ops.L1_MEMORY_CONFIG).memory_config().buffer_type
        BufferType.L1
    """
    check_argument("tensor", tensor, Tensor)
    buffer = buffer_of(tensor)
    return wrap(placed(tensor.spec, tensor.device(), memory_config), [buffer])
