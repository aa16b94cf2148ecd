"""Replaces the parts of a step that roll several dice, and decide nothing, by one roll of a die for their result.

Two d20 become their maximum, and a dealer's draws become the total. Such a die is worked out once for each set of
values that the part reads. The states and their probabilities stay the same, with fewer hidden nodes and ways between
them.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial

from markovlang.engine import regions
from markovlang.engine.fragments import Fragment, FragmentDie
from markovlang.engine.increments import with_increments
from markovlang.engine.memoizing import foreign, own_entry
from markovlang.engine.unordered_rolls import with_sorted_rolls
from markovlang.language import rules
from markovlang.language.diagnostics import Span
from markovlang.language.rules import Assign, Block, Expression, Node, Read, Roll, Rules, Variable, op, whole
from markovlang.language.types import BOOLEAN, SYMBOL, WHOLE, Type, die_of, list_of


def with_derived_dice(game: Rules, excluded: Container[Span]) -> Rules:
    """Rewrites the transitions, but for the parts that start at the `excluded` spans. Gives `game` if none changes."""
    writer = _Writer(game, excluded)
    transitions = tuple(replace(each, body=writer.body(each.body)) for each in game.transitions)
    rewritten = regions.with_regions(replace(game, transitions=transitions), _only_rolls, writer.region)
    return rewritten if writer.has_changed else game


def _only_rolls(node: Node) -> bool:
    """Tells whether a tree does nothing but roll and set locals."""
    acts = any(isinstance(part, rules.Choose) for part in node.walk())
    return not acts and regions.is_self_contained(node) and not any(each.is_state for each in regions.assigned([node]))


class _Writer:
    def __init__(self, game: Rules, excluded: Container[Span]) -> None:
        self.game, self.excluded, self.has_changed = game, excluded, False

    def body(self, body: Block) -> Block:
        """Rewrites the body of a transition."""
        if sum(map(regions.branching, body)) < regions.LEAST_BRANCHING:
            return body
        unordered = with_sorted_rolls(body)
        self.has_changed |= unordered is not body
        return tuple(map(self.statement, with_increments(unordered, self.game.seat, self.region)))

    def statement(self, node: rules.Statement) -> rules.Statement:
        """Rewrites the smallest expressions that hold several rolls. A `choose` keeps its identity."""
        if isinstance(node, rules.Choose) or regions.branching(node) < regions.LEAST_BRANCHING:
            return node
        return node.rebuilt(self._part)

    def _part(self, node: Node) -> Node:
        if isinstance(node, rules.Statement):
            return self.statement(node)
        if regions.branching(node) < regions.LEAST_BRANCHING:
            return node
        if isinstance(node, Expression) and self._is_die(node):
            result = Variable("(face)", node.type)
            return self._roll((Assign(node.span, result, node),), [result], node.type, node)
        return node.rebuilt(self._part)

    def _is_die(self, node: Expression) -> bool:
        if node.span in self.excluded or not _only_rolls(node) or node.type.holds("die", "table", "unknown"):
            return False
        if isinstance(node, rules.Inline):
            return True
        is_smallest = all(regions.branching(child) < regions.branching(node) for child in node.children)
        # An operation on a list of rolls may need far less than the list, as `sum` does.
        if isinstance(node, rules.Op) and isinstance(node.arguments[0], rules.Comprehension):
            is_smallest = True
        return is_smallest and not regions.state_read([node], self.game.seat)

    def region(self, region: regions.Region) -> Block | None:
        """Rewrites a run of statements that leaves one value, or several that each fit a word."""
        first, outputs = region.statements[0], region.outputs
        are_words = all(output.type in (WHOLE, BOOLEAN, SYMBOL) for output in outputs)
        is_simple = are_words or (len(outputs) == 1 and not outputs[0].type.holds("die", "table", "unknown"))
        if first.span in self.excluded or not outputs or not is_simple or _has_derived(region.statements):
            return None
        roll = partial(self._roll, region.statements, outputs, like=first)
        if len(outputs) == 1:
            return (Assign(first.span, outputs[0], roll(outputs[0].type)), *region.rest)
        face = Variable("", list_of(WHOLE))
        entries = (
            op("index", each.type, Read(first.span, face.type, face), whole(first.span, k))
            for k, each in enumerate(outputs)
        )
        unpacked = (Assign(first.span, output, entry) for output, entry in zip(outputs, entries, strict=True))
        return (Assign(first.span, face, roll(face.type)), *unpacked, *region.rest)

    def _roll(self, statements: Block, outputs: Sequence[Variable], face: Type, like: Node) -> Roll:
        """Makes the roll that stands for some statements. Each `x[me]` in them is an input by itself."""
        entries: dict[Variable, Expression] = {}

        def as_input(entry: Expression) -> Read:
            entries[holder := Variable("", entry.type)] = entry
            return Read(entry.span, entry.type, holder)

        is_own = partial(own_entry, seat=self.game.seat)
        closed = tuple(statement.replacing(lambda node: bool(is_own(node)), as_input) for statement in statements)
        fragment, self.has_changed = Fragment(self.game, closed, outputs), True
        inputs = (entries.get(variable) or Read(like.span, variable.type, variable) for variable in fragment.inputs)
        return Roll(like.span, face, foreign(FragmentDie(fragment), die_of(face), *inputs, like=like))


def _has_derived(statements: Block) -> bool:
    return any(isinstance(part, rules.Memoized) for statement in statements for part in statement.walk())
