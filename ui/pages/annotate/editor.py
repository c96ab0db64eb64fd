"""The queue's filter, the editor on the page, and a desk as the data that the browser draws.

An edit reruns one fragment, which holds only an unseen carrier of data. Were the editor itself in there, Streamlit
would send its script again and restyle all of it twice for every key.
"""

from collections.abc import Callable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import streamlit as st

from engine import Outcome, SortieError
from engine.annotating.annotation import LESSONS, REASONS
from engine.annotating.soundness import CLAIM, Review
from engine.display import counted
from engine.language.kinds import KIND_NAMES
from engine.language.operators import OPERATORS
from engine.language.syntax import ColumnRef
from engine.lexicon.words import tokenise
from engine.text.forms import gives
from engine.text.template import Template
from store.workbench.collections import filter_options
from store.workbench.queue import Waiting
from store.workbench.records import ADJUDICATOR, Assignment, Collection, View
from ui.app.access import open_database, require
from ui.app.elements import cut, mount
from ui.pages.annotate.desk import BOXES, Inbox, menus_for
from ui.pages.annotate.open_item import OpenItem, lit_cells, window_on
from ui.widgets.binding import kept, recalled

_OWN = Path(__file__).with_name("browser")
_SCRIPTS = ("events", "sentence", "correcting", "decisions", "keys", "editor")
_FILES: tuple[str | Path, ...] = (_OWN / "editor.css", "grid.js", *(_OWN / f"{name}.js" for name in _SCRIPTS))
_LABELS = {"lesson": "Why it is queued", "logic": "Kind of sentence", "source": "Source"}


def show_editor(inbox: Inbox, leave: Callable[[], None]) -> None:
    """`leave` is called when a visit to one item is over."""
    mount("annotator", *_FILES)
    _answer(inbox, leave)


@st.fragment
def _answer(inbox: Inbox, leave: Callable[[], None]) -> None:
    require("owner", "annotator")
    message = st.session_state.pop("annotator_message", None)
    tried = inbox.receive(message) if message else None
    if inbox.desk.is_visit and inbox.desk.opened is None:
        leave()
    if inbox.goes_to:
        st.query_params["collection"], inbox.goes_to = str(inbox.goes_to), None
        st.rerun()
    mount("carrier", _OWN / "events.js", _OWN / "carrier.js", data=screen(inbox, tried), on_sent_change=_stash)


def _stash() -> None:
    st.session_state.annotator_message = st.session_state.carrier.get("sent")


def choose_view(collection: Collection) -> View:
    options, keys = _options(collection.id), {name: f"view-{collection.id}-{name}" for name in (*_LABELS, "words")}
    in_force = sum(bool(recalled(key, None, options.get(name))) for name, key in keys.items())
    with st.popover(f"Filter ({in_force})" if in_force else "Filter", icon=":material/filter_list:", key="view"):
        chosen = {
            name: st.selectbox(label, options[name], None, placeholder="Any", **kept(keys[name], None, options[name]))
            or ""
            for name, label in _LABELS.items()
        }
        words = st.text_input("Words in the sentence or title", max_chars=200, **kept(keys["words"]))
    return View(chosen["lesson"], chosen["logic"], chosen["source"], words)


@st.cache_data(max_entries=100, ttl=20, show_spinner=False)
def _options(collection_id: int) -> dict[str, list[str]]:
    return filter_options(open_database(), collection_id)


def screen(inbox: Inbox, tried: OpenItem | None = None) -> dict[str, Any]:
    desk = inbox.desk
    return {
        "token": desk.token,
        "acknowledged": dict(inbox.carried_out),
        "notice": desk.notice and {"tone": desk.notice.tone, "text": cut(desk.notice.text, 900)},
        "progress": ""
        if desk.is_visit
        else f"You have answered {desk.done:,}. The team has {desk.left:,} still to settle.",
        "can_undo": desk.can_undo,
        "is_visit": desk.is_visit,
        "item": desk.opened and _item(tried or desk.opened, inbox),
        "waiting": desk.waiting and _waiting(desk.waiting),
    }


def _waiting(waiting: Waiting) -> dict[str, Any]:
    if waiting.is_paused:
        words = "This collection is paused. Your work on it is kept."
    elif waiting.has_work:
        words = "Nothing that is left for you here passes your filter. Lift the filter to go on."
    else:
        words = "Nothing is left for you here. More come if this collection is filled, or if someone's lease runs out."
    if waiting.skipped:
        words += f" You skipped {counted(waiting.skipped, 'item')}: see My work."
    return {"words": words, "elsewhere": [{"id": other.id, "name": other.name} for other in waiting.elsewhere]}


def _item(opened: OpenItem, inbox: Inbox) -> dict[str, Any]:
    found, annotation = opened.review, opened.work.annotation
    slots = {slot.name: slot for slot in found.description.slots}
    parts = [_part(found, name, slots[name].outcome or slots[name].error) for name in annotation.order]
    parts.append(_part(found, CLAIM, found.claim))
    is_unread = opened.doubts is None
    doubts = [] if is_unread else [*(opened.doubts or ()), *inbox.advice.likelier_rivals(opened)]
    for part in parts:
        part["is_doubted"] = any(doubt.place == part["name"] for doubt in doubts)
        part["advice"] = inbox.advice.ready(opened, part["name"])
        part["menus"] = _menus(found, part["name"]) if part["name"] == inbox.menus_of else None
    problems = [] if is_unread else found.problems
    kept = [mark["list"] for part in parts for mark in part["lit"] if mark["kind"] == "kept"]
    return {
        "id": opened.assignment.item.id,
        "title": cut(opened.table.title) or "Untitled table",
        "origin": _origin(opened.assignment, bool(doubts or problems)),
        "template": annotation.template,
        "pieces": _pieces(found),
        "refilled": _refilled(found),
        "parts": parts,
        "problems": [problem._asdict() for problem in problems],
        "is_unread": is_unread,
        "doubts": [cut(doubt.message) for doubt in doubts],
        "is_warned": opened.is_warned,
        "typed": {box: inbox.desk.typed(box) for box in BOXES},
        "original": _original(opened),
        "marks": [cut(mark, 600) for mark in opened.assignment.item.suggestion.marks],
        "is_verified": not (is_unread or problems) and found.proof is not None and found.proof.verdict == "supported",
        "comment": opened.work.comment,
        "rejections": list(REASONS),
        "table": window_on(opened.table, kept),
        "vocabulary": [*_operators(), *_operands(found)],
    }


