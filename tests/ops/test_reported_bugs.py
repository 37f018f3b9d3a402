"""Faults reported against other op libraries, for the ops that have no test file of their own."""

import pytest
import torch

import ttnn_ops as ops


@pytest.fixture
def tile(put):
    return lambda values: put(values, ops.bfloat16, layout=ops.TILE_LAYOUT)


def test_padding_never_leaks(tile):
    assert ops.sum(ops.exp(tile(torch.zeros(1, 10))), dim=1, keepdim=True).to_list() == [[10]]
    assert (ops.to_torch(ops.softmax(tile(torch.zeros(1, 10)))) == 0.1).all()
    assert (ops.to_torch(tile(torch.ones(64, 16)) @ tile(torch.ones(16, 32))) == 16).all()


def test_unaligned_concat(tile):
    parts = [
        tile(torch.full((1, 1, 32, width), value)) for width, value in ((4, 1), (80, 2), (1, 3))
    ]
    assert ops.concat(parts, dim=3).to_list() == [[[[1] * 4 + [2] * 80 + [3]] * 32]]


@pytest.mark.parametrize(
    ("shapes", "dim"),
    [
        ([(1, 1, 768), (1, 576, 768)], 1),
        ([(1, 32, 12, 50)] * 2, -1),
        ([(1, 1, 1, 32, 56, 56, 1)] * 3, -1),
        ([(3, 2), (3, 3), (3, 2)], -1),
    ],
)
def test_concat_is_bit_exact(shapes, dim, tile):
    values = [torch.randn(shape).bfloat16() for shape in shapes]
    assert torch.equal(
        ops.to_torch(ops.concat(list(map(tile, values)), dim)), torch.cat(values, dim)
    )


def test_broadcasts(tile):
    numbers = torch.arange(64)
    assert (
        ops.to_torch(tile(numbers.view(64, 1)) + tile(numbers.view(1, 64)))
        == numbers[:, None] + numbers
    ).all()
    channels = torch.arange(12).view(12, 1, 1)
    assert (ops.to_torch(tile(torch.ones(4, 12, 64, 64)) * tile(channels)) == channels).all()


def test_empty_tensors(put):
    assert ops.to_layout(put(torch.empty(0)), ops.TILE_LAYOUT).shape == [0]
    assert [ops.sum(put(torch.empty(shape))).to_list() for shape in ((0,), (1, 0))] == [0, 0]


def test_float32_keeps_its_precision(put):
    assert (
        ops.permute(put(torch.full((2, 3), 1 + 2**-20)), (1, 0)).to_list() == [[1 + 2**-20] * 2] * 3
    )
    values = torch.randn(1, 1000)
    assert torch.equal(
        ops.to_torch(ops.to_layout(put(values, layout=ops.TILE_LAYOUT), ops.ROW_MAJOR_LAYOUT)),
        values,
    )


def test_softmax_of_a_long_row_and_of_a_masked_one(tile):
    assert ops.softmax(tile(torch.zeros(1, 512))).to_list() == [[1 / 512] * 512]
    assert ops.to_torch(ops.softmax(tile(torch.full((1, 1, 1, 64), -torch.inf)))).isnan().all()


def test_a_second_shape_does_not_get_the_first_ones_program(tile):
    assert [ops.mean(tile(torch.ones(1, width)), dim=-1).item() for width in (10, 20)] == [1, 1]
    for height in (64, 128):
        x = tile(torch.ones(1, 1, height, 128))
        assert ops.to_torch(x + x).float().sum() == 2 * height * 128


def test_an_unaligned_offset(put):
    assert put([[1.0, 2.0, 3.0]])[0:1, 1:2].to_list() == [[2]]


def test_layer_norm_at_a_large_mean_and_on_a_constant_row(put):
    assert ops.layer_norm(put([[1e6 - 0.125, 1e6 + 0.125] * 50])).to_list() == [[-1, 1] * 50]
    assert ops.layer_norm(put([[0.7] * 100])).to_list() == [[0] * 100]
