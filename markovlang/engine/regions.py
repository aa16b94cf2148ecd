"""Finds the runs of statements in a step that branch often and read little, and so are worth running by themselves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from markovlang.language import rules
from markovlang.language.rules import Block, Node, Read, Rules, Statement, Transition, Variable

LEAST_BRANCHING = 2
"""A region has at least this many rolls and decisions. One in a loop counts twice."""
_branching: WeakKeyDictionary[Node, int] = WeakKeyDictionary()


@dataclass(frozen=True)
class Region:
    """A run of statements, the `rest` of their block, and the variables that they set for later ones."""

    statements: Block
    rest: Block
    outputs: tuple[Variable, ...]
    read_elsewhere: frozenset[Variable]
    """The variables that are read outside both the run and the rest."""


def branching(node: Node) -> int:
    """Counts the rolls and decisions in a tree."""
    if node.is_pure:
        return 0
    if node not in _branching:
        inside = sum(map(branching, node.children)) + isinstance(node, rules.Roll | rules.Choose)
        _branching[node] = 2 * inside if isinstance(node, rules.For | rules.Comprehension) else inside
    return _branching[node]


def is_self_contained(node: Node, in_loop: bool = False, in_call: bool = False) -> bool:
    """Tells whether a tree always runs on to what follows it, and adds to no total."""
    if isinstance(node, rules.Gain | rules.EndStep | rules.EndGame | rules.Together):
        return False
    if isinstance(node, rules.Break | rules.Return):
        return in_loop if isinstance(node, rules.Break) else in_call
    in_loop, in_call = in_loop or isinstance(node, rules.For), in_call or isinstance(node, rules.Inline)
    return all(is_self_contained(child, in_loop, in_call) for child in node.children)


def assigned(nodes: Iterable[Node]) -> list[Variable]:
    """Lists the variables that some trees assign to."""
    parts = (part for node in nodes for part in node.walk())
    return list({part.variable: None for part in parts if isinstance(part, rules.Assign | rules.Choose | rules.For)})


def reads(nodes: Iterable[Node]) -> Iterator[Variable]:
    """Yields a variable each time that some trees read it, also those that they bind themselves."""
    for part in (part for node in nodes for part in node.walk()):
        if isinstance(part, Read):
            yield part.variable
        elif isinstance(part, rules.Choose):
            yield from part.shown
        elif isinstance(part, rules.Inline):
            yield part.result


def state_read(nodes: Iterable[Node], seat: Variable) -> set[Variable]:
    """Gives the state variables that some trees read, apart from whose turn it is."""
    return {variable for variable in reads(nodes) if variable.is_state and variable is not seat}


def with_regions(game: Rules, fits: Callable[[Statement], bool], rewrite: Callable[[Region], Block | None]) -> Rules:
    """Rewrites the regions of each transition. A region is made of statements that `fit`.

    `rewrite` gives what takes the place of a region and its rest, or None to leave it.
    """
    finders = (_Finder(game, transition, fits, rewrite) for transition in game.transitions)
    return replace(game, transitions=tuple(finder.rewritten() for finder in finders))


class _Finder:
    def __init__(
        self,
        game: Rules,
        transition: Transition,
        fits: Callable[[Statement], bool],
        rewrite: Callable[[Region], Block | None],
    ) -> None:
        self.seat, self.transition, self.fits, self.rewrite = game.seat, transition, fits, rewrite

    def rewritten(self) -> Transition:
        if sum(map(branching, self.transition.body)) < LEAST_BRANCHING:
            return self.transition
        return replace(self.transition, body=self._block(self.transition.body))

    def _block(self, block: Block) -> Block:
        """Rewrites the first region of a block, and those inside the statements before it. Loops are not entered."""
        for start, statement in enumerate(block):
            if branching(statement) and (end := self._end(block, start)):
                replacement = self.rewrite(self._region(block[start:end], block[end:]))
                if replacement is not None:
                    return (*map(self._inside, block[:start]), *replacement)
        return tuple(map(self._inside, block))

    def _inside(self, statement: Statement) -> Statement:
        if sum(map(branching, statement.children)) < LEAST_BRANCHING:
            return statement
        if isinstance(statement, rules.If):
            return replace(statement, then=self._block(statement.then), otherwise=self._block(statement.otherwise))
        if isinstance(statement, rules.Assign) and (called := rules.called_block(statement.value)):
            body = self._block(called.body)
            own = called.own | {variable for variable in assigned(body) if not variable.is_state}
            return statement.replacing(lambda node: node is called, lambda _: replace(called, body=body, own=own))
        return statement

    def _end(self, block: Block, start: int) -> int:
        """Finds the end of the run from a statement on, or gives 0. Once it is a region, it reads no more state."""
        end = count = 0
        for place in range(start, len(block)):
            statement, known = block[place], state_read(block[start:place], self.seat)
            if not self.fits(statement) or (count >= LEAST_BRANCHING and state_read([statement], self.seat) - known):
                break
            count += branching(statement)
            end = place + 1 if branching(statement) else end
        return end if count >= LEAST_BRANCHING else 0

    def _region(self, statements: Block, rest: Block) -> Region:
        outside = Counter(reads(self.transition.body)) - Counter(reads(statements))
        outputs = tuple(variable for variable in assigned(statements) if variable.is_state or outside[variable])
        return Region(statements, rest, outputs, frozenset(outside - Counter(reads(rest))))
