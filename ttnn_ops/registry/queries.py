"""TTNN's ways to look at the registry."""

import difflib
import sys
from collections.abc import Callable
from typing import Any

from ttnn_ops.core.activation import Activation, resolve_activation
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.core.errors import ArgumentError, RegistrationError
from ttnn_ops.registry.call import OpCall
from ttnn_ops.registry.operation import Op, Operation
from ttnn_ops.registry.prepare import plan_call


def query_registered_operations(include_experimental: bool = False) -> list[Operation[..., Any]]:
    """Return the operations by name, followed on request by those under ``experimental``."""
    names = sorted(OPERATIONS, key=lambda name: (name.startswith("experimental."), name))
    return [
        OPERATIONS[name]
        for name in names
        if include_experimental or not name.startswith("experimental.")
    ]


def registered_ops() -> list[Op[..., Any]]:
    """Return every operation that has a rule, and so needs a fallback and a grid."""
    return [each for each in query_registered_operations(True) if isinstance(each, Op)]


def get_golden_function(operation: Operation[..., Any]) -> Callable[..., Any]:
    """Return an op's reference as a function from torch tensors to torch tensors."""
    golden: Callable[..., Any] | None = getattr(operation, "golden_function", None)
    if golden is None:
        raise RegistrationError(f"get_golden_function: {operation} has no golden function")
    return golden


def get_golden_function_for_activation(activation: Activation | None) -> Callable[..., Any] | None:
    """Return a fused activation as a function of one torch tensor."""
    if activation is None:
        return None
    call = resolve_activation(activation)
    return lambda values: get_golden_function(call.op)(values, *call.args, **call.kwargs)


def get_fallback_function(operation: Operation[..., Any]) -> Callable[..., Any]:
    """Return an op's reference as a function of our tensors, on a device or on the host."""
    get_golden_function(operation)

    def run_fallback(*args: Any, **kwargs: Any) -> Any:
        call = OpCall(operation, args, kwargs, *plan_call(operation, args, kwargs, on_host=True))
        return call.deliver(call.store(call.reference()))

    return run_fallback


def find_op(name: str) -> Op[..., Any]:
    """Return the op that a user named, or suggest the nearest names."""
    bare = name.removeprefix("ttnn_ops.").removeprefix("ttnn.")
    found = OPERATIONS.get(bare) or getattr(sys.modules["ttnn_ops"], bare, None)
    if isinstance(found, Op):
        return found
    if isinstance(found, Operation):
        raise ArgumentError(f"{bare} only moves or frees tensors; it has no kernel and no grid")
    near = difflib.get_close_matches(bare, [each.name for each in registered_ops()], n=3)
    advice = f"did you mean {' or '.join(near)}?" if near else "see `python -m ttnn_ops ops`"
    raise ArgumentError(f"there is no op {name!r}; {advice}")
