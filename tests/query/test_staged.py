"""Solving in stages, forced on small games, against the whole graph in fractions and against brute force."""

import pickle
import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from query.asking import is_right, result, written
from query.test_symmetry import race
from solvers import brute_force
from solvers.tables import PLAIN, tables

import markovlang
from markovlang.engine.seat_typing import treats_seats_alike
from markovlang.engine.staged import exploring, stages
from markovlang.engine.staged.interning import interned
from markovlang.model.graph import ints, offsets
from markovlang.model.tape import Programs
from markovlang.query.staged import backward, staged_game, suitability
from markovlang.query.staged.solution import StagedSolution
from markovlang.runtime import memory

POKER_DICE = """
symbols: [high, low, pair]
state: {open: [high, low, pair], carried: 0}
counters: [score]
transitions:
  play: |
    let hand = roll(pool(3, d4))
    for again in 1..2:
      choose kept in subsets(hand)
      hand = sorted(kept + roll(pool(3 - len(kept), d4)))
    choose box in open
    open = without(open, [box])
    if box == high: score += sum(hand) + carried
    if box == low: score += 13 - sum(hand)
    if box == pair and len(unique(hand)) < 3: score += 7/2
    carried = max(hand) // 4
terminal:
  full: len(open) == 0
goal: maximize E(score)
"""
STRAIGHT = """
params: {last: 700}
state: {square: 0}
transitions:
  go: |
    if square == last - 3 and chance(1/3): square = 5
    else: square += roll([1, 2])
terminal:
  home: square >= last
"""


@pytest.fixture
def in_stages(monkeypatch):
    """Sends every game that is not asked for fractions to the stages. The list has the solutions that they gave."""
    solutions, solve = [], StagedSolution.solve

    def recorded(self, asked):
        solved = solve(self, asked)
        solutions.append(self)
        return solved

    monkeypatch.setattr(suitability, "goes_straight_to_stages", lambda *_: True)
    monkeypatch.setattr(stages, "_SMALL", 2)
    monkeypatch.setattr(StagedSolution, "solve", recorded)
    return solutions


def agree(game, *questions):
    truths = [result(answer) for answer in game.solve(*questions, arithmetic="exact")]
    report = game.solve(*questions)
    for answer, truth in zip(report, truths, strict=True):
        assert truth.width < Fraction(1, 10**20)
        assert is_right(result(answer), truth.low, truth.width), answer
    return report


@pytest.mark.parametrize(
    ("name", "changes", "questions"),
    [
        ("three_towers", {}, ["E(steps)", "Var(steps)", "SD(steps)", "E(steps ** 3) / E(steps)"]),
        ("bearoff", {}, ["value()", "E(steps) with p1 = random"]),
        ("pig_turn", {}, ["value()", "E(total)", "P(total > 0) with p1 = random"]),
        ("pig", {"target": 12}, ["P(winner == p1)", "E(steps given winner == p2) with p1 = random, p2 = random"]),
        ("ur", {"pieces": 1}, ["P(winner == p1)", "E(steps)", "P(winner == p1) with p2 = random"]),
        ("tennis", {}, ["P(held)", "E(steps given held)"]),
    ],
)
def test_reference_games_agree_with_fractions(in_stages, name, changes, questions):
    game = markovlang.load(name, **changes)
    assert agree(game, *questions).states == game.check().states
    assert in_stages


def test_shared_dice_become_templates(in_stages):
    agree(markovlang.loads(POKER_DICE), "E(score)", "SD(score) with p1 = random", "P(carried == 1) with p1 = random")
    assert in_stages[0].game.compiled.templates.count > 0


@pytest.mark.parametrize(
    ("changes", "is_mirrored"),
    [({}, True), ({"bonus": "(me == p1 and score[me] == 2)"}, False), ({"target": "target + (me == p2)"}, False)],
)
def test_only_a_symmetric_game_is_mirrored(in_stages, changes, is_mirrored):
    agree(markovlang.loads(race(**changes)), "P(winner == p1)", "E(score[p2] + steps) with p1 = random, p2 = random")
    assert in_stages[0].game.compiled.is_mirrored == is_mirrored


