"""Functions that several formulas share, built on `Math` alone."""

import math

from ttnn_ops.device.formula import Math, Number

# 2 / pi to 224 binary places.
_TWO_OVER_PI, _PLACES = 0xA2F9836E4E441529FC2757D1F534DDC0DB6295993C439041FE5163AB, 224
# The product of this many bits and a float32 is exact in float64.
_PIECE_BITS = 28
_PIECES = [
    math.ldexp((_TWO_OVER_PI >> (_PLACES - end)) % 2**_PIECE_BITS, -end)
    for end in range(_PIECE_BITS, _PLACES + 1, _PIECE_BITS)
]
# Taylor series in x**2: of (sin(x) - x) / x**3, of cos(x), and of atan(x) / x.
_SINE = [-((-1) ** n) / math.factorial(2 * n + 3) for n in range(4)]
_COSINE = [(-1) ** n / math.factorial(2 * n) for n in range(6)]
_ARCTANGENT = [(-1) ** n / (2 * n + 1) for n in range(10)]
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


def expm1(m: Math, x: Number) -> Number:
    """Return ``exp(x) - 1`` for any `x`."""
    return m.rarely(x > 87, lambda: m.exp(x), m.expm1(m.at_most(m.at_least(x, -87), 87)))


def log1p(m: Math, x: Number) -> Number:
    total = 1 + x
    # To first order, this restores what the sum rounded away.
    lost = m.where((total > 0) & (total < math.inf), (x - (total - 1)) / total, 0)
    return m.log(total) + lost


def reduce_angle(m: Math, x: Number) -> tuple[Number, Number]:
    """Split a float32 into a float64 angle within about ±π/4, and a count of right angles.

    Only the count's remainder by 4 has meaning.
    """
    wide = m.wide(x)

    def modulo_four() -> tuple[Number, Number]:
        # The whole and the fractional part are kept apart, so the fraction never loses a bit.
        count = fraction = m.like(wide, 0)
        for piece in _PIECES:
            term = wide * piece
            term = term - 4 * m.nearest(term * 0.25)
            carry = m.nearest(fraction + term)
            count, fraction = count + carry, (fraction - carry) + term
        return count, fraction

    leading = wide * _PIECES[0]
    nearest = m.nearest(leading)
    usual = nearest, (leading - nearest) + wide * math.fsum(_PIECES[1:])
    count, fraction = m.rarely(abs(x) > 2.0**17, modulo_four, usual)
    return m.where(m.equal(x, 0), wide, fraction * (math.pi / 2)), m.narrow(count)


def sine(m: Math, angle: Number, quadrant: Number) -> Number:
    """Return the sine of an angle within about ±π/4 plus a float32 count of right angles."""
    # The sum has the count in its lowest bits.
    count, square = m.bits(quadrant + 1.5 * 2**23), angle * angle
    even = angle * (1 + square * m.polynomial(square, _SINE))
    size = m.where(m.equal(count & 1, 0), even, m.polynomial(square, _COSINE))
    return m.where(m.equal(count & 2, 0), size, -size)


def atan2(m: Math, y: Number, x: Number) -> Number:
    """Return the angle of a float64 point, to somewhat more than float32's precision."""
    low, high = minimum(m, abs(x), abs(y)), maximum(m, abs(x), abs(y))
    # Two zeros and two infinities have no ratio.
    ratio = m.where(m.equal(low, high), m.like(x, high > 0), low / high)
    far = ratio > math.tan(math.pi / 8)
    near = m.where(far, (ratio - 1) / (ratio + 1), ratio)
    angle = near * m.polynomial(near * near, _ARCTANGENT)
    angle = m.where(far, angle + math.pi / 4, angle)
    angle = m.where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    return m.copysign(m.where(m.copysign(m.like(x, 1), x) < 0, math.pi - angle, angle), y)


def fmod(m: Math, a: Number, b: Number) -> Number:
    """Return the exact remainder of two float32 values that are held in float64."""

    def reduced(rest: Number, divisor: Number) -> Number:
        return rest - m.trunc(rest / divisor) * divisor

    def long_division() -> Number:
        rest = a
        for shift in reversed(range(_QUOTIENT_BITS, _RATIO_BITS, _QUOTIENT_BITS)):
            rest = reduced(rest, b * 2.0**shift)
        return rest

    rest = reduced(m.rarely(abs(a) > abs(b) * 2.0**_QUOTIENT_BITS, long_division, a), b)
    return m.where(abs(a) < abs(b), a, m.copysign(rest, a))
