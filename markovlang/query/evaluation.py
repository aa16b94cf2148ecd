"""Answers one question under one strategy profile.

A statistic that is the value of a solved goal is read off that solution. Any other is computed on the Markov chain that
the strategies induce. `precision.escalate` chooses the arithmetic. If play can meet equally good options, the question
is evaluated again with other tie-breaks, to tell whether the answer depends on them.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from markovlang.language.diagnostics import GameError, mistake
from markovlang.language.queries import Goal, Mean, MixingTime, Probability, StateShares, Statistic
from markovlang.language.rules import Const, Expression, Op
from markovlang.language.types import Type
from markovlang.language.values import Table, plain
from markovlang.query.absorption import is_cut_short
from markovlang.query.expansion import combined, expanded, statistics_in
from markovlang.query.goals.base import GoalSolver, TieBreak
from markovlang.query.goals.profile import StrategyProfile
from markovlang.query.precision import Certified, escalate, numbers_in
from markovlang.query.refusals import refusals
from markovlang.query.statistics import dispatch
from markovlang.query.statistics.mass_function import Distribution
from markovlang.solvers.arithmetic.base import Arithmetic
from markovlang.solvers.bounds import Bounds, Undefined, Unsettled

_BLUR = Fraction(1, 10**20)
"""An answer that is exact for numbers rounded to 30 digits is given with this relative width."""


@dataclass(frozen=True)
class Cuts:
    """What the last cuts of a game with unbounded variables gave, where its proved bounds did not meet."""

    sizes: tuple[int, ...]
    values: tuple[Bounds, ...]
    """For each of them, the answer if play is over at the cut. Empty unless that is one number."""
    unreached: int | None
    """A number that the game compares something with, if it lies beyond the last cut."""
    estimate: Any = None
    """If the cuts agree, a result whose bounds are not proved. They only tell which digits have settled."""


@dataclass(frozen=True)
class QueryResult:
    """An answer, and all that is known of how far it can be trusted."""

    result: Any
    """Bounds, a `Distribution`, a plain value that is no number, or a tuple or dict of such."""
    arithmetic: str
    shortfall: str | None = None
    depends_on_ties: bool = False
    ties_are_proved: bool = True
    is_equilibrium: bool = False
    open_stages: int | None = None
    """If all equilibria of each position are known, how many positions have several."""
    guarantees: tuple[Bounds, ...] = ()
    """With mixed strategies that are not exact: what each player's is proved to make sure of."""
    is_limited_by_finishing: bool = False
    is_cut_short_by_absorption: bool = False
    range_over: int = 0
    """If the result is the least and the largest value over several initial states, how many they are."""
    rounded: tuple[str, ...] = ()
    cuts: Cuts | None = None
    may_depend_on_ties: bool = False
    """Whether there are ties, and no other way of breaking them has been tried."""

    @property
    def is_estimate(self) -> bool:
        """Whether there is an estimate beside the proved bounds in `result`."""
        return bool(self.cuts and self.cuts.estimate is not None)

    @property
    def shown(self) -> Any:
        """The estimate if there is one, and else the result."""
        return self.cuts.estimate if self.cuts and self.is_estimate else self.result

    def resting_on(self, rounded: tuple[str, ...]) -> QueryResult:
        """Marks a result as that of a game with these rounded numbers, so that no part of it is called exact."""
        return replace(self, result=_blurred(self.result), rounded=rounded) if rounded else self


