import math

import pytest
import torch

import ttnn_ops

pytestmark = pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")


def upload(values, device, dtype=ttnn_ops.float32):
    return ttnn_ops.from_torch(torch.tensor(values), dtype, device=device)


def test_halves_round_to_even_before_the_zero_point_is_added_and_results_saturate(device):
    x = upload([0.25, 0.75, -9.0, 900.0, math.inf], device)
    found = ttnn_ops.quantize(x, 0.5, 1, dtype=ttnn_ops.uint8)
    assert ttnn_ops.to_torch(found).tolist() == [1, 3, 0, 255, 255]


@pytest.mark.parametrize(("axis", "levels"), [(0, [[2, 4], [13, 14]]), (-1, [[2, 12], [6, 14]])])
def test_scales_run_along_the_axis(device, axis, levels):
    values = [[1.0, 2.0], [3.0, 4.0]]
    scale, zero_point = upload([0.5, 1.0], device), upload([0, 10], device, ttnn_ops.int32)
    found = ttnn_ops.quantize(upload(values, device), scale, zero_point, axis=axis)
    assert ttnn_ops.to_torch(found).tolist() == levels
    restored = ttnn_ops.dequantize(found, scale, zero_point, axis=axis)
    assert ttnn_ops.to_torch(restored).tolist() == values


def test_requantize_keeps_large_integers(device):
    found = ttnn_ops.requantize(upload([2**30 + 1], device, ttnn_ops.int32), 0.1, 0, 0.1, 2)
    assert ttnn_ops.to_torch(found).tolist() == [2**30 + 3]
