"""What attention, its caches and its heads mean, in values that do not come from the fallbacks."""

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention as torch_attention

import ttnn_ops
from ttnn_ops import experimental, transformer

attend = transformer.scaled_dot_product_attention


@pytest.fixture
def put(device):
    def upload(values, dtype=None, **placement):
        layout = ttnn_ops.TILE_LAYOUT
        return ttnn_ops.from_torch(values, dtype, layout=layout, device=device, **placement)

    return upload


def flat(tensor):
    return ttnn_ops.to_torch(tensor).flatten().tolist()


def column(*values):
    return torch.tensor(values, dtype=torch.float32).view(1, 1, -1, 1)


def test_tile_padding_takes_no_share_of_the_softmax(put):
    zeros, ones = (put(torch.full((1, 1, 16, 32), x), ttnn_ops.bfloat16) for x in (0.0, 1.0))
    mask = put(torch.full((1, 1, 16, 16), -torch.inf).triu(1), ttnn_ops.bfloat16)
    assert set(flat(attend(zeros, zeros, ones, attn_mask=mask, is_causal=False))) == {1.0}


def test_a_fully_masked_row_is_zero(put):
    zeros = put(column(0, 0))
    mask = put(torch.tensor([[True, True], [False, False]]), ttnn_ops.DataType.BOOL)
    assert flat(attend(zeros, zeros, put(column(2, 4)), attn_mask=mask, is_causal=False)) == [3, 0]


def test_a_hidden_nan_has_no_effect(put):
    keys, values = put(column(0, 0, torch.nan)), put(column(2, 4, torch.nan))
    assert flat(attend(put(column(0, 0, 0)), keys, values))[:2] == [2, 3]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sliding_window_size": 2}, [0, 3, 9, 15]),
        ({"sliding_window_size": 2, "is_causal": False}, [3, 6, 12, 15]),
    ],
)
def test_sliding_windows(put, options, expected):
    zeros = put(column(0, 0, 0, 0))
    assert flat(attend(zeros, zeros, put(column(0, 6, 12, 18)), **options)) == pytest.approx(
        expected
    )


def test_a_sink_is_scaled_and_has_no_value(put):
    zero, sink = put(column(0)), put(column(9).log())
    assert flat(
        attend(zero, zero, put(column(8)), attention_sink=sink, scale=0.5)
    ) == pytest.approx([2])


@pytest.mark.parametrize("is_causal", [True, False])
def test_grouped_queries_agree_with_torch(put, is_causal):
    q, k, v = (torch.randn(2, heads, 70, 24) for heads in (6, 2, 2))
    result = ttnn_ops.to_torch(attend(put(q), put(k), put(v), is_causal=is_causal))
    torch.testing.assert_close(
        result, torch_attention(q, k, v, is_causal=is_causal, enable_gqa=True)
    )


def test_paged_prefill_and_decode_agree_with_torch(put):
    q, k, v = (torch.randn(1, heads, 11, 8) for heads in (4, 2, 2))
    expected = torch_attention(q, k, v, is_causal=True, enable_gqa=True)
    # The last entry is never needed, and pages that were never written hold NaN.
    table = put(torch.tensor([[3, 0, 2, -1]]), ttnn_ops.int32)
    position = put(torch.tensor([10]), ttnn_ops.int32)
    caches = [put(torch.full((4, 2, 4, 8), torch.nan)) for _ in range(2)]
    for cache, rows in zip(caches, (k, v), strict=True):
        experimental.paged_fill_cache(cache, put(rows[:, :, :10]), table)
        token = put(rows[None, :, :, 10])
        experimental.paged_update_cache(cache, token, update_idxs_tensor=position, page_table=table)
    chunk = transformer.chunked_scaled_dot_product_attention(put(q[:, :, 6:10]), *caches, table, 6)
    last = transformer.paged_scaled_dot_product_attention_decode(
        put(q[None, :, :, 10]), *caches, table, cur_pos_tensor=position
    )
    torch.testing.assert_close(ttnn_ops.to_torch(chunk), expected[:, :, 6:10])
    torch.testing.assert_close(ttnn_ops.to_torch(last)[0], expected[:, :, 10])


def test_a_refused_write_leaves_the_cache_unchanged(put):
    cache = put(torch.zeros(2, 1, 2, 1))
    with pytest.raises(ttnn_ops.OutOfRangeError, match="position 2 is out of range"):
        experimental.paged_update_cache(cache, put(torch.ones(1, 2, 1, 1)), update_idxs=[0, 2])
    assert flat(cache) == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("memory_config", "expected"),
    [
        (ttnn_ops.DRAM_MEMORY_CONFIG, [[0, 1], [2, 3], [4, 5]]),
        (ttnn_ops.L1_BLOCK_SHARDED_MEMORY_CONFIG, [[0, 3], [1, 4], [2, 5]]),
    ],
)
def test_a_sharded_projection_interleaves_its_heads(put, memory_config, expected):
    fused = put(torch.arange(6.0).view(1, 1, 6), memory_config=memory_config)
    parts = transformer.split_query_key_value_and_split_heads(fused, num_heads=2)
    assert [flat(part) for part in parts] == expected


@pytest.mark.parametrize("options", [{}, {"sliding_window_size": 70}, {"is_causal": False}])
def test_attention_over_many_groups_of_rows(options, put):
    query, key, value = (put(torch.randn(1, heads, 203, 40)) for heads in (4, 2, 2))
    with ttnn_ops.enable_debug_decorator(summary=False) as report:
        ttnn_ops.transformer.scaled_dot_product_attention(query, key, value, **options)
    assert [record.passed for record in report.records] == [True]
