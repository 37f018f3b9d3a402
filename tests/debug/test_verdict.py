import math

import numpy
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import ttnn_ops as ops
from ttnn_ops import compare
from ttnn_ops.debug.chunks import CHUNK_ELEMENTS

gelu = torch.nn.functional.gelu


def stepped(values, steps):
    bits = torch.int16 if values.dtype == torch.bfloat16 else torch.int32
    return (values.view(bits) + steps).to(bits).view(values.dtype)


def test_results_that_pass_on_pcc_alone_fail():
    x = torch.linspace(-10, 10, 8192 * 8).view(8192, 8)
    one_row, one_nan = gelu(x), gelu(x)
    one_row[5000], one_nan[3, 3] = 0, torch.nan
    for wrong in (2 * gelu(x) + 5, x.relu(), one_row, one_nan):
        verdict = compare(gelu(x), wrong)
        assert not verdict.passed and verdict.pcc > 0.999


def test_correct_rounding_passes_despite_a_low_pcc():
    exact = torch.linspace(-0.09, 0.09, 10_000, dtype=torch.float64).cos()
    verdict = compare(exact, exact.bfloat16(), pcc=1.0)
    assert verdict.passed


def test_errors_inside_the_budget_still_fail_where_they_drown_the_signal():
    expected = stepped(torch.ones(4096, dtype=torch.bfloat16), torch.randint(0, 2, (4096,)))
    verdict = compare(expected, stepped(expected, torch.randint(0, 2, (4096,)) * 2 - 1), op="sum")
    assert not verdict.passed and "PCC is below" in verdict.reason


@pytest.mark.parametrize(
    ("dtype", "op", "allowed"),
    [
        (torch.bfloat16, None, 1),
        (torch.float32, None, 4),
        (torch.float32, ops.silu, 8),
        (torch.bfloat16, "matmul", 2),
        (torch.float32, "concat", 0),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_budget_ends_where_the_table_says(dtype, op, allowed, sign):
    expected = (torch.rand(1000) * 3 + 1).to(dtype)
    expected[7] = 2.0
    for steps, passed in ((allowed, True), (allowed + 1, False)):
        actual = expected.clone()
        actual[7] = stepped(expected[7:8], sign * steps)
        assert compare(expected, actual, op=op).passed is passed


@pytest.mark.parametrize("dtype", [torch.int32, torch.uint32, torch.int64, torch.uint8, torch.bool])
def test_integers_are_exact(dtype):
    expected = torch.tensor([2**60, 1, 0]).to(dtype)
    assert compare(expected, expected.clone()).passed
    assert compare(expected, torch.tensor([2**60 + 1, 1, 0]).to(dtype)).passed is (
        dtype == torch.bool
    )


@pytest.mark.parametrize("other", [math.nan, math.inf, -math.inf, 0.0, torch.finfo().max])
@pytest.mark.parametrize("special", [math.nan, math.inf, -math.inf])
def test_nan_and_each_infinity_must_be_in_place(special, other):
    first, second = torch.tensor([1.0, 2.0, special]), torch.tensor([1.0, 2.0, other])
    assert (
        compare(first, second).passed
        is compare(second, first).passed
        is (str(special) == str(other))
    )


def test_the_floor_follows_the_datas_scale():
    tiny = torch.randn(1000) * 1e-20
    assert not compare(tiny, torch.zeros(1000), op=ops.matmul)
    assert compare(tiny, tiny + 1e-26, op=ops.matmul) and not compare(tiny, tiny + 1e-26)


def test_shape_and_dtype_must_match():
    x = torch.randn(4, 4)
    assert "shape is (16,); expected (4, 4)" in compare(x, x.flatten()).reason
    assert "dtype is torch.bfloat16" in compare(x, x.bfloat16()).reason


def test_a_block_format_may_be_one_step_off(put):
    expected = torch.tensor([[64.0, *range(15)]])
    assert compare(expected, put(expected + 1, ops.bfloat8_b))
    assert not compare(expected, put(expected + 2, ops.bfloat8_b))
    assert not compare(expected, put(expected + 1, ops.bfloat8_b), op=ops.concat)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,), (5,)])
def test_constant_and_empty_tensors_pass_against_themselves(shape, put):
    verdict = compare(torch.full(shape, 0.7), put(torch.full(shape, 0.7)))
    assert verdict.passed and verdict.pcc == 1


def test_the_worst_element_is_found_in_any_chunk_of_a_strided_tensor():
    expected = torch.randn(300, 3, CHUNK_ELEMENTS // 200).permute(1, 2, 0)
    actual = expected.clone()
    actual[2, 400, 7] += 1
    actual[0, 0, 0] += 0.5
    verdict = compare(expected, actual.requires_grad_())
    assert (verdict.wrong, verdict.worst.at) == (2, (2, 400, 7))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    count=st.sampled_from([10, 1000, 2 * CHUNK_ELEMENTS + 5]),
    scale=st.sampled_from([1e-30, 1.0, 1e30]),
    mean=st.sampled_from([0.0, 1e3]),
    noise=st.sampled_from([1e-3, 0.1, 10.0]),
)
def test_pcc_is_pearsons(count, scale, mean, noise):
    expected = (torch.randn(count).sort().values + mean) * scale
    actual = expected + (torch.randn(count) + 3) * noise * scale
    wanted = numpy.corrcoef(expected.double().numpy(), actual.double().numpy())[0, 1]
    assert compare(expected, actual).pcc == pytest.approx(wanted, abs=2e-6)


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="compare: actual is a list"):
        compare(torch.ones(1), [1])
    with pytest.raises(ValueError, match="compare: op is 'nope'"):
        compare(torch.ones(1), torch.ones(1), op="nope")
    with pytest.raises(ValueError, match="compare: pcc is 99"):
        compare(torch.ones(1), torch.ones(1), pcc=99)


def test_another_nan_is_not_taken_for_truncation():
    exact = torch.tensor([math.nan, 1.0, 2.0], dtype=torch.float64).repeat(100)
    for pattern in (0x7FC0, -1):
        actual = exact.bfloat16()
        actual.view(torch.int16)[::3] = pattern
        assert compare(exact, actual).passed
