"""A game under given settings, the strategy that each player follows, and the Markov chain that these induce."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markovlang.engine.built import BuiltGame
from markovlang.language import limits
from markovlang.language.checker import CheckedGame
from markovlang.language.diagnostics import Diagnostic, GameError, mistake
from markovlang.language.queries import Goal, Mean
from markovlang.language.rules import Expression, Read, Strategy
from markovlang.language.signatures import signature
from markovlang.language.types import SYMBOL
from markovlang.language.values import spelt
from markovlang.model.graph import joint, where
from markovlang.model.model import Key
from markovlang.query.declared_ranges import built_everywhere
from markovlang.query.goals import strategies
from markovlang.query.goals.base import GoalSolver, TieBreak
from markovlang.query.goals.objectives import objectives_of, playing_to_win
from markovlang.query.marks import StrategyFails, Tied
from markovlang.query.monitors.atoms import Decomposition
from markovlang.query.precision import Mode
from markovlang.query.product import ProductModel
from markovlang.runtime import front_end
from markovlang.solvers.graphs.attractors import always_ends


@dataclass(eq=False)
class GameInstance:
    """A game as built under some settings. Its own goal is solved once, for all questions."""

    checked: CheckedGame
    built: BuiltGame
    mode: Mode
    part_of: tuple[str, int, bool] | None = field(default=None, kw_only=True)
    """If this is one step of a larger game: that game's kind, its states, and whether those are all."""

    @cached_property
    def product(self) -> ProductModel:
        """The built game as a product model, with no memory and no strategy fixed."""
        return ProductModel.of(self.built)

    @property
    def seats(self) -> range:
        """The numbers of the players, from 0."""
        return range(len(self.checked.rules.players))

    @cached_property
    def goal(self) -> Goal | None:
        """The goal in the file, or else for several players that of winning. A lone player may have none."""
        return self.checked.file_goal or (playing_to_win(self.checked.rules) if len(self.seats) > 1 else None)

    def everywhere(self, max_states: int) -> GameInstance:
        """Builds the game that starts at random in any position within the declared ranges."""
        return GameInstance(*built_everywhere(self.checked, self.built, max_states), self.mode)

    def may_end_in_a_draw(self) -> bool:
        """Tells whether play can end with no winner, or go on for ever."""
        rules, graph = self.checked.rules, self.product.graph
        winners = self.product.observe(Read(rules.span, SYMBOL, rules.winner), where(graph.is_end)).values
        return rules.nobody in winners or not always_ends(graph)

    def going_on_from(self, key: Key) -> GameInstance | None:
        """Gives the game that starts in one of the ends, or None if play is really over there."""
        return None

    def required_goal(self) -> Goal:
        """Gives the goal, or raises `GameError` if there is none."""
        if self.goal:
            return self.goal
        product, rules = self.product, self.checked.rules
        keyword = rules.span.source.example(yaml="goal:", game="goal")
        hint = f"add a goal, such as `{keyword} maximize P(won)` or `{keyword} minimize E(steps)`"
        if not product.deciding:
            raise GameError(Diagnostic(rules.span, "this game has no goal", hint, code="no-goal"))
        node = int(self.built.model.is_decision.argmax())
        details = (f"The first is where {product.describe(node)}, with the options {spelt(self.built.picks(node))}.",)
        message = "the player has decisions to make, but no goal to make them by"
        hint += f"; or ask `with {rules.player_name(0)} = random`, or with a strategy of your own"
        raise GameError(Diagnostic(rules.span, message, hint, details, code="no-goal"))

    def require_any_start(self, goal: Goal | None = None) -> None:
        """Raises `GameError` if best play for a goal, by default the game's own, is tied to the usual start."""
        goal = goal or self.goal
        if goal and goal.depends_on_start and self.product.deciding:
            message = f"best play for a {goal.kind} depends on where play starts, so it cannot cover all starts at once"
            hint = f"take one start at a time, as with {front_end.setting('x=3')}"
            raise mistake("unsupported-question", goal.span, message, hint)

    @cached_property
    def optimal(self) -> GoalSolver[Any]:
        """The solver in which all players play for the game's own goal."""
        from markovlang.query.goals.dispatch import solver_for

        return solver_for(self.product, self.required_goal(), self.seats, self.mode)


