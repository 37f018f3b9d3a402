"""References for activation functions."""

import torch
from torch.nn import functional

from ttnn_ops.fallback.floors import input_rounding
from ttnn_ops.fallback.unary import gated, silu
from ttnn_ops.registry.ops import unary_activation as ops

ops.sigmoid.fallback(torch.sigmoid)
ops.sigmoid_accurate.fallback(torch.sigmoid)
ops.log_sigmoid.fallback(functional.logsigmoid)
ops.swish.fallback(silu)
ops.relu6.fallback(functional.relu6)
ops.tanhshrink.fallback(functional.tanhshrink, floor=input_rounding)


@ops.mish.fallback
def mish(input_tensor: torch.Tensor) -> torch.Tensor:
    return gated(input_tensor, torch.tanh(functional.softplus(input_tensor, threshold=50)))


@ops.softplus.fallback
def softplus(
    input_tensor: torch.Tensor, beta: float = 1.0, threshold: float = 20.0
) -> torch.Tensor:
    scaled = beta * input_tensor
    smooth = -functional.logsigmoid(-scaled) / beta
    return torch.where(scaled > threshold, input_tensor, smooth)


@ops.softsign.fallback
def softsign(input_tensor: torch.Tensor) -> torch.Tensor:
    return functional.softsign(input_tensor.clamp(-1e300, 1e300))


@ops.softcap.fallback
def softcap(input_tensor: torch.Tensor, beta: float) -> torch.Tensor:
    return beta * torch.tanh(input_tensor / beta)


@ops.relu_max.fallback
def relu_max(input_tensor: torch.Tensor, upper_limit: float) -> torch.Tensor:
    return input_tensor.clamp(max=upper_limit).relu()


@ops.relu_min.fallback
def relu_min(input_tensor: torch.Tensor, lower_limit: float) -> torch.Tensor:
    return input_tensor.clamp(min=lower_limit)


@ops.leaky_relu.fallback
def leaky_relu(input_tensor: torch.Tensor, negative_slope: float = 0.01) -> torch.Tensor:
    return functional.leaky_relu(input_tensor, negative_slope)


@ops.elu.fallback
def elu(input_tensor: torch.Tensor, alpha: float = 1.0) -> torch.Tensor:
    return functional.elu(input_tensor, alpha)


@ops.celu.fallback
def celu(input_tensor: torch.Tensor, alpha: float = 1.0) -> torch.Tensor:
    curve = alpha * torch.expm1(input_tensor.clamp(max=0) / alpha)
    return torch.where(input_tensor > 0, input_tensor, curve)


@ops.selu.fallback
def selu(input_tensor: torch.Tensor, scale: float = 1.0507, alpha: float = 1.67326) -> torch.Tensor:
    return scale * functional.elu(input_tensor, alpha)


@ops.xielu.fallback
def xielu(input_tensor: torch.Tensor, alpha_p: float = 0.8, alpha_n: float = 0.8) -> torch.Tensor:
    # In float32, as the op takes them: the defaults arrive here unrounded.
    above, below = torch.tensor([alpha_p, alpha_n], dtype=torch.float32).tolist()
    positive = input_tensor * (above * input_tensor + 0.5)
    negative = below * torch.expm1(input_tensor.clamp(max=-1e-6)) + (0.5 - below) * input_tensor
    return torch.where(input_tensor > 0, positive, negative)


@ops.hardsigmoid.fallback
def hardsigmoid(input_tensor: torch.Tensor) -> torch.Tensor:
    return functional.relu6(input_tensor + 3) / 6


@ops.hardswish.fallback
def hardswish(input_tensor: torch.Tensor) -> torch.Tensor:
    return gated(input_tensor, hardsigmoid(input_tensor))


@ops.hardmish.fallback
def hardmish(input_tensor: torch.Tensor) -> torch.Tensor:
    return gated(input_tensor, (input_tensor + 2.8).clamp(0, 5) / 5)


@ops.hardtanh.fallback
def hardtanh(
    input_tensor: torch.Tensor, min_val: float = -1.0, max_val: float = 1.0
) -> torch.Tensor:
    if not input_tensor.is_floating_point():
        min_val, max_val = int(min_val), int(max_val)
    return input_tensor.clamp(min_val, max_val)


@ops.hardshrink.fallback
def hardshrink(input_tensor: torch.Tensor, lambd: float = 0.5) -> torch.Tensor:
    return torch.where(input_tensor.abs() <= lambd, 0, input_tensor)


@ops.softshrink.fallback
def softshrink(input_tensor: torch.Tensor, lambd: float = 0.5) -> torch.Tensor:
    return torch.where(input_tensor.abs() <= lambd, 0, input_tensor - lambd * input_tensor.sign())


@ops.threshold.fallback
def threshold(input_tensor: torch.Tensor, threshold: float, value: float) -> torch.Tensor:
    return torch.where(input_tensor <= threshold, value, input_tensor)


@ops.heaviside.fallback
def heaviside(input_tensor: torch.Tensor, value: float) -> torch.Tensor:
    return torch.heaviside(input_tensor, input_tensor.new_tensor(value))
