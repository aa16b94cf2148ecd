"""Words what the values of positions mean, for the goals whose values are not simply what is still to be had."""

from __future__ import annotations

from typing import Any

from markovlang.language.diagnostics import brief
from markovlang.language.queries import Mean
from markovlang.query.goals.base import GoalSolver
from markovlang.render.numbers import approximately
from markovlang.render.text import counted


def meaning_of_values(solver: GoalSolver[Any]) -> str | None:
    """Says what a position's value and a pick's loss are, if that needs saying."""
    from markovlang.query.goals.lone_player import LongRunSolver, RatioSolver

    if isinstance(solver, LongRunSolver):
        return (
            "A value is the best average per step from there on. One wrong pick seldom changes an average, "
            "so picks are compared by what they lose in total. That is infinite for one that does change it."
        )
    if not isinstance(solver, RatioSolver):
        return None
    best, aim = approximately(solver.value(0), 6), solver.aim
    if isinstance(aim, Mean):
        surplus = f"the mean of ({brief(aim.quantity.span)}) - {best}, which counts as 0 unless {brief(aim.given.span)}"
    else:
        surplus = f"{brief(solver.parts[0].span)} - {best} * {brief(solver.parts[1].span)}"
    return f"The goal's value is {best}. A position's value is the surplus still to be had over that: {surplus}."


def other_equilibria(open_stages: int) -> str:
    """Says how an equilibrium was chosen, given the number of positions that have several."""
    if not open_stages:
        return "No position has another one."
    return (
        f"There are others in {counted(open_stages, 'position')}. The one taken has the best sum of values, "
        "and then the best value for the first player."
    )