@dataclass
class _Attempt:
    """One evaluation of a question, in one arithmetic and with one way of breaking ties."""

    play: StrategyProfile
    ties: TieBreak
    arithmetic: Arithmetic
    used_chain: bool = False
    used_values: list[GoalSolver[Any]] = field(default_factory=list)
    result: Any = None

    def evaluate(self, asked: Expression | Goal) -> _Attempt:
        instance = self.play.instance
        question, symbols = expanded(asked, self.play.ways, instance.required_goal), instance.checked.rules.symbols
        if isinstance(question, Statistic | StateShares):
            computed = self._statistic(question)
        else:
            question = question.replacing(lambda node: self._solver_of_ratio(node) is not None, self._best_ratio)
            computed = combined(question, list(map(self._operand, statistics_in(question))), symbols)
        self.result = _plain(computed, question.type, symbols)
        return self

    def _solver_of_ratio(self, node: Any) -> GoalSolver[Any] | None:
        """Finds the solver whose goal is this ratio. Its bounds allow for all strategies, not just one."""
        is_ratio = isinstance(node, Op) and all(isinstance(part, Mean) for part in node.arguments)
        solved = self.play.solved_for(node, self.ties) if is_ratio else None
        return solved[0] if solved else None

    def _best_ratio(self, ratio: Op) -> Const:
        solver = self._solver_of_ratio(ratio)
        assert solver
        self.used_values.append(solver)
        return Const(ratio.span, ratio.type, _simplest(solver.value(0)))

    def _operand(self, statistic: Statistic) -> Any:
        """Computes a statistic for use in arithmetic. A mistake is returned as a value, since an `if` may never read
        it.
        """
        try:
            computed = self._statistic(statistic)
        except GameError as error:
            return error
        if isinstance(computed, Distribution):
            if computed.rest.high:
                return mistake(
                    "too-large",
                    statistic.span,
                    "this has too many values to list them all, so it cannot be worked with as a table",
                    "ask for one value, as in `P(steps == 3)`",
                )
            return Table((value, _simplest(chance)) for value, chance in computed.entries)
        return _simplest(computed)

    def _statistic(self, statistic: Statistic | StateShares) -> Any:
        if solved := self.play.solved_for(statistic, self.ties):
            self.used_values.append(solved[0])
            return solved[0].value(solved[1])
        self.play.require_strategies()
        play = self.play.from_every_row if isinstance(statistic, MixingTime) else self.play
        self.used_chain, chain = True, play.chain(self.ties)
        if self.arithmetic.is_exact and any(solver.is_approximate for solver in self.play.solvers()):
            raise Unsettled("the mixed strategies are not known exactly")
        if isinstance(statistic, StateShares):
            return dispatch.shares_of_states(chain, self.arithmetic)
        return dispatch.statistic_of(chain, statistic, self.arithmetic)


def _blurred(result: Any) -> Any:
    if isinstance(result, Bounds):
        return result * Bounds(1 - _BLUR, 1 + _BLUR) if result.is_exact and result.is_finite else result
    if isinstance(result, Distribution):
        return Distribution([(value, _blurred(chance)) for value, chance in result.entries], result.rest)
    if isinstance(result, dict):
        return {key: _blurred(item) for key, item in result.items()}
    return tuple(map(_blurred, result)) if isinstance(result, tuple) else result


def _simplest(value: Any) -> Any:
    return value.low if isinstance(value, Bounds) and value.is_exact and value.is_finite else value


def _whole(value: Any) -> Any:
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


def _plain(value: Any, type_: Type, symbols: tuple[str, ...]) -> Any:
    """Converts a result for callers: symbols become names, and numbers bounds, except the values of a distribution."""
    if isinstance(value, Distribution):
        entries = [(plain(_whole(key), type_.item, symbols), chance) for key, chance in value.entries]
        return Distribution(entries, value.rest)
    if type_.kind in ("whole", "number"):
        return Bounds.of(value + 0)
    if type_.kind == "list":
        return tuple(_plain(item, type_.item, symbols) for item in value)
    if isinstance(value, Table):
        return {
            plain(key, type_.item, symbols): _plain(item, type_.value, symbols) for key, item in value.entries.items()
        }
    return plain(value, type_, symbols)


def answer(profile: StrategyProfile, question: Expression | Goal) -> QueryResult:
    """Computes the answer to a question, with its bounds. Raises `GameError` if the question must be refused."""
    with refusals(question.span, profile.instance.mode):
        try:
            is_cut = is_cut_short(profile.instance, question)
            return replace(_result_of(profile, question), is_cut_short_by_absorption=is_cut)
        except Unsettled as unsettled:
            statistic = question.statistics[0] if isinstance(question, Goal) else question
            if isinstance(statistic, Probability) and not (isinstance(question, Goal) and question.comparison):
                return QueryResult(Bounds(0, 1), "", str(unsettled))
            raise


