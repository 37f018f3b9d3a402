"""Gradients of the ops that change shapes, and of the ops on complex tensors.

``grad_tensor`` is :math:`g`, the gradient with respect to the forward op's result. An op returns a
list with a gradient for each operand, in that operand's shape and dtype. ``input_grad`` and
``other_grad`` are tensors to overwrite with the first and the second of them, and a ``False`` in
``are_required_outputs`` puts ``None`` in a gradient's place. The gradient of a complex tensor holds
those of its two parts, as in torch.
"""

import math
from collections.abc import Callable, Sequence
from typing import ParamSpec, Unpack

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dim
from ttnn_ops.registry.gradient import Backward, GradientOp, Gradients, OneGradient, plan_gradients
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.embedding import embedding
from ttnn_ops.registry.pairs import Pair, check_floats
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import MultiPlan, Plan

P = ParamSpec("P")


def _summing(rule: Callable[P, MultiPlan[Backward]]) -> GradientOp[P]:
    return GradientOp(rule, accuracy=Accuracy.ACCUMULATED)


@GradientOp
def concat_bw(
    grad_tensor: Tensor,
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    dim: int = 0,
    **keywords: Unpack[Gradients],
) -> MultiPlan[Backward]:
    """Compute the gradient of ``concat`` of two tensors, by splitting :math:`g`.

    Args:
        dim: The dimension along which they were joined.

    Example:
        >>> grad = ttnn_ops.arange(3, dtype=ttnn_ops.float32, device=device)
        >>> a, b = (ttnn_ops.ones([size], ttnn_ops.float32, device=device) for size in (1, 2))
        >>> [ttnn_ops.to_torch(each) for each in ttnn_ops.concat_bw(grad, a, b)]
        [tensor([0.]), tensor([1., 2.])]
    """
    axis = check_dim(dim, input_tensor_a)
    a, b = list(input_tensor_a.shape), list(input_tensor_b.shape)
    if not a or len(a) != len(b) or a[:axis] + a[axis + 1 :] != b[:axis] + b[axis + 1 :]:
        raise ArgumentError(f"shapes {tuple(a)} and {tuple(b)} cannot be joined along dim {dim}")
    a[axis] += b[axis]
    return plan_gradients(grad_tensor, [input_tensor_a, input_tensor_b], keywords, a, dim=axis)


@_summing
def repeat_bw(
    grad_tensor: Tensor, input_tensor: Tensor, shape: Sequence[int], **keywords: Unpack[OneGradient]
) -> MultiPlan[Backward]:
    """Compute the gradient of ``repeat``, by summing :math:`g` over the copies.

    Args:
        shape: The number of copies along each dimension.

    Example:
        >>> grad = ttnn_ops.arange(4, dtype=ttnn_ops.float32, device=device)
        >>> x = ttnn_ops.ones([2], ttnn_ops.float32, device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.repeat_bw(grad, x, [2])[0])
        tensor([2., 4.])
    """
    if len(shape) < len(input_tensor.shape) or any(count < 0 for count in shape):
        raise ArgumentError(
            f"shape is {list(shape)}; expected a count for each of {tuple(input_tensor.shape)}"
        )
    sizes = input_tensor.shape.to_rank(len(shape))
    repeated = [size * count for size, count in zip(sizes, shape, strict=True)]
    return plan_gradients(grad_tensor, [input_tensor], keywords, repeated, counts=tuple(shape))


@_summing
def prod_bw(
    grad_tensor: Tensor,
    input_tensor: Tensor,
    *,
    dim: int | None = None,
    **keywords: Unpack[OneGradient],
) -> MultiPlan[Backward]:
    """Compute the gradient of ``prod``: :math:`g` times the product of the other elements.

    :math:`g` has the shape of the product, with or without the reduced dimensions. As in TTNN it
    may also have the input's shape, and its first position along them then counts.

    Args:
        dim: The dimension that was reduced; all of them by default.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([2.0, 0.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.prod_bw(ttnn_ops.ones([], device=device), x)[0])
        tensor([0., 6., 0.])
    """
    sizes = input_tensor.shape
    axes = range(len(sizes)) if dim is None else [check_dim(dim, input_tensor)]
    kept = [1 if axis in axes else size for axis, size in enumerate(sizes)]
    dropped = [size for axis, size in enumerate(sizes) if axis not in axes]
    shape = grad_tensor.shape if grad_tensor.shape in (sizes, dropped) else kept
    return plan_gradients(grad_tensor, [input_tensor], keywords, shape, dims=tuple(axes))


