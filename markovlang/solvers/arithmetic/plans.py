"""The order in which the nodes of a graph are solved in floats."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from markovlang.model.graph import Flags, Graph, Ints, ints, per_shape, where
from markovlang.runtime.kernels import compiled_kernel
from markovlang.solvers.arithmetic.iteration import MOST_CUTS
from markovlang.solvers.graphs.components import Components, components

NEWTON_CUTS = MOST_CUTS
NEWTON_SLOPES = 20_000_000
_RUN = 4096
_FEW_CUTS = 0.1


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
    methods_failed: dict[int, int] = field(default_factory=dict)
    """By large block, how many of the linear methods have failed on it. Later policies and questions skip those."""


def _plan_for(parts: Components, backwards: bool) -> Plan:
    """Groups components into blocks, for the graph or for its reverse.

    Cut nodes cut the cycles of the reversed graph too.
    """
    step = -1 if backwards else 1
    starts, cuts = len(parts.order) - parts.first[::-1] if backwards else parts.first, parts.cuts[::step]
    starts_block = (cuts > 0) | np.append(True, cuts[:-1] > 0)
    starts_block[::_RUN] = True
    block_starts = where(starts_block)
    first, cuts = starts[np.append(block_starts, len(cuts))], ints(cuts[block_starts])
    is_large = (cuts > NEWTON_CUTS) | (cuts.astype(np.int64) * np.diff(first) > NEWTON_SLOPES)
    given, order, place = parts.order[::step].copy(), np.empty_like(parts.order), np.empty_like(parts.order)
    # With few cut nodes, a sweep in the order of the components already carries values once round each cycle.
    for block in where(is_large & (cuts > _FEW_CUTS * np.diff(first))).tolist():
        # Play mostly moves on to nodes that the search found later, so sweeps carry values furthest from the last.
        given[first[block] : first[block + 1]][::-step].sort()
    _cuts_last(given, parts.is_cut, first, ints(np.where(is_large, 0, cuts)), order, place)
    return Plan(order, place, first, cuts, is_large)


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
    return _plan_for(components(graph), backwards=False)


@per_shape
def backward_plan(graph: Graph) -> Plan:
    """Gives the plan for the graph with every edge reversed, which is the one for expected visits."""
    return _plan_for(components(graph), backwards=True)