def _escalated(profile: StrategyProfile, question: Expression | Goal, ties: TieBreak) -> Certified[_Attempt]:
    def attempt(arithmetic: Arithmetic) -> _Attempt:
        return _Attempt(profile, ties, arithmetic).evaluate(question)

    return escalate(attempt, lambda attempted: attempted.result, profile.instance.mode)


def _result_of(profile: StrategyProfile, question: Expression | Goal) -> QueryResult:
    try:
        reached = _escalated(profile, question, "first")
    except Unsettled:
        if not (profile.solvers() and profile.sharpen()):
            raise
        return _result_of(profile, question)
    first = reached.result
    depends = profile.meets_ties(first.used_chain) and _depends_on_ties(profile, question, first.result)
    rests_on_floats = first.used_values and reached.shortfall and not _is_about_zero(first.result)
    if (depends or rests_on_floats) and profile.sharpen():
        return _result_of(profile, question)
    return _reported(profile, reached, depends)


def _reported(profile: StrategyProfile, reached: Certified[_Attempt], depends_on_ties: bool) -> QueryResult:
    first, solvers = reached.result, profile.solvers()
    sources = [solver.reached for solver in first.used_values]
    if first.used_chain or not sources:
        sources.append(reached)
    weakest = min(sources, key=lambda source: (source.arithmetic.is_exact, source.arithmetic.is_precise))
    is_loose = not all(number.is_tight for number in numbers_in(first.result))
    shortfall = next(
        (s.shortfall for s in [*sources, reached] if s.shortfall and (is_loose or profile.instance.mode == "exact")),
        None,
    )
    return QueryResult(
        first.result,
        weakest.arithmetic.name,
        shortfall,
        depends_on_ties,
        ties_are_proved=all(solver.reached.arithmetic.is_exact for solver in solvers),
        is_equilibrium=any(solver.finds_equilibrium for solver in solvers),
        open_stages=next((count for solver in solvers if (count := solver.count_open_stages()) is not None), None),
        guarantees=tuple(value for solver in solvers for value in solver.guaranteed_values()),
        is_limited_by_finishing=any(solver.is_limited_by_finishing for solver in solvers),
    )


def _is_about_zero(result: Any) -> bool:
    return all(number.low <= 0 <= number.high for number in numbers_in(result))


def _depends_on_ties(profile: StrategyProfile, question: Expression | Goal, result: Any) -> bool:
    solvers = profile.solvers()
    roughly = any(solver.is_approximate for solver in solvers)
    are_unproved = not roughly and not all(solver.reached.arithmetic.is_exact for solver in solvers)
    for ties in dict.fromkeys(ties for solver in solvers for ties in solver.tie_breaks):
        try:
            other = _escalated(profile, question, ties).result.result
        except (GameError, Undefined):
            return True
        except Unsettled:
            continue
        if not _agree(result, other, roughly) or (are_unproved and _is_sharper(result, other)):
            return True
    return False


def _is_sharper(result: Any, other: Any) -> bool:
    """A number is not known exactly if it is known only within bounds under a pick that may be the better one."""
    return any(a.is_exact and not b.is_exact for a, b in zip(numbers_in(result), numbers_in(other), strict=False))


def _agree(a: Any, b: Any, roughly: bool) -> bool:
    if isinstance(a, Bounds) and isinstance(b, Bounds):
        return a.meets(b) or (roughly and a.is_finite and b.is_finite and abs(a - b).low * 10**7 < 1 + abs(a).low)
    if isinstance(a, Distribution) and isinstance(b, Distribution):
        left, right = dict(a.entries), dict(b.entries)
        missing = [Bounds(0, distribution.rest.high) for distribution in (a, b)]
        return all(_agree(left.get(key, missing[0]), right.get(key, missing[1]), roughly) for key in left | right)
    if isinstance(a, dict) and isinstance(b, dict):
        return _agree(tuple(a.items()), tuple(b.items()), roughly)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(_agree(x, y, roughly) for x, y in zip(a, b, strict=True))
    return bool(a == b)
