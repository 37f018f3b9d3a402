"""How ATen ops with no lowering are traced as ops that have one."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._decomp import core_aten_decompositions, get_decompositions
from torch.nn import functional

from ttnn_ops.pytorch.lowerings import LOWERINGS

aten = torch.ops.aten

#: Ops of torch's core set whose parts have lowerings.
_CORE = [aten.log_sigmoid_forward, aten._log_softmax]
#: Of ``mask_type``: the mask has a row for each sequence, and none for each query.
_PADDING_MASK = 1


def _self_attention(
    x: Tensor, heads: int, projections: tuple[Tensor, ...], mask: Tensor | None, kind: int | None
) -> Tensor:
    in_weight, in_bias, out_weight, out_bias = projections
    query, key, value = (
        functional.linear(x, weight, bias).unflatten(-1, (heads, -1)).transpose(1, 2)
        for weight, bias in zip(in_weight.chunk(3), in_bias.chunk(3), strict=True)
    )
    if mask is None:
        mixed = aten._scaled_dot_product_flash_attention_for_cpu(query, key, value)[0]
    else:
        # Unlike attention, the fused layer gives NaN for a query that sees no key.
        hidden = (mask[:, None, None] if kind == _PADDING_MASK else mask) != 0
        added = torch.zeros_like(hidden, dtype=x.dtype).masked_fill(hidden, -torch.inf)
        added = added.expand(*query.shape[:3], -1)
        attend = aten._scaled_dot_product_flash_attention_for_cpu
        mixed = attend(query, key, value, attn_mask=added)[0]
        mixed = mixed.masked_fill(hidden.all(-1, keepdim=True), torch.nan)
    return functional.linear(mixed.transpose(1, 2).flatten(2), out_weight, out_bias)


def _encoder_layer(x: Tensor, width: int, heads: int, *rest: Any) -> Any:
    """Undo the fusion that ``nn.TransformerEncoderLayer`` picks for inference."""
    projections, (use_gelu, norm_first, epsilon) = rest[:4], rest[4:7]
    norms, first, second = (rest[7:9], rest[9:11]), rest[11:13], rest[13:15]
    mask, kind = (*rest[15:], None, None)[:2]
    if x.is_nested or not x.is_cpu:
        return NotImplemented

    def attend(x: Tensor) -> Tensor:
        return _self_attention(x, heads, projections, mask, kind)

    def feed_forward(x: Tensor) -> Tensor:
        activation: Any = functional.gelu if use_gelu else functional.relu
        return functional.linear(activation(functional.linear(x, *first)), *second)

    for block, (weight, bias) in zip((attend, feed_forward), norms, strict=True):
        if norm_first:
            x = x + block(functional.layer_norm(x, (width,), weight, bias, epsilon))
        else:
            x = functional.layer_norm(x + block(x), (width,), weight, bias, epsilon)
    return x


@functools.cache
def decompositions() -> dict[Any, Callable[..., Any]]:
    table: dict[Any, Callable[..., Any]] = {
        **core_aten_decompositions(),
        **get_decompositions(_CORE),
        aten._transformer_encoder_layer_fwd.default: _encoder_layer,
    }
    return {target: parts for target, parts in table.items() if target not in LOWERINGS}
