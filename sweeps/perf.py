"""Timing one vector beside torch."""

import contextlib
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import ttnn_ops
from sweeps.declare import library_grids
from sweeps.grid import Staged
from ttnn_ops.core.tensor import values_of
from ttnn_ops.registry.operation import Op, Operation
from ttnn_ops.registry.reference import map_tensors

_ROUNDS = 5
_ROUND_SECONDS = 2e-4


def stacked_values(tensor: ttnn_ops.Tensor) -> torch.Tensor:
    """Copy a tensor's values, behind the rows and columns of its mesh if it has several shards."""
    values = values_of(tensor).clone()
    sharded = values.ndim > len(tensor.shape)
    return (
        values.unflatten(0, tuple(tensor.spec.device.shape))
        if sharded and tensor.spec.device
        else values
    )


def torch_call(
    op: Operation[..., Any],
    made: tuple[Any, ...],
    eager: Callable[..., Any],
    convert: Callable[[ttnn_ops.Tensor], Any] = stacked_values,
    place: str = "cpu",
) -> Callable[[], Any]:
    """Bind a torch function to the same arguments as an op's call, on torch's device `place`."""
    own = map_tensors(op.parameters.without_shared(*made), ttnn_ops.Tensor, convert)
    args, kwargs = map_tensors(own, ttnn_ops.Device, lambda _: torch.device(place))
    if isinstance(eager, Staged):
        return eager.bind(*args, **kwargs)
    return partial(eager, *args, **kwargs)


def _seconds(function: Callable[[], Any]) -> float:
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < _ROUND_SECONDS or not calls:
        function()
        calls += 1
    return elapsed / calls


def measure(op: Op[..., Any], made: tuple[Any, ...]) -> tuple[float, float | None]:
    """Return the best time of a call, and of torch's own kernel or else the fallback, in turns."""
    functions = [partial(op, *made[0], **made[1])]
    baselines = [grid.eager for grid in library_grids().get(op.name, ()) if grid.eager][:1]
    for baseline in [*baselines, *([op.reference.function] if op.reference else [])]:
        # torch lacks some dtypes, and its own kernels lack some of our arguments.
        with contextlib.suppress(Exception):
            theirs = torch_call(op, made, baseline)
            theirs()
            functions.append(theirs)  # type: ignore[arg-type]
            break
    rounds = [list(map(_seconds, functions)) for _ in range(_ROUNDS)]
    ours, *others = map(min, zip(*rounds, strict=True))
    return ours, others[0] if others else None
