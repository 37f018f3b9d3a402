"""A case's arguments, for us and for torch."""

import itertools
import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import torch

import ttnn_ops
from benchmarks.ops.cases import Case, New, OnHost, Shape
from benchmarks.timing import Renewed
from sweeps.data import generate
from sweeps.grid import Arguments
from sweeps.inputs import Given, Input, make_arguments
from sweeps.perf import stacked_values, torch_call
from ttnn_ops import DataType, Device, Tensor
from ttnn_ops.core.tensor import wrap
from ttnn_ops.registry.reference import map_tensors

#: Larger inputs repeat after this many values, since making 16M takes longer than timing a row.
_PERIOD = 1_000_003


class Sides(NamedTuple):
    #: Our positional and keyword arguments.
    arguments: tuple[Any, ...]
    ours: Callable[[], Any]
    theirs: Callable[[], Any]


@lru_cache(maxsize=16)
def _values(data: str, dtype: DataType, position: int) -> torch.Tensor:
    values = generate(data, (_PERIOD,), dtype, position)
    return values.to(dtype.torch_dtype) if dtype.is_float else values


class _Operand:
    """One input on both sides. Rows share it, and a call that writes to it leaves no mark."""

    def __init__(self, described: Input, device: Device, position: int) -> None:
        if not isinstance(described, Given):
            count = math.prod(described.shape)
            period = _values(described.data, described.dtype, position)[:count]
            values = period.repeat(-(-count // _PERIOD))[:count].view(described.shape)
            described = Given(**vars(described), values=values)
        self._ours, self._place = described.make(device, position), device.backend.name
        self._theirs: torch.Tensor | None = None

    def ours(self) -> Tensor:
        return wrap(self._ours.spec, self._ours.cell.copy())

    def theirs(self) -> torch.Tensor:
        if self._theirs is None or self._theirs._version:
            self._theirs = stacked_values(self._ours).to(self._place)
        return self._theirs


_operand = lru_cache(maxsize=8)(_Operand)


def _bind(case: Case, described: Arguments, device: Device, renewing: str = "") -> Sides:
    """`renewing` names the side that needs new values for each `New` input."""
    positions, twins = itertools.count(), {}

    def make(each: Input) -> Any:
        operand = _operand(each, device, next(positions))
        ours, theirs = operand.ours(), operand.theirs()
        if isinstance(each, OnHost):
            return theirs.cpu()
        if isinstance(each, New) and renewing == "ours":
            ours = ttnn_ops.neg(ours)
        twins[id(ours)] = -theirs if isinstance(each, New) and renewing == "theirs" else theirs
        return ours

    given = map_tensors((described.args, described.kwargs), Input, make)
    args, kwargs = made = make_arguments(Arguments(*given), device, 0)
    place = device.backend.name
    theirs = torch_call(case.operation, made, case.eager, lambda each: twins[id(each)], place)
    return Sides(made, partial(case.operation, *args, **kwargs), theirs)


def sides(case: Case, shape: Shape, device: Device) -> Sides:
    """Return both calls of a case, each ready to be made once."""
    described = case.build(shape=shape)
    assert described is not None, "a timed grid has no gaps"
    bind = partial(_bind, case, described, device)
    if not any(isinstance(each, New) for each in described.args):
        return bind()
    ours, theirs = Renewed(lambda: bind("ours").ours), Renewed(lambda: bind("theirs").theirs)
    ours.prepare(1)
    theirs.prepare(1)
    return Sides(bind().arguments, ours, theirs)
