"""Whether an op's grids vary everything that affects its values."""

import inspect
import itertools
from collections.abc import Iterable
from typing import Any

from sweeps.grid import Grid
from sweeps.selection import restrict
from ttnn_ops.registry.operation import Op

_VECTORS_PER_GRID = 300


def unvaried_parameters(op: Op[..., Any], grids: Iterable[Grid]) -> list[str]:
    """Return the op's own parameters that have one value in all of the calls that it must run."""
    parameters = op.parameters
    seen: dict[str, set[str]] = {name: set() for name in parameters.own}
    for part in restrict([grid for grid in grids if grid.refusal is None], ()):
        for vector in itertools.islice(part.sample(0), _VECTORS_PER_GRID):
            given = dict(zip(parameters.positional, vector.arguments.args, strict=False))
            given |= parameters.respell(vector.arguments.kwargs)
            for name, values in seen.items():
                values.add(repr(given.get(name, _default(op, name))))
    return [name for name, values in seen.items() if len(values) < 2]


def _default(op: Op[..., Any], name: str) -> Any:
    parameter = op.parameters.signature.parameters.get(name)
    if parameter is not None and parameter.default is not inspect.Parameter.empty:
        return parameter.default
    # A keyword of a shared set is off when it is left out.
    return False if op.parameters.annotations[name] is bool else None
