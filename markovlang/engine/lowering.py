"""Writes a game's rules as one flat program: the start, the steps, and what follows each step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack

from markovlang.engine.closures import NodeT
from markovlang.engine.flattening import Flattener
from markovlang.engine.memoizing import memoized
from markovlang.engine.program import Add, Arrive, Decide, Decision, Fail, Jump, JumpTarget, Program, Set, Switch, Throw
from markovlang.language import rules
from markovlang.language.checker.coercion import convert
from markovlang.language.diagnostics import Span
from markovlang.language.rules import STEPS, TURNS, Conditional, Const, Expression, Read, Rules, Variable, op, whole
from markovlang.language.types import BOOLEAN, NUMBER, SYMBOL, WHOLE, die_of, list_of, table_of
from markovlang.language.values import WORD
from markovlang.model.model import FINAL, START, STATE, Layout

MERGE_AFTER = 30
"""Two or more rolls in a row that can fall in this many ways are merged before the next."""
_USUAL_FACES = 6


def lower(game: Rules, sizes: Mapping[Variable, int], memoizes: bool = False) -> Program:
    """Compiles a game's rules to a program. `sizes` has the greatest length allowed for each list in the state.

    A program that `memoizes` gives the same graph, and on the native engine does so sooner.
    """
    lowering = Lowering(game, memoizes)
    lowering.whole_game(sizes)
    return lowering.finish()


def lower_start(game: Rules, start: rules.Block) -> Program:
    """Compiles only a start, to a program whose states have no successors."""
    lowering = Lowering(game)
    lowering.enter(START)
    lowering.block(start)
    lowering.emit(Arrive(STATE))
    return lowering.finish()


class Lowering(Flattener):
    """Emits the statements that act on play, and cuts a step into runs at hidden sites."""

    def __init__(self, game: Rules, memoizes: bool = False) -> None:
        self.memoizes = memoizes
        self.state: Layout = (game.seat, *(entry.variable for entry in game.state))
        layouts = [self.state, (*self.state, game.outcome, game.winner), ()]
        super().__init__(Program(game.symbols, len(game.totals), layouts, depth=game.depth))
        self.game = game
        self.rolls, self.ways = 0, 1
        self.merges_picks, self._has_picked = False, False
        """Whether a throw after a decision gets a hidden node, at which the picks that leave the same values meet."""
        self.step_over, self.game_over = JumpTarget(), JumpTarget()
        self.next_seat, self.winners = Variable("", WHOLE), Variable("", list_of(SYMBOL))
        self.stepped, self.turn_over = Variable("", NUMBER), Variable("", NUMBER)
        self.before = {variable: Variable("", variable.type) for variable in self.state if game.wall}
        """Where the state is kept during a step, if that may have to be taken back."""

    def finish(self) -> Program:
        """Gives each hidden site the variables that are live there as its layout, and returns the program."""
        needed = self.program.needed
        for site, entry in self.program.entries.items():
            if site > START:
                kept = needed[entry - 1]
                self.program.layouts[site] = tuple(
                    v for v in {**dict.fromkeys(self.state), **self.assigned} if v in kept
                )
        return self.program

    def prepared(self, node: NodeT) -> NodeT:
        node = super().prepared(node)
        return memoized(node, self.game.seat) if self.memoizes else node

    def _read(self, variable: Variable) -> Read:
        return Read(self.game.span, variable.type, variable)

    def _set(self, variable: Variable, value: object) -> None:
        self.emit(Set(variable, Const(self.game.span, variable.type, value)))

    def whole_game(self, sizes: Mapping[Variable, int]) -> None:
        """Emits the start, the transitions, and the checks that follow each step."""
        settle = JumpTarget()
        self.enter(START)
        self.block(self.game.start)
        if self.game.asserts_ranges:
            self._check_ranges()
        self.emit(Set(self.next_seat, self._read(self.game.seat)))
        self._set(self.stepped, 0)
        self._set(self.turn_over, 0)
        self.emit(Jump(settle))
        self._transitions()
        self.mark(self.step_over)
        self._set(self.stepped, 1)
        if self.game.wall:
            with self.when(self.game.wall):
                for variable, copy in self.before.items():
                    self.emit(Set(self.next_seat if variable is self.game.seat else variable, self._read(copy)))
        self.mark(settle)
        self._after_step(sizes)

    def _transitions(self) -> None:
        game, span = self.game, self.game.span
        self.enter(STATE)
        for variable, copy in self.before.items():
            self.emit(Set(copy, self._read(variable)))
        if game.frontier:
            with self.when(game.frontier):
                self._wait(Const(span, NUMBER, 1))
                self.act(rules.EndStep(span, None))
        bodies = [transition.body for transition in game.transitions]
        first, last = (_shared(bodies, place) for place in (0, -1))
        if game.is_continuous:
            # The wait must be on the edges that leave the state, so nothing may make a hidden node before it.
            first = ()
        self.block(first)
        labels, ending = {transition.symbol: JumpTarget() for transition in game.transitions}, JumpTarget()
        if any(transition.weight for transition in game.transitions):
            self._draw_transition(labels)
        else:
            self._decide_transition(labels)
        for transition in game.transitions:
            self.rolls, self.ways = 0, 1
            self.mark(labels[transition.symbol])
            self.block(transition.body[len(first) : len(transition.body) - len(last)])
            self.emit(Jump(ending))
        self.mark(ending)
        self.block(last or (rules.EndStep(span, None),))

    def _decide_transition(self, labels: dict[int, JumpTarget]) -> None:
        """Lets the player to move pick one of the transitions that apply."""
        game, span = self.game, self.game.span
        usual = [transition for transition in game.transitions if not transition.is_fallback]
        names = Const(span, list_of(SYMBOL), tuple(transition.symbol for transition in usual))
        applying: Expression = op("select", names.type, names, self._guards(usual))
        for fallback in (transition for transition in game.transitions if transition.is_fallback):
            holder, only = Variable("", names.type), Const(span, names.type, (fallback.symbol,))
            either = Conditional(span, names.type, _is_nonempty(self._read(holder)), self._read(holder), only)
            applying = rules.Let(span, names.type, holder, applying, either)
        options = self.hold(self.value(applying))
        self.require(_is_nonempty(options), self._stuck())
        if len(labels) > 1:
            pick = Variable("", SYMBOL)
            self.program.decisions[STATE] = (Decision(None, applying, self._read(game.seat)),)
            self.emit(Decide(pick, options, self._read(game.seat)))
            self.emit(Switch(self._read(pick), labels))

    def _draw_transition(self, labels: dict[int, JumpTarget]) -> None:
        """Lets chance pick one of the transitions, in proportion to their weights."""
        game, span = self.game, Span(self.game.span.source, 0, 0)
        usual = [each for each in game.transitions if not each.is_fallback]
        word = "rate" if game.is_continuous else "weight"
        weighted = {each.symbol: self.hold(self.value(each.weight)) for each in usual if each.weight}
        for symbol, weight in weighted.items():
            message = (f"the {word} of `{game.symbols[symbol]}` is ", weight, ", which is negative")
            failure = Fail(weight.span, message, "use `when` to leave it out in such states", "bad-rate")
            self.require(op("at_least", BOOLEAN, op("sample", NUMBER, weight), Const(span, NUMBER, 0)), failure)
        weights = self.hold(op("list", list_of(NUMBER), *weighted.values(), span=span))
        with self.when(op("equal", BOOLEAN, op("sample", NUMBER, op("sum", NUMBER, weights)), Const(span, NUMBER, 0))):
            fallback = next((each for each in game.transitions if each.is_fallback), None)
            if fallback and fallback.weight:
                rate = self.hold(self.value(fallback.weight))
                self.require(op("greater", BOOLEAN, rate, Const(span, NUMBER, 0)), self._stuck())
                self._wait(rate)
            self.emit(Jump(labels[fallback.symbol]) if fallback else self._stuck())
        self._wait(op("sum", NUMBER, weights))
        table = op("table", table_of(SYMBOL, NUMBER), Const(span, list_of(SYMBOL), tuple(weighted)), weights)
        pick = Variable("", SYMBOL)
        self.emit(Throw(pick, op("weighted", die_of(SYMBOL), table)))
        self.emit(Switch(self._read(pick), labels))

    def _wait(self, exit_rate: Expression) -> None:
        """Adds to the time the mean wait in a state that is left at this rate, if time is continuous."""
        if self.game.is_continuous:
            self.emit(Add(self.game.holding_time, op("divide", NUMBER, Const(self.game.span, NUMBER, 1), exit_rate)))

    def _stuck(self) -> Fail:
        span = self.game.span
        stuck = span.source.example(
            yaml="with `when: stuck` under `terminal`", game="such as `terminal over when stuck`"
        )
        hint = f"mend a `when`, or add an outcome {stuck}"
        return Fail(span, ("play is not over, but no transition applies",), hint)

    def _guards(self, transitions: Iterable[rules.Transition]) -> Expression:
        always = Const(self.game.span, BOOLEAN, True)
        guards = [transition.when or always for transition in transitions]
        return op("list", list_of(BOOLEAN), *guards, span=self.game.span)

    def _split_at_hidden_site(self, shown: list[Variable]) -> int:
        """End this run at a new hidden site, from which another goes on."""
        site = len(self.program.layouts)
        self.program.layouts.append(tuple(shown))
        self.emit(Arrive(site, resumes=True))
        self.enter(site)
        self.rolls, self.ways, self._has_picked = 0, 1, False
        return site

    def throw(self, variable: Variable, die: Expression) -> None:
        if self.loops or (self.merges_picks and self._has_picked) or (self.rolls >= 2 and self.ways >= MERGE_AFTER):
            self._split_at_hidden_site([])
        self.emit(Throw(variable, die))
        self.rolls += 1
        self.ways *= len(die.value.keys) if isinstance(die, Const) else _USUAL_FACES

    def alternatives(self, *sides: Callable[[], None]) -> None:
        """Only one side runs, so their rolls do not add up."""
        before, after = (self.rolls, self.ways), []
        for side in sides:
            self.rolls, self.ways = before
            side()
            after.append((self.rolls, self.ways))
        self.rolls, self.ways = map(max, zip(*after, strict=True))

    def act(self, statement: rules.Statement) -> None:
        match statement:
            case rules.Gain():
                self.emit(Add(statement.total, self._flat(statement.amount)))
            case rules.Choose():
                self._choose(statement)
            case rules.Together():
                self._together(statement)
            case rules.EndStep():
                seat = statement.next_seat
                self.emit(Set(self.next_seat, self._flat(seat) if seat else self._read(self.game.seat)))
                self._set(self.turn_over, int(seat is not None))
                self.emit(Jump(self.step_over))
            case rules.EndGame():
                outcome = next(o for o in self.game.outcomes if o.symbol == statement.outcome)
                self._result(statement.outcome, statement.winner or outcome.winner)
                self.emit(Jump(self.game_over))

    def _decision(self, choose: rules.Choose) -> Decision:
        """Whatever the list of options rolls or changes happens before the decision; the rest is worked out at it."""
        items = choose.items if choose.items.is_pure else self.hold(self.value(choose.items))
        if not (isinstance(items, rules.Op) and items.name in ("range", "subsets", "unique", "keys")):
            items = op("unique", items.type, items)
        if choose.where:
            pick = Read(choose.span, choose.variable.type, choose.variable)
            parts = (rules.Each(choose.span, choose.variable, items), rules.Where(choose.span, choose.where))
            items = rules.Comprehension(choose.span, items.type, parts, pick)
        return Decision(choose, items, choose.seat)

    def _options(self, decision: Decision) -> Expression:
        choose = decision.choose
        assert choose
        options = self.hold(self.value(decision.options))
        with self.when(op("not", BOOLEAN, _is_nonempty(options))):
            self.block(choose.otherwise or ())
            hint = "add an `else:` block after the `choose` that says what happens then"
            self.emit(Fail(choose.span, (f"there is no option for `{choose.variable.name}`",), hint))
        self.rolls, self.ways = 0, 1
        return options

    def _choose(self, choose: rules.Choose) -> None:
        decision = self._decision(choose)
        # Without its variable, the decisions in two rounds of a loop would look alike.
        self.program.decisions[self._split_at_hidden_site([*self.state, *choose.shown, *self.rounds])] = (decision,)
        options = self._options(decision)
        self.emit(Decide(choose.variable, options, self.value(choose.seat)))
        self._has_picked = True

    def _together(self, together: rules.Together) -> None:
        span, sides = together.span, (together.first, together.second)
        decisions = tuple(self._decision(side) for side in sides)
        self.program.decisions[self._split_at_hidden_site([*self.state, *sides[0].shown, *sides[1].shown])] = decisions
        lists = [self._options(decision) for decision in decisions]
        seats = [self.hold(self.value(side.seat)) for side in sides]
        failure = Fail(
            span, ("both picks of `together` fall to the same player",), "write `by p1` and `by p2`", "bad-players"
        )
        self.require(op("unequal", BOOLEAN, *seats), failure)
        in_first_seat = [op("equal", BOOLEAN, seat, whole(span, 0)) for seat in seats]
        counts = [op("len", WHOLE, options) for options in lists]
        columns = self.hold(Conditional(span, WHOLE, in_first_seat[0], counts[1], counts[0]))
        last = op("subtract", WHOLE, op("multiply", WHOLE, *counts), whole(span, 1))
        cell = Variable("", WHOLE)
        self.emit(Decide(cell, op("range", list_of(WHOLE), whole(span, 0), last), op("negate", WHOLE, columns)))
        row, column = (op(name, WHOLE, self._read(cell), columns) for name in ("floor_divide", "modulo"))
        for side, options, picks_row in zip(sides, lists, in_first_seat, strict=True):
            place = Conditional(span, WHOLE, picks_row, row, column)
            self.emit(Set(side.variable, op("index", side.variable.type, options, place)))

    def _result(self, outcome: int, winner: Expression | None) -> None:
        if winner is None:
            self._set(self.winners, (self.game.nobody,))
        else:
            self._winners(self.value(winner))
        self._set(self.game.outcome, outcome)

    def _winners(self, winner: Expression) -> None:
        span = winner.span
        self.emit(Set(self.winners, op("list", list_of(SYMBOL), winner) if winner.type == SYMBOL else winner))
        if isinstance(winner, rules.Op) and winner.name == "player":
            return
        hint = "for a draw, add an outcome without a `winner`"
        self.require(_is_nonempty(self._read(self.winners)), Fail(span, ("the list of winners is empty",), hint))
        each = Variable("", SYMBOL)
        with self.loop(each, self._read(self.winners)):
            players = Const(span, list_of(SYMBOL), self.game.players)
            failure = Fail(span, ("the winner must be a player, but this is ", self._read(each)), hint, "type-mismatch")
            self.require(op("contains", BOOLEAN, self._read(each), players), failure)

    def _after_step(self, sizes: Mapping[Variable, int]) -> None:
        game, ended = self.game, JumpTarget()
        self._check_state(sizes)
        for outcome in game.outcomes:
            if outcome.when:
                with self.when(outcome.when):
                    self._result(outcome.symbol, outcome.winner)
                    self.emit(Jump(ended))
        self.emit(Set(game.seat, self._read(self.next_seat)))
        for outcome in [outcome for outcome in game.outcomes if outcome.when_stuck][:1]:
            with self.when(op("not", BOOLEAN, op("any", BOOLEAN, self._guards(game.transitions)))):
                self._result(outcome.symbol, outcome.winner)
                self.emit(Jump(ended))
        self.emit(Add(STEPS, self._read(self.stepped)))
        self.emit(Add(TURNS, self._read(self.turn_over)))
        self.emit(Arrive(STATE))
        if game.outcomes:
            self._end_game(ended, sizes)

    def _end_game(self, by_rule: JumpTarget, sizes: Mapping[Variable, int]) -> None:
        if any(isinstance(step, Jump) and step.to is self.game_over for step in self.program.instructions):
            self.mark(self.game_over)
            self._check_state(sizes)
            self._set(self.stepped, 1)
        self.mark(by_rule)
        winners = self._read(self.winners)
        if any(self._may_have_several_winners(step) for step in self.program.instructions):
            self.emit(Throw(self.game.winner, op("uniform", die_of(SYMBOL), winners)))
        else:
            self.emit(Set(self.game.winner, op("index", SYMBOL, winners, whole(winners.span, 0))))
        self.emit(Add(STEPS, self._read(self.stepped)))
        self.emit(Add(TURNS, self._read(self.stepped)))
        self.emit(Arrive(FINAL))

    def _may_have_several_winners(self, instruction: object) -> bool:
        if not (isinstance(instruction, Set) and instruction.variable is self.winners):
            return False
        value = instruction.value
        single = len(value.value) == 1 if isinstance(value, Const) else False
        return not (single or (isinstance(value, rules.Op) and value.name == "list" and len(value.arguments) == 1))

    def _check_state(self, sizes: Mapping[Variable, int]) -> None:
        for entry in self.game.state:
            if entry.variable in sizes:
                self._check_size(entry, sizes[entry.variable])
            if entry.allowed is not None and not self.game.asserts_ranges:
                self._check_range(entry, entry.allowed)

    def _check_ranges(self) -> None:
        for entry in self.game.state:
            if entry.allowed is not None:
                self._check_range(entry, entry.allowed)

    def _entries(self, loops: ExitStack, value: Expression, depth: int) -> Expression:
        """Open `depth` loops, one inside the other, over the entries of a list."""
        for _ in range(depth):
            each = Variable("", value.type.item)
            loops.enter_context(self.loop(each, value))
            value = self._read(each)
        return value

    def _check_size(self, entry: rules.StateVariable, size: int) -> None:
        name, value = entry.variable.name, self._read(entry.variable)
        message = (f"`{name}` has grown to ", value, f", past its size of {size}")
        with ExitStack() as loops:
            length = op("len", WHOLE, self._entries(loops, value, int(entry.per_player)))
            fits = op("at_most", BOOLEAN, length, whole(entry.span, size))
            key = entry.span.source.example(yaml="size:", game="size")
            self.require(fits, Fail(entry.span, message, f"give `{name}` a `{key}` as large as it can get"))

    def _check_range(self, entry: rules.StateVariable, allowed: tuple[object, ...] | range) -> None:
        span, value = entry.span, self._read(entry.variable)
        text = entry.range_text
        if isinstance(allowed, range) and text.replace(" ", "") != f"{allowed.start}..{allowed.stop - 1}":
            text += f" (which is {allowed.start}..{allowed.stop - 1})"
        message = (f"`{entry.variable.name}` is ", value, f", outside its range {text}")
        with ExitStack() as loops:
            each = self._entries(loops, value, value.type.depth)
            if isinstance(allowed, range):
                type_ = WHOLE if max(abs(allowed.start), abs(allowed.stop)) < WORD else NUMBER
                ends = [Const(span, type_, end) for end in (allowed.start, allowed.stop - 1)]
                inside = op("in_range", BOOLEAN, convert(each, type_), *ends)
            else:
                inside = op("contains", BOOLEAN, each, Const(span, list_of(each.type), allowed))
            cure = "change its `init`" if span.source.is_prism else "keep inside it with `min`, `max` or `when`"
            self.require(inside, Fail(span, message, f"widen the range, or {cure}"))


def _is_nonempty(items: Expression) -> Expression:
    return op("greater", BOOLEAN, op("len", WHOLE, items), whole(items.span, 0))


def _shared(bodies: list[rules.Block], place: int) -> rules.Block:
    """Gives the statement at a place if the checker has put that very one in all of several blocks."""
    is_shared = len(bodies) > 1 and all(body and body[place] is bodies[0][place] for body in bodies)
    return (bodies[0][place],) if is_shared else ()
