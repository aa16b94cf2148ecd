"""Large components that do not lead to each other are solved at once, and the others in their order."""

from fractions import Fraction

import pytest
from query.asking import ask, is_right, result

from markovlang.solvers.arithmetic import approximation, plans

# A walk in each room lasts 3 * 3 steps, and then play moves on to one of two further rooms.
ROOMS = """
state: {east: 0, north: 0, x: 3}
transitions:
  walk: |
    if x in [0, 6]:
      x = 3
      if chance(1/3): east += 1
      else: north += 1
    else: x += roll([-1, 1])
terminal: {out: east + north == 5}
"""


@pytest.mark.parametrize(
    ("question", "truth"),
    [
        ("E(steps)", 5 * 10),
        ("E(east)", Fraction(5, 3)),
        ("distribution(east == 0)", {True: Fraction(32, 243), False: Fraction(211, 243)}),
    ],
)
def test_rooms(question, truth, monkeypatch):
    widths, on_both_cores = [], approximation.on_both_cores
    monkeypatch.setattr(plans, "NEWTON_CUTS", 0)
    monkeypatch.setattr(plans, "_SHARED", 0)
    monkeypatch.setattr(
        approximation, "on_both_cores", lambda work, jobs: widths.append(len(jobs)) or on_both_cores(work, jobs)
    )
    assert is_right(result(ask(ROOMS, question, "float")), truth)
    assert set(widths) == {1, 2, 3, 4, 5}
