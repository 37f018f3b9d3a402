"""Tensors of more than 2**31 elements, where a 32-bit index wraps. A test needs up to 9 GB."""

import numpy
import pytest
import torch

import ttnn_ops
from ttnn_ops.core.tensor import values_of

pytestmark = pytest.mark.large

WIDTH = 2**16
ROWS = 2**15 + 16


def numbered_rows(first, last):
    """Give each row one value. A prime period tells a row from the one 2**31 elements before it."""
    return (torch.arange(first, last) % 251).to(torch.uint8)


def upload_rows(first, last, device):
    rows = numbered_rows(first, last)[:, None].expand(-1, WIDTH)
    return ttnn_ops.from_torch(rows, device=device)


def assert_rows_hold(tensor, expected):
    # `to_torch` would make one more copy.
    values = values_of(tensor).numpy()
    assert values.shape == (ROWS, WIDTH) and values.size > 2**31
    assert numpy.array_equal(values.min(1), expected) and numpy.array_equal(values.max(1), expected)


def test_concat(device):
    parts = [upload_rows(0, ROWS - 8, device), upload_rows(ROWS - 8, ROWS, device)]
    assert_rows_hold(ttnn_ops.concat(parts, 0), numbered_rows(0, ROWS))


def test_pointwise(device):
    result = ttnn_ops.add(upload_rows(0, ROWS, device), 3)
    assert_rows_hold(result, numbered_rows(0, ROWS) + 3)


def test_fill(device):
    result = ttnn_ops.full([ROWS, WIDTH], 7, ttnn_ops.uint8, device=device)
    assert_rows_hold(result, torch.full([ROWS], 7))


def sparse_rows(device):
    """Return bfloat16 zeros but for a last row of ones. Untouched numpy zeros take no memory."""
    values = torch.from_numpy(numpy.zeros((2**23 + 16, 256), numpy.int16)).view(torch.bfloat16)
    values[-1] = 1
    return ttnn_ops.from_torch(values, device=device)


def test_reductions(device):
    tensor = sparse_rows(device)
    assert ttnn_ops.to_torch(ttnn_ops.sum(tensor)).item() == 256
    assert ttnn_ops.to_torch(ttnn_ops.sum(tensor, 0)).tolist() == [1] * 256
    sums = ttnn_ops.to_torch(ttnn_ops.sum(tensor, 1))
    assert sums[-1] == 256 and sums.count_nonzero() == 1


def test_rms_norm(device):
    values = values_of(ttnn_ops.rms_norm(sparse_rows(device)))
    assert values[-1].tolist() == [1] * 256
    assert not values[:-1].view(torch.int16).numpy().any()
