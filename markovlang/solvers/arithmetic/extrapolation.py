"""Value iteration with Anderson acceleration, for a large block in which play mixes well.

Let G be a round of `sweeping`, and f(x) = G(x) - x. Of the last few values x, take the combination whose f is least
by least squares, and go on from the same combination of their G(x) (Walker and Ni, Anderson acceleration for
fixed-point iterations, 2011). For a chain that is close to GMRES, but it also goes on working while picks change.
Nothing here is trusted: `certificate` proves how far off the values are.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from markovlang.model.graph import Floats
from markovlang.runtime import progress
from markovlang.runtime.kernels import compiled_kernel, inner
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


class _History(NamedTuple):
    """The last differences of G(x) and of f(x), by node. Each f is taken relative to its value, which may be tiny."""

    weight: Floats
    last: Floats
    """By node, the latest G(x) and f(x)."""
    images: Floats
    residuals: Floats
    gram: Floats
    """The products of the differences of f with each other, and in a last column with the latest f."""
    solved: Floats


def _new_history(x: Floats) -> _History:
    sizes = np.abs(x) + (1e-4 * np.abs(x).max() if x.min() < 0 < x.max() else 0)
    weight = np.divide(1, sizes, out=np.zeros(len(x)), where=sizes > 1e-290)
    last, images, residuals = (np.zeros((len(x), width)) for width in (2, _DEPTH, _DEPTH))
    return _History(weight, last, images, residuals, np.zeros((_DEPTH, _DEPTH + 1)), np.empty((_DEPTH, _DEPTH + 1)))


@inner
def _solve_normal_equations(rows: Floats, gram: Floats) -> None:
    """Leaves the solution in the last column of `rows`. An unknown that the others almost explain gets 0."""
    for row in range(_DEPTH):
        for column in range(_DEPTH + 1):
            rows[row, column] = gram[row, column]
    for pivot in range(_DEPTH):
        scale = 1 / rows[pivot, pivot] if rows[pivot, pivot] > 1e-12 * gram[pivot, pivot] + 1e-300 else 0.0
        for column in range(_DEPTH + 1):
            rows[pivot, column] = rows[pivot, column] * scale if scale else 0.0
        for row in range(_DEPTH):
            factor = rows[row, pivot] if row != pivot else 0.0
            for column in range(_DEPTH + 1):
                rows[row, column] -= factor * rows[pivot, column]


@compiled_kernel
def _extrapolate(h: _History, x: Floats, before: Floats, calls: int) -> None:
    """Takes G(x) and x, and turns the first into the next x. `calls` counts the earlier calls with this history."""
    weight, last, images, residuals, gram, solved = h
    newest, square = (calls + _DEPTH - 1) % _DEPTH, 0.0
    for row in range(_DEPTH):
        gram[newest, row], gram[row, _DEPTH] = -gram[row, _DEPTH], 0.0
    for node in range(len(x)):
        residual = (x[node] - before[node]) * weight[node]
        if calls:
            images[node, newest], residuals[node, newest] = x[node] - last[node, 0], residual - last[node, 1]
            square += residuals[node, newest] * residuals[node, newest]
            for row in range(_DEPTH):
                gram[row, _DEPTH] += residuals[node, row] * residual
        last[node, 0], last[node, 1] = x[node], residual
    # The newest difference is that of two residuals, so its products are the differences of theirs.
    for row in range(_DEPTH):
        gram[row, newest] = gram[newest, row] = gram[newest, row] + gram[row, _DEPTH]
    gram[newest, newest] = square
    _solve_normal_equations(solved, gram)
    for node in range(len(x) if calls and square < 1e300 else 0):
        step = 0.0
        for row in range(_DEPTH):
            step += solved[row, _DEPTH] * images[node, row]
        x[node] -= step


def solve_by_sweeps(b: Block, size: int, tolerance: float) -> bool:
    """Runs accelerated value iteration on a block while it converges fast. Returns whether that has solved it."""
    x, history, calls, sweeper = b.x[:size], None, 0, Sweeper(b, size)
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
        if change > _UNSETTLED:
            calls = 0
        else:
            history = history if history and calls else _new_history(x)
            _extrapolate(history, x, before, calls)
            calls += 1
    return False
