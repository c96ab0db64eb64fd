"""Each sentence with its verdict, its marks and its right values, and the correction that a picked reading teaches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine import Check, Description, SortieError, Table, check_text, fill
from engine.descriptions.description import PERSON
from engine.factcheck.proof import Mark, Rival
from engine.language.execution.trace import reading
from engine.language.parser import parse
from engine.language.syntax import Call, Constant, Node, walk
from engine.lexicon.words import fold
from engine.models.catalogue import CURRENT
from engine.text.template import Template, without_slot_marks
from store import Store
from ui.pages.check.rewriting import BOUND, Edit, right_values
from ui.workflows.training.held_out import kept_as_draft

# As JSON: `claim`, `holds` and `marks`; a `note` on its saving; and the `correction` to withdraw with it, if any.
# It is whole, since a model that has learnt from it offers other readings.
Settlement = dict[str, Any]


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
