"""Values as words, on Python's side: constants for the compiled rules, and the packed keys of nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.program import Foreign
from markovlang.engine.search import TooWide
from markovlang.language.types import NUMBER, Type, list_of
from markovlang.language.values import WORD, Table, Value
from markovlang.model.model import Key, Layout

Words = NDArray[np.int64]

# A packed key stores every word of a node in the width of its widest, after a head of 7 bits: that width less one,
# and whether signs are folded in. One that fits 56 bits stands in `packed` itself. A longer one stands in `store`,
# after a head that also counts its fields and its words, and `packed` holds the complement of its place there.
HEAD_BITS, SIGNED, INLINE_BITS, WORDS_SHIFT = 7, 64, 56, 36


def scalar(value: Value, type_: Type, numbers: NumberTable) -> int:
    """Encodes a value that is not a list or a table as one word."""
    return numbers.word(value) if type_ == NUMBER else numbers.whole_word(value)


def in_memory(value: Value, type_: Type, numbers: NumberTable) -> Words:
    """Lays out a list or table as the compiled rules expect it, beginning at the first word."""
    words: list[int] = []
    links: list[int] = []

    def lay_out(value: Value, type_: Type) -> int:
        start = len(words)
        if type_.kind == "list" and not type_.item.parts:
            words.extend([len(value), *map(numbers.word if type_.item == NUMBER else numbers.whole_word, value)])
            return start
        parts = _parts(value, type_)
        words.extend([len(parts)] * (len(parts) + 1))
        for place, (part, part_type) in enumerate(parts, start + 1):
            if part_type.parts:
                words[place] = lay_out(part, part_type) * 8
                links.append(place)
            else:
                words[place] = scalar(part, part_type, numbers)
        return start

    lay_out(value, type_)
    memory = np.array(words, np.int64)
    memory[links] += memory.ctypes.data
    return memory


def _parts(value: Value, type_: Type) -> list[tuple[Value, Type]]:
    if isinstance(value, Table):
        return [(value.keys, list_of(type_.item)), (value.values, list_of(type_.value))]
    return [(item, type_.item) for item in value]


def _flat(value: Value, type_: Type, numbers: NumberTable) -> Iterator[int]:
    if type_.kind == "list":
        yield len(value)
    if type_.parts:
        for part, part_type in _parts(value, type_):
            yield from _flat(part, part_type, numbers)
    else:
        yield scalar(value, type_, numbers)


def _read(words: Iterator[int], type_: Type, numbers: NumberTable) -> Value:
    if type_.kind == "list":
        return tuple([_read(words, type_.item, numbers) for _ in range(next(words))])
    if type_.parts:
        return Table(zip(*[_read(words, list_of(part), numbers) for part in type_.parts], strict=True))
    return numbers.number(next(words)) if type_ == NUMBER else numbers.whole(next(words))


def call_foreign(node: Foreign, numbers: NumberTable, kept: list[Words], words: Iterator[int]) -> int:
    """Calls a Python function for compiled rules. A list or a die that it gives is `kept` alive, and is laid out
    unless it comes as an array.
    """
    value = node.function(*[_read(words, argument.type, numbers) for argument in node.arguments])
    if not node.type.parts:
        return scalar(value, node.type, numbers)
    kept.append(memory := value if isinstance(value, np.ndarray) else in_memory(value, node.type, numbers))
    return memory.ctypes.data


def fields_of(key: Key, layouts: list[Layout], numbers: NumberTable) -> list[int]:
    """Encodes a key as the row of words that compiled rules read."""
    typed = zip(key[1:], layouts[key[0]], strict=False)
    return [key[0], *(word for value, of in typed for word in _flat(value, of.type, numbers))]


def key_of(words: Iterator[int], layouts: list[Layout], numbers: NumberTable) -> Key:
    """Decodes a row of words. Any that follow the key are ignored."""
    site = next(words)
    return (site, *[_read(words, variable.type, numbers) for variable in layouts[site]])


def _signed(word: int) -> int:
    return word - 2 * WORD if word >= WORD else word


@dataclass(eq=False)
class PackedKeys:
    """The native engine's `Keys`, which stay packed and are decoded one at a time."""

    packed: Words
    store: Words
    layouts: list[Layout]
    numbers: NumberTable
    longest: int
    """No key has more fields than this."""

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, node: int) -> Key:
        return key_of(self._fields(int(self.packed[node])), self.layouts, self.numbers)

    def _fields(self, packed: int) -> Iterator[int]:
        head = packed if packed >= 0 else int(self.store[~packed])
        width = (head & SIGNED - 1) + 1
        body = [packed >> HEAD_BITS] if packed >= 0 else self.store[~packed + 1 :][: head >> WORDS_SHIFT].tolist()
        for word in body:
            for shift in range(0, 65 - width, width):
                field = word >> shift & (1 << width) - 1
                yield field >> 1 ^ -(field & 1) if head & SIGNED else field

    def index(self, key: Key) -> int:
        """Finds the node that has a key. Raises ValueError if there is none.

        It scans all keys, which spares keeping the hash table and takes a millisecond for each million.
        """
        try:
            words = packed_key(fields_of(key, self.layouts, self.numbers))
        except TooWide:
            raise ValueError(key) from None
        if len(words) == 1:
            nodes = np.flatnonzero(self.packed == words[0])
        else:
            nodes = np.flatnonzero(self.packed < 0)
            for place, word in enumerate(words):
                nodes = nodes[self.store[~self.packed[nodes] + place] == word]
        if not len(nodes):
            raise ValueError(key)
        return int(nodes[0])


def packed_key(fields: list[int]) -> list[int]:
    """Packs the fields of a key as the search does."""
    signed = min(fields) < 0
    if signed:
        fields = [field << 1 ^ field >> 63 for field in fields]
    width = max(max(fields).bit_length(), 1)
    head, per_word = (SIGNED if signed else 0) | width - 1, 64 // width
    groups = [fields[start : start + per_word] for start in range(0, len(fields), per_word)]
    body = [_signed(sum(field << place * width for place, field in enumerate(group))) for group in groups]
    if len(fields) * width <= INLINE_BITS:
        return [body[0] << HEAD_BITS | head]
    return [len(body) << WORDS_SHIFT | len(fields) << HEAD_BITS | head, *body]
