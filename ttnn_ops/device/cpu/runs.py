"""Copies and fills of consecutive elements.

The last vector steps back over its neighbour, since few machines can mask narrow elements.
"""

from collections.abc import Callable

from ttnn_ops.device.cpu.code import Index, Pointer
from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.value import Value

_LINE_BITS = 512


def _cover(k: KernelCode, count: Value, write: Callable[[Index, int], None], lanes: int) -> None:
    """Write `count` elements in vectors, or in narrower ones if they are too few."""
    if lanes == 1:
        for at in k.loop(0, count):
            write(at, 1)
        return
    for fits in k.either(count >= lanes):
        if fits:
            for at in k.loop(0, count - lanes, lanes):
                write(at, lanes)
            write(count - lanes, lanes)
        else:
            _cover(k, count, write, max(1, lanes // 4))


def copy_run(k: KernelCode, target: Pointer, source: Pointer, count: Value) -> None:
    def write(at: Index, lanes: int) -> None:
        target.store(at, source.load(at, lanes))

    _cover(k, count, write, _LINE_BITS // target.element.bits)


def fill_run(k: KernelCode, target: Pointer, value: Value, count: Value) -> None:
    def write(at: Index, lanes: int) -> None:
        target.store(at, value.spread(lanes))

    _cover(k, count, write, _LINE_BITS // target.element.bits)
