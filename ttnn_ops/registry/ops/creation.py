"""Making tensors from a shape and a value, a range or a list.

``shape`` gives the sizes, or ``tensor`` gives them with its dtype, layout, device and memory
config. ``dtype`` is otherwise bfloat16 and ``layout`` ``ROW_MAJOR_LAYOUT``, or ``TILE_LAYOUT`` for
a block format. With no ``device``, the result is on the host. ``optional_tensor`` is a tensor to
overwrite, whose spec takes the place of all of these but the shape.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, ParamSpec, Unpack

import numpy
import torch

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError
from ttnn_ops.core.memory import DRAM_MEMORY_CONFIG, Layout, MemoryConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Tensor, store, wrap
from ttnn_ops.registry.operation import Operation, op
from ttnn_ops.registry.parameters import check_argument
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan, Scalar

P = ParamSpec("P")


class Range(NamedTuple):
    start: int
    step: int


def new_spec(
    shape: Sequence[int], dtype: DataType | None, layout: Layout | None, device: Device | None
) -> TensorSpec:
    if any(size < 0 for size in shape):
        raise ArgumentError(f"shape is {tuple(shape)}; expected no negative size")
    dtype = dtype or DataType.BFLOAT16
    layout = layout or (Layout.TILE if dtype.is_block else Layout.ROW_MAJOR)
    return TensorSpec(shape, dtype, layout, DRAM_MEMORY_CONFIG, device)


def _spec_like(
    tensor: Tensor, dtype: DataType | None, layout: Layout | None, device: Device | None
) -> TensorSpec:
    given = {"dtype": dtype, "layout": layout, "device": device}
    return tensor.spec.replace(**{field: value for field, value in given.items() if value})


def _fill(output: TensorSpec, value: float, target: Tensor | None) -> Plan[Scalar]:
    if target is not None:
        output = target.spec.replace(shape=output.shape)
    return Plan(output, value, into=target)


@op
def zeros(
    shape: Sequence[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor of zeros.

    Example:
        >>> ttnn_ops.to_torch(ttnn_ops.zeros([2], ttnn_ops.float32, device=device))
        tensor([0., 0.])
    """
    return Plan(new_spec(shape, dtype, layout, device), 0)


