"""The arrays that the search fills."""

from __future__ import annotations

from typing import NamedTuple

from markovlang.engine.native.words import Words
from markovlang.model.graph import Ints
from markovlang.runtime.kernels import inner

# The entries of `Tables.used`. The first six count what the arrays hold, and `Tables.wanted` has the same six.
NODES, STORE, OPTIONS, EDGES, LABELS, EXPANDED, STATES, NEXT_STATE, NEXT_HIDDEN = range(9)
# If the depth is limited: one more than the levels of states still to be expanded, and the first node of the next one.
LEVELS, LEVEL_END = 9, 10
BATCH = 32
"""Up to this many nodes are expanded before any of their edges is looked up, so that the waits for memory overlap."""


class Tables(NamedTuple):
    """The arrays that a search fills: the keys, the graph and the labels, with hash tables of keys and labels.

    A slot of a hash table holds 32 bits of the hash, and below them one more than the number of the entry.
    """

    used: Words
    wanted: Words
    packed: Words
    store: Words
    slots: Words
    site: Ints
    order: Ints
    owner: Ints
    first_option: Ints
    first_edge: Ints
    target: Ints
    label: Ints
    label_rows: Words
    label_slots: Words


@inner
def has_room(t: Tables, records: int, words: int, rows: int, width: int) -> bool:
    """Tells whether the tables can take a batch of so many records and words. Notes the sizes needed in `t.wanted`."""
    used, wanted = t.used, t.wanted
    wanted[NODES], wanted[STORE] = used[NODES] + records, used[STORE] + words
    wanted[OPTIONS], wanted[EDGES] = used[OPTIONS] + records, used[EDGES] + records
    wanted[LABELS], wanted[EXPANDED] = used[LABELS] + records, rows
    return bool(
        wanted[NODES] < len(t.packed)
        and wanted[EXPANDED] < len(t.order)
        and wanted[STORE] < len(t.store)
        and wanted[OPTIONS] < len(t.first_edge)
        and wanted[EDGES] < len(t.target)
        and wanted[LABELS] * width < len(t.label_rows)
    )
