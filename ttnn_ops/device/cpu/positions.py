"""Run-time positions: reading them, checking them and looking them up in a page table."""

from collections.abc import Sequence
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.device.cpu.code import Index
from ttnn_ops.device.cpu.kernel import KernelCode, kernel
from ttnn_ops.device.cpu.program import CpuProgram
from ttnn_ops.device.cpu.runs import copy_run
from ttnn_ops.device.cpu.value import I64, U8, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops.kv_cache import Integers, out_of_range

_KINDS = ("position", "user", "page", "row")


@kernel
def _list(k: KernelCode) -> None:
    target, numbers = k.buffer("target", I64), k.table("numbers")
    for index in k.loop(0, k.size("count")):
        target[index] = numbers[index]


def read_integers(program: CpuProgram, given: Integers, count: int) -> View:
    """Return one int64 for each user. A single number serves them all."""
    if isinstance(given, Tensor):
        flat = program.read(given).reshape([given.logical_volume()])
        view = flat.take(0, range(min(count, flat.volume)))
    elif isinstance(given, Sequence):
        view = program.scratch([count], DataType.INT64)
        program.launch(_list(), 1, count, target=view, numbers=list(given), count=count)
    else:
        view = program.constant(given, DataType.INT64)
    return program.dense(view.expand([count]), DataType.INT64)


def require(k: KernelCode, kind: str, found: Value, count: Value, place: Index) -> None:
    """Stop unless an index is below `count`. `place` is where it lies among those of its kind."""
    with k.when((found < 0) | (found >= count)):
        k.fail(k.index(place) * len(_KINDS) + (_KINDS.index(kind) + 1))


def explain_ranges(program: CpuProgram, **kinds: tuple[View | None, int]) -> None:
    """Word the failures of `require`, given each kind's int64 indices and their limit."""

    def explain(status: int, operands: list[Any]) -> Exception:
        place, number = divmod(status - 1, len(_KINDS))
        view, count = kinds[_KINDS[number]]
        assert view is not None
        stored = operands[view.slot].read(8 * (place + 1))
        return out_of_range(_KINDS[number], int(stored.numpy().view("int64")[place]), count)

    program.explain = explain


def cache_row(k: KernelCode, paged: bool, user: Value, head: Value, position: Value) -> Value:
    """Return the number of a cache's row. The launch takes `cache_arguments`."""
    entry, length = user, k.size("entry_length")
    if paged:
        place = user * k.size("table_width") + position // length
        entry, position = k.buffer("page_table", I64)[place], position % length
        require(k, "page", entry, k.size("entries"), place)
    return (entry * k.size("cache_heads") + head) * length + position


def cache_arguments(program: CpuProgram, cache: Tensor, table: Tensor | None) -> dict[str, Any]:
    return {
        "entries": cache.shape[0],
        "cache_heads": cache.shape[1],
        "entry_length": cache.shape[2],
        "page_table": None if table is None else program.dense(program.read(table), DataType.INT64),
        "table_width": 0 if table is None else table.shape[1],
    }


@kernel
def _take_rows(k: KernelCode) -> None:
    first, row_bytes = k.buffer("first", I64)[0], k.size("row_bytes")
    require(k, "row", first, k.size("limit"), 0)
    source = k.buffer("source", U8) + first * row_bytes
    copy_run(k, k.buffer("target", U8), source, k.size("count") * row_bytes)


def take_rows(program: CpuProgram, tensor: Tensor, start: View, count: int) -> View:
    """Return some rows of a single matrix, from a run-time row on. Only those are unpacked."""
    *ones, rows, width = tensor.shape
    limit = rows - count + 1
    taken = program.scratch((*ones, count, width), tensor.dtype)
    explain_ranges(program, row=(start, limit))
    program.launch(
        _take_rows(),
        1,
        taken.volume,
        first=start,
        limit=limit,
        count=count,
        row_bytes=tensor.dtype.row_bytes(width),
        source=program.stored(tensor),
        target=taken,
    )
    return program.dense(taken, DataType.BFLOAT16) if tensor.dtype.is_block else taken
