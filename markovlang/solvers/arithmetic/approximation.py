"""Approximates the solution of Bellman equations in floats, giving each component the method that suits it.

The strongly connected components are solved from the ends backwards (topological value iteration). One with few cut
nodes gets Newton's method. A large one gets accelerated value iteration, and if that is slow, policy iteration with a
sparse linear solver. Components that do not lead to each other are solved at once, on both cores.

Nothing here is trusted: `certificate` proves how far off the values are.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from markovlang.model.graph import Floats, Ints, owners
from markovlang.runtime import progress
from markovlang.runtime.threads import on_both_cores
from markovlang.solvers.arithmetic import iteration
from markovlang.solvers.arithmetic.extrapolation import solve_by_sweeps
from markovlang.solvers.arithmetic.iteration import (
    BOTH,
    MOST_CUTS,
    NEITHER,
    NEWTON_ROUNDS,
    Arrays,
    Block,
    next_switching,
    sweeps,
)
from markovlang.solvers.arithmetic.plans import Plan

if TYPE_CHECKING:
    from markovlang.solvers.arithmetic.sparse import PolicySystem

_BATCH = 16
_POLICIES = 1000
_ROUGH = 1e-6
_ROUGH_ROUNDS = 50
_MOST_SWEEPS = 500


class Approximation:
    """Solves one graph for several rewards, keeping the factors of its large components in between."""

    def __init__(self, blocks: Plan, must_finish: bool) -> None:
        self.plan = blocks
        self.first_switching = NEITHER if must_finish else BOTH
        self.systems: dict[int, PolicySystem] = {}

    def run(self, a: Arrays, tolerance: float) -> None:
        """Brings the values `a.x` and the policy `a.policy` near to the solution, in place."""
        blocks, rooms, done = self.plan, list[tuple[Block, Floats]](), 0

        def solve(run: range) -> None:
            try:
                room, slopes = rooms.pop()
            except IndexError:
                room, slopes = _allocate(a, blocks)
            with np.errstate(all="ignore"):
                if blocks.is_large[run.start]:
                    self._solve_large(a, run.start, room, tolerance)
                else:
                    first, cuts = blocks.first[run.start : run.stop + 1], blocks.cuts[run.start : run.stop]
                    layout = (blocks.order, blocks.place, first, cuts)
                    iteration.solve_blocks(a, *layout, room, slopes, self.first_switching, tolerance)
            rooms.append((room, slopes))

        for wave in blocks.waves:
            progress.report(f"Solving: {done / len(a.x):.0%}")
            on_both_cores(solve, wave)
            done += sum(int(blocks.first[run.stop] - blocks.first[run.start]) for run in wave)

    def _solve_large(self, a: Arrays, block: int, b: Block, tolerance: float) -> None:
        """Solves a block that has too many cut nodes for Newton's method."""
        begin, end = self.plan.first[block : block + 2].tolist()
        nodes, size = self.plan.order[begin:end], end - begin
        iteration.copy_in(a, self.plan.order, self.plan.place, begin, end, b)
        finishing = b.policy[:size].copy()
        if block in self.systems or not solve_by_sweeps(b, size, tolerance):
            if self.first_switching == NEITHER:
                b.policy[:size] = finishing
                if block not in self.systems:
                    _shorten_exit_time(b, size)
            self._iterate_policies(block, nodes, b, tolerance)
        a.x[nodes], a.policy[nodes] = b.x[:size], b.policy[:size] - b.first_option[:size] + a.first_option[nodes]

    def _iterate_policies(self, block: int, nodes: Ints, b: Block, tolerance: float) -> None:
        """Policy iteration, with sweeps between the evaluations. A chain takes one round."""
        from markovlang.solvers.arithmetic.sparse import PolicySystem

        size, switching, before = len(nodes), BOTH, np.inf
        are_opposed, edges = b.sense[:size].min() < b.sense[:size].max(), b.first_edge[b.first_option[size]]
        has_choices = b.first_option[size] > size
        # A policy that will be replaced needs only rough values. They might lead in circles, so they are not kept up.
        rough_rounds = NEWTON_ROUNDS if are_opposed else _ROUGH_ROUNDS
        aim = max(tolerance, _ROUGH) if has_choices else tolerance
        for rounds in range(_POLICIES):
            if block not in self.systems or not np.array_equal(self.systems[block].policy, b.policy[:size]):
                self.systems.pop(block, None)
                self.systems[block] = PolicySystem(b, nodes, self.plan.methods_failed.get(block, 0))
            system = self.systems[block]
            work = system.evaluate(b, aim)
            if not np.isfinite(b.x[:size]).all():
                return
            self.plan.methods_failed[block] = system.methods_failed
            if not has_choices:
                return
            switched, change = sweeps(b, size, 4, switching, tolerance)
            if switched and change > 1e-13:
                # Sweeps carry an improvement far for little, so they get about as much time as the evaluation took.
                _, change = sweeps(b, size, int(min(work / (edges + size), _MOST_SWEEPS)) + 1, switching, tolerance)
            stable = not switched and switching == BOTH
            if aim > tolerance:
                aim = max(tolerance, min(aim, change / 100)) if switched and rounds < rough_rounds else tolerance
                continue
            # Switches that change nothing to speak of come from rounding.
            if stable and change <= 1e-15 + tolerance:
                return
            if change > before / 2 and switching == BOTH and (stable or change <= 1e-13):
                return
            before = change if stable or change <= 1e-13 else np.inf
            switching = next_switching(rounds, switching, switched) if are_opposed else BOTH


def _shorten_exit_time(b: Block, size: int) -> None:
    """Turns a policy that leaves the block at last into one that leaves it soon.

    The first may take 1e100 steps, and its equations are then singular in floats. So sweeps make the chance of having
    left as large as they can, from 0. An option is switched only for a greater chance, so play still leaves.
    """
    options = b.first_option[size]
    edges = b.first_edge[: options + 1]
    leaving = 1 - np.bincount(owners(edges), b.chance[: edges[-1]], options).astype(float)
    leaving[leaving < 1e-13] = 0
    exit_problem, reached = b._replace(fixed=leaving, sense=np.ones(size, np.int8), x=np.zeros(size)), -1
    while reached < (reached := int(np.count_nonzero(exit_problem.x))) < size:
        sweeps(exit_problem, size, 2 * _BATCH, BOTH, 0.0)


def _allocate(a: Arrays, blocks: Plan) -> tuple[Block, Floats]:
    """Allocates room for any one block and for its slopes. What is never written takes no memory."""
    sizes = np.diff(blocks.first)
    slopes = (blocks.cuts.astype(np.int64) * sizes)[~blocks.is_large].max(initial=0) + MOST_CUTS
    nodes, options, edges = int(sizes.max()), len(a.first_edge) - 1, len(a.target)
    if nodes < len(a.x) // 8:
        widest, fullest = iteration.largest_node(a.first_option, a.first_edge)
        options, edges = min(options, nodes * widest), min(edges, nodes * fullest)
    shape = (np.zeros(nodes + 1, np.int32), np.zeros(options + 1, np.int32), np.empty(edges, np.int32))
    by_node = (np.empty(nodes, np.int8), np.empty(nodes), np.empty(nodes, np.int32))
    return Block(*shape, np.empty(edges), np.empty(options), *by_node), np.empty(slopes)
