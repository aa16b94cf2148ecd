"""Hashes and compares rows of words for the search's tables."""

from __future__ import annotations

from markovlang.engine.native.words import Words
from markovlang.model.graph import Ints
from markovlang.runtime.kernels import compiled_kernel, inner, shift_right

_MIX = 0x2545F4914F6CDD1D


@inner
def mixed(so_far: int, word: int) -> int:
    """Mixes one more word into a hash."""
    product = (so_far ^ word) * _MIX
    return product ^ shift_right(product, 29)


@inner
def hash_of(words: Words | Ints, start: int, stop: int) -> int:
    """Hashes `words[start:stop]` to 32 bits."""
    code = 0
    while start < stop:
        code, start = mixed(code, words[start]), start + 1
    return shift_right(code * _MIX, 32)


@inner
def same(a: Words | Ints, at_a: int, b: Words | Ints, at_b: int, count: int) -> bool:
    """Tells whether two runs of `count` words are equal."""
    place = 0
    while place < count and a[at_a + place] == b[at_b + place]:
        place += 1
    return place == count


@compiled_kernel
def rehash(old: Words, new: Words) -> None:
    """Moves the entries of a hash table into an empty, larger one, by linear probing."""
    mask = len(new) - 1
    for entry in old:
        if entry:
            slot = shift_right(entry, 32) & mask
            while new[slot]:
                slot = slot + 1 & mask
            new[slot] = entry