@op
def ones(
    shape: Sequence[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor of ones.

    Example:
        >>> ttnn_ops.to_torch(ttnn_ops.ones([2], ttnn_ops.float32, device=device))
        tensor([1., 1.])
    """
    return Plan(new_spec(shape, dtype, layout, device), 1)


@op
def empty(
    shape: Sequence[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor whose values the caller will overwrite.

    TTNN leaves the values undefined. Here they are zeros, so that no freed tensor shows through.

    Example:
        >>> ttnn_ops.empty([2, 3], device=device).shape
        Shape([2, 3])
    """
    return Plan(new_spec(shape, dtype, layout, device), 0)


@op(on_host=True)
def full(
    shape: Sequence[int],
    fill_value: Scalar,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    optional_tensor: Tensor | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor that holds one value throughout.

    Args:
        fill_value: The value. In an integer dtype a whole number wraps, and any other number is
            truncated and saturates, with 0 for NaN.

    Example:
        >>> ttnn_ops.to_torch(ttnn_ops.full([2], 1.5, ttnn_ops.float32, device=device))
        tensor([1.5000, 1.5000])
    """
    return _fill(new_spec(shape, dtype, layout, device), fill_value, optional_tensor)


@op(on_host=True)
def zeros_like(
    tensor: Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    optional_tensor: Tensor | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor of zeros in the shape of another.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.zeros_like(x))
        tensor([0., 0.])
    """
    return _fill(_spec_like(tensor, dtype, layout, device), 0, optional_tensor)


@op(on_host=True)
def ones_like(
    tensor: Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    optional_tensor: Tensor | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor of ones in the shape of another.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.ones_like(x))
        tensor([1., 1.])
    """
    return _fill(_spec_like(tensor, dtype, layout, device), 1, optional_tensor)


@op(on_host=True)
def empty_like(
    tensor: Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor in the shape of another, whose values the caller will overwrite.

    The values are zeros, as those of ``empty`` are.

    Example:
        >>> ttnn_ops.empty_like(ttnn_ops.from_torch(torch.ones(2, 3), device=device)).shape
        Shape([2, 3])
    """
    return Plan(_spec_like(tensor, dtype, layout, device), 0)


@op(on_host=True)
def full_like(
    tensor: Tensor,
    fill_value: Scalar,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: Device | None = None,
    memory_config: MemoryConfig | None = None,
    optional_tensor: Tensor | None = None,
    *,
    queue_id: object = None,
) -> Plan[Scalar]:
    """Make a tensor in the shape of another that holds one value throughout.

    Args:
        fill_value: The value, converted as by ``full``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.full_like(x, 7))
        tensor([7., 7.])
    """
    return _fill(_spec_like(tensor, dtype, layout, device), fill_value, optional_tensor)


@op
def arange(
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
    *,
    dtype: DataType | None = None,
    device: Device | None = None,
    layout: Layout | None = None,
    **placement: Unpack[Placement],
) -> Plan[Range]:
    """Make a vector of evenly spaced whole numbers.

    Each is computed exactly and then converted as by ``full``: the default dtype, bfloat16, rounds
    those above 256.

    Args:
        start: The first number, 0 by default. A number given alone is the end.
        end: The bound, which is left out.
        step: The spacing, which must lead from `start` towards `end`.

    Example:
        >>> ttnn_ops.to_torch(ttnn_ops.arange(7, 0, -3, dtype=ttnn_ops.int32, device=device))
        tensor([7, 4, 1], dtype=torch.int32)
    """
    if end is None:
        start, end = 0, start
    if end is None:
        raise ArgumentTypeError("missing a required argument: 'end'")
    start = start or 0
    if not all(-(2**63) <= number < 2**63 for number in (start, end, step)):
        raise ArgumentError(f"start, end and step are {start}, {end} and {step}; expected 64 bits")
    if step == 0 or (end - start) * step < 0:
        raise ArgumentError(f"step is {step}, which does not lead from {start} to {end}")
    count = -((start - end) // step)
    return Plan(new_spec((count,), dtype, layout, device), Range(start, step))


def _transfer(function: Callable[P, Tensor]) -> Operation[P, Tensor]:
    return Operation(function)


@_transfer
def from_buffer(
    buffer: Any,
    shape: Sequence[int],
    dtype: DataType,
    device: Device | None = None,
    layout: Layout | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    """Copy a flat list of numbers into a tensor.

    This is a transfer, like ``from_torch``, and converts as that does.

    Args:
        buffer: A list or array with one number for each element, in row-major order.

    Example:
        >>> x = ttnn_ops.from_buffer([1, 2, 3, 4], [2, 2], ttnn_ops.float32, device)
        >>> ttnn_ops.to_torch(x)
        tensor([[1., 2.],
                [3., 4.]])
    """
    check_argument("shape", shape, Sequence[int])
    check_argument("dtype", dtype, DataType)
    check_argument("device", device, Device | None)
    check_argument("layout", layout, Layout | None)
    check_argument("memory_config", memory_config, MemoryConfig | None)
    if device is not None and not device.is_open:
        raise ArgumentError(f"device is {device}: the device was closed")
    spec = new_spec(shape, dtype, layout, device)
    spec = spec.replace(memory_config=memory_config or spec.memory_config)
    try:
        values = torch.tensor(numpy.asarray(buffer))
    except (TypeError, ValueError):
        values = None
    if values is None or values.is_complex():
        raise ArgumentTypeError("buffer is not a list of real numbers of at most 64 bits")
    if values.numel() != spec.volume:
        raise ArgumentError(
            f"buffer holds {values.numel()} numbers; shape {tuple(shape)} needs {spec.volume}"
        )
    return wrap(spec, [store(values.reshape(tuple(shape)), spec)])
