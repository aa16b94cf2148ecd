"""Sorts a list of rolls as it is made, if nothing reads its order. Twelve dice have 2e9 orders, but 6,188 hands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from markovlang.language import rules
from markovlang.language.rules import Assign, Block, Comprehension, Each, Node, Op, Read, Variable, op

_ORDER_FREE = {
    **dict.fromkeys(("count", "sum", "product", "min", "max", "len", "sorted", "any", "all", "subsets"), 0),
    "contains": 1,
}
"""The operations that ignore the order of a list, each with the place of that argument."""


def with_sorted_rolls(body: Block) -> Block:
    """Rewrites the body of a transition. Gives `body` itself if nothing changes.

    A list that is there at a decision is left alone, as it is part of how that position is named.
    """
    nodes = [node for statement in body for node in statement.walk()]
    decisions = [place for place, node in enumerate(nodes) if isinstance(node, rules.Choose)]
    loops = [node for node in nodes if isinstance(node, rules.For | Comprehension) and not node.is_pure]
    if any(isinstance(part, rules.Choose) for loop in loops for part in loop.walk()):
        return body
    rolled = [node for node in nodes[max(decisions, default=0) :] if isinstance(node, Assign) and _lists_rolls(node)]
    reads = Counter(node.variable for node in nodes if isinstance(node, Read))
    reads += Counter(node.result for node in nodes if isinstance(node, rules.Inline))
    reads -= Counter(variable for node in nodes for variable in _read_in_any_order(node))
    unordered = {node for node in rolled if not reads[node.variable]}
    if not unordered:
        return body

    def rewritten(node: Node) -> Node:
        if node in unordered and isinstance(node, Assign):
            return replace(node, value=op("sorted", node.value.type, node.value))
        return node if node.is_pure or isinstance(node, rules.Choose) else node.rebuilt(rewritten)

    return cast(Block, tuple(map(rewritten, body)))


def _lists_rolls(node: Assign) -> bool:
    is_rolled = isinstance(node.value, Comprehension) and not node.value.is_pure
    return is_rolled and not node.variable.is_state and not node.value.type.item.parts


def _read_in_any_order(node: Node) -> Iterator[Variable]:
    """Yields the variable that an operation reads without regard to order, at once or through comprehensions."""
    if isinstance(node, Op) and node.name in _ORDER_FREE:
        items = node.arguments[_ORDER_FREE[node.name]]
        while isinstance(items, Comprehension) and items.is_formula and isinstance(items.parts[0], Each):
            items = items.parts[0].value
        if isinstance(items, Read):
            yield items.variable
