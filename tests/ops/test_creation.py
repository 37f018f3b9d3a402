import math

import pytest
import torch

import ttnn_ops

drawn = pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")


def values(tensor):
    return ttnn_ops.to_torch(tensor).tolist()


def test_no_device_means_a_bfloat16_host_tensor():
    made = [ttnn_ops.zeros([2]), ttnn_ops.full([2], 3), ttnn_ops.arange(2)]
    made.append(ttnn_ops.ones_like(made[0]))
    assert [values(each) for each in made] == [[0, 0], [3, 3], [0, 1], [1, 1]]
    assert {(each.spec.device, each.dtype) for each in made} == {(None, ttnn_ops.bfloat16)}


def test_like_keeps_the_spec(device):
    source = ttnn_ops.ones(
        [2, 33], ttnn_ops.bfloat8_b, device=device, memory_config=ttnn_ops.L1_MEMORY_CONFIG
    )
    assert source.layout is ttnn_ops.TILE_LAYOUT
    assert ttnn_ops.zeros_like(source).spec is source.spec


def test_a_new_fill_value_is_not_taken_from_the_cache(device):
    for value in (1, 2.5, 0.0, -0.0, 3):
        (found,) = values(ttnn_ops.full([1], value, device=device))
        assert (found, math.copysign(1, found)) == (value, math.copysign(1, value))


def test_integers_do_not_pass_through_floats(device):
    big = 2**53 + 1
    assert values(ttnn_ops.full([1], big, ttnn_ops.int64, device=device)) == [big]
    assert values(ttnn_ops.arange(big, big + 1, dtype=ttnn_ops.int64, device=device)) == [big]


def test_optional_tensor_is_overwritten_in_its_own_dtype(device):
    target = ttnn_ops.zeros([2], ttnn_ops.int32, device=device)
    assert ttnn_ops.full([2], 70001, optional_tensor=target) is target
    assert values(target) == [70001, 70001]


def test_from_buffer(device):
    made = ttnn_ops.from_buffer([1, 2, 2**31 + 1], [3, 1], ttnn_ops.uint32, device)
    assert values(made) == [[1], [2], [2**31 + 1]]
    with pytest.raises(ttnn_ops.ArgumentError, match="from_buffer: buffer holds 1 numbers"):
        ttnn_ops.from_buffer([1], [2], ttnn_ops.uint32, device)
    with pytest.raises(TypeError, match="not a list of real numbers"):
        ttnn_ops.from_buffer(["a"], [1], ttnn_ops.uint32, device)


@drawn
@pytest.mark.parametrize("draw", [ttnn_ops.rand, ttnn_ops.randn], ids=["rand", "randn"])
def test_a_seed_repeats_and_no_seed_does_not(device, draw):
    first, again, other = (values(draw([64], device, seed=seed)) for seed in (5, 5, 6))
    assert first == again != other
    assert values(draw([64], device)) != values(draw([64], device))


@drawn
def test_rounding_does_not_reach_the_upper_bound(device):
    found = ttnn_ops.to_torch(ttnn_ops.rand([50_000], device)).double()
    assert found.min() >= 0 and found.max() == 255 / 256
    assert found.mean() == pytest.approx(0.5, abs=0.01)
    assert found.var() == pytest.approx(1 / 12, abs=0.003)
    whole = ttnn_ops.rand([500], device, dtype=ttnn_ops.int32, low=-2, high=2)
    assert set(values(whole)) == {-2, -1, 0, 1}


@drawn
def test_uniform_overwrites_and_bernoulli_follows_its_chances(device):
    chances = ttnn_ops.zeros([20_000], ttnn_ops.float32, device=device)
    assert ttnn_ops.uniform(chances, **{"from": 0.1, "to": 0.3}) is chances
    found = ttnn_ops.to_torch(ttnn_ops.bernoulli(chances, seed=3))
    assert found.unique().tolist() == [0, 1]
    assert found.mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_the_checks_of_random_ops_tell_right_draws_from_wrong(dtype):
    flat, bell = (torch.rand(9000) * 0.99).to(dtype), torch.randn(9000).to(dtype)
    chances = torch.full((9000,), 0.3)

    def accepted(op, argument, *draws):
        return [op.reference.verify([each], argument) is None for each in draws]

    wrong = (flat**2, flat + 0.02, torch.full_like(flat, 0.5), flat * math.nan)
    assert accepted(ttnn_ops.rand, [9000], flat, *wrong) == [True, False, False, False, False]
    assert accepted(ttnn_ops.randn, [9000], bell, bell * 2, bell * 0) == [True, False, False]
    assert accepted(ttnn_ops.bernoulli, chances, flat < 0.3, flat < 0.5) == [True, False]
