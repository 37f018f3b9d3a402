"""Ops that surround elements with a constant."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from ttnn_ops.core.errors import ArgumentError, ArgumentTypeError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_at_least, check_rank, check_scalar
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.data_movement import movement
from ttnn_ops.registry.ops.data_movement_storage import Tiling, row_major
from ttnn_ops.registry.overloads import overloaded
from ttnn_ops.registry.parameters import Arguments, check_argument
from ttnn_ops.registry.placement import Placement
from ttnn_ops.registry.plan import Plan, Scalar


class Pad(NamedTuple):
    """The tensor goes at `starts` in the result, which may cut off its end."""

    tensor: Tensor
    starts: Sequence[int]
    value: float


class Fill(NamedTuple):
    #: The height and width of the part that holds `inside`.
    corner: tuple[int, int]
    inside: float
    outside: float


class Fold(NamedTuple):
    tensor: Tensor
    #: The order of dimensions that makes the tensor NHWC.
    dims: Sequence[int]
    starts: Sequence[int]
    padded: Sequence[int]
    strides: tuple[int, int]
    #: The NHWC shape that the folded tensor is cropped to.
    cropped: Sequence[int]


_SHAPE_FORM = ("input_tensor", "output_padded_shape", "input_tensor_start", "value")


def _padding_from_shape(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    by_position = len(args) > 2 and isinstance(args[2], list | tuple)
    if not by_position and "input_tensor_start" not in kwargs:
        return args, kwargs
    named = dict(zip(_SHAPE_FORM, args, strict=False))
    if len(args) > len(_SHAPE_FORM) or named.keys() & kwargs.keys() or "padding" in kwargs:
        raise ArgumentTypeError(f"expected the arguments {', '.join(_SHAPE_FORM)}, once each")
    named |= kwargs
    tensor, shape, starts = (named.pop(name, None) for name in _SHAPE_FORM[:3])
    check_argument("input_tensor", tensor, Tensor)
    check_argument("output_padded_shape", shape, Sequence[int])
    check_argument("input_tensor_start", starts, Sequence[int])
    if not len(shape) == len(starts) == len(tensor.shape):
        raise ArgumentError(
            f"output_padded_shape is {tuple(shape)} and input_tensor_start is {tuple(starts)}; "
            f"expected one of each for each dimension of {tuple(tensor.shape)}"
        )
    sizes = zip(shape, starts, tensor.shape, strict=True)
    return (tensor, [(start, total - start - size) for total, start, size in sizes]), named


@overloaded(_padding_from_shape, family="data_movement", on_host=True)
def pad(
    input_tensor: Tensor,
    padding: Sequence[Sequence[int]],
    value: Scalar = 0,
    **placement: Unpack[Tiling],
) -> Plan[Pad]:
    """Surround a tensor with a constant.

    The form ``pad(input_tensor, output_padded_shape, input_tensor_start, value)`` gives the
    result's shape and the input's position in it instead.

    Args:
        input_tensor: The tensor to pad, in either layout.
        padding: How many elements to add before and after, for each of the last dimensions.
        value: The value of the new elements.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.0, 2.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.pad(x, [(1, 2)], 9))
        tensor([9., 1., 2., 9., 9.])
    """
    shape = tuple(input_tensor.shape)
    if len(padding) > len(shape) or any(len(pair) != 2 for pair in padding):
        raise ArgumentError(
            f"padding is {padding}; expected at most one pair for each dimension of {shape}"
        )
    check_at_least(0, **{f"padding[{at}]": pair for at, pair in enumerate(padding)})
    check_scalar(value, input_tensor)
    pairs = [*[(0, 0)] * (len(shape) - len(padding)), *padding]
    sizes = [size + sum(pair) for size, pair in zip(shape, pairs, strict=True)]
    starts = [before for before, _ in pairs]
    return Plan(input_tensor.spec.replace(shape=sizes), Pad(input_tensor, starts, value))


@movement
def untilize_with_unpadding(
    input_tensor: Tensor, output_tensor_end: Sequence[int], **placement: Unpack[Tiling]
) -> Plan[Pad]:
    """Take the first elements of each dimension, in ROW_MAJOR layout.

    Args:
        input_tensor: The tensor to take from. A block format becomes bfloat16.
        output_tensor_end: The last index to keep in each dimension. Indices past the input's end
            lie in its padding, and hold 0.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(4, 5), layout=ttnn_ops.TILE_LAYOUT, device=device)
        >>> ttnn_ops.untilize_with_unpadding(x, (1, 2)).shape
        Shape([2, 3])
    """
    shape = tuple(input_tensor.shape)
    if len(output_tensor_end) != len(shape):
        raise ArgumentError(
            f"output_tensor_end is {tuple(output_tensor_end)}; "
            f"expected one for each dimension of {shape}"
        )
    check_at_least(-1, output_tensor_end=output_tensor_end)
    output = row_major(input_tensor).replace(shape=[end + 1 for end in output_tensor_end])
    return Plan(output, Pad(input_tensor, [0] * len(shape), 0))


def _filled(shape: Sequence[int], like: Tensor, fill: Fill) -> Plan[Fill]:
    check_at_least(0, **dict(zip("NCHW", shape, strict=True)))
    for name, count, size in zip(("hOnes", "wOnes"), fill.corner, shape[2:], strict=True):
        if not 0 <= count <= size:
            raise ArgumentError(f"{name} is {count}; expected 0 to {size}")
    if like.dtype.is_block:
        raise ArgumentError(f"{like} has dtype {like.dtype.label}, which cannot be ROW_MAJOR")
    check_scalar(fill.inside, like)
    check_scalar(fill.outside, like)
    return Plan(row_major(like).replace(shape=shape), fill)


@movement
def fill_rm(
    N: int,
    C: int,
    H: int,
    W: int,
    hOnes: int,
    wOnes: int,
    any: Tensor,
    val_hi: Scalar,
    val_lo: Scalar,
    **placement: Unpack[Placement],
) -> Plan[Fill]:
    """Make a ROW_MAJOR tensor with one value in the top left corner of each matrix.

    The result has the shape (`N`, `C`, `H`, `W`), and the dtype and device of `any`. Each matrix
    holds `val_hi` in the first `wOnes` columns of its first `hOnes` rows, and `val_lo` elsewhere.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fill_rm(1, 1, 2, 3, 1, 2, x, 7, -1))
        tensor([[[[ 7.,  7., -1.],
                  [-1., -1., -1.]]]])
    """
    return _filled((N, C, H, W), any, Fill((hOnes, wOnes), val_hi, val_lo))


@movement
def fill_ones_rm(
    N: int,
    C: int,
    H: int,
    W: int,
    hOnes: int,
    wOnes: int,
    any: Tensor,
    **placement: Unpack[Placement],
) -> Plan[Fill]:
    """Make a ROW_MAJOR tensor with ones in the top left corner of each matrix.

    The result has the shape (`N`, `C`, `H`, `W`), and the dtype and device of `any`. Each matrix
    holds 1 in the first `wOnes` columns of its first `hOnes` rows, and 0 elsewhere.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fill_ones_rm(1, 1, 2, 3, 1, 2, x))
        tensor([[[[1., 1., 0.],
                  [0., 0., 0.]]]])
    """
    return _filled((N, C, H, W), any, Fill((hOnes, wOnes), 1, 0))


@op(family="data_movement", spellings={"input": "input_tensor"})
def fold(
    input_tensor: Tensor,
    stride_h: int,
    stride_w: int,
    use_transpose_as_fold: bool = False,
    output_shape: Sequence[int] | None = None,
    padding: Sequence[int] = (0, 0),
    grid_size: object = None,
    override_memory_config: object = None,
    collapse_output: bool = False,
) -> Plan[Fold]:
    """Move each patch of an image into the channels of one pixel.

    The result is ROW_MAJOR and NHWC. Its channels run over a patch's rows, then its columns, then
    the input's channels. A block format becomes bfloat16.

    Args:
        input_tensor: Images in NHWC order.
        stride_h: The height of a patch, which must divide the padded height.
        stride_w: The width of a patch, which must divide the padded width.
        use_transpose_as_fold: Take the images in NCHW order.
        output_shape: An NHWC shape to crop the result to.
        padding: Zeros to add first: (height, width) on both sides, or (top, bottom, left, right),
            or those four and then the channels before and after.
        collapse_output: Return the shape ``[1, 1, N * H * W, C]``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.arange(8.0).reshape(1, 2, 4, 1), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.fold(x, 2, 2))
        tensor([[[[0., 1., 4., 5.],
                  [2., 3., 6., 7.]]]])
    """
    check_rank(input_tensor, 4)
    check_at_least(1, stride_h=stride_h, stride_w=stride_w)
    check_at_least(0, padding=padding, output_shape=output_shape or ())
    if len(padding) not in (2, 4, 6):
        raise ArgumentError(f"padding is {padding}; expected 2, 4 or 6 numbers")
    sides = [each for each in padding for _ in range(2)] if len(padding) == 2 else padding
    before, after = (0, *sides[::2], 0)[:4], (0, *sides[1::2], 0)[:4]
    dims = (0, 2, 3, 1) if use_transpose_as_fold else (0, 1, 2, 3)
    padded = [before[at] + input_tensor.shape[dim] + after[at] for at, dim in enumerate(dims)]
    batch, height, width, channels = padded
    if height % stride_h or width % stride_w:
        raise ArgumentError(
            f"the strides are {(stride_h, stride_w)}, which do not divide the padded height and "
            f"width {(height, width)}"
        )
    folded = (batch, height // stride_h, width // stride_w, channels * stride_h * stride_w)
    cropped = folded if output_shape is None else tuple(output_shape)
    if len(cropped) != 4 or any(map(operator.gt, cropped, folded)):
        raise ArgumentError(f"output_shape is {cropped}; expected at most {folded}")
    shape = (1, 1, math.prod(cropped[:3]), cropped[3]) if collapse_output else cropped
    attributes = Fold(input_tensor, dims, before, padded, (stride_h, stride_w), cropped)
    return Plan(row_major(input_tensor).replace(shape=shape), attributes)
