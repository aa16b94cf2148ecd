"""Formulas as machine code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice

from markovlang.engine.native import dice, lists, numbers, streams, words
from markovlang.engine.native.assembly import Cell, Function, Word
from markovlang.engine.native.numbers import NumberTable
from markovlang.engine.native.protocol import BY_NAME, FOREIGN
from markovlang.engine.program import Foreign
from markovlang.language import rules
from markovlang.language.rules import Const, Expression, Op, Variable
from markovlang.language.types import BOOLEAN, NUMBER, SYMBOL, WHOLE, Type, list_of
from markovlang.language.values import Table, Value

_SEARCHES = {"contains": (1, 0), "find": (0, 1), "seat": (0, 1)}
_LOOKUPS = ("lookup", "get", "replace_value")
_COUNTED = ("range", "slice", "repeat")
_COMPARING = ("equal", "unequal", "less", "greater", "at_most", "at_least", "smaller", "larger", "not")
_CHEAP = 16


class Expressions:
    """Compiles formulas into one LLVM function, which has a cell for each variable."""

    def __init__(self, f: Function, number_table: NumberTable) -> None:
        self.f, self.number_table = f, number_table
        self.cells: dict[Variable, Cell] = defaultdict(f.cell)
        self.constants: dict[tuple[Value, Type], words.Words] = {}
        """The code holds their addresses, so they must outlive it."""

    def compile(self, node: Expression) -> Word:
        """Writes the code for a formula, and returns its value."""
        match node:
            case Const():
                return self.constant(node.value, node.type)
            case rules.Read():
                return self.cells[node.variable].get()
            case rules.Conditional():
                return self._conditional(node)
            case rules.Let():
                self.cells[node.variable].set(self.compile(node.value))
                return self.compile(node.body)
            case rules.Comprehension():
                return self._comprehension(node)
            case Foreign():
                return self._foreign(node)
        assert isinstance(node, Op)
        return self._operation(node)

    def written(self, values: Sequence[Expression], head: int) -> Word:
        """Writes a number and then some values to the output, and gives the address at which they start."""
        words = [self.compile(value) for value in values]
        start = streams.claim(self.f, 1)
        start.store(0, head)
        for value, word in zip(values, words, strict=True):
            streams.write(self.f, value.type, word)
        return start

    def _foreign(self, node: Foreign) -> Word:
        f, calls = self.f, self.number_table.foreign
        calls.append(partial(words.call_foreign, node, self.number_table, []))
        start = self.written(node.arguments, len(calls) - 1)
        length = f.shared("output").get() - start >> 3
        f.shared("output").set(start)
        return numbers.call_host(f, FOREIGN, start, length)

    def constant(self, value: Value, type_: Type) -> Word:
        """Gives the word for a constant. A list or a table is laid out in memory once."""
        if not type_.parts:
            return self.f.word(words.scalar(value, type_, self.number_table))
        if (value, type_) not in self.constants:
            self.constants[value, type_] = words.in_memory(value, type_, self.number_table)
        return self.f.word(self.constants[value, type_].ctypes.data)

    def _conditional(self, node: rules.Conditional) -> Word:
        f = self.f
        if self._is_cheap(node.then) and self._is_cheap(node.otherwise):
            # LLVM's time grows with the number of branches, and guards are mostly long chains of `and` and `or`.
            condition = self.compile(node.condition)
            match node:
                case rules.Conditional(otherwise=Const(value=False)) if node.type == BOOLEAN:
                    return f.logical("and", condition, self.compile(node.then))
                case rules.Conditional(then=Const(value=True)) if node.type == BOOLEAN:
                    return f.logical("or", condition, self.compile(node.otherwise))
            return f.pick(condition, self.compile(node.then), self.compile(node.otherwise))
        result, after = f.cell(), f.fresh()
        with f.when(self.compile(node.condition)):
            result.set(self.compile(node.then))
            f.jump(after)
        result.set(self.compile(node.otherwise))
        f.block(after)
        return result.get()

    def _is_cheap(self, node: Expression) -> bool:
        """Tells whether a formula takes a few instructions and cannot fail, so that skipping it would gain nothing."""
        parts = list(islice(node.walk(), _CHEAP + 1))
        return len(parts) <= _CHEAP and not self.f.module.roomy and all(map(_cannot_fail, parts))

    def _comprehension(self, node: rules.Comprehension) -> Word:
        f = self.f
        entries = f.cell(lists.empty(f, 16))
        with ExitStack() as nested:
            for part in node.parts:
                value = self.compile(part.value)
                if isinstance(part, rules.Where):
                    nested.enter_context(f.when(value))
                    continue
                if isinstance(part, rules.Each):
                    lists.spend(f, value.length)
                    value = value[nested.enter_context(f.count(value.length))]
                self.cells[part.variable].set(value)
            item = self.compile(node.item)
            entries.set(lists.with_room(f, entries.get()))
            lists.push(entries.get(), item)
        return entries.get()

    def _operation(self, node: Op) -> Word:
        f, operands = self.f, [self.compile(argument) for argument in node.arguments]
        if node.name in _SEARCHES:
            items, entry = _SEARCHES[node.name]
            place = self._position(node.arguments[items], operands[items], operands[entry])
            if node.name == "contains":
                return place >= 0
            f.fail_if(place < 0)
            return place
        if node.name in _LOOKUPS:
            place = self._position(node.arguments[0], operands[0][0], operands[1])
            return _at_key(f, node.name, operands[0], place, *operands[2:])
        first = node.arguments[0].type if node.arguments else WHOLE
        if node.name == "convert":
            return lists.convert(f, first, node.type, operands[0])
        if node.name in _ON_FACES:
            face = node.type.item.item if node.name == "pool" else node.type.item
            return _ON_FACES[node.name](f, face, *operands)
        if node.name in _ON_ENTRIES:
            lists.spend(f, operands[0].length >> 4)
            return _ON_ENTRIES[node.name](f, first.item, *operands)
        if node.name in _ORDERED:
            return _ORDERED[node.name](f, first, *operands)
        if node.name in BY_NAME:
            tagged = (numbers.from_whole(f, word) if first == WHOLE else word for word in operands)
            return numbers.by_name(f, node.name, *tagged)
        if node.name in _FRACTIONS:
            return _arithmetic(f, node.name, first, operands)
        for argument, operand in zip(node.arguments, operands, strict=True):
            if node.name in _COUNTED and argument.type == WHOLE:
                numbers.require_small(f, operand)
        return _PLAIN[node.name](f, *operands)

    def _position(self, source: Expression, items: Word, entry: Word) -> Word:
        """Where an entry is in a list or among keys. For constant whole numbers and symbols a table tells at once."""
        f, type_ = self.f, source.type.item
        known = source.value if isinstance(source, Const) else ()
        known = known.keys if isinstance(known, Table) else known
        if not known or type_.parts or type_ == NUMBER or not _is_compact(known):
            lists.spend(f, items.length >> 4)
            return lists.position(f, type_, items, entry)
        first = {int(key): place for place, key in reversed(list(enumerate(known)))}
        low, high = min(first), max(first)
        places = self.constant((*(first.get(key, -1) for key in range(low, high + 1)), -1), list_of(WHOLE))
        return places[f.pick((entry < low) | (entry > high), high - low + 1, entry - low)]


def _cannot_fail(node: rules.Node) -> bool:
    if isinstance(node, Op):
        return node.name in _COMPARING and all(each.type in (WHOLE, BOOLEAN, SYMBOL) for each in node.arguments)
    return isinstance(node, Const | rules.Read | rules.Conditional)


def _not(f: Function, condition: Word) -> Word:
    return f.logical("xor", condition, f.word(1))


def _is_compact(known: tuple[int, ...]) -> bool:
    low, high = min(known), max(known)
    return numbers.is_small(low) and numbers.is_small(high) and high - low <= 4 * len(known) + 1024


def _arithmetic(f: Function, name: str, type_: Type, operands: list[Word]) -> Word:
    if name == "power":
        numbers.require_small(f, operands[1])
    if type_ == NUMBER:
        return _FRACTIONS[name](f, *operands)
    if f.module.roomy:
        return numbers.to_whole(f, _FRACTIONS[name](f, *(numbers.from_whole(f, operand) for operand in operands)))
    return _PLAIN[name](f, *operands)


def _at_key(f: Function, name: str, table: Word, place: Word, *other: Word) -> Word:
    if name == "get":
        # Entry -1 is the list's length, so it can be read, though it is not used.
        return f.pick(place < 0, other[0], table[1][place])
    f.fail_if(place < 0)
    return table[1][place] if name == "lookup" else lists.of(f, table[0], lists.replace(f, table[1], place, other[0]))


def _floor_divide(f: Function, a: Word, b: Word) -> tuple[Word, Word]:
    """Quotient and remainder, rounding down where the machine rounds towards zero."""
    f.fail_if(b.equals(0))
    f.checked("mul", a, f.pick(b.equals(-1), -1, 1))
    remainder = a.remainder(b)
    rounded_up = remainder.differs(0) & ((remainder ^ b) < 0)
    return a.quotient(b) - rounded_up, remainder + rounded_up * b


def _floored_quotient(f: Function, a: Word, b: Word) -> Word:
    return numbers.floor(f, numbers.divide(f, a, b))


def _sized(f: Function, items: Word, length: Word) -> Word:
    f.fail_if(items.length.differs(length))
    return items


def _in_range(f: Function, type_: Type, value: Word, low: Word, high: Word) -> Word:
    inside = (lists.less(f, type_, value, low) | lists.less(f, type_, high, value)).equals(0)
    return inside & numbers.floor(f, value).equals(value) if type_ == NUMBER else inside


Writer = Callable[..., Word]
_PLAIN: dict[str, Writer] = {
    "add": lambda f, a, b: f.checked("add", a, b),
    "subtract": lambda f, a, b: f.checked("sub", a, b),
    "multiply": lambda f, a, b: f.checked("mul", a, b),
    "floor_divide": lambda f, a, b: _floor_divide(f, a, b)[0],
    "modulo": lambda f, a, b: _floor_divide(f, a, b)[1],
    "negate": lambda f, a: f.checked("sub", 0, a),
    "abs": lambda f, a: f.checked("mul", a, f.pick(a < 0, -1, 1)),
    "sample": lambda f, a: a,
    "not": _not,
    "list": lists.of,
    "select": lists.select,
    "range": lists.whole_range,
    "concatenate": lists.concatenate,
    "repeat": lists.repeat,
    "index": lists.index,
    "slice": lists.cut,
    "replace": lists.replace,
    "sized": _sized,
    "len": lambda f, items: items.length,
    "product": lists.product,
    "any": lists.any_true,
    "all": lists.all_true,
    "reversed": lists.backwards,
    "keys": lambda f, table: table[0],
    "player": lambda f, players, seat: players[seat],
    "numbered": dice.numbered,
    "table_die": dice.table_die,
    "weighted": dice.weighted,
    "coin": dice.coin,
}
_FRACTIONS: dict[str, Writer] = {
    "add": numbers.add,
    "subtract": numbers.subtract,
    "multiply": numbers.multiply,
    "divide": numbers.divide,
    "floor_divide": _floored_quotient,
    "modulo": lambda f, a, b: numbers.subtract(f, a, numbers.multiply(f, b, _floored_quotient(f, a, b))),
    "power": numbers.power,
    "negate": numbers.negate,
    "abs": lambda f, a: numbers.multiply(f, numbers.compare(f, a, 0) << 2, a),
    "floor": numbers.floor,
    "ceil": lambda f, a: numbers.negate(f, numbers.floor(f, numbers.negate(f, a))),
}
_ORDERED: dict[str, Writer] = {
    "equal": lists.equal,
    "unequal": lambda f, type_, a, b: _not(f, lists.equal(f, type_, a, b)),
    "less": lists.less,
    "greater": lambda f, type_, a, b: lists.less(f, type_, b, a),
    "at_most": lambda f, type_, a, b: _not(f, lists.less(f, type_, b, a)),
    "at_least": lambda f, type_, a, b: _not(f, lists.less(f, type_, a, b)),
    "smaller": lambda f, type_, a, b: f.pick(lists.less(f, type_, b, a), b, a),
    "larger": lambda f, type_, a, b: f.pick(lists.less(f, type_, a, b), b, a),
    "in_range": _in_range,
}
_ON_ENTRIES: dict[str, Writer] = {
    "count": lists.count,
    "sum": lists.total,
    "min": lambda f, item, items: items[lists.best_place(f, item, "min", items)],
    "max": lambda f, item, items: items[lists.best_place(f, item, "max", items)],
    "argmin": lambda f, item, items: lists.best_place(f, item, "min", items),
    "argmax": lambda f, item, items: lists.best_place(f, item, "max", items),
    "sorted": lists.ascending,
    "unique": lists.unique,
    "without": lists.without,
    "subsets": lists.subsets,
    "table": lists.table,
}
_ON_FACES: dict[str, Writer] = {
    "pairs": dice.pairs,
    "uniform": dice.uniform,
    "dice_sum": dice.dice_sum,
    "pool": dice.pool,
}
