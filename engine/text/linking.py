"""The reading of a sentence against a table: which words name its columns, cells and title, and which are figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal

from engine.language.syntax import Constant
from engine.lexicon.concepts import concept_of
from engine.lexicon.cues import DEGREES, LOGIC_WORDS, cues_in
from engine.lexicon.numbers import CURRENCY_SIGNS, ORDINALS, amount_of, scale_name
from engine.lexicon.words import STOP_WORDS, Token, match_key, singular, stem, tokenise, words_of
from engine.profile.layout.timeline import timeline
from engine.profile.measures import measures
from engine.profile.naming.headers import Header, headers
from engine.tables.table import Table, per_table
from engine.tables.values import Value, computed, plain, text_value
from engine.text.cell_index import HashedCellIndex
from engine.text.figures import Figure, date_parts, find_figures, spoken_duration
from engine.text.forms import time_units

MentionKind = Literal["title", "header", "cell", "date", "number", "part"]
_LONGEST_CELL = 14
_LONGEST_PART = 4
_MOST_CELLS_WITH_PARTS = 2000
# A total is taken to be at most this many times the largest cell.
_MOST_ADDED = 500
_PHRASES = ("proportion", "duration", "period")
Words = tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    """Tokens `start` to `end` name something. For cells, `rows` gives a row that holds it in each column."""

    kind: MentionKind
    start: int
    end: int
    columns: tuple[int, ...] = ()
    literal: Constant | None = None
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class Links:
    text: str
    tokens: list[Token]
    # In sentence order, and never overlapping.
    mentions: list[Mention]
    # For each token, the columns whose header has a word like it.
    similar_headers: list[list[int]]
    # "Two thirds", "twice", "2 minutes 35 seconds" and "March 2020". No cell is written so, and models read them
    # word by word, so `mentions` has their parts.
    phrases: Sequence[Mention] = ()

    def words(self, mention: Mention) -> str:
        return self.text[self.tokens[mention.start].start : self.tokens[mention.end - 1].end]

    @property
    def operands(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.literal is not None]

    @cached_property
    def texts(self) -> list[str]:
        return [token.text for token in self.tokens]

    def texts_outside(self, *kinds: MentionKind) -> list[str]:
        """With an empty word for each token of such a mention: "Top Gear" is no superlative."""
        named = {at for m in self.mentions if m.kind in kinds for at in range(m.start, m.end)}
        return ["" if at in named else text for at, text in enumerate(self.texts)]

    @cached_property
    def cues(self) -> set[str]:
        """The kinds of operator that the words promise."""
        return cues_in(self.texts_outside("title", "header", "cell", "date", "part"))

    def with_phrases(self) -> Links:
        """Each in place of the mentions inside it."""
        kept = [m for m in self.mentions if not any(p.start <= m.start and m.end <= p.end for p in self.phrases)]
        return replace(self, mentions=sorted([*kept, *self.phrases], key=lambda mention: mention.start))


@dataclass
class _Index:
    headers: dict[Words, list[int]] = field(default_factory=lambda: defaultdict(list))
    header_stems: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    hints: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    cells: HashedCellIndex[Words] = field(default_factory=HashedCellIndex)
    parts: dict[Words, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


@per_table
def _index(table: Table) -> _Index:
    index = _Index()
    for position, column in enumerate(table.columns):
        header = headers(table)[position]
        for word in _hints(header):
            index.hints[word].add(position)
        if header.form != "unspeakable":
            for key in {match_key(header.spoken), match_key(header.plural), match_key(column.name)}:
                index.headers[key].append(position)
        for word in words_of(f"{header.spoken} {column.name}"):
            if word not in STOP_WORDS:
                index.header_stems[stem(word)].add(position)
        # Amounts are found by value. Dates are indexed too, for their months and years.
        if column.type in ("number", "duration") and not column.words:
            continue
        few = len(column.first_rows) <= _MOST_CELLS_WITH_PARTS
        for row in column.first_rows.tolist() if few or column.type == "text" else []:
            if column.type != "date" and column.codes[row] < len(column.amounts):
                continue
            words = words_of(column.texts[row][:300])
            key = tuple(map(singular, words))
            index.cells.add(key, position, row)
            for start in range(len(key) if few and len(key) <= _LONGEST_CELL else 0):
                for end in range(start + 1, min(start + _LONGEST_PART, len(key)) + 1):
                    index.parts[key[start:end]].setdefault(position, " ".join(words[start:end]))
    return index


def link(text: str, table: Table) -> Links:
    """Longest match first."""
    tokens, index = tokenise(text), _index(table)
    figures = find_figures(text, tokens)
    values = {figure: value for figure in figures if (value := _value(figure, figures, text, tokens, table))}
    found = [*_names(tokens, table, index), *(value for figure, value in values.items() if figure.kind not in _PHRASES)]
    kinds = ("title", "header", "cell", "date", "number", "part")
    taken: set[int] = set()
    mentions = []
    for mention in sorted(found, key=lambda m: (-_length(m, tokens), kinds.index(m.kind), m.start - m.end, m.start)):
        if taken.isdisjoint(range(mention.start, mention.end)):
            taken.update(range(mention.start, mention.end))
            mentions.append(mention)
    phrases: list[Mention] = []
    for phrase in (value for figure, value in values.items() if figure.kind in _PHRASES):
        if not any(_hides(mention, phrase) for mention in (*mentions, *phrases)):
            phrases.append(phrase)
    similar = [_similar_headers(token.text, index) for token in tokens]
    return Links(text, tokens, sorted(mentions, key=lambda mention: mention.start), similar, phrases)


def _hides(mention: Mention, phrase: Mention) -> bool:
    """Whether the phrase's words are a cell, the title, or part of something longer."""
    if mention.end <= phrase.start or phrase.end <= mention.start:
        return False
    is_whole = (mention.start, mention.end) == (phrase.start, phrase.end)
    return mention.start < phrase.start or phrase.end < mention.end or (is_whole and mention.kind in ("cell", "title"))


