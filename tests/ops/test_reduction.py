"""Reductions, scans and choices, against values that are written out."""

import math

import pytest
import torch

import ttnn_ops as ops
from sweeps.trial import allowing_fallbacks


@pytest.fixture
def tile(put):
    return lambda values, dtype=ops.bfloat16: put(values, dtype, layout=ops.TILE_LAYOUT)


def test_padding_never_wins_or_multiplies(tile):
    scores = torch.tensor([5.0, 3, 2, 1, 10, 9, 6, 7, 4, 8]).view(1, 1, 1, 10)
    assert ops.argmax(ops.fill_implicit_tile_padding(tile(scores), 100)).item() == 4
    assert ops.max(tile(-scores)).item() == -1
    assert ops.prod(tile(torch.full((2, 3), 2.0)), dim=-1).to_list() == [8, 8]


def test_max_of_a_strided_slice(tile):
    assert ops.max(tile(torch.arange(16.0).view(4, 4))[::2, ::2]).item() == 10


def test_cumsum_of_unsigned_integers(tile):
    steps = tile(torch.tensor([0] * 25 + [1] * 7).view(1, 32, 1, 1), ops.uint32)
    assert ops.to_torch(ops.cumsum(steps, 1)).flatten().tolist() == [0] * 25 + [*range(1, 8)]


def test_cumsum_does_not_stall_in_bfloat16(tile):
    assert ops.to_torch(ops.cumsum(tile(torch.ones(4096)), 0))[-1] == 4096


def test_integers_keep_their_last_bit(tile):
    close = tile(torch.tensor([2**31 - 2, 2**31 - 1, 2**31 - 3]), ops.int32)
    assert (ops.max(close).item(), ops.min(close).item()) == (2**31 - 1, 2**31 - 3)
    assert ops.argmax(close).item() == 1
    assert ops.topk(close, 2)[0].to_list() == [2**31 - 1, 2**31 - 2]


def test_variance_at_a_large_mean(tile):
    values = tile(torch.tensor([16e6, 16e6 + 2] * 500), ops.float32)
    assert ops.var(values, correction=False).item() == 1
    assert ops.std(values, correction=False, scalar=-3).item() == 3
    assert math.isnan(ops.var(tile(torch.ones(1))).item())


def test_the_scalar_applies_before_the_extreme(tile):
    assert ops.max(tile(torch.tensor([1.0, 5.0])), scalar=-2).item() == -2


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("dim", [0, 1])
def test_argmax_takes_the_first_tie(tile, threads, dim):
    scores = torch.zeros(600, 600).index_fill(dim, torch.tensor([37, 64, 599]), 1)
    torch.set_num_threads(threads)
    try:
        assert ops.argmax(tile(scores), dim).to_list() == [37] * 600
    finally:
        torch.set_num_threads(1)


def test_nan_propagates_and_ranks_first(tile):
    scores = tile(torch.tensor([math.inf, math.nan, 1, math.nan]))
    assert all(math.isnan(op(scores).item()) for op in (ops.max, ops.min, ops.prod, ops.var))
    assert ops.argmax(scores).item() == 1
    assert ops.topk(scores, 3, stable=True)[1].to_list() == [1, 3, 0]


def test_topk_fills_a_pair_of_tensors_or_neither(tile):
    scores, values = tile(torch.tensor([1.0, 9, 4, 7])), tile(torch.zeros(2))
    with pytest.raises(ops.ArgumentError, match=r"topk: output_tensor\[1\] has dtype bfloat16"):
        ops.topk(scores, 2, output_tensor=(values, values))
    assert values.to_list() == [0, 0]
    positions = tile(torch.zeros(2), ops.uint16)
    ops.topk(scores, 2, output_tensor=(values, positions))
    assert (values.to_list(), positions.to_list()) == ([9, 7], [1, 3])


@pytest.mark.parametrize(
    ("values", "indices", "options", "fault"),
    [
        ([7, 7], [2, 1], {}, None),
        ([7, 7], [2, 1], {"stable": True}, "stable sort"),
        ([7, 7], [1, 1], {}, "appears twice"),
        ([7, 7], [1, 4], {}, "out of range"),
        ([7, 3], [1, 3], {}, "best elements"),
        ([7, 6], [1, 2], {}, "values are not"),
        ([7, 7], [12, 11], {"indices_tensor": torch.arange(10, 14)}, None),
        ([7, 7], [2, 1], {"indices_tensor": torch.arange(10, 14)}, "out of range"),
    ],
)
def test_the_check_of_topk_allows_ties_and_nothing_else(values, indices, options, fault):
    results = [torch.tensor(values).bfloat16(), torch.tensor(indices)]
    found = ops.topk.reference.verify(results, torch.tensor([1, 7, 7, 3]).bfloat16(), 2, **options)
    assert found is None if fault is None else fault in found


@pytest.fixture
def draw(put):
    """Sample for many users whose chances are 0.1, 0.6 and 0.3, with labels 10, 11 and 12."""

    def sample(k=3, p=1.0, temp=1.0, users=1000, **seed):
        scores = put(torch.tensor([0.1, 0.6, 0.3]).log().repeat(users, 1), ops.float32)
        labels = put(torch.arange(10, 13).repeat(users, 1), ops.int32)
        limits = [put(torch.full((users,), each)) for each in (k, p, temp)]
        return ops.to_torch(ops.sampling(scores, labels, *limits, **seed)).flatten().long()

    with allowing_fallbacks():
        yield sample


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({}, [0.1, 0.6, 0.3]),
        ({"k": 2}, [0, 2 / 3, 1 / 3]),
        ({"p": 0.7}, [0, 2 / 3, 1 / 3]),
        ({"p": 0.0}, [0, 1, 0]),
        ({"temp": 2.0}, [1 / 46, 36 / 46, 9 / 46]),
    ],
)
def test_sampling_follows_its_limits(draw, options, shares):
    counts = torch.bincount(draw(seed=1, **options) - 10, minlength=3)
    assert (counts / 1000).tolist() == pytest.approx(shares, abs=0.05)


def test_manual_seed_restarts_the_draws(draw, device):
    ops.manual_seed(5, device=device)
    first, second = draw(users=64), draw(users=64)
    ops.manual_seed(5, device=device)
    assert torch.equal(draw(users=64), first)
    assert not torch.equal(first, second)
