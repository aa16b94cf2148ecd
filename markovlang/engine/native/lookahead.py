"""Expands states on the second core, ahead of the search, which then has only to number what they lead to.

The two threads share a ring buffer with one writer and one reader, and take no locks. The search never waits: where
the ring has nothing for a state, it runs the rules itself, and the helper skips ahead. So the work divides itself,
and the graph is the same whichever thread has expanded what.

A state's *ticket* is its number, or in a probe its place among the nodes asked for. An entry of the ring has a ticket,
the state's owner, and a count of the words that follow: the records of its edges.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from markovlang.engine.native import protocol
from markovlang.engine.native.machine import Machine
from markovlang.engine.native.protocol import DONE, OWNER, SUM_LOST, WRITTEN
from markovlang.engine.native.ways import Expander, expand_node, expander_of
from markovlang.engine.native.words import Words
from markovlang.model.graph import Ints
from markovlang.model.model import START
from markovlang.runtime.kernels import acquire, compiled_kernel, inner, release
from markovlang.runtime.threads import beside

# The entries of `Ring.marks`. Each line has a cache line to itself, as a line that both threads write is slow.
_PUT = 0
_TAKEN, _SEEN = 16, 17
_FREED, _TICKETS, _MISSED, _STOP = 32, 33, 34, 35
_HEAD, _RING_WORDS = 3, 1 << 17
_PATIENCE = 1 << 20
"""The helper gives up after so many looks for work, which take about a millisecond."""
_ROOM_WANTED = (protocol.SCRATCH_FULL, protocol.OUTPUT_FULL, protocol.CACHE_FULL)


class Ring(NamedTuple):
    """The ring buffer. Places in it count all the words that have gone through."""

    marks: Words
    words: Words


def empty_ring(words: int = 1) -> Ring:
    """Makes a ring with nothing in it."""
    return Ring(np.zeros(48, np.int64), np.empty(words, np.int64))


@inner
def take(ring: Ring, ticket: int, e: Expander, at: int) -> bool:
    """Does what `expand_node` does, if the ring has the result for this ticket. Returns whether it had."""
    marks, words, mask = ring.marks, ring.words, len(ring.words) - 1
    while True:
        start = marks[_TAKEN]
        if start == marks[_SEEN]:
            marks[_SEEN] = acquire(marks, _PUT)
        if start == marks[_SEEN]:
            release(marks, _MISSED, ticket)
            return False
        held, size = words[start & mask], words[start + 2 & mask]
        if held > ticket:
            return False
        marks[_TAKEN] = start + _HEAD + size
        if held == ticket and at + size <= len(e.output):
            e.context[OWNER], e.context[WRITTEN] = words[start + 1 & mask], size
            for place in range(size):
                e.output[at + place] = words[start + _HEAD + place & mask]
            return True


@inner
def offer(ring: Ring, tickets: int) -> None:
    """Tells the helper that the keys of so many tickets are stored, and that what has been taken may be overwritten."""
    release(ring.marks, _FREED, ring.marks[_TAKEN])
    release(ring.marks, _TICKETS, tickets)


@compiled_kernel
def _expand_ahead(ring: Ring, e: Expander, source: Words, store: Words, site: Ints, asked: Ints, lead: int) -> int:
    """Fills the ring until it is told to stop, has long had nothing to do, or gets a status from the rules."""
    marks, words, mask = ring.marks, ring.words, len(ring.words) - 1
    ticket = put = idle = 0
    while idle < _PATIENCE and not acquire(marks, _STOP):
        if ticket <= acquire(marks, _MISSED) + 1:
            ticket = acquire(marks, _MISSED) + lead
        if ticket >= acquire(marks, _TICKETS) or put - acquire(marks, _FREED) > mask >> 1:
            idle += 1
            continue
        node = asked[ticket] if len(asked) else ticket
        if len(asked) or site[node] < START:
            status, size = expand_node(e, source[node], store, 0), e.context[WRITTEN]
            if status or e.context[SUM_LOST]:
                return status or protocol.MISTAKE
            if _HEAD + size <= mask >> 1:
                words[put & mask], words[put + 1 & mask], words[put + 2 & mask] = ticket, e.context[OWNER], size
                for place in range(size):
                    words[put + _HEAD + place & mask] = e.output[place]
                put += _HEAD + size
                release(marks, _PUT, put)
        ticket, idle = ticket + 1, 0
    return DONE


class Helper:
    """The second thread's machine. It retires at the first mistake, which the search will meet and report itself."""

    def __init__(self, like: Machine, totals: int) -> None:
        self.machine, self._totals = Machine(like.rules.for_another_thread(), like.numbers), totals
        self._ring, self._is_retired = empty_ring(_RING_WORDS), False

    @contextmanager
    def running(self, source: Words, store: Words, site: Ints, asked: Ints, edges_each: int) -> Iterator[Ring]:
        """Lets the helper work while the `with` lasts, in which the arrays must stay where they are."""
        ring = self._ring
        ring.marks[:] = 0
        if self._is_retired:
            yield ring
            return
        # When the search has caught up, it is left about a thousand edges to do by itself.
        lead = min(max(1024 // (edges_each + 1), 3), 64)
        arguments = (ring, expander_of(self.machine, self._totals), source, store, site, asked, lead)
        with beside(lambda: _expand_ahead.compiled(*arguments)) as job:
            try:
                yield ring
            finally:
                ring.marks[_STOP] = 1
        if status := job.result():
            self._is_retired = status not in _ROOM_WANTED or not self.machine.make_room(status)
