"""Solves a goal that two opposed players contest by picking at once: a zero-sum concurrent stochastic game.

The values satisfy Shapley's equation. With val the value of a matrix game in mixed strategies, and p and g the
probability and the gain of an edge e to the node t:

    v(s) = val[ sum over the edges e of the option (row, column) of p(e) * (g(e) + v(t)) ]

At an end, v is the payoff. The value may be irrational, and may be attained by no strategy. So `ConcurrentGame` proves
what a mixed strategy of each player guarantees, and the value lies between the two guarantees.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from markovlang.language.diagnostics import mistake
from markovlang.model.graph import Flags
from markovlang.query.goals.base import GoalSolver, TieBreak
from markovlang.solvers.arithmetic.base import Arithmetic
from markovlang.solvers.bounds import Bounds, Unsettled
from markovlang.solvers.concurrent import ConcurrentGame, MixedPlay
from markovlang.solvers.graphs.mixed_strategies import MixedStrategy


class ConcurrentSolver(GoalSolver[MixedPlay]):
    """The solver for two players with strictly opposed aims, in a game with `together`."""

    tie_breaks = ("last",)

    def guaranteed_values(self) -> list[Bounds]:
        return [guarantee.value for guarantee in self.reached.result.guarantees] if self.is_approximate else []

    @cached_property
    def game(self) -> ConcurrentGame:
        """The goal as a problem for `solvers`."""
        return ConcurrentGame(
            self.objectives.graph, self.objectives.padded(self.product.owner), self.objectives.each[0], self.sense
        )

    def _solve(self, arithmetic: Arithmetic) -> MixedPlay:
        if arithmetic.is_precise and not arithmetic.is_exact:
            raise Unsettled("no better mixed strategies were found, and there may be no best ones")
        return self.game.solve(arithmetic)

    def _values(self, solution: MixedPlay) -> dict[int, Bounds]:
        return {0: solution.value}

    @property
    def is_approximate(self) -> bool:
        return not self.reached.result.value.is_exact

    def require_strategies(self, seats: Sequence[int]) -> None:
        for seat in seats:
            if self.reached.result.guarantees[seat].is_a_limit:
                name = self.product.rules.player_name(seat)
                message = f"{name} can come as near to the value as they like, but no strategy was found to attain it"
                hint = f"ask for `value()`, or name a strategy, as in `with {name} = random`"
                raise mistake("no-best-strategy", self.goal.span, message, hint)

    @cached_property
    def _alternative(self) -> MixedPlay:
        """A solution searched for from the other end, to test for ties. It is the first if none as good is found."""
        arithmetic, first = self.reached.arithmetic, self.reached.result
        with suppress(Unsettled):
            other = self.game.solve(type(arithmetic)(math.inf), backwards=True)
            if other.value.width <= 2 * first.value.width + (0 if arithmetic.is_exact else Fraction(1, 10**12)):
                return other
        return first

    def mix(self, seat: int, ties: TieBreak) -> MixedStrategy:
        mix = (self.reached.result if ties == "first" else self._alternative).guarantees[seat].mix
        return replace(mix, first=mix.first[: self.product.graph.nodes + 1])

    def tied_nodes(self, seats: Sequence[int]) -> Flags:
        return self.product.graph.option_counts > 1

    def sharpen(self) -> bool:
        return False
