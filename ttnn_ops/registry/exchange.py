"""What a collective op plans: which shards each device's result is made of."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ttnn_ops.core.tensor import Tensor


class Part(NamedTuple):
    """One shard of one of the call's tensors."""

    tensor: Tensor
    shard: int


class Route(NamedTuple):
    """The sources of one device's result."""

    parts: tuple[Part, ...]
    #: The positions along the exchange's dimension that are taken of each part; by default all.
    window: range | None = None


class Exchange(NamedTuple):
    """The attributes of a collective op.

    Its fallback takes and returns all shards at once, as ``[mesh rows, mesh columns, *shape]``.
    Its kernel is built for each device in turn, with that device's route as the only one and
    with each part's tensor standing for that shard.
    """

    #: Whether the parts are concatenated, summed, or each an output of its own.
    combine: Literal["join", "sum", "list"]
    #: One for each device, in row-major order.
    routes: Sequence[Route]
    dim: int = 0
