"""Elementary functions on float32 vectors.

The coefficients are minimax fits for relative error, lowest power first. The short fits serve
results that are rounded to bfloat16, and stay within a sixteenth of its last place.
"""

import math
from collections.abc import Sequence

from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.value import F32, Value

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


class CpuMath:
    """The `Math` of formulas."""

    def __init__(self, k: KernelCode, precise: bool) -> None:
        self._k, self._precise = k, precise
        self.where, self.at_least, self.at_most = k.where, k.at_least, k.at_most

    def copysign(self, size: Value, sign: Value) -> Value:
        return self._k.intrinsic("copysign", size, sign)

    def _polynomial(self, x: Value, coefficients: Sequence[float]) -> Value:
        total = self._k.constant(coefficients[-1], x.type)
        for coefficient in reversed(coefficients[:-1]):
            total = self._k.fma(total, x, coefficient)
        return total

    def _reduce(self, x: Value) -> tuple[Value, Value]:
        """Split `x` into ``n ln(2) + r``."""
        k = self._k
        n = k.fma(x, 1 / math.log(2), _ROUNDER) - _ROUNDER
        if not self._precise:
            return n, k.fma(n, -math.log(2), x)
        return n, k.fma(n, _LN2_HIGH - math.log(2), k.fma(n, -_LN2_HIGH, x))

    def _exp_in_range(self, x: Value) -> Value:
        n, r = self._reduce(x)
        return self._k.target.scale(self._polynomial(r, (1, 1, *_EXP[self._precise])), n)

    def exp_of_negative(self, x: Value) -> Value:
        return self._exp_in_range(self.at_least(x, _UNDERFLOW))

    def exp(self, x: Value) -> Value:
        return self.exp_of_negative(self.at_most(x, _OVERFLOW))

    def expm1(self, x: Value) -> Value:
        k = self._k
        n, r = self._reduce(x)
        power = k.target.scale(k.constant(1, F32.times(x.type.lanes)), n)
        return k.fma(k.fma(self._polynomial(r, _EXP[self._precise]), r * r, r), power, power - 1)

    def normal_tail(self, x: Value) -> Value:
        t = 1 / self._k.fma(x, 0.3, 1)
        return self._polynomial(t, _TAIL[self._precise]) * t * self._exp_in_range(x * x * -0.5)
