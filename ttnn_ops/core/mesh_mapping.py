"""Mappers, which cut a tensor into shards for a mesh, and composers, which join shards."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import EllipsisType
from typing import Any

import torch

from ttnn_ops.core.device import Device
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError, OutOfRangeError
from ttnn_ops.core.mesh import MeshShape, check_cluster_axis, first_places


@dataclass(frozen=True)
class PlacementReplicate:
    """Along an axis of the mesh, every device gets the same values."""


@dataclass(frozen=True)
class PlacementShard:
    """Along an axis of the mesh, each device gets a part of a dimension."""

    dim: int


class MeshMapperConfig:
    """A placement for each axis of the mesh, or of ``mesh_shape_override``.

    The other form is ``MeshMapperConfig(row_dim, col_dim)``, where ``None`` replicates.
    """

    def __init__(
        self,
        placements: Sequence[PlacementReplicate | PlacementShard] | int | None = None,
        *more: Any,
        row_dim: int | None = None,
        col_dim: int | None = None,
        mesh_shape_override: Sequence[int] | None = None,
    ) -> None:
        if isinstance(placements, Sequence):
            self.placements = list(placements)
        else:
            dims = (row_dim if placements is None else placements, more[0] if more else col_dim)
            self.placements, more = list(map(_placement, dims)), more[1:]
        self.mesh_shape_override = more[0] if more else mesh_shape_override
        if not all(
            isinstance(each, PlacementReplicate | PlacementShard) for each in self.placements
        ):
            raise ArgumentTypeError(
                f"MeshMapperConfig: placements is {self.placements}; "
                "expected a PlacementShard or a PlacementReplicate for each axis"
            )


def _placement(dim: int | None) -> PlacementReplicate | PlacementShard:
    return PlacementReplicate() if dim is None else PlacementShard(dim)


class MeshComposerConfig:
    """A dimension to join along for each axis of the mesh, or of ``mesh_shape_override``.

    The other form is ``MeshComposerConfig(row_dim, col_dim)``.
    """

    def __init__(
        self,
        dims: Sequence[int] | int | None = None,
        *more: Any,
        row_dim: int | None = None,
        col_dim: int | None = None,
        mesh_shape_override: Sequence[int] | None = None,
    ) -> None:
        if isinstance(dims, Sequence):
            self.dims: list[Any] = list(dims)
        else:
            self.dims = [row_dim if dims is None else dims, more[0] if more else col_dim]
            more = more[1:]
        self.mesh_shape_override = more[0] if more else mesh_shape_override


class _Mapping:
    """A dimension of the tensor for each axis of an arrangement of the mesh's devices."""

    def __init__(
        self, mesh_device: Device, dims: Sequence[Any], shape: Sequence[int] | None, kind: Any
    ) -> None:
        name = type(self).__name__
        if not isinstance(mesh_device, Device):
            raise ArgumentTypeError(f"{name}: mesh_device is {mesh_device!r}; expected a device")
        self.mesh_shape, self.dims = mesh_device.shape, tuple(dims)
        self.shape = self.mesh_shape if shape is None else MeshShape(shape)
        if len(dims) != len(self.shape) or not all(isinstance(dim, kind) for dim in dims):
            raise ArgumentError(
                f"{name}: dims is {self.dims}; expected one for each axis of {self.shape}"
            )
        if self.shape.mesh_size() > self.mesh_shape.mesh_size():
            raise ArgumentError(
                f"{name}: mesh_shape is {self.shape}, but the mesh has shape {self.mesh_shape}"
            )

    def _axes(self, name: str, shape: Sequence[int]) -> list[tuple[int, Any]]:
        """Return the size and the dimension of each axis that has more than one device."""
        axes = [(size, dim) for size, dim in zip(self.shape, self.dims, strict=True) if size > 1]
        for _, dim in axes:
            if dim is not None and not -len(shape) <= dim < len(shape):
                raise OutOfRangeError(f"{name} has dim {dim}; the tensor has shape {tuple(shape)}")
        return axes


class TensorToMesh(_Mapping):
    """A mapper, for ``from_torch``."""

    def __init__(
        self, mesh_device: Device, dims: Sequence[Any], shape: Sequence[int] | None
    ) -> None:
        super().__init__(mesh_device, dims, shape, int | None)

    def target(self, device: Device | None) -> Device | None:
        """Return the devices that get the shards: part of a mesh, if they are too few for it."""
        is_partial = self.shape.mesh_size() < self.mesh_shape.mesh_size()
        if is_partial and isinstance(device, Device) and device.shape == self.mesh_shape:
            return device.part(self.shape)
        return device

    @property
    def replicates(self) -> bool:
        return all(dim is None or n == 1 for n, dim in zip(self.shape, self.dims, strict=True))

    def split(self, values: torch.Tensor) -> list[torch.Tensor]:
        """Return each device's part. Devices that get the same part get the same object."""

        @functools.cache
        def cut(part: torch.Tensor, count: int, dim: int | None) -> Sequence[torch.Tensor]:
            if dim is not None and part.shape[dim] % count:
                raise ArgumentError(
                    f"mesh_mapper cannot cut dim {dim} of shape {tuple(values.shape)} into "
                    f"{count} equal parts; pad the tensor first"
                )
            return [part] * count if dim is None else part.tensor_split(count, dim)

        parts = [values]
        for count, dim in self._axes("mesh_mapper", values.shape):
            parts = [piece for part in parts for piece in cut(part, count, dim)]
        return parts


