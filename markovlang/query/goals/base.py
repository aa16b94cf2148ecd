"""The interface of a solver for a goal: it finds the goal's value, and strategies that attain it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Generic, Literal, TypeVar

import numpy as np

from markovlang.language.queries import Goal
from markovlang.model.graph import Flags, Ints, offsets
from markovlang.query.goals.objectives import Objectives
from markovlang.query.precision import AFFORDABLE, Certified, Mode, escalate
from markovlang.solvers.arithmetic.base import Arithmetic
from markovlang.solvers.arithmetic.exact import Exact
from markovlang.solvers.bounds import Bounds, Unsettled
from markovlang.solvers.graphs.mixed_strategies import MixedStrategy

TieBreak = Literal["first", "last", "even"]
S = TypeVar("S")


class GoalSolver(ABC, Generic[S]):
    """Solves one goal on a product model, when first asked and in the cheapest arithmetic that gives tight bounds.

    `seats` are the players whose objectives are in `objectives`, in order. `S` is the type of a solution.
    """

    tie_breaks: tuple[TieBreak, ...] = ("last", "even")
    """The other ways to break ties, by which an answer is tested for depending on them."""
    finds_equilibrium = False
    """Whether the players are not opposed, so that the result is one Nash equilibrium of perhaps several."""

    def __init__(self, objectives: Objectives, seats: Sequence[int], goal: Goal, mode: Mode) -> None:
        self.objectives, self.product = objectives, objectives.product
        self.seats, self.goal, self.mode = list(seats), goal, mode
        self.sense = 1 if goal.sense == "maximize" else -1
        self._reached: Certified[S] | Unsettled | None = None
        self._sharpened = False

    def count_open_stages(self) -> int | None:
        """Counts the stage games with several equilibria, if the solver works through stage games."""
        return None

    def guaranteed_values(self) -> list[Bounds]:
        """Lists what each side's strategy makes sure of, if the strategies are only nearly the best."""
        return []

    @abstractmethod
    def _solve(self, arithmetic: Arithmetic) -> S:
        """Solves the goal in one arithmetic. Raises `Unsettled` if that does not suffice."""

    @abstractmethod
    def _values(self, solution: S) -> dict[int, Bounds]:
        """Gives the values at the start by the index of the objective, for some or all of them."""

    @abstractmethod
    def mix(self, seat: int, ties: TieBreak) -> MixedStrategy:
        """Gives a best strategy of a seat, with ties broken as asked."""

    @abstractmethod
    def tied_nodes(self, seats: Sequence[int]) -> Flags:
        """Flags the nodes at which one of these seats may have several equally good options."""

    @property
    def is_approximate(self) -> bool:
        """Whether the strategies only come near to the best ones."""
        return False

    @property
    def is_limited_by_finishing(self) -> bool:
        """Whether the rule that a lone player has to finish takes away an option, or a better way to play."""
        return False

    def require_strategies(self, seats: Sequence[int]) -> None:
        """Raises `GameError` if what `mix` gives for one of these seats stands in for no best strategy."""

    @property
    def reached(self) -> Certified[S]:
        """The solution, with its arithmetic. It is computed once, and a failure is remembered too."""
        if self._reached is None:
            try:
                self._reached = escalate(self._solve, self._values, self.mode)
            except Unsettled as unsettled:
                self._reached = unsettled
        if isinstance(self._reached, Unsettled):
            raise self._reached
        return self._reached

    def value(self, place: int) -> Bounds:
        """Gives the value at the start of the objective with this index.

        One that was not solved for is an affine function of the first.
        """
        values = self._values(self.reached.result)
        if place in values:
            return values[place]
        relation = self.objectives.relation(0, place)
        assert relation
        return values[0] * relation[0] + relation[1]

    def sharpen(self) -> bool:
        """Solves again in exact arithmetic, if that is new and affordable. Returns whether it succeeded."""
        if self._sharpened or self.reached.arithmetic.is_exact:
            return False
        self._sharpened, exact = True, Exact(AFFORDABLE)
        with suppress(Unsettled):
            self._reached = Certified(self._solve(exact), exact, None)
        return self.reached.arithmetic.is_exact

    def _own(self, seat: int) -> Flags:
        """Flags the nodes at which a seat decides alone."""
        return self.product.owner.is_seat(seat) & (self.product.graph.option_counts > 1)

    def _pure(self, seat: int, policy: Ints) -> MixedStrategy:
        """Turns a policy, which has one option for each node, into the strategy of one seat."""
        return MixedStrategy.pure(self.product.graph, self._own(seat), policy[: self.product.graph.nodes])

    def _with_several(self, tied: Flags, seats: Sequence[int]) -> Flags:
        """Flags the nodes of these seats that have more than one of the `tied` options."""
        counts = np.diff(offsets(tied)[self.product.graph.first_option])
        return (counts > 1) & np.isin(self.product.owner.seats(-1), seats)
