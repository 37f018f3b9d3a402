"""Making tensors of random numbers.

One ``seed`` always gives the same values, though not those that TTNN's hardware draws. With no
seed, values come from torch's global generator, which ``torch.manual_seed`` resets. As in TTNN,
seed 0 counts as none, except in ``randn``. ``shape``, ``dtype``, ``layout`` and ``device`` describe
the result.
"""

import math
from collections.abc import Sequence
from typing import Unpack

from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import FLOAT_DTYPES, DataType
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.creation import new_spec
from ttnn_ops.registry.placement import Compute, Typed
from ttnn_ops.registry.plan import Plan


def _check_seed(seed: int | None) -> None:
    if seed is not None and not 0 <= seed < 2**64:
        raise ArgumentError(f"seed is {seed}; expected 0 to 2**64 - 1")


def _check_interval(low: float, high: float) -> None:
    if not -math.inf < low < high < math.inf:
        raise ArgumentError(f"the interval is [{low}, {high}); expected finite, rising bounds")


@op(family="creation")
def rand(
    shape: Sequence[int],
    device: Device | None = None,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
    **placement: Unpack[Compute],
) -> Plan[None]:
    """Draw numbers uniformly from an interval.

    Args:
        low: The lower bound.
        high: The upper bound, which no value reaches unless a block format rounds it there.

    Example:
        >>> x = ttnn_ops.to_torch(ttnn_ops.rand([1000], device, low=2, high=3))
        >>> bool(x.min() >= 2 and x.max() < 3)
        True
    """
    _check_seed(seed)
    _check_interval(low, high)
    if dtype is DataType.BOOL:
        raise ArgumentError("dtype is bool; draw truth values with bernoulli")
    return Plan(new_spec(shape, dtype, layout, device), None)


@op(family="creation")
def randn(
    shape: Sequence[int],
    device: Device | None = None,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    seed: int | None = None,
    **placement: Unpack[Compute],
) -> Plan[None]:
    """Draw numbers from the standard normal distribution.

    Example:
        >>> x = ttnn_ops.to_torch(ttnn_ops.randn([10000], device, seed=1))
        >>> round(x.float().std().item(), 1)
        1.0
    """
    _check_seed(seed)
    if not dtype.is_float:
        raise ArgumentError(f"dtype is {dtype.label}; expected a float dtype")
    return Plan(new_spec(shape, dtype, layout, device), None)


@op(family="creation", spellings={"input": "input_tensor", "from": "low", "to": "high"})
def uniform(
    input_tensor: Tensor,
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
    **placement: Unpack[Compute],
) -> Plan[None]:
    """Overwrite a tensor with numbers drawn uniformly from an interval.

    Args:
        low: The lower bound, which TTNN spells ``from``.
        high: The upper bound, which TTNN spells ``to``. It is left out, as in ``rand``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(1000), device=device)
        >>> _ = ttnn_ops.uniform(x, 2, 3)
        >>> bool(ttnn_ops.to_torch(x).min() >= 2)
        True
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    _check_seed(seed)
    _check_interval(low, high)
    return Plan(input_tensor.spec, None, into=input_tensor)


@op(family="creation", spellings={"input": "input_tensor", "output": "output_tensor"})
def bernoulli(input_tensor: Tensor, seed: int = 0, **placement: Unpack[Typed]) -> Plan[None]:
    """Draw 1 with the probability that each element gives, and otherwise 0.

    The result is float32 unless ``dtype`` names another float dtype.

    Example:
        >>> chances = ttnn_ops.from_torch(torch.tensor([0.0, 1.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.bernoulli(chances))
        tensor([0., 1.])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    _check_seed(seed)
    return Plan(input_tensor.spec.replace(dtype=DataType.FLOAT32), None)