def _similar_headers(word: str, index: _Index) -> list[int]:
    """By stem, by meaning, or else by a header that abbreviates the word, as "vol" does."""
    found = index.header_stems.get(stem(word)) or index.hints.get(singular(word))
    if not found and len(word) > 5:
        found = index.header_stems.get(word[:4]) or index.header_stems.get(word[:3])
    return sorted(found or ())


def _hints(header: Header) -> set[str]:
    """Words that the lexicon ties to the header, to one of its words, or to its unit."""
    words = [*words_of(header.spoken), *words_of(header.unit[1])]
    concepts = [header.concept] if header.concept.name else map(concept_of, words)
    found = {word for concept in concepts for word in concept.hints}.union(match_key(header.unit[1]))
    preposition = header.concept.wordings.get("prep", "").split("|")[0]
    return (found - STOP_WORDS - DEGREES) | ({preposition} if preposition.isalpha() else set())


def _length(mention: Mention, tokens: Sequence[Token]) -> int:
    return sum(token.is_word for token in tokens[mention.start : mention.end])


def _names(tokens: Sequence[Token], table: Table, index: _Index) -> Iterator[Mention]:
    title = match_key(table.title)
    for start, first in enumerate(tokens):
        key: Words = ()
        for end in range(start + 1, len(tokens) + 1 if first.is_word else 0):
            last = tokens[end - 1]
            if last.is_slot or len(key) >= _LONGEST_CELL:
                break
            if not last.is_word:
                continue
            key += (singular(last.text),)
            closed = end + _closes_bracket(tokens, start, end)
            if key == title:
                yield Mention("title", start, closed)
            if key in index.headers:
                yield Mention("header", start, closed, tuple(index.headers[key]))
            if all(word in STOP_WORDS for word in key) or (len(key) == 1 and amount_of(last.text) is not None):
                continue
            if holders := index.cells.holders(key):
                position, row = next(iter(holders.items()))
                literal = Constant(table.columns[position].texts[row])
                yield Mention("cell", start, closed, tuple(holders), literal, tuple(holders.values()))
            elif key in index.parts and _is_telling(key, index, title):
                parts = index.parts[key]
                yield Mention("part", start, end, tuple(parts), Constant(next(iter(parts.values()))))


def _closes_bracket(tokens: Sequence[Token], start: int, end: int) -> bool:
    marks = [token.text for token in tokens[start:end]]
    return end < len(tokens) and tokens[end].text == ")" and marks.count("(") > marks.count(")")


