"""Program-cache keys: flat tuples of an op, specs, static values and markers.

``device.cpu.dispatch`` writes the same parts for the commonest arguments in compiled code.
"""

import math
import numbers
from collections.abc import Mapping, Sequence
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
MARKERS = {
    name: object()
    for name in ("keyword", "list", "tuple", "end", "bool", "float", "whole", "fraction")
}
#: The roles of parameters whose values are not their keys.
HINT, SCALAR = "hint", "scalar"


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


def add_key(value: Any, run_time: bool, parts: list[Any], operands: list[Any]) -> None:
    """Add an argument's key to `parts`, and its buffers or its run-time number to `operands`."""
    kind = type(value)
    if isinstance(value, Tensor):
        parts.append(value.spec)
        operands.append(value.cell[0])
    elif run_time and isinstance(value, NUMBERS):
        number, whole = run_time_number(value)
        parts.append(MARKERS["whole" if whole else "fraction"])
        operands.append(number)
    elif kind in PLAIN or isinstance(value, Option | CoreCoord | CoreGrid | CoreRangeSet | Tile):
        PLAIN.add(kind)
        parts.append(value)
    elif kind is list or isinstance(value, tuple):
        parts.append(MARKERS["list" if kind is list else "tuple"])
        for item in value:
            add_key(item, False, parts, operands)
        parts.append(MARKERS["end"])
    elif kind is bool or (kind is float and abs(value) > 0):
        parts += MARKERS[kind.__name__], value
    elif isinstance(value, float | numpy.number | numpy.bool_):
        parts += kind, float(value).hex() if isinstance(value, float) else value.tobytes()
    elif kind is UnaryWithParam:
        parts += kind, value.op_type
        add_key(value.params, False, parts, operands)
    elif isinstance(value, OpConfig):
        parts.append(kind)
        add_key(tuple(value.effective_fields().values()), False, parts, operands)
    else:
        raise Uncacheable


def call_key(
    operation: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[tuple[Any, ...], list[Any]]:
    """Return a call's key and its operands."""
    parts, roles = [operation], operation.roles
    operands: list[Any] = []
    for name, value in [*enumerate(args), *kwargs.items()]:
        if type(name) is str:
            parts += MARKERS["keyword"], name
        if (role := roles.get(name)) is HINT:
            parts.append(None)
        else:
            add_key(value, role is SCALAR, parts, operands)
    return tuple(parts), operands
