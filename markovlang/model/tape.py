"""The steps of some states as small programs, which give a state's value from the values of the states it leads to.

A step is an acyclic graph of throws and decisions. Its **exits** are the distinct pairs of a next state and the gains
on the way there. Its program works on a row of slots. The exits come first, and each instruction fills the next one:

| Instruction | Words after the first | Fills its slot with |
|---|---|---|
| `MEAN` | n slots | Their mean, weighted by the next n `weights`. |
| `PICK` + seat | n slots | The best of them for the player in that seat. |
| `CALL` | a template, n slots | The value of that template, whose exits they are. |
| `RETURN` | 1 slot | Nothing. That slot is the result. |

The first word of an instruction is `n << SHIFT | kind`. A program starts with one word, its number of slots. A
**template** is a part of a step that many states share. It is kept once, as a program of the same form.
"""

from __future__ import annotations

from typing import NamedTuple

from markovlang.model.graph import Floats, Ints

MEAN, CALL, RETURN, PICK = range(4)
SHIFT = 7
KIND = (1 << SHIFT) - 1


class Programs(NamedTuple):
    """Some programs, and where the words and the weights of each begin."""

    first_word: Ints
    first_weight: Ints
    code: Ints
    weights: Floats


class Tape(NamedTuple):
    """The steps of consecutive states."""

    start: int
    """The number of the first state."""
    programs: Programs
    first_exit: Ints
    target: Ints
    label: Ints
    """For each exit, the number of its row of gains."""
    room: int
    """The most slots that one step needs, with those of its templates."""
    roundings: int
    """The most roundings on a path through one step."""
