"""SORTIE B.1: a sentence's entities are its cell values, and the amounts that spaCy finds outside the title."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

from engine.errors import SortieError
from engine.language.syntax import Constant
from engine.lexicon.cues import is_superlative, is_threshold
from engine.lexicon.numbers import ORDINALS, is_ordinal
from engine.lexicon.times import MONTHS
from engine.lexicon.words import match_key
from engine.tables.table import Table
from engine.text.figures import spoken_period
from engine.text.linking import Links, Mention, link
from engine.text.template import Template, without_slot_marks

if TYPE_CHECKING:
    from spacy.language import Language

_LABELS = ("CARDINAL", "DATE", "TIME", "QUANTITY")
_UNUSED_PARTS = ("tagger", "parser", "senter", "attribute_ruler", "lemmatizer")
_PART = r"\d+(?:\.\d+)*"
# A part of the paper that the sentence is from, or the year of a work that it cites.
_REFERENCE = re.compile(
    rf"\b(table|tab\.|figure|fig\.|section|sec\.|equation|eq\.|appendix) ?\(?{_PART}"
    rf"|\b(table|figure|section|equation)s {_PART}(?:(?:,? and |, ?| to | ?[-–&] ?){_PART})+"
    r"|\bet al\b[., (]*\d{4}",
    re.IGNORECASE,
)


def _patterns() -> list[dict[str, Any]]:
    numeral = {"LIKE_NUM": True, "LOWER": {"NOT_IN": list(ORDINALS)}}
    spelt = {**numeral, "IS_ALPHA": True}
    month, day = {"LOWER": {"IN": list(MONTHS)}}, {"TEXT": {"REGEX": r"^\d\d?(st|nd|rd|th)?$"}}
    year = [{"ORTH": ",", "OP": "?"}, {"SHAPE": "dddd"}]
    shapes: dict[str, list[list[dict[str, Any]]]] = {
        "CARDINAL": [[numeral, {**spelt, "OP": "*"}], [spelt, {"ORTH": "-"}, spelt]],
        "DATE": [[month, day], [day, month], [month, day, *year], [day, month, *year], [{"SHAPE": "dddd"}]],
        "TIME": [[{"TEXT": {"REGEX": r"^\d+(:\d\d)+(\.\d+)?$"}}]],
        "QUANTITY": [[{"TEXT": {"REGEX": r"^[-+]?\d[\d,.]*[a-z%]{1,4}$"}}]],
    }
    return [{"label": label, "pattern": pattern} for label, patterns in shapes.items() for pattern in patterns]


@cache
def _pipeline(name: str | None) -> "Language":
    try:
        import spacy  # late, because it imports torch
    except ImportError as error:
        raise SortieError("model", "Labelling needs spaCy. Install it with: pip install spacy") from error

    if name is None:
        pipeline = spacy.blank("en")
        pipeline.add_pipe("entity_ruler").add_patterns(_patterns())  # type: ignore[attr-defined]
        return pipeline
    try:
        pipeline = spacy.load(name, exclude=_UNUSED_PARTS)
    except OSError as error:
        raise SortieError(
            "model", f"The spaCy pipeline “{name}” is not installed. Install it with: python -m spacy download {name}"
        ) from error
    except (AttributeError, ImportError, TypeError, ValueError) as error:  # such as another package of that name
        raise SortieError("model", f"“{name}” cannot be loaded as a spaCy pipeline: {error}") from error
    if not any(label in _LABELS for labels in pipeline.pipe_labels.values() for label in labels):
        raise SortieError("model", f"The spaCy pipeline “{name}” finds no amounts. Try en_core_web_sm.")
    return pipeline


def _amounts(sentence: str, pipeline: str | None) -> list[tuple[int, int]]:
    """A trained pipeline only decides on numbers in words.

    It misses figures in lower-case text, cuts "9 million" short, and calls some amounts percentages or money.
    """
    found = list(_pipeline(pipeline)(sentence).ents)
    if pipeline:
        found += [span for span in _pipeline(None)(sentence).ents if any(map(str.isdigit, span.text))]
    return [(span.start_char, span.end_char) for span in found if span.label_ in _LABELS]


def recognise(sentence: str, table: Table, pipeline: str | None = None) -> tuple[Links, list[Mention]]:
    """The sentence's links, and those of its mentions that are entities. `pipeline` names a trained one."""
    sentence = without_slot_marks(" ".join(sentence.split()))
    spans = _amounts(sentence, pipeline)
    links = link(sentence, table).with_phrases()
    return links, [mention for mention in links.mentions if _is_entity(mention, links, table, spans)]


