"""Saved calls: a folder with ``call.json`` and ``tensors.safetensors``."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from ttnn_ops.core import formats
from ttnn_ops.core.device import Device
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.shards import shards_of
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor, store_bytes, wrap
from ttnn_ops.core.tensor import load as load_values
from ttnn_ops.debug.codec import decode_arguments, encode_call, read_versioned
from ttnn_ops.device.meshes import mesh_within
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.queries import find_op

FORMAT = "ttnn_ops.reproducer"
#: A collective op on a mesh has the later version. Others keep the one that older releases read.
VERSION, MESH_VERSION = 1, 2
#: Nothing more is saved once a folder's reproducers would hold this much. None is ever deleted.
FOLDER_LIMIT_BYTES = 1 << 30
_CALL, _TENSORS = "call.json", "tensors.safetensors"


def _digest(tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(formats.as_bytes(tensors[name]).numpy().data)
    return digest.hexdigest()


def save(
    call: OpCall, folder: Path, reason: str, location: str, by_candidate: bool, shard: int = 0
) -> Path:
    """Save a call with the inputs that it had, and return its path. Equal calls share a path.

    Of a call on a mesh, one `shard` is saved as a call on one device, unless the op needs them all.
    """
    mesh = call.inputs[0].spec.device if call.is_collective and call.shards > 1 else None
    needed = sum(operand.spec.nbytes for operand in call.inputs) * (call.shards if mesh else 1)
    used = sum(path.stat().st_size for path in folder.glob(f"*/{_TENSORS}"))
    if used + needed > FOLDER_LIMIT_BYTES:
        raise ArgumentError(f"its {needed:,} bytes would take {folder} past {FOLDER_LIMIT_BYTES:,}")
    tensors = {}
    for operand in call.inputs:
        # Block formats are saved packed, and all else as ordinary tensors.
        buffer, spec = call.operands[operand.slot], operand.spec
        buffer = buffer if mesh else shards_of(buffer)[shard]
        values = buffer.read(spec.nbytes) if spec.dtype.is_block else load_values(buffer, spec)
        tensors[str(operand.slot)] = values.clone(memory_format=torch.contiguous_format)
    content = encode_call(call) | {"tensors_sha256": _digest(tensors)}
    if mesh:
        content |= {"version": MESH_VERSION, "mesh_shape": list(mesh.shape)}
    path = (
        folder
        / f"{call.operation.name}-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]}"
    )
    notes = {"location": location, "reason": reason, "candidate": by_candidate}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
        safetensors.torch.save_file(tensors, Path(staging, _TENSORS))
        text = json.dumps({"format": FORMAT, "version": VERSION} | notes | content, indent=1)
        Path(staging, _CALL).write_text(text + "\n")
        path.mkdir(exist_ok=True)
        # The JSON comes last, so a reproducer that has it is whole.
        for name in (_TENSORS, _CALL):
            Path(staging, name).replace(path / name)
    return path


def load(path: str | os.PathLike[str], device: Device) -> tuple[Callable[[], Any], dict[str, Any]]:
    """Return a function that makes the saved call on a device, and the reproducer's JSON."""
    folder = Path(path).parent if Path(path).name in (_CALL, _TENSORS) else Path(path)
    content = read_versioned(folder / _CALL, FORMAT, MESH_VERSION)
    try:
        tensors = safetensors.torch.load_file(folder / _TENSORS)
    except (OSError, safetensors.SafetensorError) as error:
        raise ArgumentError(f"cannot read {folder / _TENSORS}: {error}") from None
    if _digest(tensors) != content.get("tensors_sha256"):
        raise ArgumentError(f"{folder / _TENSORS} is damaged: it does not match its checksum")
    device = mesh_within(device, content.get("mesh_shape", (1, 1)))
    count = device.get_num_devices()

    def make_tensor(spec: TensorSpec, slot: int) -> Tensor:
        stored, placed = (
            formats.as_bytes(tensors[str(slot)]),
            spec.replace(device=device, layout=spec.layout),
        )
        if len(stored) != count * spec.nbytes:
            raise ValueError(f"tensor {slot} has {len(stored)} bytes, which is not a {spec}")
        return wrap(placed, [store_bytes(stored.view(count, spec.nbytes), placed)])

    args, kwargs = decode_arguments(content, make_tensor, device)
    return partial(find_op(str(content.get("op"))), *args, **kwargs), content
