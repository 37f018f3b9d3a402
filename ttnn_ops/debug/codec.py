"""A call's arguments as JSON, for reproducers and recorded calls. Decoding runs no code."""

import dataclasses
import json
import math
import numbers
import os
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy

from ttnn_ops.core.activation import UnaryWithParam
from ttnn_ops.core.cores import CoreCoord, CoreGrid, CoreRange, CoreRangeSet
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import Option
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import MemoryConfig, NdShardSpec, ShardSpec, Tile
from ttnn_ops.core.op_configs import OpConfig
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.plan import Operand

#: Makes the tensor that a call had, from its spec (without a device) and its number in the call.
MakeTensor = Callable[[TensorSpec, int], Any]

_RECORDS = (CoreCoord, CoreGrid, CoreRange, CoreRangeSet, NdShardSpec, ShardSpec, Tile)


def encode_call(call: OpCall) -> dict[str, Any]:
    """Describe a call with the specs of its tensors. Hardware hints become ``null``."""
    args, kwargs = call.named_arguments()
    return {
        "op": call.operation.name,
        "args": [_encode(value) for value in args],
        "kwargs": {name: _encode(value) for name, value in kwargs.items()},
    }


def _encode(value: Any) -> Any:
    if isinstance(value, numpy.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else {"float": repr(float(value))}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value))}
    if isinstance(value, Operand):
        spec = value.spec
        return {
            "tensor": _encode(
                [value.slot, list(spec.shape), spec.dtype, spec.layout, spec.memory_config]
            )
        }
    if isinstance(value, Option):
        return {"option": [type(value).__name__, value.name]}
    if isinstance(value, MemoryConfig):
        return {"memory_config": _encode(_fields(value)[: 2 if value.interleaved else None])}
    if isinstance(value, _RECORDS):
        return {"record": _encode([type(value).__name__, *_fields(value)])}
    if isinstance(value, OpConfig):
        return {"config": _encode([type(value).__name__, *value.effective_fields().items()])}
    if isinstance(value, UnaryWithParam):
        return {"activation": _encode([value.op_type, *value.params])}
    if isinstance(value, Device):
        return {"device": []}
    if hasattr(value, "fused_activation") or "ProgramConfig" in type(value).__name__:
        return {"program_config": [_encode(getattr(value, "fused_activation", None))]}
    raise ArgumentError(f"an argument of type {type(value).__name__} cannot be saved")


def _fields(record: Any) -> list[Any]:
    return [getattr(record, field.name) for field in dataclasses.fields(record)]


def _record(name: str, *fields: Any) -> Any:
    if name == "CoreGrid":
        return CoreGrid(x=fields[0], y=fields[1])
    if name == "Tile":
        return Tile(fields[:2], fields[2])
    kinds: dict[str, Callable[..., Any]] = {kind.__name__: kind for kind in _RECORDS}
    return kinds[name](*fields)


def decode_arguments(
    encoded: dict[str, Any], make_tensor: MakeTensor, device: Any
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    options = {kind.__name__: kind for kind in Option.__subclasses__()}
    builders: dict[str, Callable[..., Any]] = {
        "tuple": lambda *items: items,
        "tensor": lambda slot, *spec: make_tensor(
            TensorSpec(_checked_shape(spec[0]), *spec[1:]), slot
        ),
        "option": lambda kind, name: options[kind][name],
        "memory_config": MemoryConfig,
        "record": _record,
        "config": lambda kind, *fields: OpConfig.KINDS[kind](**dict(fields)),
        "activation": UnaryWithParam,
        "device": lambda: device,
        "program_config": lambda activation: SimpleNamespace(fused_activation=activation),
    }

    def decode(value: Any) -> Any:
        if isinstance(value, list):
            return [decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        return float(content) if tag == "float" else builders[tag](*decode(content))

    try:
        return tuple(decode(encoded["args"])), {k: decode(v) for k, v in encoded["kwargs"].items()}
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise ArgumentError(f"a saved call is damaged: {type(error).__name__}: {error}") from None


def _checked_shape(sizes: list[int]) -> list[int]:
    if not all(type(size) is int and size >= 0 for size in sizes):
        raise ValueError(f"{sizes} is not a shape")
    return sizes


def read_versioned(path: str | os.PathLike[str], kind: str, latest: int) -> dict[str, Any]:
    """Read one of our JSON files, or say why it is not one that this release can read."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise ArgumentError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise ArgumentError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(content, dict) or content.get("format") != kind:
        raise ArgumentError(f"{path} is not a {kind} file")
    if content.get("version") not in range(1, latest + 1):
        found = content.get("version")
        raise ArgumentError(
            f"{path} has format version {found!r}; this release reads up to version {latest}"
        )
    return content
