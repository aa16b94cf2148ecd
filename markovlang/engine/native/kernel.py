"""The search as a numba kernel: it has the compiled rules expand each node, and numbers the nodes arrived at."""

from __future__ import annotations

from markovlang.engine.native.lookahead import Ring, offer, take
from markovlang.engine.native.numbering import fetch_slots, record_batch
from markovlang.engine.native.protocol import CHANCE, DONE, MISTAKE, OWNER, PAUSED, TABLES_FULL, WRITTEN
from markovlang.engine.native.tables import (
    BATCH,
    EXPANDED,
    LEVEL_END,
    LEVELS,
    NEXT_HIDDEN,
    NEXT_STATE,
    NODES,
    Tables,
    has_room,
)
from markovlang.engine.native.ways import Expander, expand_node
from markovlang.engine.native.words import Words
from markovlang.model.graph import Ints
from markovlang.model.model import START
from markovlang.runtime.kernels import compiled_kernel, inner

_BATCH_RECORDS = 192


@inner
def _next_node(t: Tables, hidden: int, state: int) -> tuple[int, int]:
    """Moves on to the next hidden node and the next state."""
    site, count = t.site, t.used[NODES]
    while hidden < count and site[hidden] < START:
        hidden += 1
    while state < count and site[state] >= START:
        state += 1
    return hidden, state


@compiled_kernel
def explore(
    t: Tables, e: Expander, ring: Ring, ends: Words, source: Words, store: Words, asked: Ints, work: int
) -> int:
    """Expands nodes of `source` until some `work` words of output have been dealt with, or something needs Python.

    In a search `asked` is empty and `source` is `t.packed` itself. A probe expands just the nodes asked for. A batch
    is dealt with whole or not at all, so after making room Python simply calls again.
    """
    used, context = t.used, e.context
    while work > 0:
        rank, hidden, state = used[EXPANDED], used[NEXT_HIDDEN], used[NEXT_STATE]
        count = records = written = 0
        status, is_new_step = DONE, False
        while count < BATCH and records < _BATCH_RECORDS and rank + count + 1 < len(t.order):
            if len(asked):
                if rank + count == len(asked):
                    break
                node, ticket, is_hidden = asked[rank + count], rank + count, False
            else:
                hidden, state = _next_node(t, hidden, state)
                ticket, is_hidden = state, hidden < used[NODES]
                node = hidden if is_hidden else state
                # The hidden nodes of a step, which have no numbers yet, come before the next state.
                if node == used[NODES] or (is_new_step and node != hidden):
                    break
                if used[LEVELS] and node != hidden and node >= used[LEVEL_END]:
                    if count or used[LEVELS] == 1:
                        break
                    used[LEVELS], used[LEVEL_END] = used[LEVELS] - 1, used[NODES]
            t.order[rank + count] = node
            if not take(ring, ticket, is_hidden, source[node], store, e, written):
                status = expand_node(e, source[node], store, written)
            if status == MISTAKE and len(asked):
                status, context[WRITTEN] = DONE, 0
            if status:
                break
            more, any_hidden = fetch_slots(t, e.output, written, written + context[WRITTEN])
            records, written, is_new_step = records + more, written + context[WRITTEN], is_new_step | any_hidden
            t.owner[rank + count], ends[count] = context[OWNER], written
            count += 1
            if not len(asked):
                hidden, state = hidden + (node == hidden), state + (node == state)
        if not has_room(t, records, written, rank + BATCH + 1, e.spare - CHANCE):
            return TABLES_FULL
        if not count:
            return status
        record_batch(t, e.output, ends, count, e.spare)
        used[NEXT_HIDDEN], used[NEXT_STATE] = hidden, state
        offer(ring, len(asked) or used[NODES])
        work -= written + 8 * count
    return PAUSED
