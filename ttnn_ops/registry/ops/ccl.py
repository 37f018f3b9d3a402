"""Collective ops, which exchange shards between the devices of a mesh.

With ``cluster_axis=0`` the devices of each column form a group, and with 1 those of each row. By
default the whole mesh is one group, in row-major order. Shapes are those of one shard. A single
device is a mesh of one.

A fallback or a candidate of these ops takes and returns all shards at once, with the shape
``[mesh rows, mesh columns, *shape]``.
"""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError
from ttnn_ops.core.mesh import MeshShape, check_cluster_axis, shard_index
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype, check_existing_dim, check_same_format, check_shape
from ttnn_ops.registry.exchange import Exchange, Part, Route
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.overloads import overloaded
from ttnn_ops.registry.parameters import Arguments, check_argument
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import MultiPlan, Plan

_NUMBERS = (*FLOAT_DTYPES, *INTEGER_DTYPES)


class Links(Placement, total=False):
    subdevice_id: object
    num_links: object
    topology: object
    chunks_per_sync: object
    num_workers_per_link: object
    num_buffers_per_channel: object
    use_l1_small_for_semaphores: object
    intermediate_memory_config: object
    intermediate_tensor: object
    compute_kernel_config: object


class Semaphores(Links, total=False):
    multi_device_global_semaphore: object
    barrier_semaphore: object
    mesh_device: object
    use_optimal_ccl_for_llama: object
    use_broadcast: object


def _mesh_shape(tensor: Tensor) -> MeshShape:
    if tensor.spec.device is None:
        raise ArgumentError(f"{tensor} is on the host; expected a tensor on a mesh")
    return tensor.spec.device.shape


def _groups(tensor: Tensor, cluster_axis: int | None) -> list[tuple[Part, ...]]:
    """Return, for each device, the tensor's shards in its group."""
    check_cluster_axis(cluster_axis)
    rows, columns = _mesh_shape(tensor)
    parts = tuple(Part(tensor, shard) for shard in range(rows * columns))
    if cluster_axis is None:
        return [parts] * len(parts)
    if cluster_axis == 0:
        return [parts[column::columns] for column in range(columns)] * rows
    return [parts[shard - shard % columns :][:columns] for shard in range(len(parts))]


def _resized(tensor: Tensor, dim: int, size: int) -> TensorSpec:
    return tensor.spec.replace(shape=(*tensor.shape[:dim], size, *tensor.shape[dim + 1 :]))


def _gather(tensor: Tensor, dim: int, cluster_axis: int | None) -> Plan[Exchange]:
    dim, groups = check_existing_dim(dim, tensor), _groups(tensor, cluster_axis)
    output = _resized(tensor, dim, tensor.shape[dim] * len(groups[0]))
    return Plan(output, Exchange("join", list(map(Route, groups)), dim))


def _scatter(
    tensor: Tensor, dim: int, cluster_axis: int | None, combine: Literal["join", "sum"]
) -> Plan[Exchange]:
    """Give each device its part of the group's sum, or else of its own shard."""
    dim, groups = check_existing_dim(dim, tensor), _groups(tensor, cluster_axis)
    if combine == "sum":
        check_dtype(tensor, _NUMBERS)
    size, rest = divmod(tensor.shape[dim], len(groups[0]))
    if rest:
        raise ArgumentError(
            f"{tensor} has shape {tuple(tensor.shape)}; "
            f"dim {dim} does not divide among {len(groups[0])} devices"
        )
    routes = []
    for shard, group in enumerate(groups):
        own = Part(tensor, shard)
        start = group.index(own) * size
        routes.append(Route(group if combine == "sum" else (own,), range(start, start + size)))
    return Plan(_resized(tensor, dim, size), Exchange(combine, routes, dim))


@op
def all_gather(
    input_tensor: Tensor, dim: int, *, cluster_axis: int | None = None, **placement: Unpack[Links]
) -> Plan[Exchange]:
    """Give each device its group's shards, concatenated.

    Args:
        input_tensor: The shards.
        dim: The dimension along which they are joined.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, 0)
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=mesh, mesh_mapper=halves)
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(ttnn_ops.all_gather(x, 0))]
        [[1.0, 2.0], [1.0, 2.0]]
    """
    return _gather(input_tensor, dim, cluster_axis)


