"""On games invented at random, both engines build one graph, and it is the one that brute force finds."""

from contextlib import nullcontext
from unittest import mock

from engine.building import failure, on_both, whole_steps, with_a_helper
from engine.invented import Inventor
from engine.referee import Referee, TooManyWays
from hypothesis import HealthCheck, given, note, reject, settings
from hypothesis import strategies as st

from markovlang.engine.native import driver, machine, variables


def compare_with_referee(text, players, transitions):
    try:
        expected = Referee(players, transitions).whole_steps()
    except (ArithmeticError, LookupError, ValueError):
        assert failure(text).details
    else:
        assert whole_steps(on_both(text)) == expected


@settings(max_examples=24, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True))
def test_both_engines_agree_with_the_referee(random):
    text, players, transitions = Inventor(random).game()
    note(text)
    try:
        # With so little room, the native search is stopped and resumed at all sorts of places.
        with (
            mock.patch.object(driver, "_FIRST_SIZE", 64),
            mock.patch.multiple(machine, _FIRST_SCRATCH=8, _FIRST_OUTPUT=64),
            mock.patch.object(variables, "ROW_FROM", random.choice([1, 10])),
            with_a_helper() if random.random() < 0.5 else nullcontext(),
        ):
            compare_with_referee(text, players, transitions)
    except TooManyWays:
        reject()
