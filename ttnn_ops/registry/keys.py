"""Program-cache keys for arguments other than a plain tensor."""

import math
import numbers
from collections.abc import Hashable
from typing import Any

import numpy

from ttnn_ops.core.activation import UnaryWithParam
from ttnn_ops.core.cores import CoreCoord, CoreGrid, CoreRangeSet
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import Option
from ttnn_ops.core.memory import MemoryConfig, Tile
from ttnn_ops.core.op_configs import OpConfig
from ttnn_ops.core.tensor import Tensor

#: Types whose values are their own key. ``1``, ``1.0`` and ``True`` are equal, so only int is here.
PLAIN: set[type] = {int, str, type(None), Device, MemoryConfig}
NUMBERS = (numbers.Real, numpy.bool_)
WHOLE, FRACTION = object(), object()


class Uncacheable(Exception):
    """An argument may be mutable, so the call is planned again each time."""


def run_time_number(value: Any) -> tuple[int | float, bool]:
    """Return a scalar as an int64 or a float, and whether it is a whole number of 64 bits."""
    if type(value) is not float and isinstance(value, numbers.Integral | numpy.bool_):
        value = int(value)
        if -(2**63) <= value < 2**63:
            return value, True
        if value.bit_length() > 1023:
            value = math.inf if value > 0 else -math.inf
    value = float(value)
    return value, value.is_integer() and -(2.0**63) <= value < 2.0**63


def key_of(value: Any, run_time: bool, operands: list[Any]) -> Any:
    """Return an argument's key, and add its buffers or its run-time number to `operands`."""
    kind = type(value)
    if run_time and (kind is float or kind is int or isinstance(value, NUMBERS)):
        number, whole = run_time_number(value)
        operands.append(number)
        return WHOLE if whole else FRACTION
    if kind is list or isinstance(value, tuple):
        parts: list[Hashable] = [kind is list]
        for item in value:
            if type(item) is int:
                parts.append(item)
            elif type(item) is Tensor:
                parts.append(item.spec)
                operands.append(item.cell[0])
            else:
                parts.append(key_of(item, False, operands))
        return tuple(parts)
    if kind is bool:
        return bool, value
    if kind in PLAIN or isinstance(value, Option):
        PLAIN.add(kind)
        return value
    if isinstance(value, Tensor):
        operands.append(value.cell[0])
        return value.spec
    if isinstance(value, float | numpy.number | numpy.bool_):
        return kind, float(value).hex() if isinstance(value, float) else value.tobytes()
    if kind is UnaryWithParam:
        return kind, value.op_type, key_of(value.params, False, operands)
    if isinstance(value, OpConfig):
        return kind, key_of(tuple(value.effective_fields().values()), False, operands)
    if isinstance(value, CoreCoord | CoreGrid | CoreRangeSet | Tile):
        PLAIN.add(kind)
        return value
    raise Uncacheable
