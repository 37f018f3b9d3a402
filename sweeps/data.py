"""The kinds of test data. Each is a function of its seed alone, on any machine.

Only the raw bits of numpy's PCG64 generator, whose stream is fixed, and exactly rounded arithmetic
are used: ``exp`` and ``log`` may differ in their last bit between machines.
"""

import math
from collections.abc import Callable, Sequence

import numpy
import torch
from numpy.typing import NDArray

from ttnn_ops.core.dtypes import DataType

Floats = NDArray[numpy.float64]


class Source:
    """Random numbers in one shape."""

    def __init__(self, shape: Sequence[int], seed: int) -> None:
        self.shape = tuple(shape)
        self.count = math.prod(shape)
        self._generator = numpy.random.PCG64(seed)

    def bits(self) -> NDArray[numpy.uint64]:
        return self._generator.random_raw(self.count)

    def below(self, limit: int) -> NDArray[numpy.int64]:
        return (self.bits() % numpy.uint64(max(1, limit))).astype(numpy.int64)

    def normal(self) -> Floats:
        """Return a bell curve of variance 1: the sum of four uniform numbers."""
        quarters = self.bits().astype("<u8").view("<u2").astype(numpy.float64)
        total: Floats = quarters[0::4] + quarters[1::4] + quarters[2::4] + quarters[3::4]
        return (total - 2 * 65535) * (math.sqrt(3) / 65536)

    def spanning(self, low: int, high: int) -> Floats:
        return numpy.ldexp(self.normal(), (self.below(high - low + 1) + low).astype(numpy.int32))

    def sprinkled(self, values: Sequence[float], one_in: int) -> Floats:
        chosen = numpy.array(values)[self.below(len(values))]
        return numpy.where(self.below(one_in) == 0, chosen, self.normal())

    @property
    def width(self) -> int:
        return max(1, (1, *self.shape)[-1])


def _special(source: Source) -> Floats:
    # About one a row, so that reductions keep some rows finite.
    return source.sprinkled([math.nan, math.inf, -math.inf, -0.0, 0.0], max(3, source.width))


def _masked(source: Source) -> Floats:
    rows = source.sprinkled([-math.inf, -1e9], 2).reshape(-1, source.width)
    rows[1::3] = -math.inf
    return rows


def _cancelling(source: Source) -> Floats:
    rows = (source.normal() * 1000).reshape(-1, source.width)
    half = source.width // 2
    rows[:, half : 2 * half] = -rows[:, :half]
    return rows


def _patterns(source: Source) -> NDArray[numpy.float32]:
    return (numpy.arange(source.count).astype(numpy.uint32) << 16).view(numpy.float32)


FLOAT_KINDS: dict[str, Callable[[Source], NDArray[numpy.floating]]] = {
    "normal": Source.normal,
    "wide": lambda source: source.spanning(-12, 7),
    "tiny": lambda source: source.spanning(-70, -60),
    "huge": lambda source: source.spanning(60, 70),
    "large_mean": lambda source: source.normal() * 8 + 1000,
    "constant": lambda source: numpy.full(source.count, 0.7),
    "cancelling": _cancelling,
    "special": _special,
    "masked": _masked,
    "patterns": _patterns,
    "bits": lambda source: source.bits().astype(numpy.uint32).view(numpy.float32),
}


def _integers(kind: str, source: Source, dtype: DataType) -> NDArray[numpy.int64]:
    if dtype is DataType.BOOL:
        return source.below(2)
    limits = torch.iinfo(dtype.torch_dtype)
    if kind == "normal":
        return source.below(200) - (100 if limits.min else 0)
    extremes = numpy.array([limits.min, limits.min + 1, 0, 1, limits.max - 1, limits.max])
    anything = source.bits().astype(numpy.int64)
    return numpy.where(source.below(4) == 0, extremes[source.below(len(extremes))], anything)


def generate(kind: str, shape: Sequence[int], dtype: DataType, seed: int) -> torch.Tensor:
    """Return data of a kind. For integers, every kind but ``normal`` spans the dtype's range.

    ``below:N`` gives whole numbers from 0 to N - 1, ``between:A:B`` those from A to B,
    ``uniform:A:B`` any numbers from A to B, and ``equal:X`` gives X throughout.
    """
    source = Source(shape, seed)
    name, _, argument = kind.partition(":")
    values: NDArray[numpy.number]
    if name == "below":
        values = source.below(int(argument))
    elif name == "between":
        low, high = map(int, argument.split(":"))
        values = source.below(min(high - low + 1, 2**63 - 1)) + low
    elif name == "uniform":
        start, end = map(float, argument.split(":"))
        values = start + source.below(2**24) * ((end - start) / 2**24)
    elif name == "equal":
        values = numpy.full(source.count, float(argument))
    elif name not in FLOAT_KINDS:
        raise ValueError(f"data is {kind!r}; expected {', '.join(FLOAT_KINDS)}, below:N or equal:X")
    elif dtype.is_float:
        values = FLOAT_KINDS[name](source).astype(numpy.float32)
    else:
        values = _integers(name, source, dtype)
    return torch.from_numpy(values).reshape(source.shape)
