"""Matrix products.

Shapes follow ``torch.matmul``: leading dimensions broadcast, and a vector counts as one row on the
left or one column on the right. ``transpose_a`` and ``transpose_b`` swap an operand's last two
dimensions first. The operands are floats of any dtypes, and the result has the dtype of the first
unless ``dtype`` names another.

``activation``, or else the ``fused_activation`` of ``program_config``, is applied to the float32
result before its one rounding. The rest of a program config is a hardware hint.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import broadcast, check_broadcast, check_dtype
from ttnn_ops.registry.expression import Apply, Expression, activate
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import MultiPlan, Plan, Scalar

#: Stands for the matrix product in an epilogue.
PRODUCT = "product"


class Configured(Typed, total=False):
    program_config: Any
    optional_output_tensor: Tensor | None
    core_grid: object
    output_tile: object


class Product(Configured, total=False):
    transpose_a: bool
    transpose_b: bool
    activation: Activation | None
    global_cb: object
    prefetcher_pipes: object


class Matmul(NamedTuple):
    a: Tensor
    b: Tensor
    transpose_a: bool
    transpose_b: bool
    #: The broadcast leading dimensions.
    batch: tuple[int, ...]
    #: The product's shape, before a bias broadcasts with it.
    shape: tuple[int, ...]
    bias: Tensor | None
    #: The result, as an expression of `PRODUCT` and the bias.
    epilogue: Expression
    #: Whether the bias is one row that the caller padded to a tile's height.
    padded_bias: bool = False


def _operand_shape(tensor: Tensor, transposed: bool) -> tuple[int, ...]:
    check_dtype(tensor, FLOAT_DTYPES)
    shape, needed = tuple(tensor.shape), 2 if transposed else 1
    if len(shape) < needed:
        raise ArgumentError(f"{tensor} has shape {shape}; expected rank {needed} or more")
    return (*shape[:-2], shape[-1], shape[-2]) if transposed else shape


def _is_padded_row(bias: Tensor, shape: tuple[int, ...]) -> bool:
    *leading, rows, columns = (1, 1, *bias.shape)
    clashes = rows in (16, 32) and shape[-2] not in (1, rows)
    return clashes and columns == shape[-1] and set(leading) <= {1}


def _product(a: Tensor, b: Tensor, bias: Tensor | None, options: Product) -> Plan[Matmul]:
    transposed = options.get("transpose_a", False), options.get("transpose_b", False)
    left, right = map(_operand_shape, (a, b), transposed)
    shapes = f"{a} has shape {tuple(a.shape)} and {b} has shape {tuple(b.shape)}"
    if left[-1] != right[-2:][0]:
        raise ArgumentError(f"{shapes}; the inner sizes {left[-1]} and {right[-2:][0]} differ")
    batch = broadcast(left[:-2], right[:-2])
    if batch is None:
        raise ArgumentError(f"{shapes}; the leading dimensions do not broadcast")
    shape = (*batch, *left[-2:-1], *right[1:][-1:])
    output = a.spec.replace(shape=shape)
    epilogue: Expression = PRODUCT
    padded = False
    if bias is not None:
        check_dtype(bias, FLOAT_DTYPES)
        padded = min(len(left), len(right)) > 1 and _is_padded_row(bias, shape)
        kept = (*bias.shape[: -len(shape)], *shape)
        output = output.replace(shape=kept if padded else check_broadcast(shape, bias))
        epilogue = Apply("add", (PRODUCT, bias))
    fused = getattr(options.get("program_config"), "fused_activation", None)
    if activation := fused or options.get("activation"):
        epilogue = activate(epilogue, output, [activation])
    return Plan(output, Matmul(a, b, *transposed, batch, shape, bias, epilogue, padded))


_SPELLINGS = {"optional_output_tensor": "output_tensor"}


@op(accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def matmul(
    input_tensor_a: Tensor, input_tensor_b: Tensor, **options: Unpack[Product]
) -> Plan[Matmul]:
    r"""Multiply two matrices, or two batches of them: :math:`\sum_k a_{ik} b_{kj}`.

    Example:
        >>> a = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.matmul(a, a, transpose_b=True))
        tensor([[5.]])
    """
    return _product(input_tensor_a, input_tensor_b, None, options)


@op(accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def linear(
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    *,
    bias: Tensor | None = None,
    **options: Unpack[Product],
) -> Plan[Matmul]:
    r"""Multiply by a weight matrix and add a bias: :math:`\sum_k a_{ik} b_{kj} + c_j`.

    Args:
        input_tensor_a: The activations, of shape ``[..., M, K]``.
        input_tensor_b: The weight, of shape ``[K, N]``: the transpose of a torch ``Linear``'s.
        bias: A tensor that broadcasts with the product, usually ``[N]`` or ``[1, N]``. If it
            does not only because it has 16 or 32 rows, it counts as a row padded to a tile's
            height, and its first row is used.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 2.0]]), device=device)
        >>> weight = ttnn_ops.from_torch(torch.eye(2), device=device)
        >>> bias = ttnn_ops.from_torch(torch.tensor([-5.0, 5.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.linear(x, weight, bias=bias, activation="relu"))
        tensor([[0., 7.]])
    """
    return _product(input_tensor_a, input_tensor_b, bias, options)


@op(accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def addmm(
    input_tensor: Tensor,
    mat1_tensor: Tensor,
    mat2_tensor: Tensor,
    *,
    alpha: Scalar = 1.0,
    beta: float = 1.0,
    **options: Unpack[Configured],
) -> Plan[Matmul]:
    r"""Add a scaled product to a scaled tensor: :math:`\beta c + \alpha\, a b`.

    Args:
        input_tensor: :math:`c`, which broadcasts to the product's shape.
        mat1_tensor: :math:`a`.
        mat2_tensor: :math:`b`.
        alpha: The product's factor.
        beta: The factor of :math:`c`. If it is 0, neither the values nor the shape of :math:`c`
            matter.

    Example:
        >>> a = ttnn_ops.from_torch(torch.tensor([[3.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.addmm(a, a, a, alpha=2, beta=-1))
        tensor([[15.]])
    """
    plain = _product(mat1_tensor, mat2_tensor, None, {})
    output, product = plain.output, plain.attributes
    epilogue = Apply("multiply", (PRODUCT, alpha))
    if beta:
        check_dtype(input_tensor, FLOAT_DTYPES)
        if broadcast(product.shape, input_tensor.shape) != product.shape:
            raise ArgumentError(
                f"{input_tensor} has shape {tuple(input_tensor.shape)}; "
                f"expected the product's shape {product.shape}, or one that broadcasts to it"
            )
        product = product._replace(bias=input_tensor)
        epilogue = Apply("add", (epilogue, Apply("multiply", (input_tensor, beta))))
    fused = getattr(options.get("program_config"), "fused_activation", None)
    activated = activate(epilogue, output, [fused] if fused else None)
    return Plan(output, product._replace(epilogue=activated))


@op(accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def matmul_batched_weights(
    input_tensor_a: Tensor, input_tensors_b: Sequence[Tensor], **options: Unpack[Product]
) -> MultiPlan[list[Matmul]]:
    """Multiply one tensor by each of several weights, giving a list.

    Args:
        input_tensor_a: The left operand of every product.
        input_tensors_b: The right operands.

    Example:
        >>> a, b = (ttnn_ops.from_torch(torch.tensor([[x]]), device=device) for x in (2.0, 5.0))
        >>> [product.item() for product in ttnn_ops.matmul_batched_weights(a, [a, b])]
        [4.0, 10.0]
    """
    if not input_tensors_b:
        raise ArgumentError("input_tensors_b is empty; expected at least one tensor")
    plans = [_product(input_tensor_a, b, None, options) for b in input_tensors_b]
    return MultiPlan([plan.output for plan in plans], [plan.attributes for plan in plans])