@op(accuracy=Accuracy.ACCUMULATED)
def embedding_bw(
    input_tensor: Tensor,
    weight_tensor: Tensor,
    output_gradient_tensor: Tensor,
    **placement: Unpack[Typed],
) -> Plan[Backward]:
    """Compute the gradient of ``embedding``: for each row, the sum of :math:`g` over its uses.

    The result is one tensor, not a list.

    Args:
        input_tensor: The indices.
        weight_tensor: The table.
        output_gradient_tensor: :math:`g`, with a row for each index, in any shape.

    Example:
        >>> indices = ttnn_ops.from_torch(torch.tensor([1, 1]), device=device)
        >>> table = ttnn_ops.zeros([2, 1], ttnn_ops.float32, device=device)
        >>> grad = ttnn_ops.from_torch(torch.tensor([[2.0], [3.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.embedding_bw(indices, table, grad)).tolist()
        [[0.0], [5.0]]
    """
    rows = embedding.function(input_tensor, weight_tensor).output.shape
    grad = check_floats(output_gradient_tensor)
    if grad.shape[-1:] != rows[-1:] or grad.volume != math.prod(rows):
        raise ArgumentError(
            f"{output_gradient_tensor} has shape {tuple(grad.shape)}; "
            f"expected the rows of {tuple(rows)}"
        )
    attributes = Backward(output_gradient_tensor, [weight_tensor], [True], {"rows": input_tensor})
    return Plan(check_floats(weight_tensor), attributes)


@GradientOp
def real_bw(
    grad_tensor: Tensor, input_tensor: Pair, **keywords: Unpack[Compute]
) -> MultiPlan[Backward]:
    """Compute the gradient of ``real``, :math:`g + 0i`.

    Example:
        >>> zero, two = (ttnn_ops.full([1], value, device=device) for value in (0, 2))
        >>> x = ttnn_ops.complex_tensor(two, zero)
        >>> [ttnn_ops.to_torch(part).item() for part in ttnn_ops.real_bw(two, x)[0]]
        [2.0, 0.0]
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords)


@GradientOp
def imag_bw(
    grad_tensor: Tensor, input_tensor: Pair, **keywords: Unpack[Compute]
) -> MultiPlan[Backward]:
    """Compute the gradient of ``imag``, :math:`ig`.

    Example:
        >>> zero, two = (ttnn_ops.full([1], value, device=device) for value in (0, 2))
        >>> x = ttnn_ops.complex_tensor(two, zero)
        >>> [ttnn_ops.to_torch(part).item() for part in ttnn_ops.imag_bw(two, x)[0]]
        [0.0, 2.0]
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords)


@GradientOp
def angle_bw(
    grad_tensor: Tensor, input_tensor: Pair, **keywords: Unpack[Compute]
) -> MultiPlan[Backward]:
    """Compute the gradient of ``angle``, :math:`i g x / |x|^2`.

    Example:
        >>> zero, two = (ttnn_ops.full([1], value, device=device) for value in (0, 2))
        >>> x = ttnn_ops.complex_tensor(two, zero)
        >>> [ttnn_ops.to_torch(part).item() for part in ttnn_ops.angle_bw(two, x)[0]]
        [0.0, 1.0]
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords)


@GradientOp
def conj_bw(
    grad_tensor: Pair, input_tensor: Pair, **keywords: Unpack[Compute]
) -> MultiPlan[Backward]:
    """Compute the gradient of ``conj``, the conjugate of :math:`g`.

    Example:
        >>> zero, one, two = (ttnn_ops.full([1], value, device=device) for value in (0, 1, 2))
        >>> grad, x = ttnn_ops.complex_tensor(two, one), ttnn_ops.complex_tensor(two, zero)
        >>> [ttnn_ops.to_torch(part).item() for part in ttnn_ops.conj_bw(grad, x)[0]]
        [2.0, -1.0]
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords)


@GradientOp
def polar_bw(
    grad_tensor: Pair, input_tensor: Pair, **keywords: Unpack[Compute]
) -> MultiPlan[Backward]:
    """Compute the gradient of ``polar`` with respect to the radius and the angle.

    Example:
        >>> zero, one, two = (ttnn_ops.full([1], value, device=device) for value in (0, 1, 2))
        >>> grad, x = ttnn_ops.complex_tensor(two, one), ttnn_ops.complex_tensor(two, zero)
        >>> [ttnn_ops.to_torch(part).item() for part in ttnn_ops.polar_bw(grad, x)[0]]
        [2.0, 2.0]
    """
    return plan_gradients(grad_tensor, [input_tensor], keywords)
