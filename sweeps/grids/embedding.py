"""The grids of embedding."""

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]


@sweep(
    ops.embedding,
    shape=[(), (0,), (7,), (2, 33), (2, 1, 1, 5), (2, 3, 4), (3, 700)],
    width=[0, 1, 17, 64, 129],
    dtype=axes.DTYPES,
)
def tables(shape: Shape, width: int, dtype: DataType) -> Arguments:
    return call(
        Input(shape, ops.uint32, "below:50", ops.ROW_MAJOR_LAYOUT),
        Input((50, width), dtype, "special"),
    )


@sweep(
    ops.embedding,
    indices=axes.INTEGERS + axes.PLAIN_FLOATS,
    table=[ops.bfloat16, ops.bfloat8_b],
    dtype=[None, ops.float32, ops.bfloat4_b],
)
def dtypes(indices: DataType, table: DataType, dtype: DataType | None) -> Arguments:
    weight = Input((1, 1, 200, 40), table)
    return call(
        Input((2, 9), indices, "below:200"),
        weight,
        dtype=dtype,
        layout=ops.TILE_LAYOUT,
        padding_idx=0,
    )


_TABLE = Input((5, 4))


@sweep(ops.embedding, index=[-0.0, 0.5, 4.75], dtype=axes.PLAIN_FLOATS)
def fractions(index: float, dtype: DataType) -> Arguments:
    return call(Input((35,), dtype, f"equal:{index}"), _TABLE)


refuses(
    ops.embedding,
    above=(call(Input((3,), ops.uint32, "equal:5"), _TABLE), "index 5, which is out of range"),
    negative=(call(Input((3,), ops.int32, "equal:-1"), _TABLE), "index -1, which is out of range"),
    far=(call(Input((3,), ops.int64, "equal:4294967296"), _TABLE), "out of range"),
    below_zero=(call(Input((3,), ops.float32, "equal:-0.5"), _TABLE), "index -0.5"),
    infinite=(call(Input((3,), ops.float32, "equal:inf"), _TABLE), "index inf"),
    nan=(call(Input((3,), ops.float32, "equal:nan"), _TABLE), "index nan"),
    no_rows=(call(Input((3,), ops.uint32, "equal:0"), Input((0, 4))), "weight has 0 rows"),
    table=(call(Input((3,), ops.uint32), Input((2, 5, 4))), "weight has shape (2, 5, 4)"),
)


@timed(ops.embedding, lambda indices, weight: torch.embedding(weight, indices))
def lookups(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape[:1], ops.int32, f"below:{shape[0]}"), Input(shape, dtype))
