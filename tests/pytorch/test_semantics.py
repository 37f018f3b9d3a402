"""A compiled function behaves as it does in eager."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

import ttnn_ops
from ttnn_ops.pytorch import run
from ttnn_ops.pytorch.transfers import upload
from ttnn_ops.pytorch.values import pointwise


def compiled(function, **settings):
    return torch.compile(function, backend="ttnn_ops", **settings)


def check(function, *args, **tolerances):
    """Compare the capturing call, and a replay."""
    ours = compiled(function, fullgraph=True)
    for _ in range(2):
        assert_close(ours(*args), function(*args), check_stride=True, **tolerances)


def test_integers_and_bools_stay_exact():
    def function(big, flags, small):
        return (
            big * 3 - 1,
            big // -7,
            big % 5,
            big == 2**53 + 1,
            flags + flags,
            flags.sum(),
            (big > 0) & ~flags,
            small + 200,
            small * big,
            torch.where(flags, big, 0).cumsum(0),
            (small * 0.5).bool(),
            big[small.long() - 3],
        )

    big = torch.tensor([2**53 + 1, -(2**60), 2**53])
    check(function, big, torch.tensor([True, False, True]), torch.tensor([0, 1, 2]).byte())


def test_types_promote_and_shapes_broadcast():
    def function(half, single, whole, scalar):
        return half + single, half * scalar, whole / 2, whole * half, whole < 1.5, whole.sqrt()

    check(
        function, torch.randn(3, 1).bfloat16(), torch.randn(4), torch.arange(4), torch.tensor(2.0)
    )


@settings(max_examples=60, deadline=None, database=None, derandomize=True)
@given(st.data())
def test_any_chain_of_views_reads_the_right_elements(data):
    expected = torch.arange(24.0).view(2, 3, 4)
    with ttnn_ops.manage_device() as device:
        value = upload(expected, device)
        for kind in data.draw(st.lists(st.sampled_from("pera"), max_size=5)):
            if kind == "p":
                dims = data.draw(st.permutations(range(expected.ndim)))
                value, expected = value.permute(dims), expected.permute(dims)
            elif kind == "e":
                value, expected = value.expand((2, *value.shape)), expected.expand(2, *value.shape)
            elif kind == "r":
                sizes = data.draw(st.permutations([2, 1, 3, expected.numel() // 6]))
                shape = (sizes[0] * sizes[1], *sizes[2:])
                value, expected = value.reshape(shape), expected.reshape(shape)
            else:
                row = torch.arange(float(value.shape[-1]))
                value, expected = (
                    pointwise(ttnn_ops.add, upload(row, device), value),
                    row + expected,
                )
        assert torch.equal(ttnn_ops.to_torch(value.dense()), expected)


@pytest.mark.parametrize("size", [4, 1 << 18], ids=["copied", "handed over"])
def test_a_result_is_the_callers_own(size):
    weight = nn.Parameter(torch.ones(size))

    def function(x):
        y = x + weight
        return y, y.clone(), x + weight, weight * 2, weight.clone()

    ours = compiled(function)
    kept = [ours(torch.full((size,), float(n))) for n in range(3)]
    assert len({each.data_ptr() for results in kept for each in results}) == 15
    for each in kept[1]:
        each.zero_()
    kept.append(ours(torch.full((size,), 3.0)))
    for n in (0, 2, 3):
        assert_close(kept[n], function(torch.full((size,), float(n))))


def test_inputs_are_mutated_and_results_alias_as_in_eager():
    def function(x, y):
        x[1:].mul_(2)
        z = y.t() + 1
        return x[0], z, z[1:].t(), y.sum()

    def observed(function):
        x = torch.arange(6.0).view(2, 3)
        results = function(x, torch.ones(3).expand(2, 3))
        results[0].neg_()
        results[2].zero_()
        return x, *results

    ours = compiled(function)
    for _ in range(2):
        assert_close(observed(ours), observed(function), check_stride=True)


@pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")
def test_a_write_shows_in_an_input_that_shares_its_memory():
    x = torch.arange(4.0)
    assert compiled(lambda x, y: x.mul_(2).sum() + y)(x, x[2:]).tolist() == [16, 18]
    assert x.tolist() == [0, 2, 4, 6]


def test_a_buffer_that_the_model_updates_is_updated():
    class Counter(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", torch.zeros(2))

        def forward(self, x):
            return self.total.add_(x) * 2

    model = Counter()
    ours = compiled(model)
    assert [ours(torch.ones(2))[0].item() for _ in range(3)] == [2, 4, 6]
    assert model.total.tolist() == [3, 3]


def test_lengths_share_one_compile_and_their_traces_are_bounded(captures, monkeypatch):
    def function(x):
        length = x.shape[0]
        mask = torch.ones(length, length).tril()
        return (x @ x.t() * mask + torch.arange(length)).softmax(-1) / length

    monkeypatch.setattr(run, "TRACES", 2)
    ours = compiled(function, dynamic=True)
    ours(torch.randn(9, 4))

    def captured_at(*lengths):
        captures.clear()
        for length in lengths:
            x = torch.randn(length, 4)
            assert_close(ours(x), function(x))
        return bool(captures)

    with torch.compiler.set_stance("fail_on_recompile"):
        assert not captured_at(5, 6, 7, 8)
        assert captured_at(8, 7)
        assert not captured_at(7, 8, 7)
        assert captured_at(5, 6, 8, 8)


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda x: torch.lgamma(x.t() + 1).t() * 2, "aten.lgamma.default"),
        (lambda x: ((x + 1).double().exp()).float() * 2, "aten.exp.default"),
        (lambda x: x.half().tanh(), "aten.tanh.default"),
        (lambda x: (x + 1).long() // (x + 2).long() + 1, "aten.div.Tensor_mode"),
    ],
    ids=["no lowering", "float64", "float16", "declined"],
)
def test_what_runs_in_torch_is_counted_or_refused(function, name):
    x, ours = torch.rand(3, 4), compiled(function)
    with pytest.warns(ttnn_ops.FallbackWarning):
        for _ in range(3):
            assert_close(ours(x), function(x))
    assert ttnn_ops.fallback_counts()[name] == 3
    with ttnn_ops.enable_debug_decorator(summary=False) as report:
        ours(x)
    assert report.fallbacks()[name].calls == 1
    refusing = ttnn_ops.manage_config("throw_exception_on_fallback", True)
    with refusing, pytest.raises(ttnn_ops.FallbackError, match="aten"):
        ours(x)


@pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")
def test_random_numbers_are_drawn_at_every_call():
    ours = compiled(lambda x: (x + torch.rand(4), x + torch.rand(4)))
    draws = [each for _ in range(2) for each in ours(torch.zeros(4))]
    assert len({tuple(each.tolist()) for each in draws}) == 4


def test_a_float_that_varies_and_a_write_by_index_stay_on_the_device():
    def function(x, at, factor):
        return x.index_copy(1, at, x[:, :2] * factor)

    ours, x, at = compiled(function), torch.randn(2, 4), torch.tensor([3, 1])
    for factor in (0.5, 1.5, 2.5, 2.5, 3.5):
        assert_close(ours(x, at, factor), function(x, at, factor))


def test_a_bad_index_raises_in_a_replay():
    ours = compiled(lambda x, i, j: x[i, j])
    x, zero = torch.arange(6.0).view(2, 3), torch.tensor([0])
    assert ours(x, zero, zero - 1).item() == 2
    with pytest.raises(IndexError):
        ours(x, zero, zero + 3)


@pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")
def test_gradients_are_right_as_training_goes_on():
    model = nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8), nn.GELU(), nn.Linear(8, 2))
    ours, x = compiled(model), torch.randn(5, 4, requires_grad=True)
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    with torch.enable_grad():
        for _ in range(3):
            wanted = [x, *model.parameters()]
            expected = torch.autograd.grad(model(x).square().mean(), wanted)
            x.grad = optimizer.zero_grad()
            ours(x).square().mean().backward()
            assert_close([each.grad for each in wanted], expected)
            optimizer.step()


def test_threads_may_share_a_compiled_function():
    ours = compiled(lambda x: functional.silu(x) + 1)
    inputs = [torch.randn(64) for _ in range(32)]
    ours(inputs[0])
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(torch.no_grad()(ours), inputs))
    assert_close(results, [functional.silu(x) + 1 for x in inputs])