@pytest.mark.parametrize(
    ("rule", "is_proved"),
    [
        ("score[me] += 1 + score[opponent] % 2", True),
        ("choose n in 1..2 by opponent\n    score[opponent] += n", True),
        ("score[p1] += 1", False),
        ("score[me] += 1 + (me == p2)", False),
        ("score[me] += 1 + argmax(score)", False),
        ("score[me] += 1 + score[players[0]]", False),
        ("choose n in 1..2 by p1\n    score[me] += n", False),
        ("score[me] += 1\n    end turn to p1", False),
        ("score[me] += 1 + (me < opponent)", False),
        ("for p in players: score[p] += 1 + sum(score) % 2", False),
        ("score[me] += 1\n    if score[me] == 2: end game won winner p2", False),
    ],
)
def test_symmetry_is_proved_only_of_rules_that_cannot_tell_the_players_apart(rule, is_proved):
    text = (
        "players: 2\nstate:\n  score: {start: 0, per: player}\nterminal:\n  won: {when: 'score[me] > 3', winner: me}\n"
    )
    game = markovlang.loads(
        f"{text}transitions:\n  go: |\n    {rule}\n    end turn\n".replace("p1\n    end turn", "p1")
    )
    assert treats_seats_alike(game._latest.game.rules) == is_proved


@settings(max_examples=10)
@given(tables(size=6, choices=2, seats=2, weights=PLAIN))
def test_invented_games_agree_with_brute_force(in_stages, table):
    """Where play can go on for ever the stages must give up, and not give a wrong answer."""
    game = markovlang.loads(written(table, 2))
    assert is_right(result(game.solve("value()")[0]), brute_force.game_values(table, Fraction(1, 2))[0])


@pytest.mark.parametrize("seed", range(4))
def test_invented_races_agree_with_fractions(in_stages, seed):
    luck = random.Random(seed)
    steps = [[luck.randint(-1, 2) for _ in range(2)] + [luck.randint(1, 3)] for _ in range(3)]
    text = f"""
    players: {1 + seed % 2}
    params: {{steps_of: {steps}, tolls: {[luck.randint(-3, 3) for _ in range(12)]}}}
    state: {{lap: 0, place: 0}}
    counters: [coins]
    transitions:
      go: |
        choose gear in 0..2
        place = max(place + roll(steps_of[gear]), 0)
        coins += tolls[place + gear] / 3
        if chance(1/5) or place > 5:
          lap += 1
          place = place % 3
        end turn
    terminal:
      over: lap == 4
    goal: {luck.choice(["maximize", "minimize"])} E(2 * coins + place)
    """.replace("\n    ", "\n")
    randomly = "p1 = random" + ", p2 = random" * (seed % 2)
    agree(markovlang.loads(text), "value()", f"Var(coins + steps) with {randomly}", f"P(place == 1) with {randomly}")
    assert len(in_stages[0].game.stages) >= 6


def test_a_measure_that_fails_late_is_dropped(in_stages, monkeypatch):
    """The one step back is near the end of the search, and the sample of steps misses it."""
    steps_back, sort = [], staged_game.StagedGame.sort
    monkeypatch.setattr(exploring, "_SAMPLED", 10)
    monkeypatch.setattr(
        staged_game.StagedGame, "sort", lambda self, *step: steps_back.extend(step) or sort(self, *step)
    )
    agree(markovlang.loads(STRAIGHT), "E(steps)", "P(square == last)")
    assert steps_back
    assert in_stages


def test_a_mistake_in_a_late_state_is_reported(in_stages):
    with pytest.raises(markovlang.GameError, match=r"(?s)zero.*square = 650"):
        markovlang.loads(STRAIGHT.replace("roll([1, 2])", "1 + 0 // (square - 650)")).solve("E(steps)")


def test_too_little_memory_is_told_before_the_solving(in_stages, monkeypatch):
    monkeypatch.setattr(backward, "memory", SimpleNamespace(has_room=lambda _: False, amount=memory.amount))
    monkeypatch.setattr(backward.BackwardPass, "_solve", None)
    with pytest.raises(markovlang.GameError, match="states needs 1 MB of memory"):
        markovlang.load("three_towers").solve("E(steps)")


