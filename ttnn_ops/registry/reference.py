"""An op's fallback, run in higher precision than any kernel."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from ttnn_ops.core import formats
from ttnn_ops.registry.keys import run_time_number
from ttnn_ops.registry.parameters import Arguments, Parameters


def map_tensors(value: Any, kind: type | tuple[type, ...], function: Callable[[Any], Any]) -> Any:
    """Apply a function to each instance of `kind` in nested lists, tuples and dicts."""
    if isinstance(value, kind):
        return function(value)
    if type(value) in (list, tuple):
        return type(value)([map_tensors(item, kind, function) for item in value])
    if isinstance(value, dict):
        return {name: map_tensors(item, kind, function) for name, item in value.items()}
    return value


def find_tensors(value: Any, kind: type | tuple[type, ...]) -> list[Any]:
    found: list[Any] = []
    if isinstance(value, kind):
        found.append(value)
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            found += find_tensors(item, kind)
    return found


def as_list(results: Any) -> list[Any]:
    return list(results) if isinstance(results, list | tuple) else [results]


def widen(values: torch.Tensor) -> torch.Tensor:
    if values.dtype == torch.bool:
        return values
    return values.to(torch.float64 if values.is_floating_point() else torch.int64)


@dataclass(frozen=True)
class Reference:
    parameters: Parameters
    function: Callable[..., Any]
    #: Whether floats run in float64 and integers in int64. Exact ops keep their dtypes.
    widened: bool
    #: Takes the same arguments, and returns for each element the absolute error that float32
    #: arithmetic may make on this data, or ``None`` if there is none.
    floor: Callable[..., Any] | None = None
    #: Takes a mask of the elements in doubt and then the caller's arguments, and returns a cheap
    #: lower bound on `floor`. Most right results pass on it, and `floor` is then never computed.
    quick_floor: Callable[..., Any] | None = None
    #: For an op with several right answers, such as a sort with ties, this replaces the comparison.
    #: It takes the list of results and then the caller's arguments, and returns what is wrong.
    verify: Callable[..., str | None] | None = None

    def run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        args, kwargs = self._precise(args, kwargs)
        return self.function(*args, **kwargs)

    def error_floor(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        args, kwargs = self._precise(args, kwargs)
        return None if self.floor is None else self.floor(*args, **kwargs)

    def golden(self, *args: Any, **kwargs: Any) -> Any:
        """Take and return torch tensors, in the first tensor's dtype, as TTNN's goldens do."""
        if "device" not in self.parameters.annotations:
            kwargs.pop("device", None)
        own = self.parameters.without_shared(args, self.parameters.respell(kwargs))
        results, inputs = self.run(*own), find_tensors(own, torch.Tensor)

        def narrow(result: torch.Tensor) -> torch.Tensor:
            if kwargs.get("dtype") and "dtype" in self.parameters.shared:
                return formats.convert(result, kwargs["dtype"])
            if self.widened and inputs and result.dtype == widen(inputs[0].new_empty(0)).dtype:
                return result.to(inputs[0].dtype)
            return result

        return map_tensors(results, torch.Tensor, narrow)

    def _precise(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        if not self.widened:
            return args, kwargs
        tensors = find_tensors((args, kwargs), torch.Tensor)
        floating = any(tensor.is_floating_point() for tensor in tensors)

        def precise(name: str, value: Any) -> Any:
            if name in self.parameters.scalars and isinstance(value, numbers.Real):
                # A scalar means its float32 value, as it does to TTNN and to torch.
                number, whole = run_time_number(value)
                if whole and not floating:
                    return int(number)
                return torch.tensor(number, dtype=torch.float64).float().item()
            return map_tensors(value, torch.Tensor, widen)

        positional = tuple(map(precise, self.parameters.positional, args))
        surplus = args[len(positional) :]
        return positional + surplus, {name: precise(name, value) for name, value in kwargs.items()}
