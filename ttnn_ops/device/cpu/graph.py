"""A graph as one native call, with its intermediates in one reused block of memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ttnn_ops.core.buffer import Buffer, is_unshared
from ttnn_ops.core.device import Executable
from ttnn_ops.core.errors import TtnnError
from ttnn_ops.device.cpu.allocator import ALIGNMENT, size_class
from ttnn_ops.device.cpu.encoding import Locate, encode
from ttnn_ops.device.cpu.executable import Derived, source_of
from ttnn_ops.device.cpu.launch import Launch, blocks_of
from ttnn_ops.device.cpu.program import CpuProgram, Explain
from ttnn_ops.device.cpu.runtime import Runner, Source, native_runner
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.registry.graph import Graph, Node, Value

#: A slot of the native call, and an offset in bytes.
Location = tuple[int, int]


class _Arena:
    """Hands out offsets: the lowest gap that fits, so the same few lines stay in cache."""

    def __init__(self) -> None:
        self.nbytes = 0
        self._ends: dict[int, int] = {}

    def take(self, nbytes: int) -> int:
        size, offset = max(1, blocks_of(nbytes, ALIGNMENT)) * ALIGNMENT, 0
        for start, end in sorted(self._ends.items()):
            if start - offset >= size:
                break
            offset = end
        self._ends[offset] = offset + size
        self.nbytes = max(self.nbytes, offset + size)
        return offset

    def release(self, offset: int) -> None:
        del self._ends[offset]


@dataclass(frozen=True)
class _Origin:
    """What words a launch's failure."""

    name: str
    explain: Explain | None
    locations: Sequence[Location]


def _fail(origins: Sequence[_Origin], launch: int, status: int, slots: list[Any]) -> None:
    origin = origins[launch]
    assert origin.explain is not None, "a kernel that can fail needs `program.explain`"
    operands = [slots[slot].part(at) if at else slots[slot] for slot, at in origin.locations]
    error = origin.explain(status, operands)
    raise error.within(origin.name) if isinstance(error, TtnnError) else error


class _Linker:
    """The native call's slots are the inputs, the arena, and then whatever the nodes need."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._returned = graph, set(graph.outputs)
        self._inputs = {value: slot for slot, value in enumerate(graph.inputs)}
        self.where: dict[Value, Location] = {v: (slot, 0) for v, slot in self._inputs.items()}
        self.arena, self._arena_slot = _Arena(), len(graph.inputs)
        #: Of the slots after the arena's.
        self.sources: list[Source] = []
        self.launches: list[tuple[Launch, Locate]] = []
        self.origins: list[_Origin] = []
        #: The slots of the inputs that are written to, with their sizes.
        self.written: dict[int, int] = {}

    def _slot(self, source: Source) -> Location:
        self.sources.append(source)
        return self._arena_slot + len(self.sources), 0

    def _temporary(self, nbytes: int) -> Location:
        return self._arena_slot, self.arena.take(nbytes)

    def _release(self, locations: Sequence[Location]) -> None:
        for slot, offset in locations:
            if slot == self._arena_slot:
                self.arena.release(offset)

    def _emit(self, origin: _Origin, launches: Sequence[Launch]) -> None:
        self.launches += [(launch, origin.locations.__getitem__) for launch in launches]
        self.origins += [origin] * len(launches)

    def _take_over(self, node: Node, program: CpuProgram, dead: list[Value]) -> list[Launch] | None:
        """Give a node's output the memory that it starts as a copy of, if nothing else needs it."""
        old = None if program.seed is None else node.operands[program.seed[0]]
        if program.seed is None or not isinstance(old, Value) or node.operands.count(old) > 1:
            return None
        in_arena = self.where[old][0] == self._arena_slot
        needed = old not in dead or (old in self._inputs and old not in self._graph.replaced)
        if needed or (in_arena and node.outputs[0] in self._returned):
            return None
        if (launches := program.in_place_of(program.seed[0])) is not None:
            self.where[node.outputs[0]] = self.where[old]
            dead.remove(old)
            if old in self._inputs:
                self.written[self._inputs[old]] = old.nbytes
        return launches

    def add(self, node: Node, program: CpuProgram, dead: list[Value]) -> None:
        locations = [
            self.where[each] if isinstance(each, Value) else self._slot(partial(_number, each))
            for each in node.operands
        ]
        launches = self._take_over(node, program, dead)
        for value in node.outputs if launches is None else ():
            returned, nbytes = value in self._returned, value.nbytes
            self.where[value] = (
                self._slot(source_of(nbytes)) if returned else self._temporary(nbytes)
            )
        locations += [self.where[value] for value in node.outputs]
        first_scratch = len(locations)
        for slot, nbytes in enumerate(program.allocations[len(node.outputs) :], first_scratch):
            derivation = program.derivations.get(slot)
            if derivation is not None and node.operands[derivation.source] in self._inputs:
                kept = Derived(derivation, locations[derivation.source][0])
                locations.append(self._slot(kept.get))
                continue
            locations.append(self._temporary(nbytes))
            if derivation is not None:
                inner = derivation.program
                scratch = list(map(self._temporary, inner.allocations[1:]))
                places = [locations[derivation.source], locations[slot], *scratch]
                self._emit(_Origin(node.name, None, places), inner.launches)
                self._release(scratch)
        origin = _Origin(node.name, program.explain, locations)
        self._emit(origin, program.launches if launches is None else launches)
        self._release([*locations[first_scratch:], *(self.where[value] for value in dead)])


def _number(number: float, operands: list[Any]) -> float:
    return number


class _GraphExecutable(Executable):
    def __init__(self, runner: Runner, outputs: Sequence[int], written: dict[int, int]) -> None:
        self._runner, self._outputs, self._written = runner, outputs, written

    def run(self, operands: list[Any]) -> list[Buffer]:
        for slot, nbytes in self._written.items():
            if not is_unshared(operands, slot):
                own = size_class(nbytes)()
                own.read(nbytes).copy_(operands[slot].read(nbytes))
                operands[slot] = own
        try:
            self._runner(operands)
        finally:
            for slot in self._written:
                operands[slot].derived = {}
        return [operands[slot] for slot in self._outputs]


def link_graph(graph: Graph, programs: Sequence[CpuProgram], target: Target) -> Executable:
    """Join the programs of a graph's nodes."""
    linker = _Linker(graph)
    for node, program, dead in zip(graph.nodes, programs, graph.last_uses(), strict=True):
        assert program.lent is None, "a graph names a buffer anew without a node"
        linker.add(node, program, dead)
    runner = native_runner(
        encode(linker.launches, range(0), target),
        [source_of(linker.arena.nbytes), *linker.sources],
        partial(_fail, linker.origins),
    )
    outputs = [linker.where[value][0] for value in graph.outputs]
    return _GraphExecutable(runner, outputs, linker.written)
