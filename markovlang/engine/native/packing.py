"""Packs the fields of a key into few words, and back, inside the search."""

from __future__ import annotations

from markovlang.engine.native.words import HEAD_BITS, INLINE_BITS, SIGNED, WORDS_SHIFT, Words
from markovlang.runtime.kernels import bit_length, inner, shift_right


@inner
def pack(words: Words, spare: int, stop: int) -> int:
    """Packs the fields after `spare` in place, as `words.py` describes. Returns how many words they then take."""
    bits = head = 0
    for place in range(spare + 1, stop):
        bits |= words[place]
    if bits < 0:
        bits, head = 0, SIGNED
        for place in range(spare + 1, stop):
            field = words[place]
            field = words[place] = field << 1 ^ field >> 63
            bits |= field
    width, count = bit_length(bits | 1), stop - spare - 1
    head |= width - 1
    word = length = 0
    if count * width <= INLINE_BITS:
        for place in range(stop - 1, spare, -1):
            word = word << width | words[place]
        words[spare] = word << HEAD_BITS | head
        return 1
    first, in_a_word = spare + 1, 64 // width
    while first < stop:
        last, word = min(first + in_a_word, stop), 0
        for place in range(last - 1, first - 1, -1):
            word = word << (width & 63) | words[place]
        first, length = last, length + 1
        words[spare + length] = word
    words[spare] = length << WORDS_SHIFT | count << HEAD_BITS | head
    return length + 1


@inner
def unpack(packed: int, store: Words, fields: Words) -> None:
    """Writes the fields of a packed key into `fields`. Zeros may follow those of a short key."""
    head = packed if packed >= 0 else store[~packed]
    width = (head & SIGNED - 1) + 1
    count = INLINE_BITS // width if packed >= 0 else (head & (1 << WORDS_SHIFT) - 1) >> HEAD_BITS
    word, left, at = packed >> HEAD_BITS, INLINE_BITS if packed >= 0 else 0, ~packed
    for place in range(count):
        if left < width:
            at += 1
            word, left = store[at], 64
        field = word & shift_right(-1, 64 - width)
        word, left = shift_right(word, width & 63), left - width
        fields[place] = shift_right(field, 1) ^ -(field & 1) if head & SIGNED else field
