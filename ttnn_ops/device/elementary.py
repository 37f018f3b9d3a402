"""Elementary functions on float32 and float64 values, for every back end.

The coefficients are minimax fits for relative error, lowest power first. The short fits serve
results that are rounded to bfloat16, and stay within a sixteenth of its last place. float64 takes
Taylor series.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import cast

from ttnn_ops.device import functions
from ttnn_ops.device.formula import Math, Number

# (exp(r) - 1 - r) / r**2 for |r| <= ln(2) / 2. Errors in expm1: 2e-8 and 2e-5.
_EXP = {
    True: (0.49999997, 0.166665435, 0.0416672006, 0.00836653821, 0.00138825178),
    False: (0.50001657, 0.16749689, 0.0416099727),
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
_WIDE_LOG = [2 / (2 * n + 3) for n in range(9)]
_WIDE_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
# Room in the exponent field for the denormal results of `exp_of_negative`.
_HEADROOM = 64


class Elementary(ABC):
    """The part of `Math` that is built from a few instructions, which a back end supplies."""

    precise: bool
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

    def scale(self, x: Number, exponent: Number) -> Number:
        """Return ``x * 2**exponent`` in float32, for a whole float exponent within ±252."""
        # Two factors, so that neither leaves the normal range. NaN's bits only meet a NaN `x`.
        whole = self.bits(exponent + _ROUNDER) - 0x4B400000
        half = whole >> 1
        return x * self.from_bits((half + 127) << 23) * self.from_bits((whole - half + 127) << 23)

    def polynomial(self, x: Number, coefficients: Sequence[float]) -> Number:
        total = self.like(x, coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self.fma(total, x, coefficient)
        return total

    def _reduce(self, x: Number, bias: int = 0) -> tuple[Number, Number, Number]:
        """Split `x` into ``n ln(2) + r``. Return `n`, `r` and ``2**(n + bias)``, if normal."""
        rounder = _ROUNDER + 127 + bias
        shifted = self.fma(x, 1 / math.log(2), rounder)
        n, power = shifted - rounder, self.from_bits(self.bits(shifted) << 23)
        if not self.precise:
            return n, self.fma(n, -math.log(2), x), power
        return n, self.fma(n, _LN2_HIGH - math.log(2), self.fma(n, -_LN2_HIGH, x)), power

    def _wide_exp(self, x: Number) -> tuple[Number, Number]:
        """Return ``2**n`` and ``exp(r) - 1``, where `x` is ``n ln(2) + r``."""
        shifted = self.fma(x, 1 / math.log(2), _WIDE_ROUNDER)
        r = self.fma(shifted - _WIDE_ROUNDER, -math.log(2), x)
        power = self.from_bits((self.bits(shifted) + 1023) << 52)
        return power, self.fma(self.polynomial(r, _WIDE_EXP), r * r, r)

    def exp_of_negative(self, x: Number) -> Number:
        if self.is_wide(x):
            power, rest = self._wide_exp(x)
            return self.where(x < -_WIDE_LIMIT, 0, self.fma(rest, power, power))
        _, r, power = self._reduce(self.at_least(x, _UNDERFLOW), _HEADROOM)
        fit = [each * 2.0**-_HEADROOM for each in (1, 1, *_EXP[self.precise])]
        return self.polynomial(r, fit) * power

    def exp(self, x: Number) -> Number:
        if self.is_wide(x):
            return self.where(x > _WIDE_LIMIT, math.inf, self.exp_of_negative(x))
        n, r, _ = self._reduce(self.at_least(self.at_most(x, _OVERFLOW), _UNDERFLOW))
        return self.scale(self.polynomial(r, (1, 1, *_EXP[self.precise])), n)

    def expm1(self, x: Number) -> Number:
        if self.is_wide(x):
            power, rest = self._wide_exp(x)
        else:
            _, r, power = self._reduce(x)
            rest = self.fma(self.polynomial(r, _EXP[self.precise]), r * r, r)
        return self.fma(rest, power, power - 1)

    def log(self, x: Number) -> Number:
        m = cast(Math, self)
        if not self.is_wide(x):
            return functions.log(m, x)
        n = (self.bits(x) - _WIDE_ROOT_HALF_BITS) >> 52
        f = self.from_bits(self.bits(x) - (n << 52)) - 1
        near_one = functions.log_near_one(m, f, _WIDE_LOG)
        result = self.fma(self.like(x, self.low_word(n)), math.log(2), near_one)
        special = self.where(self.equal(x, 0), -math.inf, self.where(x < 0, math.nan, x))
        return self.where((x > 0) & (x < math.inf), result, special)
