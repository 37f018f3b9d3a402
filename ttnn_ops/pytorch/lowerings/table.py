"""The table of lowerings.

A lowering takes a `Site` and an ATen op's arguments, with a `Value` for each tensor. If it raises
`Decline`, or an op refuses its arguments, the ATen op runs in torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

import ttnn_ops as ops
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.pytorch.values import Value

Function = TypeVar("Function", bound=Callable[..., Any])

aten = torch.ops.aten

LOWERINGS: dict[Any, Callable[..., Any]] = {}
#: The ops whose lowering only changes strides.
RESTRIDING: set[Any] = set()


@dataclass(frozen=True)
class Site:
    """What a lowering knows of its call besides the arguments."""

    device: Device
    #: Of the first result, as torch infers it.
    dtype: DataType
    #: What the options ask for in this module.
    weight_dtype: DataType | None = None
    #: If anything reads a result after the first, as a backward graph does: the last one's dtype.
    extras: DataType | None = None

    def filled(self, shape: Any, number: Any, dtype: DataType | None = None) -> Value:
        dtype = dtype or self.dtype
        number = as_number(number, dtype)
        return Value.of(ops.full((), number, dtype, device=self.device)).expand(shape)


def as_number(number: Any, dtype: DataType) -> Any:
    """Return a number as a tensor of this dtype holds it, short of rounding and wrapping."""
    return number if dtype.is_float else int(bool(number) if dtype is DataType.BOOL else number)


def lowers(*targets: Any, restrides: bool = False) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        LOWERINGS.update(dict.fromkeys(targets, function))
        RESTRIDING.update(targets if restrides else ())
        return function

    return register
