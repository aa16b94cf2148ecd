"""Loads the machine code of kernels, and keeps it on disk as object files.

Importing numba and waking it takes most of a second, which is more than most large games need for all their kernels
to run. So numba only compiles, and later runs load the result with LLVM alone.
"""

from __future__ import annotations

import ctypes
import hashlib
import math
import os
import struct
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from markovlang.runtime import progress, version
from markovlang.runtime.cache import cache_folder, read_sealed, write_sealed

Shape = Any
"""What code is compiled for: `int`, `float` or `bool`; an array's dtype and dimensions; or a tuple's type and parts."""
ENTRY = "markovlang_kernel"
RESULTS = 2
"""A kernel is called with one buffer of words: this many for what it returns, and then its arguments."""
_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 5)


@cache
def llvm() -> Any:
    """Imports and initialises llvmlite's binding at first use, and returns it."""
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@cache
def _processor() -> tuple[str, str]:
    try:
        return llvm().get_host_cpu_name(), llvm().get_host_cpu_features().flatten()
    except RuntimeError:
        return "", ""


def target_machine(speed: int) -> Any:
    """Returns LLVM's code generator for this processor, at an optimisation level from 0 to 3."""
    name, features = _processor()
    target = llvm().Target.from_default_triple()
    return target.create_target_machine(cpu=name, features=features, opt=speed, jit=True)


@cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """Returns a dtype's name, which NumPy would work out afresh each time."""
    return dtype.name


def flattened(argument: Any, words: list[Any], kept: list[Any]) -> Shape:
    """Appends an argument to `words` as 64-bit words, and returns its shape.

    An array that is not contiguous is copied, and `kept` gets the pair of the array and its copy.
    """
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            kept.append((argument, argument := argument.copy()))
        words += (argument.ctypes.data, *argument.shape)
        return _name_of(argument.dtype), argument.ndim
    if isinstance(argument, tuple):
        return type(argument), *[flattened(part, words, kept) for part in argument]
    if isinstance(argument, float):
        words += struct.unpack("q", struct.pack("d", argument))
        return float
    words.append(int(argument))
    return bool if isinstance(argument, bool | np.bool_) else int


class LoadedObject:
    """An object file in memory, with global variables of its own. Its addresses are good while this object lives."""

    def __init__(self, object_file: bytes) -> None:
        binding = llvm()
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine(0))
        self._engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        """Gives the address of a function."""
        return int(self._engine.get_function_address(name))


class Code:
    """The loaded machine code of one kernel, for arguments of one shape. Call it with the words from `flattened`."""

    def __init__(self, function: Any, shape: Shape) -> None:
        self._loaded = LoadedObject(_object_file(function, shape))
        self._entry = _ENTRY_TYPE(self._loaded.address(ENTRY))
        self._types = result_types(function)

    def __call__(self, words: Sequence[int]) -> Any:
        buffer, unused = (ctypes.c_int64 * (RESULTS + len(words)))(*[0] * RESULTS, *words), (ctypes.c_int64 * 2)()
        if self._entry(unused, unused, buffer, buffer, buffer):
            raise RuntimeError("a kernel has failed")
        results = [kind(value) for kind, value in zip(self._types, struct.unpack_from("2d", buffer), strict=False)]
        return tuple(results) if len(results) > 1 else results[0] if results else None


def result_types(function: Any) -> list[type]:
    """Returns the types of a kernel's results, read from its return annotation."""
    names = function.__annotations__["return"].removeprefix("tuple[").removesuffix("]").split(", ")
    return [{"int": int, "float": float, "bool": bool}[name] for name in names if name != "None"]


def _folders() -> Iterator[Path]:
    """Yields the folders for object files, best first: beside the bytecode, then the user's cache."""
    if "MARKOVLANG_CACHE" not in os.environ:
        yield Path(__file__).with_name("__pycache__")
    if folder := cache_folder():
        yield folder


def _object_file(function: Any, shape: Shape) -> bytes:
    """Returns a kernel's object file from the cache, or compiles and stores it."""
    name = _file_name(function, shape)
    for folder in _folders():
        if cached := read_sealed(folder / name):
            return cached
    progress.report(progress.COMPILING)
    while progress.before_compiling:
        progress.before_compiling.pop()()
    from markovlang.runtime import jit

    code = jit.compiled(function, shape)
    for folder in _folders():
        if _exists(folder) and write_sealed(folder / name, code):
            break
    return code


def _exists(folder: Path) -> bool:
    try:
        folder.mkdir(exist_ok=True)
    except OSError:
        return False
    return True


def _file_name(function: Any, shape: Shape) -> str:
    """Names the object file by a hash of all that its machine code follows from."""
    tools = (version.VERSION, sys.version_info[:2], llvm().llvm_version_info, _compiler())
    key = (tools, _processor(), llvm().get_default_triple(), _meaning(shape), _meaning(function))
    return f"{function.__name__.strip('_')}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.o"


@cache
def _compiler() -> bytes:
    """Hashes the code that compiles kernels and lays out their arguments."""
    return hashlib.sha256(Path(__file__).read_bytes() + Path(__file__).with_name("jit.py").read_bytes()).digest()


def _meaning(value: Any) -> object:
    """Describes a function, a type or a constant by plain values, which are the same in every run."""
    if isinstance(value, FunctionType):
        named = _named(value.__globals__, _names_in(value.__code__), set())
        return _meaning(value.__code__), _meaning(value.__defaults__), value.__annotations__.get("return"), list(named)
    if isinstance(value, CodeType):
        return value.co_code, value.co_argcount, value.co_names, _meaning(value.co_consts)
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), list(map(_meaning, value))
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if callable(value):
        return getattr(value, "__name__", None), getattr(value, "_fields", ())
    return value


def _names_in(code: CodeType) -> list[str]:
    """Lists the globals and attributes that some code mentions, also in its comprehensions."""
    inside = [name for part in code.co_consts if isinstance(part, CodeType) for name in _names_in(part)]
    return [*code.co_names, *inside]


def _named(scope: Mapping[str, Any], names: list[str], seen: set[object]) -> Iterator[object]:
    """Yields what these names stand for in a scope, and in the modules and classes they lead to (`limits.SIZE`)."""
    for name in names:
        if name not in scope:
            continue
        value = scope[name]
        if isinstance(value, ModuleType | type) and value not in seen and not _is_a_library(value):
            seen.add(value)
            yield from _named(vars(value), names, seen)
        if isinstance(value, ModuleType):
            yield name, value.__name__
        else:
            yield name, _meaning(value)


def _is_a_library(value: object) -> bool:
    """Returns whether the cache key may skip the contents of this module or class.

    numba has its own forms of what these hold, and the fields of a named tuple are described already.
    """
    return value is np or value is math or hasattr(value, "_fields")
