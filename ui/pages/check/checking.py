"""Each sentence with its verdict and marks, the edits that put it right, and the correction that a reading teaches."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from engine import Check, Description, SortieError, Table, check, check_text, fill
from engine.descriptions.description import PERSON
from engine.factcheck.proof import Mark, Rival
from engine.factcheck.reports import INLINE, split_sentences
from engine.language.execution.trace import reading
from engine.language.parser import parse
from engine.language.syntax import Call, Constant, Node, walk
from engine.lexicon.cues import OPPOSITES, RELATIONS
from engine.lexicon.numbers import ORDINALS, SCALES, SHORT_SCALES, ordinal
from engine.lexicon.words import fold
from engine.models.catalogue import CURRENT, PHRASEBOOK
from engine.text.template import Template, without_slot_marks
from store import Store
from ui.workflows.training.held_out import kept_as_draft

_MOST_TRIES = 12
# The right value is exact and in full, so a bound before the figure and a scale after it go with the figure.
_BOUNDS = (" ".join(words) for words, relation in RELATIONS.items() if relation in OPPOSITES)
BOUND = re.compile(rf"\b(?:{'|'.join(_BOUNDS)}) $", re.I)
# Without a currency, "m" may be metres.
_SCALE = re.compile(rf" ?(?:{'|'.join(word for word in (*SCALES, *SHORT_SCALES) if word != 'm')})\b", re.I)
_PLACE = re.compile(r"\d+(?:st|nd|rd|th)")
_FIGURE = re.compile(r"([^\w\s.+−-]*)[+−-]?[\d.,]*\d(%?)")

# As JSON: `claim`, `holds` and `marks`; a `note` on its saving; and the `correction` to withdraw with it, if any.
# It is whole, since a model that has learnt from it offers other readings.
Settlement = dict[str, Any]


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


class CheckedSentence(NamedTuple):
    check: Check
    edits: Sequence[Edit]
    before: str
    # Stays the same while other sentences are edited.
    key: str


class Piece(NamedTuple):
    text: str
    # Empty for words that are not marked.
    verdict: str = ""
    # What should stand in its place.
    right: str = ""


def findings(table: Table, text: str, model: str = CURRENT) -> list[CheckedSentence]:
    listed, before, seen = [], "", Counter[str]()
    for found in check_text(table, text, model=model) if text.strip() else ():
        seen[found.sentence] += 1
        key = f"{seen[found.sentence]} {found.sentence}"
        listed.append(CheckedSentence(found, right_values(table, found, model, before), before, key))
        before = found.sentence
    return listed


def opened(listed: Sequence[CheckedSentence], picked: int | None) -> int:
    """The one that was picked, or else the first that needs attention."""
    if picked is not None and 0 <= picked < len(listed):
        return picked
    return next((at for at, finding in enumerate(listed) if finding.check.verdict == "refuted"), 0)


def marked(finding: CheckedSentence) -> list[Piece]:
    """The whole sentence."""
    sentence, pieces, at = finding.check.sentence, [], 0
    for mark in sorted(finding.check.marks):
        rights = (edit.text for edit in finding.edits if edit.start < mark.end and mark.start < edit.end)
        right = "".join(rights) if mark.verdict == "refuted" else ""
        # A proof marks a wrong figure wherever it is written, though it may be right in one of the places.
        is_innocent = mark.verdict == "refuted" and finding.edits and not (right or mark.programme)
        if mark.verdict == "refuted" and not finding.edits:
            right = dict(finding.check.corrections).get(sentence[mark.start : mark.end], "")
        if mark.start >= at and not is_innocent:
            pieces += [Piece(sentence[at : mark.start]), Piece(sentence[mark.start : mark.end], mark.verdict, right)]
            at = mark.end
    return [piece for piece in (*pieces, Piece(sentence[at:])) if piece.text]


def offered(found: Check) -> Sequence[Rival]:
    """The readings to pick from. None can settle a sentence that is undecided for a doubt about the table."""
    return () if found.verdict == "unknown" and found.claim else found.rivals


def in_words(sentence: str, read: Check | Rival) -> list[str]:
    """What each figure and name was taken for, with the table's value. Or else the whole claim."""
    if read.tree is None:
        return []
    marks = [mark for mark in read.marks if mark.programme]
    if not marks or is_denied(read.tree):
        return [reading(read.tree)]
    return list(dict.fromkeys(_in_words(sentence, mark) for mark in marks))


