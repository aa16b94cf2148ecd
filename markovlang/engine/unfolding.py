"""A game whose nodes are expanded only as play comes to them, so that one too large to build can still be played."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np

from markovlang.engine import search
from markovlang.engine.built import BuiltGame, Engine
from markovlang.engine.closures import Meter, OverBudget
from markovlang.engine.interpreter import Interpreter
from markovlang.engine.program import Program
from markovlang.engine.search import SearchResult
from markovlang.language.rules import Rules
from markovlang.model.graph import Ints, ints
from markovlang.model.model import START


class _Expander(Protocol):
    def expanded(self, asked: Ints) -> SearchResult:
        """Gives a graph with a row for each of the nodes asked for, which begin with those asked for before."""


class _NativeExpander:
    def __init__(self, program: Program) -> None:
        from markovlang.engine.native.driver import Run, machine_for
        from markovlang.engine.native.numbers import NumberTable

        self.run = Run.from_the_start(program, machine_for(program, NumberTable()))

    def expanded(self, asked: Ints) -> SearchResult:
        if stop := self.run.finish(None, asked, 2**31):
            raise OverBudget if stop == "loops" else MemoryError
        return self.run.so_far()


class _InterpretedExpander:
    def __init__(self, program: Program) -> None:
        self.interpreter, self.recorder = Interpreter(program, Meter(0)), search.Recorder(program.totals)
        self.recorder.keys.number((START,))

    def expanded(self, asked: Ints) -> SearchResult:
        recorder, keys = self.recorder, self.recorder.keys
        recorder.add_each(self.interpreter, keys, asked[len(recorder.owner) :])
        return SearchResult(
            recorder.graph(), keys, ints([keys[node][0] for node in range(len(keys))]), ints(recorder.owner)
        )


class Unfolding:
    """A game that is explored on the fly. `row` has each node's row in the graph, or -1 until it is expanded.

    In `built`, the graph and the owners go by `row`, and all else by node. Where the rules fail, a row is empty.

    On the native engine, expanding raises `TooWide` if a number does not fit.
    """

    def __init__(self, rules: Rules, program: Program, engine: Engine) -> None:
        self._rules, self._program, self._engine = rules, program, engine
        self._expander: _Expander = _NativeExpander(program) if engine == "native" else _InterpretedExpander(program)
        self._asked, self._rows, self.row = ints([]), 0, ints([-1])
        self.built: BuiltGame

    def expand(self, nodes: Ints) -> None:
        """Expands nodes that have no row yet, and renews `built` and `row`."""
        self.row[nodes] = self._rows + np.arange(len(nodes))
        self._asked, self._rows = extended(self._asked, self._rows, nodes), self._rows + len(nodes)
        searched = self._expander.expanded(self._asked[: self._rows])
        if len(searched.site) > len(self.row):
            self.row = np.append(self.row, np.full(len(searched.site), -1, np.int32))
        self.built = BuiltGame(searched.model(self._rules, self._program), self._program, self._engine, self._engine)


def extended(array: Any, start: int, more: Any) -> Any:
    """Writes `more` into an array from `start` on. Returns the array, or a longer copy if it was too short."""
    if start + len(more) > len(array):
        array = np.append(array, np.empty(start + len(more), array.dtype))
    array[start : start + len(more)] = more
    return array
