"""Solves a game in stages, from its rules to the bounds on some statistics. It starts again where a guess fails."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from markovlang.engine import symmetry
from markovlang.engine.build import list_sizes
from markovlang.engine.closures import OverBudget
from markovlang.engine.fragments import Unshared
from markovlang.engine.search import TooWide
from markovlang.engine.staged.exploring import CompiledGame, Exploration, TooManyStates
from markovlang.engine.staged.stages import observed
from markovlang.engine.staged.stepper import StepFails, TooRare
from markovlang.language import limits
from markovlang.language.checker import CheckedGame
from markovlang.language.diagnostics import Span, mistake
from markovlang.language.queries import Goal, Mean, Probability, Statistic, Variance, means_in
from markovlang.model.model import FINAL
from markovlang.query.answers import ModelSummary
from markovlang.query.session import Session
from markovlang.query.staged.backward import BackwardPass, StagedGoal
from markovlang.query.staged.columns import Column, Ends, Payoffs, columns_for, line_through
from markovlang.query.staged.keeping import fingerprint, shelf_for
from markovlang.query.staged.staged_game import StagedGame, StepsBack, raise_mistake_at
from markovlang.query.staged.suitability import Unsuited, reads_totals, staged_goal
from markovlang.runtime import memory
from markovlang.solvers.bounds import Bounds, Unsettled

T = TypeVar("T")
_MOST_STATES = 2**30
_RESORTS = 20
"""How often the stages are sorted anew. Each time at least one feature of the progress measure is dropped."""


class Asked(NamedTuple):
    """A statistic, and by seat whether it plays at random and not best."""

    statistic: Statistic
    at_random: tuple[bool, ...]


class Solved(NamedTuple):
    """The bounds on a statistic, and whether play can come to options that are too close to tell apart."""

    value: Bounds
    meets_tie: bool


class _NotMirrored(Exception):
    """The goal is not the same from both sides."""


@dataclass(eq=False)
class StagedSolution:
    """What has been worked out about a game in stages. Later questions add to it."""

    checked: CheckedGame
    max_states: int
    folder: Path | None
    deciders: set[int] = field(default_factory=set)
    goal: StagedGoal | None = None
    middle: Fraction = Fraction(0)
    """What the goal's column is measured from."""
    opposed: tuple[Fraction, Fraction] = (Fraction(-1), Fraction(0))
    """The factor and the offset that turn the first player's goal into that of the second."""
    _game: StagedGame | None = None
    _excluded: set[Span] = field(default_factory=set)
    _may_mirror: bool = True
    _columns: dict[Any, Column] = field(default_factory=dict)

    @property
    def aim(self) -> Goal | None:
        """The goal that best play is for."""
        return staged_goal(self.checked)

    @property
    def game(self) -> StagedGame:
        """The states in their stages, which are found when they are first needed."""
        if self._game is None:
            game = StagedGame(self._compiled(), shelf_for(self.checked, self.folder))
            try:
                game.find_states(_MOST_STATES if self.max_states == limits.STATES else self.max_states)
            except StepFails as failure:
                raise_mistake_at(game.compiled.key(failure.row), self.checked.rules, game.compiled.sizes)
                raise _NotMirrored if game.compiled.is_mirrored else Unsuited from None
            except MemoryError:
                states = game.compiled.states.keys
                message = f"memory ran out after {len(states):,} states, which take {memory.amount(3 * states.nbytes)}"
                hint = "keep less in the state, or try smaller params"
                raise mistake("too-many-states", self.checked.rules.span, message, hint) from None
            self._game = game
        return self._game

    def _compiled(self) -> CompiledGame:
        """Long templates save more than symmetry does, so a game that has such is not mirrored."""
        rules, aim = self.checked.rules, self.aim
        sizes = list_sizes(rules, limits.STATES)
        compiled = CompiledGame(rules, sizes, self._excluded, is_mirrored=False)
        may_mirror = self._may_mirror and aim and not any(map(reads_totals, aim.statistics))
        if may_mirror and not compiled.has_long_templates() and symmetry.looks_symmetric(rules, sizes):
            return CompiledGame(rules, sizes, self._excluded, is_mirrored=True)
        return compiled

    def solve(self, asked: Sequence[Asked]) -> list[Solved]:
        """Solves the goal and some statistics. Raises `Unsuited`, or `GameError` for a mistake in the rules."""
        return self._persisting(partial(self._attempt, asked))

    def search(self) -> int:
        """Finds every state, and counts them. It raises what `solve` does."""
        size = self._persisting(self.summary)
        return size.states if size.is_whole else self.count_all_states()

    def _persisting(self, work: Callable[[], T]) -> T:
        """Does some work, and does it again without each guess that fails."""
        resorts = 0
        while True:
            try:
                return work()
            except StepsBack as step:
                if (resorts := resorts + 1) > _RESORTS:
                    raise Unsuited from None
                self.game.sort(step)
            except Unshared as unshared:
                self._excluded.add(unshared.fragment.span)
                self._game = None
            except _NotMirrored:
                self._may_mirror, self._game = False, None
            except (OverBudget, OverflowError, StepFails, TooManyStates, TooRare, TooWide, Unsettled):
                raise Unsuited from None
            except OSError as error:
                message = f"the solution cannot be kept in {self.folder}: {error.strerror}"
                hint = "name a folder that can be written to and has room; the stages that it has so far stay good"
                raise mistake("bad-argument", self.checked.rules.span, message, hint) from None
            self.goal, self._columns = None, {}

    def _attempt(self, asked: Sequence[Asked]) -> list[Solved]:
        game, aims = self.game, means_in(*self.aim.statistics) if self.aim else []
        statistics = [*aims, *(each.statistic for each in asked)]
        expressions = list(dict.fromkeys(part for each in statistics for part in (each.quantity, each.given)))
        finals = partial(observed, game.compiled, FINAL, keys=game.compiled.states.keys[game.stages[0]])
        ends = Ends(expressions, self.checked.rules, game.compiled.is_mirrored, finals)
        if not len(ends.kind):
            raise Unsuited
        own = [ends.payoffs(aim.quantity, aim.given, 1) for aim in aims]
        if own and not self.goal:
            self.goal = self._goal_of(own, ends.sides)
        means = [[self._mean(each, power, ends, own[:1]) for power in _powers(each.statistic)] for each in asked]
        backward = BackwardPass(game, ends.kind, self.goal, list(self._columns.values()), self.deciders)
        backward.run()
        return [
            _statistic(each.statistic, [mean() for mean in parts]) for each, parts in zip(asked, means, strict=True)
        ]

    def _goal_of(self, payoffs: list[Payoffs], sides: int) -> StagedGoal:
        """Gives the goal. It must be linear in the totals, alike in every end, and between opposed players."""
        assert self.aim
        own, totals = payoffs[0], len(self.checked.rules.totals)
        gains = {tuple(term for term in terms if any(term[0])) for terms in own}
        lines = [line_through(own, other) for other in payoffs[1:]]
        if len(gains) > 1 or any(sum(powers) > 1 for terms in gains for powers, _ in terms):
            raise Unsuited
        for line in lines:
            if line is None or line[0] >= 0:
                raise Unsuited
            self.opposed = line
        constants = [dict(terms).get((0,) * totals, Fraction(0)) for terms in own]
        sums = {a + b for a, b in zip(constants, constants[len(constants) // 2 :], strict=False)}
        if sides == 2 and len(sums) > 1:
            raise _NotMirrored
        self.middle, factors = (
            sums.pop() / 2 if sides == 2 else Fraction(0),
            {powers.index(1): c for powers, c in gains.pop()},
        )
        sense = 1 if self.aim.sense == "maximize" else -1
        column = Column((fingerprint(self.aim),), [constant - self.middle for constant in constants])
        return StagedGoal(
            column,
            tuple(factors.get(total, Fraction(0)) for total in range(totals)),
            np.array([sense, -sense], np.int8),
        )

    def _mean(self, asked: Asked, power: int, ends: Ends, goal: list[Payoffs]) -> Callable[[], Solved]:
        """Plans the mean of a power of a quantity on its condition.

        The result can be read once the stages are solved.
        """
        quantity, given = asked.statistic.quantity, asked.statistic.given
        payoffs = ends.payoffs(quantity, given, power)
        line = line_through(goal[0], payoffs) if goal and not any(asked.at_random) else None
        if line:
            return lambda: Solved(self.value_of(self.game.first[-1] - 1) * line[0] + line[1], False)
        name = fingerprint(quantity if power else None, given, power)
        column = columns_for(payoffs, name, len(self.checked.rules.totals), asked.at_random, self._columns)
        return lambda: Solved(_bounds(column, len(column.values) - ends.sides), column.meets_tie)

    def summary(self) -> ModelSummary:
        """Sums up the game. A mirrored one has twice the states that were kept, if play can come to each image."""
        game, states = self.game, self.game.first[-1] - 1
        kind = ("chain", "decision process", "turn-based game")[min(len(self.deciders), 2)]
        is_whole = game.has_mirrored_start or not game.compiled.is_mirrored
        return ModelSummary(
            kind, states * (1 + game.has_mirrored_start), "native", (), is_whole, notation=self.checked.notation
        )

    def count_all_states(self) -> int:
        """Counts the states of a mirrored game from both sides, by finding them again."""
        compiled = CompiledGame(self.checked.rules, self.game.compiled.sizes, self._excluded, is_mirrored=False)
        Exploration(compiled).run(_MOST_STATES)
        return len(compiled.states) - 1

    def value_of(self, state: int, is_image: bool = False) -> Bounds:
        """Gives the value of the first player's goal from a state on, or from its mirror image."""
        assert self.goal
        return _bounds(self.goal.column, state) * (-1 if is_image else 1) + self.middle


def solution_of(session: Session, game: CheckedGame) -> StagedSolution:
    """Gives the solution that the session has for a game, or a new one in its place."""
    solution = session.staged.get(game)
    if not isinstance(solution, StagedSolution) or solution.folder != session.keep:
        session.staged.clear()
        solution = session.staged[game] = StagedSolution(game, session.max_states, session.keep)
    return solution


def _bounds(column: Column, place: int) -> Bounds:
    value, error = column.values[place], column.errors[place]
    if not np.isfinite(value + error):
        raise Unsuited
    return Bounds(Fraction(value) - Fraction(error), Fraction(value) + Fraction(error))


def _powers(statistic: Statistic) -> range:
    """Gives the powers of its quantity whose means a statistic needs. The zeroth is the chance of its condition."""
    return range(0 if statistic.has_condition else 1, 2 if isinstance(statistic, Mean) else 3)


def _statistic(statistic: Statistic, means: list[Solved]) -> Solved:
    meets_tie, values = any(mean.meets_tie for mean in means), [mean.value for mean in means]
    chance = values.pop(0) if statistic.has_condition else Bounds(1)
    if chance.low <= 0:
        raise Unsuited
    mean = values[0] / chance
    if isinstance(statistic, Mean):
        return Solved(mean.within(0, 1) if isinstance(statistic, Probability) else mean, meets_tie)
    variance = (values[1] / chance - mean**2).within(0, math.inf)
    return Solved(variance if isinstance(statistic, Variance) else variance.sqrt(), meets_tie)
