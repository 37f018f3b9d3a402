"""Pearson's correlation and the size of the error, gathered a chunk at a time."""

import math

import torch

from ttnn_ops.debug.chunks import chunks

# Within this range, float32 sums of squares neither overflow nor lose their small terms.
_SAFE_SQUARES = (1e-20, 1e30)


class Correlation:
    """Moments of the expected values and of the errors, over the pairs where both are finite.

    Working from the errors keeps a correlation near 1 accurate.
    """

    def __init__(self) -> None:
        self.count = 0
        self._mean = self._mean_error = 0.0
        self._spread = self._cross = self._error_spread = 0.0

    @staticmethod
    def of(expected: torch.Tensor, actual: torch.Tensor) -> "Correlation":
        correlation = Correlation()
        for chunk in chunks(expected.shape):
            correlation.add(chunk.of(expected), chunk.of(actual))
        return correlation

    def add(self, expected: torch.Tensor, actual: torch.Tensor) -> bool:
        """Take in flat values, and return whether all of them were finite."""
        if expected.dtype in (torch.bfloat16, torch.float32):
            moments = _moments(expected.float(), actual.float())
            _, _, spread, _, error_spread = moments
            if _SAFE_SQUARES[0] < spread < _SAFE_SQUARES[1] and error_spread < spread / 16:
                self._merge(len(expected), *moments)
                return True
        expected, actual = expected.double(), actual.double()
        all_finite = math.isfinite(expected.sum().item() + actual.sum().item())
        if not all_finite:
            finite = expected.isfinite() & actual.isfinite()
            expected, actual = expected[finite], actual[finite]
        if len(expected):
            self._merge(len(expected), *_moments(expected, actual))
        return all_finite

    def _merge(
        self,
        count: int,
        mean: float,
        mean_error: float,
        spread: float,
        cross: float,
        error_spread: float,
    ) -> None:
        total = self.count + count
        shift, error_shift = mean - self._mean, mean_error - self._mean_error
        weight = self.count * count / total
        self._spread += spread + weight * shift * shift
        self._cross += cross + weight * shift * error_shift
        self._error_spread += error_spread + weight * error_shift * error_shift
        self._mean += shift * (count / total)
        self._mean_error += error_shift * (count / total)
        self.count = total

    @property
    def is_defined(self) -> bool:
        """Whether the expected values vary, without which there is nothing to correlate with."""
        return self._spread > 0

    @property
    def expected_rms(self) -> float:
        return math.sqrt(self._spread / max(1, self.count) + self._mean**2)

    @property
    def relative_error(self) -> float:
        """The root mean square of the errors, over that of the expected values."""
        error = math.sqrt(max(0.0, self._error_spread) / max(1, self.count) + self._mean_error**2)
        return error and (error / self.expected_rms if self.expected_rms else math.inf)

    @property
    def pcc(self) -> float:
        """The correlation. Two constant tensors score 1, and one constant tensor scores 0."""
        actual_spread = self._spread + 2 * self._cross + self._error_spread
        if not self.is_defined or actual_spread <= 1e-14 * self._spread:
            return float(not self.is_defined and actual_spread <= 0)
        covariance = self._spread + self._cross
        return max(
            -1.0, min(1.0, covariance / self._spread / math.sqrt(actual_spread / self._spread))
        )


def _moments(expected: torch.Tensor, actual: torch.Tensor) -> tuple[float, ...]:
    """Return both means, and the centred sums of squares and products."""
    count = len(expected)
    (expected, mean, rest, spread), (error, mean_error, error_rest, error_spread) = map(
        _centred, (expected, actual - expected)
    )
    return (
        mean,
        mean_error,
        spread,
        expected.dot(error).item() - count * rest * error_rest,
        error_spread,
    )


def _centred(values: torch.Tensor) -> tuple[torch.Tensor, float, float, float]:
    """Return values near enough to zero mean, the old mean, the new mean and the spread."""
    count, moved = len(values), 0.0
    # Centring on a value of the data first leaves a constant tensor at exactly zero.
    for turn in range(3):
        mean, squares = values.sum().item() / count, values.dot(values).item()
        if turn == 2 or not 0 < squares < 2 * count * mean * mean:
            break
        shift = mean if turn else values[0].item()
        values, moved = values - shift, moved + shift
    return values, moved + mean, mean, squares - count * mean * mean
