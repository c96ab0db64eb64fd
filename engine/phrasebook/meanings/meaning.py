"""From a rule and the columns that its variables stand for, to programmes on the table."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from typing import Any, NamedTuple

from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, call, is_choice
from engine.phrasebook.grammar.book import Family, Test
from engine.phrasebook.grammar.phrase import Phrase, Unbound, Way
from engine.phrasebook.grammar.traits import YES
from engine.phrasebook.meanings.levels import Level, level_of
from engine.profile.layout.roles import subject
from engine.profile.layout.timeline import timeline
from engine.profile.pivots import tally
from engine.tables.table import Table
from engine.tables.values import fold

_OPPOSITES = {
    "MAX": "MIN",
    "ARGMAX": "ARGMIN",
    "NTH_MAX": "NTH_MIN",
    "NTH_ARGMAX": "NTH_ARGMIN",
    "GT": "LT",
    "GEQ": "LEQ",
}
_OPPOSITES |= {low: high for high, low in _OPPOSITES.items()}
_NEGATIONS = {"EQ": "NEQ", "GT": "LEQ", "GEQ": "LT", "LT": "GEQ", "LEQ": "GT"}


class Blank(NamedTuple):
    """A slot that stands in the words. Its `tree` refers to the others by their keys."""

    key: str
    name: str
    tree: Node
    said: Any
    # The position of the column whose cells it holds.
    source: int | None

    @property
    def is_free(self) -> bool:
        return is_choice(self.tree)


class Meaning:
    """A family's phrase as programmes. Slots named in `picked` are computed, where they would be free choices.

    `way` is one of those of the phrase's level. Without it, rows are combined only where that is beyond doubt.
    `unsaid` is a scope that the words leave to be understood.
    """

    def __init__(
        self,
        phrase: Phrase,
        table: Table,
        picked: Collection[str] = (),
        way: Way | None = None,
        level: Level | None = None,
        unsaid: Sequence[tuple[ColumnRef, Node]] = (),
    ) -> None:
        assert isinstance(phrase.rule, Family)
        self.phrase, self.family, self.table, self.picked = phrase, phrase.rule, table, picked
        self.filters: dict[str, list[tuple[ColumnRef, Node]]] = {"scope": [*unsaid], "test": []}
        self.blanks: list[Blank] = []
        self._uses_scope = False
        self._tested: ColumnRef | None = None
        self.level = level or level_of(phrase, table)
        self.way = way or (self.level.ways[0] if self.level.decides == "always" else "row")
        for name in (name for name, _ in phrase.said if name in self.family.within):
            self.filters["scope"].append((self._column(self.family.within[name], phrase), call("EQ", SlotRef(name))))
        # A test applies within the scopes, so those come first.
        for number, (role, part) in sorted(enumerate(phrase.parts), key=lambda entry: entry[1][0] == "test"):
            self._add_part(role, part, f"{role}{number}.")
        self._add_blanks(phrase, "", scoped=True)
        self.claim, self.given = (
            None if tree is None else self._bind(tree, phrase._replace(low=low), "", True)
            for tree, low in ((self.family.claim, phrase.low), (self.family.given, False))
        )
        if self.filters["scope"] and not self._uses_scope:
            raise Unbound

    def scoped(self, column: Node) -> Node:
        self._uses_scope = True
        return narrowed(column, self.filters["scope"])

    def _add_part(self, role: str, part: Phrase, prefix: str) -> None:
        assert isinstance(part.rule, Test)
        found = []
        for variable, tree in part.rule.conditions:
            self._tested = self._column(variable, part)
            condition = self._bind(tree, part, prefix, role == "test")
            if part.negated:
                assert isinstance(condition, Call)
                condition = Call(_NEGATIONS[condition.operator], condition.arguments)
            found.append((self._tested, condition))
        self._add_blanks(part, prefix, role == "test")
        self.filters[role] += found

    def _add_blanks(self, phrase: Phrase, prefix: str, scoped: bool) -> None:
        assert phrase.rule
        picks: Mapping[str, Node] = {**phrase.rule.picks, **(self.family.picks if scoped else {})}
        for name, said in phrase.said:
            if name not in phrase.rule.slots:
                raise Unbound
            is_picked = prefix + name in self.picked and name in picks
            is_steady = is_picked and (prefix or self.family.flip or name in self.family.steady)
            tree = self._bind(
                picks[name] if is_picked else phrase.rule.slots[name],
                phrase._replace(low=False) if is_steady else phrase,
                prefix,
                scoped and (bool(prefix) or name not in self.family.within),
            )
            self.blanks.append(Blank(prefix + name, name, tree, said, phrase.column(phrase.rule.sources[name] or "")))

    def _column(self, variable: str, phrase: Phrase) -> ColumnRef:
        if variable == "TESTED" and self._tested:
            return self._tested
        if variable == "TIME":
            finest = next((axis.programme for axis in timeline(self.table).axes), None)
            if not isinstance(finest, ColumnRef):
                raise Unbound
            return finest
        if variable == "ALL":
            # Rows are counted by the column that names them, or else by one that has no gaps.
            order = [subject(self.table) or 0, *range(len(self.table.columns))]
            position = next((at for at in order if len(self.table.columns[at].rows) == self.table.data_row_count), None)
        else:
            position = phrase.column(variable)
        if position is None:
            raise Unbound
        return ColumnRef(self.table.columns[position].name)

    def _bind(self, node: Node, phrase: Phrase, prefix: str, scoped: bool) -> Node:
        def bind(node: Node, within: bool = scoped) -> Node:
            if isinstance(node, ColumnRef):
                column = self._column(node.name, phrase)
                if node.name[0] == "M" and not prefix and self.way != "row":
                    return self._combined(column)
                return self.scoped(column) if within else column
            if isinstance(node, SlotRef):
                return self._slot(node.name.lower(), phrase, prefix, scoped)
            if not isinstance(node, Call):
                return node
            operator, arguments = node.operator, node.arguments
            if operator.startswith("NTH_") and arguments[1] == SlotRef("NTH") and phrase.place == 1:
                operator, arguments = operator.removeprefix("NTH_"), arguments[:1]
            if operator in ("COUNT", "ONLY") and arguments[0] in (SlotRef("HITS"), ColumnRef("ALL")):
                filters = self._hits() if isinstance(arguments[0], SlotRef) else self.filters["scope"] * scoped
                self._uses_scope |= scoped
                if filters:
                    return call(operator, call("FILTER", narrowed(filters[-1][0], filters[:-1]), filters[-1][1]))
            if phrase.low and operator == "FILTER" and _filtered(node) == ColumnRef("S"):
                return self._bind(node, phrase._replace(low=False), prefix, scoped)  # time runs one way
            # Rows that were found within the scope need no narrowing again.
            whole = 0 if operator == "SELECT" and not is_choice(node) else 1 if operator.endswith("_BY") else None
            bound = tuple(
                bind(argument, scoped and not (at == whole and isinstance(argument, ColumnRef)))
                for at, argument in enumerate(arguments)
            )
            if not phrase.low:
                return Call(operator, bound)
            flips = operator == "DIFF" and self.family.flip
            return Call(_OPPOSITES.get(operator, operator), bound[::-1] if flips else bound)

        return bind(node)

    def _combined(self, column: ColumnRef) -> Node:
        keys: list[Node] = [ColumnRef(self.table.columns[at].name) for at in self.level.keys]
        key = reduce(lambda first, second: call("PAIRS", first, second), keys)
        if self.table.position(column.name) == tally(self.table):
            return call("COUNT_BY", self.scoped(key))
        return call("TOTAL_BY" if self.way == "total" else "AVG_BY", self.scoped(column), key)

    def _slot(self, name: str, phrase: Phrase, prefix: str, scoped: bool) -> Node:
        assert phrase.rule
        if name == "nth":
            return Constant(Decimal(phrase.place))
        if name == "yes" and self._tested:
            column = self.table.column(self._tested.name)
            return Constant(next(column.texts[row] for row in column.first_rows if fold(column.texts[row]) in YES))
        if name == "hits":
            filters = self._hits()
            return call("ARGWHERE", narrowed(filters[-1][0], filters[:-1]), filters[-1][1])
        if name == "test":
            if len(self.filters["test"]) != 1:
                raise Unbound
            return self.filters["test"][0][1]
        if any(name == said for said, _ in phrase.said):
            return SlotRef(prefix + name)
        if is_choice(phrase.rule.slots[name]):
            raise Unbound
        turned = phrase._replace(low=False) if name in self.family.steady else phrase
        return self._bind(phrase.rule.slots[name], turned, prefix, scoped)

    def _hits(self) -> list[tuple[ColumnRef, Node]]:
        if not self.filters["test"]:
            raise Unbound
        self._uses_scope = True
        return self.filters["scope"] + self.filters["test"]


def _filtered(node: Node) -> Node:
    return _filtered(node.arguments[0]) if isinstance(node, Call) and node.operator == "FILTER" else node


def narrowed(column: Node, filters: list[tuple[ColumnRef, Node]]) -> Node:
    if not filters:
        return column
    return call("SELECT", column, call("ARGWHERE", narrowed(filters[-1][0], filters[:-1]), filters[-1][1]))
