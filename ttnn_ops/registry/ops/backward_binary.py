"""Gradients of binary and ternary ops.

Each op returns a list with a gradient for each operand that is a tensor, in that tensor's shape
and dtype: where an operand was broadcast, its gradient is summed. The docstring of each rule here
is the list of arguments in the docstrings of the ops that share it.
"""

from typing import Unpack

from ttnn_ops.core.activation import GeluVariant
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_broadcast
from ttnn_ops.registry.gradient import Backward, Gradients, check_same_kind, declare, plan_gradients
from ttnn_ops.registry.ops.backward_unary import Approximation, Rounding, gelu_variant
from ttnn_ops.registry.pairs import Pair
from ttnn_ops.registry.plan import MultiPlan, Scalar


def _two_tensors(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`.
    input_tensor_b: :math:`b`.
    """
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords)


def _tensor_and_operand(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor | Scalar,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`.
    input_tensor_b: :math:`b`, a tensor or a number.
    """
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords, b=input_tensor_b)


def _with_alpha(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    alpha: Scalar = 1.0,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    r"""input_tensor_a: :math:`a`.
    input_tensor_b: :math:`b`.
    alpha: :math:`\alpha`.
    """
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords, alpha=alpha)


def _sum(
    grad_tensor: Tensor | Pair,
    input_tensor_a: Tensor | Pair,
    input_tensor_b: Tensor | Pair | Scalar,
    alpha: Scalar = 1.0,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    r"""input_tensor_a: :math:`a`. If it is complex, so are the other tensors.
    input_tensor_b: :math:`b`, a tensor or a number.
    alpha: :math:`\alpha`, the factor on :math:`b`.
    """
    check_same_kind(grad_tensor, input_tensor_a, input_tensor_b)
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords, alpha=alpha)


def _product(
    grad_tensor: Tensor | Pair,
    input_tensor_a: Tensor | Pair,
    input_tensor_b: Tensor | Pair | Scalar,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`. If it is complex, so are the other tensors.
    input_tensor_b: :math:`b`, a tensor or a number. Complex operands are conjugated first.
    """
    check_same_kind(grad_tensor, input_tensor_a, input_tensor_b)
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords, b=input_tensor_b)


