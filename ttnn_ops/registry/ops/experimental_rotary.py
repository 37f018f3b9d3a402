r"""Rotary position embeddings: :math:`x \cos\theta + \mathrm{rotate}(x) \sin\theta`.

``cos_cache`` and ``sin_cache`` have one shape, with a row for each position and a column for each
element of a head.
"""

from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import FLOAT_DTYPES
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import TILE_SIZE
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.ops.kv_cache import check_integers, check_shape
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan, Scalar


class Rotary(NamedTuple):
    tensor: Tensor
    cos: Tensor
    sin: Tensor
    token: float | None


class MatrixRotary(NamedTuple):
    tensor: Tensor
    cos: Tensor
    sin: Tensor
    matrix: Tensor
    #: The shape of the corner of the caches that applies. It broadcasts to the tensor.
    corner: tuple[int, ...]


def _check(tensor: Tensor, cos: Tensor, sin: Tensor, multiple: int) -> None:
    for each in (tensor, cos, sin):
        check_dtype(each, FLOAT_DTYPES)
    check_shape(tensor, "batch", "heads", "tokens", "head size")
    if tensor.shape[3] % multiple:
        raise ArgumentError(
            f"{tensor} has head size {tensor.shape[3]}; expected a multiple of {multiple}"
        )
    check_shape(cos, 1, "heads", "positions", tensor.shape[3])
    check_shape(sin, *cos.shape)


def _check_covers(cos: Tensor, corner: tuple[int, ...]) -> None:
    if any(size < needed for size, needed in zip(cos.shape, corner, strict=True)):
        raise ArgumentError(f"{cos} has shape {tuple(cos.shape)}; expected at least {corner}")


@op(name="experimental.rotary_embedding", family="experimental", accuracy=Accuracy.ACCUMULATED)
def rotary_embedding(
    input_tensor: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    token_index: Scalar | None = None,
    **placement: Unpack[Compute],
) -> Plan[Rotary]:
    r"""Rotate the two halves of each head: :math:`\mathrm{rotate}([a, b]) = [-b, a]`.

    Args:
        input_tensor: The heads, of shape ``[batch, heads, tokens, head size]``.
        token_index: The one position of every row. By default row ``i`` is at position ``i``.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([[[[1.0, 2.0]]]]), device=device)
        >>> cos = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 2), device=device)
        >>> sin = ttnn_ops.from_torch(torch.ones(1, 1, 1, 2), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.experimental.rotary_embedding(x, cos, sin))
        tensor([[[[-2.,  1.]]]])
    """
    _check(input_tensor, cos_cache, sin_cache, 2)
    check_shape(cos_cache, 1, 1, "positions", input_tensor.shape[3])
    if token_index is None:
        _check_covers(cos_cache, (1, 1, *input_tensor.shape[2:]))
    else:
        check_integers(token_index, 1, "token_index")
    return Plan(input_tensor.spec, Rotary(input_tensor, cos_cache, sin_cache, token_index))


@op(
    name="experimental.rotary_embedding_llama", family="experimental", accuracy=Accuracy.ACCUMULATED
)
def rotary_embedding_llama(
    input_tensor: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    trans_mat: Tensor,
    *,
    is_decode_mode: bool = False,
    **placement: Unpack[Compute],
) -> Plan[MatrixRotary]:
    """Rotate each head, with a matrix that multiplies each run of 32 elements.

    Args:
        input_tensor: The heads, of shape ``[batch, heads, tokens, head size]``. The caches are
            then ``[1, 1 or heads, positions, head size]``, and row ``i`` is at position ``i``.
        trans_mat: The matrix, of shape ``[1, 1, 32, 32]``. Further rows are the copies that TTNN
            keeps for its other cores, and are not read.
        is_decode_mode: Whether the input is ``[1, users, heads, head size]``, and the caches are
            ``[1, users, 1, head size]``.

    Example:
        >>> pairs = torch.block_diag(*[torch.tensor([[0.0, 1.0], [-1.0, 0.0]])] * 16)
        >>> matrix = ttnn_ops.from_torch(pairs[None, None], device=device)
        >>> x = ttnn_ops.from_torch(torch.arange(1.0, 33).view(1, 1, 1, 32), device=device)
        >>> cos = ttnn_ops.from_torch(torch.zeros(1, 1, 1, 32), device=device)
        >>> sin = ttnn_ops.from_torch(torch.ones(1, 1, 1, 32), device=device)
        >>> rotated = ttnn_ops.experimental.rotary_embedding_llama(x, cos, sin, matrix)
        >>> ttnn_ops.to_torch(rotated).flatten()[:4]
        tensor([-2.,  1., -4.,  3.])
    """
    _check(input_tensor, cos_cache, sin_cache, TILE_SIZE)
    check_dtype(trans_mat, FLOAT_DTYPES)
    check_shape(trans_mat, 1, 1, "rows", TILE_SIZE)
    _check_covers(trans_mat, (1, 1, TILE_SIZE, TILE_SIZE))
    _, outer, rows, size = input_tensor.shape
    corner = (1, 1 if cos_cache.shape[1] == 1 else outer, 1 if is_decode_mode else rows, size)
    _check_covers(cos_cache, corner)
    rotary = MatrixRotary(input_tensor, cos_cache, sin_cache, trans_mat, corner)
    return Plan(input_tensor.spec, rotary)
