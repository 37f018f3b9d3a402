"""Ops that rearrange elements and change none."""

import builtins
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import TILE_SIZE, Layout
from ttnn_ops.core.spec import Shape
from ttnn_ops.core.tensor import Tensor, values_of
from ttnn_ops.registry.checks import check_dim, check_dims, check_same_format
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.overloads import overloaded
from ttnn_ops.registry.parameters import Arguments
from ttnn_ops.registry.placement import Movement, Placement
from ttnn_ops.registry.plan import Plan

_BOUNDS = ("slice_start", "slice_end", "starts", "ends")


class Concat(NamedTuple):
    tensors: Sequence[Tensor]
    dim: int
    groups: int


class Reshaping(Movement, total=False):
    recreate_mapping_tensor: object


class Slicing(Movement, total=False):
    slice_dim: object
    num_devices: object


class Reshape(NamedTuple):
    tensor: Tensor
    #: The shapes of the input and of the result with their padding, if that moves any element.
    padded: tuple[Sequence[int], Sequence[int]] | None = None


class Permute(NamedTuple):
    tensor: Tensor
    dims: tuple[int, ...]


class Slice(NamedTuple):
    tensor: Tensor
    ranges: tuple[range, ...]


@op
def concat(
    tensors: Sequence[Tensor], dim: int = 0, *, groups: int = 1, **placement: Unpack[Placement]
) -> Plan[Concat]:
    """Join tensors along an existing dimension.

    Args:
        tensors: Tensors of one dtype and layout, whose shapes differ only along `dim`.
        dim: The dimension to join along.
        groups: Cut each tensor into this many equal parts along `dim`, and interleave the parts:
            the first of every tensor, then the second of every tensor, and so on.

    Example:
        >>> a = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> b = ttnn_ops.from_torch(torch.tensor([3.0, 4.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.concat([a, b], dim=0))
        tensor([1., 2., 3., 4.])
        >>> ttnn_ops.to_torch(ttnn_ops.concat([a, b], dim=0, groups=2))
        tensor([1., 3., 2., 4.])
    """
    if not tensors:
        raise ArgumentError("tensors is empty; expected at least one tensor")
    first = tensors[0]
    if not first.shape:
        raise ArgumentError(f"{first} has rank 0; expected a dimension to join along")
    if groups < 1:
        raise ArgumentError(f"groups is {groups}; expected at least 1")
    dim = check_dim(dim, first)
    before, after = first.shape[:dim], first.shape[dim + 1 :]
    for tensor in tensors:
        shape = tuple(tensor.shape)
        if len(shape) != len(first.shape) or shape != (*before, shape[dim], *after):
            expected = tuple(first.shape)
            raise ArgumentError(
                f"{tensor} has shape {shape}; expected {expected} except along dim {dim}"
            )
        check_same_format(tensor, first)
        if shape[dim] % groups:
            raise ArgumentError(
                f"{tensor} has size {shape[dim]} along dim {dim}, "
                f"which groups={groups} does not divide"
            )
    joined = (*before, sum(tensor.shape[dim] for tensor in tensors), *after)
    return Plan(first.spec.replace(shape=joined), Concat(tensors, dim, groups))


def reshaped(tensor: Tensor, shape: Sequence[int]) -> Plan[Reshape]:
    """Plan a reshape, as a view where it is one in TTNN."""
    spec, known = tensor.spec, [size for size in shape if size != -1]
    if len(shape) - len(known) > 1 or min(known, default=0) < 0:
        raise ArgumentError(
            f"shape is {tuple(shape)}; expected sizes of 0 or more and at most one -1"
        )
    inferred = spec.volume // math.prod(known) if all(known) else -1
    sizes = Shape(inferred if size == -1 else size for size in shape)
    if -1 in sizes or math.prod(sizes) != spec.volume:
        raise ArgumentError(
            f"shape is {tuple(shape)}, which does not fit the {spec.volume} elements of "
            f"{tensor} with shape {tuple(spec.shape)}"
        )
    (height, width), (new_height, new_width) = ((1, 1, *each)[-2:] for each in (spec.shape, sizes))
    whole_tiles = height == new_height or height % TILE_SIZE == new_height % TILE_SIZE == 0
    is_view = width == new_width and (spec.layout is Layout.ROW_MAJOR or whole_tiles)
    return Plan(spec.replace(shape=sizes), Reshape(tensor), view_of=tensor if is_view else None)


@op(on_host=True, spellings={"logical_shape": "shape"})
def reshape(
    input_tensor: Tensor,
    shape: Sequence[int],
    padded_shape: Sequence[int] | None = None,
    **placement: Unpack[Reshaping],
) -> Plan[Reshape]:
    """Give the same elements, in row-major order, another shape.

    The result is a view where it is one in TTNN: when the last dimension is unchanged and, under
    TILE, the one before it is unchanged too or a multiple of 32 on both sides.

    Args:
        input_tensor: The tensor to reshape.
        shape: The new shape. One size may be -1, and is then inferred.
        padded_shape: Matters only when `shape` has another number of elements than the input.
            The input, with zeros for its tile padding if it takes those to fill this shape, is
            given this shape and then cropped to `shape`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(6.0), device=device)
        >>> ttnn_ops.reshape(x, (2, -1)).shape
        Shape([2, 3])
    """
    spec = input_tensor.spec
    if padded_shape is None or min(shape, default=0) < 0 or math.prod(shape) == spec.volume:
        return reshaped(input_tensor, shape)
    if len(shape) != len(padded_shape) or any(map(operator.gt, shape, padded_shape)):
        raise ArgumentError(
            f"padded_shape is {tuple(padded_shape)}, which does not contain shape {tuple(shape)}"
        )
    for source in (spec.shape, spec.padded_shape):
        if math.prod(source) == math.prod(padded_shape):
            return Plan(spec.replace(shape=shape), Reshape(input_tensor, (source, padded_shape)))
    raise ArgumentError(
        f"padded_shape is {tuple(padded_shape)}, which does not fit {input_tensor} with padded "
        f"shape {tuple(spec.padded_shape)}"
    )


