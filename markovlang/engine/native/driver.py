"""Runs the search kernel: gives it room as it needs it, and turns what it found into a graph."""

from __future__ import annotations

import time
from contextlib import AbstractContextManager, nullcontext, suppress
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from markovlang.engine.closures import OverBudget
from markovlang.engine.native import kernel, protocol
from markovlang.engine.native.compiled import CompiledRules
from markovlang.engine.native.compiler import compiled_rules
from markovlang.engine.native.hashing import rehash
from markovlang.engine.native.lookahead import Helper, Ring, empty_ring
from markovlang.engine.native.machine import Machine, ctrl_c_held, require_memory
from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.native.tables import (
    BATCH,
    EDGES,
    EXPANDED,
    LABELS,
    LEVELS,
    NODES,
    OPTIONS,
    STATES,
    STORE,
    Tables,
)
from markovlang.engine.native.ways import expander_of
from markovlang.engine.native.words import PackedKeys, Words, fields_of, packed_key
from markovlang.engine.program import Program
from markovlang.engine.search import Growth, Outgrown, SearchResult, Stop, TooWide
from markovlang.model.graph import Graph, Ints, Labels, ints, objects
from markovlang.model.model import START, Key, Keys
from markovlang.runtime import progress

SHARED_FROM = 100_000
"""The second core helps once there are so many edges."""
_FIRST_SIZE = 1 << 12
_WORK = 4_000_000
"""Words of output between two looks at the limits and at Ctrl-C."""
_LARGEST_TABLE = 2**31 - 2
_SPARE, _SMALL_TABLE = 4, 1 << 22
_programs: WeakKeyDictionary[Program, tuple[NumberTable, CompiledRules]] = WeakKeyDictionary()
_COUNTED_BY = {
    NODES: ("packed", "site"),
    EXPANDED: ("order", "owner", "first_option"),
    STORE: ("store",),
    OPTIONS: ("first_edge",),
    EDGES: ("target", "label"),
    LABELS: ("label_rows",),
}


def search(program: Program, max_states: int, is_outgrown: Outgrown | None = None) -> SearchResult:
    """Explores every reachable node in machine code. Raises `TooWide` if a value of the state does not fit a word.

    If a whole number overflows, it starts again with the slower, roomy numbers of `numbers.py`.
    """
    with suppress(TooWide):
        return _search(program, NumberTable(), max_states, is_outgrown)
    return _search(program, NumberTable(roomy=True), max_states, is_outgrown)


def _search(program: Program, numbers: NumberTable, max_states: int, is_outgrown: Outgrown | None) -> SearchResult:
    run = Run.from_the_start(program, machine_for(program, numbers), may_share=True)
    stop = run.finish(None, ints([]), max_states, is_outgrown)
    return run.result(stop, renumber=True)


def probe(program: Program, keys: Keys, nodes: Ints) -> SearchResult:
    """Runs a program at some nodes of a natively built game. The result is as that of `search.probe`."""
    assert isinstance(keys, PackedKeys)
    run = Run(program, machine_for(program, keys.numbers), may_share=True)
    if stop := len(nodes) and run.finish(keys, nodes, _LARGEST_TABLE):
        raise OverBudget if stop == "loops" else MemoryError
    return run.result(None, renumber=False)


def machine_for(program: Program, numbers: NumberTable) -> Machine:
    """Makes a machine for a program. It reuses the code of the last one: a simulation runs a probe again and again."""
    if _programs.get(program, (None, None))[0] is not numbers:
        _programs[program] = numbers, compiled_rules(program, numbers, is_optimised=False)
    return Machine(_programs[program][1], numbers)


