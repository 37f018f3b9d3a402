"""Gradients of unary ops.

Each op returns a list of one tensor, in the shape and dtype of its input. A bracket such as
:math:`[x > 0]` is 1 where it holds and otherwise 0. The docstring of each rule here is the list of
arguments in the docstrings of the ops that share it.
"""

from typing import Literal, Unpack

from ttnn_ops.core.activation import GeluVariant
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import broadcast
from ttnn_ops.registry.gradient import (
    Backward,
    OneGradient,
    check_same_kind,
    declare,
    plan_gradients,
)
from ttnn_ops.registry.pairs import Pair
from ttnn_ops.registry.plan import MultiPlan, Scalar

Approximation = Literal["none", "tanh"] | None
Rounding = Literal["trunc", "floor"] | None


def gelu_variant(variant: GeluVariant, approximate: Approximation) -> GeluVariant:
    if approximate == "none" and variant is GeluVariant.Tanh:
        raise ArgumentError(f"approximate is 'none', but variant is {variant}")
    return GeluVariant.Tanh if approximate == "tanh" else variant


def _plain(
    grad_tensor: Tensor, input_tensor: Tensor, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`."""
    return plan_gradients(grad_tensor, [input_tensor], keywords)


def _real_or_complex(
    grad_tensor: Tensor, input_tensor: Tensor | Pair, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`, real or complex."""
    return plan_gradients(grad_tensor, [input_tensor], keywords)


def _reciprocal(
    grad_tensor: Tensor | Pair, input_tensor: Tensor | Pair, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`, complex if :math:`g` is."""
    check_same_kind(grad_tensor, input_tensor)
    return plan_gradients(grad_tensor, [input_tensor], keywords)


def _with_alpha(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    alpha: Scalar = 1.0,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    r"""input_tensor: :math:`x`.
    alpha: :math:`\alpha`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, alpha=alpha)


def _with_lambd(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    lambd: Scalar = 0.5,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    r"""input_tensor: :math:`x`.
    lambd: :math:`\lambda`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, lambd=lambd)


def _with_slope(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    negative_slope: Scalar = 0.01,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    negative_slope: :math:`s`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, negative_slope=negative_slope)


def _with_eps(
    grad_tensor: Tensor, input_tensor: Tensor, *, eps: Scalar = 0.0, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    r"""input_tensor: :math:`x`.
    eps: :math:`\epsilon`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, eps=eps)


def _with_beta(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    beta: Scalar = 1.0,
    threshold: Scalar = 20.0,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    r"""input_tensor: :math:`x`.
    beta: :math:`\beta`.
    threshold: Where :math:`\beta x` is above it, the gradient is :math:`g`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, beta=beta, threshold=threshold)


def _with_limits(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    min: Scalar = -1.0,
    max: Scalar = 1.0,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    min: :math:`l`.
    max: :math:`h`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, min=min, max=max)


def _with_threshold(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    min: Scalar,
    max: Scalar,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    min: :math:`t`, the threshold.
    max: The value that the forward op gives up to the threshold. It has no effect.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, min=min, max=max)


def _with_exponent(
    grad_tensor: Tensor, input_tensor: Tensor, exponent: Scalar, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    exponent: :math:`p`.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, exponent=exponent)


def _with_divisor(
    grad_tensor: Tensor, input_tensor: Tensor, scalar: Scalar, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    scalar: :math:`s`, the divisor.
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords, scalar=scalar)


def _with_dividend(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    scalar: Scalar,
    *,
    rounding_mode: Rounding = None,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    scalar: :math:`s`, the dividend.
    rounding_mode: With ``"trunc"`` or ``"floor"``, the gradient is 0.
    """
    return plan_gradients(
        grad_tensor, [input_tensor], keywords, scalar=scalar, rounding_mode=rounding_mode
    )


def _with_order(
    grad_tensor: Tensor, input_tensor: Tensor, n: int, **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    n: The order of the forward op.
    """
    if n < 0:
        raise ArgumentError(f"n is {n}; expected 0 or more")
    return plan_gradients(grad_tensor, [input_tensor], keywords, n=n)


def _with_bounds(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    min: Tensor | Scalar | None = None,
    max: Tensor | Scalar | None = None,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    min: :math:`l`, a number, or a tensor that broadcasts to :math:`x`. It gets no gradient.
    max: :math:`h`, likewise. One of the two bounds may be ``None``.
    """
    if min is None and max is None:
        raise ArgumentError("min and max are both None; expected at least one bound")
    for bound in (min, max):
        if (
            isinstance(bound, Tensor)
            and broadcast(bound.shape, input_tensor.shape) != input_tensor.shape
        ):
            raise ArgumentError(
                f"{bound} has shape {tuple(bound.shape)}, "
                f"which does not broadcast to {tuple(input_tensor.shape)}"
            )
    return plan_gradients(grad_tensor, [input_tensor], keywords, min=min, max=max)


def _with_variant(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    approximate: Approximation = None,
    variant: GeluVariant = GeluVariant.Accurate,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """input_tensor: :math:`x`.
    variant: ``GeluVariant.Tanh`` takes the gradient of the tanh formula.
    approximate: ``"tanh"`` is another way to ask for that.
    """
    variant = gelu_variant(variant, approximate)
    return plan_gradients(grad_tensor, [input_tensor], keywords, variant=variant)


abs_bw = declare(
    _real_or_complex,
    "abs_bw",
    r"g \operatorname{sign} x",
    ("tensor(-0.5)", [-2.0]),
    note="For a complex x it is :math:`g x / |x|`.",
)
acos_bw = declare(_plain, "acos_bw", r"-g / \sqrt{1 - x^2}", ("tensor(0.5)", [-2.3094]))
acosh_bw = declare(_plain, "acosh_bw", r"g / \sqrt{x^2 - 1}", ("tensor(2)", [1.1547]))
asin_bw = declare(_plain, "asin_bw", r"g / \sqrt{1 - x^2}", ("tensor(0.5)", [2.3094]))
asinh_bw = declare(_plain, "asinh_bw", r"g / \sqrt{x^2 + 1}", ("tensor(0.5)", [1.7889]))
atan_bw = declare(_plain, "atan_bw", "g / (1 + x^2)", ("tensor(0.5)", [1.6]))
atanh_bw = declare(_plain, "atanh_bw", "g / (1 - x^2)", ("tensor(0.5)", [2.6667]))
ceil_bw = declare(_plain, "ceil_bw", "0", ("tensor(0.5)", [0.0]))
celu_bw = declare(
    _with_alpha, "celu_bw", r"g \min(1, e^{x / \alpha})", ("tensor(-1), alpha=2", [1.2131])
)
clamp_bw = declare(_with_bounds, "clamp_bw", r"g [l \le x \le h]", ("tensor(0.5), 0, 1", [2.0]))
clip_bw = declare(_with_bounds, "clip_bw", r"g [l \le x \le h]", ("tensor(2), 0, 1", [0.0]))
cos_bw = declare(_plain, "cos_bw", r"-g \sin x", ("tensor(0.5)", [-0.9589]))
cosh_bw = declare(_plain, "cosh_bw", r"g \sinh x", ("tensor(0.5)", [1.0422]))
deg2rad_bw = declare(_plain, "deg2rad_bw", r"g \pi / 180", ("tensor(0.5)", [0.0349]))
digamma_bw = declare(_plain, "digamma_bw", r"g \psi_1(x)", ("tensor(1)", [3.2899]))
div_no_nan_bw = declare(
    _with_divisor, "div_no_nan_bw", "g / s", ("tensor(0.5), 4", [0.5]), note="It is 0 where s is 0."
)
elu_bw = declare(
    _with_alpha, "elu_bw", r"g ([x > 0] + [x \le 0] \alpha e^x)", ("tensor(-1), alpha=2", [1.4715])
)
erf_bw = declare(_plain, "erf_bw", r"2 g e^{-x^2} / \sqrt\pi", ("tensor(0.5)", [1.7576]))
erfc_bw = declare(_plain, "erfc_bw", r"-2 g e^{-x^2} / \sqrt\pi", ("tensor(0.5)", [-1.7576]))
erfinv_bw = declare(
    _plain, "erfinv_bw", r"g e^{\operatorname{erfinv}^2 x} \sqrt\pi / 2", ("tensor(0.5)", [2.2252])
)
exp_bw = declare(_plain, "exp_bw", "g e^x", ("tensor(0.5)", [3.2974]))
exp2_bw = declare(_plain, "exp2_bw", r"g 2^x \ln 2", ("tensor(0.5)", [1.9605]))
expm1_bw = declare(_plain, "expm1_bw", "g e^x", ("tensor(-0.5)", [1.2131]))
fill_bw = declare(_plain, "fill_bw", "0", ("tensor(0.5)", [0.0]))
fill_zero_bw = declare(_plain, "fill_zero_bw", "0", ("tensor(0.5)", [0.0]), forward="fill")
floor_bw = declare(_plain, "floor_bw", "0", ("tensor(0.5)", [0.0]))
frac_bw = declare(_plain, "frac_bw", "g", ("tensor(0.5)", [2.0]))
gelu_bw = declare(_with_variant, "gelu_bw", r"g (\Phi(x) + x \varphi(x))", ("tensor(0.5)", [1.735]))
hardshrink_bw = declare(
    _with_lambd, "hardshrink_bw", r"g [|x| > \lambda]", ("tensor(2), lambd=1", [2.0])
)
hardsigmoid_bw = declare(_plain, "hardsigmoid_bw", "g [|x| < 3] / 6", ("tensor(0.5)", [0.3333]))
hardswish_bw = declare(
    _plain, "hardswish_bw", r"g ([|x| < 3] (x / 3 + 1 / 2) + [x \ge 3])", ("tensor(0.5)", [1.3333])
)
hardtanh_bw = declare(_with_limits, "hardtanh_bw", "g [l < x < h]", ("tensor(1.5), max=2", [2.0]))
i0_bw = declare(_plain, "i0_bw", "g I_1(x)", ("tensor(1)", [1.1303]))
leaky_relu_bw = declare(
    _with_slope,
    "leaky_relu_bw",
    r"g ([x > 0] + [x \le 0] s)",
    ("tensor(-1), negative_slope=0.25", [0.5]),
)
lgamma_bw = declare(_plain, "lgamma_bw", r"g \psi(x)", ("tensor(1)", [-1.1544]))
log_bw = declare(_plain, "log_bw", "g / x", ("tensor(0.5)", [4.0]))
log10_bw = declare(_plain, "log10_bw", r"g / (x \ln 10)", ("tensor(0.5)", [1.7372]))
log1p_bw = declare(_plain, "log1p_bw", "g / (1 + x)", ("tensor(0.5)", [1.3333]))
log2_bw = declare(_plain, "log2_bw", r"g / (x \ln 2)", ("tensor(0.5)", [5.7708]))
log_sigmoid_bw = declare(_plain, "log_sigmoid_bw", r"g \sigma(-x)", ("tensor(0.5)", [0.7551]))
logit_bw = declare(_plain, "logit_bw", "g / (x (1 - x))", ("tensor(0.25)", [10.6667]))
logiteps_bw = declare(
    _with_eps,
    "logiteps_bw",
    r"g [\epsilon \le x \le 1 - \epsilon] / (x (1 - x))",
    ("tensor(0.25), eps=0.1", [10.6667]),
    forward="logit",
)
multigammaln_bw = declare(
    _plain, "multigammaln_bw", r"g \sum_{i=0}^{3} \psi(x - i / 2)", ("tensor(3)", [4.1704])
)
neg_bw = declare(_plain, "neg_bw", "-g", ("tensor(0.5)", [-2.0]))
polygamma_bw = declare(_with_order, "polygamma_bw", r"g \psi_{n+1}(x)", ("tensor(1), 1", [-4.8082]))
pow_bw = declare(_with_exponent, "pow_bw", "g p x^{p - 1}", ("tensor(0.5), 3", [1.5]))
rad2deg_bw = declare(_plain, "rad2deg_bw", r"180 g / \pi", ("tensor(0.5)", [114.5916]))
rdiv_bw = declare(_with_dividend, "rdiv_bw", "-g s / x^2", ("tensor(0.5), 3", [-24.0]))
reciprocal_bw = declare(
    _reciprocal,
    "reciprocal_bw",
    "-g / x^2",
    ("tensor(0.5)", [-8.0]),
    note="A complex x is conjugated first.",
)
relu_bw = declare(_plain, "relu_bw", "g [x > 0]", ("tensor(0.5)", [2.0]))
relu6_bw = declare(_plain, "relu6_bw", "g [0 < x < 6]", ("tensor(7)", [0.0]))
round_bw = declare(_plain, "round_bw", "0", ("tensor(0.25)", [0.0]))
rpow_bw = declare(
    _with_exponent,
    "rpow_bw",
    r"g p^x \ln p",
    ("tensor(0.5), 3", [3.8057]),
    note="TTNN returns the gradient of ``pow`` instead; ``pow_bw`` gives that.",
)
rsqrt_bw = declare(_plain, "rsqrt_bw", "-g / (2 x^{3/2})", ("tensor(4)", [-0.125]))
selu_bw = declare(
    _plain, "selu_bw", r"1.0507 g ([x > 0] + 1.6733 [x \le 0] e^x)", ("tensor(-1)", [1.2935])
)
sigmoid_bw = declare(_plain, "sigmoid_bw", r"g \sigma(x) \sigma(-x)", ("tensor(0.5)", [0.47]))
sign_bw = declare(_plain, "sign_bw", "0", ("tensor(0.5)", [0.0]))
silu_bw = declare(_plain, "silu_bw", r"g \sigma(x) (1 + x \sigma(-x))", ("tensor(0.5)", [1.4799]))
sin_bw = declare(_plain, "sin_bw", r"g \cos x", ("tensor(0.5)", [1.7552]))
sinh_bw = declare(_plain, "sinh_bw", r"g \cosh x", ("tensor(0.5)", [2.2553]))
softplus_bw = declare(
    _with_beta, "softplus_bw", r"g \sigma(\beta x)", ("tensor(0.5), beta=2", [1.4621])
)
softshrink_bw = declare(
    _with_lambd, "softshrink_bw", r"g [|x| > \lambda]", ("tensor(0.75), lambd=1", [0.0])
)
softsign_bw = declare(_plain, "softsign_bw", "g / (1 + |x|)^2", ("tensor(-0.5)", [0.8889]))
sqrt_bw = declare(_plain, "sqrt_bw", r"g / (2 \sqrt x)", ("tensor(4)", [0.5]))
square_bw = declare(_plain, "square_bw", "2 g x", ("tensor(3)", [12.0]))
tan_bw = declare(_plain, "tan_bw", r"g / \cos^2 x", ("tensor(0.5)", [2.5969]))
tanh_bw = declare(_plain, "tanh_bw", r"g / \cosh^2 x", ("tensor(0.5)", [1.5729]))
tanhshrink_bw = declare(_plain, "tanhshrink_bw", r"g \tanh^2 x", ("tensor(0.5)", [0.4271]))
threshold_bw = declare(_with_threshold, "threshold_bw", "g [x > t]", ("tensor(2), 1, 5", [2.0]))
trunc_bw = declare(_plain, "trunc_bw", "0", ("tensor(0.5)", [0.0]))
