"""Reported bugs in data movement, and the meanings that a fallback cannot prove."""

import math

import pytest
import torch

import ttnn_ops as ops


@pytest.fixture
def put(device):
    def upload(values, dtype=None, layout=ops.TILE_LAYOUT):
        return ops.from_torch(torch.as_tensor(values), dtype, layout=layout, device=device)

    return upload


def listed(tensor):
    return ops.to_torch(tensor).tolist()


def test_untilize_keeps_every_bit_of_float32(put):
    values = torch.randn(1, 1000)
    assert torch.equal(ops.to_torch(ops.untilize(put(values))), values)


def test_strided_slice(put):
    assert listed(put(torch.arange(16.0).reshape(4, 4))[::2, ::2]) == [[0, 2], [8, 10]]


def test_tile_padding_never_reaches_a_result(put):
    x = ops.fill_implicit_tile_padding(put(torch.ones(1, 10)), 100)
    assert listed(ops.sum(x, 1, keepdim=True)) == [[10]]
    assert listed(ops.pad(x, [(0, 2)], 7)) == [[1] * 10 + [7, 7]]


def test_freeing_a_view_leaves_its_source(put):
    x = put([1.0, 2.0])
    ops.deallocate(ops.reshape(x, x.shape))
    ops.deallocate(ops.squeeze(x))
    assert listed(x) == [1, 2]


@pytest.mark.parametrize(
    ("derive", "expected"),
    [
        (lambda x: ops.view(x, (2, 1)), [6, 7]),
        (lambda x: ops.unsqueeze(x, 0), [6, 7]),
        (lambda x: ops.expand(x, (2, 2)), [1, 2]),
        (lambda x: ops.expand(x, (2,)), [1, 2]),
        (ops.clone, [1, 2]),
    ],
)
def test_a_write_reaches_the_source_of_a_view_only(put, derive, expected):
    x = put([1.0, 2.0])
    ops.add_(derive(x), 5)
    assert listed(x) == expected


def test_copy_leaves_two_separate_tensors(put):
    source, target = put([1.0, 2.0]), put([0.0, 0.0], ops.bfloat16)
    assert ops.copy(source, target) is target
    ops.add_(source, 5)
    assert (listed(target), target.dtype) == ([1, 2], ops.bfloat16)


def test_reshape_crops_to_the_logical_shape(put):
    x = put(torch.arange(64.0).reshape(32, 2))
    assert listed(ops.reshape(x, (1, 2, 2), (1, 32, 2))) == [[[0, 1], [2, 3]]]
    assert listed(ops.reshape(put([[1.0, 2.0]]), (2, 3), (32, 32))) == [[1, 2, 0], [0, 0, 0]]


def test_slice_reads_tensor_bounds_on_every_call(put):
    x, end = put(torch.arange(5.0)), put([4])
    assert listed(ops.slice(x, ops.from_torch(torch.tensor([1])), end)) == [1, 2, 3]
    assert listed(ops.slice(x, starts=put([2]), ends=end)) == [2, 3]
    assert listed(ops.slice(x, starts=put([3]), ends=end)) == [3]


def test_pad_to_a_shape(put):
    x, expected = put([[1.0, 2.0]]), [[9, 9, 9, 9], [9, 1, 2, 9]]
    assert listed(ops.pad(x, (2, 4), (1, 1), 9)) == expected
    by_name = ops.pad(x, output_padded_shape=(2, 4), input_tensor_start=(1, 1), value=9)
    assert listed(by_name) == expected


def test_a_new_pad_value_needs_no_new_plan(put, device):
    x = put([1.0])
    assert listed(ops.pad(x, [(0, 1)], 2)) == [1, 2]
    entries = device.num_program_cache_entries()
    assert listed(ops.pad(x, [(0, 1)], 3)) == [1, 3]
    assert device.num_program_cache_entries() == entries


def test_fold_orders_channels_by_row_then_column(put):
    image = torch.arange(8.0).reshape(1, 2, 2, 2)
    assert listed(ops.fold(put(image), 2, 2)) == [[[[0, 1, 2, 3, 4, 5, 6, 7]]]]
    assert listed(ops.fold(put(image), 2, 2, True)) == [[[[0, 4, 1, 5, 2, 6, 3, 7]]]]


def test_sharding_from_a_grid(put):
    scheme, order = ops.TensorMemoryLayout.HEIGHT_SHARDED, ops.ShardOrientation.COL_MAJOR
    x = put(torch.ones(192, 32))
    y = ops.interleaved_to_sharded(x, ops.CoreCoord(3, 2), (32, 32), scheme, order, ops.bfloat16)
    config = y.memory_config()
    assert (y.dtype, config.buffer_type) == (ops.bfloat16, ops.BufferType.L1)
    assert (config.shard_spec.num_cores(), config.shard_spec.orientation) == (6, order)
    assert ops.sharded_to_interleaved(y).memory_config() == ops.DRAM_MEMORY_CONFIG


def test_the_last_write_to_a_position_stays(put):
    result = ops.scatter(put([0.0, 0.0]), 0, put([1, 1, 1]), put([5.0, 6.0, 7.0]))
    assert listed(result) == [0, 7]


def test_scatter_add_rounds_once(put):
    start, ones = put([256.0], ops.bfloat16), put([1.0] * 8, ops.bfloat16)
    assert listed(ops.scatter_add(start, 0, put([0] * 8), ones)) == [264]


def test_a_bad_index_is_named_and_leaves_the_output_alone(put):
    out = put(torch.ones(40))
    with pytest.raises(IndexError, match="gather: index holds index 3, which is out of range"):
        ops.gather(put([5.0, 6.0, 7.0]), 0, put([0] * 38 + [3, 9]), out=out)
    assert listed(out) == [1] * 40


def test_embedding_truncates_float_indices(put):
    assert listed(ops.embedding(put([1.75, 0.5]), put([[10.0], [11.0]]))) == [[11], [10]]


def test_sort_puts_nan_last_and_ties_the_zeros(put):
    x = put([0.0, -math.nan, -0.0, math.inf, -1.0])
    assert listed(ops.sort(x, stable=True)[1]) == [4, 0, 2, 3, 1]
    assert listed(ops.sort(x, descending=True, stable=True)[1]) == [1, 3, 0, 2, 4]


def test_sort_fills_out(put):
    out = put([0.0, 0.0]), put([0, 0], ops.int32)
    values, indices = ops.sort(put([2.0, 1.0]), out=out)
    assert values is out[0] and indices is out[1]
    assert (listed(values), listed(indices)) == ([1, 2], [1, 0])


@pytest.mark.parametrize(
    ("values", "indices", "stable", "fault"),
    [
        ([1.0, 1.0, 2.0], [2, 1, 0], False, None),
        ([1.0, 1.0, 2.0], [2, 1, 0], True, "equal values have changed their order"),
        ([1.0, 1.0, 2.0], [1, 1, 0], False, "the indices do not name each element once"),
        ([1.0, 1.0, 2.0], [0, 1, 2], False, "the indices do not name the values"),
        ([2.0, 1.0, 1.0], [0, 1, 2], False, "the values are not the input's in sorted order"),
    ],
)
def test_the_check_of_sort_allows_only_other_ties(values, indices, stable, fault):
    results, unsorted = [torch.tensor(values), torch.tensor(indices)], torch.tensor([2.0, 1.0, 1.0])
    assert ops.sort.reference.verify(results, unsorted, stable=stable) == fault
