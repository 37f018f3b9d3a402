"""Saving tensors to files, and loading them."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ttnn_ops.core import tensor_file
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import DRAM_MEMORY_CONFIG, Layout, MemoryConfig
from ttnn_ops.core.mesh_mapping import TensorToMesh
from ttnn_ops.core.shards import shards_of
from ttnn_ops.core.tensor import Tensor, buffer_of, store_bytes, wrap
from ttnn_ops.registry.operation import shorthand, transfer
from ttnn_ops.registry.ops.transfers import default_dtype, default_layout, from_torch, placed
from ttnn_ops.registry.parameters import check_argument


@transfer
def dump_tensor(file_name: str | os.PathLike[str], tensor: Tensor, *, mode: object = None) -> None:
    """Save a tensor with its dtype, layout and memory config, as a safetensors file.

    Args:
        file_name: The file, which is replaced atomically. Missing folders are made.
        tensor: A tensor on a device, on a mesh or on the host. Every shard is saved.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ttnn_ops.dump_tensor(f"{folder}/x.tensorbin", ttnn_ops.from_torch(torch.ones(2)))
        ...     ttnn_ops.load_tensor(f"{folder}/x.tensorbin").to_list()
        [1.0, 1.0]
    """
    check_argument("tensor", tensor, Tensor)
    tensor_file.write(_path(file_name), tensor.spec, buffer_of(tensor).read(tensor.spec.nbytes))


@transfer
def load_tensor(file_name: str | os.PathLike[str], *, device: Device | None = None) -> Tensor:
    """Load a tensor that ``dump_tensor`` saved.

    Args:
        file_name: The file. It is an error if it is damaged, or in TTNN's own binary format.
        device: Where the tensor goes; the host by default.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ttnn_ops.dump_tensor(f"{folder}/x.tensorbin", ttnn_ops.from_torch(torch.ones(2)))
        ...     ttnn_ops.load_tensor(f"{folder}/x.tensorbin", device=device).storage_type()
        StorageType.DEVICE
    """
    spec, stored = tensor_file.read(_path(file_name))
    spec = placed(spec, device, None)
    return wrap(spec, [store_bytes(stored, spec)])


@shorthand
def as_tensor(
    tensor: torch.Tensor,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    cache_file_name: str | os.PathLike[str] | None = None,
    preprocess: Callable[[Any], torch.Tensor] | None = None,
    mesh_mapper: TensorToMesh | None = None,
    cache_dump_mode: object = None,
) -> Tensor:
    """Convert a torch tensor as ``from_torch`` does, or load the result from a cache file.

    As in TTNN, a cached tensor is used without a look at the values of `tensor`. A file that is
    damaged, or holds another dtype or layout, is replaced with a warning. A file in another format
    gets a warning too, and is left as it is.

    Args:
        tensor: The torch tensor.
        dtype: As for ``from_torch``.
        layout: As for ``from_torch``.
        device: Where the tensor goes; the host by default.
        cache_file_name: The start of the cache file's name; the dtype, the layout and the way
            that `mesh_mapper` cuts the tensor complete it.
        preprocess: A function of the torch tensor, applied before it is converted.
        mesh_mapper: As for ``from_torch``.

    Example:
        >>> ttnn_ops.as_tensor(torch.ones(2, 3), preprocess=torch.t, device=device).shape
        Shape([3, 2])
    """
    check_argument("dtype", dtype, DataType | None)
    check_argument("layout", layout, Layout | None)
    check_argument("mesh_mapper", mesh_mapper, TensorToMesh | None)

    def convert() -> Tensor:
        return from_torch(
            preprocess(tensor) if preprocess else tensor,
            dtype,
            layout=layout,
            device=device,
            memory_config=memory_config,
            mesh_mapper=mesh_mapper,
        )

    if cache_file_name is None:
        return convert()
    if dtype is None and preprocess is not None:
        # Only its result can tell which dtype is asked for.
        tensor, preprocess = preprocess(tensor), None
    wanted = dtype or default_dtype(tensor)
    layout = layout or default_layout(wanted)
    ending = f"_dtype_{dtype.name if dtype else None}_layout_{layout.name}"
    # A replicated tensor is cached once, for meshes of any shape.
    replicas = mesh_mapper if mesh_mapper is not None and mesh_mapper.replicates else None
    if mesh_mapper is not None and replicas is None:
        cuts = zip(mesh_mapper.shape, mesh_mapper.dims, strict=True)
        ending += "".join(f"_dim_{dim}_over_{count}" for count, dim in cuts)
    path = Path(f"{_path(cache_file_name)}{ending}.tensorbin")
    try:
        cached = _read_cache(path, wanted, layout)
    except ArgumentError as error:
        warnings.warn(f"as_tensor: the cache is not used: {error}", stacklevel=3)
        if not isinstance(error, tensor_file.DamagedFile):
            return convert()
        cached = None
    if cached is not None:
        target = device if mesh_mapper is None else mesh_mapper.target(device)
        spec = placed(cached[0], target, memory_config or DRAM_MEMORY_CONFIG)
        stored = cached[1]
        if replicas is not None and stored.ndim == 1:
            stored = stored.expand(replicas.shape.mesh_size(), -1)
        return wrap(spec, [store_bytes(stored, spec)])
    if (made := convert()) is None:
        raise ArgumentError(f"tensor is None, and there is no cache at {path}")
    buffer = buffer_of(made)
    if mesh_mapper is None or replicas is not None:
        buffer = shards_of(buffer)[0]
    tensor_file.write(path, made.spec, buffer.read(made.spec.nbytes))
    return made


def _read_cache(path: Path, dtype: DataType, layout: Layout) -> tuple[Any, torch.Tensor] | None:
    if not path.exists():
        return None
    spec, stored = tensor_file.read(path)
    if spec.dtype is not dtype or spec.layout is not layout:
        raise tensor_file.DamagedFile(f"{path} holds {spec}; expected {dtype.label} {layout.name}")
    return spec, stored


def _path(file_name: str | os.PathLike[str]) -> Path:
    check_argument("file_name", file_name, str | os.PathLike)
    return Path(file_name)
