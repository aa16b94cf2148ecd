"""Computes each statistic of a Markov chain, in a given arithmetic. A new statistic gets a case in `_computed`.

Most come from the `Law` of the quantity X and the condition C, which must have a positive probability:

    E(X given C) = E(X * [C]) / P(C)
    Var(X given C) = E((X - c) ** 2 given C) - (E(X given C) - c) ** 2, for any constant c

A probability is the mean of a truth value. The distribution, the mode and quantiles are read off the law's
`MassFunction`. So `E(steps)` is computed by `TerminalLaw.expectation` in `laws.py`.
"""

from __future__ import annotations

import math
import re
from fractions import Fraction
from typing import TYPE_CHECKING, Any, assert_never

import numpy as np

from markovlang.language.diagnostics import GameError, brief, mistake
from markovlang.language.queries import (
    Distance,
    DistributionOf,
    Expectation,
    Least,
    MixingTime,
    ModalValue,
    Most,
    Probability,
    Quantile,
    Shares,
    StandardDeviation,
    Statistic,
    Variance,
)
from markovlang.language.rules import STEPS, Expression
from markovlang.model.graph import Graph, Ints, distinct
from markovlang.query.monitors.atoms import Decomposition
from markovlang.query.monitors.monitor import ReadsEndlessPlay, monitor_for
from markovlang.query.monitors.polynomials import is_infinity, terms_of
from markovlang.query.product import ProductModel
from markovlang.query.statistics import mixing
from markovlang.query.statistics.laws import Law, TerminalLaw, chain_endings, polynomial_mean, raise_mistakes
from markovlang.query.statistics.long_run import absorbing, common_gain, lasting_states, state_shares
from markovlang.query.statistics.mass_function import LISTED, AmbiguousValue, Distribution
from markovlang.query.statistics.transient import transient_law
from markovlang.solvers.arithmetic.base import Arithmetic, Equations
from markovlang.solvers.bounds import Bounds, Unsettled
from markovlang.solvers.chains import closed_classes, end_chances
from markovlang.solvers.graphs.transforms import with_stopping

if TYPE_CHECKING:
    from markovlang.query.statistics.continuous.law import TimedLaw

_OfQuantity = (
    Probability | Expectation | Variance | StandardDeviation | DistributionOf | ModalValue | Least | Most | Quantile
)


def statistic_of(chain: ProductModel, statistic: Statistic, arithmetic: Arithmetic) -> Any:
    """Computes a statistic of a chain. Returns `Bounds`, a `Distribution`, or a value that is not a number."""
    try:
        return _computed(chain, statistic, arithmetic)
    except ReadsEndlessPlay as error:
        raise endless_mistake(error, chain, arithmetic) from None
    except AmbiguousValue as doubt:
        if statistic.type.kind not in ("whole", "number"):
            raise
        return Bounds(doubt.least, doubt.most)


def _computed(chain: ProductModel, statistic: Statistic, arithmetic: Arithmetic) -> Any:
    if isinstance(statistic, Shares):
        return shares(chain, statistic.quantity, arithmetic)
    if isinstance(statistic, Distance):
        return mixing.distance(chain, statistic.steps, arithmetic)
    if isinstance(statistic, MixingTime):
        return mixing.mixing_time(chain, statistic, arithmetic)
    split = Decomposition([statistic.quantity, statistic.given], chain.rules)
    is_mean = isinstance(statistic, Expectation)
    if isinstance(statistic, Expectation) and statistic.discount < 1:
        return discounted_mean(chain, split, statistic.discount, arithmetic)
    if chain.rules.is_continuous:
        from markovlang.query.statistics.continuous.comparisons import reads_time
        from markovlang.query.statistics.continuous.law import with_timed_law

        if reads_time(split):
            return with_timed_law(chain, split, arithmetic, lambda law: _of_timed_law(law, statistic, chain))
    law = transient_law(chain, split, is_mean, arithmetic) or TerminalLaw(chain, split, arithmetic)
    return _of_law(law, statistic, chain)


