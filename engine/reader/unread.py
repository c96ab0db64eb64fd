"""The words that a reading leaves out, and which could change what the sentence says."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from engine.errors import SortieError
from engine.lexicon.concepts import concept_of
from engine.lexicon.cues import FALLING, is_superlative
from engine.lexicon.words import STOP_WORDS, stem, tokenise, words_of
from engine.profile.layout.roles import roles
from engine.profile.naming.headers import headers
from engine.reader.points import Filter, Point
from engine.reader.scenes.literals import TIMES, literals_in
from engine.reader.scenes.terms import FIRST, LATEST, ROWS, STEPS, TIME, Scene, Term, word_matches
from engine.reader.scopes import Scope, within
from engine.reader.tiers.wholes import is_laid_out_in_tiers, label_words
from engine.text.linking import link

_RANKING = ("name", "best", "rank", "among", "top", "topshare", "most", "share")
_COMPARING = ("more", "less", "fewer", "higher", "lower", "average", "total")
# The "t" is that of "didn't".
_DENIALS = ("not", "t", "never")
_OF_MANY = re.compile(r"(?:s|men|ing|an|[sc]h|ese|i)$")


def left_out(scene: Scene, points: Sequence[Point], is_supported: bool) -> Iterator[int]:
    """Tokens. A second superlative that goes unread cannot make a false sentence true, so it stops only support."""
    if is_laid_out_in_tiers(scene.table):
        # Every word has counted for or against the cell, and such a sentence is full of background.
        yield from _times_beyond(scene)
        return
    used = {at for own in points for at in _terms(own)} | {scene.literal_at.get(own.anchor, 0) for own in points}
    for terms in scene.spelt_out:
        spelt = max(
            (scene.terms[at] for at in terms if scene.terms[at].kind != "column"), key=lambda own: len(own.tokens)
        )
        is_a_place = spelt.literal and spelt.literal.amount in {own.place for own in points}
        if used.isdisjoint(terms) and not (is_a_place or _is_true_of_all(scene, spelt)):
            yield from spelt.tokens
    yield from _other_names(scene, [scene.terms[at] for at in used])
    known = set(map(stem, words_of(scene.table.title))).union(*(words_used(scene, own) for own in points))
    named = {at for term in scene.terms if term.kind == "member" for at in term.tokens}
    others = {at: own.text for at, own in enumerate(scene.tokens) if at not in named and stem(own.text) not in known}
    tests = {own.test for point in points for own in point.filters}
    is_no = any(word.startswith(("no", "false", "un")) for at in used for word in scene.terms[at].words[:1])
    is_no = is_no or any(scene.terms[at].literal and scene.terms[at].text == "any" for at in used)
    if not (any(own.denied or own.hedge for own in points) or tests - {"EQ"} or is_no):
        yield from (
            at for at, word in others.items() if word in _DENIALS and (word != "t" or scene.tokens[at - 1].text == "'")
        )
    is_bare = all(own.operation in ("figure", "count") and own.hedge in ("", "~") and not own.other for own in points)
    if is_bare and tests <= {"EQ"} and all(one.side == "both" for own in points for one in own.filters):
        yield from (at for at, word in others.items() if word == "than")
    spanned = {column for at in used for column in scene.terms[at].columns}
    for term in scene.terms:
        if (
            term.kind == "column"
            and term.columns[0] not in spanned
            and roles(scene.table)[term.columns[0]] == "measure"
        ):
            yield from (at for at in term.tokens if at in others and not _only_counts(scene, at))
    yield from (at for at in _other_measures(scene, points) if at in others)
    ranking = sum(
        own.operation in _RANKING or any(one.term in (FIRST, LATEST) for one in own.filters) for own in points
    )
    said = [at for at, word in others.items() if is_superlative(word) and at not in scene.literal_at]
    said = [
        at for at in said if scene.tokens[at - 1].text != "at" and scene.tokens[at].text not in ("first", "last", "top")
    ]
    yield from said[ranking:] if is_supported else ()
    for point in (own for own in points if own.operation == "name" and said and is_supported):
        # "Ash, in the North, had the most" gives no scope.
        for term in (scene.terms[own.term] for own in point.filters if scene.terms[own.term].kind == "member"):
            between = scene.tokens[max(term.tokens, default=said[0]) : said[0]]
            if any(own.text in (",", "and") for own in between) and point.anchor < term.tokens[0]:
                yield from term.tokens
    if not any(own.by or own.how == "avg" for own in points):
        yield from (at for at, word in others.items() if word in STEPS and scene.tokens[at - 1].text == "per")


def _other_names(scene: Scene, used: Sequence[Term]) -> Iterator[int]:
    """To the encoder, Ford is very like Chrysler. Only a people or a plural may stand for another word."""
    said = [token.text for token in scene.tokens]
    for term in (own for own in used if own.kind == "member" and not own.tokens and own.text[:1].isupper()):
        matches = word_matches(term.words, said, scene.vectors).max(0)
        nearest = int(matches[:, 0].argmax())
        is_spelt = matches[:, 1:].any() or any(said[nearest][:3] == word[:3] for word in term.words)
        if not (is_spelt or _OF_MANY.search(said[nearest])) and scene.quoted([nearest])[0].isupper():
            yield nearest


def _only_counts(scene: Scene, token: int) -> bool:
    """ "4 times" and "a total of 4" are not about columns of those names."""
    figure = {"time": token - 1, "times": token - 1, "total": token + 2}.get(scene.tokens[token].text)
    return figure in scene.literal_at


def _is_true_of_all(scene: Scene, term: Term) -> bool:
    """Whether it would leave out no row: the title's season, the month of every date, or a column's only name."""
    table = scene.table
    if term.literal is None:
        return len((column := table.columns[term.columns[0]]).words) == 1 and len(column.rows) == table.data_row_count
    if term.literal.kind == "season":
        titled = [own.days for own in literals_in(table.title, tokenise(table.title)) if own.kind == "season"]
        if titled == [term.literal.days]:
            return True
    scope = Scope(scene, Point(0, "count", filters=(Filter(scene.terms.index(term), column=TIME),)), {})
    with suppress(SortieError):
        if term.literal.kind in TIMES and scope.axes:
            return len(scope.cells(within(scope.axis(), scope.rows)).rows) == len(scope.cells(scope.axis()).rows)
    return False


def _times_beyond(scene: Scene) -> Iterator[int]:
    """Years before the first that the table speaks of, or after the last."""
    years = [int(own[:4]) for own in label_words(scene.table) if re.match(r"(19|20)\d\d(?!\d)", own)]
    for term in scene.terms if years else ():
        if term.literal and term.literal.days:
            if term.literal.days[1].year < min(years) - 1 or term.literal.days[0].year > max(years) + 1:
                yield from term.tokens


def _other_measures(scene: Scene, points: Sequence[Point]) -> Iterator[int]:
    """Measures that the lexicon knows and ties to no column, where no word is tied to the one that was read."""
    read = {
        at for own in points for at in scene.terms[own.measure].columns if scene.terms[own.measure].kind == "column"
    }
    similar = link(scene.text, scene.table).similar_headers
    if any(headers(scene.table)[at].concept.name for at in read) and all(read.isdisjoint(own) for own in similar):
        for at, token in enumerate(scene.tokens):
            is_compared = at > 0 and (is_superlative(before := scene.tokens[at - 1].text) or before in _COMPARING)
            if is_compared and not similar[at] and token.text not in FALLING and concept_of(token.text).name:
                yield at


def spare_words(scene: Scene, points: Sequence[Point]) -> int:
    """How many words of substance are neither the title's, nor those of the points or of their names' columns."""
    known = set(map(stem, words_of(scene.table.title))).union(*(words_used(scene, own) for own in points))
    columns = {scene.terms[at].columns for own in points for at in _terms(own)}
    known = known.union(*(own.stems for own in scene.terms if own.kind == "column" and own.columns in columns))
    known |= scene.terms[ROWS].stems
    taken = {*(own.anchor for own in points), *scene.literal_at}
    own = (token.text for at, token in enumerate(scene.tokens) if at >= scene.opening and at not in taken)
    return sum(word.isalpha() and word not in STOP_WORDS and stem(word) not in known for word in own)


def words_used(scene: Scene, point: Point) -> set[str]:
    """The stems of its terms."""
    return {own for at in _terms(point) for own in scene.terms[at].stems}


def _terms(point: Point) -> Iterator[int]:
    yield from (point.measure, point.other, point.by, point.stated)
    yield from (at for own in point.filters for at in (own.term, own.column))
