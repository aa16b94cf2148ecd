"""Finds every state of a game on two cores, and keeps only their keys."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue

import numpy as np

from markovlang.engine import symmetry
from markovlang.engine.derived_dice import with_derived_dice
from markovlang.engine.lowering import lower
from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.native.words import Words, fields_of, key_of
from markovlang.engine.program import Program
from markovlang.engine.seat_typing import treats_seats_alike
from markovlang.engine.staged.keys import KeySet, fields_in, row_of, widened
from markovlang.engine.staged.sharing import with_templates
from markovlang.engine.staged.stepper import Stepper
from markovlang.engine.staged.templates import Templates
from markovlang.language.diagnostics import Span
from markovlang.language.rules import Rules, Variable
from markovlang.model.graph import Flags, Ints, ints, owners
from markovlang.model.model import START, Key
from markovlang.runtime import progress
from markovlang.runtime.threads import CORES, two_cores

_JOB_EXITS, _FIRST_JOB = 100_000, 64
"""A job is about so many exits, which is short enough for Ctrl-C to be heard at once."""
_FIRST_STEPS, _LONG_TEMPLATE = 4, 50
"""The latter is in words of code. One throw of a few faces, and a pick of a few moves, take fewer."""
_SAMPLED = 100_000
"""About how many transitions are kept, to try progress measures on."""


class TooManyStates(Exception):
    """The game has more states than the limit allows."""


class Steppers:
    """A stepper for each core, all for one program. A job borrows one."""

    def __init__(self, program: Program, numbers: NumberTable, sizes: Words | None = None) -> None:
        first = Stepper(program, numbers, sizes)
        self.program, self.each = program, [first, *(Stepper(program, numbers, sizes, first) for _ in range(CORES - 1))]
        self._idle: SimpleQueue[Stepper] = SimpleQueue()
        for stepper in self.each:
            self._idle.put(stepper)

    @contextmanager
    def borrowed(self) -> Iterator[Stepper]:
        """Lends a stepper that no other thread is using."""
        stepper = self._idle.get()
        try:
            yield stepper
        finally:
            self._idle.put(stepper)


@dataclass(eq=False)
class CompiledGame:
    """The rules of a game with their templates, compiled for whole steps.

    If it `is_mirrored`, only the states in which the first seat is to move are kept, as `engine/symmetry.py` describes.
    """

    rules: Rules
    sizes: Mapping[Variable, int]
    excluded: set[Span]
    is_mirrored: bool
    states: KeySet = field(default_factory=KeySet)

    def __post_init__(self) -> None:
        self.numbers = NumberTable()
        self.templates = Templates(self.numbers, lambda: len(self.states))
        shared = self.rules if self.is_mirrored else with_templates(self.rules, self.templates, self.excluded)
        self.program = lower(with_derived_dice(shared, self.excluded), self.sizes, memoizes=True)
        stepping = symmetry.one_side(self.program, self.rules, False) if self.is_mirrored else self.program
        self.steppers = Steppers(stepping, self.numbers, self.templates.sizes)

    @property
    def deciders(self) -> set[int]:
        """The seats that have had a decision in the steps whose programs have been written."""
        steppers = [*self.steppers.each, *(family.stepper for family in self.templates.families)]
        seats = {seat for stepper in steppers for seat in stepper.deciders}
        return {0, 1} if seats and self.is_mirrored else seats

    def has_long_templates(self) -> bool:
        """Tells whether the templates of the first few steps are long, on average. Raises what a `Stepper` does."""
        keys, templates = self.row((START,)), self.templates
        for _ in range(_FIRST_STEPS if templates.families else 0):
            keys = joined([steps.keys[:_FIRST_JOB].copy() for steps in self.steppers.each[0].steps(keys, False)])
            if not len(keys):
                break
        return bool(templates.programs.first_word[templates.count] > _LONG_TEMPLATE * templates.count)

    def key(self, row: Words) -> Key:
        """Decodes a row of keys."""
        return key_of(fields_in(row), self.program.layouts, self.numbers)

    def row(self, key: Key) -> Words:
        """Encodes a key as a table of one row."""
        return row_of(fields_of(key, self.program.layouts, self.numbers))


@dataclass(frozen=True)
class _Found:
    """What one job has found."""

    states: int
    exits: int
    new: Words
    """The keys that were not known when it ran."""
    new_is_image: Flags
    sources: Ints
    targets: Words
    """A sample of the transitions, as the numbers of their sources and the keys of their targets."""
    has_mirrored_start: bool


@dataclass(eq=False)
class Exploration:
    """Numbers the states of a game breadth first, in `game.states`. The start has the number 0."""

    game: CompiledGame
    exits: int = 0
    has_mirrored_start: bool = False
    """Whether play can come to the mirror image of its one starting state, and so to that of every state."""
    _is_image: Flags = field(default_factory=lambda: np.zeros(1, np.bool_))
    """By state, whether it was first reached as its mirror image."""
    _samples: list[tuple[Ints, Words]] = field(default_factory=list)
    _stride: int = 1
    _has_one_start: bool = False

    def run(self, max_states: int) -> None:
        """Explores the whole game. Raises `TooManyStates`, and whatever a `Stepper` raises."""
        game, states = self.game, self.game.states
        steppers = game.steppers
        if game.is_mirrored and not treats_seats_alike(game.rules):
            steppers = Steppers(symmetry.both_sides(game.program, game.rules), game.numbers)
        states.add(game.row((START,)))
        waiting: deque[Future[_Found]] = deque()
        given, size = 0, _FIRST_JOB
        with two_cores() as submit:
            while waiting or given < len(states):
                while len(waiting) <= CORES and given < len(states):
                    count = min(size, (len(states) - given + 1) // 2 + _FIRST_JOB, len(states) - given)
                    waiting.append(submit(self._job(steppers, given, given + count)))
                    given += count
                found = waiting.popleft().result()
                self._add(found)
                size = max(min(_JOB_EXITS * found.states // (found.exits + 1), 4 * size, _JOB_EXITS), 1)
                if len(states) > max_states:
                    raise TooManyStates
                progress.report(f"Finding the states: {len(states):,} so far, of which {len(states) - given:,} wait")

    def _job(self, steppers: Steppers, start: int, stop: int) -> Callable[[], _Found]:
        states, keys, is_image = self.game.states, self.game.states.keys[start:stop], self._is_image[start:stop]
        stride = self._stride

        def found() -> _Found:
            parts, done, exits, has_mirrored_start = [], 0, 0, False
            with steppers.borrowed() as stepper:
                for steps in stepper.steps(keys, writes_programs=False):
                    numbers, source = states.find(steps.keys), owners(steps.first_exit) + done
                    lands_on_image = is_image[source] ^ (steps.gains[:, -1] != 0) & self.game.is_mirrored
                    if self._has_one_start:
                        has_mirrored_start |= bool((lands_on_image[numbers == 1] != self._is_image[1]).any())
                    new, sampled = numbers < 0, slice((start + done) % stride, None, stride)
                    parts.append(
                        (steps.keys[new], lands_on_image[new], source[sampled] + start, steps.keys[sampled].copy())
                    )
                    done, exits = done + len(steps), exits + len(numbers)
            new_keys, sides, sources, targets = zip(*parts, strict=True)
            flat = np.concatenate(sides), ints(np.concatenate(sources))
            return _Found(done, exits, joined(new_keys), *flat, joined(targets), has_mirrored_start)

        return found

    def _add(self, found: _Found) -> None:
        states, known = self.game.states, len(self.game.states)
        numbers = states.add(found.new)
        self._has_one_start |= known == 1 and len(states) == 2
        if len(states) > len(self._is_image):
            self._is_image = np.append(self._is_image, np.zeros(len(states), np.bool_))
        # Any way to a state will do, but what an earlier job has noted must stay.
        self._is_image[numbers[numbers >= known]] = found.new_is_image[numbers >= known]
        self.exits += found.exits
        self.has_mirrored_start |= found.has_mirrored_start
        self._samples.append((found.sources, found.targets))
        if self.exits > 2 * _SAMPLED * self._stride:
            self._stride = 2 * self._stride + 1
            self._samples = [(sources[::2].copy(), targets[::2].copy()) for sources, targets in self._samples]

    def sample(self) -> tuple[Ints, Ints]:
        """Gives the sources and the targets of some transitions from all over the game."""
        sources, targets = zip(*self._samples, strict=True)
        return ints(np.concatenate(sources)), self.game.states.find(joined(targets))


def joined(tables: tuple[Words, ...] | list[Words]) -> Words:
    """Stacks tables of keys, which may differ in width."""
    width = max(table.shape[1] for table in tables)
    return np.concatenate([widened(table, width) for table in tables])
