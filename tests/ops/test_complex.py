import math

import pytest
import torch

import ttnn_ops

pytestmark = pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")


def upload(numbers, device):
    values = torch.tensor(numbers, dtype=torch.complex64)
    parts = (ttnn_ops.from_torch(part, device=device) for part in (values.real, values.imag))
    return ttnn_ops.complex_tensor(*parts)


def test_angle_covers_every_quadrant(device):
    found = ttnn_ops.angle(input_tensor=upload([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, -1, 0], device))
    assert (ttnn_ops.to_torch(found) * 4 / math.pi).tolist() == pytest.approx([1, 3, -3, -1, 4, 0])


def test_zero_is_both_real_and_imaginary(device):
    z = upload([0, 2, 2j, 1 + 1j], device)
    assert ttnn_ops.to_torch(ttnn_ops.is_real(z)).tolist() == [1, 1, 0, 0]
    assert ttnn_ops.to_torch(ttnn_ops.is_imag(z)).tolist() == [1, 0, 1, 0]


def test_deallocate_frees_both_parts(device):
    z = upload([1j], device)
    z.deallocate()
    assert not z.real.is_allocated() and not z.imag.is_allocated()
