"""Putting the table's values in the place of wrong ones, in a sentence and in the text around it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from engine import Check, Table, check
from engine.descriptions.description import PERSON
from engine.factcheck.reports import INLINE, split_sentences
from engine.lexicon.cues import OPPOSITES, RELATIONS
from engine.lexicon.numbers import ORDINALS, SCALES, SHORT_SCALES, ordinal
from engine.models.catalogue import CURRENT, PHRASEBOOK

_MOST_TRIES = 12
# The right value is exact and in full, so a bound before the figure and a scale after it go with the figure.
_BOUNDS = (" ".join(words) for words, relation in RELATIONS.items() if relation in OPPOSITES)
BOUND = re.compile(rf"\b(?:{'|'.join(_BOUNDS)}) $", re.I)
# Without a currency, "m" may be metres.
_SCALE = re.compile(rf" ?(?:{'|'.join(word for word in (*SCALES, *SHORT_SCALES) if word != 'm')})\b", re.I)
_PLACE = re.compile(r"\d+(?:st|nd|rd|th)")
_FIGURE = re.compile(r"([^\w\s.+−-]*)[+−-]?[\d.,]*\d(%?)")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def right_values(table: Table, found: Check, model: str = CURRENT, before: str = "") -> list[Edit]:
    """The edits that put a refuted sentence right, or none.

    Each rewriting is checked before it is offered: a proof marks every place of a wrong figure, and units may differ.
    """
    if not found.corrections:
        return []
    undecided: list[Edit] = []
    ways = (list(_ways(found, written, right)) for written, right in found.corrections)
    for way in islice(product(*ways), _MOST_TRIES):
        edits = sorted({edit for part in way for edit in part})
        if any(earlier.end > later.start for earlier, later in zip(edits, edits[1:], strict=False)):
            continue
        # What was proved false must be proved true.
        is_proof = not found.estimate and found.system != PERSON
        again = check(table, edited(found.sentence, edits), model=PHRASEBOOK if is_proof else model, before=before)
        if _holds_as_read(found, again):
            return edits
        if again.claim is None or again.verdict == "refuted":
            continue
        if again.verdict == "supported":
            return edits
        undecided = undecided or edits
    return undecided


def _holds_as_read(found: Check, again: Check) -> bool:
    """Whether the reading that was refuted is true of the new words, however unsure of it the reader is."""
    programmes = {mark.programme for mark in found.marks}
    return any(own.holds and {mark.programme for mark in own.marks} == programmes for own in again.rivals)


def _ways(found: Check, written: str, right: str) -> Iterator[list[Edit]]:
    sentence, wrong = found.sentence, [mark for mark in found.marks if mark.verdict == "refuted" and mark.programme]
    figure, right = _FIGURE.fullmatch(written), _in_the_form_of(written, right)
    words = r"\s+".join(map(re.escape, written.split()))
    for place in re.finditer(rf"(?<!\w)(?<!\d[.,]){words}(?![.,]?\d)", sentence, re.I):
        if wrong and not any(mark.start < place.end() and place.start() < mark.end for mark in wrong):
            continue
        opens = place.start() == 0 and place[0][0].isupper()
        edits = [Edit(*place.span(), right[:1].upper() + right[1:] if opens and right.islower() else right)]
        if scale := _SCALE.match(sentence, place.end()):
            edits.append(Edit(*scale.span(), ""))
        elif figure is None and sentence[place.end() : place.end() + 1].isalpha():
            continue
        if bound := BOUND.search(sentence, 0, place.start()):
            yield [Edit(*bound.span(), ""), *edits]
        yield edits


def _in_the_form_of(written: str, right: str) -> str:
    """A correction is a bare value, where the words may have a currency sign or name a place."""
    if (figure := _FIGURE.fullmatch(written)) and right[:1].isdigit():
        return figure[1] + right.removesuffix(figure[2]) + figure[2]
    if not (written.lower() in ORDINALS or _PLACE.fullmatch(written)) or not right.isdecimal():
        return right
    words = {str(place): word for word, place in ORDINALS.items() if written.isalpha()}
    return words.get(right) or ordinal(int(right))


def edited(sentence: str, edits: Sequence[Edit]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        sentence = sentence[:start] + text + sentence[end:]
    return sentence


def rewritten(table: Table, text: str, sentence: str, edits: Sequence[Edit]) -> str:
    """The text with the edits made wherever it has this sentence. Its line breaks, bullets and bold stay."""
    marks, characters, start = _marks(text), list(text), 0
    plain = "".join(mark for mark, _ in marks)
    for other in split_sentences(text, table):
        own = _marks(other)
        if (at := plain.find("".join(mark for mark, _ in own), start)) < 0:
            continue
        start = at + len(own)
        for edit in edits if other == sentence else ():
            inside = [at + n for n, (_, places) in enumerate(own) if edit.start <= places[0] < edit.end]
            for n, place in enumerate(place for mark in inside for place in marks[mark][1]):
                characters[place] = "" if n else edit.text
    return "".join(characters)


def _marks(text: str) -> list[tuple[str, list[int]]]:
    """Each character with its places. Splitting drops Markdown's marks and joins lines, so neither counts here."""
    marks: list[tuple[str, list[int]]] = []
    dropped = {
        place
        for markup in INLINE
        for found in markup.finditer(text)
        for place in {*range(*found.span())}.difference(range(*found.span("words")))
    }
    for place, character in (own for own in enumerate(text) if own[0] not in dropped):
        if character.isspace() and marks and marks[-1][0] == " ":
            marks[-1][1].append(place)
        elif character != "*":
            marks.append((" " if character.isspace() else character, [place]))
    return marks
