"""Making recorded calls again: as compiled graphs, or one by one for the debug decorator.

A recording refers to cells by number, as a hardware trace refers to addresses.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from ttnn_ops.core.device import Backend
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.spec import TensorSpec
from ttnn_ops.core.tensor import Cell, Tensor, wrap
from ttnn_ops.registry.fusion import fuse
from ttnn_ops.registry.graph import Graph, Node, Value
from ttnn_ops.registry.intercept import INTERCEPTORS
from ttnn_ops.registry.plan import Decline, MultiPlan, Plan
from ttnn_ops.registry.reference import find_tensors, map_tensors

Cells = Mapping[int, Cell]


@dataclass(frozen=True)
class Place:
    """A tensor in a recording."""

    spec: TensorSpec
    number: int


class KernelCall(NamedTuple):
    name: str
    kernel: Callable[[Any, Any], None]
    plan: Plan[Any] | MultiPlan[Any]
    operands: Sequence[Place | float]


@dataclass(frozen=True)
class Step:
    function: Callable[..., Any]
    #: Positional and keyword arguments, with a place for each tensor.
    arguments: tuple[Any, Any]
    outputs: Sequence[Place]
    #: How a graph makes the step: by a kernel, or by naming a buffer anew. Otherwise it cannot.
    work: KernelCall | Place | None

    @property
    def reads(self) -> set[int]:
        return {place.number for place in find_tensors(self.arguments, Place)}

    @property
    def writes(self) -> set[int]:
        return {place.number for place in self.outputs}

    def run(self, cells: Cells) -> None:
        args, kwargs = map_tensors(self.arguments, Place, lambda p: wrap(p.spec, cells[p.number]))
        results = find_tensors(self.function(*args, **kwargs), Tensor)
        for output, result in zip(self.outputs, results, strict=True):
            if result.shape != output.spec.shape:
                raise ArgumentError(
                    f"execute_trace: a call returned shape {tuple(result.shape)}; "
                    f"it was captured with {tuple(output.spec.shape)}"
                )
            cells[output.number][0] = result.cell[0]


class Stretch:
    """Steps that run as one graph. Only the cells in `needed` get their results."""

    def __init__(self, steps: Sequence[Step], needed: Collection[int], backend: Backend) -> None:
        inputs: dict[int, Value] = {}
        held: dict[int, Value] = {}
        nodes = []

        def value_at(place: Place) -> Value:
            if place.number not in held:
                held[place.number] = inputs[place.number] = Value(place.spec.nbytes)
            return held[place.number]

        for step in steps:
            if isinstance(step.work, Place):
                made = [value_at(step.work)]
            else:
                assert step.work is not None
                name, kernel, plan, given = step.work
                made = [Value(spec.nbytes) for spec in plan.outputs]
                nodes.append(Node(name, kernel, plan, map_tensors(given, Place, value_at), made))
            held.update(zip((place.number for place in step.outputs), made, strict=True))

        changed = {n: v for n, v in held.items() if n in needed and v is not inputs.get(n)}
        given_values, staying = list(inputs.values()), {held[n] for n in held if n in needed}
        outputs = list(dict.fromkeys(v for v in changed.values() if v not in given_values))
        graph = Graph(given_values, nodes, outputs, frozenset(given_values) - staying)
        try:
            self._executable = backend.build_graph(fuse(graph))
        except Decline:
            self._executable = backend.build_graph(graph)
        self._inputs = list(inputs)
        owners = {value: number for number, value in inputs.items()}
        self._moved = [(n, owners[value]) for n, value in changed.items() if value in owners]
        self._made = [(n, outputs.index(v)) for n, v in changed.items() if v not in owners]
        self.reads, self.writes = set(inputs), set(changed)

    def run(self, cells: Cells) -> None:
        moved = [(number, cells[source][0]) for number, source in self._moved]
        results = self._executable.run([cells[number][0] for number in self._inputs])
        for number, buffer in moved:
            cells[number][0] = buffer
        for number, index in self._made:
            cells[number][0] = results[index]


def _with_last_uses(
    parts: Sequence[Step | Stretch], kept: Collection[int]
) -> list[tuple[Step | Stretch, set[int]]]:
    seen, found = set(kept), []
    for part in reversed(parts):
        found.append((part, (part.reads | part.writes) - seen))
        seen |= found[-1][1]
    return found[::-1]


class Replay:
    """Recorded steps, ready to run. `kept` numbers the cells that outlast a run."""

    def __init__(self, steps: Sequence[Step], kept: Collection[int], backend: Backend) -> None:
        parts: list[Step | Stretch] = []
        needed = set(kept)
        for compiled, group in groupby(reversed(steps), lambda step: step.work is not None):
            run = list(group)[::-1]
            parts[:0] = [Stretch(run, needed, backend)] if compiled else run
            needed.update(*(step.reads for step in run))
        self._one_by_one, self._compiled = (_with_last_uses(each, kept) for each in (steps, parts))

    def run(self, given: Cells) -> Cells:
        """Run on some cells, and return them with those that the steps made."""
        cells: dict[int, Cell] = defaultdict(lambda: [None], given)
        for part, dead in self._one_by_one if INTERCEPTORS else self._compiled:
            part.run(cells)
            for number in dead:
                cells.pop(number, None)
        return cells