def _is_telling(key: Words, index: _Index, title: Words) -> bool:
    """Whether part of a cell is likely to be meant as one."""
    if key[0] in STOP_WORDS or key[-1] in STOP_WORDS or all(word[0].isdigit() for word in key):
        return False
    return any(
        len(word) > 2 and word not in LOGIC_WORDS and word not in title and stem(word) not in index.header_stems
        for word in key
    )


def _value(
    figure: Figure, others: Sequence[Figure], text: str, tokens: Sequence[Token], table: Table
) -> Mention | None:
    """The figure as this table would hold it. None where a shorter stretch of it is the better reading."""
    first = tokens[figure.start]
    words = text[first.start : tokens[figure.end - 1].end]
    if not first.is_word and (first.text == "+" or text[first.start - 1 : first.start] not in ("", " ", "(")):
        return None  # the mark belongs to what stands before it
    if figure.kind == "period":
        return (
            _mention("date", figure, text_value(words), table)
            if _has_type(table, "date") or timeline(table).axes
            else None
        )
    if figure.kind == "clock" or (figure.kind == "date" and (parts := date_parts(words)) and parts.day):
        return _mention("date", figure, text_value(words), table)
    if figure.amount is None:
        return None
    if figure.kind == "proportion":
        return Mention("number", figure.start, figure.end, literal=Constant(figure.amount))
    bare = [other for other in others if other.kind == "number" and other.start == figure.start and other != figure]
    holders = _mention("number", bare[-1], _number(bare[-1], tokens), table).columns if bare else ()
    if figure.kind == "duration":
        if _counts_in_its_unit(table, words, holders):
            return None
        return Mention("date", figure.start, figure.end, literal=Constant(computed("duration", figure.amount).text))
    mention = _mention("number", figure, _number(figure, tokens), table)
    if figure.kind == "scaled" and not mention.columns and not _is_meant_in_full(figure, tokens, table, holders):
        return None
    return mention


def _is_meant_in_full(figure: Figure, tokens: Sequence[Token], table: Table, holders: Sequence[int]) -> bool:
    """Not where the cells may be in millions themselves, or where "8 m" may be metres and "300 K" kelvins."""
    scale = tokens[figure.end - 1].text
    is_money = figure.start > 0 and tokens[figure.start - 1].text in CURRENCY_SIGNS
    units = [measure.unit for measure in measures(table).values()]
    may_be_a_unit = not is_money and scale in ("m", *(unit.name.lower() for unit in units))
    if may_be_a_unit or any(unit.scale == scale_name(scale) for unit in units):
        return False
    largest = max((abs(table.columns[at].amounts[end]) for at in measures(table) for end in (0, -1)), default=0)
    return not tokens[figure.start].text[0].isdigit() or not (holders or (figure.amount or 0) > _MOST_ADDED * largest)


def _has_type(table: Table, cell_type: str) -> bool:
    return any(column.type == cell_type for column in table.columns)


def _counts_in_its_unit(table: Table, words: str, holders: Sequence[int]) -> bool:
    """ "90 minutes" is the number 90 where minutes are what a column counts, or where none holds times."""
    duration, units = spoken_duration(words), time_units(table)
    if duration is None or duration.figure is None or _has_type(table, "duration"):
        return False
    return any(units[at] == (duration.step,) for at in holders) or set(units) <= {(), (duration.step,)}


def _number(figure: Figure, tokens: Sequence[Token]) -> Value:
    assert figure.amount is not None
    if figure.end - figure.start == 1 or (figure.end - figure.start == 2 and figure.amount < 0):
        return Value("number", figure.amount, tokens[figure.end - 1].text)
    return Value("number", Decimal(plain(figure.amount)), plain(figure.amount))


def _mention(kind: MentionKind, figure: Figure, value: Value, table: Table) -> Mention:
    holders = {}
    for position, column in enumerate(table.columns):
        fits = column.type in (("number", "text") if kind == "number" else ("date", "duration"))
        key = column.read(value) if fits and value.text not in ORDINALS else None
        code = None if key is None else column.code_of(key)
        if code is not None and column.codes[row := int((column.codes == code).argmax())] == code:
            holders[position] = row
    literal = Constant(value.amount if kind == "number" else value.text)
    return Mention(kind, figure.start, figure.end, tuple(holders), literal, tuple(holders.values()))
