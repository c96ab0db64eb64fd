"""The terms that a sentence may be about: the table's columns and names, and the sentence's own figures and times."""

import re
import typing
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from engine.lexicon.cues import IN_CELLS
from engine.lexicon.times import MONTHS
from engine.lexicon.words import STOP_WORDS, Token, fold, singular, stem, tokenise, words_of
from engine.profile.layout.roles import roles
from engine.profile.measures import measures
from engine.profile.naming.headers import headers
from engine.profile.naming.rows import row_noun
from engine.profile.profile import profile, spread_name
from engine.reader.scenes.literals import TIMES, Literal, literals_in
from engine.tables.table import Table, per_table
from engine.text.linking import link

Floats = NDArray[np.float32]
# One row of unit length for each word.
Vectors = Callable[[Sequence[str]], Floats]
# A `spread` is one measure with a column for each period, and a `run` is columns side by side, taken as a dimension.
# A `member` is a whole cell, and a `part` is some words of one.
Kind = typing.Literal["fixed", "title", "rows", "column", "spread", "run", "member", "part", "literal"]
KINDS: tuple[Kind, ...] = typing.get_args(Kind)
STEPS = ("year", "quarter", "month", "day", "decade", "mon", "weekday")
# Every sentence has these terms first. A `mon` is a month of any year.
FIXED = ("nothing", "time", "first", "latest", "previous", *STEPS)
NOTHING, TIME, FIRST, LATEST, PREVIOUS = range(5)
TITLE, ROWS = len(FIXED), len(FIXED) + 1

MOST_TOKENS = 90
_MOST_COLUMNS, _MOST_MEMBERS, _MOST_WORDS = 36, 14, 14
# Names are sought by meaning in small columns, by their stems in larger ones, and whole in any.
_MOST_BY_MEANING, _MOST_BY_STEM = 250, 5000
_LEAST_LIKENESS = 0.32
# Of each way in which two words match. A cell may be a code: "QLD" for Queensland, and "WR" for wide receiver.
_WORTH = (1, 0.9, 0.85)
_OPENING, _MOST_OPENINGS = re.compile(r"([a-z]+) \(?\d"), 3
_POINTS_BACK = frozenset(
    "it its they their them that those this these there then he his she her same earlier later previous next before "
    "after following".split()
)


@dataclass(frozen=True)
class Term:
    kind: Kind
    text: str
    words: tuple[str, ...] = ()
    # A member's column, or the columns that the term is.
    columns: range = range(0)
    # The tokens that spell it out.
    tokens: tuple[int, ...] = ()
    literal: Literal | None = None

    @cached_property
    def stems(self) -> set[str]:
        return set(map(stem, self.words)) if self.kind != "title" else set()


@dataclass(frozen=True, eq=False)
class Scene:
    """A sentence beside its table. Tokens before `opening` are the sentence before, to which it may point back."""

    table: Table
    text: str
    tokens: Sequence[Token]
    opening: int
    terms: Sequence[Term]
    vectors: Vectors

    @cached_property
    def literal_at(self) -> dict[int, int]:
        """The term of each token that is in a literal."""
        return {token: at for at, term in enumerate(self.terms) if term.literal for token in term.tokens}

    @cached_property
    def spelt_out(self) -> list[list[int]]:
        """Figures, times and names that a reading must account for, each as the terms that could stand for it."""
        titled = {stem(word) for word in words_of(self.table.title)}
        headed = {at for term in self.terms if term.kind == "column" for at in term.tokens}
        is_dated = bool(profile(self.table).time.axes) or any(term.kind == "spread" for term in self.terms)
        found: dict[int, list[int]] = {}
        for term in self.terms:
            own = [at for at in term.tokens if at >= self.opening and at not in headed and self.tokens[at].is_word]
            words = {stem(self.tokens[at].text) for at in own if self.tokens[at].text not in STOP_WORDS}
            is_time = term.literal is not None and term.literal.kind in TIMES
            is_figure = term.literal is not None and term.literal.kind != "gap" and any(map(str.isdigit, term.text))
            # In "1 of 7 players" it only stands for the subject.
            is_figure = is_figure and not self.text.startswith("1 of ", self.tokens[term.tokens[0]].start)
            if words and (term.kind == "member" or is_time or is_figure):
                # Of a title's several times, one may pick rows. Its only one is that of them all.
                is_a_choice = is_time and is_dated and any(word.isdigit() for word in titled - words)
                if is_a_choice or not titled.issuperset(words):
                    stands = (at for at, one in enumerate(self.terms) if own[0] in one.tokens or words <= one.stems)
                    found[own[0]] = list(stands)
        return list(found.values())

    def literal(self, token: int) -> Literal | None:
        return self.terms[self.literal_at.get(token, NOTHING)].literal

    def quoted(self, tokens: Sequence[int]) -> str:
        return self.text[self.tokens[min(tokens)].start : self.tokens[max(tokens)].end]


