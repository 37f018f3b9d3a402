"""Looking up rows of a table."""

import enum
from typing import NamedTuple, Unpack

from ttnn_ops.core.dtypes import INTEGER_DTYPES, DataType, Option
from ttnn_ops.core.errors import ArgumentError
from ttnn_ops.core.memory import Layout
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.checks import check_dtype
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Typed
from ttnn_ops.registry.plan import Plan


class EmbeddingsType(Option):
    """A hardware hint on which rows to keep at hand."""

    GENERIC = enum.auto()
    PADDED = enum.auto()
    BINARY = enum.auto()


class Lookup(Typed, total=False):
    layout: Layout | None
    padding_idx: object
    embeddings_type: object


class Embedding(NamedTuple):
    indices: Tensor
    weight: Tensor


@op
def embedding(input_tensor: Tensor, weight: Tensor, **placement: Unpack[Lookup]) -> Plan[Embedding]:
    """Replace each index with that row of a table.

    The result has the table's dtype and layout unless ``dtype`` or ``layout`` names another.

    Args:
        input_tensor: Numbers from 0 to below the number of rows; any other is an error. As in
            TTNN, floats are truncated, and the shape ``[B, 1, 1, S]`` counts as ``[B, S]``.
        weight: The table, of shape ``[rows, width]`` after any leading sizes of 1.

    Example:
        >>> table = ttnn_ops.from_torch(torch.tensor([[0.0, 0.5], [1.0, 1.5]]), device=device)
        >>> indices = ttnn_ops.from_torch(torch.tensor([1, 0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.embedding(indices, table))
        tensor([[1.0000, 1.5000],
                [0.0000, 0.5000]])
    """
    check_dtype(input_tensor, (*INTEGER_DTYPES, DataType.BFLOAT16, DataType.FLOAT32))
    if len(weight.shape) < 2 or set(weight.shape[:-2]) - {1}:
        raise ArgumentError(f"{weight} has shape {tuple(weight.shape)}; expected (rows, width)")
    positions = tuple(input_tensor.shape)
    if set(positions[1:-1]) == {1}:
        positions = (positions[0], positions[-1])
    output = weight.spec.replace(
        shape=(*positions, weight.shape[-1]), memory_config=input_tensor.memory_config()
    )
    return Plan(output, Embedding(input_tensor, weight))