def _quotient(
    grad_tensor: Tensor | Pair,
    input_tensor_a: Tensor | Pair,
    input_tensor_b: Tensor | Pair | Scalar,
    rounding_mode: Rounding = None,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`. If it is complex, so are the other tensors.
    input_tensor_b: :math:`b`, a tensor or a number. Complex operands are conjugated first.
    rounding_mode: With ``"trunc"`` or ``"floor"``, the gradient is 0.
    """
    check_same_kind(grad_tensor, input_tensor_a, input_tensor_b)
    if rounding_mode and isinstance(input_tensor_a, tuple):
        raise ArgumentError(f"rounding_mode is {rounding_mode!r}; complex numbers take None")
    return plan_gradients(
        grad_tensor,
        [input_tensor_a, input_tensor_b],
        keywords,
        b=input_tensor_b,
        rounding_mode=rounding_mode,
    )


def _assigned(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor | None = None,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: The source.
    input_tensor_b: The destination, if there is one. As in TTNN, it gets :math:`g` too.
    """
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords)


def _biased(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor | Scalar,
    *,
    approximate: Approximation = None,
    variant: GeluVariant = GeluVariant.Accurate,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`.
    input_tensor_b: :math:`b`, a tensor or a number.
    variant: ``GeluVariant.Tanh`` takes the gradient of the tanh formula.
    approximate: ``"tanh"`` is another way to ask for that.
    """
    variant = gelu_variant(variant, approximate)
    return plan_gradients(
        grad_tensor, [input_tensor_a, input_tensor_b], keywords, b=input_tensor_b, variant=variant
    )


def _three_with_alpha(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    input_tensor_c: Tensor,
    alpha: Scalar,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    r"""input_tensor_a: :math:`a`.
    input_tensor_b: :math:`b`.
    input_tensor_c: :math:`c`.
    alpha: :math:`\alpha`.
    """
    return plan_gradients(
        grad_tensor, [input_tensor_a, input_tensor_b, input_tensor_c], keywords, alpha=alpha
    )


def _weighted(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    input_tensor_c: Tensor | Scalar,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`.
    input_tensor_b: :math:`b`.
    input_tensor_c: :math:`c`, the weight, a tensor or a number.
    """
    return plan_gradients(
        grad_tensor, [input_tensor_a, input_tensor_b, input_tensor_c], keywords, c=input_tensor_c
    )


def _chosen(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    input_tensor_c: Tensor,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """input_tensor_a: :math:`a`, the condition, in any dtype. It gets no gradient.
    input_tensor_b: The values where it holds.
    input_tensor_c: The values elsewhere.
    """
    shape = check_broadcast(check_broadcast(input_tensor_a.shape, input_tensor_b), input_tensor_c)
    return plan_gradients(
        grad_tensor, [input_tensor_b, input_tensor_c], keywords, shape, a=input_tensor_a
    )


add_bw = declare(_sum, "add_bw", r"g, \alpha g", ("tensor(3), tensor(2)", [2.0, 2.0]))
addalpha_bw = declare(
    _with_alpha, "addalpha_bw", r"g, \alpha g", ("tensor(3), tensor(2), 4", [2.0, 8.0])
)
assign_bw = declare(_assigned, "assign_bw", "g, g", ("tensor(3), tensor(2)", [2.0, 2.0]))
atan2_bw = declare(
    _two_tensors,
    "atan2_bw",
    "g b / (a^2 + b^2), -g a / (a^2 + b^2)",
    ("tensor(3), tensor(4)", [0.32, -0.24]),
)
bias_gelu_bw = declare(
    _biased,
    "bias_gelu_bw",
    r"g \operatorname{gelu}'(a + b), g \operatorname{gelu}'(a + b)",
    ("tensor(1), tensor(-0.5)", [1.735, 1.735]),
)
div_bw = declare(
    _quotient,
    "div_bw",
    "g / b, -g a / b^2",
    ("tensor(3), tensor(2)", [1.0, -1.5]),
    forward="divide",
)
fmod_bw = declare(
    _tensor_and_operand,
    "fmod_bw",
    r"g, -g \operatorname{trunc}(a / b)",
    ("tensor(-7), tensor(2)", [2.0, 6.0]),
)
hypot_bw = declare(
    _two_tensors,
    "hypot_bw",
    r"g a / \sqrt{a^2 + b^2}, g b / \sqrt{a^2 + b^2}",
    ("tensor(3), tensor(4)", [1.2, 1.6]),
)
ldexp_bw = declare(
    _two_tensors, "ldexp_bw", r"g 2^b, g a 2^b \ln 2", ("tensor(3), tensor(2)", [8.0, 16.6355])
)
logaddexp_bw = declare(
    _two_tensors,
    "logaddexp_bw",
    r"g \sigma(a - b), g \sigma(b - a)",
    ("tensor(3), tensor(2)", [1.4621, 0.5379]),
)
logaddexp2_bw = declare(
    _two_tensors,
    "logaddexp2_bw",
    "g / (1 + 2^{b - a}), g / (1 + 2^{a - b})",
    ("tensor(3), tensor(2)", [1.3333, 0.6667]),
)
max_bw = declare(
    _two_tensors,
    "max_bw",
    "g [a > b], g [b > a]",
    ("tensor(3), tensor(2)", [2.0, 0.0]),
    forward="maximum",
    note="Where the operands are equal, each gets half.",
)
min_bw = declare(
    _two_tensors,
    "min_bw",
    "g [a < b], g [b < a]",
    ("tensor(3), tensor(2)", [0.0, 2.0]),
    forward="minimum",
    note="Where the operands are equal, each gets half.",
)
mul_bw = declare(
    _product, "mul_bw", "g b, g a", ("tensor(3), tensor(2)", [4.0, 6.0]), forward="multiply"
)
remainder_bw = declare(
    _tensor_and_operand,
    "remainder_bw",
    r"g, -g \lfloor a / b \rfloor",
    ("tensor(-7), tensor(2)", [2.0, 8.0]),
)
rsub_bw = declare(_two_tensors, "rsub_bw", "-g, g", ("tensor(3), tensor(2)", [-2.0, 2.0]))
squared_difference_bw = declare(
    _two_tensors,
    "squared_difference_bw",
    "2 g (a - b), 2 g (b - a)",
    ("tensor(5), tensor(2)", [12.0, -12.0]),
)
sub_bw = declare(
    _sum, "sub_bw", r"g, -\alpha g", ("tensor(3), tensor(2)", [2.0, -2.0]), forward="subtract"
)
subalpha_bw = declare(
    _with_alpha, "subalpha_bw", r"g, -\alpha g", ("tensor(3), tensor(2), 4", [2.0, -8.0])
)
xlogy_bw = declare(
    _two_tensors, "xlogy_bw", r"g \ln b, g a / b", ("tensor(3), tensor(2)", [1.3863, 3.0])
)
addcdiv_bw = declare(
    _three_with_alpha,
    "addcdiv_bw",
    r"g, \alpha g / c, -\alpha g b / c^2",
    ("tensor(1), tensor(3), tensor(2), 4", [2.0, 4.0, -6.0]),
)
addcmul_bw = declare(
    _three_with_alpha,
    "addcmul_bw",
    r"g, \alpha g c, \alpha g b",
    ("tensor(1), tensor(3), tensor(2), 4", [2.0, 16.0, 24.0]),
)
lerp_bw = declare(
    _weighted,
    "lerp_bw",
    "g (1 - c), g c, g (b - a)",
    ("tensor(1), tensor(4), tensor(0.25)", [1.5, 0.5, 6.0]),
)
where_bw = declare(
    _chosen, "where_bw", r"g [a \ne 0], g [a = 0]", ("tensor(1), tensor(3), tensor(2)", [2.0, 0.0])
)
