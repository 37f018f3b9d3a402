"""The paths of the CPU kernels that only large or awkward inputs take, and their accuracy."""

import math

import pytest
import torch

import ttnn_ops as ops

FLOATS = pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
UNARY = """exp2 log2 log10 logit cbrt sin cos tan asin acos atan sinh cosh asinh acosh atanh erf
erfc gelu log_sigmoid softplus tanhshrink"""
BINARY = "pow ldexp logaddexp hypot atan2 fmod floor_div"


@pytest.fixture
def checked():
    """Judge each call by its budget."""
    with ops.enable_debug_decorator(shadow=False, summary=False) as report:
        yield
    assert report.records and all(record.passed for record in report.records)


def samples(dtype):
    """Return every bfloat16, or float32 values of every size with many where formulas bend."""
    if dtype is torch.bfloat16:
        return torch.arange(1 << 16).to(torch.int16).view(dtype)
    anything = torch.randint(-(2**31), 2**31, [1 << 14]).int().view(dtype)
    return torch.cat([anything, *(torch.randn(1 << 14) * scale for scale in (1, 4, 50))])


@FLOATS
def test_formulas_keep_their_budgets_on_dense_samples(dtype, put, checked):
    x = samples(dtype)
    a, b = put(x), put(x[torch.randperm(len(x))])
    for name in UNARY.split():
        getattr(ops, name)(a)
    for name in BINARY.split():
        getattr(ops, name)(a, b)


def test_angles_next_to_multiples_of_a_right_angle_keep_their_digits(put, checked):
    x = put((torch.arange(1, 100_000).double() * math.pi / 2).float())
    for op in (ops.sin, ops.cos, ops.tan):
        op(x)


@pytest.mark.parametrize(
    ("shape", "dims"),
    [
        ((70_001,), [0]),
        ((2, 4500, 19), [1]),
        ((3, 5, 40_000), [0, 2]),
        ((3, 2, 2100, 3, 4), [0, 2, 4]),
    ],
)
def test_folds_join_their_chunks(shape, dims, put, checked):
    x = torch.randn(shape)
    ops.var(put(x + 1e4), dims)
    ops.prod(put(1 + x / 1000), dims[0])
    # Rounding makes ties, of which the first must win.
    ops.argmax(put(x.round().clamp(max=3)), dims[-1])


@pytest.mark.parametrize("shape", [(2, 4096, 3), (1, 130, 15), (3, 1000, 2)])
def test_long_narrow_columns_are_reduced(shape, put, checked):
    x = put(torch.randn(shape))
    for op in (ops.mean, ops.max):
        op(x, 1, scalar=-2)


def test_a_product_that_overflows_float64_stays_infinite(put):
    x = torch.tensor([1e30] * 11 + [1e-30] * 13)
    assert ops.cumprod(put(x), 0).to_list()[1:] == [math.inf] * 23


@FLOATS
@pytest.mark.parametrize("dim", [0, 1, 2])
def test_scatters_and_gathers_span_many_blocks(dtype, dim, put, checked):
    x, shape = put(torch.randn(41, 150, 131).to(dtype)), (40, 150, 130)
    index, source = put(torch.randint(41, shape)), put(torch.randn(shape).to(dtype))
    ops.gather(x, dim, index)
    ops.scatter(x, dim, index, source)
    ops.scatter_add(x, dim, index, source)
    ops.index_fill(x, dim, put(torch.tensor([7, 2, 7])), 1.5)


def test_the_first_bad_index_is_reported_whichever_thread_stops(put):
    index = torch.zeros(64, 4096, dtype=torch.int64)
    index[31, 4000], index[32, 0] = -5, 9999
    with pytest.raises(IndexError, match="holds index -5"):
        ops.gather(put(torch.ones(64, 4096)), 1, put(index, ops.int64))


@pytest.mark.parametrize("dtype", [torch.uint8, torch.bfloat16, torch.float32], ids=str)
def test_runs_of_every_length_are_copied_and_filled(dtype, put):
    x = torch.randint(100, (3, 4, 140)).to(dtype)
    for width in range(2, 140):
        part = ops.slice(put(x), [0, 1, 0], [3, 4, width])
        assert torch.equal(ops.to_torch(part), x[:, 1:, :width])
        repeated = ops.repeat_interleave(put(x[..., :2]), width, 2)
        assert torch.equal(ops.to_torch(repeated), x[..., :2].repeat_interleave(width, 2))


def test_large_fills_and_losses_are_right(put, device, checked):
    ops.full([2049, 2048], 2.5, ops.bfloat16, device=device)
    a, b = put(torch.randn(50, 1001)), put(torch.randn(1001))
    ops.mse_loss(a, b, reduction=ops.LossReductionMode.MEAN)
    ops.normalize_global(put(torch.randn(1, 1, 50, 1001) + 100))


@FLOATS
def test_sums_that_cancel_keep_their_digits(dtype, put, checked):
    b, c = (torch.randn(1 << 14).to(dtype) for _ in range(2))
    ops.addcdiv(put(-b / c), put(b), put(c))
    ops.addcmul(put(-b * c), put(b), put(c))
    ops.lerp(put(b), put(c), put(b / (b - c)))
    # Any closer to 0, and the float64 reference would have too few digits itself.
    share = torch.rand(1 << 14)
    ops.logaddexp(put(share.log().to(dtype)), put((1.00001 - share).log().to(dtype)))
