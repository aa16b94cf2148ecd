"""The graph is the interpreter's, whichever thread and whichever tier of machine code has expanded a node."""

from concurrent.futures import Future

import pytest
from engine.building import arrays, checked, failure, on_both, with_a_helper

from markovlang.engine.build import build
from markovlang.engine.native import compiled, driver
from markovlang.language.rules import Read
from markovlang.model.graph import where

GRID = """
params: {side: 30}
state: {x: 0, y: 0}
counters: [coins]
transitions:
  go: |
    x = min(side, x + roll(d3) // 2)
    y = min(side, y + roll(d2) - 1)
    coins += roll([0, 0, 1])
terminal: {corner: x + y == 2 * side}
"""
HANDS = """
params: {side: 4}
players: 2
state: {hand: {start: [], size: side}, big: 4000000000000}
transitions:
  draw: |
    let card = roll({1: 1e-30, 2: 1/3, 3: 2/3 - 1e-30})
    choose sign in [-1, 1]
    for i in 1..2:
      card += roll([0, 1])
    choose kept in [card, 1] by opponent
    hand = sorted(hand + [sign * kept])
    end turn
terminal: {full: len(hand) == side}
"""
LAMPS = "\n".join(
    [
        "params: {side: 9}",
        "state:",
        *(f"  lamp{k}: 0\n  list{k}: [{k}]" if k % 15 == 3 else f"  lamp{k}: 0" for k in range(40)),
        "transitions:",
        "  flip: |",
        "    let which = roll(d(side))",
        *(f"    if which == {k} and chance(1/2):\n      choose to in 0..1\n      lamp{4 * k} = to" for k in range(10)),
    ]
)


@pytest.mark.parametrize("text", [GRID, HANDS, LAMPS], ids=["grid", "hands", "lamps"])
def test_what_the_helper_has_expanded_is_taken_as_it_is(text):
    with with_a_helper() as put:
        on_both(text)
    assert sum(put) > 10_000


@pytest.mark.parametrize(("text", "side"), [(GRID, 300), (HANDS, 7), (LAMPS, 9)], ids=["grid", "hands", "lamps"])
def test_both_threads_at_once(text, side, monkeypatch):
    rules = checked(text, f"side={side}").rules
    monkeypatch.setattr("markovlang.engine.build.is_small", lambda *_: True)
    with with_a_helper(in_turn=False) as put:
        shared = build(rules, "native")
    monkeypatch.setattr(driver, "SHARED_FROM", 2**62)
    assert put and arrays(shared) == arrays(build(rules, "native"))


def test_a_probe_is_shared_too():
    built = on_both(GRID)
    states, x = where(built.model.is_state), built.model.rules.state[0]
    with with_a_helper() as put:
        seen = built.observe(Read(x.span, x.variable.type, x.variable), states)
    assert sum(put) and seen.array().tolist() == [built.model.state(node)["x"] for node in states]


def test_a_mistake_that_the_helper_meets_first_has_its_shortest_play():
    with with_a_helper() as put:
        found = failure(GRID.replace("roll([0, 0, 1])", "1 / (x * y - 399)"))
    assert sum(put) and found.message == "division by zero"


def test_optimised_code_takes_over_in_the_middle_of_a_search(monkeypatch):
    tiers, has_run = [], compiled.CompiledRules.has_run

    def at_once(job):
        done = Future()
        done.set_result(job())
        return done

    def slowly(self, _):
        tiers.append(self.is_optimised)
        has_run(self, 1e9 * (len(tiers) == 3))

    monkeypatch.setattr(compiled, "in_background", at_once)
    monkeypatch.setattr(compiled.CompiledRules, "has_run", slowly)
    monkeypatch.setattr(driver, "_WORK", 20_000)
    on_both(HANDS)
    assert tiers[:5] == [False, False, False, True, True]
