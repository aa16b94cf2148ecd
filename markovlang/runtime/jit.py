"""Compiles a kernel with numba into an object file that needs nothing else to run. Only this module uses numba."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.misc import CPointer
from numba.extending import intrinsic, register_jitable

from markovlang.runtime import kernel_cache

_WORD = ir.IntType(64)
_OPTIONS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
"""Without its runtime numba counts no references, and refuses a kernel that would allocate."""
_BUFFER = types.none(CPointer(types.voidptr), CPointer(types.int64), CPointer(types.float64))
_FOR_THE_PROCESS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_NUM_THREADS")
"""numba acts on these only once, so they must stay as the user set them."""


def compiled(function: Any, shape: kernel_cache.Shape) -> bytes:
    """Compiles a kernel for arguments of one shape, and returns the object file."""
    with _own_settings():
        entry = numba.njit(_BUFFER, **_OPTIONS)(_entry(function, shape))
    (signature,) = entry.signatures
    module = kernel_cache.llvm().parse_assembly(entry.inspect_llvm(signature))
    module.get_function(entry.overloads[signature].fndesc.mangled_name).name = kernel_cache.ENTRY
    for part in (*module.functions, *module.global_variables):
        if not part.is_declaration and part.name != kernel_cache.ENTRY:
            part.linkage = "internal"
    target = kernel_cache.target_machine(3)
    tuning = kernel_cache.llvm().create_pipeline_tuning_options(speed_level=3)
    # Most loops here go round a few times, for the edges of one option. Made wide, they only take longer to enter.
    tuning.loop_vectorization = tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
    passes = kernel_cache.llvm().create_pass_builder(target, tuning)
    passes.getModulePassManager().run(module, passes)
    foreign = [part.name for part in module.functions if part.is_declaration and not part.name.startswith("llvm.")]
    if foreign:
        raise TypeError(f"the kernel {function.__name__} would need {', '.join(foreign)} to run")
    return bytes(target.emit_object(module))


@contextmanager
def _own_settings() -> Iterator[None]:
    """Gives numba its default settings for a while, and then puts back those of whoever else uses it.

    Settings such as NUMBA_DISABLE_JIT and NUMBA_BOUNDSCHECK are meant for the user's own code, and would break a
    kernel. Optimization is off, because the whole kernel is optimized once, afterwards.
    """
    config: Any = numba.config
    config.reload_config()
    before = {name: value for name, value in vars(config).items() if name.isupper()}
    shared = {name: value for name, value in config._env_reloader.old_environ.items() if name in _FOR_THE_PROCESS}
    try:
        config._env_reloader.process_environ(shared | {"NUMBA_OPT": "0"})
        yield
    finally:
        vars(config).update(before)


def _entry(function: Any, shape: kernel_cache.Shape) -> Any:
    """Generates the function that unpacks the argument buffer and calls the kernel.

    Only our own names enter its text.
    """
    names, places = {"kernel": _twin(function), "view": intrinsic(_view), "np": np}, count(kernel_cache.RESULTS)

    def read(part: kernel_cache.Shape) -> str:
        if not isinstance(part, tuple):
            return {int: "words[{}]", float: "floats[{}]", bool: "words[{}] != 0"}[part].format(next(places))
        if isinstance(part[0], str):
            start, sizes = next(places), "".join(f"words[{next(places)}], " for _ in range(part[1]))
            return f"view(addresses[{start}], ({sizes}), np.{part[0].replace('bool', 'bool_')})"
        names[maker := part[0].__name__] = part[0]
        return f"{'' if part[0] is tuple else maker}({''.join(read(item) + ', ' for item in part[1:])})"

    results = ", ".join(f"floats[{place}]" for place in range(len(kernel_cache.result_types(function))))
    exec(f"def entry(addresses, words, floats):\n    {results or '_'} = kernel{read(shape)}", names)
    return names["entry"]


@cache
def _twin(function: Any) -> Any:
    """Returns the numba form of a function, in which the functions that it calls are replaced by their numba forms."""
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if getattr(names.get(name), "is_inner", False):
            names[name] = _twin(names[name])
        elif hasattr(names.get(name), "intrinsic_name"):
            names[name] = _INTRINSICS[names[name].intrinsic_name]
    tree: Any = ast.parse(inspect.getsource(function))
    tree.body[0].decorator_list = []
    names["unsigned"] = np.uint64
    exec(compile(ast.fix_missing_locations(_Unsigned().visit(tree)), function.__code__.co_filename, "exec"), names)
    # With `njit`, a function would be compiled once more for each constant that it is called with.
    return register_jitable(**_OPTIONS)(names[function.__name__])


class _Unsigned(ast.NodeTransformer):
    """Casts array indices to unsigned. No kernel uses a negative index, and so numba spares a test at each access."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.slice, ast.Slice | ast.Constant | ast.Tuple):
            node.slice = ast.Call(ast.Name("unsigned", ast.Load()), [node.slice], [])
        return node


def _view(typing: Any, address: Any, sizes: Any, kind: Any) -> Any:
    """Makes an array from an address and a shape, like `numba.carray`, which cannot be compiled without the runtime."""
    shape = types.Array(kind.dtype, len(sizes), "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, lengths = context.make_array(shape)(context, builder), cgutils.unpack_tuple(builder, arguments[1])
        size = _WORD(context.get_abi_sizeof(context.get_data_type(shape.dtype)))
        strides = [builder.mul(size, length) for length in lengths[1:]] + [size]
        data = builder.bitcast(arguments[0], array.data.type)
        context.populate_array(array, data=data, shape=lengths, strides=strides, itemsize=size, meminfo=None)
        return array._getvalue()

    return shape(address, sizes, kind), emit


def _call(typing: Any, address: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], ir.FunctionType(_WORD, [_WORD, _WORD]).as_pointer())
        return builder.call(function, arguments[1:])

    return types.int64(types.int64, types.int64, types.int64), emit


def _entry_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Gives the address of an entry, for an intrinsic whose first arguments are an array and an index."""
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


def _acquire(typing: Any, words: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_entry_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(words, types.int64), emit


def _release(typing: Any, words: Any, index: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store_atomic(arguments[2], _entry_address(context, builder, signature, arguments), "release", 8)
        return context.get_dummy_value()

    return types.none(words, types.int64, types.int64), emit


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _entry_address(context, builder, signature, arguments)
        byte, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, byte), *map(number, (0, 3, 1))])
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


def _bit_length(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(_WORD(64), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit


def _shift_right(typing: Any, word: Any, places: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.lshr(*arguments)

    return types.int64(types.int64, types.int64), emit


def _multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(types.float64, types.float64, types.float64), emit


_INTRINSICS = {
    emitter.__name__[1:]: intrinsic(emitter)
    for emitter in (_call, _acquire, _release, _prefetch, _bit_length, _shift_right, _multiply_add)
}
