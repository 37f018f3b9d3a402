"""Meanings of unary ops, with the right values written out."""

import math

import pytest
import torch

import ttnn_ops as ops
from ttnn_ops import UnaryOpType, UnaryWithParam
from ttnn_ops.registry.pairs import ComplexTensor


def values(tensor):
    return ops.to_torch(tensor).tolist()


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_huge_angles_and_those_next_to_a_right_angle(name, put):
    angles = torch.tensor([1e10, -3e38, 16367173 * 2.0**72, math.pi, 252.8982086181640625])
    expected = [getattr(math, name)(angle) for angle in angles.tolist()]
    assert values(getattr(ops, name)(put(angles))) == pytest.approx(expected, rel=3e-7, abs=0)


def test_powers_and_logarithms_of_round_numbers_are_exact(put):
    assert values(ops.exp2(put([-126.0, 10.0, 127.0]))) == [2.0**-126, 1024, 2.0**127]
    assert values(ops.log2(put([2.0**-149, 8.0]))) == [-149, 3]
    assert values(ops.log10(put([10.0**n for n in range(11)]))) == list(range(11))


def test_activations_give_their_limits_at_infinity(put):
    x = put([-math.inf, math.inf])
    for op in (ops.mish, ops.hardswish, ops.hardmish, ops.softplus, ops.swish):
        assert values(op(x)) == [0, math.inf], op
    assert values(ops.softsign(x)) == [-1, 1]


def test_parameters_that_change_values_are_honoured(put):
    x = put([-100.0, 3.0])
    assert values(ops.selu(x, scale=2, alpha=3)) == [-6, 6]
    assert values(ops.hardtanh(x, min_val=-5, max_val=2)) == [-5, 2]
    assert values(ops.round(put([125.0, 135.0]), decimals=-1)) == [120, 140]


def test_a_chain_resolves_types_that_name_binary_ops(put):
    chain = [
        UnaryWithParam(UnaryOpType.RSUB, 10),
        UnaryWithParam((UnaryOpType.POWER, 2)),
        UnaryOpType.RECIP,
    ]
    assert values(ops.unary_chain(put([8.0, 6.0]), chain)) == [0.25, 0.0625]


def test_variance_is_of_the_population_and_stable_at_a_large_mean(put):
    x = put([[1e7 - 1, 1e7 + 1], [1e7 + 1, 1e7 - 1]])
    assert values(ops.var_hw(x)) == [[1]]
    assert values(ops.normalize_hw(x)) == [[-1, 1], [1, -1]]


def test_complex_size_and_reciprocal(put):
    z = ComplexTensor(put([3.0, 0.0]), put([4.0, 2.0]))
    assert values(ops.abs(z)) == [5, 2]
    inverse = ops.reciprocal(z)
    assert values(inverse.real) == pytest.approx([0.12, 0])
    assert values(inverse.imag) == pytest.approx([-0.16, -0.5])
