"""Norms of rows that are cut across the devices of a mesh.

Each device sums its part of a row with a ``pre_all_gather`` op, ``all_gather`` joins those
statistics along the last dimension, and a ``post_all_gather`` op normalises each part with them.
As in TTNN, each sum is the first of 32 columns, and the other columns are zero.
"""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.normalization import LayerNorm, Normalizing, plan_row_norm
from ttnn_ops.registry.plan import Plan

_norm = op(accuracy=Accuracy.ACCUMULATED, family="normalization")


class Distributed(Normalizing, total=False):
    dtype: DataType | None
    use_2d_core_grid: object


class RowSums(NamedTuple):
    tensor: Tensor
    residual: Tensor | None
    #: 1 for the sum of squares alone, and 2 if the plain sum follows it.
    sums: int


class GatheredNorm(NamedTuple):
    norm: LayerNorm
    stats: Tensor
    sums: int


def _row_sums(tensor: Tensor, residual: Tensor | None, sums: int) -> Plan[RowSums]:
    plan_row_norm(tensor, 0, None, None, residual)
    shape = (*tensor.shape[:-1], sums * TILE_SIZE)
    output = tensor.spec.replace(shape=shape, dtype=DataType.BFLOAT16)
    return Plan(output, RowSums(tensor, residual, sums))


def _gathered(plan: Plan[LayerNorm], stats: Tensor, sums: int) -> Plan[GatheredNorm]:
    check_dtype(stats, FLOAT_DTYPES)
    rows, unit = tuple(plan.output.shape[:-1]), sums * TILE_SIZE
    if not stats.shape or stats.shape[:-1] != rows or stats.shape[-1] % unit or not stats.shape[-1]:
        raise ArgumentError(
            f"{stats} has shape {tuple(stats.shape)}; "
            f"expected {rows} and then {unit} columns for each device"
        )
    return Plan(plan.output, GatheredNorm(plan.attributes, stats, sums))


@_norm
def rms_norm_pre_all_gather(
    input_tensor: Tensor,
    *,
    residual_input_tensor: Tensor | None = None,
    **placement: Unpack[Distributed],
) -> Plan[RowSums]:
    """Put each row's sum of squares in column 0 of 32, as bfloat16 unless ``dtype`` is given.

    Args:
        input_tensor: Each device's part of the rows.
        residual_input_tensor: A tensor of the same shape that is added to the input first.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[3.0, 4.0]]), device=device)
        >>> ttnn_ops.rms_norm_pre_all_gather(x).to_list()[0][:2]
        [25.0, 0.0]
    """
    return _row_sums(input_tensor, residual_input_tensor, 1)


@_norm
def layer_norm_pre_all_gather(
    input_tensor: Tensor,
    *,
    residual_input_tensor: Tensor | None = None,
    **placement: Unpack[Distributed],
) -> Plan[RowSums]:
    """Put each row's sum of squares in column 0 of 64, and its sum in column 32.

    The result is bfloat16 unless ``dtype`` is given. Choose float32 for rows whose mean is large
    beside their spread, since the variance will be a difference of these sums.

    Args:
        input_tensor: Each device's part of the rows.
        residual_input_tensor: A tensor of the same shape that is added to the input first.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[3.0, 4.0]]), device=device)
        >>> ttnn_ops.layer_norm_pre_all_gather(x).to_list()[0][::32]
        [25.0, 7.0]
    """
    return _row_sums(input_tensor, residual_input_tensor, 2)


@_norm
def rms_norm_post_all_gather(
    input_tensor: Tensor,
    stats: Tensor,
    *,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    **placement: Unpack[Distributed],
) -> Plan[GatheredNorm]:
    """Finish ``rms_norm`` on each device's part of the rows.

    Args:
        input_tensor: Each device's part of the rows. All parts have one width.
        stats: The gathered results of ``rms_norm_pre_all_gather``.
        epsilon: Added to the mean square.
        weight: The device's part of the weight, in the shapes that ``rms_norm`` takes.
        bias: Its part of the bias.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, -1)
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 7.0]]), device=mesh, mesh_mapper=halves)
        >>> stats = ttnn_ops.all_gather(ttnn_ops.rms_norm_pre_all_gather(x), -1)
        >>> y = ttnn_ops.rms_norm_post_all_gather(x, stats)
        >>> y.to_torch(ttnn_ops.ConcatMeshToTensor(mesh, -1))
        tensor([[0.2000, 1.4000]])
    """
    return _gathered(plan_row_norm(input_tensor, epsilon, weight, bias, None), stats, 1)


@_norm
def layer_norm_post_all_gather(
    input_tensor: Tensor,
    stats: Tensor,
    *,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    **placement: Unpack[Distributed],
) -> Plan[GatheredNorm]:
    """Finish ``layer_norm`` on each device's part of the rows.

    The variance is the mean square less the squared mean, or 0 if rounding has made that negative.

    Args:
        input_tensor: Each device's part of the rows. All parts have one width.
        stats: The gathered results of ``layer_norm_pre_all_gather``.
        epsilon: Added to the variance.
        weight: The device's part of the weight, in the shapes that ``layer_norm`` takes.
        bias: Its part of the bias.

    Example:
        >>> mesh = ttnn_ops.open_mesh_device(ttnn_ops.MeshShape(1, 2))
        >>> halves = ttnn_ops.ShardTensorToMesh(mesh, -1)
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 3.0]]), device=mesh, mesh_mapper=halves)
        >>> stats = ttnn_ops.all_gather(ttnn_ops.layer_norm_pre_all_gather(x), -1)
        >>> y = ttnn_ops.layer_norm_post_all_gather(x, stats)
        >>> y.to_torch(ttnn_ops.ConcatMeshToTensor(mesh, -1))
        tensor([[-1.,  1.]])
    """
    return _gathered(plan_row_norm(input_tensor, epsilon, weight, bias, None), stats, 2)
