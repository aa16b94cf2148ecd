"""A flat program as one machine-code function, which lists every way that play can go from a node.

It goes through the ways depth first. At a throw or a decision it puts the variables still needed in a frame; when a
way has arrived it returns to the latest frame for the next face or option.
"""

from __future__ import annotations

from markovlang.engine import program as flat
from markovlang.engine.native import cache, lists, numbers, protocol, streams
from markovlang.engine.native.assembly import Cell, Function, Module, Operand, Word
from markovlang.engine.native.compiled import CompiledRules
from markovlang.engine.native.expressions import Expressions
from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.native.variables import Variables
from markovlang.engine.program import Program
from markovlang.language import limits
from markovlang.model.model import START, STATE

_EARLIER, _FORK, _WAYS, _NEXT, _SAVED = range(5)
"""The entries of a frame."""


def compiled_rules(program: Program, number_table: NumberTable, is_optimised: bool) -> CompiledRules:
    """Compiles a program to machine code."""
    module = Module(number_table.roomy)
    writer = _CodeGenerator(module.entry_point("run" if program.both_ways else "expand"), program, number_table)
    writer.write()
    if program.both_ways:
        _write_both_ways(module.entry_point("expand"), writer.f)
    _write_adder(module.entry_point("add_chances"))
    return CompiledRules(module.text(), writer.expressions.constants, len(writer.pending), is_optimised)


def _write_adder(f: Function) -> None:
    """Writes the function by which the search adds the chances of two ways that merge.

    The search takes whatever comes back for a chance. So a failure leaves its mark in the context.
    """
    context = f.shared("context").get()
    before = context.load(protocol.SUM_LOST)
    context.store(protocol.SUM_LOST, 1)
    total = numbers.add(f, *f.arguments)
    context.store(protocol.SUM_LOST, before)
    f.give(total)


def _write_both_ways(f: Function, run: Function) -> None:
    """Writes a function that runs a node with `Program.both_ways` unset and set, to compare the two.

    The second output is written after the first. If they differ, that counts as a mistake.
    """
    context = f.arguments[0]
    status = f.call(run, context, 0)
    with f.when(status.differs(protocol.DONE) | context.load(protocol.INPUT).load(0).equals(START)):
        f.give(status)
    output, written, owner = (context.load(word) for word in (protocol.OUTPUT, protocol.WRITTEN, protocol.OWNER))
    context.store(protocol.OUTPUT, output + (written << 3))
    status = f.call(run, context, 1)
    with f.when(status):
        f.give(status)
    difference = f.cell(context.load(protocol.WRITTEN) ^ written | context.load(protocol.OWNER) ^ owner)
    with f.count(f.pick(difference.get(), 0, written)) as place:
        difference.set(difference.get() | output.load(place) ^ output.load(written + place))
    f.give(f.pick(difference.get(), protocol.MISTAKE, protocol.DONE))


