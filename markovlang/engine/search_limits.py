"""Says why a search had to stop, naming the variable that keeps growing."""

from __future__ import annotations

import numpy as np

from markovlang.engine.search import Stop, bits
from markovlang.language import limits
from markovlang.language.diagnostics import GameError, mistake
from markovlang.language.rules import Choose, Conditional, If, Op, Rules, StateVariable
from markovlang.language.types import WHOLE
from markovlang.language.values import Table, Value, spelt
from markovlang.model.model import START, Key, Model
from markovlang.runtime import front_end, memory_limit

_SAMPLE, _SAMPLED_ENTRIES = 400, 50_000
"""How many states are looked at: fewer where they are long."""
_BOUNDING = ("smaller", "larger", "min", "max", "modulo")


def too_many_rounds(rules: Rules) -> GameError:
    """Words the error for a single step that takes too much work."""
    message = f"one step takes more than {limits.LOOP_ROUNDS:,} rounds of loops and throws, which is the limit"
    return mistake("too-large", rules.span, message, "split it into several steps, or use smaller lists")


def too_large(model: Model, stop: Stop, max_states: int, is_lowered: bool = False) -> GameError:
    """Words the error for a search that hit a limit. `is_lowered` says that it was the interpreter's lower limit."""
    cause = {
        "states": f"the game has more than {max_states:,} states",
        "memory": f"memory ran out after {model.states:,} states",
        "value size": f"a number in the state has more than {limits.STATE_BITS:,} bits",
    }[stop]
    more = _how_to_raise() if stop == "states" else ""
    if is_lowered and more:
        more += ", which is this low because a number in the state does not fit in 64 bits"
    if stop == "memory" and (advice := memory_limit.advice()):
        more = f"; {advice}"
    growing = _growing(model)
    if growing is None:
        hint = f"keep less in the state, or try smaller params{more}"
        return mistake("too-many-states", model.rules.span, f"{cause}{_most_varied(model)}", hint)
    entry, reached = growing
    name = entry.variable.name
    if _is_tested(model.rules, entry):
        hint = f"if the rules stop `{name}` further on, the game is only large, so try smaller params{more}"
        return mistake(
            "too-many-states",
            entry.span,
            f"{cause}: `{name}` has reached {spelt(reached)} so far",
            f"{hint}. If they do not, mend the condition that should, or declare it `unbounded`",
        )
    return _growth_error(entry, f"{cause}: `{name}` keeps growing, and has reached {spelt(reached)}", more)


def _most_varied(model: Model) -> str:
    """Names the variables that take the most values, at the site that has the most nodes: states, or mid-step."""
    site = int(np.bincount(model.site).argmax())
    nodes = np.flatnonzero(model.site == site)
    sample = _sample_size(model.keys[int(nodes[-1])])
    keys = [model.keys[int(node)] for node in nodes[:: len(nodes) // sample + 1]]
    counts = {
        variable.name: len({key[place] for key in keys if not isinstance(key[place], Table)})
        for place, variable in enumerate(model.layouts[site], start=1)
        if variable.name.isidentifier() and variable is not model.rules.seat
    }
    most = max(counts.values(), default=0)
    names = [f"`{name}`" for name in sorted(counts, key=lambda name: -counts[name]) if counts[name] ** 2 > most > 1]
    if not names:
        return ""
    where = "in the middle of a step, " if site > START else ""
    return f": {where}{' and '.join(names[:2])} {'take' if names[1:] else 'takes'} the most values"


def _how_to_raise() -> str:
    return front_end.advice(command="; `--max-states` raises the limit", lab="")


def keeps_growing(entry: StateVariable, reached: int, max_states: int) -> GameError:
    """Words the error for a variable that some steps, repeated, take beyond the limit on states."""
    name = entry.variable.name
    if entry.is_unbounded:
        message = f"`{name}` is unbounded, so the game has infinitely many states, and this needs them all"
        hint = "`solve`, `sweep`, `strategy`, `check` and `simulate` take it as it is; else stop it with `min(...)`"
        return mistake("too-many-states", entry.span, message, hint)
    cause = f"the game has more than {max_states:,} states: `{name}` keeps growing, and can pass {reached:,}"
    return _growth_error(entry, cause, _how_to_raise())


def _growth_error(entry: StateVariable, message: str, more: str) -> GameError:
    unbounded, counters = (
        entry.span.source.example(yaml="`unbounded: true`", game="the word `unbounded`"),
        entry.span.source.example(yaml="under `counters`", game="after the word `counters`"),
    )
    hint = (
        f"if it has no bound, declare it with {unbounded}; if the rules never read it, list it {counters}; "
        f"or stop it with a terminal rule or `min(...)`{more}"
    )
    if entry.span.source.is_prism:
        hint = f"give it a range, and keep it inside with the guards{more}"
    return mistake("too-many-states", entry.span, message, hint)


def _is_tested(rules: Rules, entry: StateVariable) -> bool:
    """Tells whether a condition, a choice or `min`, `max` or `%` reads a variable, and so may bound it later."""
    tests = [outcome.when for outcome in rules.outcomes if outcome.when]
    tests += [transition.when for transition in rules.transitions if transition.when]
    for part in rules.parts_of_steps():
        if isinstance(part, If | Conditional):
            tests.append(part.condition)
        elif isinstance(part, Choose):
            tests.append(part.items)
        elif isinstance(part, Op) and part.name in _BOUNDING:
            tests.append(part)
    return any(entry.variable in test.reads for test in tests)


def _growing(model: Model) -> tuple[StateVariable, int] | None:
    """The variable without a range whose extreme has moved out furthest since the first quarter of the states."""
    states = np.flatnonzero(model.is_state)
    sample = _sample_size(model.keys[int(states[-1])]) if len(states) else 1
    early, late = (
        [model.keys[int(node)] for node in (*part[:: len(part) // sample + 1], *part[-sample:])]
        for part in (states[: len(states) // 4 + 1], states)
    )
    candidates = []
    for place, entry in enumerate(model.rules.state, start=2):
        if entry.variable.type.innermost == WHOLE and entry.allowed is None:
            before, now = _extreme(early, place), _extreme(late, place)
            if abs(now) > abs(before):
                candidates.append((bits(now), abs(now) - abs(before), -place, entry, now))
    return max(candidates)[-2:] if candidates else None


def _sample_size(example: Key) -> int:
    return max(min(_SAMPLE, _SAMPLED_ENTRIES // _entries(example)), 2)


def _entries(value: Value) -> int:
    return sum(map(_entries, value)) if isinstance(value, tuple) else 1


def _extreme(keys: list[Key], place: int) -> int:
    def furthest(value: Value) -> int:
        return max(map(furthest, value), key=abs, default=0) if isinstance(value, tuple) else int(value)

    return furthest(tuple(key[place] for key in keys))
