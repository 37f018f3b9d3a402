"""Softmax and norms, against values that are written out or torch's own layers."""

import pytest
import torch
from torch.nn import functional

import ttnn_ops as ops
from ttnn_ops import normalization


def test_batch_norm_at_a_large_mean(put):
    images = torch.tensor([4.875, 5.125]).repeat(2, 1, 32, 16)
    for dtype, size in ((ops.bfloat16, 1), (ops.float32, 0.99968)):
        result = ops.to_torch(ops.batch_norm(put(images, dtype), training=True))
        assert result.flatten().tolist() == pytest.approx([-size, size] * 1024, abs=1e-5)


@pytest.mark.parametrize("training", [False, True])
def test_batch_norm_and_its_statistics_agree_with_torch(put, training):
    images = torch.randn(3, 4, 2, 5)
    theirs = {name: torch.rand(4) for name in ("running_mean", "running_var", "weight", "bias")}
    ours = {name: put(each.view(1, 4, 1, 1)) for name, each in theirs.items()}
    output = put(torch.zeros_like(images))
    ops.batch_norm(put(images), training=training, momentum=0.3, output=output, **ours)
    expected = functional.batch_norm(images, training=training, momentum=0.3, **theirs)
    torch.testing.assert_close(ops.to_torch(output), expected)
    for name, each in theirs.items():
        torch.testing.assert_close(ops.to_torch(ours[name]).flatten(), each)


@pytest.mark.parametrize("cores", [1, 2, 4, 8])
def test_group_norm_reads_weights_that_are_padded_for_each_core(put, cores):
    images, weight = torch.randn(2, 320, 3, 2), torch.randn(320)
    padded = put(normalization.create_group_norm_weight_bias_rm(weight, 320, cores))
    result = ops.group_norm(
        put(images.permute(0, 2, 3, 1)),
        num_groups=32,
        weight=padded,
        bias=padded,
        input_mask=normalization.create_group_norm_input_mask(320, 32, cores),
        core_grid=ops.CoreGrid(x=1, y=cores),
    )
    expected = functional.group_norm(images, 32, weight, weight, eps=1e-12)
    torch.testing.assert_close(ops.to_torch(result).permute(0, 3, 1, 2), expected)


@pytest.mark.parametrize("inplace", [False, True])
def test_group_norm_can_replace_a_sharded_input(put, device, inplace):
    config, grid = normalization.determine_expected_group_norm_sharded_config_and_grid_size(
        device=device, num_channels=64, num_groups=2, input_nhw=128, is_height_sharded=False
    )
    assert (grid.x, grid.y, tuple(config.shard_spec.shape)) == (4, 2, (32, 32))
    images = put(torch.ones(1, 1, 128, 64), memory_config=config)
    assert ops.sum(ops.group_norm(images, num_groups=2, inplace=inplace)).item() == 0
    assert ops.mean(images).item() == (0 if inplace else 1)


def test_the_masks_mark_each_group_within_its_tiles():
    mask = ops.to_torch(normalization.create_group_norm_input_mask(120, 6, 2))
    assert mask.shape == (1, 6, 32, 64)
    marked = [row.nonzero().flatten().tolist() for row in mask[0, :, 0]]
    assert marked == [[*range(start, start + 20)] for start in (0, 20, 8) * 2]
    negative = normalization.create_group_norm_input_negative_mask(120, 6, 2)
    assert torch.equal(ops.to_torch(negative), 1 - mask)


def test_parameters_for_a_group_norm_in_dram(device):
    weight, grid = torch.arange(96.0), ops.CoreGrid(x=8, y=2)
    assert normalization.dram_group_norm_virtual_columns(grid, 96, 6) == 3
    (uploaded,), mask = normalization.dram_group_norm_params_from_torch([weight], 96, 6, device)
    assert ops.to_torch(uploaded).tolist() == weight.view(1, 1, 3, 32).tolist()
    assert mask.shape == (1, 6, 32, 32)
    reciprocals = normalization.create_group_norm_reciprocals(1, 96, 4, 8, 6, grid)
    assert reciprocals.tolist() == [pytest.approx([1, 1 / 2, 1 / 3, 1 / 4])] * 16


def test_rms_norm_keeps_the_mean_and_survives_huge_rows(put):
    rows = put(torch.tensor([[3.0, 3.0], [1e30, -1e30], [0, 0]]))
    assert ops.rms_norm(rows).to_list() == [[1, 1], [1, -1], [0, 0]]


def test_a_causal_mask_repeats_over_stacked_heads(put):
    mask = put(torch.tensor([[0, -torch.inf], [0, 0]]))
    result = ops.scale_mask_softmax(put(torch.zeros(4, 2)), 1.0, mask, is_causal_mask=True)
    assert result.to_list() == [[1, 0], [0.5, 0.5]] * 2


def test_a_padded_or_folded_mask_is_one_row(put):
    row = torch.tensor([0.0] * 4 + [-torch.inf] * 60)
    for mask in (row.view(1, 1, 2, 32), functional.pad(row.view(1, 1, 1, 64), (0, 0, 0, 31))):
        result = ops.scale_mask_softmax(put(torch.ones(1, 1, 3, 64)), 2.0, put(mask))
        assert result.to_list() == [[[[0.25] * 4 + [0] * 60] * 3]]