class StrategyProfile:
    """How each seat plays: by a written strategy, or "random", "optimal" or "best_response".

    "optimal" is the seat's strategy in the solution of the game's own goal, whatever the others do. "best_response" is
    solved for once the others are fixed. If a question has a `goal`, all who are given no strategy respond, and play
    for that goal. Otherwise they play "optimal".
    """

    def __init__(self, instance: GameInstance, given: Mapping[int, Strategy | str], goal: Goal | None = None) -> None:
        self.instance, self.goal = instance, goal
        self.ways = {seat: given.get(seat, "best_response" if goal else "optimal") for seat in instance.seats}
        self.free = [seat for seat, way in self.ways.items() if way == "best_response"]
        self.optimal = [seat for seat in instance.product.deciding if self.ways[seat] == "optimal"]
        self._responses: dict[TieBreak, GoalSolver[Any] | None] = {}
        self._chains: dict[TieBreak, ProductModel] = {}
        self._fixed: dict[TieBreak, ProductModel] = {}

    @property
    def all_optimal(self) -> bool:
        """Whether there are decisions, and everyone who has one plays "optimal"."""
        return bool(self.optimal) and self.optimal == self.instance.product.deciding

    @cached_property
    def from_every_row(self) -> StrategyProfile:
        """The same strategies. If the game is a table with rows that play never reaches, it starts in any row."""
        if self.instance.built.model.states >= self.instance.checked.rows:
            return self
        return StrategyProfile(self.instance.everywhere(limits.STATES), self.ways, self.goal)

    def fixed(self, ties: TieBreak) -> ProductModel:
        """Gives the game that is left once all who do not respond follow their strategies."""
        if ties not in self._fixed:
            product = _following(self.instance.optimal, self.optimal, ties) if self.optimal else self.instance.product
            given = {seat: self.ways[seat] for seat in self.instance.product.deciding}
            for seat, way in given.items():
                if isinstance(way, Strategy):
                    mix, fails = strategies.written(product, seat, way)
                    product = product.following(seat, mix).marked(StrategyFails(seat), fails)
                elif way == "random":
                    product = product.following(seat, strategies.at_random(product, seat))
            product = product if product is self.instance.product else product.reachable()
            for seat, way in given.items():
                if isinstance(way, Strategy) and product.marks[StrategyFails(seat)].any():
                    raise strategies.failure(product, seat, way, int(product.marks[StrategyFails(seat)].argmax()))
            self._fixed[ties] = product
        return self._fixed[ties]

    def response(self, ties: TieBreak) -> GoalSolver[Any] | None:
        """Gives the solver for those who respond, or None if they have nothing to decide."""
        if ties not in self._responses:
            product = self.fixed(ties)
            goal = (self.goal or self.instance.required_goal()) if product.deciding else None
            # Of two players, the second opposes the file's goal even when the first has been given a strategy.
            seats = self.free if self.goal or (goal and goal.is_personal) else list(self.instance.seats)
            from markovlang.query.goals.dispatch import solver_for

            self._responses[ties] = solver_for(product, goal, seats, self.instance.mode) if goal else None
        return self._responses[ties]

    def chain(self, ties: TieBreak) -> ProductModel:
        """Gives the Markov chain that is induced when everyone follows their strategy."""
        if ties not in self._chains:
            response = self.response(ties)
            if response:
                self._chains[ties] = _following(response, response.product.deciding, ties).reachable()
            else:
                self._chains[ties] = self.fixed(ties)
        return self._chains[ties]

    def solvers(self) -> list[GoalSolver[Any]]:
        """Lists the solvers whose strategies are played: that of the game's own goal, and that of the response."""
        response = None if self.all_optimal else self.response("first")
        optimal = self.instance.optimal if self.optimal else None
        return [solver for solver in (optimal, response) if solver]

    def require_strategies(self) -> None:
        """Raises `GameError` if someone is to play a best strategy, but has none."""
        if self.optimal:
            self.instance.optimal.require_strategies(self.optimal)
        if not self.all_optimal and (response := self.response("first")):
            response.require_strategies(response.product.deciding)

    def solved_for(self, statistic: Expression, ties: TieBreak) -> tuple[GoalSolver[Any], int] | None:
        """Finds a solver and the index of an objective whose value is this statistic, so that no chain is needed."""
        is_plain = isinstance(statistic, Mean) and not statistic.has_condition
        if not (is_plain or self._is_an_aim(statistic)):
            return None
        if self.optimal and not self.all_optimal:
            self.instance.optimal.require_strategies(self.optimal)
        solver = self.instance.optimal if self.all_optimal else self.response(ties)
        if solver is None:
            return None
        own = [solver.goal.statistic_of(seat) for seat in solver.seats]
        for place, other in enumerate(own):
            if signature(other) == signature(statistic):
                return solver, place
        if not (is_plain and isinstance(statistic, Mean) and solver.goal.kind == "mean"):
            return None
        return next(((solver, place) for place in range(len(own)) if _has_same_payoffs(solver, place, statistic)), None)

    def _is_an_aim(self, expression: Expression) -> bool:
        goal = self.goal or self.instance.checked.file_goal
        return bool(goal and signature(expression) in map(signature, goal.statistics))

    def meets_ties(self, chain_was_needed: bool) -> bool:
        """Tells whether play can come to a decision between equally good options."""
        if self.all_optimal and not chain_was_needed:
            return False
        marks = (self.chain("first") if chain_was_needed else self.fixed("first")).marks
        return Tied() in marks and bool(marks[Tied()].any())

    def sharpen(self) -> bool:
        """Tries to settle in exact arithmetic what floats have left open. Returns whether a solution was replaced."""
        if self.optimal and self.instance.optimal.sharpen():
            self._responses, self._fixed = {}, {}
        elif not any(solver and solver.sharpen() for solver in self._responses.values()):
            return False
        self._chains = {}
        return True


def _following(solver: GoalSolver[Any], seats: list[int], ties: TieBreak) -> ProductModel:
    product = solver.product.marked(Tied(), solver.tied_nodes(seats) | solver.product.marks.get(Tied(), False))
    for seat in seats:
        mix = solver.mix(seat, ties if ties in solver.tie_breaks else "first")
        solver.product.graph.lighten()
        product = product.following(seat, mix)
    return product


def _has_same_payoffs(solver: GoalSolver[Any], place: int, statistic: Mean) -> bool:
    """Tells whether a statistic equals an objective, as `P(winner == p1)` and the share of the win do without draws."""
    product, objective = solver.product, solver.objectives.each[place]
    atoms = Decomposition([statistic.quantity], product.rules).atoms
    is_plain = all(atom.is_final_state for atom in atoms)
    if not is_plain or statistic.discount < 1 or solver.objectives.discount < 1 or objective.gain(product.graph).any():
        return False
    try:
        other = objectives_of(product, [statistic]).each[0]
    except GameError:
        return False
    nodes = joint(objective.kind, other.kind)[0].tolist()
    return all(objective.payoffs[objective.kind[node]] == other.payoffs[other.kind[node]] for node in nodes)
