"""Running a linked program: allocation, derived buffers and the native call."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy

from ttnn_ops.core.buffer import POISON, Buffer
from ttnn_ops.core.device import Executable
from ttnn_ops.device.cpu.allocator import PooledBuffer, size_class
from ttnn_ops.device.cpu.runtime import native_runner

_GUARD_BYTES = 256

#: Makes the error for a program's non-zero status, given its operands.
Explain = Callable[[int, list[Any]], Exception]


class Derived(NamedTuple):
    """A buffer computed from one operand, and kept for as long as that operand's buffer lives."""

    slot: int
    key: Hashable
    executable: Executable

    def get(self, source: PooledBuffer) -> Buffer:
        try:
            return source.derived[self.key]
        except (AttributeError, KeyError):
            (result,) = self.executable.run([source])
            source.derived = {**getattr(source, "derived", {}), self.key: result}
            return result


class Lend(Executable):
    """A program whose result is the bytes of one of its inputs."""

    def __init__(self, slot: int) -> None:
        self.lent = self._slot = slot

    def run(self, operands: list[Any]) -> list[Buffer]:
        return [operands[self._slot]]


class CpuExecutable(Executable):
    def __init__(
        self,
        words: bytes,
        buffers: Sequence[int | Derived],
        outputs: slice,
        explain: Explain | None,
    ) -> None:
        """`buffers` has, for each slot after the operands, a size in bytes or a derived buffer."""
        self._words, self._buffers, self._outputs, self._explain = words, buffers, outputs, explain
        self._sources = [
            each if isinstance(each, Derived) else size_class(each) for each in buffers
        ]
        self._launch = native_runner()

    def run(self, operands: list[Any]) -> list[Buffer]:
        for source in self._sources:
            if type(source) is Derived:
                operands.append(source.get(operands[source.slot]))
            else:
                operands.append(PooledBuffer(source))  # type: ignore[arg-type]
        if status := self._launch(self._words, operands):
            raise self._failure(status, operands)
        return operands[self._outputs]

    def run_guarded(self, operands: list[Any], faults: list[str]) -> list[Buffer]:
        guarded = []
        for source in self._buffers:
            if isinstance(source, Derived):
                operands.append(source.get(operands[source.slot]))
                continue
            buffer = PooledBuffer(size_class(source + 2 * _GUARD_BYTES))
            memory = buffer.read(source + 2 * _GUARD_BYTES).numpy()
            memory[: len(memory) // 2 * 2].view(numpy.uint16).fill(POISON)
            guards = (memory[:_GUARD_BYTES], memory[-_GUARD_BYTES:])
            guarded.append([(guard, guard.tobytes()) for guard in guards])
            buffer.address += _GUARD_BYTES
            operands.append(buffer)
        if status := self._launch(self._words, operands):
            raise self._failure(status, operands)
        for pair in guarded:
            for (guard, before), place in zip(
                pair, ("before the start", "past the end"), strict=True
            ):
                if guard.tobytes() != before:
                    faults.append(f"the kernel wrote {place} of a buffer")
        return operands[self._outputs]

    def _failure(self, status: int, operands: list[Any]) -> Exception:
        assert self._explain is not None, "a kernel that can fail needs `program.explain`"
        return self._explain(status, operands)