def test_a_sweep_goes_through_the_stages(in_stages):
    sweep = markovlang.load("three_towers").sweep({"a": [2, 3]}, "E(steps) with b = 4, c = 5", jobs=1)
    assert [answers[0].value for _, answers in sweep.rows] == pytest.approx([3 * a * 20 / (a + 9) for a in (2, 3)])
    assert len(in_stages) == 2


def test_check_searches_a_game_that_is_too_large_to_build(monkeypatch):
    states = markovlang.load("ur").check().states
    monkeypatch.setattr(suitability, "is_at_its_limit", lambda _: True)
    checkup = markovlang.load("ur").check()
    assert (checkup.kind, checkup.states, checkup.errors) == (None, states, [])
    assert "Every state was searched" in str(checkup)


def worths(advice):
    return [
        (decision["at"], {str(option["pick"]): pytest.approx(option["value"]) for option in decision["options"]})
        for decision in advice.to_json()["rows"]
    ]


@pytest.mark.parametrize(
    ("load", "at"),
    [
        (lambda: markovlang.loads(POKER_DICE), {"open": "[high, pair]", "carried": 1, "hand": [1, 2, 4]}),
        (lambda: markovlang.load("pig", target=12), {"score[p1]": 4, "score[p2]": 7, "total": 3, "me": "p2"}),
        (lambda: markovlang.load("pig", target=12), {"score[p1]": 1, "total": 5}),
    ],
)
def test_the_best_pick_in_a_position_comes_from_the_stages(in_stages, load, at):
    """The last position is one that play never reaches."""
    truth = worths(load().strategy(at=at, arithmetic="exact"))
    assert truth
    assert worths(load().strategy(at=at)) == truth
    assert in_stages


@pytest.mark.parametrize("player", ["p1", "p2"])
def test_a_match_is_played_one_step_at_a_time(in_stages, player):
    game = markovlang.load("pig", target=12)
    # With some seeds the other player wins in the first turn.
    match, picks = next(each for seed in range(9) if not (each := game.play(player, seed=seed)).is_over), 0
    while not match.is_over:
        scores = dict(zip(("score[p1]", "score[p2]"), match.state["score"], strict=True))
        truth = markovlang.load("pig", target=12, me=player, total=match.state["total"], **scores)
        assert match.value == pytest.approx(truth.solve(f"P(winner == {player})", arithmetic="exact")[0].value)
        assert match.pick(next(iter(match.hint()))) == 0
        picks += 1
    assert picks
    assert "Game over" in repr(pickle.loads(pickle.dumps(match)))
    assert len(in_stages) == 1


class TestKeeping:
    QUESTIONS = ("E(score)", "Var(score) with p1 = random")

    @pytest.fixture
    def solved(self, in_stages, monkeypatch):
        """The list gets the first state of each stage that is really solved."""
        starts, solve = [], backward.BackwardPass._solve

        def recorded(self, stage, columns):
            starts.append(stage.states.start)
            solve(self, stage, columns)

        monkeypatch.setattr(backward.BackwardPass, "_solve", recorded)
        return starts

    def values(self, folder, text=POKER_DICE):
        return pytest.approx([answer.value for answer in markovlang.loads(text).solve(*self.QUESTIONS, keep=folder)])

    def truths(self, text=POKER_DICE):
        return [answer.value for answer in markovlang.loads(text).solve(*self.QUESTIONS, arithmetic="exact")]

    def test_a_second_run_solves_nothing(self, solved, tmp_path):
        assert self.truths() == self.values(tmp_path / "new")
        solved.clear()
        assert self.truths() == self.values(tmp_path / "new", f"# A comment changes nothing.\n{POKER_DICE}")
        assert markovlang.loads(POKER_DICE).strategy(at={"open": "[low]"}, keep=tmp_path / "new").decisions
        assert not solved

    def test_other_rules_are_solved_anew(self, solved, tmp_path):
        self.values(tmp_path)
        for other in (POKER_DICE.replace("7/2", "9/2"), POKER_DICE.replace("maximize", "minimize")):
            assert self.truths(other) == self.values(tmp_path, other)

    def test_an_interrupted_run_goes_on_from_its_last_whole_stage(self, solved, tmp_path, monkeypatch):
        store = backward.BackwardPass._store

        def interrupted(*arguments):
            if len(solved) == 3:
                raise KeyboardInterrupt
            store(*arguments)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(backward.BackwardPass, "_store", interrupted)
            self.values(tmp_path)
        assert self.truths() == self.values(tmp_path)
        assert solved[3] == solved[2]

    @pytest.mark.parametrize("damage", ["cut", "flip", "swap", "delete"])
    def test_damaged_files_are_worked_out_again(self, solved, tmp_path, damage):
        self.values(tmp_path)
        files = sorted(tmp_path.iterdir())
        contents = [file.read_bytes() for file in files]
        for place, file in list(enumerate(files))[::3]:
            data = contents[place]
            flipped = data[:90] + bytes([data[90] ^ 64]) + data[91:]
            file.write_bytes({"cut": data[:-9], "flip": flipped}.get(damage, contents[place - 1]))
            if damage == "delete":
                file.unlink()
        solved.clear()
        assert self.truths() == self.values(tmp_path)
        assert solved

    def test_a_folder_that_cannot_be_made_is_named(self, solved, tmp_path):
        (tmp_path / "file").touch()
        with pytest.raises(markovlang.GameError, match="cannot be kept in"):
            self.values(tmp_path / "file" / "folder")