class MeshToTensor(_Mapping):
    """A composer, for ``to_torch``."""

    def __init__(
        self, mesh_device: Device, dims: Sequence[int], shape: Sequence[int] | None
    ) -> None:
        super().__init__(mesh_device, dims, shape, int)

    def join(self, shards: Sequence[torch.Tensor]) -> torch.Tensor:
        """Concatenate shards: as many as there are in one line, or those that the shape covers."""
        count = len(shards)
        if count == self.mesh_shape.mesh_size():
            parts = [shards[index] for index in first_places(self.shape, self.mesh_shape)]
        elif count == self.shape.mesh_size() or (len(self.shape) == 1 and count < self.shape[0]):
            parts = list(shards)
        else:
            raise ArgumentError(f"tensor has {count} shards; mesh_composer is for {self.shape}")
        for count, dim in reversed(self._axes("mesh_composer", parts[0].shape)):
            parts = [torch.cat(parts[at : at + count], dim) for at in range(0, len(parts), count)]
        return parts[0]


def _check_config(function: str, config: object, kind: type) -> None:
    if not isinstance(config, kind):
        raise ArgumentTypeError(f"{function}: config is {config!r}; expected a {kind.__name__}")


def create_mesh_mapper(mesh_device: Device, config: MeshMapperConfig) -> TensorToMesh:
    """Make a mapper with a placement for each axis."""
    _check_config("create_mesh_mapper", config, MeshMapperConfig)
    dims = [each.dim if isinstance(each, PlacementShard) else None for each in config.placements]
    return TensorToMesh(mesh_device, dims, config.mesh_shape_override)


def create_mesh_composer(mesh_device: Device, config: MeshComposerConfig) -> MeshToTensor:
    """Make a composer with a dimension for each axis."""
    _check_config("create_mesh_composer", config, MeshComposerConfig)
    return MeshToTensor(mesh_device, config.dims, config.mesh_shape_override)


def _in_line(mesh_device: Device) -> list[int] | None:
    return [mesh_device.get_num_devices()] if isinstance(mesh_device, Device) else None


def ReplicateTensorToMesh(mesh_device: Device) -> TensorToMesh:
    """Give each device the whole tensor."""
    return TensorToMesh(mesh_device, [None], _in_line(mesh_device))


def ShardTensorToMesh(
    mesh_device: Device, dim: int, cluster_axis: int | None = None
) -> TensorToMesh:
    """Cut a dimension over all the devices, or over one axis while replicating along the other."""
    check_cluster_axis(cluster_axis)
    if cluster_axis is None:
        return TensorToMesh(mesh_device, [dim], _in_line(mesh_device))
    return TensorToMesh(mesh_device, [None, dim] if cluster_axis else [dim, None], None)


def ShardTensor2dMesh(
    mesh_device: Device, mesh_shape: Sequence[int], dims: Sequence[int | None]
) -> TensorToMesh:
    """Cut one dimension over the mesh's rows and another over its columns; ``None`` replicates."""
    return TensorToMesh(mesh_device, dims, mesh_shape)


def ConcatMeshToTensor(mesh_device: Device, dim: int) -> MeshToTensor:
    """Join all the shards along one dimension."""
    return MeshToTensor(mesh_device, [dim], _in_line(mesh_device))


def ConcatMesh2dToTensor(
    mesh_device: Device, mesh_shape: Sequence[int], dims: Sequence[int]
) -> MeshToTensor:
    """Join the mesh's rows along one dimension and its columns along another."""
    return MeshToTensor(mesh_device, dims, mesh_shape)


_MAPPER: ContextVar[TensorToMesh | None] = ContextVar("mapper", default=None)
_COMPOSER: ContextVar[MeshToTensor | None] = ContextVar("composer", default=None)


@contextmanager
def distribute(default: TensorToMesh | MeshToTensor) -> Iterator[None]:
    """Within a ``with`` block, give ``from_torch`` a default mapper or ``to_torch`` a composer."""
    if not isinstance(default, _Mapping):
        raise ArgumentTypeError(f"distribute: got {default!r}; expected a mapper or a composer")
    variable: ContextVar[Any] = _MAPPER if isinstance(default, TensorToMesh) else _COMPOSER
    token = variable.set(default)
    try:
        yield
    finally:
        variable.reset(token)


def chosen_mapper(given: TensorToMesh | EllipsisType | None) -> TensorToMesh | None:
    return _MAPPER.get() if given is ... else given


def chosen_composer(given: MeshToTensor | EllipsisType | None) -> MeshToTensor | None:
    return _COMPOSER.get() if given is ... else given
