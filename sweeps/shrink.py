"""Reducing a failing call to a minimal one: fewer arguments, smaller tensors, plainer values."""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from sweeps.grid import Arguments, Vector
from sweeps.inputs import Given, Input, concrete
from sweeps.outcome import BAD, Outcome
from ttnn_ops.registry.reference import find_tensors, map_tensors

#: Judges a call, and gives ``None`` for one that the op refuses.
Judge = Callable[[Arguments], Outcome | None]

BUDGET_SECONDS = 120
# Values are simplified one by one only in a case of at most this many elements.
_FEW_ELEMENTS = 64


def _tensors(arguments: Arguments) -> list[Any]:
    return find_tensors((arguments.args, arguments.kwargs), Input)


def volume(arguments: Arguments) -> int:
    return sum(math.prod(tensor.shape) for tensor in _tensors(arguments))


def _edited(arguments: Arguments, edit: Callable[[int, torch.Tensor], torch.Tensor]) -> Arguments:
    numbers = itertools.count()

    def apply(tensor: Given) -> Given:
        return tensor.holding(edit(next(numbers), tensor.values))

    return Arguments(*map_tensors((arguments.args, arguments.kwargs), Given, apply))


def _fewer_arguments(arguments: Arguments) -> Iterator[Arguments]:
    for name in arguments.kwargs:
        yield replace(arguments, kwargs={k: v for k, v in arguments.kwargs.items() if k != name})
    for index, value in enumerate(arguments.args):
        if isinstance(value, list) and len(value) > 1 and isinstance(value[0], Input):
            for part in _parts(len(value)):
                yield replace(
                    arguments,
                    args=(*arguments.args[:index], value[part], *arguments.args[index + 1 :]),
                )


def _parts(size: int) -> Iterator[slice]:
    """Yield ever larger parts of a range to keep, from both of its ends."""
    kept = {1, *(size - (size >> shift) for shift in range(1, size.bit_length()))}
    # A fault often depends on the remainder by a vector's width.
    kept |= {size % unit + extra for unit in (16, 32, 64) for extra in (0, unit)}
    for count in sorted(each for each in kept if 0 < each < size):
        yield from (slice(count), slice(size - count, size))


def _smaller_tensors(arguments: Arguments) -> Iterator[Arguments]:
    places: dict[int, list[tuple[int, int]]] = {}
    shapes = [tensor.shape for tensor in _tensors(arguments)]
    for number, shape in enumerate(shapes):
        for dim in range(-len(shape), 0):
            places.setdefault(shape[dim], []).append((number, dim))
    for size, same in sorted(places.items(), reverse=True):
        # Dimensions of one size usually have to shrink together: all, those aligned, or a pair.
        aligned = [
            [place for place in same if place[1] == dim] for dim in sorted({d for _, d in same})
        ]
        few = [list(each) for count in (1, 2) for each in itertools.combinations(same[:6], count)]
        for chosen in dict.fromkeys(map(tuple, [same, *aligned, *few])):
            for part in _parts(size):
                yield _edited(arguments, partial(_cut, chosen, part))
    on_mesh = any(tensor.on_mesh for tensor in _tensors(arguments))
    if not on_mesh and any(shape[:1] == (1,) and len(shape) > 1 for shape in shapes):
        yield _edited(arguments, lambda _, values: values.squeeze(0) if values.ndim > 1 else values)


def _cut(
    chosen: tuple[tuple[int, int], ...], part: slice, number: int, values: torch.Tensor
) -> torch.Tensor:
    for tensor, dim in chosen:
        if tensor == number:
            values = values.narrow(dim, part.start or 0, part.stop - (part.start or 0))
    return values


def _plainer_values(arguments: Arguments) -> Iterator[Arguments]:
    """Move each tensor, then each element, along: as it is, whole numbers, one, zero."""
    for number, tensor in enumerate(_tensors(arguments)):
        flat = tensor.values.flatten()
        single = range(len(flat)) if volume(arguments) <= _FEW_ELEMENTS else ()
        for part in (slice(None), *(slice(at, at + 1) for at in single)):
            old = flat[part]
            options = [torch.zeros_like(old), (old != 0).to(old.dtype)]
            for new in options + ([old.round()] if old.is_floating_point() else []):
                if not torch.equal(new.double().nan_to_num(0.5), old.double().nan_to_num(0.5)):
                    changed = flat.clone()
                    changed[part] = new
                    yield _edited(arguments, partial(_put, number, changed.view(tensor.shape)))


def _put(chosen: int, new: torch.Tensor, number: int, values: torch.Tensor) -> torch.Tensor:
    return new if number == chosen else values


def _smaller_vectors(vector: Vector) -> list[Vector]:
    """Return the grid's smaller vectors along each axis: they keep shape arguments consistent."""
    others = (
        vector.grid.vector([*vector.positions[:axis], position, *vector.positions[axis + 1 :]])
        for axis, values in enumerate(vector.grid.axes.values())
        for position in range(min(len(values), 256))
    )
    smaller = [
        each for each in others if each and 0 < volume(each.arguments) < volume(vector.arguments)
    ]
    return sorted(smaller, key=lambda each: volume(each.arguments))


def shrink(vector: Vector, judge: Judge) -> tuple[Arguments, Outcome | None]:
    """Return the smallest call found that ends as the vector does, and how it ends."""
    deadline = time.monotonic() + BUDGET_SECONDS
    best = concrete(vector.arguments, vector.seed)
    outcome = judge(best)
    if outcome is None or outcome.status not in BAD:
        return best, None
    kind = _kind(outcome)

    def still_fails(arguments: Arguments) -> bool:
        nonlocal best, outcome
        found = judge(arguments) if time.monotonic() < deadline else None
        if found is None or _kind(found) != kind:
            return False
        best, outcome = arguments, found
        return True

    while smaller := next(
        (v for v in _smaller_vectors(vector) if still_fails(concrete(v.arguments, v.seed))), None
    ):
        vector = smaller
    for _ in range(2):
        for simpler in (_fewer_arguments, _smaller_tensors, _plainer_values):
            while time.monotonic() < deadline and any(map(still_fails, simpler(best))):
                pass
    return best, outcome


def _kind(outcome: Outcome) -> tuple[str, str]:
    """A wrong value must not shrink into an exception, which is another fault."""
    return outcome.status, outcome.reason.partition(":")[0] if outcome.reason.startswith(
        "raised"
    ) else ""
