"""References for comparisons, logic, and functions of integers and of bits."""

from functools import partial

import numpy
import torch

from ttnn_ops.fallback.binary import Activations, Operand, attach, fused_result
from ttnn_ops.registry.ops import binary_exact as ops

attach(torch.eq, ops.eq, ops.eq_)
attach(torch.ne, ops.ne, ops.ne_)
attach(torch.gt, ops.gt, ops.gt_)
attach(torch.ge, ops.ge, ops.ge_)
attach(torch.lt, ops.lt, ops.lt_)
attach(torch.le, ops.le, ops.le_)
attach(torch.logical_and, ops.logical_and, ops.logical_and_)
attach(torch.logical_or, ops.logical_or, ops.logical_or_)
attach(torch.logical_xor, ops.logical_xor, ops.logical_xor_)
attach(torch.bitwise_and, ops.bitwise_and)
attach(torch.bitwise_or, ops.bitwise_or)
attach(torch.bitwise_xor, ops.bitwise_xor)
attach(torch.bitwise_left_shift, ops.bitwise_left_shift, ops.logical_left_shift)
attach(torch.bitwise_right_shift, ops.bitwise_right_shift)
# torch's own two go wrong at the most negative integer.
attach(lambda a, b: torch.as_tensor(numpy.gcd(a.numpy(), b.numpy())), ops.gcd)
attach(lambda a, b: torch.as_tensor(numpy.lcm(a.numpy(), b.numpy())), ops.lcm)
ops.nextafter.fallback(torch.nextafter)


@ops.isclose.fallback
def isclose(
    input_tensor_a: torch.Tensor,
    input_tensor_b: torch.Tensor,
    *,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    equal_nan: bool = False,
) -> torch.Tensor:
    a, b = input_tensor_a.double(), input_tensor_b.double()
    relative, absolute = torch.tensor([rtol, atol], dtype=torch.float32).tolist()
    distance = (a - b).abs()
    close: torch.Tensor = (a == b) | (
        distance.isfinite() & (distance <= absolute + relative * b.abs())
    )
    return close | (a.isnan() & b.isnan() & equal_nan)


def _shift_in_zeros(bits: int, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    unsigned = a.numpy().astype(numpy.uint64) & numpy.uint64(2**bits - 1)
    shifted = numpy.asarray(unsigned >> b.numpy().astype(numpy.uint64)).astype(numpy.int64)
    return torch.where(b == 0, a, torch.from_numpy(shifted))


@ops.logical_right_shift.fallback
def logical_right_shift(
    input_tensor_a: Operand,
    input_tensor_b: Operand,
    *,
    activations: Activations = None,
    input_tensor_a_activations: Activations = None,
    input_tensor_b_activations: Activations = None,
) -> torch.Tensor:
    operands = (input_tensor_a, input_tensor_b)
    first = next(each for each in operands if isinstance(each, torch.Tensor))
    return fused_result(
        partial(_shift_in_zeros, 8 * first.element_size()),
        *operands,
        activations=activations,
        input_tensor_a_activations=input_tensor_a_activations,
        input_tensor_b_activations=input_tensor_b_activations,
    )