def _of_timed_law(law: TimedLaw, statistic: _OfQuantity, chain: ProductModel) -> Any:
    if not (isinstance(statistic, Quantile) and 0 < statistic.level < 1 and law.is_continuous()):
        return _of_law(law, statistic, chain)
    longest_wait = max(chain.graph.labels.columns[chain.rules.holding_time])
    from markovlang.query.statistics.continuous.quantiles import quantile_of

    return quantile_of(statistic, lambda chance: _computed(chain, chance, law.arithmetic), Fraction(longest_wait or 1))


def _of_law(law: Law, statistic: _OfQuantity, chain: ProductModel) -> Any:
    chance = law.chance() if statistic.has_condition else Bounds(1)
    if chance.high <= 0:
        raise _impossible(statistic.given, chain)
    # Which values can happen is read off the graph, however rare the condition is.
    if chance.low <= 0 and not isinstance(statistic, Least | Most):
        raise Unsettled("the condition never happens, or so rarely that its chance cannot be told from 0")
    match statistic:
        case Probability():
            return _probability(law, chance)
        case Expectation():
            return _mean(law, chance)
        case Variance():
            return _variance(law, chance)
        case StandardDeviation():
            return _variance(law, chance).sqrt()
        case DistributionOf():
            return law.masses().distribution()
        case ModalValue():
            value = law.masses().mode()
        case Least() | Quantile(level=0):
            value = law.extreme(-1)
        case Most() | Quantile(level=1):
            value = law.extreme(1)
        case Quantile():
            value = law.masses().quantile(statistic.level)
        case _:
            assert_never(statistic)
    if value is None:
        raise _impossible(statistic.given, chain)
    return Bounds.of(value) if statistic.type.kind in ("whole", "number") else value


def _impossible(given: Expression, chain: ProductModel) -> GameError:
    parts = [re.fullmatch(r"((\w+)(?:\[\w+\])*) ?== ?(-?[\w.]+)", part) for part in brief(given.span).split(" and ")]
    state = {entry.variable.name for entry in chain.built.model.rules.state}
    if len(tests := [part for part in parts if part and part[2] in state]) == len(parts):
        message = f"`{brief(given.span)}` never holds at the end of play, so nothing can be asked given it"
        start = ", ".join(f"{test[1]} = {test[3]}" for test in tests)
        hint = (
            f"after `given`, `{tests[0][1]}` is its value at the end. "
            f"To start from that value, leave out `given` and write `with {start}` after the question"
        )
        return mistake("impossible-condition", given.span, message, hint)
    if chain.built.model.is_decision.any():
        message = f"`{brief(given.span)}` can never happen with the strategies played, so nothing can be asked given it"
        return mistake(
            "impossible-condition",
            given.span,
            message,
            "change the condition, or name other strategies, as in `with p1 = random`",
        )
    message = f"`{brief(given.span)}` can never happen, so nothing can be asked given it"
    return mistake("impossible-condition", given.span, message, "give a condition that some play meets")


def _mean(law: Law, chance: Bounds) -> Bounds:
    """Gives the conditional mean, where `chance` is that of the condition. Adding 0 makes a truth value a number."""
    return law.expectation(lambda value: value + 0) / chance


def _probability(law: Law, chance: Bounds) -> Bounds:
    mean = _mean(law, chance)
    is_sure = not mean.is_exact and mean.high >= 1 and law.expectation(lambda value: 1 - value).high == 0
    return Bounds(1) if is_sure else mean.within(0, 1)


def _variance(law: Law, chance: Bounds) -> Bounds:
    mean = _mean(law, chance)
    if is_infinity(mean):
        return Bounds(math.inf)
    # Measuring from near the mean spares the subtraction where the quantity takes finitely many values.
    centre = Fraction(mean.middle).limit_denominator(1000) if not mean.is_exact else 0
    spread = law.expectation(lambda value: (value - centre) ** 2) / chance
    return (spread - (mean - centre) ** 2).within(0, math.inf)


