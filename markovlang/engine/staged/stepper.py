"""Runs the kernel that expands whole steps: gives it room as it needs it, and hands back what it wrote."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from markovlang.engine.closures import OverBudget
from markovlang.engine.native import protocol
from markovlang.engine.native.compiler import compiled_rules
from markovlang.engine.native.machine import Machine, require_memory
from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.native.words import Words
from markovlang.engine.program import Program
from markovlang.engine.staged import steps
from markovlang.engine.staged.steps import DECIDERS, EXITS, ROOM, ROUNDINGS, STAMP, STATES, WEIGHTS, WORDS, Output, Work
from markovlang.model.graph import Ints
from markovlang.model.tape import Programs

MOST_TEMPLATES = 1 << 18
_FIRST_EXITS, _FIRST_TABLE = 1 << 17, 1 << 8
_RAREST = 1e-200
"""The errors of floats are bounded only for probabilities above this."""


class StepFails(Exception):
    """The rules meet a mistake in the step from this row of keys, or treat it unlike its mirror image."""

    def __init__(self, row: Words) -> None:
        self.row = row


class TooRare(Exception):
    """A probability is too small for floats."""


@dataclass(frozen=True)
class Steps:
    """The steps of some consecutive keys. `keys` and `gains` are good only until the stepper goes on."""

    first_exit: Ints
    keys: Words
    gains: Words
    programs: Programs
    room: int
    roundings: int

    def __len__(self) -> int:
        return len(self.first_exit) - 1


class Stepper:
    """A compiled program, with the memory that one thread needs to expand steps with it."""

    def __init__(
        self, program: Program, numbers: NumberTable, templates: Words | None = None, twin: Stepper | None = None
    ) -> None:
        """`templates` has the room and the roundings of each template that the program may come to.

        A `twin` has compiled the same program already.
        """
        rules = (
            twin._machine.rules.for_another_thread() if twin else compiled_rules(program, numbers, is_optimised=True)
        )
        self.program = program
        self._machine: Machine = Machine(rules, numbers)
        self._templates = np.zeros((1, 2), np.int64) if templates is None else templates
        self._used, self._large = np.zeros(STAMP + 1, np.int64), np.zeros(0)
        self._new_work(_FIRST_TABLE)
        self._new_output(_FIRST_EXITS, 1)

    @property
    def deciders(self) -> set[int]:
        """The seats that have had a decision in the programs written so far."""
        return {seat for seat in range(63) if self._used[DECIDERS] >> seat & 1}

    def _new_work(self, table: int) -> None:
        """A record has five words or more, which bounds how many nodes, options and slots a step can have."""
        machine, size = self._machine, len(self._machine.output)
        arrays: Any = {name: np.empty(size, np.int64 if name == "owner" else np.int32) for name in Work._fields[4:]}
        self._work = Work(machine.context, machine.input, machine.output, np.zeros(table, np.int64), **arrays)

    def _new_output(self, exits: int, width: int) -> None:
        require_memory(8 * exits * (width + self.program.totals + 6))
        first_exit, first_word, first_weight = (np.zeros(exits + 1, np.int32) for _ in range(3))
        keys, gains = np.empty((exits, width), np.int64), np.empty((exits, self.program.totals), np.int64)
        code, chances = np.empty(4 * exits, np.int32), np.empty(4 * exits, np.int64)
        self._output = Output(self._used, first_exit, keys, gains, first_word, first_weight, code, chances)

    def steps(self, keys: Words, writes_programs: bool) -> Iterator[Steps]:
        """Expands the steps of some keys, and yields them a bufferful at a time.

        Raises `StepFails`, `TooWide`, or `OverBudget` for a step that is too long or in which two pick at once.
        """
        machine, used = self._machine, self._used
        if 64 * keys.shape[1] > len(machine.input):
            machine.new_buffers(64 * keys.shape[1])
            self._new_work(len(self._work.table))
        while len(keys):
            used[:DECIDERS] = 0
            status, asked = protocol.TABLES_FULL, keys[: len(self._output.keys)]
            while status not in (protocol.DONE, protocol.PAUSED):
                code = (machine.rules.expand, machine.rules.add_chances, self._templates, writes_programs)
                status = steps.expand.compiled(self._work, self._output, asked, *code)
                machine.raise_exception(status)
                if status == protocol.MISTAKE:
                    raise StepFails(keys[used[STATES]])
                if machine.context[protocol.SUM_LOST]:
                    raise MemoryError
                if status == steps.KEYS_FULL or (status == protocol.PAUSED and not used[STATES]):
                    exits, width = self._output.keys.shape
                    self._new_output(*((exits, width + 1) if status == steps.KEYS_FULL else (4 * exits, width)))
                    used[:DECIDERS], status = 0, protocol.TABLES_FULL
                else:
                    self._make_room(status)
            yield self._written()
            keys = keys[used[STATES] :]

    def _make_room(self, status: int) -> None:
        if status == protocol.TABLES_FULL:
            self._new_work(4 * len(self._work.table))
        elif status not in (protocol.DONE, protocol.PAUSED):
            if status == protocol.TOO_LONG or not self._machine.make_room(status):
                raise OverBudget
            self._new_work(len(self._work.table))

    def _written(self) -> Steps:
        output, used, numbers = self._output, self._used.tolist(), self._machine.numbers
        if large := numbers.large[len(self._large) :]:
            self._large = np.append(self._large, [float(number) if 0 <= number <= 1 else 0.0 for number in large])
        weights, rows = np.empty(used[WEIGHTS]), slice(used[STATES] + 1)
        steps.to_floats(output.chances[: len(weights)], self._large, weights)
        if weights.min(initial=1) < _RAREST:
            raise TooRare
        firsts = output.first_word[rows].copy(), output.first_weight[rows].copy()
        programs = Programs(*firsts, output.code[: used[WORDS]].copy(), weights)
        exits = output.keys[: used[EXITS]], output.gains[: used[EXITS]]
        return Steps(output.first_exit[rows].copy(), *exits, programs, used[ROOM], used[ROUNDINGS])
