"""The product of a built game with the memory that a question needs, and with the strategies fixed so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from markovlang.engine.built import BuiltGame
from markovlang.language.rules import Expression, Rules
from markovlang.language.signatures import signature
from markovlang.model.categorical import Categorical
from markovlang.model.graph import Flags, Graph, Ints, Objects, distinct, ints
from markovlang.model.model import state_of
from markovlang.model.owners import Owners
from markovlang.query.marks import Mark, Memory
from markovlang.solvers.graphs import mixed_strategies, product
from markovlang.solvers.graphs.components import reached
from markovlang.solvers.graphs.transforms import DerivedGraph, with_nodes

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class ProductModel:
    """A graph derived from a built game, whose nodes and edges each know the one that they are a copy of.

    Adding memory copies nodes, and fixing a strategy merges options. Each such change gives a new `ProductModel`.
    """

    built: BuiltGame
    graph: Graph
    owner: Owners
    node: Ints
    """For each node, the node of the model that it is a copy of."""
    edge: Ints | None = None
    """Likewise for the edges. None if they are the model's own."""
    marks: dict[Mark, Objects] = field(default_factory=dict)
    """By node: what it remembers of the play so far, and what else has been noted there."""
    columns: dict[Hashable, int] = field(default_factory=dict)
    """The totals that have been added to the labels."""
    _known: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @staticmethod
    def of(built: BuiltGame) -> ProductModel:
        """Wraps a built game as it is, with no memory."""
        model = built.model
        return ProductModel(built, model.graph, model.owner, np.arange(model.graph.nodes, dtype=np.int32))

    @property
    def rules(self) -> Rules:
        """The checked rules of the game."""
        return self.built.model.rules

    @cached_property
    def is_state(self) -> Flags:
        """By node, whether it is a copy of a state and not of a hidden node."""
        return self.built.model.is_state[self.node]

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Calls `make` the first time that a key is asked for, and caches its result on this product."""
        if key not in self._known:
            self._known[key] = make()
        cached: T = self._known[key]
        return cached

    def describe(self, node: int) -> str:
        """Words a node's state and locals, for a message."""
        model = self.built.model
        return str(state_of(model.keys[int(self.node[node])], model.layouts, model.rules, with_locals=True))

    def observe(self, value: Expression, nodes: Ints) -> Categorical:
        """Evaluates an expression over the state at some nodes, which must be states."""
        originals, place = self.node[nodes], np.arange(len(nodes), dtype=np.int32)
        if (originals[1:] <= originals[:-1]).any():
            numbers, place = distinct(originals, self.built.model.graph.nodes)
            originals = ints(numbers)
        key = ("observed", signature(value), hash(originals.tobytes()))
        observed = self.once(key, lambda: self.built.observe(value, originals))
        return Categorical(observed.codes[place], observed.values)

    def exit_rate(self, node: int) -> Any:
        """Gives the rate at which a state of a continuous-time chain jumps. That of an end is 0."""
        graph = self.graph
        if graph.is_end[node]:
            return Fraction(0)
        return Fraction(1) / graph.labels.columns[self.rules.holding_time][graph.label[graph.first_node_edge[node]]]

    def model_edges(self) -> Ints:
        """Gives for each edge the edge of the model that it is a copy of."""
        return np.arange(self.graph.edges, dtype=np.int32) if self.edge is None else self.edge

    def reshaped(self, new: DerivedGraph) -> ProductModel:
        """Carries the owners, marks and origins over to a graph that was derived from this one's."""
        edge = new.edges if self.edge is None else self.edge[new.edges]
        if new.nodes is None:
            return replace(self, graph=new.graph, edge=edge)
        marks = {key: mark[new.nodes] for key, mark in self.marks.items()}
        return ProductModel(
            self.built, new.graph, self.owner[new.nodes], self.node[new.nodes], edge, marks, self.columns
        )

    def reachable(self) -> ProductModel:
        """Drops the nodes that play cannot reach from the start."""
        seen = reached(self.graph)
        if seen.all():
            return self
        part = with_nodes(self.graph, seen)
        return self.reshaped(DerivedGraph(part.graph, part.nodes, part.edges))

    def pick_counts(self, seat: int) -> Ints:
        """Counts the picks that a seat has at each node."""
        return mixed_strategies.pick_counts(self.graph, self.owner, seat)

    @cached_property
    def deciding(self) -> list[int]:
        """The seats that have a decision to make."""
        decides = self.graph.option_counts > 1
        if (decides & self.owner.is_simultaneous).any():
            return [seat for seat in (0, 1) if (self.pick_counts(seat) > 1).any()]
        return [seat for seat in range(len(self.rules.players)) if (decides & self.owner.is_seat(seat)).any()]

    def following(self, seat: int, mix: mixed_strategies.MixedStrategy) -> ProductModel:
        """Fixes the strategy of a seat, so that its picks become chance."""
        new, owner = mixed_strategies.follow(self.graph, self.owner, seat, mix)
        return replace(self.reshaped(new), owner=owner)

    def marked(self, key: Mark, mark: Objects) -> ProductModel:
        """Adds or replaces a mark, which has one entry for each node."""
        return replace(self, marks=self.marks | {key: mark})

    def remembering(self, key: Memory, amount: Objects, rule: product.Rule, limit: int = 0) -> ProductModel:
        """Takes the product with a memory that starts at 0, and that each edge updates by `rule` with its `amount`.

        What each new node remembers is in the mark `key`. `product_graph` describes the rules and their limits.
        """
        new, kept = product.product_graph(self.graph, amount, rule, limit)
        return self.reshaped(new).marked(key, kept)

    def with_total(self, key: Hashable, gain: Objects, counting: Flags | None = None) -> ProductModel:
        """Adds a total whose gains by label are `gain`, on the edges flagged in `counting` or else on all."""
        graph = self.graph.with_labels(self.graph.labels.with_column(gain))
        if counting is not None:
            graph, counts = graph.split_labels(counting, 2)
            *others, gain = graph.labels.columns
            graph = graph.with_labels(replace(graph.labels, columns=(*others, gain * counts.astype(object))))
        return replace(self, graph=graph, columns=self.columns | {key: len(graph.labels.columns) - 1})
