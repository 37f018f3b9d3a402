"""Products, sums and conversions that TTNN keeps under ``experimental``."""

from collections.abc import Sequence
from typing import Any, Unpack

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import MemoryConfig
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops import core, matmul, reduction
from ttnn_ops.registry.ops.kv_cache import check_shape
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import Plan

#: Mamba's sizes, which TTNN builds into ``repeat_and_interleave_eltwise_mul``.
STATE_SIZE, MAMBA_CHANNELS = 32, 5120


class Summing(Compute, total=False):
    output: Tensor | None


class Multiplying(Typed, total=False):
    optional_output_tensor: Tensor | None
    compute_with_storage_grid_size: object
    math_fidelity: object
    config: object


_SPELLINGS = {"optional_output_tensor": "output_tensor"}


@op
def plus_one(
    input_tensor: Tensor, sub_core_grids: object = None, skip_negative_entries: bool = False
) -> Plan[Expression]:
    """Add 1 to each element of an int32 or uint32 tensor, in place.

    Args:
        skip_negative_entries: Whether to change only the elements from 0 to :math:`2^{31} - 2`,
            so that an idle user's position stays -1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1, 4]), ttnn_ops.int32, device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.plus_one(x, skip_negative_entries=True))
        tensor([-1,  5], dtype=torch.int32)
    """
    check_dtype(input_tensor, (DataType.INT32, DataType.UINT32))
    formula = "next_position" if skip_negative_entries else "plus_one"
    return Plan(input_tensor.spec, Apply(formula, (input_tensor,)), into=input_tensor)


@op(name="experimental.typecast", spellings=_SPELLINGS)
def typecast(
    input_tensor: Tensor,
    dtype: DataType,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
) -> Plan[Any]:
    """Convert a tensor to another ``dtype``, as ``typecast`` does.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([1.5]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.experimental.typecast(x, ttnn_ops.bfloat16))
        tensor([1.5000], dtype=torch.bfloat16)
    """
    plan: Plan[Any] = core.typecast.function(input_tensor, dtype)
    return plan


@op(
    name="experimental.fast_reduce_nc",
    accuracy=Accuracy.ACCUMULATED,
    spellings={"output": "output_tensor"},
)
def fast_reduce_nc(
    input: Tensor, *, dims: Sequence[int] = (), **placement: Unpack[Summing]
) -> Plan[Any]:
    """Add up the elements of ``input`` along ``dims``, which stay with size 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(3, 1, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.experimental.fast_reduce_nc(x, dims=[0]))
        tensor([[[3., 3.]]])
    """
    check_dtype(input, FLOAT_DTYPES)
    if not dims:
        raise ArgumentError("dims is empty; expected one dimension or more")
    plan: Plan[Any] = reduction.sum.function(input, dims, True)
    return plan


@op(name="experimental.minimal_matmul", accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def minimal_matmul(
    input_tensor: Tensor,
    weight_tensor: Tensor,
    *,
    bias_tensor: Tensor | None = None,
    fused_activation: Activation | None = None,
    **placement: Unpack[Multiplying],
) -> Plan[Any]:
    """Multiply by ``weight_tensor``, add ``bias_tensor`` and apply ``fused_activation``.

    It is ``linear`` under other names.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(2, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.experimental.minimal_matmul(x, x))[0]
        tensor([2., 2.])
    """
    plan: Plan[Any] = matmul.linear.function(
        input_tensor, weight_tensor, bias=bias_tensor, activation=fused_activation
    )
    return plan


def _per_user_product(a: Tensor, b: Tensor) -> Plan[tuple[Tensor, Tensor]]:
    for tensor in (a, b):
        check_dtype(tensor, FLOAT_DTYPES)
    check_shape(a, 1, "heads", "users", "inner size")
    check_shape(b, a.shape[2], "kv heads", a.shape[3], "columns")
    if not b.shape[1] or a.shape[1] % b.shape[1]:
        raise ArgumentError(f"{a} has {a.shape[1]} heads; expected a multiple of {b.shape[1]}")
    return Plan(a.spec.replace(shape=(*a.shape[:3], b.shape[3])), (a, b))


@op(name="experimental.group_attn_matmul", accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def group_attn_matmul(
    input_tensor_a: Tensor, input_tensor_b: Tensor, **placement: Unpack[Multiplying]
) -> Plan[tuple[Tensor, Tensor]]:
    """Multiply each user's row of each head by that user's own matrix.

    Args:
        input_tensor_a: The rows, of shape ``[1, heads, users, K]``.
        input_tensor_b: The matrices, ``[users, kv heads, K, N]``. Consecutive heads share one.

    Example:
        >>> a = ttnn_ops.from_torch(torch.ones(1, 4, 3, 8), device=device)
        >>> b = ttnn_ops.from_torch(torch.ones(3, 2, 8, 5), device=device)
        >>> ttnn_ops.experimental.group_attn_matmul(a, b).shape
        Shape([1, 4, 3, 5])
    """
    return _per_user_product(input_tensor_a, input_tensor_b)


@op(name="experimental.attn_matmul", accuracy=Accuracy.ACCUMULATED, spellings=_SPELLINGS)
def attn_matmul(
    input_tensor_a: Tensor, input_tensor_b: Tensor, **placement: Unpack[Multiplying]
) -> Plan[tuple[Tensor, Tensor]]:
    """Multiply each user's rows by that user's own matrix, as ``group_attn_matmul`` does.

    Example:
        >>> a = ttnn_ops.from_torch(torch.ones(1, 4, 3, 8), device=device)
        >>> b = ttnn_ops.from_torch(torch.ones(3, 1, 8, 5), device=device)
        >>> ttnn_ops.experimental.attn_matmul(a, b).shape
        Shape([1, 4, 3, 5])
    """
    return _per_user_product(input_tensor_a, input_tensor_b)


@op(
    name="experimental.repeat_and_interleave_eltwise_mul",
    accuracy=Accuracy.POINTWISE,
    spellings=_SPELLINGS,
)
def repeat_and_interleave_eltwise_mul(
    a: Tensor, b: Tensor, **placement: Unpack[Multiplying]
) -> Plan[tuple[Tensor, Tensor]]:
    """Multiply 32 states by each of some channels, into rows of ``channels * 32`` elements.

    Args:
        a: Rows of 32 states, which repeat for each channel; or rows as wide as the result's.
        b: Rows with one element for each channel; or, with 5,120 channels, rows as wide as the
            result's.

    Example:
        >>> a = ttnn_ops.from_torch(torch.ones(1, 1, 1, 32), device=device)
        >>> b = ttnn_ops.from_torch(torch.tensor([[[[2.0, 3.0]]]]), device=device)
        >>> product = ttnn_ops.experimental.repeat_and_interleave_eltwise_mul(a, b)
        >>> ttnn_ops.to_torch(product).flatten()[30:34]
        tensor([2., 2., 3., 3.])
    """
    for tensor in (a, b):
        check_dtype(tensor, FLOAT_DTYPES)
    check_shape(a, "batch", "heads", "rows", "width")
    check_shape(b, *a.shape[:3], "width")
    width = b.shape[3] if b.shape[3] == STATE_SIZE * MAMBA_CHANNELS else STATE_SIZE * b.shape[3]
    if a.shape[3] not in (STATE_SIZE, width):
        raise ArgumentError(f"{a} has width {a.shape[3]}; expected {STATE_SIZE} or {width}")
    return Plan(a.spec.replace(shape=(*a.shape[:3], width)), (a, b))
