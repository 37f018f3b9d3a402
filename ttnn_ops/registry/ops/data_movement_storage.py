"""Ops that keep a tensor's values and change how or where they are stored.

Values here always lie densely, without tile padding, so a new layout or sharding costs nothing.
Where an op takes ``dtype``, or writes to a tensor of another dtype, floats round to nearest even
and integers wrap.
"""

from collections.abc import Sequence
from typing import TypedDict, Unpack

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout, MemoryConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_shape
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.data_movement import movement
from ttnn_ops.registry.placement import Placement, Typed
from ttnn_ops.registry.plan import Plan


class Tiling(Placement, total=False):
    use_multicore: object
    use_low_perf: object
    use_pack_untilize: object


class TypedTiling(Tiling, total=False):
    dtype: DataType | None
    tile: object


class Assignment(TypedDict, total=False):
    memory_config: MemoryConfig | None
    dtype: DataType | None
    queue_id: object


_tilizing = op(family="data_movement", spellings={"output_dtype": "dtype"})


def row_major(tensor: Tensor) -> TensorSpec:
    """Return a tensor's spec in ROW_MAJOR layout, where a block format becomes bfloat16."""
    dtype = DataType.BFLOAT16 if tensor.dtype.is_block else tensor.dtype
    return tensor.spec.replace(layout=Layout.ROW_MAJOR, dtype=dtype)


@op(family="data_movement", spellings={"input": "input_tensor"})
def clone(input_tensor: Tensor, **placement: Unpack[Typed]) -> Plan[Tensor]:
    """Copy a tensor, so that writing to or freeing either leaves the other as it is.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.clone(x, dtype=ttnn_ops.bfloat16))
        tensor([1., 2.], dtype=torch.bfloat16)
    """
    return Plan(input_tensor.spec, input_tensor)


@movement
def move(input_tensor: Tensor, **placement: Unpack[Placement]) -> Plan[Tensor]:
    """Return a tensor's values in a new place.

    TTNN frees the input; here it stays usable.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.move(x, memory_config=ttnn_ops.L1_MEMORY_CONFIG).memory_config().buffer_type
        BufferType.L1
    """
    return Plan(input_tensor.spec, input_tensor)


@movement
def copy(input_a: Tensor, input_b: Tensor, *, queue_id: object = None) -> Plan[Tensor]:
    """Replace the values of `input_b` with those of `input_a`, and return `input_b`.

    The tensors have one shape. Floats become integers by truncation, and saturate.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.zeros(2), device=device)
        >>> _ = ttnn_ops.copy(x, y)
        >>> ttnn_ops.to_torch(y)
        tensor([1., 2.])
    """
    check_shape(input_b, input_a.shape)
    return Plan(input_b.spec, input_a, into=input_b)


@op(family="data_movement", spellings={"input_a": "input_tensor", "input_b": "output_tensor"})
def assign(
    input_tensor: Tensor, output_tensor: Tensor | None = None, **placement: Unpack[Assignment]
) -> Plan[Tensor]:
    """Copy a tensor into a second one, or else into a new one.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> y = ttnn_ops.from_torch(torch.zeros(2), device=device)
        >>> _ = ttnn_ops.assign(x, y)
        >>> ttnn_ops.to_torch(y)
        tensor([1., 2.])
    """
    return Plan(input_tensor.spec, input_tensor)


def _tiled(tensor: Tensor) -> Plan[Tensor]:
    return Plan(tensor.spec.replace(layout=Layout.TILE), tensor)


@_tilizing
def tilize(input_tensor: Tensor, **placement: Unpack[TypedTiling]) -> Plan[Tensor]:
    """Give a tensor TILE layout.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(32, 64), device=device)
        >>> ttnn_ops.tilize(x).layout
        Layout.TILE
    """
    return _tiled(input_tensor)


@_tilizing
def tilize_with_zero_padding(
    input_tensor: Tensor, **placement: Unpack[TypedTiling]
) -> Plan[Tensor]:
    """Give a tensor TILE layout, whether or not its shape is a whole number of tiles.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2, 33), device=device)
        >>> ttnn_ops.tilize_with_zero_padding(x).padded_shape
        Shape([32, 64])
    """
    return _tiled(input_tensor)


@_tilizing
def tilize_with_val_padding(
    input_tensor: Tensor,
    output_tensor_shape: Sequence[int],
    pad_value: object,
    **placement: Unpack[TypedTiling],
) -> Plan[Tensor]:
    """Give a tensor TILE layout, naming the padding that TTNN would store around it.

    The result keeps the input's shape, as in TTNN. No padding is stored, so no later op sees
    ``pad_value``; use ``pad`` to make it part of the tensor.

    Args:
        input_tensor: The tensor to change.
        output_tensor_shape: The shape with its padding, which must contain the input's.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2, 33), device=device)
        >>> ttnn_ops.tilize_with_val_padding(x, (32, 64), 0.0).shape
        Shape([2, 33])
    """
    shape = tuple(input_tensor.shape)
    pairs = zip(reversed(shape), reversed(output_tensor_shape), strict=False)
    if len(output_tensor_shape) < len(shape) or any(size > total for size, total in pairs):
        raise ArgumentError(
            f"output_tensor_shape is {tuple(output_tensor_shape)}, "
            f"which does not contain {input_tensor} with shape {shape}"
        )
    return _tiled(input_tensor)


@movement
def untilize(input_tensor: Tensor, **placement: Unpack[Tiling]) -> Plan[Tensor]:
    """Give a tensor ROW_MAJOR layout, in which a block format becomes bfloat16.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2, 3), layout=ttnn_ops.TILE_LAYOUT, device=device)
        >>> ttnn_ops.untilize(x).layout
        Layout.ROW_MAJOR
    """
    return Plan(row_major(input_tensor), input_tensor)


@movement
def fill_implicit_tile_padding(
    input_tensor: Tensor, fill_value: object, **placement: Unpack[Placement]
) -> Plan[Tensor]:
    """Return a tensor's values unchanged, since there is no tile padding here to fill.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), layout=ttnn_ops.TILE_LAYOUT, device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fill_implicit_tile_padding(x, -42))
        tensor([1., 1.])
    """
    return Plan(input_tensor.spec, input_tensor)