def _permuted(tensor: Tensor, dims: Sequence[int]) -> Plan[Permute]:
    output = tensor.spec.replace(shape=[tensor.shape[dim] for dim in dims])
    return Plan(output, Permute(tensor, tuple(dims)))


@op
def permute(
    input_tensor: Tensor,
    dims: Sequence[int],
    pad_value: object = None,
    **placement: Unpack[Placement],
) -> Plan[Permute]:
    """Reorder a tensor's dimensions.

    Args:
        input_tensor: The tensor to permute.
        dims: For each dimension of the result, the dimension of the input that it comes from.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(2, 3, 4), device=device)
        >>> ttnn_ops.permute(x, (2, 0, 1)).shape
        Shape([4, 2, 3])
    """
    if len(dims) != len(input_tensor.shape):
        shape = tuple(input_tensor.shape)
        raise ArgumentError(f"dims is {list(dims)}; expected one for each dimension of {shape}")
    return _permuted(input_tensor, check_dims(dims, input_tensor, "dims"))


@op
def transpose(
    input_tensor: Tensor,
    dim1: int,
    dim2: int,
    pad_value: object = None,
    **placement: Unpack[Placement],
) -> Plan[Permute]:
    """Swap two dimensions.

    Args:
        input_tensor: The tensor to transpose.
        dim1: One of the dimensions.
        dim2: The other.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.transpose(x, 0, 1))
        tensor([[1.],
                [2.]])
    """
    first, second = check_dim(dim1, input_tensor, "dim1"), check_dim(dim2, input_tensor, "dim2")
    swap = {first: second, second: first}
    return _permuted(input_tensor, [swap.get(dim, dim) for dim in range(len(input_tensor.shape))])


def check_ranges(tensor: Tensor, **bounds: Sequence[int]) -> tuple[range, ...]:
    """Return the indices that starts, ends and steps, named in that order, select in a tensor."""
    shape = tuple(tensor.shape)
    for name, values in bounds.items():
        if len(values) != len(shape):
            raise ArgumentError(
                f"{name} is {list(values)}; expected one for each dimension of {shape}"
            )
    name, steps = list(bounds.items())[-1]
    if min(steps, default=1) < 1:
        raise ArgumentError(f"{name} is {list(steps)}; expected positive steps")
    parts = map(builtins.slice, *bounds.values())
    return tuple(range(size)[part] for size, part in zip(shape, parts, strict=True))


def _read_bounds(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    """Read bounds that are tensors: they decide the result's shape, so the rule needs them."""
    if Tensor not in map(type, (*args[1:3], *map(kwargs.get, _BOUNDS))):
        return args, kwargs

    def read(bound: Any) -> Any:
        if not isinstance(bound, Tensor):
            return bound
        values = values_of(bound)
        first, *others = (values if values.ndim > len(bound.shape) else values[None]).tolist()
        if any(other != first for other in others):
            raise ArgumentError(f"a bound differs between shards: {[first, *others]}")
        return first

    bounds = {name: read(kwargs[name]) for name in _BOUNDS if name in kwargs}
    return (*args[:1], *map(read, args[1:3]), *args[3:]), kwargs | bounds


@overloaded(
    _read_bounds,
    on_host=True,
    spellings={"starts": "slice_start", "ends": "slice_end", "steps": "slice_step"},
)
def slice(
    input_tensor: Tensor,
    slice_start: Sequence[int],
    slice_end: Sequence[int],
    slice_step: Sequence[int] | None = None,
    **placement: Unpack[Slicing],
) -> Plan[Slice]:
    """Take a range of each dimension, by the rules of Python's slices.

    The starts and the ends may also be integer tensors of rank 1, on the host or on the device.

    Args:
        input_tensor: The tensor to take from.
        slice_start: The first index in each dimension. Negative ones count from the end.
        slice_end: The index to stop before in each dimension.
        slice_step: The positive step in each dimension; 1 by default.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(6.0), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.slice(x, [1], [6], [2]))
        tensor([1., 3., 5.])
    """
    steps = [1] * len(input_tensor.shape) if slice_step is None else slice_step
    ranges = check_ranges(
        input_tensor, slice_start=slice_start, slice_end=slice_end, slice_step=steps
    )
    return Plan(
        input_tensor.spec.replace(shape=list(map(len, ranges))), Slice(input_tensor, ranges)
    )


#: Declares an op of this family in another module.
movement = op(family="data_movement")