def _origin(assignment: Assignment, is_doubted: bool) -> str:
    suggestion = assignment.item.suggestion
    if assignment.author == ADJUDICATOR:
        return "You are adjudicating: what you save overrules the answers."
    if assignment.hold == "skipped":
        return "You skipped this item. It stays skipped unless you answer it."
    if assignment.answer and assignment.answer.verdict != "withdrawn":
        return f"Your revision {assignment.revision} is saved as {assignment.answer.verdict}."
    if not assignment.shows_suggestion:
        return "This item comes without a suggestion, to measure how much suggestions sway people."
    lesson = "" if is_doubted and suggestion.lesson == "confident" else LESSONS[suggestion.lesson]
    return f"Suggested by {suggestion.model}. {lesson}" if suggestion.model else ""


def _original(opened: OpenItem) -> str:
    """A person's sentence as it arrived, once it has been changed."""
    suggestion = opened.assignment.item.suggestion
    is_a_persons = bool(suggestion.annotation.stated) or not suggestion.annotation.slots
    is_changed = opened.review.text.split() != suggestion.sentence.split()
    return cut(suggestion.sentence, 900) if is_a_persons and is_changed else ""


def _pieces(found: Review) -> list[dict[str, Any]]:
    """Words carry their places in the template, so that the browser can name a span."""
    pieces: list[dict[str, Any]] = []
    faulty, at = {problem.place for problem in found.faults}, 0
    for (written, name), (shown, _) in zip(Template(found.annotation.template).pieces(), found.pieces, strict=True):
        if name:
            colour = found.annotation.slots.index(name)
            pieces.append({"slot": name, "text": cut(shown), "colour": colour, "is_wrong": name in faulty})
        else:
            end, words = 0, []
            for token in tokenise(shown):
                word = {"text": shown[token.start : token.end], "start": at + token.start, "end": at + token.end}
                words.append({"gap": shown[end : token.start], **word})
                end = token.end
            pieces.append({"words": words, "rest": shown[end:]})
        at += len(written)
    return pieces


def _refilled(found: Review) -> str:
    """The sentence as the programmes would have it, if that is not what it says."""
    stated = found.annotation.stated
    outcomes = {slot.name: slot.outcome for slot in found.description.slots if slot.outcome and slot.name in stated}
    return (
        ""
        if all(gives(outcome, stated[name]) for name, outcome in outcomes.items())
        else cut(found.description.text, 900)
    )


def _part(found: Review, name: str, result: Outcome | SortieError | None) -> dict[str, Any]:
    annotation = found.annotation
    typed = annotation.claim if name == CLAIM else annotation.programmes[name]
    outcome = result if isinstance(result, Outcome) else None
    stated = annotation.stated.get(name)
    return {
        "name": name,
        "colour": 5 if name == CLAIM else annotation.slots.index(name),
        "typed": typed,
        "programme": outcome and outcome.programme,
        "reading": outcome and outcome.reading,
        "text": outcome and cut(outcome.text),
        "stated": stated or "",
        "differs": bool(outcome and stated and not gives(outcome, stated)),
        "error": _error(result, typed) if isinstance(result, SortieError) and typed.strip() else None,
        "lit": lit_cells(outcome) if outcome else [],
    }


def _error(error: SortieError, typed: str) -> dict[str, Any]:
    """The text is cut here, since Python and JavaScript count characters differently."""
    start, end = error.span or (0, 0)
    return {
        "message": error.message,
        "before": typed[:start],
        "at": typed[start:end] if error.span else None,
        "after": typed[end:],
    }


def _menus(found: Review, part: str) -> list[dict[str, Any]]:
    return [
        {
            "place": list(menu.place),
            "label": cut(menu.label),
            "constant": menu.constant,
            "groups": [
                {"name": group, "entries": [[at, cut(entry.label)] for at, entry in entries]}
                for group, entries in groupby(sorted(enumerate(menu.entries), key=_group), key=_group)
            ],
        }
        for menu in menus_for(found, part)
    ]


def _group(numbered: tuple[int, Any]) -> str:
    return str(numbered[1].group)


@cache
def _operators() -> list[dict[str, str]]:
    found = []
    for name, (operator, *_) in OPERATORS.items():
        takes = ", ".join(KIND_NAMES[parameter.kinds[0]] for parameter in operator.parameters)
        found.append({"insert": f"{name}(", "label": f"{name}({takes})", "meaning": operator.meaning})
    return found


def _operands(found: Review) -> list[dict[str, str]]:
    meanings = {str(ColumnRef(column.name)): f"a column of type {column.type}" for column in found.table.columns}
    meanings |= {f"[{name}]": cut(found.words.get(name, "a slot"), 60) for name in found.annotation.slots}
    return [{"insert": text, "label": cut(text), "meaning": meaning} for text, meaning in meanings.items()]
