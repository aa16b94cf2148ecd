"""Expands states on the second core, ahead of the search, which then has only to number what they lead to.

The two threads share a ring buffer with one writer and one reader, and take no locks. The search never waits: where
the ring has nothing for a state, it runs the rules itself, and the helper skips ahead. So the work divides itself,
and the graph is the same whichever thread has expanded what.

A state's *ticket* is its number, or in a probe its place among the nodes asked for. The hidden nodes of its step have
no numbers yet, so they follow it under the same ticket, and are known by their keys. They come in the order of the
search, among others that the search has met before and skips.

An entry of the ring has a ticket, the node's owner, the lengths of its key and of the records of its edges, and then
that key and those records. A state's key is left out.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from markovlang.engine.native import protocol
from markovlang.engine.native.machine import Machine
from markovlang.engine.native.protocol import DONE, OPTION, OWNER, SIZE, SUM_LOST, WRITTEN
from markovlang.engine.native.tables import EDGES, EXPANDED, NEXT_STATE, NODES, Tables
from markovlang.engine.native.ways import LOW, Expander, expand_node, expander_of
from markovlang.engine.native.words import Words
from markovlang.model.graph import Ints
from markovlang.model.model import START
from markovlang.runtime.kernels import acquire, compiled_kernel, inner, release
from markovlang.runtime.threads import beside

# The entries of `Ring.marks`. Each line has a cache line to itself, as a line that both threads write is slow.
_PUT = 0
_TAKEN, _SEEN = 16, 17
_FREED, _TICKETS, _MISSED, _STOP = 32, 33, 34, 35
_OWNER, _KEY_WORDS, _RECORD_WORDS, _HEAD = range(1, 5)
_RING_WORDS, _LONGEST_LEAD = 1 << 17, 128
_MOST_HIDDEN = 100
"""For each state. The helper does not notice when two ways meet, so their number could grow exponentially."""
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
def _has_key(ring: Ring, start: int, packed: int, store: Words) -> bool:
    words, mask = ring.words, len(ring.words) - 1
    length = words[start + _KEY_WORDS & mask]
    if packed >= 0:
        return bool(length == 1 and words[start + _HEAD & mask] == packed)
    place = 0
    # A stored key begins with its own length, so no word beyond its end is read.
    while place < length and words[start + _HEAD + place & mask] == store[~packed + place]:
        place += 1
    return bool(place == length > 1)


@inner
def take(ring: Ring, ticket: int, is_hidden: bool, packed: int, store: Words, e: Expander, at: int) -> bool:
    """Does what `expand_node` does, if the ring has the result. Returns whether it had.

    For a hidden node, the ticket is that of the next state.
    """
    marks, words, mask = ring.marks, ring.words, len(ring.words) - 1
    while True:
        start = marks[_TAKEN]
        if start == marks[_SEEN]:
            marks[_SEEN] = acquire(marks, _PUT)
        if start == marks[_SEEN]:
            release(marks, _MISSED, ticket)
            return False
        held, size = words[start & mask], words[start + _RECORD_WORDS & mask]
        if held > ticket - is_hidden:
            return False
        records = start + _HEAD + words[start + _KEY_WORDS & mask]
        marks[_TAKEN] = records + size
        is_wanted = _has_key(ring, start, packed, store) if is_hidden else held == ticket and records == start + _HEAD
        if is_wanted and at + size <= len(e.output):
            e.context[OWNER], e.context[WRITTEN] = words[start + _OWNER & mask], size
            for place in range(size):
                e.output[at + place] = words[records + place & mask]
            return True


@inner
def offer(ring: Ring, tickets: int) -> None:
    """Tells the helper that the keys of so many tickets are stored, and that what has been taken may be overwritten."""
    release(ring.marks, _FREED, ring.marks[_TAKEN])
    release(ring.marks, _TICKETS, tickets)


@inner
def _put(ring: Ring, ticket: int, e: Expander, key: int, length: int, at: int) -> bool:
    """Adds an entry for the node just expanded, whose key and records are in the output. Returns whether it fitted."""
    words, mask, start, size = ring.words, len(ring.words) - 1, ring.marks[_PUT], e.context[WRITTEN]
    end = start + _HEAD + length + size
    if end - acquire(ring.marks, _FREED) > len(words):
        return False
    words[start & mask], words[start + _OWNER & mask] = ticket, e.context[OWNER]
    words[start + _KEY_WORDS & mask], words[start + _RECORD_WORDS & mask] = length, size
    for place in range(length):
        words[start + _HEAD + place & mask] = e.output[key + place]
    for place in range(size):
        words[end - size + place & mask] = e.output[at + place]
    release(ring.marks, _PUT, end)
    return True


@inner
def _expand_step(ring: Ring, ticket: int, e: Expander, packed: int, store: Words, most_hidden: int) -> int:
    """Puts a state in the ring, and then the hidden nodes of its step, breadth first. Returns a status."""
    output, key, length, record, written = e.output, 0, 0, 0, 0
    for _ in range(most_hidden + 1):
        status = expand_node(e, packed, output if length else store, written)
        if status or e.context[SUM_LOST]:
            return status or protocol.MISTAKE
        if not _put(ring, ticket, e, key, length, written):
            break
        written += e.context[WRITTEN]
        while record < written and output[record + OPTION] >> 32 < START:
            record += output[record + SIZE] & LOW
        if record == written:
            break
        key, length = record + e.spare, (output[record + SIZE] & LOW) - e.spare
        packed, record = output[key] if length == 1 else ~key, key + length
    return DONE


@compiled_kernel
def _expand_ahead(ring: Ring, e: Expander, source: Words, store: Words, site: Ints, asked: Ints, lead: int) -> int:
    """Fills the ring until it is told to stop, has long had nothing to do, or gets a status from the rules."""
    marks, ticket, idle, status = ring.marks, 0, 0, DONE
    while idle < _PATIENCE and not status and not acquire(marks, _STOP):
        if ticket <= acquire(marks, _MISSED) + 1:
            ticket = acquire(marks, _MISSED) + lead
        if ticket >= acquire(marks, _TICKETS) or marks[_PUT] - acquire(marks, _FREED) > len(ring.words) >> 1:
            idle += 1
            continue
        node = asked[ticket] if len(asked) else ticket
        if len(asked) or site[node] < START:
            status = _expand_step(ring, ticket, e, source[node], store, 0 if len(asked) else _MOST_HIDDEN)
        ticket, idle = ticket + 1, 0
    return status


class Helper:
    """The second thread's machine. It retires at the first mistake, which the search will meet and report itself."""

    def __init__(self, like: Machine, totals: int) -> None:
        self.machine, self._totals = Machine(like.rules.for_another_thread(), like.numbers), totals
        self._ring, self._is_retired = empty_ring(_RING_WORDS), False

    @contextmanager
    def running(self, t: Tables, source: Words, store: Words, asked: Ints) -> Iterator[Ring]:
        """Lets the helper work while the `with` lasts, in which the arrays must stay where they are."""
        ring, used = self._ring, t.used.tolist()
        ring.marks[:] = 0
        if self._is_retired:
            yield ring
            return
        ring.marks[[_MISSED, _TICKETS]] = (
            (used[EXPANDED], len(asked)) if len(asked) else (used[NEXT_STATE], used[NODES])
        )
        # When the search has caught up, it is left about a thousand edges to do by itself.
        lead = min(max(1024 * used[EXPANDED] // (used[EDGES] + 1), 8), _LONGEST_LEAD)
        arguments = (ring, expander_of(self.machine, self._totals), source, store, t.site, asked, lead)
        with beside(lambda: _expand_ahead.compiled(*arguments)) as job:
            try:
                yield ring
            finally:
                ring.marks[_STOP] = 1
        if status := job.result():
            self._is_retired = status not in _ROOM_WANTED or not self.machine.make_room(status)
