"""Tensor files: safetensors, with the spec, a format version and a checksum as metadata."""

import json
import math
import os
import uuid
import zlib
from pathlib import Path

import torch

from ttnn_ops.core import formats
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout, MemoryConfig
from ttnn_ops.core.mesh import MOST_DEVICES
from ttnn_ops.core.spec import TensorSpec

FORMAT = "ttnn_ops.tensor"
#: A tensor of several shards has the later version. Others keep the one that older releases read.
WHOLE_VERSION, SHARDED_VERSION = "1", "2"


class DamagedFile(ArgumentError):
    """A file is incomplete or corrupt, so nothing is lost by replacing it."""


def write(path: Path, spec: TensorSpec, stored: torch.Tensor) -> None:
    """Write a tensor's stored bytes, which have a row for each shard if there are several.

    A reader sees the old file or the new one, never a part.
    """
    from safetensors import SafetensorError
    from safetensors.torch import save_file

    stored = stored.contiguous()
    metadata = {
        "format": FORMAT,
        "version": WHOLE_VERSION,
        "shape": json.dumps(spec.shape),
        "dtype": spec.dtype.name,
        "layout": spec.layout.name,
        "memory_config": spec.memory_config.to_json(),
        "crc32": _checksum(stored),
    }
    if stored.ndim > 1:
        metadata |= {"version": SHARDED_VERSION, "shards": str(len(stored))}
    shape = (*stored.shape[:-1], *spec.shape)
    # Other programs can read any dtype but the block formats, which stay packed.
    values = stored if spec.dtype.is_block else formats.decode(stored.flatten(), spec.dtype, shape)
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # safetensors may make its file private; a cache is shared as the umask allows.
            partial.touch()
            mode = partial.stat().st_mode
            save_file({"tensor": values}, partial, metadata)
            partial.chmod(mode)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, SafetensorError) as error:
        raise ArgumentError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None


def read(path: Path) -> tuple[TensorSpec, torch.Tensor]:
    """Return a file's spec, without a device, and its stored bytes."""
    from safetensors import SafetensorError, safe_open

    _check_start(path)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            _check_version(path, metadata)
            stored = formats.as_bytes(file.get_tensor("tensor"))
    except SafetensorError as error:
        raise DamagedFile(f"{path} is damaged or cut short: {error}") from None
    try:
        spec = _spec_in(metadata)
        rows = [int(metadata["shards"])] if metadata["version"] == SHARDED_VERSION else []
        if rows and not 1 < rows[0] <= MOST_DEVICES:
            raise ValueError(f"it has {rows[0]} shards")
    except (KeyError, TypeError, ValueError, MemoryError) as error:
        raise DamagedFile(f"{path} is damaged: its metadata is invalid ({error})") from None
    if len(stored) != math.prod(rows) * spec.nbytes:
        raise DamagedFile(f"{path} is damaged: it has {len(stored)} bytes of values for {spec}")
    if metadata.get("crc32") != _checksum(stored):
        raise DamagedFile(f"{path} is damaged: its values do not match their checksum")
    return spec, stored.view(*rows, spec.nbytes)


def _checksum(stored: torch.Tensor) -> str:
    return str(zlib.crc32(stored.flatten().numpy().data))


def _spec_in(metadata: dict[str, str]) -> TensorSpec:
    shape = json.loads(metadata["shape"])
    if not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError(f"{shape} is not a shape")
    config = MemoryConfig.from_json(metadata["memory_config"])
    return TensorSpec(shape, DataType[metadata["dtype"]], Layout[metadata["layout"]], config)


def _check_start(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start, size = file.read(12), os.fstat(file.fileno()).st_size
    except OSError as error:
        raise ArgumentError(f"cannot read {path}: {error.strerror}") from None
    if start[8:10] == b'{"':
        return
    # Both formats open with their header's length. TTNN's header is a flatbuffer, which opens
    # with an offset into itself.
    header, root = int.from_bytes(start[:8], "little"), int.from_bytes(start[8:], "little")
    if 0 < root < header <= size - 8:
        raise ArgumentError(
            f"{path} is in TTNN's own binary format, which is not read here; "
            "make it again from the torch tensor"
        )
    raise DamagedFile(f"{path} is damaged, or is no tensor file: it has no safetensors header")


def _check_version(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise ArgumentError(f"{path} is a safetensors file that dump_tensor did not write")
    if (found := metadata.get("version")) not in (WHOLE_VERSION, SHARDED_VERSION):
        raise ArgumentError(
            f"{path} has format version {found}; "
            f"this release reads versions {WHOLE_VERSION} and {SHARDED_VERSION}"
        )
