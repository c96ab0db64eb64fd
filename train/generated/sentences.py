"""Training examples from the families of wordings.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from engine.language.choices import draw_choices
from engine.language.order import topological_order
from engine.language.parser import parse
from engine.language.syntax import Call, ColumnRef, Constant, Node, SlotRef, is_choice, rewrite, slots_used
from engine.tables.column import Column
from engine.tables.roles import adds_up, roles, subject
from engine.tables.table import Table
from engine.tables.values import Value, plain, rounded
from engine.text.headers import names_rows, speak, with_article
from engine.text.linking import link
from engine.text.template import Template
from engine.text.words import CARDINALS, words_of
from engine.training_data import Example
from train.generated.patterns import expand

_SLOT = re.compile(r"\[(@?)(\w+)(!?)\]")
_REFERENCE = re.compile(r"(\w+)(?:([:@?])(.+))?")
_ROLES = {
    "M": ("measure",),
    "C": ("category",),
    "T": ("time",),
    "R": ("rank",),
    "X": ("label", "category", "measure", "time", "rank", "code"),
    "K": ("label", "category", "time", "identifier", "code"),
}
_OPPOSITES = {
    "MAX": "MIN",
    "ARGMAX": "ARGMIN",
    "NTH_MAX": "NTH_MIN",
    "NTH_ARGMAX": "NTH_ARGMIN",
    "GT": "LT",
    "GEQ": "LEQ",
}
_OPPOSITES |= {low: high for high, low in _OPPOSITES.items()}
_ORDINALS = {2: ("second", "2nd"), 3: ("third", "3rd"), 4: ("fourth", "4th"), 5: ("fifth", "5th")}
_WRITTEN_SHARE = 0.45


@cache
def wordings() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "wordings.toml").read_text(encoding="utf-8"))


def generate(table_id: str, table: Table, count: int, random: Random) -> Iterator[Example]:
    """Up to `count` different examples. Each has been executed on the table."""
    families = list(wordings()["families"].values())
    seen: set[str] = set()
    for family in random.choices(families, [family["weight"] for family in families], k=count * 8):
        example = Attempt(table, random, written="write" in family and random.random() < _WRITTEN_SHARE).make(
            table_id, family
        )
        if example and example.template not in seen:
            seen.add(example.template)
            yield example
            if len(seen) == count:
                return


@dataclass
class Attempt:
    """One try at a sentence. A `written` one is fit for the model to imitate; the others only teach it to read."""

    table: Table
    random: Random
    written: bool
    columns: dict[str, int] = field(default_factory=dict)
    place: int = 2

    def make(self, table_id: str, family: Mapping[str, Any]) -> Example | None:
        low = self.random.random() < 0.45 and not family.get("one_way")
        self.place = self.random.choice((2, 2, 2, 3) if self.written else (2, 2, 2, 3, 3, 4, 5))
        patterns = family["write"] if self.written else family.get("write", []) + family.get("read", [])
        wording = self._expand(self.random.choice(patterns), low)
        if wording is None or (wording := self._framed(wording)) is None:
            return None
        programmes = self._programmes(family, [name for _, name, _ in _SLOT.findall(wording)], low)
        if programmes is None:
            return None
        draw = draw_choices(self.table, programmes, self.random, tries=8)
        if draw.awkwardness > (not self.written and self.random.random() < 0.3):
            return None
        values = {name: result for name, result in draw.results.items() if isinstance(result, Value)}
        if any(len(value.text) > 60 for value in values.values()):
            return None
        if "several" in family and not _repeats(values[family["several"]]):
            return None
        return self._example(table_id, wording, draw.programmes, values)

    def _expand(self, pattern: str, low: bool = False) -> str | None:
        return expand(pattern, wordings()["phrases"], self._refer, low, self.random)

    def _framed(self, wording: str) -> str | None:
        """With an opening or closing phrase now and then, and each subject in the form that its column needs."""
        frame = self._expand("$written_frame" if self.written else "$read_frame") or "..."
        if "," in wording[:40] and self.written:
            frame = "..."
        if "[@" in wording:
            if (lead := self._expand("$subject")) is None:
                return None
            wording = wording.replace("[@", lead + "[")
        return frame.replace("...", wording)

    def _column(self, variable: str) -> Column | None:
        if variable not in self.columns:
            named_by = subject(self.table)
            options = [
                at
                for at, role in enumerate(roles(self.table))
                if role in _ROLES.get(variable[0], ())
                and at not in self.columns.values()
                and (at != named_by or (variable[0] in "TK" and "L" not in self.columns))
                and speak(self.table.columns[at].name).form != "unspeakable"
            ]
            if variable == "L" and named_by is not None and named_by not in self.columns.values():
                options = [named_by]
            if not options:
                return None
            self.columns[variable] = self.random.choice(options)
        return self.table.columns[self.columns[variable]]

    def _refer(self, reference: str) -> str | None:
        found = _REFERENCE.fullmatch(reference)
        assert found, reference
        variable, mark, detail = found.groups()
        if variable == "title":
            return self.table.title or None
        if variable == "nth":
            return _ORDINALS[self.place][not self.written and self.random.random() < 0.4]
        if variable in ("written", "read"):
            return "" if self.written == (variable == "written") else None
        if variable == "N":
            return self._row_noun(plural=bool(mark))
        if (column := self._column(variable)) is None:
            return None
        header = speak(column.name)
        if mark == "?":
            return "" if set(words_of(header.spoken)) & set(detail.split(",")) else None
        if mark == "@":
            return "" if set(detail.split(",")) & self._traits(variable, column) else None
        forms = {
            None: "noun plural other",
            "n": "noun",
            "p": "plural",
            "o": "other",
            "w": "noun plural",
            "s": "noun plural",
            "v": "other",
        }
        if header.form not in forms[detail] or (
            detail == "v" and not re.fullmatch(r"\w+ed|won|lost|built|sold|born", header.spoken)
        ):
            return None
        # People shorten a long header.
        if (
            not self.written
            and detail != "s"
            and self.random.random() < 0.3
            and (short := self._shortened(header.spoken))
        ):
            return short
        synonyms: list[str] = [
            other
            for word in words_of(header.spoken)
            for other in wordings()["synonyms"].get(word, "").split(",")
            if other
        ]
        if synonyms and not self.written and detail not in ("s", "v") and self.random.random() < 0.25:
            return self.random.choice(synonyms)
        return header.plural if detail == "s" else header.spoken

    def _shortened(self, spoken: str) -> str | None:
        core = words_of(re.sub(r"\(.*\)", "", spoken))
        others = [set(words_of(column.name)) for column in self.table.columns]
        own = [word for word in core if len(word) > 3 and sum(word in words for words in others) == 1]
        return " ".join(core) if own and "(" in spoken else self.random.choice(own) if own else None

    def _traits(self, variable: str, column: Column) -> set[str]:
        role = roles(self.table)[self.columns[variable]]
        traits: set[str] = {role, column.type, speak(column.name).form}
        traits |= {"additive" if adds_up(column) else "intensive"}
        traits |= {"absolute"} if "%" not in column.style.unit[1] + column.name else set()
        return traits | ({"sole"} if roles(self.table).count(role) == 1 else set())

    def _row_noun(self, plural: bool) -> str:
        position = subject(self.table)
        if position is not None and names_rows(column := self.table.columns[position]):
            if self.written or self.random.random() < 0.75:
                return speak(column.name).plural if plural else speak(column.name).spoken
        noun = speak("entry" if self.written else self.random.choice(wordings()["row_nouns"]))
        return noun.plural if plural else noun.spoken

    def _programmes(self, family: Mapping[str, Any], shown: list[str], low: bool) -> dict[str, Node] | None:
        """The shown slots' programmes in running order, with the other slots written out inside them."""
        slots, flips, missing = family["slots"], family.get("flip"), False

        def bind(node: Node) -> Node:
            nonlocal missing
            if isinstance(node, ColumnRef):
                # Rows are counted by the column that names them, or else by the fullest.
                column = self._column("L" if node.name == "ALL" else node.name)
                if node.name == "ALL" and (column is None or len(column.rows) < self.table.data_row_count):
                    column = max(self.table.columns, key=lambda other: len(other.rows))
                missing |= column is None
                return ColumnRef(column.name) if column else node
            if isinstance(node, SlotRef) and node.name == "NTH":
                return Constant(Decimal(self.place))
            if isinstance(node, SlotRef):
                name = node.name.lower()
                return SlotRef(name) if name in shown else rewrite(_parsed(slots[name]), bind)
            if isinstance(node, Call) and low:
                return Call(
                    _OPPOSITES.get(node.operator, node.operator),
                    node.arguments[:: -1 if node.operator == "DIFF" and flips else 1],
                )
            return node

        trees = {name: rewrite(_parsed(slots[name]), bind) for name in shown}
        return (
            None
            if missing
            else {name: trees[name] for name in topological_order({n: slots_used(t) for n, t in trees.items()})}
        )

    def _example(
        self, table_id: str, wording: str, programmes: Mapping[str, Node], values: Mapping[str, Value]
    ) -> Example | None:
        forced = {name for _, name, bang in _SLOT.findall(wording) if bang}
        literals = {
            name: self._literal(values[name], name)
            for name, tree in programmes.items()
            if name in forced or (not self.written and self.random.random() < (0.65 if is_choice(tree) else 0.06))
        }
        names = [name for name in dict.fromkeys(name for _, name, _ in _SLOT.findall(wording)) if name not in literals]
        if not names:
            return None
        renamed = {name: f"ENT{n}" for n, name in enumerate(names, 1)}
        text = _SLOT.sub(lambda slot: literals[slot[2]][0] if slot[2] in literals else f"[{renamed[slot[2]]}]", wording)
        text = re.sub(r"\ba (?=(\w+))", lambda found: with_article(found[1]) + " ", " ".join(text.split())).strip()
        text = text.replace("<", "(").replace(">", ")") if "<[" in wording else text

        def rename(node: Node) -> Node:
            if isinstance(node, SlotRef):
                return literals[node.name][1] if node.name in literals else SlotRef(renamed[node.name])
            return node

        trees = {renamed[name]: rewrite(programmes[name], rename) for name in names}
        text += "." if self.written or self.random.random() < 0.8 else ""
        # A literal that the linker does not find again could not be pointed at.
        linked = {str(mention.literal).casefold() for mention in link(text, self.table).operands} if literals else set()
        if Template(text).slots != list(trees) or any(
            str(node).casefold() not in linked for _, node in literals.values()
        ):
            return None
        order = topological_order({name: slots_used(tree) for name, tree in trees.items()})
        draw = draw_choices(self.table, {name: trees[name] for name in order}, self.random)
        entities = {name: result.text for name, result in draw.results.items() if isinstance(result, Value)}
        if len(entities) < len(order):
            return None
        return Example(
            table_id, text, entities, [{name: str(trees[name]) for name in order}], "plain" if self.written else None
        )

    def _literal(self, value: Value, name: str) -> tuple[str, Constant]:
        """The words and the operand for an entity that stays in the template."""
        if value.type != "number":
            return " ".join(value.text.split()), Constant(value.text)
        amount = value.amount
        if name.startswith("bound") and amount and self.random.random() < 0.7:
            amount = rounded(amount, self.random.choice((0, 1)) - amount.adjusted())
        spelt = [word for word, n in CARDINALS.items() if n == amount]
        if spelt and self.random.random() < 0.15:
            return spelt[0], Constant(amount)
        grouped = amount >= 3000 and self.random.random() < 0.3
        return f"{Decimal(plain(amount)):,f}" if grouped else plain(amount), Constant(amount)


def _repeats(value: Value) -> bool:
    return value.column is not None and int((value.column.codes == value.column.code_of(value.key)).sum()) > 1


@cache
def _parsed(programme: str) -> Node:
    return parse(programme)
