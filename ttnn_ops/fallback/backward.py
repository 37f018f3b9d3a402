"""References for backward ops: autograd of the forward op's fallback."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ttnn_ops.core.activation import GeluVariant
from ttnn_ops.core.catalogue import OPERATIONS
from ttnn_ops.registry.gradient import TARGETS, GradientOp
from ttnn_ops.registry.ops import backward as ops
from ttnn_ops.registry.ops import backward_binary as binary
from ttnn_ops.registry.ops import backward_unary as unary
from ttnn_ops.registry.reference import find_tensors, map_tensors

Function = Callable[..., Any]


def _forward(name: str, *args: Any, **kwargs: Any) -> Any:
    operation: Any = OPERATIONS[name]
    return operation.reference.function(*args, **kwargs)


# The caller may be inside `torch.no_grad` or `torch.inference_mode`.
@torch.inference_mode(False)
@torch.enable_grad()
def _gradients(
    function: Function, grad: Any, arguments: Sequence[Any], wanted: Sequence[int]
) -> list[torch.Tensor]:
    """Return the gradients of the arguments at some positions; two for a complex one."""
    grad, arguments = map_tensors(
        (grad, list(arguments)), torch.Tensor, lambda x: x.detach().clone()
    )
    leaves = find_tensors([arguments[position] for position in wanted], torch.Tensor)
    for leaf in leaves:
        leaf.requires_grad_()
    pairs = zip(
        *(find_tensors(each, torch.Tensor) for each in (function(*arguments), grad)), strict=True
    )
    # A result that is constant, or that depends on none of the leaves, has no graph.
    connected = [(result, seed) for result, seed in pairs if result.requires_grad]
    if not connected:
        return [torch.zeros_like(leaf) for leaf in leaves]
    results, seeds = zip(*connected, strict=True)
    return list(torch.autograd.grad(results, leaves, seeds, materialize_grads=True))


def _attach(
    operation: GradientOp[...], function: Function, operands: Sequence[int] | None = None
) -> None:
    """Make the gradient of a function an op's fallback.

    The function takes the op's named arguments after ``grad_tensor``, in order. Those at the
    positions `operands` get a gradient; by default every tensor does.
    """

    signature = _own_signature(operation)

    def fallback(*args: Any, **kwargs: Any) -> list[torch.Tensor]:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        grad, *arguments = bound.args
        tensors = [at for at, each in enumerate(arguments) if find_tensors(each, torch.Tensor)]
        flags = bound.kwargs["are_required_outputs"] or [True] * len(tensors)
        wanted = [at for at, flag in zip(operands or tensors, flags, strict=False) if flag]
        return _gradients(function, grad, arguments, wanted)

    fallback.__signature__ = signature  # type: ignore[attr-defined]
    operation.fallback(fallback)


def _own_signature(operation: GradientOp[...]) -> inspect.Signature:
    """Return the op's own parameters. TTNN's golden functions take the named ones by position."""
    *named, _keywords = inspect.signature(operation.function).parameters.values()
    positional = [each.replace(kind=each.POSITIONAL_OR_KEYWORD) for each in named]
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in ("are_required_outputs", *TARGETS)
    ]
    return inspect.Signature([*positional, *keywords])


def _or_complex(real: Function, on_complex: Function) -> Function:
    """Extend a function to pairs, which the forward ops of real tensors do not take."""

    def function(*arguments: Any) -> Any:
        if not isinstance(arguments[0], tuple):
            return real(*arguments)
        joined = (torch.complex(*each) if isinstance(each, tuple) else each for each in arguments)
        result = on_complex(*joined)
        return (result.real, result.imag) if result.is_complex() else result

    return function


def _named(name: str) -> Function:
    return functools.partial(_forward, name)


def _gelu(x: torch.Tensor, approximate: str | None, variant: GeluVariant) -> Any:
    return _forward("gelu", x, variant=GeluVariant.Tanh if approximate == "tanh" else variant)


def _divide(a: Any, b: Any, rounding_mode: str | None) -> Any:
    # Rounding has no slope, and autograd would multiply that zero by an infinite quotient's.
    quotient = _forward("divide", a, b)
    return quotient.detach() if rounding_mode else quotient


def _prod(grad_tensor: torch.Tensor, input_tensor: torch.Tensor, dim: int | None) -> Any:
    if dim is None or not input_tensor.ndim:
        grad_tensor, input_tensor, dim = grad_tensor.flatten(), input_tensor.flatten(), 0
    if not input_tensor.numel():
        return input_tensor
    if grad_tensor.ndim == input_tensor.ndim:
        grad_tensor = grad_tensor.select(dim, 0)
    return _gradients(torch.prod, grad_tensor, [input_tensor, dim], [0])[0]


@ops.prod_bw.fallback
def prod_bw(
    grad_tensor: torch.Tensor,
    input_tensor: torch.Tensor,
    *,
    dim: int | None = None,
    input_grad: torch.Tensor | None = None,
) -> list[torch.Tensor]:
    return [_prod(grad_tensor, input_tensor, dim).reshape(input_tensor.shape)]


@ops.embedding_bw.fallback
def embedding_bw(
    input_tensor: torch.Tensor, weight_tensor: torch.Tensor, output_gradient_tensor: torch.Tensor
) -> torch.Tensor:
    def rows(table: torch.Tensor) -> Any:
        return _forward("embedding", input_tensor.clone(), table).view(output_gradient_tensor.shape)

    return _gradients(rows, output_gradient_tensor, [weight_tensor], [0])[0]


# These ops take other arguments than their forward ops do.
_attach(ops.concat_bw, lambda a, b, dim: _forward("concat", [a, b], dim))
_attach(unary.gelu_bw, _gelu)
_attach(unary.rdiv_bw, lambda x, scalar, rounding_mode: _divide(scalar, x, rounding_mode))
_attach(binary.bias_gelu_bw, lambda a, b, *variant: _gelu(a + b, *variant))
_attach(binary.addcmul_bw, lambda a, b, c, alpha: _forward("addcmul", a, b, c, value=alpha))
_attach(binary.addcdiv_bw, lambda a, b, c, alpha: _forward("addcdiv", a, b, c, value=alpha))
_attach(unary.fill_bw, lambda x: _forward("fill", x, 0))
_attach(unary.fill_zero_bw, lambda x: _forward("fill", x, 0))

# Bounds and conditions get no gradient.
_attach(unary.clamp_bw, _named("clamp"), operands=[0])
_attach(unary.clip_bw, _named("clip"), operands=[0])
_attach(binary.where_bw, _named("where"), operands=[1, 2])

# As in torch and TTNN, the slope is 0 at the limits, where that of the forward op's clamp is 1.
_attach(unary.hardtanh_bw, lambda x, low, high: torch.where((x <= low) | (x >= high), 0, x))
# The forward op's reference bounds the exponent, which would hide a gradient that overflows.
_attach(binary.ldexp_bw, lambda a, b: a * torch.exp2(b))
# TTNN passes the gradient to the source and to the destination, as a sum does.
_attach(binary.assign_bw, lambda a, b: a.clone() if b is None else a + b)

_attach(unary.abs_bw, _or_complex(_named("abs"), torch.abs))
_attach(unary.reciprocal_bw, _or_complex(_named("reciprocal"), torch.reciprocal))
_attach(binary.mul_bw, _or_complex(_named("multiply"), torch.mul))
_attach(binary.div_bw, _or_complex(_divide, lambda a, b, _: a / b))
_attach(
    binary.add_bw,
    _or_complex(
        lambda a, b, alpha: _forward("add", a, alpha * b), lambda a, b, alpha: a + alpha * b
    ),
)
_attach(
    binary.sub_bw,
    _or_complex(
        lambda a, b, alpha: _forward("subtract", a, alpha * b), lambda a, b, alpha: a - alpha * b
    ),
)

for _operation in OPERATIONS.values():
    if isinstance(_operation, GradientOp) and _operation.reference is None:
        _attach(_operation, _named(_operation.forward))
