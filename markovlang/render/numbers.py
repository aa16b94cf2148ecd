"""Writes numbers with only the digits that their bounds support."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpz

from markovlang.language.notation import Notation
from markovlang.language.values import spelt
from markovlang.solvers.bounds import Bounds, Number

DIGITS = 12
MIXED_DIGITS = 6
"""Values against mixed strategies that are not exact are shown no further than this."""
_FEWEST_DIGITS = 3
_LONGEST_FRACTION = 64
_KEPT = 8


def whole_text(number: int) -> str:
    """Writes an integer of any length. Python itself refuses to write more than 4,300 digits."""
    return str(fmpz(number))


def fraction_text(number: Number) -> str:
    """Writes an exact number in full: "3", "3/4" or "infinite"."""
    if isinstance(number, float):
        return "infinite" if number > 0 else "minus infinite"
    above = whole_text(number.numerator)
    return above if number.denominator == 1 else f"{above}/{whole_text(number.denominator)}"


def shortened(fraction: str) -> str:
    """Cuts the middle digits out of a long fraction, and says how many digits there were."""
    if len(fraction) <= _LONGEST_FRACTION:
        return fraction
    parts = fraction.split("/")
    cut = [part if len(part) <= 3 * _KEPT else f"{part[:_KEPT]}…{part[-_KEPT:]}" for part in parts]
    return f"{'/'.join(cut)} ({' over '.join(f'{len(part.lstrip(chr(45))):,}' for part in parts)} digits)"


def _rounded(number: Fraction | int, digits: int, how: Callable[[Fraction], int] = round) -> tuple[int, int]:
    """Rounds to so many digits, and returns them as an integer with the power of ten to multiply it by."""
    if number == 0:
        return 0, 0
    exponent = (
        math.floor((number.numerator.bit_length() - number.denominator.bit_length() - 1) * math.log10(2)) - digits
    )
    while abs(whole := how(number / Fraction(10) ** exponent)) >= 10**digits:
        exponent += 1
    return whole, exponent


def _written(whole: int, exponent: int, trimmed: bool) -> str:
    """Writes `whole * 10**exponent` as a decimal. With `trimmed`, trailing zeros are dropped."""
    sign, digits = "-" if whole < 0 else "", str(abs(whole))
    point = len(digits) + exponent
    if whole and not (point > -5 and exponent <= 0):
        tail = digits[1:].rstrip("0") if trimmed else digits[1:]
        return f"{sign}{digits[0]}{'.' if tail else ''}{tail}e{point - 1}"
    digits = "0" * (1 - point) + digits
    head, tail = digits[: max(point, 1)], digits[max(point, 1) :]
    tail = tail.rstrip("0") if trimmed else tail
    return f"{sign}{head}{'.' if tail else ''}{tail}"


def decimal(number: Bounds, digits: int = DIGITS) -> str | None:
    """Writes a number correctly rounded, to as many digits as all within its bounds agree on.

    Returns None if those are too few.
    """
    if isinstance(number.low, float) or isinstance(number.high, float):
        return fraction_text(number.low) if number.is_exact else None
    for count in range(digits, min(digits, _FEWEST_DIGITS) - 1, -1):
        rounded = _rounded(number.low, count)
        if number.is_exact or rounded == _rounded(number.high, count):
            return _written(*rounded, trimmed=number.is_exact and rounded[0] * Fraction(10) ** rounded[1] == number.low)
    return None


def outward(number: Number, upwards: bool, digits: int) -> str:
    """Writes a bound to so many digits, rounded up or down so that it stays a bound."""
    if isinstance(number, float):
        return "infinity" if number > 0 else "minus infinity"
    whole, exponent = _rounded(number, digits, math.ceil if upwards else math.floor)
    return str(whole * 10**exponent) if 0 < exponent < 6 else _written(whole, exponent, trimmed=True)


def range_text(number: Bounds) -> str:
    """Writes bounds that are too wide for a decimal: "between 0.1 and 0.3", or "0 ± 1e-9"."""
    if not number.is_finite:
        return f"between {outward(number.low, False, 6)} and {outward(number.high, True, 6)}"
    if number.low < 0 < number.high:
        return f"0 ± {outward(max(number.high, -number.low), True, 1)}"
    digits = next((n for n in range(3, 40) if outward(number.low, True, n) != outward(number.high, True, n)), 3)
    return f"between {outward(number.low, False, digits + 1)} and {outward(number.high, True, digits + 1)}"


def approximately(number: Bounds, digits: int = DIGITS) -> str:
    """Writes a number as a decimal of at most so many digits, or as a range if too few digits are known."""
    return decimal(number, digits) or range_text(number)


def number_text(number: Bounds, in_full: bool = False, notation: Notation = "fractions") -> str:
    """Writes a number as a fraction with its decimal, or as much of the decimal as is known.

    For someone who writes decimals, one that is exact needs no fraction.
    """
    rounded = decimal(number)
    if not number.is_exact:
        return f"≈ {rounded}" if rounded else range_text(number)
    fraction = fraction_text(number.low)
    shown = fraction if in_full else shortened(fraction)
    if not rounded or not number.is_finite or ("/" not in fraction and len(fraction) <= DIGITS + 3):
        return shown
    is_all = Fraction(Decimal(rounded)) == number.low
    if is_all and notation != "fractions" and not in_full:
        return rounded
    return f"{shown} {'=' if is_all else '≈'} {rounded}"


def nearest_float(number: Number) -> float:
    """Returns the nearest float, except that a finite number stays finite, and one that is not zero stays so."""
    if isinstance(number, float) or number == 0:
        return float(number)
    try:
        size = abs(number.numerator) / number.denominator
    except OverflowError:
        size = sys.float_info.max
    return max(size, math.ulp(0)) * (1 if number.numerator > 0 else -1)


def exact_fraction(number: Bounds) -> Fraction | None:
    """Returns a number as a `Fraction`, or None if it is infinite or not known exactly."""
    return Fraction(number.low) if number.is_exact and number.is_finite else None


def float_bounds(number: Bounds) -> tuple[float, float]:
    """Returns a number's bounds as floats, rounded outwards."""
    low, high = nearest_float(number.low), nearest_float(number.high)
    return (
        math.nextafter(low, -math.inf) if low > number.low else low,
        math.nextafter(high, math.inf) if high < number.high else high,
    )


def point_text(value: Any) -> str:
    """Writes a value of a sweep or of an axis. A fraction with a short decimal was probably typed so, and stays so."""
    is_decimal = getattr(value, "denominator", 1) > 1 and 10**8 % value.denominator == 0
    return approximately(Bounds(value), 30) if is_decimal else spelt(value)
