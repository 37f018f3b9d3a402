"""Tensor elements in a kernel: loaded as float32 or int64, and rounded when stored."""

from dataclasses import dataclass

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.code import Index, Pointer
from ttnn_ops.device.cpu.target import Target
from ttnn_ops.device.cpu.value import F32, I32, I64, U8, U16, U32, Type, Value

STORAGE = {
    DataType.BFLOAT16: U16,
    DataType.FLOAT32: F32,
    DataType.INT32: I32,
    DataType.UINT32: U32,
    DataType.UINT16: U16,
    DataType.UINT8: U8,
    DataType.INT64: I64,
    DataType.BOOL: U8,
}

#: By size in bits, a dtype that copies without looking at the values.
RAW = {8: DataType.UINT8, 16: DataType.UINT16, 32: DataType.UINT32, 64: DataType.INT64}


def working_type(dtype: DataType) -> Type:
    return F32 if dtype.is_float else I64


@dataclass(frozen=True)
class Array:
    raw: Pointer
    dtype: DataType
    target: Target

    def __add__(self, index: Index) -> "Array":
        return Array(self.raw + index, self.dtype, self.target)

    def load(self, index: Index, lanes: int = 1, mask: Value | None = None) -> Value:
        stored = self.raw.load(index, lanes, mask)
        if self.dtype is DataType.BFLOAT16:
            return (stored.to(U32) << 16).bitcast(F32)
        return stored.to(working_type(self.dtype))

    def rounded(self, value: Value, exact: bool = False) -> Value:
        """Return a value as it is stored. Unless `exact`, a bfloat16 denormal may become zero."""
        if self.dtype is DataType.BFLOAT16:
            return self.target.to_bfloat16(value.to(F32), exact)
        if self.dtype is DataType.BOOL:
            return value.differs(0).to(U8)
        return value.to(self.raw.element)

    def store(self, index: Index, value: Value, mask: Value | None = None) -> None:
        self.raw.store(index, self.rounded(value), mask)