class _CodeGenerator:
    def __init__(self, f: Function, program: Program, number_table: NumberTable) -> None:
        self.f, self.program = f, program
        self.expressions = Expressions(f, number_table)
        self.cells = self.expressions.cells
        steps = any(isinstance(step, flat.Arrive) and step.site == STATE for step in program.instructions)
        self.variables = Variables(f, self.cells, program.layouts[STATE] if steps and STATE in program.entries else ())
        self.frame, self.option, self.chance = f.cell(0), f.cell(0), f.cell(numbers.ONE)
        self.gains = [f.cell(0) for _ in range(program.totals)]
        self.forks: dict[int, str] = {}
        self.pending: dict[flat.Recall, Cell] = {}
        self.context = f.arguments[0]

    def write(self) -> None:
        f, program = self.f, self.program
        self._begin()
        labels = [s.to for s in program.instructions if isinstance(s, flat.Jump | flat.Unless | flat.Recall)]
        labels += [label for s in program.instructions if isinstance(s, flat.Switch) for label in s.cases.values()]
        starts = {label.place for label in labels} | set(program.entries.values())
        for place, instruction in enumerate(program.instructions):
            if place in starts:
                f.block(f"at{place}")
            self._instruction(instruction, place)
        f.block("back")
        with f.when(self.frame.get()):
            f.switch(self.frame.get()[_FORK], self.forks)
        self.context.store(protocol.WRITTEN, f.shared("output").get() - self.context.load(protocol.OUTPUT) >> 3)
        f.give(protocol.DONE)

    def _begin(self) -> None:
        f, context = self.f, self.context
        settings: dict[str, Operand] = {"context": context, "status": 0, "rounds": limits.LOOP_ROUNDS}
        for name in ("input", "output", "output_end", "scratch", "scratch_end"):
            settings[name] = context.load(getattr(protocol, name.upper()))
        for name, value in settings.items():
            f.shared(name).set(value)
        context.store(protocol.OWNER, 0)
        if self.program.both_ways:
            self.cells[self.program.both_ways].set(f.arguments[1])
        f.switch(f.shared("input").take(8).load(0), {site: f"site{site}" for site in self.program.entries})
        f.jump("back")
        for site, entry in self.program.entries.items():
            f.block(f"site{site}")
            self.variables.read(self.program.layouts[site])
            f.jump(f"at{entry}")

    def _instruction(self, step: flat.Instruction, place: int) -> None:
        f, value = self.f, self.expressions.compile
        match step:
            case flat.Set():
                self.cells[step.variable].set(value(step.value))
            case flat.Add():
                self.gains[step.total].set(numbers.add(f, self.gains[step.total].get(), value(step.value)))
            case flat.Jump():
                if step.to.place <= place:
                    lists.spend(f, 1)
                f.jump(f"at{step.to.place}")
            case flat.Unless():
                f.jump_unless(value(step.value), f"at{step.to.place}")
            case flat.Switch():
                f.switch(value(step.value), {case: f"at{label.place}" for case, label in step.cases.items()})
            case flat.Throw():
                die, way = self._fork(step, place)
                self.cells[step.variable].set(die[0][way])
                self.chance.set(numbers.multiply(f, self.chance.get(), die[1][way]))
            case flat.Decide():
                self.context.store(protocol.OWNER, value(step.owner))
                options, way = self._fork(step, place)
                self.cells[step.variable].set(options[way])
                self.option.set(way)
            case flat.Arrive():
                self._arrive(step.site)
            case flat.Recall():
                self._recall(step)
            case flat.Remember():
                variable = step.recall.variable
                cache.remember(f, self.pending[step.recall].get(), variable.type, self.cells[variable].get())
            case flat.Fail():
                f.give(protocol.MISTAKE)

    def _recall(self, step: flat.Recall) -> None:
        f, number = self.f, len(self.pending)
        entry = self.pending[step] = f.cell(0)
        with f.when(cache.is_worth_asking(f, number) if step.may_give_up else f.word(1)):
            start = self.expressions.written(step.keys, number)
            entry.set(cache.entry_for(f, start))
            with f.when(cache.is_filled(entry.get())):
                self.cells[step.variable].set(cache.value_of(entry.get()))
                f.jump(f"at{step.to.place}")

    def _fork(self, step: flat.Throw | flat.Decide, place: int) -> tuple[Word, Word]:
        """Writes a loop over the ways on. Returns the die or the options, and the number of the present way."""
        f = self.f
        needed = self.program.needed[place + 1] - {step.variable}
        saved: list[Cell] = [self.chance, *self.gains, *self.variables.outside_the_row(needed)]
        ways, row = self.expressions.compile(step.value), 8 * (1 + _SAVED + len(saved))
        frame = lists.new(f, _SAVED + len(saved) + self.variables.row_length)
        words: list[Operand] = [self.frame.get(), place, ways, 0, *(cell.get() for cell in saved)]
        for offset, word in enumerate(words):
            frame[offset] = word
        self.variables.save_row(frame + row)
        self.frame.set(frame)
        self.forks[place] = f"fork{place}"
        f.block(self.forks[place])
        frame = self.frame.get()
        ways, way = frame[_WAYS], frame[_NEXT]
        with f.when(way.equals((ways[0] if isinstance(step, flat.Throw) else ways).length)):
            self.frame.set(frame[_EARLIER])
            f.jump("back")
        frame[_NEXT] = way + 1
        f.shared("scratch").set(frame + (row + 8 * self.variables.row_length))
        self.variables.restore_row(frame + row)
        for offset, cell in enumerate(saved, _SAVED):
            cell.set(frame[offset])
        return ways, way

    def _arrive(self, site: int) -> None:
        f = self.f
        head: list[Operand] = [0, self.option.get(), self.chance.get(), *(gain.get() for gain in self.gains), 0, site]
        record = streams.claim(f, len(head))
        for place, word in enumerate(head):
            record.store(place, word)
        self.variables.write(self.program.layouts[site])
        size = f.shared("output").get() - record >> 3
        record.store(protocol.SIZE, size)
        if f.module.roomy and site < START:
            with f.count(size, len(head)) as field:
                numbers.require_small(f, record.load(field))
        f.jump("back")
