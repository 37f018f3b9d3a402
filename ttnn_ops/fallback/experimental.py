"""References for the experimental products, sums and conversions."""

from collections.abc import Sequence
from typing import Any

import torch

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.fallback import core
from ttnn_ops.fallback.floors import accumulation, magnitude
from ttnn_ops.registry.ops import experimental as ops
from ttnn_ops.registry.ops.matmul import linear
from ttnn_ops.registry.reference import Reference


@ops.plus_one.fallback
def plus_one(input_tensor: torch.Tensor, skip_negative_entries: bool = False) -> torch.Tensor:
    wide = input_tensor.long()
    step = (wide >= 0) & (wide < 2**31 - 1) if skip_negative_entries else 1
    return (wide + step).to(input_tensor.dtype)


@ops.typecast.fallback
def typecast(input_tensor: torch.Tensor, dtype: DataType) -> torch.Tensor:
    return core.typecast(input_tensor, dtype)


def _sum_floor(input: torch.Tensor, *, dims: Sequence[int]) -> torch.Tensor:
    total, sizes = (fast_reduce_nc(each, dims=dims) for each in (input, magnitude(input)))
    return accumulation(total, sizes, input.numel() // max(1, total.numel()))


@ops.fast_reduce_nc.fallback(floor=_sum_floor)
def fast_reduce_nc(input: torch.Tensor, *, dims: Sequence[int] = ()) -> torch.Tensor:
    return input.sum(tuple(dims), keepdim=True)


def _linear() -> Reference:
    assert linear.reference is not None
    return linear.reference


def _minimal_floor(*tensors: torch.Tensor, **given: Any) -> Any:
    options = {"bias": given.get("bias_tensor"), "activation": given.get("fused_activation")}
    return _linear().error_floor(tensors, options)


@ops.minimal_matmul.fallback(floor=_minimal_floor)
def minimal_matmul(
    input_tensor: torch.Tensor,
    weight_tensor: torch.Tensor,
    *,
    bias_tensor: torch.Tensor | None = None,
    fused_activation: Activation | None = None,
) -> Any:
    options = {"bias": bias_tensor, "activation": fused_activation}
    return _linear().run((input_tensor, weight_tensor), options)


def per_user_product(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    rows: torch.Tensor = a[0].transpose(0, 1).unflatten(1, (b.shape[1], a.shape[1] // b.shape[1]))
    return (rows @ b).flatten(1, 2).transpose(0, 1)[None]


def _product_floor(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    sizes = per_user_product(magnitude(a), magnitude(b))
    return accumulation(per_user_product(a, b), sizes, a.shape[-1])


for _op in (ops.group_attn_matmul, ops.attn_matmul):
    _op.fallback(per_user_product, floor=_product_floor)


@ops.repeat_and_interleave_eltwise_mul.fallback
def repeat_and_interleave_eltwise_mul(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    if b.shape[-1] != ops.STATE_SIZE * ops.MAMBA_CHANNELS:
        b = b.repeat_interleave(ops.STATE_SIZE, -1)
    return a.repeat(1, 1, 1, b.shape[-1] // max(1, a.shape[-1])) * b
