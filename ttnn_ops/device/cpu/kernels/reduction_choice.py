"""Top-k, by a heap whose root is the worst element kept so far. It is always sorted and stable."""

import math

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.code import Index
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.device.cpu.value import I32, I64, Type, Value
from ttnn_ops.registry.ops import reduction_choice as ops
from ttnn_ops.registry.plan import MultiPlan

#: An element's rank key and its position.
Entry = tuple[Value, Value]


def _key(k: KernelCode, x: Value, largest: bool) -> Value:
    """Return an integer that is larger for a better element. The zeros tie, as do all NaNs."""
    if x.type.kind == "float":
        bits = x.bitcast(I32)
        size = bits & 0x7FFFFFFF
        x = k.where(x.is_nan(), 0x7FFFFFFF, k.where(bits < 0, -size, size))
    return (x if largest else ~x).to(I64)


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
            heap.sink(at, (_key(k, row.load(at), largest), at), count)
        for first, mask in k.vectors(count, length, k.lanes):
            # Most vectors hold nothing better than the root.
            better = _key(k, row.load(first, k.lanes, mask), largest) > heap[0][0]
            with k.when(better.reinterpret(Type("uint", k.lanes)).differs(0)):
                for at in k.loop(first, k.at_most(first + k.lanes, length)):
                    key = _key(k, row.load(at), largest)
                    with k.when(key > heap[0][0]):
                        heap.sink(0, (key, at), count)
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