def test_equal_programs_are_stored_once():
    listed = [([7, 8], [0.5]), ([7, 8], [0.25]), ([7, 8, 9], [0.5]), ([7, 8], [0.5]), ([7, 9], [])] * 3
    codes, weights = zip(*listed, strict=True)
    firsts = (offsets(list(map(len, parts))) for parts in (codes, weights))
    shared = interned(Programs(*firsts, ints(np.concatenate(codes)), np.concatenate(weights)))
    assert (len(shared.code), len(shared.weights)) == (2 + 2 + 3 + 2, 3)
    for word, weight, (code, chances) in zip(shared.first_word, shared.first_weight, listed, strict=True):
        assert shared.code[word:][: len(code)].tolist() == code
        assert shared.weights[weight:][: len(chances)].tolist() == chances


BOARD = """
players: 2
state:
  track: {start: "[false] * 40", per: player}
  waiting: {start: 2, per: player}
  home: {start: 0, per: player}
transitions:
  move: |
    let pips = roll([9, 20]) + LONGER
    choose s in 0..39 where (waiting[me] > 0 if s == 0 else track[me][s]) and (s + pips > 39 or not track[me][s + pips])
    else: end turn
    if s == 0: waiting[me] -= 1
    else: track[me][s] = false
    if s + pips > 39: home[me] += 1
    else: track[me][s + pips] = true
    end turn
terminal:
  won: {when: "home[me] == 2", winner: me}
"""


@pytest.mark.parametrize(("longer", "is_mirrored"), [("0", True), ("(me == p2)", False)])
def test_a_board_that_ends_in_empty_squares(in_stages, monkeypatch, longer, is_mirrored):
    """Fresh memory is mostly zeros, which would hide a read of what was never written."""
    monkeypatch.setattr(np, "empty", np.ones)
    game = markovlang.loads(BOARD.replace("LONGER", longer))
    agree(game, "P(winner == p1)", "P(home[p2] == 1) with p1 = random, p2 = random")
    compiled = in_stages[0].game.compiled
    assert compiled.is_mirrored == is_mirrored and (is_mirrored or compiled.templates.count)


def test_second_throws_that_are_written_out_cost_no_more_than_in_a_loop(in_stages):
    loop = POKER_DICE[POKER_DICE.index("    for again") : POKER_DICE.index("    choose box")]
    once = "    choose {0} in subsets(hand)\n    hand = sorted({0} + roll(pool(3 - len({0}), d4)))\n"
    lengths = []
    for text in (POKER_DICE, POKER_DICE.replace(loop, once.format("first") + once.format("second"))):
        agree(markovlang.loads(text), "E(score)")
        lengths.append(in_stages[-1].game.compiled.templates.programs.first_word[1])
    assert lengths[1] <= lengths[0]
