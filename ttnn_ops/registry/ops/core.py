"""Changing a tensor's dtype, layout or memory config."""

from typing import Unpack

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout, MemoryConfig
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.operation import op, shorthand
from ttnn_ops.registry.parameters import check_argument
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan


def _convert(tensor: Tensor, dtype: DataType | None, **changes: object) -> Plan[Expression]:
    output = tensor.spec.replace(dtype=dtype or tensor.dtype, **changes)
    saturates = dtype is DataType.UINT16 and tensor.dtype.bits > 16 and not tensor.dtype.is_float
    return Plan(output, Apply("saturate_uint16", (tensor,)) if saturates else tensor)


@op(on_host=True, spellings={"input_dtype": "dtype"})
def typecast(
    input_tensor: Tensor,
    dtype: DataType,
    output_dtype: DataType | None = None,
    **placement: Unpack[Placement],
) -> Plan[Expression]:
    """Convert a tensor to another dtype.

    Floats round to nearest even, by way of float32. Floats become integers by truncation and
    saturate, with 0 for NaN. Integers wrap, except that they saturate in uint16, as in TTNN.
    A block format makes the layout TILE.

    Args:
        input_tensor: The tensor to convert.
        dtype: The new dtype; or the tensor's own, when `output_dtype` follows.
        output_dtype: The new dtype, in TTNN's three-argument form.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.9, -1.9]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.typecast(x, ttnn_ops.int32))
        tensor([ 1, -1], dtype=torch.int32)
    """
    if output_dtype is not None and dtype is not input_tensor.dtype:
        raise ArgumentError(
            f"the input dtype is given as {dtype.label}, "
            f"but {input_tensor} has dtype {input_tensor.dtype.label}"
        )
    return _convert(input_tensor, output_dtype or dtype)


@op(on_host=True)
def to_layout(
    tensor: Tensor,
    layout: Layout,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    sub_core_grids: object = None,
    pad_value: object = None,
) -> Plan[Expression]:
    """Give a tensor another layout, and optionally another dtype.

    Args:
        tensor: The tensor to change.
        layout: The new layout. A block format becomes bfloat16 in ``ROW_MAJOR_LAYOUT``.
        dtype: The new dtype, converted as by ``typecast``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2, 33), device=device)
        >>> ttnn_ops.to_layout(x, ttnn_ops.TILE_LAYOUT).padded_shape
        Shape([32, 64])
    """
    if dtype is None and tensor.dtype.is_block and layout is Layout.ROW_MAJOR:
        dtype = DataType.BFLOAT16
    return _convert(tensor, dtype, layout=layout)


@op
def to_memory_config(
    tensor: Tensor,
    memory_config: MemoryConfig,
    dtype: DataType | None = None,
    output_tensor: Tensor | None = None,
) -> Plan[Expression]:
    """Give a tensor another memory config, and optionally another dtype.

    Args:
        tensor: The tensor to change.
        dtype: The new dtype, converted as by ``typecast``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.to_memory_config(x, ttnn_ops.L1_MEMORY_CONFIG).memory_config().buffer_type
        BufferType.L1
    """
    return _convert(tensor, dtype)


@op(on_host=True)
def to_dtype(tensor: Tensor, dtype: DataType) -> Plan[Expression]:
    """Convert a tensor, usually one on the host, to another dtype as ``typecast`` does.

    Args:
        tensor: The tensor to convert.
        dtype: The new dtype.

    Example:
        >>> ttnn_ops.to_dtype(ttnn_ops.from_torch(torch.tensor([2.5])), ttnn_ops.uint8).to_list()
        [2]
    """
    return _convert(tensor, dtype)


@shorthand
def unsqueeze_to_4D(tensor: Tensor) -> Tensor:
    """Reshape a tensor to rank 4 by adding, or dropping, leading dimensions of size 1.

    Args:
        tensor: A tensor on a device or on the host.

    Example:
        >>> ttnn_ops.unsqueeze_to_4D(ttnn_ops.from_torch(torch.ones(2, 3), device=device)).shape
        Shape([1, 1, 2, 3])
    """
    check_argument("tensor", tensor, Tensor)
    return tensor.reshape(tensor.shape.to_rank(4))
