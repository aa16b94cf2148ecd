"""Keys of states as rows of a few words, and the sets that number them.

A row is a stream of bits: a head of 7 bits, as in `native/words.py`, and then every field in the width of the widest.
Words of zeros at its end change neither its meaning nor its hash, so rows can be widened at any time.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np

from markovlang.engine.native.machine import require_memory
from markovlang.engine.native.words import HEAD_BITS, SIGNED, Words
from markovlang.model.graph import Ints
from markovlang.runtime.kernels import bit_length, compiled_kernel, inner, prefetch, shift_right

_MIX = 0x2545F4914F6CDD1D
_AHEAD = 12
"""A slot is fetched from memory twice this many keys before it is needed, and its key this many."""


@inner
def pack_row(fields: Words, start: int, stop: int, rows: Words, row: int) -> bool:
    """Packs `fields[start:stop]` into a row. Returns whether they fit."""
    bits = 0
    for place in range(start, stop):
        bits |= fields[place]
    is_signed = bits < 0
    if is_signed:
        bits = 0
        for place in range(start, stop):
            bits |= fields[place] << 1 ^ fields[place] >> 63
    width = bit_length(bits | 1)
    if HEAD_BITS + (stop - start) * width > 64 * rows.shape[1]:
        return False
    word, filled, column = (SIGNED if is_signed else 0) | width - 1, HEAD_BITS, 0
    for place in range(start, stop):
        field = fields[place] << 1 ^ fields[place] >> 63 if is_signed else fields[place]
        word |= field << filled
        filled += width
        if filled >= 64:
            rows[row, column] = word
            column, filled = column + 1, filled - 64
            word = shift_right(field, width - filled) if filled else 0
    while column < rows.shape[1]:
        rows[row, column], word, column = word, 0, column + 1
    return True


@inner
def unpack_row(rows: Words, row: int, fields: Words) -> int:
    """Writes the fields of a row into `fields`, followed by zeros. Returns how many it wrote."""
    head = rows[row, 0]
    width = (head & SIGNED - 1) + 1
    count, mask = (64 * rows.shape[1] - HEAD_BITS) // width, shift_right(-1, 64 - width)
    for place in range(count):
        at = HEAD_BITS + place * width
        field = shift_right(rows[row, at >> 6], at & 63)
        if (at & 63) + width > 64:
            field |= rows[row, (at >> 6) + 1] << 64 - (at & 63)
        field &= mask
        fields[place] = shift_right(field, 1) ^ -(field & 1) if head & SIGNED else field
    return int(count)


@inner
def hash_row(rows: Words, row: int) -> int:
    """Hashes a row to 32 bits. Its last words are mixed in first, and zeros mix to zero."""
    mixed = 0
    for back in range(rows.shape[1]):
        mixed = (mixed ^ rows[row, rows.shape[1] - 1 - back]) * _MIX
        mixed ^= shift_right(mixed, 29)
    return shift_right(mixed * _MIX, 32)


@inner
def same_row(a: Words, row_a: int, b: Words, row_b: int) -> bool:
    """Tells whether two rows of one width are equal."""
    difference = 0
    for column in range(a.shape[1]):
        difference |= a[row_a, column] ^ b[row_b, column]
    return difference == 0


@compiled_kernel
def _number(slots: Ints, known: Words, count: int, keys: Words, numbers: Ints, may_add: bool) -> int:
    """Looks keys up among the first `count` known ones, by linear probing. Returns how many are known afterwards."""
    mask, flat = len(slots) - 1, known[0]
    for row in range(len(keys)):
        if row + 2 * _AHEAD < len(keys):
            prefetch(slots, hash_row(keys, row + 2 * _AHEAD) & mask)
            prefetch(flat, slots[hash_row(keys, row + _AHEAD) & mask] * known.shape[1])
        slot = hash_row(keys, row) & mask
        while 0 <= slots[slot] < count and not same_row(known, slots[slot], keys, row):
            slot = slot + 1 & mask
        numbers[row] = slots[slot] if slots[slot] < count else -1
        if may_add and numbers[row] < 0:
            for column in range(keys.shape[1]):
                known[count, column] = keys[row, column]
            numbers[row] = slots[slot] = count
            count += 1
    return count


@compiled_kernel
def _sum_fields(keys: Words, fields: Words, sums: Words) -> None:
    for row in range(len(keys)):
        total = 0
        for place in range(unpack_row(keys, row, fields)):
            total += fields[place]
        sums[row] = total


def field_sums(keys: Words) -> Words:
    """Adds up the fields of each key."""
    sums = np.empty(len(keys), np.int64)
    _sum_fields(keys, np.empty(64 * keys.shape[1], np.int64), sums)
    return sums


@compiled_kernel
def _unpack_all(keys: Words, fields: Words, table: Words) -> None:
    for row in range(len(keys)):
        known = unpack_row(keys, row, fields)
        for place in range(table.shape[1]):
            table[row, place] = fields[place] if place < known else 0


def field_table(keys: Words, fields: int) -> Words:
    """Gives a table of the first so many fields of each key."""
    table = np.empty((len(keys), fields), np.int64)
    _unpack_all(keys, np.empty(64 * keys.shape[1], np.int64), table)
    return table


def row_of(fields: list[int]) -> Words:
    """Packs the fields of one key into a table of one row."""
    signed = min(fields) < 0
    fields = [field << 1 ^ field >> 63 for field in fields] if signed else fields
    width = max(max(fields).bit_length(), 1)
    bits = sum(field << place * width for place, field in enumerate(fields)) << HEAD_BITS | SIGNED * signed | width - 1
    # Zeros at the end count too, as `unpack_row` writes only the fields that the row has room for.
    words = (HEAD_BITS + len(fields) * width + 63) // 64
    return np.frombuffer(bits.to_bytes(8 * words, "little"), "<i8").reshape(1, -1).astype(np.int64)


def fields_in(row: Words) -> Iterator[int]:
    """Yields the fields of one row, and then zeros for ever."""
    bits = int.from_bytes(row.astype("<i8").tobytes(), "little")
    width, signed = (bits & SIGNED - 1) + 1, bits & SIGNED
    for shift in count(HEAD_BITS, width):
        field = bits >> shift & (1 << width) - 1
        yield field >> 1 ^ -(field & 1) if signed else field


def widened(keys: Words, width: int) -> Words:
    """Adds words of zeros to keys that have fewer than so many."""
    return keys if keys.shape[1] >= width else np.pad(keys, ((0, 0), (0, width - keys.shape[1])))


class KeySet:
    """Numbers distinct keys in the order in which they are added. Other threads may call `find` during `add`."""

    def __init__(self, keys: Words | None = None) -> None:
        """Starts with these keys, which must be distinct. The hash table is only made when it is needed."""
        known = np.empty((0, 1), np.int64) if keys is None else keys
        self._table: tuple[Ints | None, Words, int] = None, known, len(known)

    def __len__(self) -> int:
        return self._table[2]

    @property
    def is_indexed(self) -> bool:
        """Whether the hash table has been made."""
        return self._table[0] is not None

    @property
    def keys(self) -> Words:
        """The keys, by their numbers."""
        return self._table[1][: len(self)]

    def index(self, room: int = 0, width: int = 1) -> None:
        """Makes the hash table, with room for so many more keys of so many words."""
        slots, known, count = self._table
        known = widened(known, width)
        if count + room > len(known):
            require_memory(known.nbytes)
            longer = np.empty((max(count + room, 4 * count), known.shape[1]), np.int64)
            longer[:count], known = known[:count], longer
        if slots is None or 3 * (count + room) > 2 * len(slots):
            require_memory(16 * (count + room))
            slots = np.full(1 << (3 * (count + room) // 2 + 1).bit_length(), -1, np.int32)
            _number(slots, known, 0, known[:count], np.empty(count, np.int32), True)
        self._table = slots, known, count

    def find(self, keys: Words) -> Ints:
        """Gives the number of each key, or -1. `index` must have been called."""
        slots, known, count = self._table
        assert slots is not None
        numbers, width = np.empty(len(keys), np.int32), known.shape[1]
        _number(slots, known, count, np.ascontiguousarray(widened(keys, width)[:, :width]), numbers, False)
        if keys.shape[1] > width:
            numbers[keys[:, width:].any(axis=1)] = -1
        return numbers

    def add(self, keys: Words) -> Ints:
        """Adds the keys that are new, and gives the number of each key."""
        self.index(len(keys), keys.shape[1])
        slots, known, count = self._table
        assert slots is not None
        numbers = np.empty(len(keys), np.int32)
        self._table = slots, known, _number(slots, known, count, widened(keys, known.shape[1]), numbers, True)
        return numbers