def _in_words(sentence: str, mark: Mark) -> str:
    words = reading(parse(mark.programme))
    return f"“{sentence[mark.start : mark.end]}”: {words} → {mark.value}" if mark.value else words


def settlement_of(rival: Rival) -> Settlement:
    marks = [list(mark) for mark in rival.marks]
    return {"claim": str(rival.tree), "holds": rival.holds, "marks": marks, "note": "", "correction": None}


def settled(table: Table, sentence: str, settlement: Mapping[str, Any]) -> Check:
    tree, marks = parse(settlement["claim"]), [Mark(*mark) for mark in settlement["marks"]]
    wrong = [] if is_denied(tree) else [mark for mark in marks if mark.verdict == "refuted" and mark.value]
    corrections = [(sentence[mark.start : mark.end], mark.value) for mark in wrong]
    return Check.of(table, sentence, tree, settlement["holds"], system=PERSON, marks=marks, corrections=corrections)


def is_denied(claim: Node) -> bool:
    """Whether some part of it says what is not so."""
    if not isinstance(claim, Call):
        return False
    return claim.operator == "NOT" or (claim.operator == "AND" and any(map(is_denied, claim.arguments)))


def lesson(table: Table, sentence: str, rival: Rival, before: str = "") -> Description:
    """The sentence with a slot for each figure and name that the reading computes. It raises if that would mislead."""
    marks = sorted(mark for mark in rival.marks if mark.value)
    if not marks or is_denied(rival.tree):
        raise SortieError("template", "A correction needs a name or a figure that the table gives.")
    if any(mark.verdict == "refuted" and not mark.value for mark in rival.marks):
        raise SortieError("template", "The sentence would be false even with the table's values.")
    names = [fold(own.value) for own in walk(rival.tree) if isinstance(own, Constant) and isinstance(own.value, str)]
    if any(name in fold(before) and name not in fold(sentence) for name in names):
        raise SortieError("template", "This reading needs the sentence before, which a correction does not have.")
    text, programmes, at = "", dict[str, str](), 0
    for mark in marks:
        if mark.start >= at:
            programmes[name := f"ENT{len(programmes) + 1}"] = mark.programme
            # A slot's value is exact, so "more than" cannot stay before it.
            text += f"{without_slot_marks(BOUND.sub('', sentence[at : mark.start]))}[{name}]"
            at = mark.end
    return fill(table, Template.parse(text + without_slot_marks(sentence[at:])).text, programmes)


def save_lesson(store: Store, table: Table, taught: Description, author: str) -> Settlement:
    """What to add to the settlement. A correction that is already there is neither replaced nor taken over."""
    earlier = next((own for own in store.corrections(table.digest) if own.template == taught.template), None)
    if earlier and earlier.programmes != taught.programmes:
        raise SortieError("stale", f"These words have another correction, which Describe can change: {earlier.text}")
    saved = earlier or store.save(table, taught, author=author, revision=0)
    note = kept_as_draft(saved) if saved.draft_reason else f"Saved as a correction: {saved.text}"
    return {"note": note, "correction": None if earlier else [saved.id, saved.revision]}


def withdraw_lesson(store: Store, table: Table, settlement: Mapping[str, Any], author: str) -> None:
    """A correction that has been changed since is someone's later work, and stays."""
    for own in store.corrections(table.digest):
        if [own.id, own.revision] == settlement["correction"]:
            store.withdraw(own.id, author=author, revision=own.revision)
