"""Separates a run of statements from the state that it only adds to, so that many states can share its result.

In a battle, the dice depend on `min(3, attackers)`, and the result is a loss on each side. If that minimum is taken
first, and the losses are added last, then what is left in between reads no state, and is the same in most states.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from markovlang.engine import regions
from markovlang.language import rules
from markovlang.language.rules import Assign, Block, Const, Expression, Node, Op, Read, Statement, Variable, op, whole
from markovlang.language.types import WHOLE

_COMPARISONS = ("equal", "unequal", "less", "greater", "at_most", "at_least")
_CLAMPS = ("smaller", "larger")
_SHIFTS = ("add", "subtract")


def with_increments(body: Block, seat: Variable, rewrite: Callable[[regions.Region], Block | None]) -> Block:
    """Offers `rewrite` the first run of a transition that rolls, with its increments as outputs, if there is one."""
    start = next((place for place, statement in enumerate(body) if regions.branching(statement)), len(body))
    end = _end_of_run(body, start)
    run, separator = body[start:end], _Separator()
    separated = tuple(map(separator.statement, run))
    if not separator.increments or regions.state_read(separated, seat):
        return body
    span, increments = run[0].span, separator.increments
    zeros = [Assign(span, increment, whole(span, 0)) for increment in increments.values()]
    additions = [
        Assign(span, variable, op("add", WHOLE, Read(span, WHOLE, variable), Read(span, WHOLE, increment)))
        for variable, increment in increments.items()
    ]
    rest = (*additions, *body[end:])
    rewritten = rewrite(regions.Region((*zeros, *separated), rest, tuple(increments.values()), frozenset()))
    return body if rewritten is None else (*body[:start], *separator.before, *rewritten)


def _end_of_run(body: Block, start: int) -> int:
    """Finds the shortest run that rolls several times, only adds to the state, and sets no local for later."""
    for end in range(start + 1, len(body) + 1):
        parts = list(body[end - 1].walk())
        changes = [part for part in parts if isinstance(part, Assign) and part.variable.is_state]
        decides = any(isinstance(part, rules.Choose) for part in parts)
        if decides or not regions.is_self_contained(body[end - 1]) or not all(map(_is_shift, changes)):
            break
        own = {variable for variable in regions.assigned(body[start:end]) if not variable.is_state}
        rolls = sum(map(regions.branching, body[start:end]))
        if rolls >= regions.LEAST_BRANCHING and own.isdisjoint(regions.reads(body[end:])):
            return end
    return start


def _is_shift(node: Assign) -> bool:
    match node.value:
        case Op(arguments=(Read(variable=variable), _)) as value if value.name in _SHIFTS:
            return variable is node.variable and variable.type == WHOLE
    return False


class _Separator:
    """Rewrites the statements of a run in order. `before` collects those that must come before it."""

    def __init__(self) -> None:
        self.before: list[Statement] = []
        self.increments: dict[Variable, Variable] = {}

    def statement(self, node: Statement) -> Statement:
        for variable in regions.assigned([node]):
            if variable.is_state:
                self.increments.setdefault(variable, Variable("(increment)", WHOLE))
        return cast(Statement, self._part(node))

    def _part(self, node: Node) -> Node:
        if isinstance(node, Assign) and isinstance(node.value, Op) and node.variable.is_state:
            increment = self.increments[node.variable]
            operands = Read(node.span, WHOLE, increment), cast(Expression, self._part(node.value.arguments[1]))
            return Assign(node.span, increment, replace(node.value, arguments=operands))
        if isinstance(node, Expression) and self._can_come_first(node):
            self.before.append(Assign(node.span, holder := Variable("", node.type), node))
            return Read(node.span, node.type, holder)
        return node.rebuilt(self._part)

    def _can_come_first(self, node: Expression) -> bool:
        """Tells whether an expression has few values, cannot fail, and reads only state that is still unchanged."""
        if not (isinstance(node, Op) and node.name in (*_COMPARISONS, *_CLAMPS) and node.reads):
            return False
        parts = [part for part in node.walk() if not isinstance(part, Const | Read)]
        is_safe = all(isinstance(part, Op) and part.name in (*_COMPARISONS, *_CLAMPS, *_SHIFTS) for part in parts)
        return is_safe and all(variable.is_state and variable not in self.increments for variable in node.reads)
