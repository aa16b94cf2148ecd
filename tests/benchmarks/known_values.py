"""Answers to check the benchmarks against, each worked out in floats by a method for that game alone."""

from collections import Counter
from itertools import product
from math import cos, factorial, fsum, pi, prod, sin


def ruin_ends_at(step, goal):
    """The chance that a fair game from the middle ends at this step, by the eigenvalues of the walk (Feller XIV.5)."""
    angles = (pi * k / goal for k in range(1, goal))
    return 2 / goal * fsum(cos(a) ** (step - 1) * sin(a) * sin(a * goal / 2) for a in angles)


def attacker_wins(armies):
    losses = {}
    for red, white in product((1, 2, 3), (1, 2)):
        throws = [(sorted(each[:red]), sorted(each[red:])) for each in product(range(6), repeat=red + white)]
        lost = Counter(sum(a <= b for a, b in zip(one[::-1], other[::-1], strict=False)) for one, other in throws)
        losses[red, white] = [(k, min(red, white) - k, count / len(throws)) for k, count in lost.items()]
    wins = {}
    for a, d in product(range(armies + 1), repeat=2):
        onward = losses[min(a, 3), min(d, 2)] if a and d else []
        wins[a, d] = sum(chance * wins[a - own, d - other] for own, other, chance in onward) if d else 1
    return wins[armies, armies]


def first_wins_tenzi(dice):
    """Each player's number of throws is independent of the other's, and the first player wins a tie."""
    held = Counter()
    for counts in product(range(dice + 1), repeat=5):
        if sum(counts) <= dice:
            hand = (*counts, dice - sum(counts))
            held[max(hand)] += factorial(dice) / prod(map(factorial, hand)) / 6**dice
    done_by = [0] + [sum(p * (1 - (5 / 6) ** later) ** (dice - k) for k, p in held.items()) for later in range(400)]
    return fsum((done_by[n] - done_by[n - 1]) * (1 - done_by[n - 1]) for n in range(1, len(done_by)))
