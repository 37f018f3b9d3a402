"""Functions that several formulas share, built on `Math` alone.

Polynomials are minimax fits for relative error, lowest power first, keyed by `Math.precise`. The
short ones stay within a tenth of bfloat16's last place.
"""

import math
from collections.abc import Sequence

from ttnn_ops.device.formula import Math, Number

LOG2_E = 1 / math.log(2)
#: The smallest normal float32.
TINY = 2.0**-126
#: A float32 plus this is rounded to a whole number, which is in the sum's lowest bits.
ROUNDER = 1.5 * 2**23
#: (2**r - 1) / r for r from 0 to 1. Errors: 8e-8 and 9e-5.
EXP2 = {
    True: (0.6931513, 0.2401646, 0.055799514, 0.009017481, 0.0018669525),
    False: (0.6951168, 0.22764489, 0.077067114),
}
#: (2 atanh(s) - 2 s) / s**3 in s**2, for |s| <= 0.172. Errors: 8e-10 and 3e-5.
LOG = {True: (0.66666776, 0.3997758, 0.29870942), False: (0.6766162,)}
#: The same for |s| <= 1 / 3. Errors: 5e-9 and 9e-6.
LOG_OF_FRACTION = {
    True: (0.6666641, 0.40021738, 0.27998558, 0.2802711),
    False: (0.6649109, 0.44911236),
}
_ROOT_HALF_BITS = 0x3F3504F3
# (sin(x) - x) / x**3 and (cos(x) - 1) / x**2 in x**2, for |x| <= 0.8. Errors: 5e-9 and 2e-5.
_SINE = {True: (-0.16666654, 0.008332095, -0.0001950554), False: (-0.16663139, 0.008156909)}
_COSINE = {True: (-0.5, 0.04166664, -0.001388713, 2.441208e-05), False: (-0.4997417, 0.040412392)}
# (atan(x) - x) / x**3 in x**2, for |x| <= 1. Errors: 2e-8 and 4e-5.
_ARCTANGENT = {
    True: (
        *(-0.33333153, 0.19993769, -0.14211024, 0.10665893),
        *(-0.075519934, 0.043209426, -0.01636652, 0.0029203598),
    ),
    False: (-0.3321307, 0.18681407, -0.09409776, 0.024840191),
}
# Three float32 values whose sum is pi / 2.
_RIGHT_ANGLE = (1.5707963705062866, -4.371138828673793e-08, -1.7151245100058819e-15)
# 2 / pi to 224 binary places.
_TWO_OVER_PI, _PLACES = 0xA2F9836E4E441529FC2757D1F534DDC0DB6295993C439041FE5163AB, 224
# The product of this many bits and a float32 is exact in float64.
_PIECE_BITS = 28
_PIECES = [
    math.ldexp((_TWO_OVER_PI >> (_PLACES - end)) % 2**_PIECE_BITS, -end)
    for end in range(_PIECE_BITS, _PLACES + 1, _PIECE_BITS)
]
# A float64 quotient of two float32 values that is below 2**26 truncates to the right integer.
_QUOTIENT_BITS = 26
# The ratio of two finite float32 values is below 2**277.
_RATIO_BITS = 277


def maximum(m: Math, a: Number, b: Number) -> Number:
    return m.where((a < b) | m.is_nan(b), b, a)


def minimum(m: Math, a: Number, b: Number) -> Number:
    return m.where((a > b) | m.is_nan(b), b, a)


def sign(m: Math, x: Number) -> Number:
    return m.like(x, x > 0) - m.like(x, x < 0)


def multiply_add(m: Math, a: Number, b: Number, c: Number) -> Number:
    return m.fma(a, b, c) if m.is_float(a) else a * b + c


def odd_polynomial(m: Math, x: Number, coefficients: Sequence[float]) -> Number:
    """Return ``x + x**3 * p(x**2)``."""
    square = x * x
    return m.fma(x, square * m.polynomial(square, coefficients), x)


def exp2(m: Math, x: Number, fit: Sequence[float] = ()) -> Number:
    """Return ``2**x`` within float32's normal range. `fit` replaces an entry of `EXP2`."""
    bounded = m.at_most(m.at_least(x, -127), 128)
    whole = m.floor(bounded)
    # The two bounds give the exponent fields of 0 and of infinity.
    power = m.from_bits(m.bits(m.narrow(whole) + (ROUNDER + 127)) << 23)
    return m.polynomial(bounded - whole, (1, *(fit or EXP2[m.precise]))) * m.like(x, power)


def expm1(m: Math, x: Number) -> Number:
    """Return ``exp(x) - 1`` for any `x`."""
    return m.rarely(x > 87, lambda: m.exp(x), m.expm1(m.at_least(x, -87)))


