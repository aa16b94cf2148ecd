"""The machine code of a program, which starts unoptimised and is replaced if it runs for long (tiered compilation).

Long rules with few states would spend nearly all their time being optimised. Both forms give the same output, so the
clock may decide between them.
"""

from __future__ import annotations

import time
from concurrent.futures import Future
from copy import copy
from functools import partial

from markovlang.engine.native.assembly import object_file
from markovlang.runtime.kernel_cache import LoadedObject
from markovlang.runtime.threads import in_background


class CompiledRules:
    """A program in machine code. `expand` and `add_chances` are the addresses that the search kernel calls.

    The code holds the addresses of the `constants`, and has so many `recalls`.
    """

    def __init__(self, assembly: str, constants: object, recalls: int, is_optimised: bool) -> None:
        self._assembly, self._constants, self.recalls, self.is_optimised = assembly, constants, recalls, is_optimised
        self._optimising: Future[bytes] | None = None
        began = time.perf_counter()
        self._load(object_file(assembly, is_optimised))
        self._patience = time.perf_counter() - began

    def _load(self, code: bytes) -> None:
        self._object_file, self._loaded = code, LoadedObject(code)
        self.expand, self.add_chances = self._loaded.address("expand"), self._loaded.address("add_chances")

    def has_run(self, seconds: float) -> None:
        """Notes a spell of running, which must be over, as this may change the addresses.

        Once the code has run for as long as it took to compile, the other core optimises it.
        """
        self._patience -= seconds
        if self.is_optimised or self._patience > 0:
            return
        self._optimising = self._optimising or in_background(partial(object_file, self._assembly, True))
        if self._optimising.done():
            self._load(self._optimising.result())
            self.is_optimised = True

    def for_another_thread(self) -> CompiledRules:
        """Loads the same code again. It keeps its working values in global variables, so threads cannot share it."""
        twin = copy(self)
        twin._load(self._object_file)
        return twin
