"""The stretches of a sentence that can fill a blank: cells, numbers and dates."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from engine.language.operators.printing import CODES, PLAIN, manner, printed
from engine.lexicon.concepts import is_english, unit_spellings, word_list
from engine.lexicon.cues import relations_before
from engine.lexicon.numbers import CURRENCY_SIGNS, is_ordinal, scale_name, scale_power
from engine.lexicon.words import Token, singular
from engine.profile.measures import measures
from engine.profile.naming.headers import speak
from engine.tables.column import Column
from engine.tables.grids.texts import Texts
from engine.tables.table import Table, per_table
from engine.tables.values import fold, text_value
from engine.text.cell_index import CellIndex
from engine.text.figures import Figure, find_figures

_LONGEST_CELL = 40
_MOST_KINDS = 50
_PLAIN_UNIT = text_value(PLAIN)
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?")
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d")
_QUOTES = str.maketrans({"“": '"', "”": '"', "’": "'", "‘": "'", "–": "-", "—": "-", "−": "-", " ": None, "_": None})


@dataclass(frozen=True, eq=False)
class Mention:
    """Tokens `start` to `end`. One stretch can be a cell of several columns and a number at once."""

    start: int
    end: int
    # The value's own words, without "about" or a unit.
    text: str
    # For each column that has this cell, a row that holds it.
    cells: Mapping[int, int] = field(default_factory=dict)
    amount: Decimal | None = None
    is_date: bool = False
    is_ordinal: bool = False
    # A template's slot, which stands for anything.
    slot: str = ""
    # "million", in "1.2 million".
    scale: str = ""
    units: frozenset[str] = frozenset()
    # A comparison, or "~" for "about".
    relation: str = "EQ"
    # On which side of the figure the value lies: -1 for "nearly", and 1 for "just over".
    side: int = 0
    # A fraction or a multiple in words, which is never exact.
    is_in_words: bool = False

    @property
    def is_a_year(self) -> bool:
        return not (self.units or self.scale) and _YEAR.fullmatch(self.text) is not None

    @property
    def power(self) -> int:
        return scale_power(self.scale)


def squashed(text: str) -> str:
    return fold(text).translate(_QUOTES)


def takes_the(name: str) -> bool:
    """As the Netherlands, the Davis Cup and the University of Ayr do."""
    bare = re.sub(r" ?\(.*", "", fold(name))
    first, *rest = bare.split() or [""]
    if bare in word_list("with_the"):
        return True
    if not rest or first == "the" or name.startswith(('"', "“")) or re.search(r"['’]s\b|[,:]", bare):
        return False
    is_titled = rest[-1] in word_list("with_the_last") and f" {rest[-1]}" not in name
    return is_titled or (first in word_list("with_the_first") and rest[0] == "of")


def is_a_nickname(name: str, column: Column) -> bool:
    """The Raiders and the Chiefs are known by their company: in a column of Rovers and Uniteds, none takes "the"."""
    if speak(column.name).concept.name not in ("opponent", "team") and "team" not in fold(column.name).split():
        return False
    names = [printed(column.value(row), _PLAIN_UNIT).text for row in column.first_rows[:_MOST_KINDS].tolist()]
    return name.endswith(("s", "Sox")) and sum(map(_ends_in_a_plural, names)) >= 0.6 * len(names)


def _ends_in_a_plural(name: str) -> bool:
    last = "".join(name.lower().split()[-1:])
    return bool(last) and singular(last) != last and (last.endswith("ves") or is_english(singular(last)))


def canonical_unit(text: str) -> str:
    return unit_spellings().get(fold(text), fold(text))


@per_table
def _cells(table: Table) -> CellIndex[str]:
    """A cell is also found in the plural, or without its footnote or quotation marks, unless another then is too."""
    index = CellIndex[str]()
    for position, column in enumerate(table.columns):
        # Plain figures are read as numbers.
        has_figures = column.type == "number" and not column.style.decimal_comma
        if has_figures and isinstance(column.texts, Texts) and column.texts.are_all(f"{_PLAIN.pattern}|"):
            continue
        rows = column.first_rows.tolist()
        rows = [row for row in rows if not _PLAIN.fullmatch(column.texts[row])] if has_figures else rows
        bare: dict[str, list[int]] = defaultdict(list)
        is_coded = column.type == "text" and manner(column) in (*CODES, "marked")
        for row in rows:
            text = column.texts[row]
            index.add(squashed(text), position, row)
            is_marked = not text[-1].isalnum() or text.startswith(("at ", "vs", "@", "#", "No. "))
            if is_coded or (is_marked and column.type == "text"):
                bare[squashed(printed(column.value(row), _PLAIN_UNIT).text).strip('"')].append(row)
            elif len(rows) <= _MOST_KINDS and column.type == "text" and len(rows) < len(column.rows):
                bare[squashed(speak(text.lower(), False).plural)].append(row)  # "the pastries"
        for key, holders in bare.items():
            if len(holders) == 1:
                index.add(key, position, holders[0])
    return index


@per_table
def _sorted_cells(table: Table) -> list[str]:
    return sorted(_cells(table))


def _begins_a_cell(key: str, table: Table) -> bool:
    cells = _sorted_cells(table)
    at = bisect_left(cells, key)
    return at < len(cells) and cells[at].startswith(key)


@per_table
def _cell_units(table: Table) -> set[str]:
    own = {fold(part) for column in table.columns for part in column.style.unit}
    return own.union(fold(measure.unit.name) for measure in measures(table).values()) - {""}


def find_mentions(text: str, tokens: Sequence[Token], table: Table) -> dict[int, list[Mention]]:
    """By their first token."""
    words = [token.text for token in tokens]
    found: dict[int, list[Mention]] = defaultdict(list)
    figures: dict[int, dict[int, Figure]] = defaultdict(dict)
    for figure in find_figures(text, tokens):
        # A scale is read with the unit, since a slot may have one too.
        if figure.kind in ("number", "clock", "date"):
            figures[figure.start][figure.end] = figure
    for start in range(len(tokens)):
        for core in _cores(text, tokens, start, figures[start], table):
            numeric = core.slot or core.amount is not None or any(table.columns[at].amounts for at in core.cells)
            for mention in _dressed(core, words, table) if numeric else [core]:
                found[mention.start].append(mention)
            has_article = start and words[start - 1] == "the" and core.cells
            if has_article and (
                takes_the(core.text) or any(is_a_nickname(core.text, table.columns[at]) for at in core.cells)
            ):
                found[start - 1].append(replace(core, start=start - 1))
    return found


def _cores(
    text: str, tokens: Sequence[Token], start: int, figures: Mapping[int, Figure], table: Table
) -> Iterator[Mention]:
    """`figures` are those that begin here, by their ends."""
    first = tokens[start]
    if first.is_slot:
        yield Mention(start, start + 1, first.text.upper(), slot=first.text[1:-1].upper())
        return
    may_be_cell = True
    for end in range(start + 1, min(start + _LONGEST_CELL, len(tokens)) + 1):
        if not may_be_cell and end > max(figures, default=0):
            return
        words, cells = text[first.start : tokens[end - 1].end], {}
        if may_be_cell:
            cells = _cells(table).holders(key := squashed(words))
            # An accent that is still to come may change the letter before it.
            may_be_cell = _begins_a_cell(key, table) or not unicodedata.is_normalized("NFKC", text)
        figure = figures.get(end)
        if cells or figure:
            amount, dated = (figure.amount, figure.kind == "date") if figure else (None, False)
            yield Mention(start, end, words, cells, amount, dated, end == start + 1 and is_ordinal(first.text))


def _dressed(core: Mention, words: Sequence[str], table: Table) -> Iterator[Mention]:
    """The value with and without each thing around it: "more than", a currency, "million" and a unit."""
    forms = [core]
    if core.start and words[core.start - 1] in CURRENCY_SIGNS:
        forms.append(replace(core, start=core.start - 1, units=frozenset([words[core.start - 1]])))
        if core.start > 1 and words[core.start - 2] in "-−" and core.amount is not None:
            forms.append(replace(forms[-1], start=core.start - 2, amount=-core.amount, cells={}))
    if core.end < len(words) and scale_name(scale := words[core.end]):
        # Without a currency, "m" may be metres.
        forms += [replace(form, end=core.end + 1, scale=scale) for form in forms if scale != "m" or form.units]
    for form in list(forms):
        for end in range(form.end + 1, min(form.end + 4, len(words)) + 1):
            for spelt in {" ".join(words[form.end : end]), "".join(words[form.end : end])}:
                spelt = spelt.replace(" / ", "/")
                if spelt == "in" or (scale_name(spelt) and spelt != "m"):
                    continue
                if spelt in unit_spellings() or spelt in _cell_units(table):
                    forms.append(replace(form, end=end, units=form.units | {canonical_unit(spelt)}))
    for form in forms:
        yield form
        for start, relation in relations_before(words, form.start):
            yield replace(form, start=start, relation=relation)
