"""A reading that a person picked: the verdict that follows from it, and the correction that teaches it."""

from collections.abc import Mapping
from typing import Any

from engine import Check, Description, SortieError, Table, fill
from engine.descriptions.description import PERSON
from engine.factcheck.proof import Mark, Rival
from engine.language.parser import parse
from engine.language.syntax import Call, Constant, Node, walk
from engine.lexicon.words import fold
from engine.text.template import Template, without_slot_marks
from store import Store
from ui.workflows.held_out import kept_as_draft
from ui.workflows.rewriting import BOUND

# As JSON: `claim`, `holds` and `marks`; a `note` on its saving; and the `correction` to withdraw with it, if any.
# It is whole, since a model that has learnt from it offers other readings.
Settlement = dict[str, Any]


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
