"""Meanings of binary ops, and faults that were reported against other libraries."""

import math

import torch

import ttnn_ops as ops


def values(tensor):
    return ops.to_torch(tensor).tolist()


def test_division_by_a_tensor_of_rank_zero(put):
    assert values(ops.div(put(torch.full((2, 2), 6.0)), put(2.0))) == [[3, 3], [3, 3]]
    assert values(ops.div(put(6.0), put(2.0))) == 3


def test_integers_never_pass_through_floats(put):
    assert values(ops.maximum(put([-2147483647], ops.int32), -214748360)) == [-214748360]
    large = put([2**24 + 1, 2**31 - 1], ops.int32)
    assert values(ops.eq(large, 2**24)) == [0, 0]
    assert values(ops.floor_div(large, -1)) == [-(2**24) - 1, 1 - 2**31]
    assert values(ops.pow(put([3], ops.int32), 19)) == [1162261467]


def test_remainder_keeps_a_negative_zero(put):
    (result,) = values(ops.remainder(put([-0.0]), 2.0))
    assert (result, math.copysign(1, result)) == (0, -1)


def test_remainders_are_exact_at_any_ratio(put):
    x = put([2.0**127, -(2.0**100)])
    assert values(ops.fmod(x, 3)) == [2, -1]
    assert values(ops.remainder(x, 3)) == [2, 2]


def test_integer_division(put):
    a, b = put([7, -7, 7], ops.int32), put([2, 2, 0], ops.int32)
    assert values(ops.div(a, b)) == [3.5, -3.5, math.inf]
    assert values(ops.div(a, b, rounding_mode="floor")) == [3, -4, 0]
    assert values(ops.div(a, b, rounding_mode="trunc")) == [3, -3, 0]


def test_a_comparison_rounds_its_number_to_the_tensors_dtype(put):
    for dtype in (ops.bfloat16, ops.float32):
        x = put([0.1], dtype)
        assert [values(op(x, 0.1)) for op in (ops.eq, ops.gt, ops.lt)] == [[1], [0], [0]]


def test_shifts_past_the_width(put):
    x = put([-8, 8], ops.int32)
    assert values(ops.bitwise_left_shift(x, 32)) == [0, 0]
    assert values(ops.bitwise_right_shift(x, 32)) == [-1, 0]
    assert values(ops.logical_right_shift(x, 28)) == [15, 0]


def test_prelu_has_a_slope_for_each_channel(put):
    result = ops.prelu(put(-torch.ones(1, 2, 2)), put([2.0, 3.0]))
    assert values(result) == [[[-2, -2], [-3, -3]]]
