"""Builds a game on the engine that suits its size."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from markovlang.engine import counterexamples, search, search_limits
from markovlang.engine.built import BuiltGame, Engine
from markovlang.engine.closures import Meter, OverBudget
from markovlang.engine.interpreter import Interpreter
from markovlang.engine.lowering import lower, lower_start
from markovlang.engine.matrices import build_matrix
from markovlang.engine.program import Program
from markovlang.engine.search import Outgrown, SearchResult, TooWide
from markovlang.language import limits
from markovlang.language.diagnostics import GameError, Span
from markovlang.language.rules import Comprehension, Each, Expression, Read, Rules, StateVariable, Variable, op
from markovlang.language.types import WHOLE, list_of
from markovlang.model.graph import ints

TRIAL_WORK = 90_000
"""A game that the interpreter cannot build with this much work, some 6,000 edges, goes to the native engine."""
_GROWING_NODES, _GROWING_EDGES = 4_000_000, 20_000_000
FALL_BACK = "Built by the interpreter, which is slower: a number in the state is too large for a machine word."


class Overtaken(Exception):
    """Raised when a search is stopped because another method would now do better."""


def build(
    rules: Rules,
    forced: Engine | None = None,
    max_states: int = limits.STATES,
    keeps_throws: bool = False,
    is_outgrown: Outgrown | None = None,
) -> BuiltGame:
    """Compiles the rules, and explores every state that play can reach.

    Unless an engine is `forced`, the interpreter tries first and hands a large game to the native engine. There several
    rolls may become one, unless it `keeps_throws`. Raises `GameError` for a mistake that play can meet, or if a limit
    is passed, and `Overtaken` if the search `is_outgrown`.
    """
    if matrix := build_matrix(rules, lambda stand_in: build(stand_in, forced, max_states)):
        return matrix
    sizes = list_sizes(rules, max_states)
    program = lower(rules, sizes)
    if forced is None and (searched := _trial(program, max_states)):
        return _built(searched, program, rules, "interpreter", forced, max_states)
    from markovlang.engine.pumping import endless_growth

    growth = endless_growth(rules, program, max_states) if max_states <= limits.STATES else None
    if growth and (growth.is_dear or growth.entry.is_unbounded):
        raise search_limits.keeps_growing(growth.entry, growth.reached, max_states)
    if forced != "interpreter":
        with suppress(TooWide):
            merges = not keeps_throws and (forced is None or not is_small(program, max_states))
            stops = _confirms_growth if growth else is_outgrown
            searched, tuned = natively(rules, sizes, merges, lambda each: _native(each, max_states, stops))
            if growth and searched.stop == "outgrown":
                raise search_limits.keeps_growing(growth.entry, growth.reached, max_states)
            return _built(searched, tuned, rules, "native", forced, max_states)
    return _interpreted(program, rules, forced, max_states)


def _confirms_growth(so_far: search.Growth) -> bool:
    """Tells whether a search for the end of a variable that seems to grow for ever has had its few seconds."""
    return so_far.nodes > _GROWING_NODES or so_far.edges > _GROWING_EDGES


def _native(program: Program, max_states: int, is_outgrown: Outgrown | None = None) -> SearchResult:
    from markovlang.engine.native import driver

    return driver.search(program, max_states, is_outgrown)


def natively(
    rules: Rules, sizes: Mapping[Variable, int], merges: bool, run: Callable[[Program], SearchResult]
) -> tuple[SearchResult, Program]:
    """Runs a search on a program that memoizes, and if it `merges`, has derived dice wherever they turn out to pay."""
    from markovlang.engine.derived_dice import with_derived_dice
    from markovlang.engine.fragments import Unshared

    excluded: set[Span] = set()
    while True:
        rewritten = with_derived_dice(rules, excluded) if merges else rules
        program = lower(rewritten, sizes, memoizes=True)
        program.merges_throws = rewritten is not rules
        try:
            searched = run(program)
        except Unshared as unshared:
            excluded.add(unshared.fragment.span)
            continue
        # The play that leads to a mistake is told throw by throw.
        if searched.stop != "mistake" or rewritten is rules:
            return searched, program
        merges = False


def _trial(program: Program, max_states: int) -> SearchResult | None:
    with suppress(OverBudget):
        return search.search(Interpreter(program, Meter(TRIAL_WORK)), max_states)
    return None


def is_small(program: Program, max_states: int) -> bool:
    """Tells whether the interpreter would build a game sooner than the native engine."""
    return _trial(program, max_states) is not None


def _interpreted(program: Program, rules: Rules, forced: Engine | None, max_states: int) -> BuiltGame:
    notes, limit = ((), max_states) if forced == "interpreter" else ((FALL_BACK,), _interpreted_limit(max_states))
    searched = search.search(Interpreter(program, Meter(0)), limit, limits.LOOP_ROUNDS)
    return _built(searched, program, rules, "interpreter", forced, max_states, notes)


def _explore_start(program: Program, rules: Rules, max_states: int) -> BuiltGame:
    if searched := _trial(program, max_states):
        return _built(searched, program, rules, "interpreter", None, max_states)
    with suppress(TooWide):
        return _built(_native(program, max_states), program, rules, "native", None, max_states)
    return _interpreted(program, rules, None, max_states)


def _built(
    searched: SearchResult,
    program: Program,
    rules: Rules,
    engine: Engine,
    forced: Engine | None,
    max_states: int,
    notes: tuple[str, ...] = (),
) -> BuiltGame:
    """Wraps a search that got to its end, and raises the reason for one that did not."""
    if searched.stop == "outgrown":
        raise Overtaken
    model = (searched if searched.stop or program.depth is None else searched.with_ends()).model(rules, program)
    built = BuiltGame(model, program, engine, forced, notes)
    stopped_at = searched.graph.nodes
    if searched.stop in ("mistake", "loops"):
        error = (
            built.failure(program, stopped_at) if searched.stop == "mistake" else search_limits.too_many_rounds(rules)
        )
        raise counterexamples.with_story(error, model, program, stopped_at, built.picks)
    if searched.stop:
        limit = _interpreted_limit(max_states) if notes else max_states
        raise search_limits.too_large(model, searched.stop, limit, is_lowered=limit < max_states)
    return built


def _interpreted_limit(max_states: int) -> int:
    return limits.INTERPRETED_STATES if max_states == limits.STATES else max_states


def list_sizes(rules: Rules, max_states: int) -> dict[Variable, int]:
    """Finds how long each list in the state may grow: its `size`, or else the longest that it can start."""
    lists = [entry for entry in rules.state if entry.variable.type.depth > entry.per_player]
    sizes = {entry.variable: entry.size or 0 for entry in lists}
    unsized = [entry for entry in lists if entry.size is None]
    if not unsized:
        return sizes
    starts = [rules.start] if rules.start == rules.written_start else [rules.start, rules.written_start]
    for start in starts:
        try:
            built = _explore_start(lower_start(rules, start), rules, max_states)
        except GameError:
            if start is rules.start:
                raise
            continue
        for entry in unsized:
            lengths = built.observe(_length(entry), ints(np.flatnonzero(built.model.is_state))).values
            sizes[entry.variable] = max(sizes[entry.variable], *lengths)
    return sizes


def _length(entry: StateVariable) -> Expression:
    value = Read(entry.span, entry.variable.type, entry.variable)
    if not entry.per_player:
        return op("len", WHOLE, value)
    own = Variable("", value.type.item)
    length = op("len", WHOLE, Read(entry.span, own.type, own))
    return op("max", WHOLE, Comprehension(entry.span, list_of(WHOLE), (Each(entry.span, own, value),), length))
