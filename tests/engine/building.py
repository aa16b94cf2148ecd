"""Short ways to build a game on both engines, and to read what was built."""

from collections import Counter
from concurrent.futures import Future
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from textwrap import dedent, indent
from unittest import mock

import pytest

from markovlang.engine.build import build
from markovlang.engine.interpreter import evaluate
from markovlang.engine.native import driver, lookahead
from markovlang.language.checker import check_game
from markovlang.language.diagnostics import GameError, Source
from markovlang.language.parsing.parser import parse_setting
from markovlang.language.values import Table
from markovlang.readers.reading import read_game_text

ENGINES = ("interpreter", "native")


def setting(text):
    return parse_setting(Source("--set", text))


def checked(text, *settings):
    return check_game(read_game_text(dedent(text), "test.yaml"), [setting(line) for line in settings], evaluate)


def with_step(code, head="state: {x: 0, y: 0}"):
    """A game that ends after one step, unless `code` ends that step itself."""
    return f"{dedent(head)}\nterminal: [over]\ntransitions:\n  go: |\n{indent(dedent(code), '    ')}\n    end game over"


def arrays(built):
    """Everything about a model, in a form that does not depend on the engine."""
    model, graph = built.model, built.model.graph
    labels = list(zip(graph.labels.probability, *graph.labels.columns, strict=True))
    plain = (graph.first_option, graph.first_edge, graph.target, model.site, model.owner[model.is_decision].packed)
    # The native engine remembers costly dice, and may then keep one at a hidden node instead of making it again.
    keys = [[value for value in model.keys[node] if not isinstance(value, Table)] for node in range(graph.nodes)]
    return keys, [labels[label] for label in graph.label], *(array.tolist() for array in plain)


def on_both(text, *settings):
    """The game as the native engine builds it, after checking that the interpreter builds the very same."""
    rules = checked(text, *settings).rules
    interpreted, native = (build(rules, engine, keeps_throws=True) for engine in ENGINES)
    assert native.engine == "native"
    assert arrays(native) == arrays(interpreted)
    return native


@contextmanager
def with_a_helper(in_turn=True):
    """Has even a small search use optimised code and the helper. The list gets how many words it put in each ring.

    `in_turn`, the helper runs just before each short spell of the search, so that no timing decides what it does.
    """
    put, compiled_rules, beside = [], driver.compiled_rules, lookahead.beside

    @contextmanager
    def first(job):
        done = Future()
        done.set_result(job())
        yield done

    running = lookahead.Helper.running

    @contextmanager
    def counted(self, *arguments):
        with running(self, *arguments) as ring:
            yield ring
        put.append(int(ring.marks[0]))

    def optimised(program, numbers, is_optimised):
        return compiled_rules(program, numbers, is_optimised=True)

    with (
        mock.patch.multiple(driver, SHARED_FROM=0, compiled_rules=optimised, _WORK=3000 if in_turn else driver._WORK),
        mock.patch.multiple(lookahead, beside=first if in_turn else beside, _RING_WORDS=1 << 11, _LONGEST_LEAD=1),
        mock.patch.object(lookahead.Helper, "running", counted),
    ):
        yield put


def failure(text, **limits):
    """The mistake met in play, which both engines must word alike."""
    rules, errors = checked(text).rules, []
    for engine in ENGINES:
        with pytest.raises(GameError) as caught:
            build(rules, engine, **limits)
        errors.append(caught.value)
    assert str(errors[0]) == str(errors[1])
    return errors[0].diagnostics[0]


def edges(graph, option):
    for edge in range(graph.first_edge[option], graph.first_edge[option + 1]):
        label = graph.label[edge]
        gains = tuple(column[label] for column in graph.labels.columns)
        yield int(graph.target[edge]), graph.labels.probability[label], gains


def whole_steps(built):
    """For the start (None) and each state, the chance of each (picks, next state, gains) in one step."""
    model, graph = built.model, built.model.graph

    @cache
    def onward(node):
        chances = Counter()
        for place, option in enumerate(range(graph.first_option[node], graph.first_option[node + 1])):
            pick = (built.picks(node)[place],) if model.is_decision[node] else ()
            for target, chance, gains in edges(graph, option):
                arrived = {((), model.state(target), (0,) * len(gains)): 1} if model.is_state[target] else None
                for (picks, state, more), rest in (arrived or onward(target)).items():
                    chances[pick + picks, state, tuple(map(sum, zip(gains, more, strict=True)))] += chance * rest
        return dict(chances)

    return {None: onward(0)} | {model.state(node): onward(node) for node in range(graph.nodes) if model.is_state[node]}


def starts(built, *names):
    return _by_values(((state, chance) for (_, state, _), chance in whole_steps(built)[None].items()), names)


def endings(built, *names):
    """The distribution of these variables at the end of a game without loops, if each option is equally likely."""
    model, graph = built.model, built.model.graph

    @cache
    def ends(node):
        chances = Counter({node: Fraction(1)} if graph.is_end[node] else {})
        options = range(graph.first_option[node], graph.first_option[node + 1])
        for option in options:
            for target, chance, _ in edges(graph, option):
                chances.update({end: chance * rest / len(options) for end, rest in ends(target).items()})
        return chances

    return _by_values(((model.state(node), chance) for node, chance in ends(0).items()), names)


def _by_values(chances, names):
    totals = Counter()
    for state, chance in chances:
        values = tuple(state.get(name) for name in names)
        totals[values if len(names) > 1 else values[0]] += chance
    return dict(totals)


def shares(results):
    """The distribution of equally likely results."""
    counts = Counter(results)
    return {result: Fraction(count, counts.total()) for result, count in counts.items()}


def best_value(built, worth, signs=(1, -1)):
    """Backward induction in a game without loops. `worth` scores a final state, and `signs` says who wants it high."""
    model, graph = built.model, built.model.graph

    @cache
    def value(node):
        if graph.is_end[node]:
            return worth(model.state(node))
        options = range(graph.first_option[node], graph.first_option[node + 1])
        values = [sum(chance * value(target) for target, chance, _ in edges(graph, option)) for option in options]
        return max(values, key=lambda worth: signs[model.owner.at(node)] * worth)

    return value(0)
