"""Changes to an annotation that keep its template, programmes and order in step."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from engine.annotating.annotation import Annotation, needs
from engine.annotating.soundness import Review
from engine.errors import SortieError
from engine.language.syntax import Constant, topological_order
from engine.tables.values import Value
from engine.text.template import MAX_CHARACTERS, Template, without_slot_marks

# Works on text that does not parse yet. Columns and quoted text are matched only to be passed over.
_REFERENCE = re.compile(r'<(?:[^>\\]|\\.)*>|"(?:[^"\\]|\\.)*"|\[\s*(ENT\d+)\s*\]', re.IGNORECASE | re.DOTALL)


def set_programme(annotation: Annotation, slot: str, programme: str) -> Annotation:
    """Slots that the programme needs move before it."""
    changed = annotation.with_programme(slot, programme)
    with suppress(SortieError):  # a cycle stays, for the review to report
        order = topological_order({name: needs(changed.programmes[name]) for name in changed.order})
        return replace(changed, order=tuple(order))
    return changed


def state_words(annotation: Annotation, slot: str, words: str) -> Annotation:
    """With no words, the sentence follows the slot's programme."""
    if len(words) > MAX_CHARACTERS:
        raise SortieError("limit", f"A value has at most {MAX_CHARACTERS} characters.")
    stated = {**annotation.stated, slot: " ".join(words.split())}
    return replace(annotation, stated={name: text for name, text in stated.items() if text})


def move_slot(annotation: Annotation, slot: str, by: int) -> Annotation:
    order = [name for name in annotation.order if name != slot]
    order.insert(max(0, annotation.order.index(slot) + by), slot)
    return replace(annotation, order=tuple(order))


def add_slot(found: Review, start: int, end: int) -> Annotation:
    """Makes a slot of these characters of the template. It is to give the words that stood there."""
    template = found.annotation.template
    before, words, after = template[:start], template[start:end], template[end:]
    parts_keep_slots = _marks(before) + _marks(after) == _marks(template)
    if not (0 <= start < end <= len(template) and words.strip() and parts_keep_slots):
        raise SortieError("template", "A new slot covers one or more words that are in no slot yet.")
    changed = reword(found, f"{before}[ENT]{after}")
    return state_words(changed, _marks(changed.template)[len(_marks(before))], words)


def remove_slot(found: Review, slot: str) -> Annotation:
    """Its words stay in the sentence, and programmes that used it get its value written out."""
    words = without_slot_marks(found.words.get(slot, ""))
    pieces = Template(found.annotation.template).pieces()
    return reword(found, "".join(words if name == slot else text for text, name in pieces))


def reword(found: Review, typed: str) -> Annotation:
    """A slot that `typed` still names keeps its programme, under its new number. A bare [ENT] is a new one."""
    old, template = found.annotation, _template(typed)
    names = {was: now for was, now in zip(_marks(typed), _marks(template), strict=True) if was in old.programmes}
    references = {name: f"[{names[name]}]" if name in names else _written_out(found, name) for name in old.slots}
    programmes = dict.fromkeys(Template(template).slots, "")
    programmes |= {now: _renamed(old.programmes[was], references) for was, now in names.items()}
    order = dict.fromkeys([*(names[name] for name in old.order if name in names), *programmes])
    stated = {names[name]: words for name, words in old.stated.items() if name in names}
    return Annotation(template, programmes, tuple(order), stated, _renamed(old.claim, references))


def without_programmes(found: Review) -> Annotation:
    """The sentence and its slots alone, for an item whose suggestion is hidden."""
    slots = found.annotation.slots
    return Annotation(found.annotation.template, dict.fromkeys(slots, ""), tuple(slots), found.words)


def _template(typed: str) -> str:
    if not typed.strip():
        raise SortieError("template", "The sentence is empty.")
    is_plain = not re.search(r"\[\s*ENT\d*\b", typed, re.IGNORECASE) and len(typed) <= MAX_CHARACTERS
    return " ".join(typed.split()) if is_plain else Template.parse(typed).text


def _marks(text: str) -> list[str]:
    return [name for _, name in Template(text).pieces() if name]


def _written_out(found: Review, slot: str) -> str:
    value = found.results.get(slot)
    if isinstance(value, Value):
        return str(Constant(value.amount if value.type == "number" else value.text))
    return str(Constant(found.words[slot])) if slot in found.words else "[REMOVED]"


def _renamed(programme: str, references: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda part: references.get((part[1] or "").upper(), part[0]), programme)
