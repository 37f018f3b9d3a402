"""Axes that grids share. They are hostile on purpose: tame data hides faults."""

from ttnn_ops import DataType, Layout
from ttnn_ops.core.dtypes import FLOAT_DTYPES, INTEGER_DTYPES

LAYOUTS = list(Layout)
DTYPES = list(DataType)
FLOATS = list(FLOAT_DTYPES)
INTEGERS = list(INTEGER_DTYPES)
PLAIN_FLOATS = [DataType.BFLOAT16, DataType.FLOAT32]

#: Kinds of data for arithmetic, and for ops that only move bits.
DATA = [
    "normal",
    "wide",
    "tiny",
    "huge",
    "large_mean",
    "constant",
    "cancelling",
    "special",
    "masked",
]
MOVED_DATA = ["wide", "special"]
#: Data whose long products stay clear of denormals, on which arithmetic is slow.
NEAR_ONE = "uniform:0.996:1.004"

#: Sizes on both sides of each vector width.
WIDTHS = [1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129]
EMPTY_SHAPES = [(0,), (0, 5), (3, 0), (2, 0, 33)]
SHAPES = [(), (1,), (37,), (32, 32), (33, 65), (2, 3, 17), (2, 1, 5, 64), (2, 3, 1, 2, 3, 2, 5)]
#: One shape of each kind, for grids that have many other axes.
FEW_SHAPES = [(), (0, 5), (37,), (2, 3, 17), (3, 8193)]
#: Volumes on both sides of a task's size and of the threshold for threads.
LARGE_SHAPES = [(8191,), (3, 8193), (255, 257), (257, 257), (5, 129, 255)]

BROADCASTS = [
    *(
        ((), ()),
        ((33,), ()),
        ((), (2, 17)),
        ((64, 1), (1, 64)),
        ((5, 33), (33,)),
        ((5, 33), (5, 1)),
    ),
    *(((4, 12, 8, 9), (12, 1, 1)), ((2, 1, 3, 1, 5), (1, 4, 1, 6, 1)), ((1,), (3, 1, 1))),
    *(((0, 5), (1, 5)), ((3, 1), (0,)), ((300, 257), (257,)), ((2, 1, 9000), (2, 5, 1))),
]

#: No activation, then each way to spell one.
ACTIVATIONS = [None, "relu", "gelu", "silu", "gelu_approx", "tanh"]

#: The axes that a benchmark works along.
ALONG = ["last", "first", "middle"]


def along(shape: tuple[int, ...], axis: str) -> tuple[tuple[int, ...], int]:
    """Return a shape of about this volume that has one of `ALONG`, and that axis's number."""
    if axis == "middle":
        return (4, shape[0] // 4, shape[1]), 1
    return shape, 0 if axis == "first" else -1
