"""What a table's rows are called."""

import re
from collections import Counter

from engine.lexicon.concepts import entries, listed, word_list
from engine.lexicon.words import match_key, singular, words_of
from engine.profile.layout.roles import PLACINGS, distinct_share, roles, subject
from engine.profile.layout.spreads import spreads
from engine.profile.layout.timeline import timeline
from engine.profile.naming.headers import Header, headers, named, speak
from engine.profile.naming.title import read_title
from engine.tables.cells import without_footnotes
from engine.tables.column import Column
from engine.tables.table import Table, per_table
from engine.tables.values import fold

ENTRY = speak("entry")
_VAGUE = re.compile(
    r"\b(name|\w title|id|number|code|date|description|label"
    r"|time|index|designation|pennant|unicode|symbol|value|result)\b|[(]"
)
# "Al (2)" is Al again.
_TALLY = re.compile(r" ?\(\d{1,2}\)$")
KINDS_OF_NAME = (
    "full real common original official given local native family serial scientific working short first last".split()
)
_SEVERAL = re.compile(r" & | and |\n|/")
_NOT_HELD = re.compile(r"\b(bye|postponed|cancell?ed|not held|no (?:race|competition|tournament))\b")
_SCORE = re.compile(r"\d\d? ?[-–—] ?\d\d?")
_OF_A_TERM = re.compile(r"\b(?:(?:of|in|took|left) office|reign|tenure|outgoing|vacator)\b")
_SCORED = ("points", "medals", "votes", "wins", "goals")
_EVENTS = frozenset(
    "game match tie final fight goal medal race result nomination episode".split()
    + "year season week month round day quarter".split()
)


def counts_rows(table: Table, position: int) -> Header | None:
    """The noun by which a column counts the rows, if each row has its own value in it: "3 players"."""
    column, header = table.columns[position], headers(table)[position]
    if owned := re.fullmatch(r"name of (?:the )?(\w+)|(\w+) (?:name|title|ID|number|no\.?)", header.spoken):
        header = speak(owned[1] or owned[2])
        if fold(header.spoken) in KINDS_OF_NAME:
            return None
    if header.form != "noun" or _VAGUE.search(fold(header.spoken)) or header.spoken[0].isupper():
        return None
    totals = fold(" ".join(column.texts[row] for row in table.summary_rows))
    if fold(header.spoken) in totals.split():
        return None  # "Mainland", above "Total mainland", heads a section
    if header.spoken.count(" ") > 1:
        return None  # "18 instrument and observing modes"
    if not len(column.first_rows) == len(column.rows) == table.data_row_count:
        return None
    if header.spoken in word_list("people") and any(_SEVERAL.search(column.texts[row]) for row in column.rows[:500]):
        return None
    names = [fold(_TALLY.sub("", without_footnotes(column.texts[row]))) for row in column.rows[:500]]
    return header if len(set(names)) == len(names) else None


@per_table
def row_noun(table: Table) -> Header:
    """ "shop" or "game" where the table says so, and otherwise "entry"."""
    if table.chosen.noun:
        return named(table.chosen.noun)
    if noun := _by_rule(table, "rows"):
        return noun
    position = subject(table)
    noun = (position is not None and counts_rows(table, position)) or _listed_in_the_title(table)
    noun = _in_their_names(table) if noun is ENTRY else noun
    return (noun is ENTRY and _by_rule(table, "unnamed_rows")) or noun


def relisted(table: Table) -> Column | None:
    """The column that names what the rows are called, if it has a name twice. A race may well be run again."""
    at, noun = subject(table), row_noun(table).spoken
    if at is None or noun in _EVENTS | word_list("happenings") or table.chosen.noun:
        return None
    is_named = headers(table)[at].spoken in (noun, f"{noun} name", "name" if noun in word_list("people") else noun)
    return table.columns[at] if is_named and distinct_share(table.columns[at]) < 1 else None


