"""Attractors and end components: from where play can be drawn to a goal, and where it can be kept going for ever."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from markovlang.model.graph import Flags, Graph, Ints, offsets, per_shape
from markovlang.runtime.kernels import kernel, prefetch
from markovlang.solvers.graphs.components import components
from markovlang.solvers.graphs.transforms import with_options

NEVER = 2**31 - 1
_SWEEPS = 60


@per_shape
def arrivals(graph: Graph) -> tuple[Ints, Ints, Ints]:
    """Sorts the edges by target, which gives the reversed graph in compressed sparse rows (CSR).

    Returns where each node's incoming edges begin, the option of each, and its number in the graph.
    """
    first = offsets(np.bincount(graph.target, minlength=graph.nodes))
    option, edge = np.empty(graph.edges, np.int32), np.empty(graph.edges, np.int32)
    _sort_by_target(graph.first_edge, graph.target, first.copy(), option, edge)
    return first, option, edge


@kernel
def _sort_by_target(first_edge: Ints, target: Ints, free: Ints, options: Ints, edges: Ints) -> None:
    for option in range(len(first_edge) - 1):
        for edge in range(first_edge[option], first_edge[option + 1]):
            options[free[target[edge]]], edges[free[target[edge]]] = option, edge
            free[target[edge]] += 1


def distances(graph: Graph, goal: Flags, usable: Flags | None = None, resisting: Flags | bool = False) -> Ints:
    """Counts in how many moves play can get to the goal with positive probability by usable options, or `NEVER`.

    A resisting node takes the usable option that is slowest, any other the one that is quickest. The method is a
    breadth-first search backwards from the goal.
    """
    waiting = np.ones(graph.options, np.bool_) if usable is None else usable.copy()
    needed = np.ones(graph.nodes, np.int32)
    if np.any(resisting):
        np.copyto(needed, np.diff(offsets(waiting)[graph.first_option]), where=resisting)
    distance = np.multiply(~goal, NEVER, dtype=np.int32)
    first, option, _ = arrivals(graph)
    _attract(first, option, graph.option_node, waiting, needed, distance, np.empty(graph.nodes, np.int32))
    return distance


@kernel
def _attract(
    first: Ints, arriving: Ints, option_node: Ints, waiting: Flags, needed: Ints, distance: Ints, queue: Ints
) -> None:
    done = queued = 0
    for node in range(len(distance)):
        if distance[node] == 0:
            queue[queued] = node
            queued += 1
    while done < queued:
        near = queue[done]
        for place in range(first[near], first[near + 1]):
            option = arriving[place]
            node = option_node[option]
            if waiting[option] and distance[node] == NEVER:
                waiting[option] = False
                needed[node] -= 1
                if needed[node] == 0:
                    distance[node], queue[queued] = distance[near] + 1, node
                    queued += 1
        done += 1


def attracted(graph: Graph, goal: Flags, usable: Flags | None = None, resisting: Flags | bool = False) -> Flags:
    """Flags the positive attractor of the goal: the nodes whose entry in `distances` is not `NEVER`."""
    return distances(graph, goal, usable, resisting) < NEVER


def nearer(graph: Graph, distance: Ints) -> Flags:
    """Flags the options with an edge to a node of smaller distance."""
    return graph.any_edge(distance[graph.target] < distance[graph.edge_node()])


def first_flagged(graph: Graph, flags: Flags, last: bool = False) -> Ints:
    """Makes the policy that takes each node's first (or last) flagged option, or its first if none is flagged."""
    picked = graph.first_option[:-1].copy()
    options = np.flatnonzero(flags)[:: 1 if last else -1]
    picked[graph.option_node[options]] = options
    return picked


def flagged(graph: Graph, policy: Ints) -> Flags:
    """Flags the options that a policy takes."""
    flags = np.zeros(graph.options, np.bool_)
    flags[policy[~graph.is_end]] = True
    return flags


def staying_in(graph: Graph, nodes: Flags) -> Flags:
    """Flags the options of these nodes that cannot lead to any other node."""
    return nodes[graph.option_node] & ~graph.any_edge(~nodes[graph.target])


