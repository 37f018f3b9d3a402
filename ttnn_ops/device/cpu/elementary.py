"""Elementary functions on float32 and float64 vectors.

The coefficients are minimax fits for relative error, lowest power first. The short fits serve
results that are rounded to bfloat16, and stay within a sixteenth of its last place. float64 takes
Taylor series.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ttnn_ops.device.cpu.kernel import KernelCode
from ttnn_ops.device.cpu.value import F32, F64, I32, I64, U64, Value
from ttnn_ops.registry.reference import as_list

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
# By width: the integer type, the bits of the fraction, and those of sqrt(1/2).
_FORMATS = {32: (I32, 23, 0x3F3504F3), 64: (I64, 52, 0x3FE6A09E667F3BCD)}
# (2 atanh(s) - 2 s) / s**3 in s**2, for |s| <= 0.172.
_LOG = {bits: [2 / (2 * n + 3) for n in range(terms)] for bits, terms in ((32, 4), (64, 9))}


class CpuMath:
    """The `Math` of formulas."""

    def __init__(self, k: KernelCode, precise: bool) -> None:
        self._k, self._precise = k, precise
        self.where, self.at_least, self.at_most = k.where, k.at_least, k.at_most

    def is_float(self, x: Value) -> bool:
        return x.type.kind == "float"

    def like(self, x: Value, value: Value | float) -> Value:
        return value.to(x.type) if isinstance(value, Value) else self._k.constant(value, x.type)

    def wide(self, x: Value) -> Value:
        return x.to(F64)

    def narrow(self, x: Value) -> Value:
        return x.to(F32)

    def bits(self, x: Value) -> Value:
        return x.bitcast(I32)

    def from_bits(self, bits: Value) -> Value:
        return bits.bitcast(F32)

    def equal(self, a: Value, b: Value | float) -> Value:
        return a.equals(b)

    def is_nan(self, x: Value) -> Value:
        return x.is_nan()

    def rarely(self, condition: Value, rare: Callable[[], Any], usual: Any) -> Any:
        results = [self._k.variable(each) for each in as_list(usual)]
        with self._k.when(self._k.any_lane(condition)):
            for result, value in zip(results, as_list(rare()), strict=True):
                result.value = self.where(condition, value, result.value)
        values = tuple(result.value for result in results)
        return values if isinstance(usual, tuple) else values[0]

    def iterate(
        self, step: Callable[..., Sequence[Value]], counter: Value, *others: Value
    ) -> Sequence[Value]:
        state = [self._k.variable(each) for each in (counter, *others)]
        with self._k.while_any(lambda: state[0].value.differs(0)):
            before = [each.value for each in state]
            for variable, old, new in zip(state, before, step(*before), strict=True):
                variable.value = self.where(before[0].differs(0), new, old)
        return [each.value for each in state]

    def quotient(self, a: Value, b: Value) -> Value:
        return self._k.emit(a.type, f"sdiv {a}, {b.name}")

    def unsigned_divmod(self, a: Value, b: Value) -> tuple[Value, Value]:
        whole = (a.to(U64) // b.to(U64)).to(I64)
        return whole, a - whole * b

    def floor(self, x: Value) -> Value:
        return self._k.intrinsic("floor", x)

    def trunc(self, x: Value) -> Value:
        return self._k.intrinsic("trunc", x)

    def nearest(self, x: Value) -> Value:
        return self._k.intrinsic("rint", x)

    def sqrt(self, x: Value) -> Value:
        return self._k.intrinsic("sqrt", x)

    def copysign(self, size: Value, sign: Value) -> Value:
        return self._k.intrinsic("copysign", size, sign)

    def polynomial(self, x: Value, coefficients: Sequence[float]) -> Value:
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

    def _wide_exp(self, x: Value) -> tuple[Value, Value]:
        """Return ``2**n`` and ``exp(r) - 1``, where `x` is ``n ln(2) + r``."""
        shifted = self._k.fma(x, 1 / math.log(2), _WIDE_ROUNDER)
        r = self._k.fma(shifted - _WIDE_ROUNDER, -math.log(2), x)
        power = ((shifted.bitcast(I64) + 1023) << 52).bitcast(F64)
        return power, self._k.fma(self.polynomial(r, _WIDE_EXP), r * r, r)

    def _exp_in_range(self, x: Value) -> Value:
        if x.type.bits == 64:
            power, rest = self._wide_exp(x)
            return self._k.fma(rest, power, power)
        n, r = self._reduce(x)
        return self._k.target.scale(self.polynomial(r, (1, 1, *_EXP[self._precise])), n)

    def exp_of_negative(self, x: Value) -> Value:
        if x.type.bits == 64:
            return self.where(x < -_WIDE_LIMIT, 0, self._exp_in_range(x))
        return self._exp_in_range(self.at_least(x, _UNDERFLOW))

    def exp(self, x: Value) -> Value:
        if x.type.bits == 64:
            return self.where(x > _WIDE_LIMIT, math.inf, self.exp_of_negative(x))
        return self.exp_of_negative(self.at_most(x, _OVERFLOW))

    def expm1(self, x: Value) -> Value:
        k = self._k
        if x.type.bits == 64:
            power, rest = self._wide_exp(x)
            return k.fma(rest, power, power - 1)
        n, r = self._reduce(x)
        power = k.target.scale(k.constant(1, F32.times(x.type.lanes)), n)
        return k.fma(k.fma(self.polynomial(r, _EXP[self._precise]), r * r, r), power, power - 1)

    def normal_tail(self, x: Value) -> Value:
        t = 1 / self._k.fma(x, 0.3, 1)
        return self.polynomial(t, _TAIL[self._precise]) * t * self._exp_in_range(x * x * -0.5)

    def log(self, x: Value) -> Value:
        """Split `x` into ``2**n (1 + f)`` around 1, and sum the series in ``f / (2 + f)``."""
        k = self._k
        integer, fraction_bits, root_half = _FORMATS[x.type.bits]
        # Scaling makes a denormal's exponent field tell its size.
        small = x < 2.0**-126
        pattern = self.where(small, x * 2.0**64, x).bitcast(integer)
        exponent = (pattern - root_half) >> fraction_bits
        f = (pattern - (exponent << fraction_bits)).bitcast(x.type) - 1
        n = exponent.to(I32).to(x.type) - self.where(small, self.like(x, 64), 0)
        s = f / (f + 2)
        near_one = k.fma(s, k.fma(self.polynomial(s * s, _LOG[x.type.bits]), s * s, -f), f)
        result = k.fma(n, _LN2_HIGH, k.fma(n, math.log(2) - _LN2_HIGH, near_one))
        special = self.where(x.equals(0), -math.inf, self.where(x < 0, math.nan, x))
        return self.where((x > 0) & (x < math.inf), result, special)
