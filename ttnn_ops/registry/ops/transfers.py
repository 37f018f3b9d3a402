"""Moving tensors between torch, the host and devices, and freeing them."""

import functools
from types import EllipsisType
from typing import Any

import numpy
import torch

from ttnn_ops.core.buffer import check_fits_memory
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FROM_TORCH, DataType
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError
from ttnn_ops.core.memory import DRAM_MEMORY_CONFIG, Layout, MemoryConfig
from ttnn_ops.core.mesh_mapping import MeshToTensor, TensorToMesh, chosen_composer, chosen_mapper
from ttnn_ops.core.spec import Shape, TensorSpec
from ttnn_ops.core.tensor import (
    Tensor,
    buffer_of,
    check_host_read,
    store,
    store_bytes,
    store_shards,
    values_of,
    whole_values_of,
    wrap,
)
from ttnn_ops.registry.operation import transfer
from ttnn_ops.registry.parameters import check_argument

_IMPLICIT_DTYPES = FROM_TORCH | {
    torch.float16: DataType.BFLOAT16,
    torch.float64: DataType.FLOAT32,
    torch.int64: DataType.UINT32,
    torch.int16: DataType.UINT16,
    torch.int8: DataType.INT32,
    torch.bool: DataType.UINT8,
}


@transfer
def from_torch(
    tensor: torch.Tensor,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    spec: TensorSpec | None = None,
    mesh_mapper: TensorToMesh | EllipsisType | None = ...,
    tile: object = None,
    pad_value: object = None,
    cq_id: object = None,
    preserve_nan_values: object = None,
    enable_bfloat_opt: object = None,
) -> Tensor:
    """Copy a torch tensor to a device, or to the host if no device is given.

    Args:
        tensor: Any dense real tensor or numpy array. ``None`` gives ``None``, as in TTNN.
        dtype: By default float16 becomes bfloat16, float64 float32, int64 uint32, int16 uint16,
            int8 int32 and bool uint8; it is an error if that would change an integer.
        layout: ``ROW_MAJOR_LAYOUT`` by default; ``TILE_LAYOUT`` for block formats.
        device: Where the tensor goes.
        memory_config: ``DRAM_MEMORY_CONFIG`` by default.
        spec: The dtype, layout and memory config in one, with the tensor's shape.
        mesh_mapper: How to cut the tensor into shards; by default as ``distribute`` says.
            Without one, each device of a mesh gets the whole tensor.

    Example:
        >>> ttnn_ops.from_torch(torch.ones(2, 3), ttnn_ops.bfloat16, device=device).shape
        Shape([2, 3])
    """
    if tensor is None:
        return None
    check_argument("dtype", dtype, DataType | None)
    check_argument("layout", layout, Layout | None)
    values = dense_values(tensor)
    check_argument("spec", spec, TensorSpec | None)
    mapper = chosen_mapper(mesh_mapper)
    check_argument("mesh_mapper", mapper, TensorToMesh | None)
    shards = [values] if mapper is None else mapper.split(values)
    if spec is not None:
        if dtype or layout or memory_config:
            raise ArgumentError("spec is given, so dtype, layout and memory_config must not be")
        if spec.shape not in (values.shape, shards[0].shape):
            raise ArgumentError(f"tensor has shape {tuple(values.shape)}; spec is {spec}")
        dtype, layout, memory_config = spec.dtype, spec.layout, spec.memory_config
    chosen = dtype or default_dtype(values)
    device = device if mapper is None else mapper.target(device)
    _check_place(device, memory_config)
    spec = _spec(shards[0].shape, chosen, layout, memory_config, device)
    check_fits_memory(spec.nbytes * (1 if mapper is None else len(set(shards))))
    if dtype is None and not chosen.is_float and values.numel():
        _check_unchanged(values, chosen)
    return wrap(spec, [store(values, spec) if mapper is None else store_shards(shards, spec)])


@functools.lru_cache(256)
def _spec(
    shape: torch.Size,
    dtype: DataType,
    layout: Layout | None,
    config: MemoryConfig | None,
    device: Device | None,
) -> TensorSpec:
    """A spec lives only as long as something holds it, and is slow to make."""
    return placed(TensorSpec(shape, dtype, layout or default_layout(dtype)), device, config)


def default_dtype(tensor: Any) -> DataType:
    """Return the dtype that ``from_torch`` gives a tensor when it is not told one."""
    source = (tensor if isinstance(tensor, torch.Tensor) else dense_values(tensor)).dtype
    if source not in _IMPLICIT_DTYPES:
        raise ArgumentError(f"tensor has dtype {source}, which has no default; pass dtype")
    return _IMPLICIT_DTYPES[source]


def default_layout(dtype: DataType) -> Layout:
    return Layout.TILE if dtype.is_block else Layout.ROW_MAJOR


