"""Putting several results into the caller's tensors, which a plan can do for only one."""

from ttnn_ops.core.errors import ArgumentError, TtnnError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.ops.data_movement_storage import copy
from ttnn_ops.registry.parameters import check_argument


def _check_target(name: str, target: Tensor, result: Tensor) -> None:
    check_argument(name, target, Tensor)
    if target.shape != result.shape:
        shapes = f"{tuple(target.shape)}; the result has {tuple(result.shape)}"
        raise ArgumentError(f"{name} has shape {shapes}")
    if target.dtype is not result.dtype:
        raise ArgumentError(f"{name} has dtype {target.dtype.label}; expected {result.dtype.label}")


def write_back(op_name: str, pairs: dict[str, tuple[Tensor, Tensor]]) -> None:
    """Overwrite each named target with its result, or none if one does not fit.

    Each write is a call of ``copy``, so traces and the debug decorator see it.
    """
    try:
        for name, (target, result) in pairs.items():
            _check_target(name, target, result)
    except TtnnError as error:
        raise error.within(op_name) from None
    for target, result in pairs.values():
        copy(result, target)
