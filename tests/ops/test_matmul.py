"""What matrix products mean, apart from their fallbacks."""

import math

import torch

import ttnn_ops as ttnn


def test_tile_padding_does_not_reach_a_product(device):
    """https://github.com/tenstorrent/tt-metal/issues/39270"""
    a, b = (
        ttnn.from_torch(
            torch.ones(shape), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device, pad_value=-42
        )
        for shape in ((64, 16), (16, 32))
    )
    assert ttnn.matmul(a, b).to_list() == [[16] * 32] * 64


def test_addmm_scales_each_term_by_its_own_factor(device):
    c, a, b = (
        ttnn.from_torch(torch.tensor(values), device=device)
        for values in ([100.0, 200.0], [[1.0, 2.0]], [[1.0, 2.0], [3.0, 4.0]])
    )
    assert ttnn.addmm(c, a, b, alpha=2, beta=0.5).to_list() == [[64, 120]]
    assert ttnn.addmm(c, a, b, alpha=0).to_list() == [[100, 200]]


def test_addmm_ignores_its_input_when_beta_is_zero(device):
    c = ttnn.from_torch(torch.full((5, 5), math.nan), device=device)
    a = ttnn.from_torch(torch.tensor([[3.0]]), device=device)
    assert ttnn.addmm(c, a, a, beta=0).to_list() == [[9]]


def test_a_bias_padded_to_a_tile_gives_its_first_row(device):
    a, b = (ttnn.from_torch(torch.ones(shape), device=device) for shape in ((3, 1), (1, 2)))
    bias = ttnn.from_torch(torch.arange(64.0).reshape(32, 2), device=device)
    assert ttnn.linear(a, b, bias=bias).to_list() == [[1, 2]] * 3
