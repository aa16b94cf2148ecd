"""A small way to write LLVM functions over 64-bit words, and to turn them into machine code."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Protocol

from markovlang.engine.native.protocol import MISTAKE, TOO_WIDE
from markovlang.language.types import Type
from markovlang.runtime.kernel_cache import llvm as load_llvm
from markovlang.runtime.kernel_cache import target_machine

_CHECKED = ("sadd", "ssub", "smul")
_SHORT = 60
"""Routines of fewer lines are written out where they are called."""


def _instruction(name: str) -> Callable[[Word, Operand], Word]:
    def emit(self: Word, other: Operand) -> Word:
        return self.f.value(f"{name} i64 {self}, {other}")

    return emit


def _test(name: str) -> Callable[[Word, Operand], Word]:
    def emit(self: Word, other: Operand) -> Word:
        return self.f.widened(self.f.value(f"icmp {name} i64 {self}, {other}"))

    return emit


class Word:
    """A value in the function being written. Operators write instructions, which wrap round as the machine does."""

    def __init__(self, f: Function, text: str) -> None:
        self.f, self.text = f, text
        self.bit: Word | None = None
        """If it is the result of a test, the same as one bit, which is what a branch needs."""

    def __str__(self) -> str:
        return self.text

    __add__, __sub__, __mul__ = _instruction("add"), _instruction("sub"), _instruction("mul")
    __and__, __or__, __xor__ = _instruction("and"), _instruction("or"), _instruction("xor")
    __lshift__, __rshift__ = _instruction("shl"), _instruction("ashr")
    __lt__, __le__, __gt__, __ge__ = _test("slt"), _test("sle"), _test("sgt"), _test("sge")
    quotient, remainder = _instruction("sdiv"), _instruction("srem")
    equals, differs = _test("eq"), _test("ne")
    outside = _test("uge")
    """Whether it is not an index into that many entries."""

    def _address(self, place: Operand) -> Word:
        return self.f.value(f"getelementptr i64, ptr {self.f.value(f'inttoptr i64 {self} to ptr')}, i64 {place}")

    def load(self, place: Operand) -> Word:
        """Reads the word that lies `place` words after this address."""
        return self.f.value(f"load i64, ptr {self._address(place)}")

    def store(self, place: Operand, value: Operand) -> None:
        """Writes the word that lies `place` words after this address."""
        self.f.line(f"store i64 {value}, ptr {self._address(place)}")

    def copy_from(self, source: Word, count: int) -> None:
        """Copies so many words to this address from another, with vector instructions."""
        vector = f"<{count} x i64>"
        words = self.f.value(f"load {vector}, ptr {source._address(0)}, align 8")
        self.f.line(f"store {vector} {words}, ptr {self._address(0)}, align 8")

    @property
    def length(self) -> Word:
        """The length of the list at this address. Indexing a `Word` gives that list's entries."""
        return self.load(0)

    def __getitem__(self, place: Operand) -> Word:
        return self.load(place + 1)

    def __setitem__(self, place: Operand, value: Operand) -> None:
        self.store(place + 1, value)


Operand = Word | int


class Cell:
    """A variable of the function, or of the whole module."""

    def __init__(self, f: Function, name: str) -> None:
        self.f, self.name = f, name

    def get(self) -> Word:
        """Reads the variable."""
        return self.f.value(f"load i64, ptr {self.name}")

    def set(self, value: Operand) -> None:
        """Assigns to the variable."""
        self.f.line(f"store i64 {value}, ptr {self.name}")

    def take(self, step: Operand = 1) -> Word:
        """Reads the variable, and then adds `step` to it."""
        value = self.get()
        self.set(value + step)
        return value


