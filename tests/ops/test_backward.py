import math

import pytest
import torch
from torch.nn import functional

import ttnn_ops
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.registry.gradient import GradientOp

pytestmark = pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")


@pytest.fixture
def upload(device):
    return lambda values: ttnn_ops.from_torch(torch.as_tensor(values).float(), device=device)


def values(gradients):
    return [None if each is None else ttnn_ops.to_torch(each).tolist() for each in gradients]


def _only_tensors(op):
    names = op.parameters.signature.parameters
    return list(names) in (
        ["grad_tensor", "input_tensor", "keywords"],
        ["grad_tensor", "input_tensor_a", "input_tensor_b", "keywords"],
    )


SMOOTH = [
    op
    for op in OPERATIONS.values()
    if isinstance(op, GradientOp)
    and _only_tensors(op)
    and op.forward not in ("fill", "assign")
    and OPERATIONS[op.forward].family != "complex"
]


@pytest.mark.parametrize("op", SMOOTH, ids=lambda op: op.name)
def test_gradients_agree_with_finite_differences(op):
    points = [[-2.3, -0.7, -0.2, 0.3, 0.8, 1.7, 4.1], [1.9, -0.3, 0.6, 2.2, -1.1, 0.7, 1.3]]
    inputs = list(torch.tensor(points, dtype=torch.float64)[: len(op.parameters.positional) - 1])
    grad, forward = torch.randn(7, dtype=torch.float64), OPERATIONS[op.forward].reference.function
    for index, found in enumerate(op.golden_function(grad, *inputs)):
        above, below = (
            forward(*inputs[:index], inputs[index] + step, *inputs[index + 1 :])
            for step in (1e-6, -1e-6)
        )
        slope = (above - below) / 2e-6
        defined = slope.isfinite()
        assert defined.sum() >= 2
        torch.testing.assert_close(found[defined], (grad * slope)[defined], rtol=1e-5, atol=1e-7)


BENT = ["relu", "relu6", "leaky_relu", "elu", "celu", "hardtanh", "hardsigmoid", "hardswish"]
BENT += ["hardshrink", "softshrink", "softplus", "softsign", "silu", "gelu"]


@pytest.mark.parametrize("name", BENT)
def test_slopes_at_corners_and_far_out_are_those_of_torch(name):
    points = [-1e4, -6, -3, -1, -0.5, 0, 0.5, 1, 3, 6, 1e4]
    x = torch.tensor(points, dtype=torch.float64, requires_grad=True)
    (expected,) = torch.autograd.grad(getattr(functional, name)(x).sum(), x)
    (found,) = OPERATIONS[f"{name}_bw"].golden_function(torch.ones_like(x), x)
    torch.testing.assert_close(found, expected)


def test_a_broadcast_operand_gets_a_sum(upload):
    grad, a, b = upload([[1, 2], [3, 4]]), upload([[5, 6], [7, 8]]), upload([[10], [100]])
    assert values(ttnn_ops.mul_bw(grad, a, b)) == [[[10, 20], [300, 400]], [[17], [53]]]
    assert values(ttnn_ops.mul_bw(grad, a, scalar=2)) == [[[2, 4], [6, 8]]]


def test_required_outputs_and_targets(upload):
    grad, a, b, first, second = (upload([value]) for value in (1, 3, 2, 9, 9))
    found = ttnn_ops.div_bw(
        grad, a, b, are_required_outputs=[False, True], input_grad=first, other_grad=second
    )
    assert found[0] is None and found[1] is second
    assert values([first, second]) == [[9], [-0.75]]


def test_one_tensor_as_both_operands_gets_two_gradients(upload):
    x = upload([3])
    assert values(ttnn_ops.mul_bw(upload([1]), x, x)) == [[3], [3]]
    assert values(ttnn_ops.max_bw(upload([1]), x, x)) == [[0.5], [0.5]]


def test_arguments_that_change_the_gradient_are_honoured(upload):
    grad, x = upload([1]), upload([1.5])
    assert values(ttnn_ops.div_bw(grad, x, upload([0]), rounding_mode="floor")) == [[0], [0]]
    assert values(ttnn_ops.div_no_nan_bw(grad, x, 0)) == [[0]]
    assert values(ttnn_ops.logiteps_bw(grad, upload([0.125]), eps=0.25)) == [[0]]
    assert values(ttnn_ops.gelu_bw(grad, x, approximate="tanh")) == [[pytest.approx(1.1277108)]]
    assert values(ttnn_ops.gelu_bw(grad, x, approximate="none")) == [[pytest.approx(1.1274692)]]


def test_prod_takes_the_first_position_of_a_whole_gradient(upload):
    grad, x = upload([[1, math.nan], [2, math.nan]]), upload([[3, 4], [0, 5]])
    assert values(ttnn_ops.prod_bw(grad, x, dim=1)) == [[[4, 3], [10, 0]]]


def test_complex_operands_are_conjugated(upload):
    grad, a, b = (
        ttnn_ops.complex_tensor(upload([z.real]), upload([z.imag])) for z in (1j, 1 + 2j, 3 + 4j)
    )
    first, second = ttnn_ops.mul_bw(grad, a, b)
    assert values([first.real, first.imag, second.real, second.imag]) == [[4], [3], [2], [1]]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_gradients_do_not_depend_on_the_mode_of_torch(upload, mode):
    with mode():
        assert values(ttnn_ops.square_bw(upload([1]), upload([3]))) == [[6]]
