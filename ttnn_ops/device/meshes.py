"""Meshes of several devices, and opening them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ttnn_ops.core.device import Backend, Device
from ttnn_ops.core.errors import ArgumentError, TtnnError
from ttnn_ops.core.mesh import MeshShape, as_grid, first_places, window
from ttnn_ops.device.backends import open_device
from ttnn_ops.device.mesh_backend import MeshBackend
from ttnn_ops.registry.keys import PLAIN
from ttnn_ops.registry.parameters import check_argument

SHAPE_VARIABLE = "TTNN_OPS_MESH_SHAPE"


class Mesh(Device):
    """Two or more devices of one back end, in rows and columns. Each has a handle of its own."""

    def __init__(self, shape: MeshShape, device_ids: Sequence[int], backend: Backend) -> None:
        super().__init__(device_ids[0], MeshBackend(self, backend))
        self._shape = shape
        self._members = [Device(device_id, backend) for device_id in device_ids]
        self._submeshes: list[Device] = []
        self._parts: dict[MeshShape, Device] = {}
        for member in self._members:
            member.mesh = self

    @property
    def shape(self) -> MeshShape:
        return self._shape

    @property
    def members(self) -> Sequence[Device]:
        return self._members

    def part(self, shape: MeshShape) -> Device:
        if shape not in self._parts and self.is_open:
            ids = [self.members[index].id() for index in first_places(shape, self.shape)]
            self._parts[shape] = make_mesh(as_grid(shape), ids, self.members[0].backend)
            self._parts[shape].mesh = self
        return self._parts.get(shape, self)

    def same_hardware(self, other: Device) -> bool:
        return other is self or (
            self.shape == other.shape
            and all(map(Device.same_hardware, self.members, other.members))
        )

    def create_submesh(
        self, submesh_shape: Sequence[int], offset: Sequence[int] | None = None
    ) -> Device:
        """Open some of the devices as a mesh. It is closed with this one, if not before."""
        if not self.is_open:
            raise ArgumentError(f"create_submesh: {self} was closed")
        shape, ids = as_grid(submesh_shape), self.get_device_ids()
        chosen = [ids[index] for index in window("create_submesh", shape, offset, self.shape)]
        submesh = make_mesh(shape, chosen, self.members[0].backend)
        self._submeshes = [each for each in (*self._submeshes, submesh) if each.is_open]
        return submesh

    def get_submeshes(self) -> list[Device]:
        return [submesh for submesh in self._submeshes if submesh.is_open and not submesh.mesh]

    def reshape(self, new_shape: Sequence[int]) -> None:
        """Arrange the same devices in another shape. Their row-major order stays."""
        super().reshape(new_shape)
        self._shape = as_grid(new_shape)
        # Parts of the old shape may still hold tensors, so they are closed with the mesh.
        self._submeshes += self._parts.values()
        self._parts.clear()
        self.clear_program_cache()

    def close(self) -> None:
        for device in (*self._submeshes, *self._parts.values(), *self._members):
            device.close()
        super().close()

    def __repr__(self) -> str:
        rows, columns = self.shape
        ids = ",".join(map(str, self.get_device_ids()))
        state = "" if self.is_open else ", closed"
        return f"Mesh({rows}x{columns}, {self.backend.name}:{ids}{state})"


PLAIN.add(Mesh)


def make_mesh(shape: MeshShape, device_ids: Sequence[int], backend: Backend) -> Device:
    """Return a mesh. One of a single device is just that device."""
    if len(device_ids) == 1:
        return Device(device_ids[0], backend)
    return Mesh(shape, device_ids, backend)


def mesh_within(device: Device, shape: Sequence[int]) -> Device:
    """Return a mesh whose shards all lie on one device, so that checking it needs no others."""
    grid = as_grid(shape)
    if grid.mesh_size() > 1 and grid not in device.meshes_within:
        device.meshes_within[grid] = Mesh(grid, [device.id()] * grid.mesh_size(), device.backend)
    return device.meshes_within.get(grid, device)


def system_shape() -> MeshShape:
    """Return the shape of the whole system: that of ``TTNN_OPS_MESH_SHAPE``, or else 1x1."""
    text = os.environ.get(SHAPE_VARIABLE) or "1x1"
    if not (match := re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", text)):
        raise ArgumentError(f"{SHAPE_VARIABLE} is {text!r}; expected rows and columns, as in 2x4")
    return as_grid([*map(int, match.groups())])


def get_num_devices() -> int:
    return system_shape().mesh_size()


def get_device_ids() -> list[int]:
    return list(range(get_num_devices()))


def open_mesh_device(
    mesh_shape: Sequence[int] | None = None,
    l1_small_size: object = None,
    trace_region_size: object = None,
    num_command_queues: object = None,
    dispatch_core_config: object = None,
    offset: Sequence[int] | None = None,
    physical_device_ids: Sequence[int] = (),
    worker_l1_size: object = None,
    *,
    backend: str | None = None,
) -> Device:
    """Open a mesh of devices. The arguments that are not listed here are hardware hints.

    Args:
        mesh_shape: Rows and columns; by default those of ``TTNN_OPS_MESH_SHAPE``, or else 1x1.
        offset: Where the mesh starts within that default shape.
        physical_device_ids: The devices in row-major order; by default 0, 1 and so on.
        backend: As for ``open_device``.
    """
    try:
        check_argument("mesh_shape", mesh_shape, Sequence[int] | None)
        check_argument("physical_device_ids", physical_device_ids, Sequence[int])
        shape = system_shape() if mesh_shape is None else as_grid(mesh_shape)
        ids = physical_device_ids or range(shape.mesh_size())
        if offset is not None and any(offset) and not physical_device_ids:
            ids = window("open_mesh_device", shape, offset, system_shape())
        if len(ids) != shape.mesh_size():
            raise ArgumentError(f"physical_device_ids has {len(ids)} ids; mesh_shape is {shape}")
        devices = [open_device(device_id, backend) for device_id in ids]
    except TtnnError as error:
        raise error.within("open_mesh_device") from None
    return make_mesh(shape, ids, devices[0].backend)


@contextmanager
def create_mesh_device(*args: Any, **kwargs: Any) -> Iterator[Device]:
    """Open a mesh, as ``open_mesh_device`` does, for the length of a ``with`` block."""
    mesh = open_mesh_device(*args, **kwargs)
    try:
        yield mesh
    finally:
        mesh.close()