def sure_to_reach(graph: Graph, goal: Flags) -> Flags:
    """Flags the nodes from which a lone player can get to the goal with probability 1 (almost-sure reachability).

    It removes the nodes that cannot reach the goal, and those that cannot avoid the risk of coming to them, until no
    more are removed.
    """
    candidates = np.ones(graph.nodes, np.bool_)
    while True:
        cut_off = ~attracted(graph, goal, staying_in(graph, candidates))
        remaining = goal | ~attracted(graph, cut_off, ~goal[graph.option_node], resisting=True)
        if np.array_equal(remaining, candidates):
            return candidates
        candidates = remaining


def surely_attracted(graph: Graph, goal: Flags, usable: Flags, resisting: Flags, possible: Flags) -> Flags:
    """Flags the nodes from which play gets to the goal with probability 1, whatever is done at the resisting nodes.

    `possible` is the positive attractor of the goal. The goal's own options must not be usable.
    """
    has_help = (~resisting & (graph.option_counts > 1)).any()
    while not possible.all():
        safe = ~attracted(graph, ~possible, usable, ~resisting)
        if not has_help:
            return safe
        possible = attracted(graph, goal, usable & staying_in(graph, safe), resisting)
        if np.array_equal(possible, safe):
            break
    return possible


@per_shape
def always_ends(graph: Graph) -> bool:
    """Tells whether play ends with probability 1 whatever the players do, which is when there is no end component."""
    parts = components(graph)
    if parts.is_acyclic:
        return True
    leaves, waiting = graph.is_end.copy(), parts.order.copy()
    # Sweeps in the order of the components settle most games, without the cost of reversing every edge.
    for sweep in range(_SWEEPS):
        left = _mark_leaving(graph.first_option, graph.first_edge, graph.target, waiting, parts.of_node, leaves)
        if left in (0, len(waiting)):
            return not left
        if sweep > 3 and left > 0.9 * len(waiting):
            break
        waiting = waiting[:left][::-1].copy()
    return bool(attracted(graph, leaves, resisting=True).all())


@kernel
def _mark_leaving(first_option: Ints, first_edge: Ints, target: Ints, nodes: Ints, part: Ints, leaves: Flags) -> int:
    """Marks nodes whose every option may leave their component or lead to a marked node.

    Moves the others to the front, and returns how many they are.
    """
    left = 0
    for place in range(len(nodes)):
        if place + 24 < len(nodes):
            prefetch(first_option, nodes[place + 24])
            prefetch(first_edge, first_option[nodes[place + 16]])
            prefetch(target, first_edge[first_option[nodes[place + 8]]])
        node, way_out = nodes[place], True
        for option in range(first_option[node], first_option[node + 1]):
            way_out = False
            for edge in range(first_edge[option], first_edge[option + 1]):
                if leaves[target[edge]] or part[target[edge]] != part[node]:
                    way_out = True
                    break
            if not way_out:
                break
        leaves[node], nodes[left] = way_out, node
        left += not way_out
    return left


@dataclass(frozen=True, eq=False)
class EndComponents:
    """The maximal end components: sets of nodes that play can go round for ever, visiting all of them."""

    of_node: Ints
    """-1 outside them."""
    inside: Flags
    """The options that stay in one."""
    count: int


def maximal_end_components(graph: Graph, usable: Flags | None = None) -> EndComponents:
    """Decomposes a graph, with only its usable options, into maximal end components.

    It finds the strongly connected components and drops the options that may leave theirs, until none does.
    """
    inside = np.ones(graph.options, np.bool_) if usable is None else usable.copy()
    if always_ends(graph):
        return EndComponents(np.full(graph.nodes, -1, np.int32), np.zeros_like(inside), 0)
    while True:
        inside &= staying_in(graph, ~attracted(graph, ~graph.any_option(inside), inside, resisting=True))
        part = components(with_options(graph, inside).graph).of_node
        leaving = inside & graph.any_edge(part[graph.target] != part[graph.edge_node()])
        if not leaving.any():
            break
        inside &= ~leaving
    looping = graph.any_option(inside)
    of_node = np.full(graph.nodes, -1, np.int32)
    distinct, of_node[looping] = np.unique(part[looping], return_inverse=True)
    return EndComponents(of_node, inside, len(distinct))
