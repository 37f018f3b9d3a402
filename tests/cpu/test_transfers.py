"""The kernels behind ``from_torch`` and ``to_torch``, against the formats' definitions."""

import mmap

import pytest
import torch

import ttnn_ops as ttnn
from ttnn_ops.core import formats

DTYPES = [ttnn.float32, ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b]
VIEWS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.T,
    "stepped": lambda x: x[1::2, ::3],
    "expanded": lambda x: x[:1].expand(5, -1),
    "element": lambda x: x[2, 3],
}


@pytest.mark.parametrize("source", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_any_bits_and_strides_are_stored_as_the_format_defines(dtype, source, put):
    for shape in [(7, 37), (1031, 521)]:
        values = torch.randint(-(2**31), 2**31, shape).int().view(torch.float32)
        values = torch.where(torch.rand(shape[0], 1) < 0.5, values, torch.randn(shape)).to(source)
        for name, view in VIEWS.items():
            tensor, expected = put(view(values), dtype), formats.encode(view(values), dtype)
            # A conversion may give any NaN; only a block's codes depend on which.
            decoded = formats.decode(expected, dtype, tensor.shape)
            torch.testing.assert_close(
                ttnn.to_torch(tensor), decoded, rtol=0, atol=0, equal_nan=True, msg=name
            )


def test_a_tensor_that_ends_with_its_last_page_is_not_read_beyond(put):
    memory = mmap.mmap(-1, mmap.PAGESIZE)
    values = torch.frombuffer(memory, dtype=torch.float32)[-37:].copy_(torch.arange(37))
    assert put(values, ttnn.bfloat16).to_list() == list(range(37))


@pytest.mark.parametrize("count", [10, 100_000, 1_000_000])
def test_neither_side_shares_memory_with_the_other(count, put):
    values = torch.ones(count)
    tensor = put(values)
    values.zero_()
    first = ttnn.to_torch(tensor).add_(1)
    assert ttnn.to_torch(tensor).eq(1).all()
    assert first.eq(2).all()