def dense_values(tensor: Any) -> torch.Tensor:
    """Return what ``from_torch`` takes as a plain CPU tensor."""
    if (
        type(tensor) is torch.Tensor
        and tensor.is_cpu
        and tensor.dtype in _IMPLICIT_DTYPES
        and tensor.layout is torch.strided
        and not (tensor.requires_grad or tensor.is_nested or tensor.is_neg())
    ):
        return tensor
    if isinstance(tensor, numpy.ndarray):
        tensor = torch.from_numpy(tensor.astype(tensor.dtype.newbyteorder("="), order="C"))
    if not isinstance(tensor, torch.Tensor):
        hint = "; use to_device for a ttnn_ops tensor" if isinstance(tensor, Tensor) else ""
        kind = type(tensor).__name__
        raise ArgumentTypeError(f"tensor is a {kind}; expected a torch tensor{hint}")
    if tensor.is_complex() or tensor.is_meta or tensor.is_quantized or tensor.is_nested:
        raise ArgumentError("tensor is complex, quantised, nested or meta; expected real values")
    return tensor.detach().to_dense().cpu().resolve_neg()


def _check_unchanged(values: torch.Tensor, dtype: DataType) -> None:
    if values.dtype not in (torch.int64, torch.int16):
        return
    for extreme in map(int, values.aminmax()):
        if not 0 <= extreme < 2**dtype.bits:
            raise ArgumentError(
                f"tensor holds {extreme}, which the default dtype {dtype.label} would change; "
                "pass dtype=ttnn_ops.int32 or dtype=ttnn_ops.int64"
            )


@transfer
def to_torch(
    tensor: Tensor,
    dtype: torch.dtype | None = None,
    *,
    torch_rank: int | None = None,
    mesh_composer: MeshToTensor | EllipsisType | None = ...,
    device: object = None,
    cq_id: object = None,
) -> torch.Tensor:
    """Copy a tensor's values into a new torch tensor. Block formats give float32.

    Args:
        tensor: A tensor on a device or on the host.
        dtype: A torch dtype to convert to.
        torch_rank: The rank to reach by adding or dropping leading dimensions of size 1.
        mesh_composer: How to join the shards, if there are several; by default as
            ``distribute`` says.

    Example:
        >>> ttnn_ops.to_torch(ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device))
        tensor([1., 2.])
    """
    check_argument("tensor", tensor, Tensor)
    check_argument("dtype", dtype, torch.dtype | None)
    composer = chosen_composer(mesh_composer)
    check_argument("mesh_composer", composer, MeshToTensor | None)
    check_host_read(tensor)
    spec = tensor.spec
    values = spec.device.backend.fetch(buffer_of(tensor), spec) if spec.device else None
    is_new = values is not None or spec.dtype.is_block
    if values is None:
        values = whole_values_of(tensor) if composer is None else values_of(tensor)
    if composer is not None and values.ndim > len(tensor.shape):
        values = composer.join(values.unbind())
    if dtype or not is_new:
        values = values.to(dtype or values.dtype, copy=not is_new)
    return values if torch_rank is None else values.reshape(Shape(values.shape).to_rank(torch_rank))


@transfer
def to_device(
    tensor: Tensor,
    device: Device,
    memory_config: MemoryConfig | None = None,
    *,
    queue_id: object = None,
    cq_id: object = None,
) -> Tensor:
    """Copy a tensor to a device.

    Args:
        tensor: A tensor on the host or on any device.
        device: Where the copy goes.
        memory_config: The tensor's own by default.

    Example:
        >>> ttnn_ops.to_device(ttnn_ops.from_torch(torch.ones(2)), device).storage_type()
        StorageType.DEVICE
    """
    check_argument("device", device, Device)
    return _moved(tensor, device, memory_config)


@transfer
def from_device(
    tensor: Tensor, blocking: object = True, *, queue_id: object = None, cq_id: object = None
) -> Tensor:
    """Copy a tensor to the host, where it outlives its device.

    Args:
        tensor: A tensor on a device.

    Example:
        >>> ttnn_ops.from_device(ttnn_ops.from_torch(torch.ones(2), device=device)).storage_type()
        StorageType.HOST
    """
    return _moved(tensor, None, DRAM_MEMORY_CONFIG)


@transfer
def deallocate(tensor: Tensor, force: object = True) -> None:
    """Free a tensor. Its memory is reused once no other tensor shares it.

    Views of the tensor stay valid, and freeing twice is harmless.

    Args:
        tensor: The tensor to free. Any later use of it is an error.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.deallocate(x)
        >>> x.is_allocated()
        False
    """
    check_argument("tensor", tensor, Tensor)
    tensor.cell = [None]


def _moved(tensor: Tensor, device: Device | None, memory_config: MemoryConfig | None) -> Tensor:
    check_argument("tensor", tensor, Tensor)
    buffer, spec = buffer_of(tensor), placed(tensor.spec, device, memory_config)
    if spec.device is not tensor.spec.device:
        buffer = store_bytes(buffer.read(spec.nbytes), spec)
    return wrap(spec, [buffer])


def _check_place(device: Device | None, config: MemoryConfig | None) -> None:
    check_argument("device", device, Device | None)
    check_argument("memory_config", config, MemoryConfig | None)
    if device is not None and not device.is_open:
        raise ArgumentError(f"device is {device}: the device was closed")


def placed(spec: TensorSpec, device: Device | None, config: MemoryConfig | None) -> TensorSpec:
    _check_place(device, config)
    return TensorSpec(spec.shape, spec.dtype, spec.layout, config or spec.memory_config, device)