def recognise_by_rules(sentence: str, table: Table) -> tuple[Links, list[Mention]]:
    """The same without spaCy: every figure and number word is an amount."""
    links = link(without_slot_marks(" ".join(sentence.split())), table)
    everywhere = [(0, len(links.text))]
    return links, [mention for mention in links.mentions if _is_entity(mention, links, table, everywhere)]


def _is_entity(mention: Mention, links: Links, table: Table, spans: Sequence[tuple[int, int]]) -> bool:
    if mention.kind not in ("number", "date"):
        return mention.kind == "cell"
    if mention in links.phrases:
        return mention.kind == "date"  # a slot would print 0.5 for "half"
    last = links.tokens[mention.end - 1]
    after = [token.text for token in links.tokens[mention.end : mention.end + 2] if token.is_word][:1]
    if is_ordinal(last.text) and mention.kind == "number":
        # "The 2nd highest" is the sentence's logic, and "finished 2nd" is a cell.
        return bool(mention.columns) and not any(map(is_superlative, after))
    if last.text == "one" and after == ["of"]:
        return False
    if last.text in ("one", "1") and links.texts[: mention.start][-2:] == ["the", "only"]:
        return False
    if _is_reference(last.start, links.text, table):
        return False
    if set(match_key(links.words(mention))) <= set(match_key(table.title)):
        return False
    is_phrase = mention.end - mention.start > 1
    return bool(mention.columns) or is_phrase or any(start < last.end and last.start < end for start, end in spans)


def _is_reference(place: int, sentence: str, table: Table) -> bool:
    """As in "Table 3", unless the table has a column of tables."""
    return any(
        found.start() <= place < found.end()
        and not any((found[1] or found[2] or "").lower() in match_key(column.name) for column in table.columns)
        for found in _REFERENCE.finditer(sentence)
    )


def is_condition(links: Links, mention: Mention, table: Table) -> bool:
    """A threshold, unless it counts the rows ("over 5 seasons") or names one ("higher than 2019")."""
    if mention.kind == "cell" and all(table.columns[at].type == "text" for at in mention.columns):
        return False
    before = links.tokens[mention.start - 1].text if mention.start else ""
    if before in ("over", "after") and mention.literal == Constant(Decimal(table.data_row_count)):
        return False
    if before == "than" and mention.columns and spoken_period(links.words(mention)):
        return False
    return is_threshold(links.texts, mention.start, mention.end)


def is_part_of_dates(words: str, table: Table) -> bool:
    """Whether the words are a year or month in which some of the table's dates lie, and not a cell themselves."""
    if not (period := spoken_period(words)):
        return False
    first, beyond = period.first.toordinal(), period.last.toordinal() + 1
    dated = [column for column in table.columns if column.type == "date" and column.style.season is None]
    return any(column.amounts and column.amounts[0] < beyond and first <= column.amounts[-1] for column in dated) and (
        not any(m.kind in ("cell", "number") and m.columns for m in link(words, table).mentions)
    )


def mask(links: Links, entities: Sequence[Mention]) -> Template:
    """The sentence with a slot in each entity's place."""
    text = links.text
    for number, mention in reversed(list(enumerate(entities, 1))):
        start, end = links.tokens[mention.start].start, links.tokens[mention.end - 1].end
        text = f"{text[:start]}[ENT{number}]{text[end:]}"
    return Template(text)
