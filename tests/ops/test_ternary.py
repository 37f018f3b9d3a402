"""Meanings of ternary ops, and faults that were reported against other libraries."""

import math

import torch

import ttnn_ops as ops


def test_the_branch_that_is_not_taken_never_leaks(put):
    ones = torch.ones(8, 4, 768)
    result = ops.where(put(torch.ones(8, 4, 1)), put(ones), put([[[math.nan]]]))
    assert torch.equal(ops.to_torch(result), ones)


def test_a_float_predicate_leaves_integers_exact(put):
    result = ops.where(put([0.5, 0.0]), put([2**24 + 1, 0], ops.int32), 2**31 - 1)
    assert ops.to_torch(result).tolist() == [2**24 + 1, 2**31 - 1]


def test_a_narrow_mask_does_not_wrap_its_numbers(put):
    result = ops.where(put([True, False]), 0, -10000)
    assert ops.to_torch(result).tolist() == [0, -10000]


def test_mac_rounds_once(put):
    x = put([1 + 2.0**-20])
    assert ops.to_torch(ops.mac(x, x, -1 - 2.0**-19)).item() == 2.0**-40
