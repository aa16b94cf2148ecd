"""Rounds of Gauss-Seidel sweeps over a large block, most of which follow one policy (modified policy iteration).

A sweep that weighs all options takes several times as long as one that follows the best option found so far. Nothing
here is trusted: `certificate` proves how far off the values are.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from markovlang.model.graph import Floats, Ints, owners
from markovlang.runtime.kernels import compiled_kernel, inner
from markovlang.solvers.arithmetic.iteration import BOTH, NOISE, Block, sweep, sweeps

_FEWEST, _MOST = 2, 24
"""How many sweeps of a round follow the policy."""
_EXTRAPOLATING = 6
"""Extrapolating a round takes as long, for each node, as a sweep does for so many edges."""
_CALLS, _MOST_REPEATS = 30_000, 6
"""Calling a round's kernels takes as long as so many edges, so a small block does several rounds in one."""


class _Chain(NamedTuple):
    """The equations of one policy, in compressed sparse rows."""

    first_edge: Ints
    target: Ints
    chance: Floats
    fixed: Floats


class Sweeper:
    """Sweeps the first `size` nodes of a block, each of which has an option."""

    def __init__(self, b: Block, size: int) -> None:
        self.b, self.size = b, size
        self._options = int(b.first_option[size])
        self._edges = int(b.first_edge[self._options])
        self._chain = _Chain(b.first_edge, b.target, b.chance, b.fixed)
        self._has_choices, self._has_policy = self._options > size, self._options == size
        if self._has_choices:
            rows = np.zeros(size + 1, np.int32), np.empty(self._edges, np.int32)
            self._chain = _Chain(*rows, np.empty(self._edges), np.empty(size))
        deciding = b.sense[:size][np.diff(b.first_option[: size + 1]) > 1]
        self._are_opposed = self._has_choices and deciding.min() < deciding.max()

    def sweep(self, tolerance: float) -> float:
        """Does one round, and returns the largest relative change in its last sweep, which weighs all options."""
        b, size = self.b, self.size
        # Opposed players who both follow a policy for long may go round in circles.
        if self._are_opposed or not self._has_policy:
            self._has_policy = True
            return sweeps(b, size, _FEWEST + 1, BOTH, tolerance)[1]
        work = self._edges + self._options + _EXTRAPOLATING * size
        count = round(1.5 * work / (self._edges * size / self._options + size))
        repeats = min(_CALLS // work + 1, _MOST_REPEATS)
        return _round(b, size, self._chain, self._has_choices, min(max(count, _FEWEST), _MOST), repeats)

    @cached_property
    def layers(self) -> float:
        """At least how many steps it takes to cross the block, if play seldom leaves it. Otherwise 0."""
        b = self.b
        if np.abs(b.chance[: self._edges]).sum() <= 0.99 * self._options:
            return 0
        source = owners(b.first_edge[b.first_option[: self.size + 1]])
        return self.size / max(int(np.abs(b.target[: self._edges] - source).max()), 1)


@compiled_kernel
def _round(b: Block, size: int, chain: _Chain, has_choices: bool, count: int, repeats: int) -> float:
    change = 0.0
    for _ in range(repeats):
        _follow(b, size, chain, has_choices, count)
        _, change = sweep(b, size, size, b.x, BOTH, NOISE, False)
    return change


@inner
def _follow(b: Block, size: int, chain: _Chain, copies: bool, count: int) -> None:
    """Sweeps so many times under the block's policy. If it `copies`, it first writes the policy's rows to `chain`."""
    (first_edge, target, chance, fixed), x, written = chain, b.x, 0
    for node in range(size if copies else 0):
        option = b.policy[node]
        for edge in range(b.first_edge[option], b.first_edge[option + 1]):
            target[written], chance[written] = b.target[edge], b.chance[edge]
            written += 1
        first_edge[node + 1], fixed[node] = written, b.fixed[option]
    for _ in range(count):
        for node in range(size):
            worth = fixed[node]
            for edge in range(first_edge[node + 1] - 1, first_edge[node] - 1, -1):
                worth += chance[edge] * x[target[edge]]
            x[node] = worth
