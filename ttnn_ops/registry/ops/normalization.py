"""Ops that rescale each row by its own statistics.

The masked forms of softmax multiply the scores by ``scale`` and add ``mask`` first, and run along
the last dimension. The mask broadcasts to the scores, or has one of TTNN's other shapes:

- ``[B, 1, W / 32, 32]`` is one row of width ``W``.
- With ``is_causal_mask``, a mask of fewer rows repeats down the scores, whose heads are stacked.
- Without it, a mask whose height is another multiple of 32 is one row with padding below.
"""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import broadcast, check_dim, check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar


class Normalizing(Compute, total=False):
    program_config: object
    numeric_stable: object
    recip_tensor: object


class Softmax(NamedTuple):
    tensor: Tensor
    dim: int
    scale: float | None = None
    mask: Tensor | None = None
    #: The mask as ``[..., rows, width]``, and how many of those rows repeat down the scores.
    mask_shape: tuple[int, ...] = ()
    mask_rows: int = 1


class LayerNorm(NamedTuple):
    tensor: Tensor
    epsilon: float
    weight: Tensor | None
    bias: Tensor | None
    residual: Tensor | None


@op(accuracy=Accuracy.ACCUMULATED)
def softmax(input_tensor: Tensor, dim: int = -1, **placement: Unpack[Normalizing]) -> Plan[Softmax]:
    r"""Turn scores into probabilities along a dimension: :math:`\frac{e^{x_i}}{\sum_j e^{x_j}}`.

    The largest score is always subtracted first. A row that is all :math:`-\infty`, or holds NaN
    or :math:`+\infty`, gives NaN throughout.

    Args:
        input_tensor: The scores.
        dim: The dimension along which the result sums to 1.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([0.0, 0.0, -torch.inf]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.softmax(x))
        tensor([0.5000, 0.5000, 0.0000])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    return Plan(input_tensor.spec, Softmax(input_tensor, check_dim(dim, input_tensor)))


@op(accuracy=Accuracy.ACCUMULATED)
def softmax_in_place(
    input_tensor: Tensor, dim: int = -1, **placement: Unpack[Normalizing]
) -> Plan[Softmax]:
    """Replace a tensor by its softmax along ``dim``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([3.0, 3.0]), device=device)
        >>> _ = ttnn_ops.softmax_in_place(x)
        >>> ttnn_ops.to_torch(x)
        tensor([0.5000, 0.5000])
    """
    check_dtype(input_tensor, FLOAT_DTYPES)
    attributes = Softmax(input_tensor, check_dim(dim, input_tensor))
    return Plan(input_tensor.spec, attributes, into=input_tensor)


def _masked(tensor: Tensor, scale: float | None, mask: Tensor | None, causal: bool) -> Softmax:
    check_dtype(tensor, FLOAT_DTYPES)
    plain = Softmax(tensor, check_dim(-1, tensor), scale)
    if mask is None:
        return plain
    check_dtype(mask, FLOAT_DTYPES)
    *batch, height, width = tensor.shape.to_rank(max(2, len(tensor.shape)))
    *mask_batch, rows, columns = mask.shape.to_rank(max(2, len(mask.shape)))
    if columns == TILE_SIZE and rows * columns == width:
        rows, columns = 1, width
    is_padded = not causal and rows != height and rows > 0 and rows % TILE_SIZE == 0
    repeats = causal and rows > 0 and height % rows == 0
    if not (
        columns == width
        and (rows in (1, height) or is_padded or repeats)
        and len(mask.shape) <= len(tensor.shape)
        and broadcast(batch, mask_batch) == tuple(batch)
    ):
        raise ArgumentError(
            f"{mask} has shape {tuple(mask.shape)}; "
            f"expected rows of {width} that broadcast to {tuple(tensor.shape)}"
        )
    shape = (*mask_batch, rows, columns)
    return plain._replace(mask=mask, mask_shape=shape, mask_rows=1 if is_padded else rows)


@op(accuracy=Accuracy.ACCUMULATED)
def scale_mask_softmax(
    input_tensor: Tensor,
    scale: Scalar | None = None,
    mask: Tensor | None = None,
    *,
    is_causal_mask: bool = False,
    **placement: Unpack[Normalizing],
) -> Plan[Softmax]:
    r"""Scale and mask scores, then take their softmax: :math:`\mathrm{softmax}(s x + m)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[2.0, 0.0, 9.0]]), device=device)
        >>> mask = ttnn_ops.from_torch(torch.tensor([0.0, 1.0, -torch.inf]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.scale_mask_softmax(x, 0.5, mask))
        tensor([[0.5000, 0.5000, 0.0000]])
    """
    return Plan(input_tensor.spec, _masked(input_tensor, scale, mask, is_causal_mask))


@op(accuracy=Accuracy.ACCUMULATED)
def scale_mask_softmax_in_place(
    input_tensor: Tensor,
    scale: Scalar | None = None,
    mask: Tensor | None = None,
    *,
    is_causal_mask: bool = False,
    **placement: Unpack[Normalizing],
) -> Plan[Softmax]:
    r"""Replace scores by :math:`\mathrm{softmax}(s x + m)`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[2.0, 0.0, 9.0]]), device=device)
        >>> mask = ttnn_ops.from_torch(torch.tensor([0.0, 1.0, -torch.inf]), device=device)
        >>> _ = ttnn_ops.scale_mask_softmax_in_place(x, 0.5, mask)
        >>> ttnn_ops.to_torch(x)
        tensor([[0.5000, 0.5000, 0.0000]])
    """
    attributes = _masked(input_tensor, scale, mask, is_causal_mask)
    return Plan(input_tensor.spec, attributes, into=input_tensor)


@op(accuracy=Accuracy.ACCUMULATED)
def scale_causal_mask_hw_dims_softmax_in_place(
    input_tensor: Tensor,
    scale: Scalar | None = None,
    mask: Tensor | None = None,
    **placement: Unpack[Normalizing],
) -> Plan[Softmax]:
    r"""Replace scores by :math:`\mathrm{softmax}(s x + m)`, with a mask row for each query.

    This is ``scale_mask_softmax_in_place`` with ``is_causal_mask`` set.

    Example:
        >>> x = ttnn_ops.from_torch(torch.zeros(2, 2), device=device)
        >>> mask = ttnn_ops.from_torch(torch.full((2, 2), -torch.inf).triu(1), device=device)
        >>> _ = ttnn_ops.scale_causal_mask_hw_dims_softmax_in_place(x, 1.0, mask)
        >>> ttnn_ops.to_torch(x).tolist()
        [[1.0, 0.0], [0.5, 0.5]]
    """
    attributes = _masked(input_tensor, scale, mask, causal=True)
    return Plan(input_tensor.spec, attributes, into=input_tensor)


@op(accuracy=Accuracy.ACCUMULATED, spellings={"eps": "epsilon"})
def layer_norm(
    input_tensor: Tensor,
    *,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    residual_input_tensor: Tensor | None = None,
    **placement: Unpack[Normalizing],
) -> Plan[LayerNorm]:
    r"""Give each row mean 0 and variance 1, then a weight and a bias.

    .. math:: \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} \, w + b

    A row runs along the last dimension. The variance is the biased one, and stays accurate when
    the mean is large.

    Args:
        input_tensor: The rows to normalise.
        epsilon: Added to the variance.
        weight: One factor per column, with shape ``[N]``, ``[1, N]`` or ``[1, 1, N / 32, 32]``.
        bias: One term per column, in the same shapes.
        residual_input_tensor: A tensor of the same shape that is added to the input first.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 3.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.layer_norm(x))
        tensor([[-1.,  1.]])
    """
    return plan_row_norm(input_tensor, epsilon, weight, bias, residual_input_tensor)


@op(accuracy=Accuracy.ACCUMULATED, spellings={"eps": "epsilon"})
def rms_norm(
    input_tensor: Tensor,
    *,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    residual_input_tensor: Tensor | None = None,
    **placement: Unpack[Normalizing],
) -> Plan[LayerNorm]:
    r"""Divide each row by its root mean square, then apply a weight and a bias.

    .. math:: \frac{x}{\sqrt{\frac{1}{n} \sum_i x_i^2 + \epsilon}} \, w + b

    Args:
        input_tensor: The rows to normalise, along the last dimension.
        epsilon: Added to the mean square.
        weight: One factor per column, with shape ``[N]``, ``[1, N]`` or ``[1, 1, N / 32, 32]``.
        bias: One term per column, in the same shapes.
        residual_input_tensor: A tensor of the same shape that is added to the input first.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[1.0, 7.0]]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.rms_norm(x))
        tensor([[0.2000, 1.4000]])
    """
    return plan_row_norm(input_tensor, epsilon, weight, bias, residual_input_tensor)


def plan_row_norm(
    input_tensor: Tensor,
    epsilon: float,
    weight: Tensor | None,
    bias: Tensor | None,
    residual: Tensor | None,
) -> Plan[LayerNorm]:
    shape = tuple(input_tensor.shape)
    if not shape:
        raise ArgumentError(f"{input_tensor} has rank 0; expected a dimension to normalise along")
    if not epsilon >= 0:
        raise ArgumentError(f"epsilon is {epsilon}; expected 0 or more")
    for tensor in (input_tensor, weight, bias, residual):
        if tensor is not None:
            check_dtype(tensor, FLOAT_DTYPES)
    for tensor in (weight, bias):
        if tensor is not None and not (
            tensor.logical_volume() == shape[-1] and (1, *tensor.shape)[-1] in (shape[-1], 32)
        ):
            raise ArgumentError(
                f"{tensor} has shape {tuple(tensor.shape)}; expected ({shape[-1]},)"
            )
    if residual is not None and residual.shape != shape:
        raise ArgumentError(f"{residual} has shape {tuple(residual.shape)}; expected {shape}")
    return Plan(input_tensor.spec, LayerNorm(input_tensor, epsilon, weight, bias, residual))
