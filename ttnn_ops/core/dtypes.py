"""Element types."""

import enum

import torch

BLOCK_SIZE = 16


class Option(enum.Enum):
    """An enumeration that prints as TTNN's do and hashes at the speed of a plain object."""

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return str(self)


class DataType(Option):
    """An element type. ``INT64`` and ``BOOL`` are ours: PyTorch models need them."""

    BFLOAT16 = ("bfloat16", torch.bfloat16)
    FLOAT32 = ("float32", torch.float32)
    BFLOAT8_B = ("bfloat8_b", torch.float32, 8)
    BFLOAT4_B = ("bfloat4_b", torch.float32, 4)
    INT32 = ("int32", torch.int32)
    UINT32 = ("uint32", torch.uint32)
    UINT16 = ("uint16", torch.uint16)
    UINT8 = ("uint8", torch.uint8)
    INT64 = ("int64", torch.int64)
    BOOL = ("bool", torch.bool)

    def __init__(self, label: str, torch_dtype: torch.dtype, packed_bits: int = 0) -> None:
        self.label = label
        #: What ``to_torch`` returns.
        self.torch_dtype = torch_dtype
        self.is_float = torch_dtype.is_floating_point
        self.is_block = packed_bits > 0
        self.bits = packed_bits or 8 * torch_dtype.itemsize

    @property
    def block_bytes(self) -> int:
        """Size of one block of a block format: its elements, then their exponent."""
        return BLOCK_SIZE * self.bits // 8 + 1

    def row_bytes(self, width: int) -> int:
        """Size of `width` consecutive elements of the last dimension."""
        if self.is_block:
            return -(-width // BLOCK_SIZE) * self.block_bytes
        return width * self.bits // 8


FLOAT_DTYPES = tuple(dtype for dtype in DataType if dtype.is_float)
INTEGER_DTYPES = (DataType.INT32, DataType.UINT32, DataType.UINT16, DataType.UINT8, DataType.INT64)
NUMBER_DTYPES = FLOAT_DTYPES + INTEGER_DTYPES

#: The dtype that holds each torch dtype unchanged.
FROM_TORCH = {dtype.torch_dtype: dtype for dtype in DataType if not dtype.is_block}
