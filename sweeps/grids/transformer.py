"""Grids of the softmax of attention scores."""

from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from sweeps.grids.normalization import eager_masked, eager_masked_in_place
from ttnn_ops import DataType, bfloat8_b, transformer

Shape = tuple[int, ...]
_OPS = transformer.attention_softmax, transformer.attention_softmax_


@sweep(
    *_OPS,
    data=axes.DATA,
    head_size=[None, 80],
    mask=[None, "normal", "masked"],
    dtype=[*axes.PLAIN_FLOATS, bfloat8_b],
)
def values(data: str, head_size: int | None, mask: str | None, dtype: DataType) -> Arguments:
    bias = mask and Input((2, 1, 5, 37), data=mask)
    return call(Input((2, 3, 5, 37), dtype, data), head_size=head_size, attention_mask=bias)


@sweep(*_OPS, shape=[*axes.SHAPES, *axes.EMPTY_SHAPES, (5, 129, 255)])
def shapes(shape: Shape) -> Arguments:
    return call(Input(shape), head_size=64, attention_mask=Input(shape[-1:]), causal_mask=True)


refuses(
    *_OPS,
    head_size=(call(Input((2, 3)), head_size=0), "head_size is 0"),
    mask=(call(Input((1, 3)), attention_mask=Input((2, 3))), "does not broadcast to (1, 3)"),
)


def masked_scores(shape: Shape, dtype: DataType) -> Arguments:
    return call(Input(shape, dtype), head_size=64, attention_mask=Input(shape[1:], dtype))


for _op, _eager in zip(_OPS, (eager_masked, eager_masked_in_place), strict=True):
    timed(
        _op,
        lambda x, head_size, attention_mask, eager=_eager: eager(
            x, head_size**-0.5, attention_mask
        ),
    )(masked_scores)
