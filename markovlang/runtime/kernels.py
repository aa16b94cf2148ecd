"""Kernels: loops over arrays that run as Python on small jobs, and as machine code on large ones."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from markovlang.runtime import kernel_cache

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

PLAIN_SIZE = 100_000
"""Up to this many array entries a kernel runs as plain Python, which takes less time than loading it compiled."""
PLAIN_TOTAL = 1_500_000
"""A kernel that has been through this many entries in many small calls is worth compiling too."""

_lock = threading.RLock()


class Kernel(Generic[P, R]):
    """A function in the part of Python that numba compiles.

    It allocates nothing, uses no negative index, and calls only `@inner` and `@intrinsic` functions.
    """

    def __init__(self, function: Callable[P, R], always: bool = False) -> None:
        self.plain = function
        self._entries = PLAIN_TOTAL if always else 0
        self._codes: dict[kernel_cache.Shape, kernel_cache.Code] = {}
        self.__doc__ = function.__doc__

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        arrays = [argument for argument in arguments if isinstance(argument, np.ndarray)]
        if not any(array.dtype == object for array in arrays):
            size = max((array.size for array in arrays), default=0)
            self._entries += size
            if size > PLAIN_SIZE or self._entries >= PLAIN_TOTAL:
                return self.compiled(*arguments)
        views: Any = [_view(argument) for argument in arguments]
        return self.plain(*views, **keywords)

    def compiled(self, *arguments: Any) -> R:
        """Runs the kernel as machine code, whatever the size of the job. It is compiled or loaded at first use."""
        words: list[int] = []
        copies: list[Any] = []
        shape = kernel_cache.flattened(arguments, words, copies)
        if shape not in self._codes:
            with _lock:
                self._codes[shape] = self._codes.get(shape) or kernel_cache.Code(self.plain, shape)
        result: R = self._codes[shape](words)
        for array, copy in copies:
            array[...] = copy
        return result


def _view(argument: Any) -> Any:
    """Returns an array as a memoryview, which is several times quicker to index and gives Python's own numbers."""
    return argument.data if isinstance(argument, np.ndarray) and argument.dtype != object else argument


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Makes a function a `Kernel`, which is compiled only once its work repays that."""
    return Kernel(function)


def compiled_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Makes a function a `Kernel` that always runs compiled: only large jobs call it, or it only works so."""
    return Kernel(function, always=True)


def inner(function: F) -> F:
    """Marks a function that kernels call."""
    function.__dict__["is_inner"] = True
    return function


def intrinsic(function: F) -> F:
    """Marks a function whose compiled form is the machine instruction of the same name in `jit`."""
    function.__dict__["intrinsic_name"] = function.__name__
    return function


@intrinsic
def prefetch(array: Any, index: Any) -> None:
    """Starts fetching an entry from memory. The index need not be inside the array."""


@intrinsic
def call(address: int, first: int, second: int) -> int:
    """Runs the machine code at an address."""
    raise NotImplementedError


@intrinsic
def bit_length(word: int) -> int:
    """Returns the position of the highest set bit of a 64-bit word, counted from 1, or 0 if there is none."""
    raise NotImplementedError


@intrinsic
def shift_right(word: int, places: int) -> int:
    """Shifts a 64-bit word to the right, filling with zeros."""
    raise NotImplementedError


@intrinsic
def acquire(words: Any, index: int) -> int:
    """Reads a word that another thread may `release`. What that thread wrote before it can then be read too."""
    raise NotImplementedError


@intrinsic
def release(words: Any, index: int, word: int) -> None:
    """Writes a word for another thread to `acquire`, after all that this thread has read and written so far."""
    raise NotImplementedError