@dataclass
class _Members:
    terms: list[Term] = field(default_factory=list)
    by_stem: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    # The first so many terms are also sought by meaning.
    by_meaning: int = 0


def scene_of(table: Table, sentence: str, vectors: Vectors, before: str = "") -> Scene:
    if _POINTS_BACK.isdisjoint(words_of(sentence)) or len(tokenise(f"{before} {sentence}")) > MOST_TOKENS:
        before = ""
    text = f"{before} {sentence}" if before else sentence
    links = link(text, table)
    tokens = links.tokens
    opening = next((at for at, token in enumerate(tokens) if token.start >= len(before)), 0)
    said = list(dict.fromkeys(token.text for token in tokens if token.is_word and token.text not in STOP_WORDS))
    spelt: dict[tuple[Kind, int, str], list[int]] = defaultdict(list)
    for mention in links.mentions:
        places = range(mention.start, mention.end)
        for index, at in enumerate(mention.columns):
            column = table.columns[at]
            if mention.kind == "header":
                spelt["column", at, column.name] += places
            elif column.type == "text" and at not in profile(table).time.positions:
                if mention.kind == "part":
                    spelt["part", at, str(mention.literal and mention.literal.value)] += places
                elif mention.rows:
                    spelt["member", at, column.texts[mention.rows[index]]] += places
    columns = [
        replace(own, tokens=tuple(spelt.get(("column", own.columns[0], own.text), ()))) for own in _columns(table)
    ]
    if len(columns) > _MOST_COLUMNS:
        likeness = _likeness(columns, said, vectors) + [profile(table).main in own.columns for own in columns]
        columns = [columns[at] for at in sorted(np.argsort(-likeness, kind="stable")[:_MOST_COLUMNS])]
    named = [
        Term(kind, name, content_words(name), range(at, at + 1), tuple(places))
        for (kind, at, name), places in spelt.items()
        if kind != "column"
    ][: 2 * _MOST_MEMBERS]
    known = {(own.columns, fold(own.text)) for own in named}
    named += [own for own in _openings(table) if (own.columns, own.text) not in known]
    alike = [own for own in _members_like(table, said, vectors) if (own.columns, fold(own.text)) not in known]
    terms = [
        *(Term("fixed", name) for name in FIXED),
        Term("title", table.title, content_words(table.title)),
        Term("rows", row_noun(table).plural, content_words(row_noun(table).plural)),
        *columns,
        *named,
        *alike[: max(4, _MOST_MEMBERS - len(named))],
        *(
            Term("literal", own.text, tokens=tuple(range(own.start, own.end)), literal=own)
            for own in literals_in(text, tokens)
        ),
    ]
    return Scene(table, text, tokens, opening, terms, vectors)


def content_words(text: str) -> tuple[str, ...]:
    """With `camelCase` and `sales2019` taken apart."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]{3})(?=\d)", " ", text[:300]).replace("%", " percent ")
    words = list(dict.fromkeys(words_of(parted)))
    return tuple([word for word in words if word not in STOP_WORDS] or words)[-_MOST_WORDS:]


@per_table
def _columns(table: Table) -> list[Term]:
    own = profile(table)
    dated = [spread for spread in own.spreads if spread.is_dated]
    hidden = {at for spread in dated for at in spread.positions}
    terms = [
        Term("column", column.name, content_words(f"{column.name} {header.spoken}"), range(at, at + 1))
        for at, (column, header) in enumerate(zip(table.columns, headers(table), strict=True))
        if at not in hidden
    ]
    for spread in dated:
        name = spread_name(table, spread)
        words = content_words(f"{spread.shared} {name.spoken}" if name else spread.shared or table.title)
        terms.append(Term("spread", name.spoken if name else "figures", words, spread.positions))
    runs = [
        Term("run", one.shared, content_words(one.shared), one.positions) for one in own.spreads if not one.is_dated
    ]
    runs = runs or [Term("run", "", columns=found) for found in _runs(table, hidden)][:1]
    return sorted([*terms, *runs], key=lambda term: term.columns[0])


def _runs(table: Table, hidden: set[int]) -> Iterator[range]:
    """Measures side by side in one unit, without a column that is their total."""

    def likeness(at: int) -> object:
        measure = measures(table).get(at)
        is_part = measure and not measure.parts and roles(table)[at] == "measure" and at not in hidden
        return (table.columns[at].type, measure.unit) if measure and is_part else None

    for key, run in groupby(range(len(table.columns)), likeness):
        if key and len(own := list(run)) > 1:
            yield range(own[0], own[-1] + 1)


@per_table
def _members(table: Table) -> _Members:
    found, skipped = _Members(), profile(table).time.positions
    texts = [(at, own) for at, own in enumerate(table.columns) if own.type == "text" and at not in skipped]
    for at, column in sorted(texts, key=lambda pair: len(pair[1].words)):
        if len(found.terms) + len(column.words) > _MOST_BY_STEM:
            break
        # A total's label is in no list, but can be quoted.
        names = dict.fromkeys(column.texts[row] for row in (*column.first_rows.tolist(), *table.summary_rows[:500]))
        for name in names:
            if words := content_words(name):
                for word in words:
                    found.by_stem[stem(word)].append(len(found.terms))
                found.terms.append(Term("member", name, words, range(at, at + 1)))
        if len(found.terms) <= _MOST_BY_MEANING and roles(table)[at] != "note":
            found.by_meaning = len(found.terms)
    return found


@per_table
def _openings(table: Table) -> list[Term]:
    """The few words that a column's cells begin with before their figures, as in "W 24-17" and "Lost 0-2"."""
    found = []
    for at, column in enumerate(table.columns):
        cells = column.words[:_MOST_BY_MEANING] if column.type == "text" else ()
        words = [opening[1] for cell in cells if (opening := _OPENING.match(cell))]
        if 2 * len(words) > len(cells) and 1 < len(set(words)) <= _MOST_OPENINGS < len(words):
            for word in sorted(set(words).difference(MONTHS)):
                alike = next((own for own in IN_CELLS.values() if word in own), ())
                found.append(Term("part", word, tuple(dict.fromkeys((word, *alike))), range(at, at + 1)))
    return found[: 2 * _MOST_OPENINGS]


