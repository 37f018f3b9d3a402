"""Meshes of one device, on which sharding, replicating and concatenating change nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from ttnn_ops.core.errors import ArgumentError


class MeshShape(tuple[int, ...]):
    """``MeshShape(rows, columns)`` or ``MeshShape(sizes)``."""

    __slots__ = ()

    def __new__(cls, *sizes: Any) -> Self:
        return super().__new__(cls, sizes[0] if len(sizes) == 1 else sizes)

    def mesh_size(self) -> int:
        return math.prod(self)

    def dims(self) -> int:
        return len(self)


def check_one_device(function: str, mesh_shape: Sequence[int] | None) -> None:
    if mesh_shape is not None and math.prod(mesh_shape) != 1:
        raise ArgumentError(
            f"{function}: mesh_shape is {tuple(mesh_shape)}; "
            "a mesh of several devices is not implemented here"
        )


@dataclass
class MeshMapping:
    """How a tensor is spread over a mesh, or gathered from one."""

    mesh_device: Any


class ReplicateTensorToMesh(MeshMapping):
    """Give each device the whole tensor."""


@dataclass
class ShardTensorToMesh(MeshMapping):
    """Give each device a part of one dimension."""

    dim: int


@dataclass
class ConcatMeshToTensor(MeshMapping):
    """Join the devices' parts along one dimension."""

    dim: int


@dataclass
class _Mapping2d(MeshMapping):
    mesh_shape: Sequence[int]
    dims: Sequence[int | None]

    def __post_init__(self) -> None:
        check_one_device(type(self).__name__, self.mesh_shape)


class ShardTensor2dMesh(_Mapping2d):
    """Split one dimension over the mesh's rows and another over its columns."""


class ConcatMesh2dToTensor(_Mapping2d):
    """Join the mesh's rows along one dimension and its columns along another."""