@op(accuracy=Accuracy.ACCUMULATED)
def all_reduce(
    input_tensor: Tensor, *, cluster_axis: int | None = None, **placement: Unpack[Links]
) -> Plan[Exchange]:
    """Give each device the sum of its group's shards.

    Floats are summed in float32 and rounded once, and every device of a group gets the same bits.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, 0)
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=mesh, mesh_mapper=halves)
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(ttnn_ops.all_reduce(x))]
        [[3.0], [3.0]]
    """
    check_dtype(input_tensor, _NUMBERS)
    routes = list(map(Route, _groups(input_tensor, cluster_axis)))
    return Plan(input_tensor.spec, Exchange("sum", routes))


@op(accuracy=Accuracy.ACCUMULATED)
def reduce_scatter(
    input_tensor: Tensor, dim: int, *, cluster_axis: int | None = None, **placement: Unpack[Links]
) -> Plan[Exchange]:
    """Sum each group's shards, and give each of its devices a part of the sum.

    Args:
        input_tensor: The shards.
        dim: The dimension to cut. The group's size must divide it.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=mesh)
        >>> y = ttnn_ops.reduce_scatter(x, 0)
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(y)]
        [[2.0], [4.0]]
    """
    return _scatter(input_tensor, dim, cluster_axis, "sum")


@op
def mesh_partition(
    input_tensor: Tensor, dim: int, cluster_axis: int | None = None, **placement: Unpack[Placement]
) -> Plan[Exchange]:
    """Keep, on the n-th device of each group, the n-th part of its shard.

    This undoes ``all_gather``.

    Args:
        input_tensor: The shards.
        dim: The dimension to cut. The group's size must divide it.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=mesh)
        >>> y = ttnn_ops.mesh_partition(x, 0)
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(y)]
        [[1.0], [2.0]]
    """
    return _scatter(input_tensor, dim, cluster_axis, "join")


@op
def all_broadcast(
    input_tensor: Tensor, *, cluster_axis: int | None = None, **placement: Unpack[Links]
) -> MultiPlan[Exchange]:
    """Return a list of tensors, the n-th of which holds its group's n-th shard on every device.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, 0)
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=mesh, mesh_mapper=halves)
        >>> first, second = ttnn_ops.all_broadcast(x)
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(second)]
        [[2.0], [2.0]]
    """
    groups = _groups(input_tensor, cluster_axis)
    outputs = [input_tensor.spec] * len(groups[0])
    return MultiPlan(outputs, Exchange("list", list(map(Route, groups))))


@op
def broadcast(
    input_tensor: Tensor,
    sender_coord: Sequence[int],
    *,
    cluster_axis: int | None = None,
    **placement: Unpack[Links],
) -> Plan[Exchange]:
    """Give each device of a group the shard of one of them.

    Args:
        input_tensor: The shards.
        sender_coord: The ``MeshCoordinate`` of the sender. In any other group, the device at the
            same place sends.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, 0)
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=mesh, mesh_mapper=halves)
        >>> y = ttnn_ops.broadcast(x, ttnn_ops.MeshCoordinate(0, 1))
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(y)]
        [[2.0], [2.0]]
    """
    groups = _groups(input_tensor, cluster_axis)
    sender = shard_index(sender_coord, _mesh_shape(input_tensor), "sender_coord")
    place = groups[sender].index(Part(input_tensor, sender))
    return Plan(input_tensor.spec, Exchange("list", [Route((group[place],)) for group in groups]))


