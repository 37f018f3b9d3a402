"""Graphs: stretches of kernel calls that a back end compiles as one executable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ttnn_ops.core.buffer import Buffer
from ttnn_ops.core.device import Backend, Executable
from ttnn_ops.core.errors import TtnnError
from ttnn_ops.registry.plan import MultiPlan, Plan


@dataclass(frozen=True, eq=False)
class Value:
    """The contents of one buffer. They have no shape: each plan reads them with its own spec."""

    nbytes: int


@dataclass(frozen=True, eq=False)
class Node:
    #: The op that errors name.
    name: str
    kernel: Callable[[Any, Any], None]
    plan: Plan[Any] | MultiPlan[Any]
    #: By the slots of the plan's operands: values, and the numbers of run-time scalars.
    operands: Sequence[Value | float]
    outputs: Sequence[Value]

    @property
    def inputs(self) -> list[Value]:
        return [each for each in self.operands if isinstance(each, Value)]


@dataclass(frozen=True)
class Graph:
    """Its executable takes a buffer for each input and returns a new one for each output."""

    inputs: Sequence[Value]
    nodes: Sequence[Node]
    #: Each is made by a node, and listed once.
    outputs: Sequence[Value]
    #: The inputs that the caller lets go of once the graph has run.
    replaced: frozenset[Value] = frozenset()

    def last_uses(self) -> list[list[Value]]:
        """Return, for each node, the values that are neither read later nor returned."""
        seen, found = set(self.outputs), []
        for node in reversed(self.nodes):
            found.append([v for v in dict.fromkeys([*node.inputs, *node.outputs]) if v not in seen])
            seen.update(found[-1])
        return found[::-1]

    def in_turn(self, backend: Backend) -> Executable:
        return _InTurn(self, backend)


class _InTurn(Executable):
    """Runs each node's own executable."""

    def __init__(self, graph: Graph, backend: Backend) -> None:
        self._graph = graph
        self._steps = [
            (node, backend.build(node.kernel, node.plan, len(node.operands)), dead)
            for node, dead in zip(graph.nodes, graph.last_uses(), strict=True)
        ]

    def run(self, operands: list[Any]) -> list[Buffer]:
        buffers = dict(zip(self._graph.inputs, operands, strict=True))
        for node, executable, dead in self._steps:
            given = [buffers[each] if isinstance(each, Value) else each for each in node.operands]
            try:
                buffers.update(zip(node.outputs, executable.run(given), strict=True))
            except TtnnError as error:
                raise error.within(node.name) from None
            for value in dead:
                del buffers[value]
        return [buffers[value] for value in self._graph.outputs]
