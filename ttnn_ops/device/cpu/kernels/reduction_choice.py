"""Top-k, by a heap whose root is the worst element kept so far. It is always sorted and stable."""

import math
from collections.abc import Iterator

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.array import Array
from ttnn_ops.device.cpu.code import Index
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.rows import order_key
from ttnn_ops.device.cpu.value import BIT, I32, I64, Type, Value
from ttnn_ops.registry.ops import reduction_choice as ops
from ttnn_ops.registry.plan import MultiPlan

#: An element's rank key and its position.
Entry = tuple[Value, Value]


def _key(k: KernelCode, x: Value, largest: bool) -> Value:
    """Return an integer that is larger for a better element."""
    key = order_key(k, x) if x.type.kind == "float" else x
    return key if largest else ~key


def _cutoff(k: KernelCode, row: Array, largest: bool) -> Value:
    """Return a key that at least `count` elements reach, from the best of each lane."""
    kind = (I32 if row.dtype.is_float else I64).times(k.lanes)
    lowest = k.constant(-(2 ** (kind.bits - 1)), kind)
    best, lanes = k.variable(lowest), k.local(kind.times(1), k.lanes)
    for at in k.loop(0, k.size("length") & -k.lanes, k.lanes):
        best.value = k.at_least(best.value, _key(k, row.load(at, k.lanes), largest))
    lanes.store(0, best.value)
    reached = k.variable(k.constant(0, kind))
    for lane in k.loop(0, k.lanes):
        reached.value += (lanes[lane] >= best.value).to(kind)
    enough = reached.value >= k.at_most(k.size("count"), k.lanes + 1).to(kind)
    return k.where(enough, best.value, lowest).fold(k.at_least)


def _set_lanes(k: KernelCode, condition: Value) -> Iterator[Value]:
    """Loop over the numbers of the lanes where a condition holds."""
    rest = k.variable(condition.reinterpret(Type("uint", k.lanes)).to(I64))
    with k.while_any(lambda: rest.value.differs(0)):
        yield k.call("llvm.cttz.i64", I64, rest.value, k.constant(1, BIT))
        rest.value &= rest.value - 1


def _worse(a: Entry, b: Entry) -> Value:
    return (a[0] < b[0]) | (a[0].equals(b[0]) & (a[1] > b[1]))


class _Heap:
    def __init__(self, k: KernelCode, start: Value) -> None:
        self._k, self._words = k, k.buffer("heaps", I64) + 2 * start

    def __getitem__(self, place: Index) -> Entry:
        return self._words[2 * place], self._words[2 * place + 1]

    def __setitem__(self, place: Index, entry: Entry) -> None:
        self._words[2 * place], self._words[2 * place + 1] = entry

    def sink(self, start: Index, entry: Entry, size: Value) -> None:
        """Put an entry at a place, or below it while a child is worse."""
        k = self._k
        hole = k.variable(k.index(start))
        for _ in k.loop(0, k.size("depth")):
            left = 2 * hole.value + 1
            with k.when(left < size):
                right = k.at_most(left + 1, size - 1)
                place = k.where(_worse(self[right], self[left]), right, left)
                child = self[place]
                with k.when(_worse(child, entry)):
                    self[hole.value] = child
                    hole.value = place
        self[hole.value] = entry


@kernel
def _topk(k: KernelCode, largest: bool, dtypes: tuple[tuple[str, DataType], ...]) -> None:
    arrays = {name: k.array(name, dtype) for name, dtype in dtypes}
    length, inner, count = map(k.size, ("length", "inner", "count"))
    for task in k.tasks():
        row, heap = arrays["rows"] + task * length, _Heap(k, task * count)
        for done in k.loop(0, count):
            at = count - 1 - done
            heap.sink(at, (_key(k, row.load(at), largest).to(I64), at), count)
        cutoff = _cutoff(k, row, largest)
        for first, mask in k.vectors(count, length, k.lanes):
            keys = _key(k, row.load(first, k.lanes, mask), largest)
            wanted = (keys >= cutoff) & (keys > heap[0][0].to(keys.type))
            for lane in _set_lanes(k, wanted if mask is None else wanted & mask):
                key = _key(k, row.load(first + lane), largest).to(I64)
                with k.when(key > heap[0][0]):
                    heap.sink(0, (key, first + lane), count)
        plane, column = task // inner, task % inner
        for done in k.loop(0, count):
            rank, (_, at) = count - 1 - done, heap[0]
            heap.sink(0, heap[rank], rank)
            place, values = (plane * count + rank) * inner + column, arrays["values"]
            values.raw.store(place, values.rounded(row.load(at), exact=True))
            if "labels" in arrays:
                at = arrays["labels"].load((plane * length + at) * inner + column)
            arrays["indices"].store(place, at)


@ops.topk.kernel(CPU)
def topk(plan: MultiPlan[ops.TopK], program: CpuProgram) -> None:
    tensor, count, dim, largest, labels = plan.attributes
    shape = tensor.shape
    outer, length, inner = math.prod(shape[:dim]), shape[dim], math.prod(shape[dim + 1 :])
    rows = program.dense(program.read(tensor).reshape((outer, length, inner)).transposed())
    views = {"rows": rows, "values": program.write(0), "indices": program.write(1)}
    if labels is not None:
        views["labels"] = program.read(labels)
    depth = count.bit_length() - 1
    program.launch(
        _topk(largest, tuple((name, view.dtype) for name, view in views.items())),
        outer * inner,
        outer * inner * (length + 64 * count * (depth + 1)),
        heaps=program.scratch((outer, inner, count, 2), DataType.INT64),
        length=length,
        inner=inner,
        count=count,
        depth=depth,
        **views,
    )
