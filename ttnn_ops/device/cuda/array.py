"""Tensor elements in a kernel: loaded as float32 or int64, and rounded when stored."""

from dataclasses import dataclass

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cuda.code import common_shape
from ttnn_ops.device.cuda.value import BF16, F32, I64, U8, Term, Value


def storage_type(dtype: DataType) -> str:
    return U8 if dtype is DataType.BOOL or dtype.is_block else dtype.label


def working_type(dtype: DataType) -> str:
    return F32 if dtype.is_float else I64


@dataclass(frozen=True)
class Array:
    """A kernel reads an array or writes it, never both. What a mask hides loads as 0."""

    pointer: Value
    dtype: DataType

    def _operands(self, index: Term, *others: Value | None) -> list[Value]:
        code = self.pointer.code
        address = code.apply("pointer", "{} + {}", self.pointer, code.index(index))
        operands = [address, *(each for each in others if each is not None)]
        return [each.spread(common_shape(*operands)) for each in operands]

    def load_raw(self, index: Term, mask: Value | None = None) -> Value:
        template = "tl.load({})" if mask is None else "tl.load({}, {}, 0)"
        kind = storage_type(self.dtype)
        return self.pointer.code.apply(kind, template, *self._operands(index, mask))

    def load(self, index: Term, mask: Value | None = None) -> Term:
        stored = self.load_raw(index, mask)
        return stored.code.widen(stored) if self.dtype.is_float else stored.to(I64)

    def store_raw(self, index: Term, value: Value, mask: Value | None = None) -> None:
        assert value.kind == storage_type(self.dtype)
        value.code.statement(f"tl.store({', '.join(map(str, self._operands(index, value, mask)))})")

    def store(
        self, index: Term, value: Value, mask: Value | None = None, exact: bool = False
    ) -> None:
        kind = storage_type(self.dtype)
        if self.dtype is DataType.BOOL:
            value = value.differs(0)
        rounded = value.code.to_bfloat16(value, exact) if kind == BF16 else value.to(kind)
        self.store_raw(index, rounded, mask)

    def lower_to(self, index: Term, value: Value, mask: Value) -> None:
        """Keep the smaller of an element and a value, atomically."""
        operands = ", ".join(map(str, self._operands(index, value, mask)))
        value.code.statement(f"tl.atomic_min({operands})")
