"""Comparing a result with what was expected."""

import torch

from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor, whole_values_of
from ttnn_ops.registry.operation import Operation
from ttnn_ops.registry.parameters import check_argument


def _values(name: str, tensor: Tensor | torch.Tensor) -> torch.Tensor:
    check_argument(name, tensor, Tensor | torch.Tensor)
    values = whole_values_of(tensor, name) if isinstance(tensor, Tensor) else tensor.detach().cpu()
    if values.is_complex():
        raise ArgumentError(f"{name} is complex; compare the parts")
    return values.double().flatten()


def _deviations(values: torch.Tensor) -> torch.Tensor:
    centred = values - values.mean()
    # Scaling keeps the squares of very large and very small values in range.
    return centred / centred.abs().max()


@Operation
def pearson_correlation_coefficient(
    expected: Tensor | torch.Tensor, actual: Tensor | torch.Tensor
) -> float:
    """Compute the correlation of two tensors' elements, on the host.

    NaN and infinities are left out where both tensors have the same one. TTNN also masks them
    where the tensors differ; here the result is then 0. Where a tensor is constant, the result is
    1 if the two are equal and otherwise 0.

    Args:
        expected: One of our tensors or a torch tensor.
        actual: Another, with as many elements.

    Example:
        >>> actual = ttnn_ops.from_torch(torch.tensor([1.0, 3.0, 2.0]), device=device)
        >>> round(ttnn_ops.pearson_correlation_coefficient(torch.arange(3.0), actual), 4)
        0.5
    """
    first, second = _values("expected", expected), _values("actual", actual)
    if len(first) != len(second):
        raise ArgumentError(f"actual has {len(second)} elements, but expected has {len(first)}")
    finite = first.isfinite() & second.isfinite()
    if not torch.allclose(first[~finite], second[~finite], equal_nan=True):
        return 0.0
    first, second = first[finite], second[finite]
    if torch.equal(first, second):
        return 1.0
    if first.min() == first.max() or second.min() == second.max():
        return 0.0
    return float(torch.corrcoef(torch.stack([_deviations(first), _deviations(second)]))[0, 1])