class Run:
    """One search or probe: the compiled rules, and the tables and buffers that grow as the kernel fills them."""

    def __init__(self, program: Program, machine: Machine, may_share: bool = False) -> None:
        """A run that `may_share` uses the second core once it has grown large."""
        self.program, self.machine, self.numbers, self._may_share = program, machine, machine.numbers, may_share
        self.width = program.totals + 1
        self.labels = Labels(objects([]), (objects([]),) * program.totals)
        long = ("used", "wanted", "packed", "store", "slots", "label_rows", "label_slots")
        arrays: Any = {name: np.zeros(_FIRST_SIZE, np.int64 if name in long else np.int32) for name in Tables._fields}
        self.t = Tables(**arrays | {name: np.zeros(2 * _FIRST_SIZE, np.int64) for name in ("slots", "label_slots")})
        self._ends = np.empty(BATCH, np.int64)
        self._helper: Helper | None = None
        self._longest = 0

    @staticmethod
    def from_the_start(program: Program, machine: Machine, start: Key = (START,), may_share: bool = False) -> Run:
        """Makes a run whose tables hold only the start node."""
        run, fields = Run(program, machine, may_share), fields_of(start, program.layouts, machine.numbers)
        words = packed_key(fields)
        run.t = run.t._replace(store=np.append(np.array(words, np.int64), run.t.store))
        run.t.packed[0], run.t.site[0] = words[0] if len(words) == 1 else ~0, START
        run.t.used[[NODES, STORE]] = 1, len(words)
        run.t.used[LEVELS] = 0 if program.depth is None else program.depth + 1
        run._hold(len(fields) + 64)
        return run

    def _hold(self, fields: int) -> None:
        """Makes the inputs long enough for a key of so many fields, and for any that either machine has written."""
        machines = [self.machine, *([self._helper.machine] if self._helper else [])]
        self._longest = max(fields, *(len(machine.output) for machine in machines))
        for machine in machines:
            if self._longest > len(machine.input):
                machine.new_buffers(self._longest)

    def finish(
        self, source: PackedKeys | None, asked: Ints, max_states: int, is_outgrown: Outgrown | None = None
    ) -> Stop | None:
        """Calls the kernel until it has expanded the nodes `asked`, or all if none is. Returns why it stopped early.

        The nodes are those of `source`, or the run's own if that is None. Raises `TooWide` on an overflow.
        """
        if source:
            self._hold(source.longest)
        # The first call may compile for seconds, and that should not hold Ctrl-C back.
        self._explore(source, asked, 0)
        while True:
            rules, began = self.machine.rules, time.perf_counter()
            with ctrl_c_held():
                status = self._explore(source, asked, _WORK if rules.is_optimised else _WORK // 16)
            rules.has_run(time.perf_counter() - began)
            self.machine.raise_exception(status)
            if status in (protocol.MISTAKE, protocol.TOO_LONG):
                return "mistake" if status == protocol.MISTAKE else "loops"
            if self.machine.context[protocol.SUM_LOST]:
                return "memory"
            if self.t.used[STATES] > max_states:
                return "states"
            if status == protocol.DONE:
                return None
            if is_outgrown and is_outgrown(Growth(*self.t.used[[STATES, NODES, EXPANDED, EDGES]].tolist())):
                return "outgrown"
            if stop := self._make_room(status):
                return stop
            if not source:
                states, waiting = self.t.used[STATES], self.t.used[NODES] - self.t.used[EXPANDED]
                progress.report(f"Building the state graph: {states:,} states, and {waiting:,} positions to look at")

    def _explore(self, source: PackedKeys | None, asked: Ints, work: int) -> int:
        t, keys = self.t, source or self.t
        helping: AbstractContextManager[Ring] = nullcontext(empty_ring())
        if work and self._may_share and t.used[EDGES] > SHARED_FROM and self.machine.rules.is_optimised:
            self._helper = self._helper or Helper(self.machine, self.program.totals)
            self._hold(0)
            helping = self._helper.running(t, keys.packed, keys.store, asked)
        expander = expander_of(self.machine, self.program.totals)
        with helping as ring:
            status: int = kernel.explore.compiled(t, expander, ring, self._ends, keys.packed, keys.store, asked, work)
        return status

    def _make_room(self, status: int) -> Stop | None:
        try:
            if status == protocol.TABLES_FULL:
                self._grow_tables()
            elif status != protocol.PAUSED and not self.machine.make_room(status):
                return "loops"
        except MemoryError:
            return "memory"
        return None

    def _grow_tables(self) -> None:
        wanted = self.t.wanted.tolist()
        wanted[LABELS] *= self.width
        for counter, names in _COUNTED_BY.items():
            count = wanted[counter]
            if count >= _LARGEST_TABLE:
                raise MemoryError
            if count >= len(getattr(self.t, names[0])):
                size = min(count + count // (1 if count < 1 << 18 else 8), _LARGEST_TABLE)
                require_memory(8 * len(names) * (size - count))
                for name in names:
                    self.t = self.t._replace(**{name: _lengthened(getattr(self.t, name), size)})
        self.t = self.t._replace(slots=_slots_for(self.t.slots, len(self.t.packed)))
        self.t = self.t._replace(label_slots=_slots_for(self.t.label_slots, len(self.t.label_rows) // self.width))

    def result(self, stop: Stop | None, renumber: bool) -> SearchResult:
        """Ends the run, frees its buffers and gives its graph. `renumber` puts nodes in the order of expanding."""
        self._hold(0)
        t = self._filled()
        del self.t, self.machine, self._helper
        if renumber and stop not in ("states", "memory", "outgrown"):
            _renumber(t, t.order[: t.used[EXPANDED] + bool(stop)])
        return self._as_result(t, stop)

    def so_far(self) -> SearchResult:
        """Gives the graph so far, with its rows in the order of expanding. It is good until the run goes on."""
        self._hold(0)
        return self._as_result(self._filled(), None)

    def _filled(self) -> Tables:
        used = self.t.used.tolist()
        done = used[EXPANDED]
        sizes = {name: used[counter] for counter, names in _COUNTED_BY.items() for name in names}
        sizes |= {"order": done + 1, "first_option": done + 1, "first_edge": used[OPTIONS] + 1}
        sizes["label_rows"] *= self.width
        filled = {name: getattr(self.t, name)[:size] for name, size in sizes.items()}
        return self.t._replace(**filled, slots=np.zeros(0, np.int64))

    def _as_result(self, t: Tables, stop: Stop | None) -> SearchResult:
        rows = t.label_rows.reshape(-1, self.width)[len(self.labels) :]
        if len(rows):
            chances, *gains = (self._numbers(column) for column in rows.T)
            old = self.labels
            columns = tuple(np.append(*parts) for parts in zip(old.columns, gains, strict=True))
            self.labels = Labels(np.append(old.probability, objects(map(_as_fraction, chances))), columns)
        graph = Graph(t.first_option, t.first_edge, t.target, t.label, self.labels)
        keys = PackedKeys(t.packed, t.store, self.program.layouts, self.numbers, self._longest)
        return SearchResult(graph, keys, t.site, t.owner, stop)

    def _numbers(self, words: Words) -> Any:
        distinct, place = np.unique(words, return_inverse=True)
        return objects(map(self.numbers.number, distinct.tolist()))[place]


def _as_fraction(number: int | Fraction) -> Fraction:
    return number if type(number) is Fraction else Fraction(number)


def _lengthened(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The first `size` entries of an array with room to spare, which takes no memory until it is written.

    Fresh arrays get huge pages from numpy and resized ones do not, and page faults are much of a search's time.
    """
    whole = array if array.base is None else array.base
    if size > len(whole):
        require_memory(array.nbytes)
        try:
            whole = np.empty(size * (_SPARE**2 if size < _SMALL_TABLE else _SPARE), array.dtype)
        except MemoryError:
            whole = np.empty(size, array.dtype)
        whole[: len(array)] = array
    return whole[:size]


def _slots_for(slots: Words, entries: int) -> Words:
    """A hash table that stays under two thirds full."""
    if 2 * len(slots) >= 3 * entries:
        return slots
    size = 1 << (3 * entries // 2).bit_length()
    require_memory(8 * size)
    larger = np.zeros(size, np.int64)
    rehash(slots, larger)
    return larger


def _renumber(t: Tables, order: Ints) -> None:
    """Nodes were numbered as they were found, and their rows written as they were expanded. Make the two agree."""
    if np.array_equal(order, np.arange(len(order))):
        return
    rest = np.ones(len(t.packed), np.bool_)
    rest[order] = False
    order = np.concatenate([order, ints(np.flatnonzero(rest))])
    t.packed[:], t.site[:] = t.packed[order], t.site[order]
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order), dtype=np.int32)
    for start in range(0, len(t.target), 1 << 20):
        piece = t.target[start : start + (1 << 20)]
        piece[:] = rank[piece]
