"""The memory that one thread needs to run compiled rules."""

from __future__ import annotations

import ctypes
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from markovlang.engine.native import protocol
from markovlang.engine.native.cache import Cache
from markovlang.engine.native.compiled import CompiledRules
from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.native.words import Words
from markovlang.engine.search import TooWide
from markovlang.runtime import memory

_FIRST_SCRATCH, _FIRST_OUTPUT = 1 << 16, 1 << 14
_LARGEST_BUFFER = 1 << 28


class Machine:
    """Compiled rules with their context, and the buffers that it points at, which grow as they are found too small."""

    def __init__(self, rules: CompiledRules, numbers: NumberTable) -> None:
        self.rules, self.numbers = rules, numbers
        self.context = np.zeros(protocol.CONTEXT_WORDS, np.int64)
        self._memo, self._host = np.zeros(4 * protocol.MEMO_ROWS, np.int64), numbers.host(self.context)
        self.context[protocol.MEMO] = self._memo.ctypes.data
        self.context[protocol.HOST] = ctypes.cast(self._host, ctypes.c_void_p).value or 0
        self._cache = Cache(self.context, rules.recalls)
        self._new_scratch(_FIRST_SCRATCH)
        self.new_buffers(_FIRST_OUTPUT)

    def _new_scratch(self, words: int) -> None:
        self._scratch = np.empty(words, np.int64)
        self.context[[protocol.SCRATCH, protocol.SCRATCH_END]] = _ends(self._scratch)

    def new_buffers(self, words: int) -> None:
        """Allocates the input, the output and its hash table. No key is longer than the output that it came in."""
        self.input, self.output = np.empty(words, np.int64), np.empty(words, np.int64)
        self.twins = np.zeros(1 << (words >> 1).bit_length(), np.int64)
        places = [protocol.INPUT, protocol.OUTPUT, protocol.OUTPUT_END]
        self.context[places] = (self.input.ctypes.data, *_ends(self.output))

    def make_room(self, status: int) -> bool:
        """Enlarges what a status says is full.

        Returns False if it is as large as it may be. May raise `MemoryError`.
        """
        if status == protocol.CACHE_FULL:
            return self._cache.renew()
        words = 4 * len(self._scratch if status == protocol.SCRATCH_FULL else self.output)
        if words > _LARGEST_BUFFER:
            return False
        require_memory(8 * words)
        (self._new_scratch if status == protocol.SCRATCH_FULL else self.new_buffers)(words)
        return True

    def raise_exception(self, status: int) -> None:
        """Raises the exception that a status stands for, if there is one."""
        if raised := self.numbers.raised:
            self.numbers.raised = None
            raise raised
        if status == protocol.TOO_WIDE:
            raise TooWide


def _ends(array: Words) -> tuple[int, int]:
    return array.ctypes.data, array.ctypes.data + array.nbytes


def require_memory(size: int) -> None:
    """Raises `MemoryError` if so many more bytes would not fit."""
    if size > 16 << 20 and not memory.has_room(size):
        raise MemoryError


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Defers Ctrl-C to the end of the `with`. Raised inside a callback from machine code, it would be lost."""
    pressed: list[Any] = []
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    earlier = signal.signal(signal.SIGINT, lambda *arguments: pressed.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
    if pressed and callable(earlier):
        earlier(*pressed[0])
