"""Value iteration with Anderson acceleration, for a large block in which play mixes well.

Let G be a round of `sweeping`, and f(x) = G(x) - x. Of the last few values x, take the combination whose f is least
by least squares, and go on from the same combination of their G(x) (Walker and Ni, Anderson acceleration for
fixed-point iterations, 2011). For a chain that is close to GMRES, but it also goes on working while picks change.
Nothing here is trusted: `certificate` proves how far off the values are.
"""

from __future__ import annotations

import math

import numpy as np

from markovlang.model.graph import Floats
from markovlang.runtime import progress
from markovlang.solvers.arithmetic.iteration import Block
from markovlang.solvers.arithmetic.sweeping import Sweeper

_DEPTH = 7
_PATIENCE = 24
"""It gives up after so many rounds that have not made the change ten times smaller."""
_UNSETTLED = 0.1
"""While some value changes by more than this share, the values are too rough to extrapolate."""
_ROUNDING = 1e-14
_SLOW, _FIRST_LOOK, _LAYERS = 0.4, 5, 200
"""It also gives up on a block of so many layers, if after some rounds the change has shrunk by less than this in each.
With the square of so many layers, it gives up after one."""
_REPORTED = 100_000


class _History:
    """The last differences of G(x) and of f(x). Each f is taken relative to its value, as values may be tiny."""

    def __init__(self, x: Floats) -> None:
        sizes = np.abs(x) + (1e-4 * np.abs(x).max() if x.min() < 0 < x.max() else 0)
        self.weight = np.divide(1, sizes, out=np.zeros(len(x)), where=sizes > 1e-290)
        self.images, self.residuals = np.empty((_DEPTH, len(x))), np.empty((_DEPTH, len(x)))
        self.gram, self.overlaps = np.zeros((_DEPTH, _DEPTH)), np.zeros(_DEPTH)
        self.count = 0
        self.last: tuple[Floats, Floats] | None = None

    def extrapolate(self, x: Floats, residual: Floats) -> None:
        """Takes G(x) and f(x), and turns the first into the next x."""
        residual *= self.weight
        last, self.last = self.last, (x.copy(), residual)
        if last is None:
            return
        row, held = self.count % _DEPTH, min(self.count + 1, _DEPTH)
        self.count += 1
        np.subtract(x, last[0], out=self.images[row])
        newest = np.subtract(residual, last[1], out=self.residuals[row])
        overlaps = self.residuals[:held] @ residual
        # The newest row is the difference of two residuals, so its products are the differences of theirs.
        self.gram[row, :held] = self.gram[:held, row] = overlaps - self.overlaps[:held]
        self.gram[row, row], self.overlaps[:held] = newest @ newest, overlaps
        scale = np.sqrt(self.gram.diagonal()[:held])
        scaled = self.gram[:held, :held] / scale / scale[:, None]
        if np.isfinite(scaled).all():
            x -= np.linalg.lstsq(scaled, overlaps / scale, rcond=1e-12)[0] / scale @ self.images[:held]


def solve_by_sweeps(b: Block, size: int, tolerance: float) -> bool:
    """Runs accelerated value iteration on a block while it converges fast. Returns whether that has solved it."""
    x, history, sweeper = b.x[:size], None, Sweeper(b, size)
    changes, mark, deadline = [math.inf] * 2, math.inf, _PATIENCE
    while (rounds := len(changes) - 1) <= deadline:
        before = x.copy()
        change = sweeper.sweep(tolerance)
        if change <= tolerance or changes[-2] / 2 < change <= _ROUNDING:
            return True
        changes.append(change)
        if not np.isfinite(x).all():
            x[:] = 0
            return False
        is_slow = change > _SLOW ** max(rounds, _FIRST_LOOK)
        if is_slow and sweeper.layers > (_LAYERS if rounds >= _FIRST_LOOK else _LAYERS**2):
            return False
        if change < mark / 10:
            mark, deadline = change, len(changes) + _PATIENCE
        if size > _REPORTED:
            progress.report(f"Solving {size:,} equations: {max(math.log(mark, tolerance), 0):.0%} of a pass")
        history = None if change > _UNSETTLED else history or _History(x)
        if history:
            history.extrapolate(x, np.subtract(x, before, out=before))
    return False
