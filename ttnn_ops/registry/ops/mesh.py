"""Taking a tensor on a mesh apart into its shards, and putting shards together."""

from collections.abc import Sequence
from typing import Any

from ttnn_ops.core.device import Device
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.mesh import MeshShape
from ttnn_ops.core.mesh_mapping import MeshToTensor, TensorToMesh
from ttnn_ops.core.shards import ShardCell, ShardedBuffer, shards_of
from ttnn_ops.core.tensor import Tensor, buffer_of, whole_values_of, wrap
from ttnn_ops.registry.operation import shorthand, transfer
from ttnn_ops.registry.ops.transfers import from_torch, to_torch
from ttnn_ops.registry.parameters import check_argument


@shorthand
def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    """Return a tensor's shard on each device of its mesh, in row-major order.

    The shards are views: an in-place op on one shows in the whole tensor, and the other way round.

    Args:
        tensor: A tensor on a mesh, on one device or on the host.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, 0)
        >>> x = ttnn_ops.from_torch(torch.arange(4.0), device=mesh, mesh_mapper=halves)
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(x)]
        [[0.0, 1.0], [2.0, 3.0]]
    """
    check_argument("tensor", tensor, Tensor)
    count, mesh = len(shards_of(buffer_of(tensor))), tensor.device()
    if count == 1:
        return [tensor]
    cells: list[Any] = [ShardCell(tensor.cell, index) for index in range(count)]
    return [
        wrap(tensor.spec.replace(device=mesh and mesh.members[index]), cell)
        for index, cell in enumerate(cells)
    ]


def _joined(tensors: Sequence[Tensor], mesh: Device | None) -> Tensor:
    spec, buffers = tensors[0].spec.replace(device=mesh), []
    for index, tensor in enumerate(tensors):
        name = f"tensors[{index}]"
        buffers.append(buffer_of(tensor, name))
        if tensor.device() is not (expected := mesh and mesh.members[index]):
            places = [each or "the host" for each in (tensor.device(), expected)]
            raise ArgumentError(f"{name} is on {places[0]}; expected {places[1]}")
        if (tensor.shape, tensor.dtype, tensor.layout) != (spec.shape, spec.dtype, spec.layout):
            raise ArgumentError(f"{name} is {tensor.spec}; expected {spec}, as tensors[0] is")
        if type(buffers[-1]) is ShardedBuffer:
            raise ArgumentError(f"{name} has several shards; expected one")
    return wrap(spec, [ShardedBuffer(buffers) if len(buffers) > 1 else buffers[0]])


@shorthand
def from_host_shards(tensors: Sequence[Tensor], mesh_shape: Sequence[int]) -> Tensor:
    """Make one host tensor of several, for ``to_device`` to put on a mesh.

    Args:
        tensors: Host tensors of one shape, dtype and layout, in the mesh's row-major order.
        mesh_shape: The shape of the mesh that they are for.

    Example:
        >>> shards = [ttnn_ops.from_torch(torch.tensor([value])) for value in (1.0, 2.0)]
        >>> x = ttnn_ops.from_host_shards(shards, ttnn_ops.MeshShape(1, 2))
        >>> ttnn_ops.get_device_tensors(x)[1].to_list()
        [2.0]
    """
    check_argument("tensors", tensors, Sequence[Tensor])
    if len(tensors) != MeshShape(mesh_shape).mesh_size():
        raise ArgumentError(f"tensors has {len(tensors)} items; mesh_shape is {tuple(mesh_shape)}")
    return _joined(tensors, None)


@transfer
def combine_device_tensors(tensors: Sequence[Tensor]) -> Tensor:
    """Make one tensor on a mesh of a tensor on each of its devices.

    Args:
        tensors: What ``get_device_tensors`` returned, or the results of ops on those, in any order.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> left, right = ttnn_ops.get_device_tensors(ttnn_ops.ones([1], device=mesh))
        >>> x = ttnn_ops.combine_device_tensors([left, right * 2])
        >>> x.to_torch(ttnn_ops.ConcatMeshToTensor(mesh, 0)).tolist()
        [1.0, 2.0]
    """
    check_argument("tensors", tensors, Sequence[Tensor])
    first = tensors[0].device() if tensors else None
    if first is None:
        raise ArgumentError("expected tensors on devices; for host tensors use from_host_shards")
    mesh = first.mesh if first.mesh and first in first.mesh.members else first
    by_device = {tensor.device(): tensor for tensor in tensors}
    if len(tensors) != len(mesh.members) or by_device.keys() != set(mesh.members):
        found = [tensor.device() for tensor in tensors]
        raise ArgumentError(f"tensors are on {found}; expected one on each device of {mesh}")
    return _joined([by_device[member] for member in mesh.members], mesh)


def _like(tensor: Tensor, values: Any, **options: Any) -> Tensor:
    config = tensor.spec.memory_config
    return from_torch(values, tensor.dtype, layout=tensor.layout, memory_config=config, **options)


@shorthand
def distribute_tensor(
    tensor: Tensor, mapper: TensorToMesh, mesh_device: Device | None = None, cq_id: object = None
) -> Tensor:
    """Cut a tensor into shards, as ``from_torch`` does with a ``mesh_mapper``.

    Args:
        tensor: A tensor of one shard.
        mapper: How to cut it.
        mesh_device: Where the shards go; the host by default.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> x = ttnn_ops.from_torch(torch.ones(4, 3))
        >>> ttnn_ops.distribute_tensor(x, ttnn_ops.ShardTensorToMesh(mesh, 0), mesh).shape
        Shape([2, 3])
    """
    check_argument("tensor", tensor, Tensor)
    check_argument("mapper", mapper, TensorToMesh)
    return _like(tensor, whole_values_of(tensor), device=mesh_device, mesh_mapper=mapper)


@shorthand
def aggregate_tensor(tensor: Tensor, composer: MeshToTensor) -> Tensor:
    """Join a tensor's shards into one host tensor, as ``to_torch`` does with a ``mesh_composer``.

    Args:
        tensor: A tensor on a mesh or on the host.
        composer: How to join them.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> x = ttnn_ops.ones([2, 3], device=mesh)
        >>> ttnn_ops.aggregate_tensor(x, ttnn_ops.ConcatMeshToTensor(mesh, 0)).shape
        Shape([4, 3])
    """
    check_argument("composer", composer, MeshToTensor)
    return _like(tensor, to_torch(tensor, mesh_composer=composer), mesh_mapper=None)