class Function:
    """An LLVM function that is being written. It takes words and returns one, and each method appends code to it."""

    def __init__(self, module: Module, name: str, arity: int) -> None:
        self.module, self.name = module, name
        self.arguments = [Word(self, f"%a{place}") for place in range(arity)]
        self.can_fail = False
        self._cells: list[str] = []
        self._lines: list[str] = []
        self._count = 0
        self._exits: list[str] = []

    def fresh(self, prefix: str = "b") -> str:
        """Makes a name that is not yet used, by default for a basic block."""
        self._count += 1
        return f"{prefix}{self._count}"

    def line(self, text: str) -> None:
        """Appends an instruction that has no result."""
        self._lines.append(text)

    def value(self, text: str) -> Word:
        """Appends an instruction, and returns its result."""
        name = self.fresh("%v")
        self._lines.append(f"{name} = {text}")
        return Word(self, name)

    def word(self, value: Operand) -> Word:
        """Wraps a constant as a `Word`."""
        return Word(self, str(value))

    def cell(self, value: Operand | None = None) -> Cell:
        """Makes a local variable. It is 0 on entry to the function, and is set to `value` here if that is given."""
        cell = Cell(self, self.fresh("%c"))
        self._cells += [f"{cell.name} = alloca i64", f"store i64 0, ptr {cell.name}"]
        if value is not None:
            cell.set(value)
        return cell

    def row(self, count: int) -> tuple[Word, list[Cell]]:
        """Makes local variables that lie side by side in memory, and gives the address of the first. They are unset."""
        start, cells = self.fresh("%c"), [Cell(self, self.fresh("%c")) for _ in range(count)]
        self._cells.append(f"{start} = alloca [{count} x i64], align 32")
        self._cells += (f"{cell.name} = getelementptr i64, ptr {start}, i64 {k}" for k, cell in enumerate(cells))
        return self.value(f"ptrtoint ptr {start} to i64"), cells

    def shared(self, name: str) -> Cell:
        """Gives the module's global variable of this name."""
        self.module.shared.add(name)
        return Cell(self, f"@{name}")

    def block(self, name: str) -> None:
        """Starts a basic block that the code so far falls through to."""
        self._lines += [f"br label %{name}", f"{name}:"]

    def _end_block(self, text: str) -> None:
        self._lines += [text, f"{self.fresh()}:"]

    def jump(self, block: str) -> None:
        """Jumps to a block."""
        self._end_block(f"br label %{block}")

    def jump_if(self, condition: Word, block: str) -> None:
        """Jumps to a block if the condition is not 0."""
        onward = self.fresh()
        self._lines += [f"br i1 {self._bit(condition)}, label %{block}, label %{onward}", f"{onward}:"]

    def jump_unless(self, condition: Word, block: str) -> None:
        """Jumps to a block if the condition is 0."""
        onward = self.fresh()
        self._lines += [f"br i1 {self._bit(condition)}, label %{onward}, label %{block}", f"{onward}:"]

    def switch(self, value: Word, cases: dict[int, str]) -> None:
        """Jumps to the block for a value, or goes on if no case fits."""
        onward = self.fresh()
        table = " ".join(f"i64 {case}, label %{block}" for case, block in cases.items())
        self._lines += [f"switch i64 {value}, label %{onward} [{table}]", f"{onward}:"]

    def give(self, value: Operand) -> None:
        """Returns a value from the function."""
        self._end_block(f"ret i64 {value}")

    def _bit(self, condition: Word) -> Word:
        return condition.bit or self.value(f"icmp ne i64 {condition}, 0")

    def widened(self, bit: Word) -> Word:
        """Turns one bit into a word that is 0 or 1."""
        word = self.value(f"zext i1 {bit} to i64")
        word.bit = bit
        return word

    def logical(self, name: str, a: Word, b: Word) -> Word:
        """Gives the "and", "or" or "xor" of two conditions without a branch, so both have been evaluated."""
        return self.widened(self.value(f"{name} i1 {self._bit(a)}, {self._bit(b)}"))

    def pick(self, condition: Word, then: Operand, otherwise: Operand) -> Word:
        """Selects one of two values without a branch, so both have been evaluated."""
        return self.value(f"select i1 {self._bit(condition)}, i64 {then}, i64 {otherwise}")

    def fail_if(self, condition: Word, status: Operand = MISTAKE) -> None:
        """Stops the whole run with a status if the condition holds. Callers see the status and return in turn."""
        self.can_fail = True
        with self.when(condition):
            self.shared("status").set(status)
            self.give(status)

    def overflowing(self, name: str, a: Operand, b: Operand) -> tuple[Word, Word]:
        """Gives the result of "add", "sub" or "mul", and whether it overflowed."""
        pair = self.value(f"call {{i64, i1}} @llvm.s{name}.with.overflow.i64(i64 {a}, i64 {b})")
        overflow = self.widened(self.value(f"extractvalue {{i64, i1}} {pair}, 1"))
        return self.value(f"extractvalue {{i64, i1}} {pair}, 0"), overflow

    def checked(self, name: str, a: Operand, b: Operand, status: int = TOO_WIDE) -> Word:
        """Gives the result of "add", "sub" or "mul", and stops the run with `status` on overflow."""
        result, overflow = self.overflowing(name, a, b)
        self.fail_if(overflow, status)
        return result

    def call(self, callee: Function | Word, *arguments: Operand) -> Word:
        """Calls a function or an address. If a function of the module fails, this one returns too."""
        address = f"@{callee.name}" if isinstance(callee, Function) else self.value(f"inttoptr i64 {callee} to ptr")
        result = self.value(f"call i64 {address}({', '.join(f'i64 {argument}' for argument in arguments)})")
        if isinstance(callee, Function) and callee.can_fail:
            self.can_fail = True
            status = self.shared("status").get()
            with self.when(status):
                self.give(status)
        return result

    @contextmanager
    def when(self, condition: Word) -> Iterator[None]:
        """Makes what is written inside the `with` run only if the condition is not 0."""
        after = self.fresh()
        self.jump_unless(condition, after)
        yield
        self.block(after)

    @contextmanager
    def forever(self) -> Iterator[None]:
        """Makes what is written inside the `with` repeat until a `leave_if`."""
        top, after = self.fresh(), self.fresh()
        self._exits.append(after)
        self.block(top)
        yield
        self.jump(top)
        self.block(self._exits.pop())

    def leave_if(self, condition: Word) -> None:
        """Break out of the innermost loop."""
        self.jump_if(condition, self._exits[-1])

    @contextmanager
    def count(self, stop: Operand, start: Operand = 0) -> Iterator[Word]:
        """Makes what is written inside the `with` a loop over `range(start, stop)`, and yields its index."""
        counter = self.cell(start)
        with self.forever():
            self.leave_if(counter.get() >= stop)
            yield counter.take()

    def text(self, public: bool) -> str:
        """Gives the function's definition in LLVM's assembly language."""
        linkage = "" if public else "internal"
        inlined = "alwaysinline" if not public and len(self._lines) < _SHORT else ""
        arguments = ", ".join(f"i64 {argument}" for argument in self.arguments)
        head = f"define {linkage} i64 @{self.name}({arguments}) {inlined} nounwind {{"
        return "\n".join([head, *self._cells, *self._lines, "ret i64 0", "}"])


