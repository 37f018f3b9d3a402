"""One program, ready to run: its buffers, and the native call."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy

from ttnn_ops.core.buffer import POISON, Buffer, is_unshared
from ttnn_ops.core.device import Executable
from ttnn_ops.device.cpu.allocator import POOLED_BYTES, CpuBuffer, size_class
from ttnn_ops.device.cpu.encoding import encode
from ttnn_ops.device.cpu.launch import Launch
from ttnn_ops.device.cpu.program import CpuProgram, Derivation, Explain
from ttnn_ops.device.cpu.runtime import Runner, Source, native_runner

_GUARD_BYTES = 256


def source_of(nbytes: int) -> Source:
    return nbytes if nbytes < POOLED_BYTES else size_class(nbytes).__call__


class Derived:
    """A buffer computed from one operand, and kept for as long as that operand's buffer lives."""

    def __init__(self, derivation: Derivation, slot: int) -> None:
        self._slot, self._key, self._inverse = slot, derivation.key, derivation.inverse
        self._executable = link(derivation.program)

    def get(self, operands: list[Any]) -> CpuBuffer:
        source: CpuBuffer = operands[self._slot]
        try:
            return source.derived[self._key]
        except (AttributeError, KeyError):
            result: Any = self._executable.run([source])[0]
            source.derived = {**getattr(source, "derived", {}), self._key: result}
            if self._inverse is not None and operands.count(source) == 1:
                source.set_aside(partial(_restore, self._inverse, result))
            return source.derived.get(self._key, result)


def _restore(inverse: CpuProgram, packed: Buffer) -> Any:
    buffers = [size_class(nbytes)() for nbytes in inverse.allocations]
    return _runner(inverse, inverse.launches, [])([packed, *buffers])[0]


class Lend(Executable):
    """A program whose result is the bytes of one of its inputs."""

    def __init__(self, slot: int) -> None:
        self.lent = self._slot = slot

    def run(self, operands: list[Any]) -> list[Buffer]:
        return [operands[self._slot]]


def _fail(explain: Explain | None, launch: int, status: int, operands: list[Any]) -> None:
    assert explain is not None, "a kernel that can fail needs `program.explain`"
    raise explain(status, operands)


def _runner(program: CpuProgram, launches: Sequence[Launch], sources: Sequence[Source]) -> Runner:
    outputs = range(program.operand_count, program.operand_count + len(program.outputs))
    words = encode(((each, lambda slot: (slot, 0)) for each in launches), outputs, program.target)
    return native_runner(words, sources, partial(_fail, program.explain))


class CpuExecutable(Executable):
    # As an attribute, the built-in is called with no Python function around it.
    __slots__ = ("run",)

    def __init__(self, program: CpuProgram, into: int | None) -> None:
        self._program, self._into = program, into
        self._sources = list(map(source_of, program.allocations))
        for slot, derivation in program.derivations.items():
            self._sources[slot - program.operand_count] = Derived(derivation, derivation.source).get
        self.run = _runner(program, program.launches, self._sources)  # type: ignore[assignment]

    @cached_property
    def _reusing(self) -> Runner | None:
        """The runner that takes the output's buffer after the operands."""
        assert self._into is not None
        launches = self._program.in_place_of(self._into)
        return None if launches is None else _runner(self._program, launches, self._sources[1:])

    def run_in_place(self, operands: list[Any]) -> list[Buffer]:
        reusing, into = self._reusing, self._into
        if reusing is None or into is None or not is_unshared(operands, into):
            return self.run(operands)
        operands.append(operands[into])
        results = reusing(operands)
        operands[into].derived = {}
        return results

    @cached_property
    def _unallocated(self) -> Runner:
        return _runner(self._program, self._program.launches, [])

    def run_guarded(self, operands: list[Any], faults: list[str]) -> list[Buffer]:
        guarded = []
        for nbytes, source in zip(self._program.allocations, self._sources, strict=True):
            if len(operands) in self._program.derivations and callable(source):
                operands.append(source(operands))
                continue
            buffer = size_class(nbytes + 2 * _GUARD_BYTES)()
            memory = buffer.read(nbytes + 2 * _GUARD_BYTES).numpy()
            memory[: len(memory) // 2 * 2].view(numpy.uint16).fill(POISON)
            guards = (memory[:_GUARD_BYTES], memory[-_GUARD_BYTES:])
            guarded.append([(guard, guard.tobytes()) for guard in guards])
            buffer.address += _GUARD_BYTES
            operands.append(buffer)
        results = self._unallocated(operands)
        for pair in guarded:
            for (guard, before), place in zip(
                pair, ("before the start", "past the end"), strict=True
            ):
                if guard.tobytes() != before:
                    faults.append(f"the kernel wrote {place} of a buffer")
        return results


def link(program: CpuProgram, into: int | None = None) -> Executable:
    """Compile what is not compiled yet. `into` is the operand that the result replaces."""
    if program.lent is not None:
        return Lend(program.lent)
    return CpuExecutable(program, into)  # type: ignore[abstract]
