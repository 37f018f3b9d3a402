"""Elementary functions on float32 and float64 values, for every back end.

The coefficients are minimax fits for relative error, lowest power first. The short fits serve
results that are rounded to bfloat16, and stay within a sixteenth of its last place. float64 takes
Taylor series.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from ttnn_ops.device.formula import Number

# (exp(r) - 1 - r) / r**2 for |r| <= ln(2) / 2. Errors in expm1: 2e-8 and 2e-5.
_EXP = {
    True: (0.49999997, 0.166665435, 0.0416672006, 0.00836653821, 0.00138825178),
    False: (0.50001657, 0.16749689, 0.0416099727),
}
# normal_tail(x) * exp(x**2 / 2) / t in t = 1 / (1 + 0.3 x), for x <= 14.5. Errors: 1e-7 and 2.3e-4.
_TAIL = {
    True: (
        *(0.119647227, 0.120415457, 0.102581173, 0.117095552, -0.0242438),
        *(0.160015523, -0.113424167, 0.0129110729, 0.00500201294),
    ),
    False: (0.118204355, 0.137478381, 0.0355873294, 0.208845004),
}
# Adding and subtracting this rounds a float32 to a whole number.
_ROUNDER = 1.5 * 2**23
# The leading part of ln(2), short enough that its product with an exponent is exact.
_LN2_HIGH = 0.693359375
_UNDERFLOW, _OVERFLOW = -110.0, 89.0
_WIDE_EXP = tuple(1 / math.factorial(power) for power in range(2, 14))
_WIDE_ROUNDER = 1.5 * 2**52
# Beyond this, no product with a float32 brings a float64 exponential back into float32's range.
_WIDE_LIMIT = 700.0
# By width: the bits of the fraction, and those of sqrt(1/2).
_FORMATS = {32: (23, 0x3F3504F3), 64: (52, 0x3FE6A09E667F3BCD)}
# (2 atanh(s) - 2 s) / s**3 in s**2, for |s| <= 0.172.
_LOG = {bits: [2 / (2 * n + 3) for n in range(terms)] for bits, terms in ((32, 4), (64, 9))}


class Elementary(ABC):
    """The part of `Math` that is built from a few instructions, which a back end supplies."""

    _precise: bool
    where: Callable[..., Number]
    at_least: Callable[..., Number]
    at_most: Callable[..., Number]
    #: Multiplies and adds with one rounding.
    fma: Callable[..., Number]

    @abstractmethod
    def like(self, x: Number, value: Number) -> Number: ...

    @abstractmethod
    def equal(self, a: Number, b: Number) -> Number: ...

    @abstractmethod
    def bits(self, x: Number) -> Number:
        """Return the bits of a float as a signed integer of its width."""

    @abstractmethod
    def from_bits(self, bits: Number) -> Number: ...

    @abstractmethod
    def is_wide(self, x: Number) -> bool:
        """Whether a value has 64 bits."""

    @abstractmethod
    def low_word(self, x: Number) -> Number:
        """Narrow an integer to 32 bits."""

    @abstractmethod
    def scale(self, x: Number, exponent: Number) -> Number:
        """Return ``x * 2**exponent`` in float32, for a whole float exponent within ±252."""

    def polynomial(self, x: Number, coefficients: Sequence[float]) -> Number:
        total = self.like(x, coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self.fma(total, x, coefficient)
        return total

    def _reduce(self, x: Number) -> tuple[Number, Number]:
        """Split `x` into ``n ln(2) + r``."""
        n = self.fma(x, 1 / math.log(2), _ROUNDER) - _ROUNDER
        if not self._precise:
            return n, self.fma(n, -math.log(2), x)
        return n, self.fma(n, _LN2_HIGH - math.log(2), self.fma(n, -_LN2_HIGH, x))

    def _wide_exp(self, x: Number) -> tuple[Number, Number]:
        """Return ``2**n`` and ``exp(r) - 1``, where `x` is ``n ln(2) + r``."""
        shifted = self.fma(x, 1 / math.log(2), _WIDE_ROUNDER)
        r = self.fma(shifted - _WIDE_ROUNDER, -math.log(2), x)
        power = self.from_bits((self.bits(shifted) + 1023) << 52)
        return power, self.fma(self.polynomial(r, _WIDE_EXP), r * r, r)

    def _exp_in_range(self, x: Number) -> Number:
        if self.is_wide(x):
            power, rest = self._wide_exp(x)
            return self.fma(rest, power, power)
        n, r = self._reduce(x)
        return self.scale(self.polynomial(r, (1, 1, *_EXP[self._precise])), n)

    def exp_of_negative(self, x: Number) -> Number:
        if self.is_wide(x):
            return self.where(x < -_WIDE_LIMIT, 0, self._exp_in_range(x))
        return self._exp_in_range(self.at_least(x, _UNDERFLOW))

    def exp(self, x: Number) -> Number:
        if self.is_wide(x):
            return self.where(x > _WIDE_LIMIT, math.inf, self.exp_of_negative(x))
        return self.exp_of_negative(self.at_most(x, _OVERFLOW))

    def expm1(self, x: Number) -> Number:
        if self.is_wide(x):
            power, rest = self._wide_exp(x)
            return self.fma(rest, power, power - 1)
        n, r = self._reduce(x)
        power = self.scale(self.like(x, 1), n)
        return self.fma(
            self.fma(self.polynomial(r, _EXP[self._precise]), r * r, r), power, power - 1
        )

    def normal_tail(self, x: Number) -> Number:
        t = 1 / self.fma(x, 0.3, 1)
        return self.polynomial(t, _TAIL[self._precise]) * t * self._exp_in_range(x * x * -0.5)

    def log(self, x: Number) -> Number:
        """Split `x` into ``2**n (1 + f)`` around 1, and sum the series in ``f / (2 + f)``."""
        width = 64 if self.is_wide(x) else 32
        fraction_bits, root_half = _FORMATS[width]
        # Scaling makes a denormal's exponent field tell its size.
        small = x < 2.0**-126
        pattern = self.bits(self.where(small, x * 2.0**64, x))
        exponent = (pattern - root_half) >> fraction_bits
        f = self.from_bits(pattern - (exponent << fraction_bits)) - 1
        n = self.like(x, self.low_word(exponent)) - self.where(small, self.like(x, 64), 0)
        s = f / (f + 2)
        near_one = self.fma(s, self.fma(self.polynomial(s * s, _LOG[width]), s * s, -f), f)
        result = self.fma(n, _LN2_HIGH, self.fma(n, math.log(2) - _LN2_HIGH, near_one))
        special = self.where(self.equal(x, 0), -math.inf, self.where(x < 0, math.nan, x))
        return self.where((x > 0) & (x < math.inf), result, special)
