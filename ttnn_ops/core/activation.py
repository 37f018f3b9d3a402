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
    RECIP = enum.auto()
    GELU = enum.auto()
    GELU_TANH = enum.auto()
    RELU = enum.auto()
    SQRT = enum.auto()
    SIGMOID = enum.auto()
    LOG = enum.auto()
    LOG1P = enum.auto()
    TANH = enum.auto()
    LOG2 = enum.auto()
    LOG10 = enum.auto()
    SIN = enum.auto()
    COS = enum.auto()
    COSH = enum.auto()
    SINH = enum.auto()
    ABS = enum.auto()
    ABS_INT32 = enum.auto()
    SIGN = enum.auto()
    SQUARE = enum.auto()
    EQZ = enum.auto()
    NEZ = enum.auto()
    GTZ = enum.auto()
    LTZ = enum.auto()
    GEZ = enum.auto()
    LEZ = enum.auto()
    RELU_MAX = enum.auto()
    RELU_MIN = enum.auto()
    POWER = enum.auto()
    POWER_ITERATIVE = enum.auto()
    LEAKY_RELU = enum.auto()
    ELU = enum.auto()
    EXP2 = enum.auto()
    HEAVISIDE = enum.auto()
    EXPM1 = enum.auto()
    SIGNBIT = enum.auto()
    ASIN = enum.auto()
    ACOS = enum.auto()
    ACOSH = enum.auto()
    RSQRT = enum.auto()
    RELU6 = enum.auto()
    ATAN = enum.auto()
    ASINH = enum.auto()
    ATANH = enum.auto()
    ERF = enum.auto()
    ERFC = enum.auto()
    ISINF = enum.auto()
    ISPOSINF = enum.auto()
    ISNEGINF = enum.auto()
    ISNAN = enum.auto()
    LOGICAL_NOT_UNARY = enum.auto()
    ISFINITE = enum.auto()
    ERFINV = enum.auto()
    I0 = enum.auto()
    I1 = enum.auto()
    TAN = enum.auto()
    RSUB = enum.auto()
    RDIV = enum.auto()
    SILU = enum.auto()
    SOFTPLUS = enum.auto()
    IDENTITY = enum.auto()
    NEG = enum.auto()
    ADD_UNARY_SFPU = enum.auto()
    SUB_UNARY_SFPU = enum.auto()
    MUL_UNARY_SFPU = enum.auto()
    DIV_UNARY_SFPU = enum.auto()
    UNARY_NE = enum.auto()
    UNARY_EQ = enum.auto()
    UNARY_GT = enum.auto()
    UNARY_LT = enum.auto()
    UNARY_GE = enum.auto()
    UNARY_LE = enum.auto()
    TILED_PROD = enum.auto()
    TYPECAST = enum.auto()
    BITCAST = enum.auto()
    BITWISE_XOR = enum.auto()
    BITWISE_NOT = enum.auto()
    BITWISE_AND = enum.auto()
    BITWISE_OR = enum.auto()
    RIGHT_SHIFT = enum.auto()
    FLOOR = enum.auto()
    CEIL = enum.auto()
    TRUNC = enum.auto()
    FRAC = enum.auto()
    ROUND = enum.auto()
    LEFT_SHIFT = enum.auto()
    REMAINDER = enum.auto()
    FMOD = enum.auto()
    DROPOUT = enum.auto()
    FILL = enum.auto()
    PRELU_SFPU = enum.auto()
    ZERO_POINT = enum.auto()
    ALT_COMPLEX_ROTATE90 = enum.auto()
    MISH = enum.auto()
    HARDMISH = enum.auto()
    MAXIMUM = enum.auto()
    MINIMUM = enum.auto()
    TANHSHRINK = enum.auto()
    THRESHOLD = enum.auto()
    SOFTSHRINK = enum.auto()
    HARDSHRINK = enum.auto()
    HARDTANH = enum.auto()
    HARDSIGMOID = enum.auto()
    HARDSWISH = enum.auto()
    WHERE_TSS = enum.auto()
    MAC_TSS = enum.auto()
    SOFTSIGN = enum.auto()
    CELU = enum.auto()
    CLAMP_TSS = enum.auto()
    SELU = enum.auto()
    RPOW = enum.auto()
    CBRT = enum.auto()
    LOGSIGMOID = enum.auto()
    LOGIT = enum.auto()
    XIELU = enum.auto()
    LGAMMA = enum.auto()
    DIGAMMA = enum.auto()
    POLYGAMMA = enum.auto()
    SOFTCAP = enum.auto()


class SigmoidMode(Option):
    """A hardware hint: every mode is computed accurately."""

    Accurate = enum.auto()
    AccurateWithFastExp = enum.auto()
    FastApproximate = enum.auto()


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

    def __init__(self, op_type: UnaryOpType | tuple[UnaryOpType, float], *params: float) -> None:
        kind, *first = op_type if isinstance(op_type, tuple) else (op_type,)
        object.__setattr__(self, "op_type", kind)
        object.__setattr__(self, "params", (*first, *params))


#: An op's name (``"relu"``, ``"gelu_approx"``), its type, or its type with parameters.
Activation = str | UnaryOpType | UnaryWithParam | tuple[UnaryOpType, float]

#: The op behind each type whose name is not the op's.
_OP_NAMES = {
    "recip": "reciprocal",
    "abs_int32": "abs",
    "logical_not_unary": "logical_not",
    "logsigmoid": "log_sigmoid",
    "prelu_sfpu": "leaky_relu",
    "clamp_tss": "clamp",
    "where_tss": "where",
    "mac_tss": "mac",
    "power": "pow",
    "power_iterative": "pow",
    "add_unary_sfpu": "add",
    "sub_unary_sfpu": "subtract",
    "mul_unary_sfpu": "multiply",
    "div_unary_sfpu": "divide",
    "left_shift": "bitwise_left_shift",
    "right_shift": "bitwise_right_shift",
    **{f"unary_{name}": name for name in ("eq", "ne", "gt", "ge", "lt", "le")},
}
# The parameters of these are hardware speed flags.
_TAKES_ONLY_HINTS = frozenset(
    (
        "exp",
        "gelu",
        "gelu_tanh",
        "tanh",
        "sigmoid",
        "sqrt",
        "rsqrt",
        "erf",
        "erfc",
        "mish",
        "log",
        "log2",
        "log10",
        "log1p",
        "tanhshrink",
    )
)
_TAKES_INTEGERS = ("round", "polygamma")
# These change the dtype, or need more than one element.
_NOT_POINTWISE = ("typecast", "bitcast", "dropout", "tiled_prod", "zero_point")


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
    if name in _NOT_POINTWISE:
        raise ArgumentError(f"activation {activation!r} cannot be fused; call its op instead")
    if name in _TAKES_ONLY_HINTS:
        params = ()
    elif name in _TAKES_INTEGERS:
        params = tuple(map(int, params))
    if name == "gelu_tanh":
        return ActivationCall(OPERATIONS["gelu"], (), {"variant": GeluVariant.Tanh})
    operation = OPERATIONS.get(_OP_NAMES.get(name, name))
    if operation is None or (isinstance(activation, str) and operation.family != "unary"):
        raise ArgumentError(f"activation {activation!r} is not the name of a unary op")
    return ActivationCall(operation, params, {})
