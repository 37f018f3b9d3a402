"""Grids of pools."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch.nn import functional

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grid import Staged
from ttnn_ops import DataType

Shape = tuple[int, ...]
_SLIDING = (ops.max_pool2d, ops.avg_pool2d)
#: Kernel size, stride and padding.
_WINDOWS = [
    *(((1, 1), (1, 1), (0, 0)), ((2, 2), (2, 2), (0, 0)), ((3, 3), (2, 2), (1, 1))),
    *(((3, 2), (1, 3), (0, 2, 1, 0)), ((2, 2), (3, 3), (1, 1)), ((4, 3), (4, 2), (2, 0))),
]
_PLAIN = _WINDOWS[2]
_SHAPES = [(0, 3, 3, 4), (1, 1, 1, 5), (3, 40, 37, 33), (1, 2, 300, 64)]
_SHAPES += [(2, 5, 4, width) for width in axes.WIDTHS]


def _pool(image: Input, *args: Any, **kwargs: Any) -> Arguments:
    return call(image, *image.shape, *args, **kwargs)


@sweep(
    ops.max_pool2d,
    window=_WINDOWS,
    dilation=[(1, 1), (2, 3)],
    ceil_mode=[False, True],
    data=["normal", "below:2", "masked"],
)
def maxima(window: tuple[Shape, ...], dilation: Shape, ceil_mode: bool, data: str) -> Arguments:
    image = Input((2, 11, 10, 5), data=data)
    return _pool(image, *window, dilation, ceil_mode, return_indices=True)


@sweep(ops.max_pool2d, data=["patterns", "special"], width=[255, 257], dtype=axes.PLAIN_FLOATS)
def indices(data: str, width: int, dtype: DataType) -> Arguments:
    return _pool(Input((1, 256, width, 1), dtype, data), *_PLAIN, return_indices=True)


@sweep(
    ops.avg_pool2d,
    window=_WINDOWS,
    ceil_mode=[False, True],
    count_include_pad=[False, True],
    divisor=[None, 5, -2],
)
def averages(
    window: tuple[Shape, ...], ceil_mode: bool, count_include_pad: bool, divisor: int | None
) -> Arguments:
    return _pool(Input((2, 11, 10, 5)), *window, ceil_mode, count_include_pad, divisor)


@sweep(ops.adaptive_avg_pool2d, output_size=[(1, 1), (7, 10), (3, 4), (6, 1), (9, 23)])
def shares(output_size: Shape) -> Arguments:
    return call(Input((1, 1, 140, 8)), 2, 7, 10, 5, output_size)


@sweep(ops.global_avg_pool2d, shape=[(5, 7), (5, 7, 3), (2, 3, 3, 0)])
def ranks(shape: Shape) -> Arguments:
    return call(Input(shape))


def _declare(op: Any, build: Callable[..., Arguments], eager: Callable[..., Any]) -> None:
    @sweep(op, shape=_SHAPES, dtype=axes.PLAIN_FLOATS)
    def sizes(shape: Shape, dtype: DataType) -> Arguments:
        return build(Input(shape, dtype))

    @sweep(op, data=axes.DATA, side=[6, 70], dtype=axes.PLAIN_FLOATS)
    def values(data: str, side: int, dtype: DataType) -> Arguments:
        return build(Input((1, side, side, 9), dtype, data))

    @sweep(op, given=axes.FLOATS, dtype=[None, *axes.FLOATS])
    def dtypes(given: DataType, dtype: DataType | None) -> Arguments:
        return build(Input((2, 5, 4, 40), given), dtype=dtype)

    refuses(op, integers=(build(Input((1, 4, 4, 2), ops.int32)), "input_tensor has dtype int32"))

    @timed(op, Staged(lambda images, *sizes: partial(eager, images.movedim(-1, 1))))
    def images(shape: Shape, dtype: DataType) -> Arguments:
        return build(Input((1, shape[0] // 8, shape[1] // 8, 64), dtype))


def _sliding(image: Input, **options: Any) -> Arguments:
    return _pool(image, *_PLAIN, **options)


_declare(ops.max_pool2d, _sliding, lambda x: functional.max_pool2d(x, 3, 2, 1))
_declare(ops.avg_pool2d, _sliding, lambda x: functional.avg_pool2d(x, 3, 2, 1))
_declare(
    ops.adaptive_avg_pool2d,
    lambda image, **options: _pool(image, (2, 3), **options),
    lambda x: functional.adaptive_avg_pool2d(x, (2, 3)),
)
_declare(ops.global_avg_pool2d, call, lambda x: functional.adaptive_avg_pool2d(x, 1))

_IMAGE = Input((1, 4, 4, 2))
refuses(
    *_SLIDING,
    pixels=(call(_IMAGE, 1, 4, 5, 2, *_PLAIN), "input_tensor has shape (1, 4, 4, 2)"),
    window=(_pool(_IMAGE, (5, 1), (1, 1), (0, 0)), "kernel_size spans 5 pixels"),
    padding=(_pool(_IMAGE, (2, 2), (1, 1), (2, 0)), "padding leaves window 0"),
    stride=(_pool(_IMAGE, (2, 2), (1, 0), (0, 0)), "stride is (1, 0)"),
)
refuses(ops.avg_pool2d, divisor=(_sliding(_IMAGE, divisor_override=0), "divisor_override is 0"))
refuses(ops.adaptive_avg_pool2d, size=(_pool(_IMAGE, (0, 1)), "output_size is (0, 1)"))
refuses(ops.global_avg_pool2d, rank=(call(Input((4,))), "expected [N, H, W, C]"))
