"""Solves exactly the linear system (I - P) x = b that elimination leaves.

A small system goes to FLINT's dense solver. A large one is solved by numeric lifting, which is like Dixon's p-adic
lifting with a sparse LU in floats in place of an inverse modulo a prime. If that fails, the dense solver takes over.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from markovlang.model.graph import Objects, ints, objects
from markovlang.runtime import progress
from markovlang.solvers.arithmetic.elimination import Elimination

DENSE_NODES = 450
"""Up to here FLINT's dense solver takes less time than importing scipy."""
_FLOAT_BITS, _RECENT_BITS = 50, 800
_SPARE_BITS = 60
"""Of the bits lifted, so many are not trusted: the residual may be magnified by the expected number of steps."""


class ExactCore:
    """The matrix I - P on the nodes that elimination has left. Calling it solves for one right-hand side."""

    def __init__(self, left: Elimination, spend: Callable[[float], None]) -> None:
        place = {node: number for number, node in enumerate(left.rows)}
        self.size, self.spend = len(place), spend
        self.entries = [(place[i], place[j], -chance) for i, row in left.rows.items() for j, chance in row.items()]
        self.entries += [(place[i], place[i], sum(row.values(), left.exits[i])) for i, row in left.rows.items()]

    def __call__(self, known: list[Any], transposed: bool) -> list[Any]:
        if not any(known):
            return known
        lifted = self._lifting.solve(known, transposed) if self.size > DENSE_NODES else None
        return lifted or self._dense(known, transposed)

    @cached_property
    def _lifting(self) -> _Lifting:
        return _Lifting(self)

    def _dense(self, known: list[Any], transposed: bool) -> list[Any]:
        size = self.size
        bits = max(entry.height_bits() for _, _, entry in self.entries)
        self.spend(size**2 * (1 + max(b.height_bits() for b in known) / 200) + size**3 * (1 + bits / 8) / 400)
        # FLINT clears denominators by rows. It is those of one node that are alike, and transposed they are a column.
        matrix, scales = fmpq_mat(size, size), [1] * size
        if transposed:
            for row, _, entry in self.entries:
                scales[row] = math.lcm(scales[row], int(entry.q))
        for row, column, entry in self.entries:
            matrix[(column, row) if transposed else (row, column)] = entry * scales[row]
        return [x * scale for x, scale in zip(matrix.solve(fmpq_mat(size, 1, known)).entries(), scales, strict=True)]


class _Lifting:
    """Iterative refinement with exact residuals (Wan, 2006): each float solve yields further binary digits.

    Fractions are then read off those digits and put into the equations, so the floats need not be trusted. The work
    grows with the length of the answer, which is often far less than it might be.
    """

    def __init__(self, core: ExactCore) -> None:
        from markovlang.solvers.arithmetic.factoring import factored

        rows, columns, entries = zip(*core.entries, strict=True)
        self.core, self.rows, self.columns = core, ints(rows), ints(columns)
        self.entries, self.scale = _over_one_denominator(entries)
        core.spend(20 * len(entries))
        self.factors = factored((self.entries / self.scale).astype(float), self.rows, self.columns, core.size)

    def _times(self, x: Objects, transposed: bool) -> Objects:
        rows, columns = (self.columns, self.rows) if transposed else (self.rows, self.columns)
        product = np.zeros(len(x), object)
        np.add.at(product, rows, self.entries * x[columns])
        return product

    def solve(self, known: list[Any], transposed: bool) -> list[Any] | None:
        """Solves the system. Gives None if it is too nearly singular for floats, or too large to factor."""
        whole, denominator = _over_one_denominator(known)
        goal = whole * self.scale
        digits, residual, places, next_try = np.zeros(len(goal), object), goal, 0, 100
        recent, folded = digits, 0
        while self.factors:
            size = self._bits(residual)
            shift = max(_FLOAT_BITS - size, 0)
            excess, residual = max(size - _FLOAT_BITS, 0), residual << shift
            rough = self.factors.solve((residual / (self.scale << excess)).astype(float), transposed)
            if not np.isfinite(rough).all():
                break
            more = objects(map(int, rough.tolist())) << excess
            recent, residual = (recent << shift) + more, residual - self._times(more, transposed)
            places += shift
            # Shifting all the digits in every round would take longer than the rest.
            if places >= min(next_try, folded + _RECENT_BITS):
                digits, recent, folded = (digits << places - folded) + recent, recent * 0, places
            self.core.spend(len(self.entries) * (0.3 + self.scale.bit_length() / 1000) + len(goal) * places / 10_000)
            if self._bits(residual) > size + shift - 4:
                break
            if places >= next_try:
                progress.report(f"Solving {len(goal):,} equations exactly: {places:,} bits")
                self.core.spend(places**2 / 3000)
                numerators, common = _fractions(digits, places)
                if common and (self._times(numerators, transposed) == goal * common).all():
                    return [fmpq(number, common * denominator) for number in numerators]
                next_try = places * 3 // 2
        return None

    def _bits(self, residual: Objects) -> int:
        return max(int(np.abs(residual).max()).bit_length() - self.scale.bit_length(), 0)


def _over_one_denominator(numbers: Any) -> tuple[Objects, int]:
    denominator = math.lcm(*{int(number.q) for number in numbers})
    return objects(int(number.p) * (denominator // int(number.q)) for number in numbers), denominator


def _fractions(digits: Objects, places: int) -> tuple[Objects, int]:
    """Finds the simplest fractions near `digits / 2**places` (rational reconstruction).

    Returns their numerators and one denominator, which is 0 if there are too few digits yet.
    """
    largest, one, common = 1 << (places - _SPARE_BITS) // 2, 1 << places, 1
    for number in digits:
        part = number * common % one
        if min(part, one - part) > common << _SPARE_BITS:
            near = Fraction(part, one).limit_denominator(largest // common)
            common *= near.denominator
            if abs(part * near.denominator - near.numerator * one) > common << _SPARE_BITS:
                return digits, 0
    return (digits * common + one // 2) >> places, common
