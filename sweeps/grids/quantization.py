"""Grids of quantization."""

from typing import Any

import ttnn_ops as ops
from sweeps import Arguments, Input, axes, call, refuses, sweep
from ttnn_ops import DataType

Shape = tuple[int, ...]

_LEVELS = [ops.int32, ops.uint16, ops.uint8]
_SHARED: dict[str, list[Any]] = {
    "shape": [(), (0, 5), (3, 5, 33)],
    "form": ["numbers", "tensors", 0, -1],
    "data": ["wide", "special"],
}


def _levels(shape: Shape, form: str | int) -> tuple[tuple[Any, Any], int | None]:
    """Return a scale and a zero point, and the axis. A number as `form` is that axis."""
    if form == "numbers":
        return (0.125, -3), None
    axis = form if isinstance(form, int) else None
    size = (shape[axis],) if shape and axis is not None else ()
    return (Input(size, ops.float32, "wide"), Input(size, ops.int32)), axis


@sweep(ops.quantize, source=axes.FLOATS[:3], dtype=[None, ops.uint8], **_SHARED)
def floats(
    shape: Shape, form: str | int, data: str, source: DataType, dtype: DataType | None
) -> Arguments:
    levels, axis = _levels(shape, form)
    return call(Input(shape, source, data), *levels, axis=axis, dtype=dtype)


@sweep(ops.dequantize, source=_LEVELS, dtype=[None, ops.float32], **_SHARED)
def integers(
    shape: Shape, form: str | int, data: str, source: DataType, dtype: DataType | None
) -> Arguments:
    return floats(shape, form, data, source, dtype)


@sweep(ops.requantize, source=_LEVELS, dtype=[None, ops.uint8], **_SHARED)
def rescaled(
    shape: Shape, form: str | int, data: str, source: DataType, dtype: DataType | None
) -> Arguments:
    levels, axis = _levels(shape, form)
    target = (0.3, 128) if form == "numbers" else levels
    return call(Input(shape, source, data), *levels, *target, axis=axis, dtype=dtype)


_FLOATS, _INTEGERS = Input((2, 3)), Input((2, 3), ops.int32)
refuses(
    ops.quantize,
    integers=(call(_INTEGERS, 1.0, 0), "input_tensor has dtype int32"),
    dtype=(call(_FLOATS, 1.0, 0, dtype=ops.float32), "dtype is float32"),
    no_axis=(call(_FLOATS, Input((3,)), 0), "or an axis"),
    channels=(call(_FLOATS, Input((3,)), 0, axis=0), "or shape (2,)"),
    zero_point=(call(_FLOATS, 1.0, 2**31), "expected an int32"),
)
refuses(ops.dequantize, floats=(call(_FLOATS, 1.0, 0), "input_tensor has dtype bfloat16"))
refuses(ops.requantize, axis=(call(_INTEGERS, 1.0, 0, 1.0, 0, axis=2), "axis is 2"))