def endless_mistake(error: ReadsEndlessPlay, chain: ProductModel, arithmetic: Arithmetic) -> GameError:
    """Words the error for a question that reads the final state, with the probability that there is none."""
    span, graph = error.diagnostics[0].span, chain.graph
    endless = np.where(closed_classes(graph).of_node >= 0, 0, -1).astype(np.int32)
    chance = arithmetic.bounds(end_chances(absorbing(graph), endless, 1, arithmetic), 0)
    if chance.is_exact and Fraction(chance.low).denominator < 10**6:
        said = str(chance.low)
    else:
        said = f"about {float(chance.middle):.3g}" if chance.low > 1e-300 else "under 1e-300"
    message = f"`{brief(span)}` reads the final state, but with probability {said} play is endless and has none"
    hint = "write `finished and ...` or `... given finished`, or ask about `after(n, ...)` or `long_run(...)`"
    if not graph.is_end.any():
        hint = "ask about `after(n, ...)`, `ever(...)` or `long_run(...)`"
    return mistake("endless-play", span, message, hint)


def discounting(graph: Graph, discount: Fraction) -> Graph:
    """Turns a discount into a chance of 1 - discount to stop after each step. The new end is the last node."""
    stepping = (graph.labels.columns[STEPS] != 0)[graph.label]
    return with_stopping(graph, stepping, 1 - discount, np.zeros(graph.edges, np.int32), 1)


def discounted_mean(chain: ProductModel, split: Decomposition, discount: Any, arithmetic: Arithmetic) -> Bounds:
    """Computes the mean of a quantity whose totals are discounted. What the final state adds is not.

    The quantity must be linear in the totals, and alike in every ending. With r the expected gain from each node and P
    the transition matrix of `discounting`, the totals' part is v at the start, where v = r + P v.
    """
    endings = chain_endings(chain, split, arithmetic)
    resolved, results = endings.resolved(split.functions[0])
    raise_mistakes(results)
    graph = monitor_for(chain, split.atoms).product.graph
    gain = common_gain(results, graph)
    if gain is None or resolved is not endings or any(map(is_infinity, results)):
        raise mistake(
            "unsupported-question",
            split.span,
            "with a discount, totals can only be added, subtracted and scaled by constants",
            "add the amount that is meant to a counter of its own",
        )
    leaky = discounting(graph.with_labels(graph.labels.with_column(gain)), discount)
    reward = arithmetic.rewards(leaky, leaky.labels.columns[-1])
    fixed = polynomial_mean(endings, [terms_of(result).get((), 0) for result in results], arithmetic)
    if reward is None:
        return fixed
    return fixed + arithmetic.bounds(arithmetic.solve(Equations(leaky, arithmetic.zeros(leaky.nodes), reward))[0], 0)


def shares(chain: ProductModel, quantity: Expression, arithmetic: Arithmetic) -> Distribution:
    """Computes the long-run share of time for each value of an expression over the state."""
    states = lasting_states(chain)
    observed = chain.observe(quantity, states)
    raise_mistakes(observed.values)
    entries = _summed(chain, states, observed.codes, len(observed.values), arithmetic)
    return Distribution(sorted(zip(observed.values, entries, strict=True), key=lambda entry: entry[0]), Bounds(0))


def shares_of_states(chain: ProductModel, arithmetic: Arithmetic) -> Distribution:
    """Computes the long-run share of time for each state. Of very many, those with the largest shares are listed."""
    states, model = lasting_states(chain), chain.built.model
    originals, kind = distinct(chain.node[states], model.graph.nodes)
    sums = arithmetic.total(state_shares(chain, arithmetic), states, kind, len(originals))
    order = np.argsort(-arithmetic.rough(sums), kind="stable")
    listed = sorted(order[:LISTED].tolist(), key=lambda place: model.keys[int(originals[place])])
    entries = [(model.state(int(originals[place])), arithmetic.bounds(sums, place).within(0, 1)) for place in listed]
    return Distribution(entries, arithmetic.sum(sums[order[LISTED:]]))


def _summed(chain: ProductModel, states: Ints, kind: Ints, kinds: int, arithmetic: Arithmetic) -> list[Bounds]:
    if kinds == 1:
        return [Bounds(1)]
    sums = arithmetic.total(state_shares(chain, arithmetic), states, kind, kinds)
    return [arithmetic.bounds(sums, place).within(0, 1) for place in range(kinds)]
