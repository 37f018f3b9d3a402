"""Which dtypes each op takes, found by offering one of its calls to its rule and its kernels."""

from dataclasses import replace
from typing import Any

import ttnn_ops
from sweeps.declare import library_grids
from sweeps.grid import Arguments
from sweeps.inputs import Input
from sweeps.trial import planned_call
from ttnn_ops import DataType
from ttnn_ops.core.device import Backend
from ttnn_ops.device.backends import load_backend
from ttnn_ops.device.mesh_backend import plan_of_one_device
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.operation import Op
from ttnn_ops.registry.plan import Decline
from ttnn_ops.registry.reference import find_tensors, map_tensors

DEVICE, FALLBACK, REFUSED = "device", "fallback", "refused"


def probe(op: Op[..., Any], dtype: DataType) -> Arguments:
    """Return a typical call of an op, with its data in a dtype. Indices keep their own."""
    grids = sorted(library_grids()[op.name], key=lambda grid: (not grid.eager, bool(grid.refusal)))
    arguments = next(iter(grids[0])).arguments
    given = (arguments.args, arguments.kwargs)
    inputs = find_tensors(given, Input)
    lead = next((each.dtype for each in [*(i for i in inputs if i.dtype.is_float), *inputs]), None)
    if (
        lead is None
        and "dtype" in op.parameters.annotations
        and "dtype" not in op.parameters.positional[: len(given[0])]
    ):
        return replace(arguments, kwargs=arguments.kwargs | {"dtype": dtype})
    return Arguments(
        *map_tensors(given, Input, lambda i: replace(i, dtype=dtype) if i.dtype is lead else i)
    )


def support(op: Op[..., Any], backend: str = "cpu") -> dict[DataType, str]:
    """Return, for each dtype, whether the op runs a kernel, runs its fallback or refuses."""
    found = {}
    # A plan names no back end, so the CPU's will do where the other's hardware is missing.
    with ttnn_ops.manage_device(backend="cpu") as device:
        for dtype in DataType:
            try:
                call = planned_call(op, probe(op, dtype), device)
            except ttnn_ops.ArgumentError:
                found[dtype] = REFUSED
            else:
                found[dtype] = _route(op, call, load_backend(backend))
    return found


def _route(op: Op[..., Any], call: OpCall, backend: Backend) -> str:
    kernel = op.kernel_for(backend)
    if kernel is None or not call.prepared.devices:
        return FALLBACK
    try:
        backend.check_kernel(kernel, *plan_of_one_device(call))
    except Decline:
        return FALLBACK
    return DEVICE
