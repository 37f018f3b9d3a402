"""torch's own kernels as candidates, and the calls on which torch is known to be wrong."""

import torch
from torch.nn import functional

import ttnn_ops as ops


def _supported(*tensors, **unsupported):
    dtypes = {each.dtype for each in tensors if isinstance(each, torch.Tensor)}
    if any(value is not None for value in unsupported.values()):
        raise ops.Decline("torch has no such fused kernel")
    if len(dtypes) > 1 or dtypes & {torch.uint16, torch.uint32, torch.bool}:
        raise ops.Decline("torch has no kernel for these dtypes")


def _unary(function):
    return lambda x: _supported(x) or function(x)


def _binary(function):
    def kernel(a, b, **fused):
        _supported(a, b, scalar_first=None if isinstance(a, torch.Tensor) else a, **fused)
        return function(a, b)

    return kernel


def _reduction(function):
    def kernel(x, dim=None, keepdim=False, scalar=1):
        _supported(x, scalar=None if scalar == 1 else scalar)
        return function(x, dim, keepdim)

    return kernel


def _linear(a, b, bias=None, transpose_a=False, transpose_b=False, **fused):
    _supported(a, b, bias, matrix_bias=None if bias is None or bias.ndim == 1 else bias, **fused)
    a, b = a.mT if transpose_a else a, b.mT if transpose_b else b
    return a @ b if bias is None else functional.linear(a, b.mT, bias)


def _layer_norm(x, epsilon=1e-12, weight=None, bias=None, **fused):
    _supported(x, weight, bias, **fused)
    weight, bias = (each if each is None else each.flatten() for each in (weight, bias))
    return functional.layer_norm(x, x.shape[-1:], weight, bias, epsilon)


def _gelu(x, variant=None):
    return functional.gelu(x, approximate="tanh" if variant is ops.GeluVariant.Tanh else "none")


KERNELS = {
    "exp": _unary(torch.exp),
    "tanh": _unary(torch.tanh),
    "relu": _unary(torch.relu),
    "silu": _unary(functional.silu),
    "gelu": _gelu,
    "add": _binary(torch.add),
    "subtract": _binary(torch.sub),
    "multiply": _binary(torch.mul),
    "sum": _reduction(torch.sum),
    "mean": _reduction(torch.mean),
    "softmax": lambda x, dim=-1: torch.softmax(x, dim),
    "layer_norm": _layer_norm,
    "matmul": _linear,
    "linear": _linear,
    "concat": lambda tensors, dim=0, groups=1: (
        _supported(groups=groups - 1 or None) or torch.cat(tensors, dim)
    ),
    "permute": torch.permute,
    "transpose": torch.transpose,
}


def meets_a_known_fault(name, x, *others):
    """Whether a call has data on which torch's kernel may be outside its budget."""
    if name == "gelu":
        return x.dtype == torch.float32 or not (x.float().abs() < 1e38).all()
    if name == "silu":
        return bool((x.float() < -88).any())
    if name == "layer_norm":
        return bool((x.float().abs() > 1e17).any())
    if name in ("add", "subtract") and isinstance(others[0], float):
        return x.dtype == torch.bfloat16 and torch.tensor(others[0]).bfloat16().item() != others[0]
    return False
