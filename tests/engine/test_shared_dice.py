"""In a large game several rolls become one. That must leave each whole step as it is."""

from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from engine.building import checked, whole_steps
from query.asking import ask, is_right, result

from markovlang.engine.build import build

FIGHT = """
let red = reversed(sorted(roll(d3) for i in 1..min(3, a)))
let white = reversed(sorted(roll(d3) for i in 1..min(2, b)))
for i in 0..min(len(red), len(white)) - 1:
  if red[i] > white[i]: b -= 1
  else: a -= 1
"""
THROW = "let dice = [roll(d3) for i in 1..4]\n"
STEPS = {
    "battle": FIGHT,
    "a local is read later": FIGHT + "c = red[0]",
    "a side is read after it has lost": FIGHT + "  if a > 2 and chance(1/2): b -= 1",
    "a minimum is taken inside the loop": "for i in 1..3:\n  if chance(1/2): a -= min(1, a)\nb -= 1",
    "a minimum is taken after a loss": "a -= roll(d2)\nb -= roll(d(min(3, max(a, 1))))",
    "a side is set": FIGHT.replace("a -= 1", "a = 0"),
    "a counter gains": FIGHT + "  coins += red[i]",
    "play may end in the loop": FIGHT + "  if red[i] == 1: end game over",
    "a decision follows": FIGHT + "choose extra in 0..1\nb -= extra",
    "counts": THROW + "a -= count(dice, 1)\nb -= max(x % 2 for x in dice) + (3 in dice)\nc = max(dice)",
    "an index": THROW + "a -= count(dice, 1)\nb -= dice[0]\nc = max(dice)",
    "an index of a comprehension": THROW + "b -= [x + 1 for x in dice][1]\nc = max(dice)",
    "the first of equals": THROW + "b -= 1 + argmax(dice)\nc = unique(dice)[0]",
    "a loop": THROW + "b -= 1\nfor x in dice: c = x",
    "an entry is set": THROW + "dice[0] = 1\nb -= 1\nc = max(dice)",
    "a decision sees the order": THROW + "choose x in dice\nb -= x",
    "the mover's own entry": "let dice = [roll(d2) for i in 1..own[me]]\nown[me] = 1 + sum(dice) % 3\nb -= 1\nend turn",
}


def game(step, sides="a: 4, b: 3"):
    head = f"players: 2\nstate: {{{sides}, c: 0, own: {{start: 2, per: player}}}}\ncounters: [coins]"
    body = "".join(f"    {line}\n" for line in step.strip().splitlines())
    return f"{head}\nterminal: {{over: a <= 0 or b <= 0}}\ntransitions:\n  go: |\n{body}"


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr("markovlang.engine.build.is_small", lambda *_: False)


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_each_whole_step_stays(step, as_if_large):
    rules = checked(game(step)).rules
    assert whole_steps(build(rules, "native")) == whole_steps(build(rules, "interpreter"))


def test_a_battle_has_no_hidden_node(as_if_large):
    model = build(checked(game(FIGHT)).rules, "native").model
    assert model.graph.nodes == model.states + 1


def test_a_long_battle():
    @cache
    def losses(red, white):
        throws = [sorted(each[:red])[::-1] + sorted(each[red:])[::-1] for each in product(range(3), repeat=red + white)]
        return [sum(each[i] <= each[red + i] for i in range(min(red, white))) for each in throws]

    @cache
    def wins(a, b):
        if a <= 0 or b <= 0:
            return Fraction(b <= 0)
        lost, pairs = losses(min(3, a), min(2, b)), min(a, b, 2)
        return sum(lost.count(k) * wins(a - k, b - pairs + k) for k in range(pairs + 1)) / len(lost)

    assert is_right(result(ask(game(FIGHT, "a: 60, b: 40"), "P(b <= 0)")), wins(60, 40))


def test_fourteen_dice_in_a_list():
    step = "let dice = [roll(d6) for i in 1..14]\nc = count(dice, 6) + (1 in dice)\nb = 0"
    assert is_right(result(ask(game(step), "P(c == 0)")), Fraction(4, 6) ** 14)
