"""The order in which the nodes of a graph are solved in floats."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby, pairwise, starmap

import numpy as np

from markovlang.model.graph import Flags, Graph, Ints, ints, members, offsets, per_shape, where
from markovlang.runtime.kernels import compiled_kernel
from markovlang.solvers.arithmetic.iteration import MOST_CUTS
from markovlang.solvers.graphs.components import Components, components

NEWTON_CUTS = MOST_CUTS
NEWTON_SLOPES = 20_000_000
_RUN = 4096
_FEW_CUTS = 0.1
_LONGEST_RUN, _SHARED = 2_000_000, 100_000
"""In nodes: how much is solved between two reports of progress, and from what size on both cores are used."""


@dataclass(frozen=True, eq=False)
class Plan:
    """An order of the nodes in blocks, such that each block needs only the values of earlier ones.

    A block is a short run of components without cycles, or one component. Unless it is large, its cut nodes come last.
    Block k is `order[first[k] : first[k + 1]]` and has `cuts[k]` cut nodes. `place` is the inverse of `order`.
    """

    order: Ints
    place: Ints
    first: Ints
    cuts: Ints
    is_large: Flags
    """Whether it has too many cut nodes for Newton's method."""
    waves: list[list[range]]
    """The blocks again, in runs. A large block is a run by itself. The runs of one wave do not lead to each other."""
    methods_failed: dict[int, int] = field(default_factory=dict)
    """By large block, how many of the linear methods have failed on it. Later policies and questions skip those."""


def _are_large(cuts: Ints, first: Ints) -> Flags:
    return (cuts > NEWTON_CUTS) | (cuts.astype(np.int64) * np.diff(first) > NEWTON_SLOPES)


def _by_depth(graph: Graph) -> tuple[Components, Ints]:
    """Sorts the components by the most large ones that play can pass from there, if there are several of those.

    Also gives each one's depth, which never falls along the order. Large ones of equal depth are independent.
    """
    parts = components(graph)
    is_large, depth = _are_large(parts.cuts, parts.first), np.arange(len(parts), dtype=np.int32)
    if np.count_nonzero(is_large) < 2 or graph.nodes < _SHARED:
        return parts, depth
    _find_depths(parts.order, parts.first, parts.of_node, is_large, graph.first_node_edge, graph.target, depth)
    listed, number = ints(np.argsort(depth, kind="stable")), np.empty_like(depth)
    number[listed] = np.arange(len(listed), dtype=np.int32)
    order, first = parts.order[members(parts.first, listed)], offsets(np.diff(parts.first)[listed])
    return Components(order, first, number[parts.of_node], parts.is_cut), depth[listed]


@compiled_kernel
def _find_depths(
    order: Ints, first: Ints, of_node: Ints, is_large: Flags, first_edge: Ints, target: Ints, depth: Ints
) -> None:
    """A large component gets an odd depth, above all that it leads to. A small one gets the least even one possible."""
    for part in range(len(depth)):
        depth[part] = deepest = 0
        for node in order[first[part] : first[part + 1]]:
            for edge in range(first_edge[node], first_edge[node + 1]):
                deepest = max(deepest, depth[of_node[target[edge]]] + 0)
        depth[part] = deepest + deepest % 2 + is_large[part]


def _waves(first: Ints, is_large: Flags, depth: Ints) -> list[list[range]]:
    """Cuts the blocks into runs, and groups the large ones of equal depth."""
    large, pauses = where(is_large), np.searchsorted(first, np.arange(0, first[-1], _LONGEST_RUN))
    runs = starmap(range, pairwise(np.unique(np.concatenate([pauses, large, large + 1, [len(is_large)]])).tolist()))
    waves = groupby(runs, lambda run: depth[run.start] if is_large[run.start] else -1 - run.start)
    # The longest runs start first, so that both cores finish at about the same time.
    return [sorted(wave, key=lambda run: first[run.start] - first[run.stop]) for _, wave in waves]


def _plan_for(graph: Graph, backwards: bool) -> Plan:
    """Groups components into blocks, for the graph or for its reverse.

    Cut nodes cut the cycles of the reversed graph too.
    """
    (parts, depth), step = _by_depth(graph), -1 if backwards else 1
    starts, cuts = len(parts.order) - parts.first[::-1] if backwards else parts.first, parts.cuts[::step]
    starts_block = (cuts > 0) | np.append(True, cuts[:-1] > 0)
    starts_block[::_RUN] = True
    block_starts = where(starts_block)
    first, cuts = starts[np.append(block_starts, len(cuts))], ints(cuts[block_starts])
    is_large = _are_large(cuts, first)
    given, order, place = parts.order[::step].copy(), np.empty_like(parts.order), np.empty_like(parts.order)
    # With few cut nodes, a sweep in the order of the components already carries values once round each cycle.
    for block in where(is_large & (cuts > _FEW_CUTS * np.diff(first))).tolist():
        # Play mostly moves on to nodes that the search found later, so sweeps carry values furthest from the last.
        given[first[block] : first[block + 1]][::-step].sort()
    _cuts_last(given, parts.is_cut, first, ints(np.where(is_large, 0, cuts)), order, place)
    return Plan(order, place, first, cuts, is_large, _waves(first, is_large, depth[::step][block_starts]))


@compiled_kernel
def _cuts_last(given: Ints, is_cut: Flags, first: Ints, cuts: Ints, order: Ints, place: Ints) -> None:
    for block in range(len(cuts)):
        early, late = first[block], first[block + 1] - cuts[block]
        for node in given[first[block] : first[block + 1]]:
            if cuts[block] and is_cut[node]:
                order[late], place[node] = node, late
                late += 1
            else:
                order[early], place[node] = node, early
                early += 1


@per_shape
def plan(graph: Graph) -> Plan:
    """Gives the plan for solving a graph's values."""
    return _plan_for(graph, backwards=False)


@per_shape
def backward_plan(graph: Graph) -> Plan:
    """Gives the plan for the graph with every edge reversed, which is the one for expected visits."""
    return _plan_for(graph, backwards=True)
