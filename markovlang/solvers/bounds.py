"""Interval arithmetic with exact ends, and the exceptions that say when an answer cannot be settled."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

Number = Fraction | int | float
"""Exact. A float is only ever plus or minus infinity."""

TIGHT = Fraction(1, 2 * 10**9)
"""Bounds this far apart, relative to the value, need no further work."""
_BITS = 256


class Unsettled(Exception):
    """Raised when the arithmetic in use cannot settle something, though another might. The text says why."""


class Unaffordable(Unsettled):
    """Raised when the work that the arithmetic was allowed has been used up."""


class Undefined(Exception):
    """Raised for arithmetic that has no result, such as infinity minus infinity."""


def is_infinite(number: object) -> bool:
    """Tells whether a `Number` is plus or minus infinity, which are its only floats."""
    return isinstance(number, float)


class Bounds:
    """A closed interval that is known to hold a number.

    Arithmetic on bounds gives bounds on the result. A comparison that they leave open raises `Unsettled`.
    """

    __slots__ = ("high", "low")

    def __init__(self, low: Number, high: Number | None = None) -> None:
        if high is None or low == high:
            self.low = self.high = low
        else:
            self.low = _rounded_down(low) if _is_long(low) else low
            self.high = -_rounded_down(-high) if _is_long(high) else high

    @staticmethod
    def of(value: Bounds | Number) -> Bounds:
        """Gives bounds as they are, and an exact number as an interval of one point."""
        return value if isinstance(value, Bounds) else Bounds(value)

    @property
    def is_exact(self) -> bool:
        """Whether the two ends are the same number."""
        return self.low is self.high

    @property
    def is_finite(self) -> bool:
        """Whether neither end is infinite."""
        return not (is_infinite(self.low) or is_infinite(self.high))

    @property
    def width(self) -> Number:
        """The distance between the ends."""
        if self.is_exact:
            return 0
        return self.high - self.low if self.is_finite else math.inf

    @property
    def is_tight(self) -> bool:
        """Whether the width, relative to the value, is within `TIGHT`."""
        low, high = self.low, self.high
        if low is high or isinstance(low, float) or isinstance(high, float):
            return low is high
        # A distribution asks this for many thousands of entries, and whole numbers are far quicker than fractions.
        a, b = low.numerator * high.denominator, high.numerator * low.denominator
        return (b - a) * TIGHT.denominator <= TIGHT.numerator * max(a, -b, 0)

    @property
    def middle(self) -> Number:
        """The midpoint. If the ends differ and are not both finite, it is the finite one, or else 0."""
        if self.is_finite:
            return Fraction(self.low + self.high) / 2
        return self.low if self.is_exact else next((end for end in (self.low, self.high) if not is_infinite(end)), 0)

    def simplest(self) -> Bounds | Number:
        """Gives the number itself if it is known exactly, or else these bounds."""
        return self.low if self.is_exact else self

    def meets(self, other: Bounds) -> bool:
        """Tells whether two intervals have a point in common."""
        return self.low <= other.high and other.low <= self.high

    def within(self, low: Number, high: Number) -> Bounds:
        """Intersects these bounds with others that are known to hold the number too."""
        if low <= self.low and self.high <= high:
            return self
        return Bounds(max(self.low, low), min(self.high, high))

    def __repr__(self) -> str:
        return f"Bounds({self.low!r}, {self.high!r})"

    def __neg__(self) -> Bounds:
        return Bounds(-self.high, -self.low)

    def __abs__(self) -> Bounds:
        return Bounds(max(self.low, -self.high, 0), max(self.high, -self.low))

    def __add__(self, other: Any) -> Bounds:
        if not isinstance(other, Bounds | Number):
            return NotImplemented
        other = Bounds.of(other)
        return Bounds(_sum(self.low, other.low), _sum(self.high, other.high))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Bounds:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> Bounds:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Bounds:
        if not isinstance(other, Bounds | Number):
            return NotImplemented
        other = Bounds.of(other)
        if self.is_exact and other.is_exact:
            return Bounds(_product(self.low, other.low))
        corners = [_product(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Bounds(min(corners), max(corners))

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Bounds:
        if not isinstance(other, Bounds | Number):
            return NotImplemented
        other = Bounds.of(other)
        if other == 0:
            raise ZeroDivisionError
        if self.is_exact and other.is_exact and not (self.is_finite or other.is_finite):
            raise Undefined("infinity divided by infinity has no value")
        return self * Bounds(*(0 if is_infinite(end) else Fraction(1) / end for end in (other.high, other.low)))

    def __rtruediv__(self, other: Any) -> Bounds:
        return Bounds.of(other) / self

    def __pow__(self, exponent: int) -> Bounds:
        if exponent < 0:
            return 1 / self**-exponent
        base = self if exponent % 2 else abs(self)
        result = Bounds(1)
        for digit in bin(exponent)[2:]:
            result = abs(result) * abs(result) * (base if digit == "1" else 1)
        return result

    def sqrt(self) -> Bounds:
        """Gives bounds on the square root. A negative lower end counts as 0."""
        return Bounds(_root(max(self.low, 0))[0], _root(self.high)[1])

    def __floor__(self) -> int:
        if not self.is_finite and self.is_exact:
            raise Undefined("infinity cannot be rounded")
        if not self.is_finite or math.floor(self.low) != math.floor(self.high):
            raise Unsettled("a number is too close to a whole one to be rounded")
        return math.floor(self.low)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __floordiv__(self, other: Any) -> int:
        return math.floor(self / Bounds.of(other))

    def __rfloordiv__(self, other: Any) -> int:
        return Bounds.of(other) // self

    def __mod__(self, other: Any) -> Bounds:
        return self + Bounds.of(other) * -(self // Bounds.of(other))

    def __rmod__(self, other: Any) -> Bounds:
        return Bounds.of(other) % self

    @property
    def denominator(self) -> int:
        """Raises the fitting exception when code asks whether this is a whole number, as it would ask a `Fraction`."""
        if not self.is_finite and self.is_exact:
            raise Undefined("infinity is not a whole number")
        raise Unsettled("a number that must be whole is only known approximately")

    def _below(self, other: Any, or_equal: bool) -> bool:
        other = Bounds.of(other)
        if self.high < other.low or (or_equal and self.high == other.low):
            return True
        if self.low > other.high or (not or_equal and self.low == other.high):
            return False
        raise Unsettled("two numbers are too close together to be compared")

    def __lt__(self, other: Any) -> bool:
        return self._below(other, False) if isinstance(other, Bounds | Number) else NotImplemented

    def __le__(self, other: Any) -> bool:
        return self._below(other, True) if isinstance(other, Bounds | Number) else NotImplemented

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bounds | Number):
            return NotImplemented
        other = Bounds.of(other)
        return self is other or (self.meets(other) and self <= other and self >= other)

    def __hash__(self) -> int:
        if not self.is_exact:
            raise Unsettled("a number that is only known approximately cannot be looked up or grouped")
        return hash(self.low)


def _sum(a: Number, b: Number) -> Number:
    if not (is_infinite(a) or is_infinite(b)):
        return a + b
    if a == -b:
        raise Undefined("infinity minus infinity has no value")
    return a if is_infinite(a) else b


def _product(a: Number, b: Number) -> Number:
    """Multiplies two ends. Zero times infinity is zero, as in an expectation."""
    if not (is_infinite(a) or is_infinite(b)):
        return a * b
    return 0 if a == 0 or b == 0 else math.inf if (a > 0) == (b > 0) else -math.inf


def _is_long(number: Any) -> bool:
    return not is_infinite(number) and min(number.numerator.bit_length(), number.denominator.bit_length()) > 2 * _BITS


def _rounded_down(number: Any) -> Fraction:
    """Shortens a long fraction, so that the ends of inexact bounds do not grow without limit."""
    unit = Fraction(2) ** (number.numerator.bit_length() - number.denominator.bit_length() - _BITS)
    return Fraction(number // unit * unit)


def _root(number: Number) -> tuple[Number, Number]:
    """Gives a lower and an upper bound on a square root."""
    if isinstance(number, float):
        return number, number
    square, scale = number.numerator * number.denominator << 2 * _BITS, number.denominator << _BITS
    root = math.isqrt(square)
    return Fraction(root, scale), Fraction(root + (root * root != square), scale)