def split_power(m: Math, x: Number) -> tuple[Number, Number]:
    """Split a float32 into ``2**n (1 + f)`` around 1.

    `f` is always finite. Where the logarithm of `x` is not, `n` has its value.
    """

    def scaled() -> tuple[Number, Number]:
        return x * 2.0**64, m.where(m.equal(x, 0), math.inf, m.like(x, 64))

    normal, shift = m.rarely(abs(x) < TINY, scaled, (x, m.like(x, 0)))
    excess = m.bits(normal) - _ROOT_HALF_BITS
    n = m.where(x < math.inf, m.like(x, excess >> 23) - shift, x)
    return m.where(x < 0, math.nan, n), m.from_bits((excess & 0x7FFFFF) + _ROOT_HALF_BITS) - 1


def log_near_one(m: Math, f: Number, fit: Sequence[float]) -> Number:
    """Return ``log(1 + f)`` from the series in ``f / (2 + f)``. `fit` is like an entry of `LOG`."""
    s = f / (f + 2)
    return m.fma(s, m.fma(m.polynomial(s * s, fit), s * s, -f), f)


def log(m: Math, x: Number, base: float = math.e) -> Number:
    """Return the logarithm of a float32."""
    n, f = split_power(m, x)
    rest = log_near_one(m, f, LOG[m.precise]) * (1 / math.log(base))
    if base == 10 and m.precise:
        # With log10(2) in two parts, powers of ten come out whole.
        return m.fma(n, 1233 / 4096, m.fma(n, math.log10(2) - 1233 / 4096, rest))
    return m.fma(n, math.log(2, base), rest)


def log1p(m: Math, x: Number) -> Number:
    total = 1 + x
    # To first order, this restores what the sum rounded away.
    lost = m.where((total > 0) & (total < math.inf), (x - (total - 1)) / total, 0)
    return m.log(total) + lost


def log1p_of_fraction(m: Math, x: Number) -> Number:
    """Return ``log(1 + x)`` for `x` from 0 to 1, to float32's precision."""
    return log_near_one(m, x, LOG_OF_FRACTION[m.precise])


def _reduce_large_angle(m: Math, x: Number) -> tuple[Number, Number]:
    wide = m.wide(x)
    # The whole and the fractional part are kept apart, so the fraction never loses a bit.
    count = fraction = m.like(wide, 0)
    for piece in _PIECES:
        term = wide * piece
        term = term - 4 * m.nearest(term * 0.25)
        carry = m.nearest(fraction + term)
        count, fraction = count + carry, (fraction - carry) + term
    return m.narrow(fraction * (math.pi / 2)), m.narrow(count) + ROUNDER


def reduce_angle(m: Math, x: Number) -> tuple[Number, Number]:
    """Split a float32 into an angle within about ±π/4, and an integer count of right angles.

    Only the count's remainder by 4 has meaning.
    """
    count, angle = m.fma(x, 2 / math.pi, ROUNDER), x
    for part in _RIGHT_ANGLE:
        angle = m.fma(ROUNDER - count, part, angle)
    angle, count = m.rarely(abs(x) > 2.0**17, lambda: _reduce_large_angle(m, x), (angle, count))
    return angle, m.bits(count)


def sine(m: Math, angle: Number, quadrant: Number, precise: bool) -> Number:
    """Return the sine of what `reduce_angle` gives."""
    even = odd_polynomial(m, angle, _SINE[precise])
    odd = m.polynomial(angle * angle, (1, *_COSINE[precise]))
    size = m.where(quadrant << 31 < 0, odd, even)
    return m.from_bits(m.bits(size) ^ ((quadrant & 2) << 30))


def arctangent(m: Math, ratio: Number, inverted: Number) -> Number:
    """Return the angle of a slope from 0 to 1, or that of its reciprocal where `inverted`."""
    angle = odd_polynomial(m, ratio, _ARCTANGENT[m.precise])
    return m.where(inverted, math.pi / 2 - angle, angle)


def _wide_fmod(m: Math, a: Number, b: Number) -> Number:
    rest, divisor = m.wide(a), m.wide(b)
    for shift in reversed(range(0, _RATIO_BITS, _QUOTIENT_BITS)):
        step = divisor * 2.0**shift
        rest = rest - m.trunc(rest / step) * step
    return m.narrow(rest)


def fmod(m: Math, a: Number, b: Number) -> Number:
    """Return the exact remainder of two float32 values."""
    dividend, divisor = abs(a), abs(b)
    quotient = m.trunc(dividend / divisor)
    # The quotient may have been rounded up to a whole number.
    rest = m.fma(-quotient, divisor, dividend)
    usual = m.where(rest < 0, rest + divisor, rest)
    rest = m.rarely(quotient > 2.0**23, lambda: _wide_fmod(m, dividend, divisor), usual)
    return m.where(dividend < divisor, a, m.copysign(rest, a))
