"""What a template gives the search to go on: its cue words, the columns that it names and the values that it holds."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from engine.errors import SortieError
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import Result
from engine.language.syntax import Call, Constant, Node, SlotRef, rewrite
from engine.lexicon.cues import (
    BETTER,
    HIGH,
    IN_RANK,
    IN_TIME,
    LOW,
    VERBS_OF_HEADERS,
    WORSE,
    comparison_at,
    hints_in,
    is_superlative,
)
from engine.lexicon.numbers import IMPLIED, amount_of, has_fraction, is_ordinal, scale_power
from engine.lexicon.words import STOP_WORDS, fold, match_key, singular
from engine.profile.layout.roles import roles
from engine.tables.table import Table
from engine.tables.values import Value, plain, text_value
from engine.text.figures import spoken_duration
from engine.text.forms import code_in, keys_in, time_units
from engine.text.linking import Links, link
from engine.text.template import MAX_CHARACTERS, Template

_TESTS = ("EQ", "NEQ", "GT", "GEQ", "LT", "LEQ", "CONTAINS")
_NEAR = 3


class Operand(NamedTuple):
    """Another slot, or a value in the sentence's own words, with the tokens where it stands."""

    node: Node
    value: Value
    start: int
    end: int

    @property
    def tokens(self) -> range:
        return range(self.start, self.end)

    @property
    def is_slot(self) -> bool:
        return isinstance(self.node, SlotRef)


class Sentence:
    def __init__(
        self,
        table: Table,
        template: str,
        stated: Mapping[str, str],
        results: Mapping[str, Result],
        used_columns: Collection[int] = (),
    ) -> None:
        """`stated` are slots' words. A programme may use the slots in `results`, and theirs read `used_columns`."""
        self.table, self.stated, self.results = table, stated, results
        self.slots = Template(template).slots
        self.values = {name: held for name, held in results.items() if isinstance(held, Value) and name in self.slots}
        self.links = link(template[: 2 * MAX_CHARACTERS], table).with_phrases()
        self.words = self.links.texts
        self.cues = self._cues()
        self.superlatives = [at for at, word in enumerate(self.words) if is_superlative(word)]
        self.operands = list(self._operands())
        self.places = [operand for operand in self.operands if self._is_place(operand)]
        self.grounds = Grounds(table, self.links, stated.values(), "negative" in self.cues)
        self.column_costs = [self.grounds.cost(at, at in used_columns) for at in range(len(table.columns))]
        self._own_numbers = set(map(amount_of, self.words))

    def run(self, tree: Node) -> Outcome | None:
        try:
            return execute(tree, self.table, self.results)
        except SortieError:
            return None

    def with_references(self, tree: Node, slot: str) -> Node:
        """Another slot in place of each tested literal that repeats its value, but for the template's own numbers."""

        def refer(node: Node) -> Node:
            operand = node.arguments[0] if isinstance(node, Call) and node.operator in _TESTS else None
            if isinstance(node, Call) and isinstance(operand, Constant) and operand.value not in self._own_numbers:
                for name, value in self.values.items():
                    if name != slot and (operand.value == value.key or fold(str(operand.value)) == fold(value.text)):
                        return Call(node.operator, (SlotRef(name),))
            return node

        return rewrite(tree, refer)

    def comparison_at(self, tokens: range) -> str | None:
        return comparison_at(self.words, tokens.start, tokens.stop)

    def end_beside(self, operand: Operand) -> str | None:
        """MAX for "the top 3" and MIN for "the 3 smallest". "The first 3" are rows, whatever they hold."""
        beside = set(self.around(operand.start, operand.end, 1, 1)) - {"first", "last", "most", "least"}
        return "MAX" if beside & (HIGH | BETTER) else "MIN" if beside & (LOW | WORSE) else None

    def around(self, start: int, end: int, before: int, after: int) -> list[str]:
        return self.words[max(0, start - before) : start] + self.words[end : end + after]

    def nearness(self, position: int, start: int, end: int) -> float:
        """From 1, where a word for the column stands beside these tokens, to 0."""
        similar = self.links.similar_headers
        gaps = [start - at for at in range(max(0, start - _NEAR - 1), start) if position in similar[at]]
        gaps += [at - end + 1 for at in range(end, min(len(similar), end + _NEAR)) if position in similar[at]]
        return 1 - (min(gaps) - 1) / (_NEAR + 1) if gaps else 0

    def place_of(self, slot: str) -> int:
        mark = f"[{slot.lower()}]"
        return self.words.index(mark) if mark in self.words else 0

    def _cues(self) -> set[str]:
        said = set(self.links.texts_outside("title", "cell")) - {""}
        cues = self.links.cues | hints_in(said)
        if {"negative", "high"} <= cues and any(c.amounts and c.amounts[0] < 0 for c in self.table.columns):
            cues.add("low")  # the biggest fall is the least change
        if "than" in said and said & {"any", "all", "every"}:
            cues |= {"low", "high"}
        if "last" in said and any(map(is_ordinal, said)):
            cues.add("high")
        elif any(map(is_ordinal, said)) and not cues & {"high", "low"}:
            cues |= {"low", "high"}  # "the third game", or "came third"
        return cues

    def _operands(self) -> Iterator[Operand]:
        for name, value in self.values.items():
            at = self.place_of(name)
            yield Operand(SlotRef(name), value, at, at + 1)
        for at, word in enumerate(self.words):
            if word in IMPLIED and self.words[at + 1 : at + 2] not in (["."], ["more"], ["less"], ["fewer"]):
                amount = Decimal(IMPLIED[word])
                yield Operand(Constant(amount), Value("number", amount, plain(amount)), at, at + 1)
        for mention in self.links.operands:
            assert mention.literal
            written = mention.literal.value
            if isinstance(written, str):
                yield Operand(mention.literal, text_value(written), mention.start, mention.end)
                continue
            scale = 10 ** scale_power("".join(self.words[mention.end : mention.end + 1]))
            # Cells may themselves be in the millions of "over 2 million".
            bare = written / 10 ** scale_power(self.words[mention.end - 1])
            for amount in dict.fromkeys((written * scale, written, bare)):
                yield Operand(Constant(amount), Value("number", amount, plain(amount)), mention.start, mention.end)

    def _is_place(self, operand: Operand) -> bool:
        key = operand.value.key
        if operand.value.type != "number" or not isinstance(key, Decimal) or key < 2 or has_fraction(key):
            return False
        return is_ordinal(operand.value.text if operand.is_slot else self.words[operand.end - 1])


