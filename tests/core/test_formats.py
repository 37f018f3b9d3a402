from pathlib import Path

import numpy
import pytest
import torch

import ttnn_ops as ops

CASES = Path(__file__).parents[3] / "shared" / "ttnn" / "number_formats.npz"


@pytest.mark.skipif(
    not CASES.exists(), reason="TTNN's recorded conversions are not beside the checkout"
)
@pytest.mark.parametrize("name", ["bfloat16", "bfloat8_b", "bfloat4_b"])
def test_every_case_recorded_from_ttnn_is_bit_exact(name, device):
    recorded, dtype = numpy.load(CASES), getattr(ops, name)
    cases = [key.removesuffix(".input") for key in recorded if key.endswith(".input")]
    assert len(cases) > 20
    for case in cases:
        values, expected = torch.from_numpy(recorded[f"{case}.input"]), recorded[f"{case}.{name}"]
        by_kernel = ops.typecast(ops.from_torch(values, device=device), dtype)
        routes = {
            "host": ops.from_torch(values, dtype),
            "device": ops.from_torch(values, dtype, device=device),
            "packing kernel": by_kernel,
            "unpacking kernel": ops.typecast(by_kernel, ops.float32),
        }
        for route, tensor in routes.items():
            found = ops.to_torch(tensor).float().numpy()
            assert numpy.array_equal(found.view("u4"), expected.view("u4")), (case, route)


@pytest.mark.parametrize(("dtype", "size"), [(ops.bfloat8_b, 1088), (ops.bfloat4_b, 576)])
def test_a_tile_is_stored_packed(dtype, size, put):
    assert put(torch.randn(32, 32), dtype).spec.nbytes == size


def test_a_block_shares_its_exponent_rounds_to_even_and_saturates(put):
    values = [64.0, 0.5, 1.5, 2.5, -0.4, 127.9, *[0.0] * 10, 0.3]
    found = ops.to_torch(put(values, ops.bfloat8_b))
    assert found[:6].tolist() == [64, 0, 2, 2, 0, 127] and found[16] == 77 / 256
    assert not found[4].signbit()


def test_conversions_to_integers(put):
    floats = put([-1.9, 2.9, 1e20, -1e20, torch.nan])
    assert ops.typecast(floats, ops.int32).to_list() == [-1, 2, 2**31 - 1, -(2**31), 0]
    assert ops.typecast(floats, ops.uint8).to_list() == [0, 2, 255, 0, 0]
    integers = put([-1, 70_000], ops.int32)
    assert ops.typecast(integers, ops.uint16).to_list() == [0, 65535]
    assert ops.typecast(integers, ops.uint32).to_list() == [2**32 - 1, 70_000]
