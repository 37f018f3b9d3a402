import dataclasses

import pytest
import torch

import ttnn_ops as ttnn
from sweeps import testing
from ttnn_ops.core import program_cache
from ttnn_ops.device.cpu import backend
from ttnn_ops.device.cpu.panels import halves
from ttnn_ops.device.cpu.target import Target, host_target

DTYPES = [ttnn.float32, ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b]


class PortablePairs(Target):
    """The widest machine's tiles and its bfloat16 dot product, in instructions that all have."""

    def scale(self, x, exponent):
        return None

    def to_bfloat16(self, x, exact):
        return super().to_bfloat16(x, exact=True)

    def dot_pairs(self, total, a, b):
        for left, right in zip(halves(a), halves(b), strict=True):
            total = total.code.fma(left, right, total)
        return total


@pytest.fixture(params=["native", "pairs"])
def any_target(request, monkeypatch):
    if request.param == "pairs":
        fields = dataclasses.asdict(host_target()) | {"lanes": 16, "registers": 32}
        wide = PortablePairs(**fields | {"has_bfloat16": True})
        monkeypatch.setattr(backend, "host_target", lambda: wide)
    yield
    program_cache.forget()


@pytest.mark.usefixtures("any_target")
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_products_that_span_blocks_stretches_and_groups(dtype, put):
    with ttnn.enable_debug_decorator(summary=False) as report:
        for rows, depth, columns in [(2, 4133, 70), (199, 1061, 300), (7, 1, 33), (1, 15, 65)]:
            a = put(torch.randn(rows, depth), ttnn.bfloat16)
            ttnn.matmul(a, put(torch.randn(depth, columns), dtype))
        a = put(torch.randn(2, 9, 1027), ttnn.bfloat16)
        ttnn.matmul(a, put(torch.randn(2, 1027, 65), dtype))
    assert [record.passed for record in report.records] == [True] * 5


@pytest.mark.usefixtures("any_target")
def test_convolutions(device):
    for vector in testing.vectors("conv2d")[:6]:
        assert testing.assert_passes(vector, device).status == "passed"


@pytest.mark.parametrize("rows", [1, 8])
def test_special_values_in_a_block_format_reach_their_columns_only(rows, put):
    values = torch.randn(4, 48)
    values[1, 3], values[2, 20], values[3, 32:] = torch.nan, torch.inf, 2.0**-125
    weight = put(values, ttnn.bfloat8_b)
    found = ttnn.to_torch(put(torch.ones(rows, 4)) @ weight)
    torch.testing.assert_close(found, torch.ones(rows, 4) @ ttnn.to_torch(weight), equal_nan=True)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_packed_weight_takes_the_place_of_its_dense_form(dtype, transposed, put):
    values = torch.randn(387, 387)
    weight, x = put(values, dtype), put(torch.randn(5, 387))
    product = ttnn.to_torch(ttnn.matmul(x, weight, transpose_b=transposed))
    assert (weight.cell[0].block is None) == (not (transposed and dtype.is_block))
    assert torch.equal(ttnn.to_torch(weight), ttnn.to_torch(put(values, dtype)))
    assert torch.equal(ttnn.to_torch(ttnn.matmul(x, weight, transpose_b=transposed)), product)
    ttnn.multiply_(weight, 2)
    assert torch.equal(ttnn.to_torch(ttnn.matmul(x, weight, transpose_b=transposed)), 2 * product)
