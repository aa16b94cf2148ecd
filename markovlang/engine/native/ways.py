"""Runs the compiled rules at one node, and condenses the ways that they list into the records of its edges.

A way comes as `protocol` describes it. In an edge's record the key is packed, and starts at the spare word. The upper
half of the word `SIZE` then holds the key's hash, and that of `OPTION` its site.
"""

from __future__ import annotations

from typing import NamedTuple

from markovlang.engine.native.hashing import hash_of, mixed, same
from markovlang.engine.native.machine import Machine
from markovlang.engine.native.packing import pack, unpack
from markovlang.engine.native.protocol import CHANCE, CONDENSED, DONE, GAINS, OPTION, OUTPUT, SIZE, WRITTEN
from markovlang.engine.native.words import Words
from markovlang.runtime.kernels import bit_length, call, inner, shift_right

LOW = 0xFFFFFFFF


class Expander(NamedTuple):
    """One thread's compiled rules and buffers, as kernels see them."""

    expand: int
    add_chances: int
    spare: int
    """The place of the spare word in a record."""
    context: Words
    input: Words
    output: Words
    twins: Words


def expander_of(machine: Machine, totals: int) -> Expander:
    """Gives the kernels' view of a machine. It is good until the machine gets new buffers."""
    code = machine.rules.expand, machine.rules.add_chances
    return Expander(*code, GAINS + totals, machine.context, machine.input, machine.output, machine.twins)


@inner
def expand_node(e: Expander, packed: int, store: Words, at: int) -> int:
    """Writes the records of a node's edges to the output from `at` on, and returns the status of the rules.

    The context then has the node's owner, and the number of words written.
    """
    e.context[OUTPUT] = e.output.ctypes.data + 8 * at
    unpack(packed, store, e.input)
    status = call(e.expand, e.context.ctypes.data, 0)
    if status == DONE:
        e.context[WRITTEN] = _condense(e, at, at + e.context[WRITTEN]) - at
    return status


@inner
def _condense(e: Expander, at: int, stop: int) -> int:
    """Packs each way's key, and adds up the ways of one option that arrive alike. Returns where the records end.

    `twins` is a hash table of the option's records so far. It holds their places, counted through all the words that
    this thread has ever written. So an entry that is too small belongs to an earlier option, and counts as empty.
    """
    output, twins, spare = e.output, e.twins, e.spare
    mask, base = (1 << bit_length(stop - at >> 1)) - 1, e.context[CONDENSED] + 1 - at
    end, option, first = at, -1, 0
    while at < stop:
        size, site = output[at + SIZE], output[at + spare + 1]
        if output[at + OPTION] != option:
            option, first = output[at + OPTION], base + end
        length = spare + pack(output, at + spare, at + size)
        code = hash_of(output, at + spare, at + length)
        output[end + CHANCE], gains = output[at + CHANCE], 0
        for place in range(GAINS, length):
            word = output[end + place] = output[at + place]
            gains = gains * 1021 + word
        slot = mixed(code, gains)
        head, slot = code << 32 | length, shift_right(slot, 8) & mask
        while twins[slot] >= first:
            twin = twins[slot] - base
            if output[twin + SIZE] == head and same(output, twin + GAINS, output, end + GAINS, length - GAINS):
                output[twin + CHANCE] = call(e.add_chances, output[twin + CHANCE], output[end + CHANCE])
                break
            slot = slot + 1 & mask
        if twins[slot] < first:
            output[end + SIZE], output[end + OPTION], twins[slot] = head, site << 32 | option, base + end
            end += length
        at += size
    e.context[CONDENSED] = base + end
    return end
