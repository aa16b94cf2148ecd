"""Games as people write them, and models that others wrote, beside Storm."""

import json
from fractions import Fraction
from itertools import chain
from statistics import geometric_mean

from known_values import attacker_wins, first_wins_tenzi, ruin_ends_at
from timing import (
    CASES,
    HERE,
    markovlang,
    megabytes,
    print_table,
    require,
    require_answer,
    seconds,
    solved,
    storm,
    timed,
    typical,
    verdict,
)

REAL, FAULTS = CASES / "real", CASES / "faults"
TITLES = {
    "hog": "Hog",
    "farkle_solo": "Solitaire Farkle",
    "dnd_duel": "A duel with d20s, three questions",
    "blackjack": "Blackjack, three questions",
    "chutes_race": "Chutes and Ladders for three, two questions",
}
OTHERS = [
    ("A slippery grid of 200 by 200", "slippery_grid", 200, "value()", "1345.2428780112584"),
    ("The median length of a ruin game to 1,000", "ruin", 1000, "median(steps)", 189374),
    # Each step permutes the states, so all have the same share.
    ("A well-mixed chain of 100,003 states", "scramble", 100003, "E(long_run(x < 100))", Fraction(100, 100003)),
]
LARGE, PATIENCE = 500_000, 120


def real_games(rounds):
    """The unit Y is the time that Storm takes to build Pig to 100."""
    unit = typical([storm("pig", "T=100", "build") for _ in range(rounds)]).seconds
    known = json.loads((REAL / "expected.json").read_text())

    def row(title, arguments, truths):
        run = solved(arguments, rounds)
        for place, answer in enumerate(run.report["answers"]):
            if (truth := truths.get(answer["title"])) is not None:
                require_answer(run, truth, 9, place)
        require(set(truths) <= {answer["title"] for answer in run.report["answers"]}, f"{title} lacks an answer")
        return cells(title, run)

    def cells(title, run):
        return title, seconds(run.seconds), f"{run.seconds / unit:.1f} Y", megabytes(run.megabytes)

    cases = [
        (title, (REAL / f"{name}.yaml",), {question: each["value"] for question, each in known[name].items()})
        for name, title in TITLES.items()
    ]
    cases += [
        (title, (FAULTS / f"{name}.yaml", "--set", f"n={size}", "--ask", question), {question: truth})
        for title, name, size, question, truth in OTHERS
    ]
    mean = known["blackjack"]["Return"]["value"]
    cases += [
        ("Blackjack, the mean alone", (REAL / "blackjack.yaml", "--ask", "E(net)"), {"E(net)": mean}),
        (
            "A battle in Risk, 300 against 300",
            (HERE / "games" / "risk.yaml",),
            {"The attacker wins": attacker_wins(300)},
        ),
        ("Tenzi, with twelve dice in a list", (HERE / "games" / "tenzi.yaml",), {"First": first_wins_tenzi(12)}),
    ]
    heads = ("Work", "Time", f"With Y = {seconds(unit)}", "Peak")
    others = ((title, work(rounds)) for title, work in WITHOUT_ONE_NUMBER.items())
    print_table(heads, chain((row(*case) for case in cases), (cells(*each) for each in others)))


def lengths_of_ruin(rounds):
    """A game ends at step 500 only if all its steps go the same way."""
    run = solved((FAULTS / "ruin.yaml", "--set", "n=1000", "--ask", "distribution(steps)"), rounds)
    first = run.report["answers"][0]["value"][0]
    low, high = map(Fraction, first["bounds"])
    require(first["value"] == 500 and low <= Fraction(2, 2**500) <= high, f"the distribution begins with {first}")
    for entry in run.report["answers"][0]["value"][5000::100]:
        require(abs(entry["probability"] / ruin_ends_at(entry["value"], 1000) - 1) < 1e-8, f"{entry} is wrong")
    return run


def dense_matrix(rounds):
    runs = [timed(HERE / "dense_matrix.py") for _ in range(rounds + 1)]
    return typical(runs[1:])


WITHOUT_ONE_NUMBER = {
    "The distribution of the length of a ruin game to 1,000": lengths_of_ruin,
    "`from_matrix` with 2,000 by 2,000 random floats, and a long-run share": dense_matrix,
}


def prism_set(folder):
    """The folder's `expected.json` gives each case a `file`, `arguments`, `states` and `answers` by title."""
    ratios = []

    def row(name, case):
        files = [folder / word if (folder / word).is_file() else word for word in case["arguments"]]
        # A first run warms the kernels.
        ours = [markovlang("solve", folder / case["file"], *files) for _ in range(2)][-1]
        theirs = timed(HERE / "storm" / "run_case.py", folder / case["file"], *files, patience=PATIENCE)
        for answer in ours.report["answers"]:
            known = case["answers"][answer["title"]]
            gap = 0 if answer["value"] == known["value"] else abs(answer["value"] - known["value"])
            require(not gap or gap <= known.get("tolerance", 1e-8 * abs(known["value"])), f"{name}: {answer}")
        ratios.extend([theirs.seconds / ours.seconds] * (case["states"] > LARGE))
        times, peaks = (
            (seconds(ours.seconds), seconds(theirs.seconds)),
            map(megabytes, (ours.megabytes, theirs.megabytes)),
        )
        return name, *times, verdict(ours, theirs), *peaks

    cases = json.loads((folder / "expected.json").read_text())
    heads = ("Model", "markovlang", "Storm", "Ratio", "Peak, markovlang", "Peak, Storm")
    print_table(heads, (row(*case) for case in cases.items()))
    if ratios:
        print(f"\nOver {LARGE:,} states, Storm takes {geometric_mean(ratios):.1f} times as long in the geometric mean.")
