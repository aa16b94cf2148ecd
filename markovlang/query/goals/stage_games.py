"""Solves a goal of two players who pick at once and are not strictly opposed, if play has a bounded length."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from markovlang.model.graph import Flags
from markovlang.query.goals.base import GoalSolver, TieBreak
from markovlang.query.precision import AFFORDABLE, INSISTED, Certified
from markovlang.solvers.arithmetic.base import Arithmetic
from markovlang.solvers.arithmetic.exact import Exact
from markovlang.solvers.bounds import Bounds, Unsettled
from markovlang.solvers.graphs.mixed_strategies import MixedStrategy
from markovlang.solvers.stage_games import StagePlay, backward_induction


class StageGameSolver(GoalSolver[StagePlay]):
    """The solver for a game with `together` in which each of the two players has an objective of their own."""

    finds_equilibrium = True

    tie_breaks = ()

    def count_open_stages(self) -> int:
        return len(self.open_stages)

    @property
    def reached(self) -> Certified[StagePlay]:
        """The solution. It is always in fractions, as floats cannot tell which picks are exactly as good."""
        if self._reached is None:
            arithmetic = Exact(INSISTED if self.mode == "exact" else 2 * AFFORDABLE)
            try:
                self._reached = Certified(self._solve(arithmetic), arithmetic, None)
            except Unsettled as unsettled:
                self._reached = unsettled
        return super().reached

    def _solve(self, arithmetic: Arithmetic) -> StagePlay:
        objectives, owner = self.objectives, self.objectives.padded(self.product.owner)
        first, second = objectives.each
        return backward_induction(objectives.graph, owner, (first, second), self.sense, arithmetic.spend)

    def _values(self, solution: StagePlay) -> dict[int, Bounds]:
        return {seat: Bounds(values[0]) for seat, values in enumerate(solution.values)}

    def mix(self, seat: int, ties: TieBreak) -> MixedStrategy:
        return self.reached.result.mix(seat, self.product.graph.nodes)

    def tied_nodes(self, seats: Sequence[int]) -> Flags:
        return np.zeros(self.product.graph.nodes, np.bool_)

    @cached_property
    def open_stages(self) -> list[int]:
        """The nodes at which there is more than one equilibrium."""
        return sorted(node for node, listed in self.reached.result.equilibria.items() if len(listed) > 1)
