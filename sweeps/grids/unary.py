"""Grids of unary ops."""

from collections.abc import Callable
from typing import Any

import torch

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType, GeluVariant
from ttnn_ops.registry.operation import Op

_SHAPES = [
    *axes.SHAPES,
    *axes.EMPTY_SHAPES,
    *axes.LARGE_SHAPES,
    *((3, width) for width in axes.WIDTHS[1:]),
]


def sweep_unary(
    op: Op[..., Any],
    eager: Callable[..., Any] | None = None,
    *,
    integers: bool = False,
    **options: list[Any],
) -> None:
    """Give a unary op the family's grids.

    `eager` is torch's own kernel, if the fallback is not. `options` has the values to try for each
    of the op's own keywords.
    """
    declared = op.parameters.signature.parameters

    def given(keywords: dict[str, Any]) -> dict[str, Any]:
        """Leave defaults out, as callers do, so that a candidate need not take every keyword."""
        return {name: value for name, value in keywords.items() if value != declared[name].default}

    first = given({name: values[0] for name, values in options.items()})
    dtypes = axes.FLOATS + axes.INTEGERS * integers

    @sweep(op, data=[*axes.DATA, "bits"], dtype=dtypes, **options)
    def values(data: str, dtype: DataType, **keywords: Any) -> Arguments:
        return call(Input((65, 67), dtype, data), **given(keywords))

    @sweep(op, dtype=axes.PLAIN_FLOATS, **options)
    def every_bfloat16(dtype: DataType, **keywords: Any) -> Arguments:
        return call(Input((256, 256), dtype, "patterns"), **given(keywords))

    @sweep(op, shape=_SHAPES, dtype=[*axes.PLAIN_FLOATS, ops.bfloat8_b], in_place=[False, True])
    def shapes(shape: tuple[int, ...], dtype: DataType, in_place: bool) -> Arguments:
        output = Input(shape, dtype) if in_place else None
        return call(Input(shape, dtype, layout=ops.ROW_MAJOR_LAYOUT), output_tensor=output, **first)

    @timed(op, eager)
    def whole(shape: tuple[int, ...], dtype: DataType) -> Arguments:
        return call(Input(shape, dtype), **first)

    refused = Input((4,), DataType.BOOL if integers else ops.int32)
    refuses(op, dtype=(call(refused, **first), "input_tensor has dtype"))


sweep_unary(ops.exp)
sweep_unary(ops.tanh)
sweep_unary(ops.gelu, torch.nn.functional.gelu, variant=list(GeluVariant))
sweep_unary(ops.relu, integers=True)
sweep_unary(ops.silu, torch.nn.functional.silu)
