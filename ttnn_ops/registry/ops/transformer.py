r"""The softmax of attention scores: :math:`\mathrm{softmax}(x / \sqrt{d} + M)`.

It runs along the last dimension of ``tensor``. ``head_size`` is :math:`d`; without it nothing is
scaled. ``attention_mask`` broadcasts to the scores. ``causal_mask`` only tells TTNN's hardware that
the mask has a row for each query, so it is a hint and hides nothing by itself.
"""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import broadcast, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan


class Scoring(Compute, total=False):
    program_config: object
    causal_mask: object


class Scores(NamedTuple):
    tensor: Tensor
    scale: float
    mask: Tensor | None


def _scores(tensor: Tensor, head_size: int | None, mask: Tensor | None) -> Scores:
    check_dtype(tensor, FLOAT_DTYPES)
    if head_size is not None and head_size < 1:
        raise ArgumentError(f"head_size is {head_size}; expected 1 or more")
    if mask is not None:
        check_dtype(mask, FLOAT_DTYPES)
        if broadcast(mask.shape, tensor.shape) != tuple(tensor.shape):
            raise ArgumentError(
                f"{mask} has shape {tuple(mask.shape)}, "
                f"which does not broadcast to {tuple(tensor.shape)}"
            )
    return Scores(tensor, (head_size or 1) ** -0.5, mask)


@op(name="transformer.attention_softmax", accuracy=Accuracy.ACCUMULATED)
def attention_softmax(
    tensor: Tensor,
    *,
    head_size: int | None = None,
    attention_mask: Tensor | None = None,
    **placement: Unpack[Scoring],
) -> Plan[Scores]:
    """Scale attention scores, add a mask and take their softmax.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(1, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.transformer.attention_softmax(x, head_size=64))
        tensor([[0.5000, 0.5000]])
    """
    return Plan(tensor.spec, _scores(tensor, head_size, attention_mask))


@op(name="transformer.attention_softmax_", accuracy=Accuracy.ACCUMULATED)
def attention_softmax_(
    tensor: Tensor,
    *,
    head_size: int | None = None,
    attention_mask: Tensor | None = None,
    **placement: Unpack[Scoring],
) -> Plan[Scores]:
    """Scale attention scores, add a mask and take their softmax, in place.

    Example:
        >>> x = ttnn_ops.from_torch(torch.ones(1, 2), device=device)
        >>> mask = ttnn_ops.from_torch(torch.tensor([0.0, -torch.inf]), device=device)
        >>> _ = ttnn_ops.transformer.attention_softmax_(x, attention_mask=mask)
        >>> ttnn_ops.to_torch(x)
        tensor([[1., 0.]])
    """
    return Plan(tensor.spec, _scores(tensor, head_size, attention_mask), into=tensor)