def _keep_output(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    return args, {"others": kwargs.get("output_tensor")} | kwargs


@overloaded(_keep_output)
def point_to_point(
    input_tensor: Tensor,
    sender_coord: Sequence[int],
    receiver_coord: Sequence[int],
    *,
    others: Tensor | None = None,
    **placement: Unpack[Links],
) -> Plan[Exchange]:
    """Send one device's shard to another.

    Args:
        input_tensor: The shards.
        sender_coord: The ``MeshCoordinate`` of the sender.
        receiver_coord: That of the receiver.
        others: What the result holds on the other devices: by default what ``output_tensor`` held
            if it is given, and otherwise the input. TTNN has no such argument.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 3))
        >>> thirds = ttnn_ops.ShardTensorToMesh(mesh, 0)
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0, 3.0]), device=mesh, mesh_mapper=thirds)
        >>> y = ttnn_ops.point_to_point(x, (0, 0), (0, 2))
        >>> [shard.to_list() for shard in ttnn_ops.get_device_tensors(y)]
        [[1.0], [2.0], [1.0]]
    """
    shape, others = _mesh_shape(input_tensor), input_tensor if others is None else others
    check_shape(others, input_tensor.shape)
    check_same_format(others, input_tensor)
    sent = Part(input_tensor, shard_index(sender_coord, shape, "sender_coord"))
    routes = [Route((Part(others, shard),)) for shard in range(shape.mesh_size())]
    routes[shard_index(receiver_coord, shape, "receiver_coord")] = Route((sent,))
    return Plan(input_tensor.spec, Exchange("list", routes))


def _named(args: tuple[Any, ...], kwargs: dict[str, Any], *names: str) -> dict[str, Any]:
    """Return the keywords, with the positional arguments after the first under their names."""
    if len(args) - 1 > len(names):
        raise ArgumentTypeError(f"takes at most {len(names) + 1} positional arguments")
    named = dict(zip(names, args[1:], strict=False))
    if twice := named.keys() & kwargs.keys():
        raise ArgumentTypeError(f"multiple values for argument {min(twice)!r}")
    return named | kwargs


def _gather_forms(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    names = ["dim"]
    if len(args) > 1 and isinstance(args[1], Tensor | None):
        names.insert(0, "persistent_output_buffer")
    elif len(args) > 2 and isinstance(args[2], int):
        names += ["cluster_axis", "mesh_device", "topology"]
    named = _named(args, kwargs, *names, "multi_device_global_semaphore")
    for name in ("persistent_output_buffer", "persistent_output_tensor"):
        if (target := named.pop(name, None)) is not None:
            named["output_tensor"] = target
    return args[:1], named


@overloaded(_gather_forms, name="experimental.all_gather_async")
def all_gather_async(
    input_tensor: Tensor,
    dim: int,
    *,
    cluster_axis: int | None = None,
    **placement: Unpack[Semaphores],
) -> Plan[Exchange]:
    """Do as ``all_gather`` does, in the forms that take TTNN's semaphores.

    The forms are ``(input_tensor, dim, semaphore)``,
    ``(input_tensor, persistent_output_buffer, dim, semaphore)`` and
    ``(input_tensor, dim, cluster_axis, mesh_device, topology, semaphore)``. A
    ``persistent_output_buffer`` or ``persistent_output_tensor`` receives the result.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> x = ttnn_ops.ones([2, 3], device=mesh)
        >>> ttnn_ops.experimental.all_gather_async(x, dim=1).shape
        Shape([2, 6])
    """
    return _gather(input_tensor, dim, cluster_axis)


def _scatter_forms(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    lead = [] if len(args) > 1 and isinstance(args[1], int) else ["persistent_output_buffers"]
    named = _named(args, kwargs, *lead, "dim", "multi_device_global_semaphore")
    buffers = named.pop("persistent_output_buffers", None)
    check_argument("persistent_output_buffers", buffers, Sequence[Tensor | None] | None)
    if buffers is not None and len(buffers) > 1:
        named["output_tensor"] = buffers[1]
    return args[:1], named


@overloaded(
    _scatter_forms, name="experimental.reduce_scatter_minimal_async", accuracy=Accuracy.ACCUMULATED
)
def reduce_scatter_minimal_async(
    input_tensor: Tensor,
    dim: int,
    *,
    cluster_axis: int | None = None,
    **placement: Unpack[Semaphores],
) -> Plan[Exchange]:
    """Do as ``reduce_scatter`` does, in the form that takes TTNN's semaphores.

    The form is ``(input_tensor, persistent_output_buffers, dim, semaphores)``. Of those buffers the
    first is scratch space for hardware, and the second receives the result.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> x = ttnn_ops.ones([2, 6], device=mesh)
        >>> ttnn_ops.experimental.reduce_scatter_minimal_async(x, dim=1).shape
        Shape([2, 3])
    """
    return _scatter(input_tensor, dim, cluster_axis, "sum")
