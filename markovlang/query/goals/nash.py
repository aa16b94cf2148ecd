"""Solves a goal of several players who pick in turn and are not strictly opposed: a general-sum stochastic game.

It looks for a Nash equilibrium in pure, stationary strategies. That is a policy in which each player i plays a best
response to the others. With p and g_i the probability and the gain of an edge e to the node t, at each node s of i:

    v_i(s) = best over the options a of s of: sum over the edges e of a of p(e) * (g_i(e) + v_i(t))

The method is iterated best response. There may be several such equilibria, or none, and the search may miss one.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from markovlang.language.diagnostics import mistake
from markovlang.model.graph import Flags, Ints
from markovlang.query.goals.base import GoalSolver, TieBreak
from markovlang.query.precision import AFFORDABLE
from markovlang.solvers.arithmetic.base import Arithmetic
from markovlang.solvers.bounds import Bounds, Unsettled
from markovlang.solvers.graphs.attractors import first_flagged
from markovlang.solvers.graphs.mixed_strategies import MixedStrategy
from markovlang.solvers.nash import Equilibrium, GeneralSumGame, NoEquilibrium


class NashSolver(GoalSolver[Equilibrium]):
    """The solver for players who pick in turn, each for an objective of their own."""

    finds_equilibrium = True

    tie_breaks = ("last",)

    @cached_property
    def game(self) -> GeneralSumGame:
        """The goal as a problem for `solvers`."""
        objectives = dict(zip(self.seats, self.objectives.each, strict=True))
        return GeneralSumGame(self.objectives.graph, self.objectives.padded(self.product.owner), objectives, self.sense)

    def _solve(self, arithmetic: Arithmetic) -> Equilibrium:
        try:
            return self.game.solve(arithmetic)
        except NoEquilibrium:
            message = "no equilibrium was found: the players' best responses to one another go round in circles"
            hint = "there may be one only in mixed strategies; give all players but one a strategy with `with`"
            raise mistake("no-best-strategy", self.goal.span, message, hint) from None

    def _values(self, solution: Equilibrium) -> dict[int, Bounds]:
        return {place: solution.responses[seat].value for place, seat in enumerate(self.seats)}

    def mix(self, seat: int, ties: TieBreak) -> MixedStrategy:
        return self._pure(seat, self.reached.result.policy if ties == "first" else self._alternative)

    @cached_property
    def _alternative(self) -> Ints:
        """The policy of a search from the other end, to test for ties. If that fails, the last of the tied options."""
        with suppress(Unsettled, NoEquilibrium):
            arithmetic = self.reached.arithmetic
            budget = AFFORDABLE if arithmetic.is_precise else 400 * AFFORDABLE
            return self.game.solve(type(arithmetic)(budget), True).policy
        return first_flagged(self.objectives.graph, self.reached.result.tied, last=True)

    def tied_nodes(self, seats: Sequence[int]) -> Flags:
        return self._with_several(self.reached.result.tied, seats)
