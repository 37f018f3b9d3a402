"""Activations that other ops fuse, in the spellings that TTNN takes."""

import enum
from dataclasses import dataclass
from typing import Any, NamedTuple

from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.dtypes import Option
from ttnn_ops.core.errors import ArgumentError


class UnaryOpType(Option):
    """TTNN's name for a unary op that another op may fuse."""

    EXP = enum.auto()
    GELU = enum.auto()
    GELU_TANH = enum.auto()
    RELU = enum.auto()
    SILU = enum.auto()
    TANH = enum.auto()


class GeluVariant(Option):
    """``Tanh`` is its own formula. ``FastLut`` is a hardware table, and is computed accurately."""

    Accurate = enum.auto()
    FastLut = enum.auto()
    Tanh = enum.auto()


@dataclass(frozen=True, init=False)
class UnaryWithParam:
    """A unary op with its parameters."""

    op_type: UnaryOpType
    params: tuple[float, ...]

    def __init__(self, op_type: UnaryOpType, *params: float) -> None:
        object.__setattr__(self, "op_type", op_type)
        object.__setattr__(self, "params", params)


#: An op's name (``"relu"``, ``"gelu_approx"``), its type, or its type with parameters.
Activation = str | UnaryOpType | UnaryWithParam | tuple[UnaryOpType, float]

# The one parameter of these is a hardware speed flag.
_TAKES_APPROXIMATE_FLAG = ("exp", "gelu", "tanh")


class ActivationCall(NamedTuple):
    """An activation as a call: ``op(tensor, *args, **kwargs)``."""

    op: Any
    args: tuple[float, ...]
    kwargs: dict[str, Any]


def resolve_activation(activation: Activation) -> ActivationCall:
    if isinstance(activation, tuple):
        activation = UnaryWithParam(*activation)
    elif isinstance(activation, UnaryOpType):
        activation = UnaryWithParam(activation)
    if isinstance(activation, str):
        name, params = activation.removesuffix("_approx"), tuple[float, ...]()
    else:
        name, params = activation.op_type.name.lower(), activation.params
    if name == "gelu_tanh":
        return ActivationCall(OPERATIONS["gelu"], params, {"variant": GeluVariant.Tanh})
    if name not in OPERATIONS or OPERATIONS[name].family != "unary":
        raise ArgumentError(f"activation {activation!r} is not the name of a unary op")
    return ActivationCall(OPERATIONS[name], params[name in _TAKES_APPROXIMATE_FLAG :], {})