class Module:
    """An LLVM module that is being written: its entry points, routines and global variables."""

    def __init__(self, roomy: bool) -> None:
        self.roomy = roomy
        """Whether whole numbers may outgrow a word, as `numbers.py` describes."""
        self.shared: set[str] = set()
        self.routines: dict[tuple[Any, ...], Function] = {}
        self.public: list[Function] = []

    def entry_point(self, name: str) -> Function:
        """Adds a function of two words that the search can call."""
        self.public.append(Function(self, name, 2))
        return self.public[-1]

    def text(self) -> str:
        """Gives the module in LLVM's assembly language."""
        return "\n".join(
            [
                *(f"@{name} = internal global i64 0" for name in sorted(self.shared)),
                *(f"declare {{i64, i1}} @llvm.{name}.with.overflow.i64(i64, i64)" for name in _CHECKED),
                *(function.text(public=False) for function in self.routines.values()),
                *(function.text(public=True) for function in self.public),
            ]
        )


class Routine(Protocol):
    """What `routine` makes: a Python function that writes a call into `f`, and returns the call's result."""

    def __call__(self, f: Function, /, *arguments: Operand | Type | str) -> Word: ...


def routine(write: Callable[..., Word]) -> Routine:
    """Makes `write(f, ...)` a call of a function that is written once for each module.

    Arguments that are words or integers are passed at run time. For any others, such as types, there is a copy each.
    """

    @wraps(write)
    def call(f: Function, /, *arguments: Operand | Type | str) -> Word:
        passed = [argument for argument in arguments if isinstance(argument, Word | int)]
        key = (write, *(None if _is_passed(argument) else argument for argument in arguments))
        if key not in f.module.routines:
            callee = f.module.routines[key] = Function(
                f.module, f"{write.__name__}{len(f.module.routines)}", len(passed)
            )
            received = iter(callee.arguments)
            callee.give(write(callee, *(next(received) if _is_passed(given) else given for given in arguments)))
        return f.call(f.module.routines[key], *passed)

    return call


def _is_passed(argument: object) -> bool:
    return isinstance(argument, Word | int)


def object_file(assembly: str, is_optimised: bool) -> bytes:
    """Compiles the text of a module. Optimising takes about six times as long."""
    llvm, machine = load_llvm(), target_machine(int(is_optimised))
    # In a reference cycle the collector could free the context before the module, which would crash.
    with llvm.create_context() as context, llvm.parse_assembly(assembly, context) as parsed:
        if is_optimised:
            # LLVM's full pipeline takes several times as long, and the search then runs little faster.
            tuning = llvm.create_pipeline_tuning_options(speed_level=1)
            with llvm.create_new_module_pass_manager() as passes, llvm.create_pass_builder(machine, tuning) as builder:
                passes.add_sroa_pass()
                passes.add_simplify_cfg_pass()
                passes.add_always_inliner_pass()
                passes.add_simplify_cfg_pass()
                passes.run(parsed, builder)
        return bytes(machine.emit_object(parsed))
