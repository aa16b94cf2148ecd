"""Chooses the solver that a goal calls for, or says why none fits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from markovlang.language.diagnostics import Diagnostic, GameError, Span, mistake
from markovlang.language.queries import Aim, Goal, means_in
from markovlang.model.graph import where
from markovlang.model.owners import Owners
from markovlang.query.goals.base import GoalSolver
from markovlang.query.goals.nash import NashSolver
from markovlang.query.goals.objectives import Objectives, objectives_of
from markovlang.query.goals.turn_based import TurnBasedSolver, endless_hint
from markovlang.query.precision import Mode
from markovlang.query.product import ProductModel
from markovlang.solvers.bounds import is_infinite
from markovlang.solvers.graphs.attractors import always_ends, maximal_end_components
from markovlang.solvers.graphs.components import components
from markovlang.solvers.mdp import loop_example


def solver_for(product: ProductModel, goal: Goal, seats: Sequence[int], mode: Mode) -> GoalSolver[Any]:
    """Makes the solver for a goal that these seats play for. Raises `GameError` if the goal cannot be solved.

    With a goal that is not personal, the first of the seats pursues it and the other opposes it.
    """
    if not goal.is_personal and len(seats) > 1 and len(product.rules.players) > 2:
        hint = "write it with `me`, as in `maximize P(winner == me)`, or give all players but one a strategy"
        raise mistake(
            "bad-goal", goal.span, "with more than two players, a goal must say what each is playing for", hint
        )
    if goal.is_personal:
        seats = [seat for seat in seats if seat in product.deciding] or seats[:1]
    aims = [goal.statistics[seat] for seat in seats] if goal.is_personal else goal.statistics
    if goal.kind != "mean":
        return _lone_solver(product, aims[0], seats[:1], goal, mode)
    objectives = objectives_of(product, means_in(*aims))
    if len(product.deciding) < 2:
        objectives = replace(objectives, product=_with_single_owner(objectives.product))
        return TurnBasedSolver(objectives, seats[: len(objectives.each)], goal, mode)
    _require_an_end(objectives, goal.span)
    relation = objectives.relation(0, 1) if len(objectives.each) == 2 else None
    are_opposed = not goal.is_personal or (relation is not None and relation[0] < 0)
    seats = seats[: len(objectives.each)]
    if not product.owner[product.graph.option_counts > 1].is_simultaneous.any():
        return (TurnBasedSolver if are_opposed else NashSolver)(objectives, seats, goal, mode)
    if are_opposed:
        from markovlang.query.goals.concurrent import ConcurrentSolver

        return ConcurrentSolver(objectives, seats, goal, mode)
    if not components(objectives.graph).is_acyclic:
        message = "players who pick `together` and are not strictly opposed need a game of bounded length"
        hint = "count the rounds in the state, and end the game after some number of them; or write a goal without `me`"
        raise mistake("bad-goal", goal.span, message, hint)
    from markovlang.query.goals.stage_games import StageGameSolver

    return StageGameSolver(objectives, seats, goal, mode)


def _lone_solver(product: ProductModel, aim: Aim, seats: Sequence[int], goal: Goal, mode: Mode) -> GoalSolver[Any]:
    if len(product.deciding) > 1:
        first, *others = map(product.rules.player_name, product.deciding)
        fixed = "".join(f", {other} = random" for other in others)
        message = f"the best {goal.kind} can be found for only one player, but here several have decisions to make"
        hint = f"give all but one a strategy, as in `with {first} = best_response{fixed}`"
        raise mistake("bad-goal", goal.span, message, hint)
    from markovlang.query.goals.lone_player import LongRunSolver, RatioSolver

    solver = LongRunSolver if goal.kind == "long-run average" else RatioSolver
    return solver(_with_single_owner(product), aim, seats, goal, mode)


def _with_single_owner(product: ProductModel) -> ProductModel:
    """Gives all nodes to the one player who decides. If the other has only one pick, `together` is no matrix game."""
    return replace(product, owner=Owners.all((product.deciding or [0])[0], product.graph.nodes))


def _require_an_end(objectives: Objectives, span: Span) -> None:
    """Raises `GameError` if a payoff is infinite, or if several players can stay in a loop that has no finite value."""
    graph, product = objectives.graph, objectives.product
    if any(is_infinite(payoff) for objective in objectives.each for payoff in objective.payoffs):
        raise mistake(
            "bad-goal",
            span,
            "with several players, a goal must be finite however the game goes",
            "aim for a chance, such as `P(ever(...))`",
        )
    if always_ends(graph):
        return
    endless = maximal_end_components(graph)
    for objective in objectives.each:
        may_keep_gaining = bool(objective.gain(graph).any()) and not objectives.has_horizon
        unpaid = objective.pays(lambda payoff: payoff is None) | may_keep_gaining
        inside = endless.inside & unpaid[graph.option_node]
        if inside.any():
            nodes = loop_example(graph, inside)
            states = [f"  {product.describe(node)}" for node in nodes[where(product.is_state[nodes])].tolist()]
            if len(states) > 8:
                states[8:] = ["  ..."]
            details = ("They can go round this loop for ever:", *states)
            message = "with several players, this goal needs a game that cannot be kept going for ever"
            raise GameError(Diagnostic(span, message, endless_hint(product.rules), details, code="endless-play"))