def _members_like(table: Table, said: Sequence[str], vectors: Vectors) -> list[Term]:
    members = _members(table)
    sharing = (at for word in said for at in members.by_stem.get(stem(word), ())[:60])
    terms = [members.terms[at] for at in dict.fromkeys((*range(members.by_meaning), *sharing))]
    likeness = _likeness(terms, said, vectors)
    return [terms[at] for at in np.argsort(-likeness, kind="stable") if likeness[at] >= _LEAST_LIKENESS]


def _likeness(terms: Sequence[Term], said: Sequence[str], vectors: Vectors) -> NDArray[np.float64]:
    """Between how well a term's best word is matched in the sentence, and how well all are."""
    words = list(dict.fromkeys(word for term in terms for word in term.words))
    if not words or not said:
        return np.zeros(len(terms))
    best = dict(zip(words, (word_matches(words, said, vectors) * _WORTH).max((1, 2)).tolist(), strict=True))
    own = [[best[word] for word in term.words] or [0] for term in terms]
    return np.array([(max(scores) + 2 * sum(scores) / len(scores)) / 3 for scores in own])


def word_matches(vocabulary: Sequence[str], said: Sequence[str], vectors: Vectors) -> Floats:
    """By word and token: likeness of meaning, the same stem, and an abbreviation."""
    cosines = vectors(vocabulary) @ vectors(said).T
    found = np.zeros((*cosines.shape, 3), np.float32)
    found[..., 0] = cosines.clip(0)
    places, initials = defaultdict(list), defaultdict(list)
    for at, word in enumerate(said):
        places[stem(word)].append(at)
        if word not in STOP_WORDS:
            initials[word[0]].append(at)
    long = [(at, singular(word)) for at, word in enumerate(said) if len(word) > 2 and word not in STOP_WORDS]
    letters = "".join(word[0] for word in said)
    for row, word in enumerate(vocabulary):
        if word[0].isdigit():
            found[row, :, 0] = 0  # to the encoder, all figures are alike
        for at in places.get(stem(word), ()):
            found[row, at, 1] = 1 if singular(word) == singular(said[at]) else 0.8
        for at in initials.get(word[0], ()) if word.isalpha() and len(word) > 1 else ():
            remaining = iter(said[at])
            if len(said[at]) > len(word) and said[at].startswith(word):
                found[row, at, 2] = 0.9 if len(word) > 2 else 0.5
            elif letters.startswith(word, at) or (len(word) < 6 and all(letter in remaining for letter in word)):
                found[row, at, 2] = 0.6 if len(word) > 2 else 0.4
        for at, part in long if len(word) > 5 else ():
            if part != word and (word.startswith(part) or word.endswith(part)):
                found[row, at, 2] = 0.8  # words that are run together, as in "realgdp"
                rest = word.removeprefix(part).removesuffix(part)
                for other in (other for other, one in long if len(rest) > 2 and one.startswith(rest)):
                    found[row, other, 2] = 0.8  # and one of them clipped, as in "realinv"
    return found