def _by_rule(table: Table, rules: str) -> Header | None:
    names = {fold(header.spoken): column for header, column in zip(headers(table), table.columns, strict=True)}
    for rule in entries()[rules]:
        keys = [names[name] for name in listed(rule.get("distinct", "")) if name in names]
        distinct = all(len(column.first_rows) == table.data_row_count for column in keys)
        if distinct and all(names.keys() & listed(one_of) for one_of in rule["has"]):
            if "scores" in rule and not _are_two_scores(*(names[name] for name in listed(rule["scores"]))):
                continue
            held = {word for name in listed(rule["has"][0]) if name in names for word in names[name].words}
            if "holds" in rule and held.isdisjoint(listed(rule["holds"])):
                continue
            unplayed = any(_NOT_HELD.search(word) for column in table.columns for word in column.words[:500])
            return ENTRY if unplayed else speak(rule["noun"])
    return None


def _in_their_names(table: Table) -> Header:
    """Lake Geneva, Lake Biel and Lake Thun are lakes, whatever their column is called."""
    for column in (own for own in table.columns[:3] if own.type == "text"):
        if len(column.first_rows) == table.data_row_count > 2:
            names = [words_of(re.sub(r"[,(].*", "", name)) for name in column.words[:200]]
            heads = Counter(word for words in names for word in word_list("name_heads") & {*words[:1], *words[-1:]})
            for head in (head for head, count in heads.most_common(1) if count >= 0.6 * len(names)):
                if column is table.columns[subject(table) or 0] or head in fold(column.name):
                    return speak(head)
    return ENTRY


def _are_two_scores(first: Column, second: Column) -> bool:
    """The score after each goal, and the one at which its game ended."""
    are_scores = all(_SCORE.fullmatch(word) for word in first.words) and all(map(_SCORE.match, second.words))
    return are_scores and bool(first.words and second.words) and list(first.texts[:50]) != list(second.texts[:50])


def _listed_in_the_title(table: Table) -> Header:
    """ "Tallest buildings" has a building in each row, unless a column counts buildings or the title is of figures."""
    words = read_title(table.title).topic.split()
    if not words or any(distinct_share(axis.column) == 1 for axis in timeline(table).axes[:1]):
        return ENTRY
    # "Elements by episode" has no element in each row.
    if not (words[-1].islower() or len(table.title.split()) == 1) or read_title(table.title).by:
        return ENTRY
    noun = speak(singular(words[-1].lower()))
    figures = (header for header, role in zip(headers(table), roles(table), strict=True) if role == "measure")
    is_counted = any(
        noun.spoken in match_key(own.spoken) and (own.form != "noun" or not own.spoken.endswith(f" {noun.spoken}"))
        for own in figures
    )
    is_a_figure = noun.spoken in word_list("vague") | word_list("quantities") | word_list("never_added")
    # A bill is an amount, unless a column names one in each row.
    naming = [own for own, name in zip(table.columns, headers(table), strict=True) if name.spoken == noun.spoken]
    is_named = any(own.type == "text" and distinct_share(own) > 0.75 for own in naming)
    is_listed = noun.form == "noun" and noun.plural == words[-1].lower() and (is_named or not is_a_figure)
    if naming and not is_named and naming[0].type == "text":
        return ENTRY  # "Clubs in the cup" has a club in many rows
    return noun if is_listed and not is_counted and not any(own.is_dated for own in spreads(table)) else ENTRY


@per_table
def is_past(table: Table) -> bool:
    """Whether the rows are things that happened."""
    if table.chosen.tense:
        return table.chosen.tense == "past"
    position = subject(table)
    if timeline(table).axes or ("rank" in roles(table) and any(own.type == "duration" for own in table.columns)):
        return True
    if row_noun(table).spoken in _EVENTS or (position is not None and table.columns[position].type != "text"):
        return True
    if is_a_contest(table) or any(_OF_A_TERM.search(own.spoken) or own.spoken == "date" for own in headers(table)):
        return True
    return any(header.form == "plural" and header.concept.name in _SCORED for header in headers(table))


def is_a_contest(table: Table) -> bool:
    """Whether its rows have places that were competed for. Those of a list by size were not."""
    words = [set(words_of(header.spoken)) for header in headers(table)]
    is_placed = any(own and own <= PLACINGS for own in words[:1]) or "rank" in roles(table)
    return is_placed and not timeline(table).axes and any(own & word_list("contested") for own in words)
