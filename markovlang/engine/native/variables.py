"""Where compiled rules keep their variables, and how they move those from and to keys and frames.

A variable is normally left to LLVM, which keeps it in a register. But each throw saves and restores the whole state, so
the code would grow with the variables times the throws. A state of many numbers is therefore kept as a row in memory,
and is copied whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from itertools import groupby

from markovlang.engine.native import streams
from markovlang.engine.native.assembly import Cell, Function, Word, routine
from markovlang.language.rules import Variable

ROW_FROM = 10
"""A state with at least so many variables that are not lists has them in a row."""
_LONGEST_VECTOR = 32


@routine
def _copy(f: Function, count: str, target: Word, source: Word) -> Word:
    """The count comes as text, so that there is a copy of this routine for each."""
    for start in range(0, int(count), _LONGEST_VECTOR):
        (target + 8 * start).copy_from(source + 8 * start, min(int(count) - start, _LONGEST_VECTOR))
    return target


class Variables:
    """The variables of the function that is being written. `cells` makes a cell for each of those outside the row."""

    def __init__(self, f: Function, cells: dict[Variable, Cell], state: Sequence[Variable]) -> None:
        words = [variable for variable in state if not variable.type.parts]
        self.f, self.cells = f, cells
        self._places = {variable: place for place, variable in enumerate(words if len(words) >= ROW_FROM else ())}
        self.row_length = len(self._places)
        self._row, row = f.row(self.row_length)
        cells.update(zip(self._places, row, strict=True))

    def outside_the_row(self, variables: Set[Variable]) -> list[Cell]:
        """Lists the cells of those of some variables that `save_row` does not save."""
        ordered = [*(variable for variable in self.cells if variable in variables), *(variables - self.cells.keys())]
        return [self.cells[variable] for variable in ordered if variable not in self._places]

    def save_row(self, address: Word) -> None:
        """Copies the row to an address."""
        if self.row_length:
            _copy(self.f, str(self.row_length), address, self._row)

    def restore_row(self, address: Word) -> None:
        """Copies the row back from an address."""
        if self.row_length:
            _copy(self.f, str(self.row_length), self._row, address)

    def read(self, layout: Sequence[Variable]) -> None:
        """Takes some variables from the input. The rest of the row becomes 0."""
        f = self.f
        if not self._places.keys() <= set(layout):
            with f.count(self.row_length) as entry:
                self._row.store(entry, 0)
        for run, in_row in self._runs(layout):
            if run[0].type.parts:
                self.cells[run[0]].set(streams.read(f, run[0].type))
                continue
            start = f.shared("input").take(8 * len(run))
            if in_row is not None:
                _copy(f, str(len(run)), in_row, start)
            else:
                for place, variable in enumerate(run):
                    self.cells[variable].set(start.load(place))

    def write(self, layout: Sequence[Variable]) -> None:
        """Appends some variables to the output."""
        f = self.f
        for run, in_row in self._runs(layout):
            if run[0].type.parts:
                streams.write(f, run[0].type, self.cells[run[0]].get())
                continue
            start = streams.claim(f, len(run))
            if in_row is not None:
                _copy(f, str(len(run)), start, in_row)
            else:
                for place, variable in enumerate(run):
                    start.store(place, self.cells[variable].get())

    def _runs(self, layout: Sequence[Variable]) -> Iterator[tuple[list[Variable], Word | None]]:
        """Cuts a layout into single lists and runs of words. A run that is a stretch of the row has its address."""

        def kind(placed: tuple[int, Variable]) -> object:
            place, variable = placed
            if variable.type.parts:
                return variable
            return self._places[variable] - place if variable in self._places else None

        for _, group in groupby(enumerate(layout), kind):
            run = [variable for _, variable in group]
            yield run, self._row + 8 * self._places[run[0]] if run[0] in self._places else None
