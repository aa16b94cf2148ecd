"""The backward pass: works out every column stage by stage, and keeps only the values and their errors."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from markovlang.engine.staged.interning import interned
from markovlang.language.diagnostics import mistake
from markovlang.model.graph import Flags, Floats, Ints, Objects, Signs
from markovlang.model.tape import Tape
from markovlang.query.staged.columns import Column
from markovlang.query.staged.staged_game import StagedGame
from markovlang.query.staged.suitability import Unsuited
from markovlang.runtime import memory, progress
from markovlang.runtime.threads import CORES, two_cores
from markovlang.solvers.chains import expansion_weight
from markovlang.solvers.staged import sweeps
from markovlang.solvers.staged.stage import CyclicStage, Equations, Moves, scratch_for
from markovlang.solvers.staged.sweeps import UNIT, Objective

_JOB_EXITS = 100_000
_NONE = np.zeros(0)
_TAPE_BYTES = 24, 40
"""About what a tape and the rows of a policy take, for each exit and for each state."""


@dataclass(frozen=True)
class StagedGoal:
    """A goal as a column: what it gains for each unit of each total, and the sense in which each seat plays."""

    column: Column
    factors: tuple[Fraction, ...]
    senses: Signs


@dataclass(eq=False)
class BackwardPass:
    """Works out a goal, if there is one, and the columns of some chains. `kind` sorts the final states."""

    game: StagedGame
    kind: Ints
    goal: StagedGoal | None
    columns: list[Column]
    deciders: set[int] = field(default_factory=set)
    _weights: dict[Any, Floats] = field(default_factory=dict)

    @property
    def _sides(self) -> int:
        return 1 + self.game.compiled.is_mirrored

    @property
    def _all(self) -> list[tuple[Column, int]]:
        """Each column, with how many entries it has for a state."""
        return [*([(self.goal.column, 1)] if self.goal else []), *((column, self._sides) for column in self.columns)]

    def run(self) -> None:
        """Solves all stages. Raises `StepsBack`, `Unsettled`, `Unsuited`, or `GameError` if memory will not do."""
        stages, new = self.game.stages, [pair for pair in self._all if not len(pair[0].values)]
        self._require_memory(sum(sides for _, sides in new))
        for column, sides in new:
            self._begin(column, sides)
        done, timed, began = 0, 0, time.monotonic()

        def report(number: int) -> None:
            left = (time.monotonic() - began) * (stages[-1].stop - stages[0].stop - done) / timed if timed else None
            estimate = f", about {_duration(left)} left" if left else ""
            progress.report(f"Solving stage {number:,} of {len(stages) - 1:,}{estimate}")

        try:
            with two_cores() as submit:
                for number, stage in enumerate(stages[1:], start=1):
                    report(number)
                    missing = [pair for pair in new if not self._load(*pair, stage)]
                    if missing and stage.stop > stage.start:
                        self._solve(
                            CyclicStage([], stage, submit, partial(report, number)), [each for each, _ in missing]
                        )
                        timed += stage.stop - stage.start
                    for pair in missing:
                        self._store(*pair, stage)
                    done += stage.stop - stage.start
        except BaseException:
            for column, _ in new:
                column.values = column.errors = _NONE
            raise

    def _require_memory(self, entries: int) -> None:
        """Raises if the values and the largest stage will not fit. A sample tells if that stage is held whole."""
        states, largest = self.game.first[-1], max(self.game.stages[1:], key=lambda stage: stage.stop - stage.start)
        needed = 16 * entries * states + (0 if self.game.compiled.states.is_indexed else 8 * states)
        held = (largest.stop - largest.start) * (_TAPE_BYTES[0] * self.game.exits // states + _TAPE_BYTES[1])
        if not memory.has_room(needed + held) and memory.has_room(needed):
            self._index()
            tape = next(self.game.tapes(slice(largest.start, min(largest.start + 1000, largest.stop)), largest))
            held *= bool(tape.target.max() >= largest.start)
        if not memory.has_room(needed + held):
            message = (
                f"solving these {states:,} states needs {memory.amount(needed + held)} of memory, more than is free"
            )
            hint = "ask fewer questions at once, close other programs, or try smaller params"
            raise mistake("out-of-memory", self.game.compiled.rules.span, message, hint)

    def _index(self) -> None:
        if not self.game.compiled.states.is_indexed:
            self.game.compiled.states.index()

    def _begin(self, column: Column, sides: int) -> None:
        size, finals, kinds = self.game.first[-1], self.game.first[1], len(column.ends) // self._sides
        column.values, column.errors = np.zeros(sides * size), np.zeros(sides * size)
        payoffs = np.array([float(payoff) for payoff in column.ends])
        for side in range(sides):
            column.values[side : sides * finals : sides] = payoffs[side * kinds :][self.kind]
        column.errors[: sides * finals] = np.abs(column.values[: sides * finals]) * UNIT

    def _name(self, column: Column, stage: slice) -> tuple[object, ...]:
        return self.game.stamp, column.name, self.goal and self.goal.column.name, stage.start

    def _load(self, column: Column, sides: int, stage: slice) -> bool:
        numbers, own = (
            self.game.shelf.load(self._name(column, stage), float),
            slice(sides * stage.start, sides * stage.stop),
        )
        if numbers is None or len(numbers) != 2 + 2 * (own.stop - own.start):
            return False
        column.meets_tie |= bool(numbers[0])
        self.deciders |= {seat for seat in range(2) if int(numbers[1]) >> seat & 1}
        column.values[own], column.errors[own] = numbers[2:].reshape(2, -1)
        return True

    def _store(self, column: Column, sides: int, stage: slice) -> None:
        if self.game.shelf.folder:
            own, heading = (
                slice(sides * stage.start, sides * stage.stop),
                [column.meets_tie, sum({1 << min(seat, 1) for seat in self.deciders})],
            )
            self.game.shelf.store(
                self._name(column, stage), np.concatenate([heading, column.values[own], column.errors[own]])
            )

    def _solve(self, stage: CyclicStage, columns: list[Column]) -> None:
        """Tapes that lead only to later stages are solved and dropped as they are made. The others are kept for now."""
        self._index()
        size, waiting = max(_JOB_EXITS * self.game.first[-1] // (self.game.exits + 1), 1), deque[Future[list[Tape]]]()
        size = min(size, max((stage.states.stop - stage.states.start) // (2 * CORES), 16))
        for start in range(stage.states.start, stage.states.stop, size):
            part = slice(start, min(start + size, stage.states.stop))
            waiting.append(stage.submit(partial(self._expanded, part, stage.states, columns)))
        while waiting:
            stage.tapes.extend(waiting.popleft().result())
            stage.report()
        self.deciders |= self.game.compiled.deciders
        self._require_goal(columns)
        if not stage.tapes:
            return
        objective = self._objective()
        if self.goal and self.goal.column in columns:
            stage.solve_goal(objective)
        for ways, own in self._by_strategies(columns).items():
            moves = stage.each(self._player(objective, ways), stage.tapes)
            for column in own:
                column.meets_tie |= any(each.meets_tie for each in moves)
                equations = stage.each(partial(Equations.of, terms=self._terms(column)), moves)
                stage.solve_chain(equations, len(objective.gain), column.values, column.errors)

    def _require_goal(self, columns: Sequence[Column]) -> None:
        if not self.goal and not all(column.at_random[seat] for column in columns for seat in self.deciders):
            raise Unsuited

    def _expanded(self, part: slice, stage: slice, columns: list[Column]) -> list[Tape]:
        kept = []
        for tape in self.game.tapes(part, stage):
            if tape.target.max() >= stage.start:
                kept.append(tape._replace(programs=interned(tape.programs)))
                continue
            objective, groups = self._objective(), self._by_strategies(columns)
            settles = self.goal is not None and self.goal.column in columns
            if not groups:
                sweeps.settle(tape, objective, scratch_for(tape))
            for ways, own in groups.items():
                moves, sign = self._player(objective, ways, settles)(tape), np.ones(len(objective.gain))
                for column in own:
                    if moves.meets_tie:
                        column.meets_tie = True
                    equations = Equations.of(moves, self._terms(column))
                    equations.relax(sign, column.values)
                    equations.bound(sign, column.values, column.errors, 0.0)
        return kept

    def _by_strategies(self, columns: Sequence[Column]) -> dict[tuple[bool, ...], list[Column]]:
        groups: dict[tuple[bool, ...], list[Column]] = {}
        for column in (column for column in self.columns if column in columns):
            groups.setdefault(column.at_random, []).append(column)
        return groups

    def _player(self, objective: Objective, ways: tuple[bool, ...], settles: bool = False) -> Callable[[Tape], Moves]:
        at_random: Flags = np.array([ways, ways[::-1]][: self._sides], np.bool_)
        return partial(Moves.of, goal=objective, at_random=at_random, flips=objective.sign < 0, settles=settles)

    def _by_label(self, name: object, weights: Callable[[list[Objects]], Any]) -> Floats:
        """Works out a number for each label from its exact gains, again only when there are new labels."""
        if len(known := self._weights.get(name, _NONE)) < self.game.labels:
            gains = [column[len(known) :] for column in self.game.gains()]
            known = np.append(known, np.broadcast_to(weights(gains), len(gains[0])).astype(float))
            self._weights[name] = known
        return known

    def _objective(self) -> Objective:
        compiled, goal, seats = self.game.compiled, self.goal, len(self.game.compiled.rules.players)
        factors = goal.factors if goal else ()
        gain = self._by_label("gain", lambda gains: sum(a * b for a, b in zip(gains, factors, strict=False)))
        sign = self._by_label("sign", lambda gains: 1 - 2 * gains[-1] if compiled.is_mirrored else 1)
        if goal:
            return Objective(
                goal.column.values, goal.column.errors, gain, sign, goal.senses, compiled.templates.programs
            )
        nothing = self._weights.setdefault("nothing", np.zeros(self.game.first[-1]))
        return Objective(nothing, nothing, gain, sign, np.ones(seats, np.int8), compiled.templates.programs)

    def _terms(self, column: Column) -> list[tuple[Floats, Floats, Floats]]:
        def weights(above: tuple[int, ...], factor: Fraction | int, gains: list[Objects]) -> Any:
            return expansion_weight(gains[: len(above)], (), above, column.powers) * factor

        return [
            (self._by_label((column, above), partial(weights, above, 1)), each.values, each.errors)
            if isinstance(each, Column)
            else (self._by_label((column, above), partial(weights, above, each)), _NONE, _NONE)
            for above, each in column.higher.items()
        ]


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} minutes" if seconds > 100 else f"{max(round(seconds, -1), 10):.0f} seconds"
