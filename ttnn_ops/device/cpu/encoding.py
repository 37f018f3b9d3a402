"""Launches as the words that the native loop reads."""

import struct
from collections.abc import Callable, Iterable

from ttnn_ops.device.cpu.kernel import FIRST_OPERAND_WORD, ZERO_WORD, compile_kernel
from ttnn_ops.device.cpu.launch import PARALLEL_WORK, Launch
from ttnn_ops.device.cpu.runtime import LAUNCH_HEADER
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.view import View
from ttnn_ops.registry.plan import ScalarOperand

#: For a slot of a launch's program: a slot of the native call, and an offset in bytes from it.
Locate = Callable[[int], tuple[int, int]]


def encode(launches: Iterable[tuple[Launch, Locate]], outputs: range, target: Target) -> bytes:
    used: set[int] = set()
    body: list[int] = []
    count = work = 0
    for launch, locate in launches:
        body += _launch_words(launch, locate, used, target)
        count, work = count + 1, work + launch.work
    header = [work >= PARALLEL_WORK, outputs.start, outputs.stop, count, len(used), *used]
    return struct.pack(f"{len(header) + len(body)}q", *header, *body)


def _launch_words(launch: Launch, locate: Locate, used: set[int], target: Target) -> list[int]:
    compiled = compile_kernel(launch.kernel, target)
    pairs: list[int] = []
    tables: list[int] = []
    for name, kind in compiled.parameters.items():
        value = launch.arguments[name]
        if isinstance(value, View | ScalarOperand):
            slot, offset = locate(value.slot)
            used.add(slot)
            if isinstance(value, View):
                offset += value.offset * value.dtype.bits // 8
            pairs += [FIRST_OPERAND_WORD + 2 * slot + (kind == "float"), offset]
        elif kind == "table":
            pairs += [ZERO_WORD, 2 * len(compiled.parameters) + len(tables)]
            tables += value
        elif kind == "float":
            pairs += [ZERO_WORD, *struct.unpack("q", struct.pack("d", value))]
        else:
            pairs += [ZERO_WORD, int(value)]
    threaded = launch.tasks > 1 and launch.work >= PARALLEL_WORK
    length = LAUNCH_HEADER + len(pairs) + len(tables)
    return [length, compiled.address, launch.tasks, int(threaded), *pairs, *tables]