class Grounds:
    """The columns that a sentence gives a reason to read: it names them, hints at them or holds their amounts."""

    def __init__(self, table: Table, links: Links, stated: Collection[str], is_signless: bool) -> None:
        """`stated` are the slots' words. A sentence that `is_signless` may say -4 as "lost 4"."""
        self.table, self.links, self.is_signless = table, links, is_signless
        self.words = {token.text for token in links.tokens}
        written = [*stated, *(links.words(mention) for mention in links.operands if mention.kind in ("number", "date"))]
        # A small whole number could be in any column.
        telling = [words for words in written if not (words.isalpha() or (words.isdigit() and len(words) < 2))]
        self.named = {at for mention in links.mentions if mention.kind == "header" for at in mention.columns}
        self.hinted = self.named | {at for at in range(len(table.columns)) if self._is_hinted(at)}
        self.shown = {
            at
            for at, column in enumerate(table.columns)
            if column.type != "text" and any(self._holds(at, words) for words in telling)
        }
        self.has_any = any(table.columns[at].type != "text" for at in self.hinted | self.shown)

    def passes_over(self, position: int) -> bool:
        """Whether the sentence gives no reason to rank by this column, and does for another."""
        return self.has_any and not (position in self.hinted or position in self.shown or self._is_implied(position))

    def cost(self, position: int, is_used: bool) -> float:
        """How little the sentence says of the column. Another slot's programme may use it by coincidence."""
        if position in self.named:
            return 0
        is_passed_over = self.table.columns[position].type != "text" and self.passes_over(position)
        if not is_passed_over and any(position in similar for similar in self.links.similar_headers):
            name = set(match_key(self.table.columns[position].name)) - STOP_WORDS
            return 0.7 - 0.6 * len(name.intersection(map(singular, self.words))) / max(1, len(name))
        if position in self.hinted:
            return 0.7
        if position in self.shown or (is_used and not is_passed_over):
            return 0.9
        return 1.2 if roles(self.table)[position] == "time" else 2.2

    def _is_hinted(self, position: int) -> bool:
        name = set(match_key(self.table.columns[position].name))
        hints = zip(self.links.tokens, self.links.similar_headers, strict=True)
        return any(position in similar for token, similar in hints if token.text not in STOP_WORDS) or any(
            name & nouns and self.words & verbs for nouns, verbs in VERBS_OF_HEADERS
        )

    def _holds(self, position: int, words: str) -> bool:
        column = self.table.columns[position]
        return (
            code_in(column, words) is not None
            or bool(spoken_duration(words) and time_units(self.table)[position])
            or any(column.code_of(key) is not None for key in keys_in(self.table, position, words))
            or (self.is_signless and code_in(column, f"-{words}") is not None)
        )

    def _is_implied(self, position: int) -> bool:
        """The first and the latest need not name the date, nor the winner the place."""
        role = roles(self.table)[position]
        is_time = self.table.columns[position].type == "date" or role == "time"
        words = IN_TIME if is_time else IN_RANK if role == "rank" else None
        return words is not None and any(word in words or is_ordinal(word) for word in self.words)
