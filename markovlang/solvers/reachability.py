"""Reachability in chains, decision processes and turn-based games: its probability, and the rewards on the way.

The graph alone tells where the probability is 0 or 1, and where the expected reward is infinite (Baier and Katoen,
Principles of Model Checking, chapter 10). Those nodes become ends, and only the rest is solved with numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from markovlang.model.graph import Flags, Graph, Ints, Signs, ints, objects
from markovlang.solvers import ties
from markovlang.solvers.arithmetic.base import Arithmetic, Vector
from markovlang.solvers.graphs.attractors import (
    always_ends,
    attracted,
    distances,
    first_flagged,
    maximal_end_components,
    nearer,
    staying_in,
    surely_attracted,
)
from markovlang.solvers.graphs.components import reached
from markovlang.solvers.graphs.transforms import with_nodes
from markovlang.solvers.mdp import cheapest_way_out
from markovlang.solvers.objective import Objective
from markovlang.solvers.regeneration import chain_values
from markovlang.solvers.turn_based import TurnBasedGame

T = TypeVar("T")


def _bits(flags: Flags) -> bytes:
    return np.packbits(flags).tobytes()


def _latest(graph: Graph, name: Hashable, key: Hashable, make: Callable[[], T]) -> T:
    """Calls `make`, unless the last call under this name had the same key. Properties often share their goal."""
    if graph.known.get(name, (None,))[0] != key:
        graph.known.pop(name, None)
        graph.known[name] = key, make()
    made: T = graph.known[name][1]
    return made


@dataclass(frozen=True, eq=False)
class Subgame:
    """The part of a graph that play can come to from some nodes. `wanted` has their new numbers."""

    graph: Graph
    nodes: Ints
    sense: Signs
    wanted: Ints

    @staticmethod
    def of(graph: Graph, sense: Signs, usable: Flags, wanted: Ints) -> Subgame:
        """Keeps the usable options that can be reached from the wanted nodes."""

        def selected() -> tuple[Graph, Ints, object]:
            sources = np.zeros(graph.nodes, np.bool_)
            sources[wanted] = True
            part = with_nodes(graph, reached(graph, sources, usable), usable)
            assert part.nodes is not None
            # The labels are kept alive, so that no others can come to have their `id`.
            return part.graph, part.nodes, (graph.label, graph.labels)

        key = id(graph.label), id(graph.labels), _bits(usable), wanted.tobytes()
        part, nodes, _ = _latest(graph, "subgame", key, selected)
        return Subgame(part, nodes, sense[nodes], ints(np.searchsorted(nodes, wanted)))

    def values(self, objective: Objective, arithmetic: Arithmetic) -> Vector:
        """Solves for an objective, and gives the values of the wanted nodes."""
        graph = self.graph
        if graph.option_counts.max() > 1 or not always_ends(graph):
            return TurnBasedGame(graph, objective, self.sense).solve(arithmetic).of_node[self.wanted]
        arithmetic.foresee(graph.edges)
        equations = objective.equations(graph, self.sense, arithmetic)
        return chain_values(graph, equations.ends, equations.reward, arithmetic)[self.wanted]

    def without_gains(self) -> tuple[Subgame, int]:
        """Adds a column in which nothing is gained, and gives its number."""
        labels = self.graph.labels.with_column(objects([0] * len(self.graph.labels)))
        return Subgame(self.graph.with_labels(labels), self.nodes, self.sense, self.wanted), len(labels.columns) - 1


@dataclass(frozen=True, eq=False)
class Reachability:
    """Getting to a goal before any blocked node. Owners of sense 1 try to, and those of sense -1 resist."""

    graph: Graph
    sense: Signs
    goal: Flags
    blocked: Flags

    @cached_property
    def _usable(self) -> Flags:
        return np.repeat(~(self.goal | self.blocked), self.graph.option_counts)

    @cached_property
    def is_possible(self) -> Flags:
        """By node, whether the probability is positive."""
        return self._shared("possible", lambda: attracted(self.graph, self.goal, self._usable, self.sense < 0))

    @cached_property
    def is_sure(self) -> Flags:
        """By node, whether the probability is 1."""
        return self._shared(
            "sure", lambda: surely_attracted(self.graph, self.goal, self._usable, self.sense < 0, self.is_possible)
        )

    def _shared(self, name: str, make: Callable[[], Flags]) -> Flags:
        """Keeps one result for each sense of the start, as a property is often asked with `min` and with `max`."""
        key = _bits(self.goal), _bits(self.blocked), _bits(self.sense < 0)
        return _latest(self.graph, (name, int(self.sense[0])), key, make)

    def probabilities(self, wanted: Ints, arithmetic: Arithmetic, of_failure: bool = False) -> Vector:
        """Computes the probability at the wanted nodes, or that of the opposite, which keeps its digits if small."""
        is_open = self.is_possible & ~self.is_sure
        payoffs = (1, 0) if of_failure else (0, 1)
        if not is_open[wanted].any():
            return arithmetic.numbers(payoffs)[ints(self.is_sure[wanted])]
        arithmetic.foresee(int(is_open.sum()))
        usable = np.repeat(is_open, self.graph.option_counts)
        part, column = Subgame.of(self.graph, -self.sense if of_failure else self.sense, usable, wanted).without_gains()
        return part.values(Objective(column, ints(self.is_sure[part.nodes]), payoffs), arithmetic)

    def costs(self, column: int, wanted: Ints, arithmetic: Arithmetic) -> Vector:
        """Computes the expected total of a column until the goal, at wanted nodes from which that is sure.

        Those who try to get there also keep the total small, and the others make it large. No gain may be negative.
        """
        arithmetic.foresee(int((self.is_sure & ~self.goal).sum()))
        usable = self._usable if self.is_sure.all() else self._usable & staying_in(self.graph, self.is_sure)
        part = Subgame.of(self.graph, -self.sense, usable, wanted)
        game = TurnBasedGame(part.graph, Objective(column, ints(~part.graph.is_end), (0, None)), part.sense)
        if always_ends(part.graph):
            return part.values(game.objective, arithmetic)
        if game.sides == [-1]:
            return cheapest_way_out(part.graph, column, arithmetic)[part.wanted]
        return _cheapest_against_resistance(game, arithmetic)[part.wanted]


def _cheapest_against_resistance(game: TurnBasedGame, arithmetic: Arithmetic) -> Vector:
    """Solves a game of costs whose minimizer must end play, and can, by strategy iteration on that side.

    It starts from a strategy that is sure to end play, and a strict improvement keeps that so. The last strategy gives
    an upper bound, and the maximizer's best reply to it a lower one.
    """
    graph, objective, sense = game.graph, game.objective, game.sense
    policy = first_flagged(graph, nearer(graph, distances(graph, graph.is_end, resisting=sense > 0)))
    while True:
        high = game.following(policy, -1).solve(arithmetic)
        standing = game.standings(high)
        better = (standing > 0) & (sense < 0)[graph.option_node]
        if not better.any():
            break
        policy = np.where(graph.any_option(better), first_flagged(graph, better), policy)
    reply = first_flagged(graph, ties.closest(graph, objective, sense, high, standing >= 0))
    low = cheapest_way_out(game.following(reply, 1).graph, objective.column, arithmetic)
    return arithmetic.between(low, high.of_node)


def without_further_gains(graph: Graph, column: int) -> Flags:
    """Flags the nodes from which a lone player can stay for ever where nothing is gained."""
    gains = graph.any_edge((graph.labels.columns[column] != 0)[graph.label])
    return maximal_end_components(graph, ~gains).of_node >= 0


def gaining_for_ever(graph: Graph, column: int) -> Flags:
    """Flags the nodes from which a lone player may get to an end component in which something is gained."""
    gains = graph.any_edge((graph.labels.columns[column] != 0)[graph.label])
    return attracted(graph, graph.any_option(maximal_end_components(graph).inside & gains))
