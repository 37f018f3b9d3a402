"""The storage of a tensor that has one shard for each device of a mesh.

Its spec describes one shard. Where its bytes or values are read as a whole, the shards are stacked
along a new first dimension, in the mesh's row-major order.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import torch

from ttnn_ops.core.buffer import Buffer, HostBuffer
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.spec import TensorSpec


class ShardedBuffer(Buffer):
    """Two or more shards. Equal ones that lie in one memory may be one buffer."""

    __slots__ = ("_pins", "shards")

    def __init__(self, shards: Sequence[Buffer]) -> None:
        self.shards = tuple(shards)
        # Several tensors may share this buffer, so no shard may pass for `is_unshared`.
        self._pins = list(shards)

    def read(self, nbytes: int) -> torch.Tensor:
        """Return a row of bytes for each shard."""
        if all(shard is self.shards[0] for shard in self.shards):
            return self.shards[0].read(nbytes).expand(len(self.shards), -1)
        return torch.stack([shard.read(nbytes) for shard in self.shards])


def shards_of(buffer: Buffer) -> Sequence[Buffer]:
    return buffer.shards if type(buffer) is ShardedBuffer else (buffer,)


def stacked_shape(buffer: Buffer, spec: TensorSpec) -> tuple[int, ...]:
    """Return the shape of all of a buffer's values."""
    return (len(buffer.shards), *spec.shape) if type(buffer) is ShardedBuffer else (*spec.shape,)


def upload_shards(stored: Sequence[torch.Tensor], spec: TensorSpec) -> Buffer:
    """Copy each shard's bytes to its device. Bytes given twice go once to each memory."""
    members = [None] * len(stored) if spec.device is None else spec.device.members
    if len(members) != len(stored):
        found = f"{len(stored)} shard{'s' * (len(stored) != 1)}"
        raise ArgumentError(f"the tensor has {found}; {spec.device} holds {len(members)}")
    made: dict[Hashable, Buffer] = {}
    shards = []
    for member, row in zip(members, stored, strict=True):
        key = (row.data_ptr(), member and member.memory)
        if key not in made and member is not None:
            made[key] = member.backend.upload(row, spec.replace(device=member))
        elif key not in made:
            made[key] = HostBuffer(row)
        shards.append(made[key])
    return ShardedBuffer(shards) if len(shards) > 1 else shards[0]


class ShardCell:
    """The cell of one shard. It reads and writes the whole tensor's cell, as a view does."""

    __slots__ = ("_index", "_whole")

    def __init__(self, whole: list[Any], index: int) -> None:
        self._whole, self._index = whole, index

    def __getitem__(self, _: int) -> Buffer | None:
        if self._whole[0] is None:
            return None
        return shards_of(self._whole[0])[self._index]

    def __setitem__(self, _: int, buffer: Buffer) -> None:
        if type(buffer) is ShardedBuffer:
            raise ArgumentError(f"the values have {len(buffer.shards)} shards; the target is one")
        shards = list(shards_of(self._whole[0]))
        shards[self._index] = buffer
        self._whole[0] = ShardedBuffer(shards)
