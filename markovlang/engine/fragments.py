"""Runs a piece of a step by itself, from the values that it reads to those that it leaves behind.

Such a piece is a small game of its own. Its graph is the same in every state that gives it the same inputs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from markovlang.engine import search
from markovlang.engine.closures import Meter, OverBudget
from markovlang.engine.interpreter import Interpreter
from markovlang.engine.lowering import Lowering
from markovlang.engine.program import Arrive
from markovlang.engine.search import Growth, SearchResult, TooWide
from markovlang.language.rules import Block, Rules, Variable
from markovlang.language.values import Table, Value
from markovlang.model.graph import ints
from markovlang.model.model import FINAL, START

if TYPE_CHECKING:
    from markovlang.engine.native.machine import Machine

_INTERPRETED_WORK = 60_000
"""Once the interpreter has spent this much on a fragment, compiling it is the quicker way."""
_RUN_COST, _MOST_COST = 300, 1_500_000
"""In edges, for each run and for all of them. Beyond that, too few states share their inputs."""


class Unshared(Exception):
    """Raised when running a fragment by itself turns out not to pay, or meets a mistake."""

    def __init__(self, fragment: Fragment) -> None:
        self.fragment = fragment


class Fragment:
    """Some statements, compiled to a program whose start has their `inputs`, and whose ends have their `outputs`."""

    def __init__(self, game: Rules, statements: Block, outputs: Sequence[Variable]) -> None:
        self.span, self.outputs = statements[0].span, tuple(outputs)
        lowering = Lowering(game, memoizes=True)
        self.program, lowering.state, lowering.merges_picks = lowering.program, (), True
        self.program.layouts[FINAL], self.program.totals = self.outputs, 0
        reads = [node.variable for statement in statements for node in statement.walk() if hasattr(node, "variable")]
        lowering.assigned = dict.fromkeys([game.seat, *reads, *outputs])
        lowering.enter(START)
        lowering.block(statements)
        lowering.emit(Arrive(FINAL))
        self.inputs = tuple(variable for variable in lowering.assigned if variable in self.program.needed[0])
        lowering.finish().layouts[START] = self.inputs
        self._meter, self._cost = Meter(_INTERPRETED_WORK), 0
        self._interpreter = Interpreter(self.program, self._meter)
        self._machine: Machine | None = None

    def graph(self, inputs: Sequence[Value]) -> SearchResult:
        """Explores every way through the fragment. Raises `Unshared` if that has been needed too often."""
        searched = self._search((START, *inputs))
        self._cost += _RUN_COST + searched.graph.edges
        if searched.stop or self._cost > _MOST_COST:
            raise Unshared(self)
        return searched

    def _search(self, start: tuple[Value, ...]) -> SearchResult:
        if self._machine is None:
            with suppress(OverBudget):
                return search.search(self._interpreter, _MOST_COST, start=start)
        from markovlang.engine.native.driver import Run, machine_for
        from markovlang.engine.native.numbers import NumberTable

        try:
            self._machine = self._machine or machine_for(self.program, NumberTable())
            run = Run.from_the_start(self.program, self._machine, start)
            return run.result(run.finish(None, ints([]), _MOST_COST, _is_too_large), renumber=True)
        except TooWide:
            raise Unshared(self) from None


def _is_too_large(growth: Growth) -> bool:
    return growth.edges > _MOST_COST


class FragmentDie:
    """A fragment without decisions, as a die. A face is its one output, or a list of them all."""

    def __init__(self, fragment: Fragment) -> None:
        self.fragment = fragment
        self._dice: dict[tuple[Value, ...], Table] = {}

    def __call__(self, *inputs: Value) -> Table:
        """Gives the die for these inputs."""
        if inputs not in self._dice:
            self._dice[inputs] = self._die(self.fragment.graph(inputs))
        return self._dice[inputs]

    def _die(self, searched: SearchResult) -> Table:
        """Pushes the probability of the start through the graph, taking each node after all that lead to it."""
        graph, faces = searched.graph, {}
        first, targets = graph.first_node_edge.tolist(), graph.target.tolist()
        chances, waiting = graph.labels.probability[graph.label].tolist(), defaultdict[int, int](int)
        for target in targets:
            waiting[target] += 1
        mass, ready = defaultdict[int, Fraction](Fraction, {0: Fraction(1)}), [0]
        for node in ready:
            if searched.site[node] == FINAL:
                outputs = searched.keys[node][1:]
                faces[outputs[0] if len(outputs) == 1 else tuple(map(int, outputs))] = mass[node]
            for edge in range(first[node], first[node + 1]):
                mass[targets[edge]] += mass[node] * chances[edge]
                waiting[targets[edge]] -= 1
                if not waiting[targets[edge]]:
                    ready.append(targets[edge])
        return Table(faces.items())
