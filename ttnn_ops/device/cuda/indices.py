"""Data that serves as indices or positions, and its bounds checks.

A GPU cannot stop a program half way. So a bad index is noted in a status word and replaced by -1,
which every kernel passes over, and the error is raised when the program has run.
"""

from collections.abc import Sequence
from typing import Any

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import OutOfRangeError
from ttnn_ops.core.tensor import Tensor, load
from ttnn_ops.device.cuda.executable import as_int64
from ttnn_ops.device.cuda.kernel import KernelCode
from ttnn_ops.device.cuda.program import PASSED, CudaProgram, Explain
from ttnn_ops.device.cuda.value import I64, Term, Value
from ttnn_ops.device.view import View
from ttnn_ops.registry.ops.kv_cache import IDLE, Integers, out_of_range
from ttnn_ops.registry.plan import Operand, ScalarOperand

#: One int64 for each user, or one number for them all.
Positions = View | float


def _element(tensor: Tensor, place: int, operands: list[Any]) -> Any:
    assert isinstance(tensor, Operand)
    return load(operands[tensor.slot], tensor.spec).flatten()[place].item()


def _screen(
    program: CudaProgram, given: View, limit: int, explain: Explain, may_idle: bool = False
) -> View:
    """Return a dense view's values as int64, with -1 for those that are out of range."""
    target, status = program.scratch(given.shape, DataType.INT64), program.check(explain)
    with program.kernel("check_indices") as k:
        at, mask = k.split_columns(given.volume, k.tile_elements)
        found = k.array(given).load(at, mask)
        valid = (found >= 0) & (found.to(I64) < k.size(limit))
        k.array(target).store(at, k.where(valid, found.to(I64), -1), mask)
        _report(k, status, at, mask & ~(valid | found.equals(IDLE) if may_idle else valid))
    return target


def _report(k: KernelCode, status: View, place: Value, bad: Term) -> None:
    first = k.reduce_all("min", k.where(bad, place, PASSED))
    k.array(status).lower_to(0, first, first < PASSED)


def checked_indices(program: CudaProgram, tensor: Tensor, limit: int, bound: str) -> View:
    """Return a tensor of indices below `limit`. `bound` says in the error where that comes from."""

    def explain(place: int, operands: list[Any]) -> Exception:
        index = _element(tensor, place, operands)
        return OutOfRangeError(f"{tensor} holds index {index}, which is out of range; {bound}")

    return _screen(program, program.read(tensor), limit, explain)


def _explainer(what: str, tensor: Tensor, limit: int) -> Explain:
    return lambda place, operands: out_of_range(what, _element(tensor, place, operands), limit)


def checked_positions(
    program: CudaProgram, what: str, given: Integers, count: int, limit: int, may_idle: bool = False
) -> Positions:
    """Return each user's integer. The host checks those that it knows, which spares a wait."""
    if isinstance(given, Tensor):
        flat = program.read(given).reshape([given.logical_volume()])
        used = flat.take(0, range(min(count, flat.volume)))
        explain = _explainer(what, given, limit)
        return _screen(program, used, limit, explain, may_idle).expand([count])
    numbers = list(given) if isinstance(given, Sequence) else [given]

    def check(operands: list[Any]) -> None:
        for number in numbers:
            found = as_int64(operands[number.slot] if isinstance(number, ScalarOperand) else number)
            if not 0 <= found < limit and not (may_idle and found == IDLE):
                raise out_of_range(what, found, limit)

    program.preconditions.append(check)
    return program.table(given).expand([count]) if isinstance(given, Sequence) else given


def position_of(k: KernelCode, positions: Positions, user: Term) -> Term:
    if isinstance(positions, View):
        return k.array(positions).load(k.offset([user], positions.strides))
    return k.scalar(positions, I64)


class Pages:
    """Finds the rows of a cache, through its page table if it has one."""

    def __init__(self, program: CudaProgram, cache: Tensor, table: Tensor | None) -> None:
        self._entries, self._heads, self._length, _ = cache.shape
        self._table = None if table is None else program.read(table)
        if table is not None:
            self._status = program.check(_explainer("page", table, self._entries))

    def rows(
        self, k: KernelCode, user: Term, head: Term, position: Term, wanted: Term
    ) -> tuple[Term, Term]:
        """Return the numbers of a cache's rows, and which of the wanted ones exist."""
        entry, length = user, k.size(self._length)
        if self._table is not None:
            place = user * k.size(self._table.shape[1]) + position // length
            entry, position = k.array(self._table).load(place, wanted), position % length
            valid = (entry >= 0) & (entry < k.size(self._entries))
            _report(k, self._status, place, wanted & ~valid)
            wanted &= valid
        return (entry * k.size(self._heads) + head) * length + position, wanted


def gather_rows(program: CudaProgram, target: View, table: View, rows: Positions) -> None:
    """Copy rows as they are stored: those that a view lists, or a run that starts at a number."""
    width = table.shape[-1]
    count = target.volume // max(1, width)
    if table.dtype.is_block:
        width = table.dtype.row_bytes(width)
    with program.kernel("gather_rows") as k:
        height, breadth = k.streaming_tile(width)
        column, has_column = k.split_columns(width, breadth)
        (number, exists), pitch = k.split_rows(count, height), k.size(width)
        if isinstance(rows, View) and rows.volume == count:
            row = first = k.array(rows).load(number, exists)
        else:
            first = position_of(k, rows, k.index(0))
            row = first + number
        mask = exists & has_column
        values = k.array(table).load_raw(row * pitch + column, mask & (first >= 0))
        k.array(target).store_raw(number * pitch + column, values, mask)
