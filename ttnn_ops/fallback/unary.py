"""References for unary ops."""

import math
from collections.abc import Sequence

import torch

from ttnn_ops.core.activation import Activation, GeluVariant
from ttnn_ops.fallback.binary import divide
from ttnn_ops.fallback.floors import Bounded, activate, input_rounding
from ttnn_ops.registry.ops import unary as ops

ops.exp.fallback(torch.exp)
ops.tanh.fallback(torch.tanh)
ops.relu.fallback(torch.relu)
ops.exp2.fallback(torch.exp2)
ops.expm1.fallback(torch.expm1)
ops.log.fallback(torch.log)
ops.log2.fallback(torch.log2)
ops.log10.fallback(torch.log10)
ops.log1p.fallback(torch.log1p)
ops.sqrt.fallback(torch.sqrt)
ops.rsqrt.fallback(torch.rsqrt)
ops.square.fallback(torch.square)
ops.sin.fallback(torch.sin)
ops.cos.fallback(torch.cos)
ops.tan.fallback(torch.tan)
ops.asin.fallback(torch.asin)
ops.acos.fallback(torch.acos)
ops.atan.fallback(torch.atan)
ops.sinh.fallback(torch.sinh)
ops.cosh.fallback(torch.cosh)
ops.asinh.fallback(torch.asinh)
ops.acosh.fallback(torch.acosh)
ops.atanh.fallback(torch.atanh)
ops.deg2rad.fallback(torch.deg2rad)
ops.rad2deg.fallback(torch.rad2deg)
ops.erf.fallback(torch.erf)
ops.erfc.fallback(torch.erfc)
ops.erfinv.fallback(torch.erfinv)
ops.i0.fallback(torch.i0)
ops.lgamma.fallback(torch.lgamma)
ops.digamma.fallback(torch.digamma)
ops.i1.fallback(torch.special.i1)


def gated(values: torch.Tensor, gate: torch.Tensor) -> torch.Tensor:
    """Multiply by a gate that vanishes at minus infinity, where torch's own ops give NaN."""
    return values.clamp(min=torch.finfo(values.dtype).min) * gate


@ops.gelu.fallback(floor=input_rounding)
def gelu(
    input_tensor: torch.Tensor, *, variant: GeluVariant = GeluVariant.Accurate
) -> torch.Tensor:
    # erfc and sigmoid stay accurate in the negative tail, where 1 + erf and 1 + tanh cancel.
    if variant is GeluVariant.Tanh:
        inner = math.sqrt(2 / math.pi) * (input_tensor + 0.044715 * input_tensor**3)
        return gated(input_tensor, torch.sigmoid(2 * inner))
    return gated(input_tensor, torch.erfc(input_tensor * -math.sqrt(0.5)) / 2)


@ops.silu.fallback
def silu(input_tensor: torch.Tensor) -> torch.Tensor:
    return gated(input_tensor, torch.sigmoid(input_tensor))


@ops.reciprocal.fallback
def reciprocal(
    input_tensor: torch.Tensor | tuple[torch.Tensor, ...],
) -> torch.Tensor | tuple[torch.Tensor, ...]:
    if not isinstance(input_tensor, tuple):
        return input_tensor.reciprocal()
    real, imaginary = input_tensor
    norm = real.square() + imaginary.square()
    return real / norm, -imaginary / norm


@ops.cbrt.fallback
def cbrt(input_tensor: torch.Tensor) -> torch.Tensor:
    return input_tensor.abs().pow(1 / 3).copysign(input_tensor.detach())


@ops.logit.fallback
def logit(input_tensor: torch.Tensor, eps: float | None = None) -> torch.Tensor:
    if eps is not None:
        input_tensor = torch.where(input_tensor < eps, eps, input_tensor.clamp(max=1 - eps))
    return torch.logit(input_tensor)


@ops.rpow.fallback
def rpow(input_tensor: torch.Tensor, exponent: float) -> torch.Tensor:
    return torch.pow(input_tensor.new_tensor(exponent), input_tensor)


@ops.rdiv.fallback
def rdiv(
    input_tensor: torch.Tensor, value: float, *, rounding_mode: str | None = None
) -> torch.Tensor:
    return divide(input_tensor.new_tensor(value), input_tensor, rounding_mode)


@ops.polygamma.fallback
def polygamma(input_tensor: torch.Tensor, k: int) -> torch.Tensor:
    return torch.polygamma(k, input_tensor)


@ops.multigammaln.fallback
def multigammaln(input_tensor: torch.Tensor) -> torch.Tensor:
    terms = [torch.lgamma(input_tensor - index / 2) for index in range(4)]
    return torch.stack(terms).sum(0) + 3 * math.log(math.pi)


def _chain_floor(input_tensor: torch.Tensor, ops_chain: Sequence[Activation]) -> torch.Tensor:
    return Bounded(input_tensor, torch.zeros_like(input_tensor)).activated(ops_chain).error


@ops.unary_chain.fallback(floor=_chain_floor)
def unary_chain(input_tensor: torch.Tensor, ops_chain: Sequence[Activation]) -> torch.Tensor:
    return activate(input_tensor, ops_chain)
