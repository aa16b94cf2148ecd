"""Appends the records of expanded nodes to the graph, numbering the nodes arrived at and the labels."""

from __future__ import annotations

from markovlang.engine.native.hashing import hash_of, same
from markovlang.engine.native.protocol import CHANCE, OPTION, SIZE
from markovlang.engine.native.tables import EDGES, EXPANDED, LABELS, NODES, OPTIONS, STATES, STORE, Tables
from markovlang.engine.native.ways import LOW
from markovlang.engine.native.words import Words
from markovlang.model.model import START
from markovlang.runtime.kernels import inner, prefetch, shift_right


@inner
def fetch_slots(t: Tables, output: Words, at: int, stop: int) -> tuple[int, bool]:
    """Starts fetching the slots of some records' keys. Returns how many they are, and whether a node is hidden."""
    records, any_hidden = 0, False
    while at < stop:
        prefetch(t.slots, shift_right(output[at + SIZE], 32) & len(t.slots) - 1)
        records, any_hidden = records + 1, any_hidden | (output[at + OPTION] >> 32 >= START)
        at += output[at + SIZE] & LOW
    return records, any_hidden


@inner
def _fetch_keys(t: Tables, output: Words, stop: int, is_stored: bool) -> None:
    """Starts fetching the keys that the records will be compared with: from `packed`, or else from `store`."""
    at = 0
    while at < stop:
        node = (t.slots[shift_right(output[at + SIZE], 32) & len(t.slots) - 1] & LOW) - 1
        if is_stored:
            prefetch(t.store, max(~t.packed[max(node, 0)], 0))
        else:
            prefetch(t.packed, node)
        at += output[at + SIZE] & LOW


@inner
def _node_number(t: Tables, words: Words, key: int, length: int, code: int, site: int) -> int:
    used, packed, store, slots = t.used, t.packed, t.store, t.slots
    slot = code & len(slots) - 1
    while slots[slot]:
        if shift_right(slots[slot], 32) == code:
            node = int(slots[slot] & LOW) - 1
            known = packed[node]
            if known == words[key] if length == 1 else known < 0 and same(store, ~known, words, key, length):
                return node
        slot = slot + 1 & len(slots) - 1
    node = int(used[NODES])
    used[NODES], slots[slot], t.site[node] = node + 1, code << 32 | node + 1, site
    used[STATES] += site < START
    packed[node] = words[key] if length == 1 else ~used[STORE]
    for place in range(length if length > 1 else 0):
        store[used[STORE]] = words[key + place]
        used[STORE] += 1
    return node


@inner
def _label_number(t: Tables, words: Words, start: int, width: int) -> int:
    slots, rows, code = t.label_slots, t.label_rows, hash_of(words, start, start + width)
    slot = code & len(slots) - 1
    while slots[slot]:
        label = int(slots[slot] & LOW) - 1
        if same(rows, label * width, words, start, width):
            return label
        slot = slot + 1 & len(slots) - 1
    label = int(t.used[LABELS])
    t.used[LABELS], slots[slot] = label + 1, code << 32 | label + 1
    for place in range(width):
        rows[label * width + place] = words[start + place]
    return label


@inner
def record_batch(t: Tables, output: Words, ends: Words, count: int, spare: int) -> None:
    """Appends the rows of `count` expanded nodes to the graph. `ends` says where the records of each end."""
    for stage in range(1 + (t.used[STORE] > 1 << 16) if t.used[NODES] > 1 << 16 else 0):
        _fetch_keys(t, output, ends[count - 1], stage == 1)
    options, edges, at, label, width = t.used[OPTIONS], t.used[EDGES], 0, -1, spare - CHANCE
    for member in range(count):
        option = -1
        while at < ends[member]:
            size, code = output[at + SIZE] & LOW, shift_right(output[at + SIZE], 32)
            options, option = options + (output[at + OPTION] & LOW != option), output[at + OPTION] & LOW
            t.target[edges] = _node_number(t, output, at + spare, size - spare, code, output[at + OPTION] >> 32)
            # The faces of a die are often alike in their chances and gains.
            if label < 0 or not same(t.label_rows, label * width, output, at + CHANCE, width):
                label = _label_number(t, output, at + CHANCE, width)
            t.label[edges], t.first_edge[options] = label, edges + 1
            edges, at = edges + 1, at + size
        t.first_option[t.used[EXPANDED] + member + 1] = options
    t.used[OPTIONS], t.used[EDGES] = options, edges
    t.used[EXPANDED] += count
