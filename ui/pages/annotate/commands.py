"""What the browser asks of a desk.

Streamlit drops a message when another follows it closely. So each message repeats every command that is not yet
acknowledged, and each command is carried out once, in order.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import Any

from engine import SortieError
from engine.annotating import editing
from engine.annotating.annotation import Annotation
from engine.annotating.options.menus import Menus
from engine.annotating.soundness import CLAIM, Review, review
from engine.language.parser import check_length
from ui.pages.annotate.desk import BOXES, Desk, Notice
from ui.pages.annotate.open_item import Advice, OpenItem, follows_programmes

Command = Mapping[str, Any]
_LONGEST_REMARK = 5000
# A longer silence is a break, not work.
_LONGEST_PAUSE = 120
_STOPPED = "Not saved, since a programme is in doubt. Correct it, or accept it anyway if it means what the words say."


class Inbox:
    def __init__(self, desk: Desk, carried_out: dict[str, int] | None = None) -> None:
        """`carried_out` has each editor's last command. It outlives the desk, which an editor's message may too."""
        self.desk, self.advice = desk, Advice()
        # The slot or claim whose menus are open.
        self.menus_of: str | None = None
        self.carried_out = {} if carried_out is None else carried_out
        # The collection that the person has asked to go on to.
        self.goes_to: int | None = None
        self._typing: tuple[str, ...] | None = None
        # A rerun starts before the one that it replaces has stopped.
        self._lock = Lock()

    def receive(self, message: Mapping[str, Any]) -> None:
        with self._lock:
            for command in message["commands"]:
                if command["number"] <= self.carried_out.get(message["client"], 0):
                    continue
                self.carried_out[message["client"]] = command["number"]
                try:
                    if command["token"] == self.desk.token:
                        self._carry_out(command)
                except SortieError as error:
                    if error.kind == "removed":
                        self.desk.opened = None
                        with suppress(SortieError):  # its whole collection may have gone
                            self.desk.take_next()
                    self.desk.notice = Notice("error", error.message)

    def _carry_out(self, command: Command) -> None:
        desk, opened, kind = self.desk, self.desk.opened, command["kind"]
        if opened:
            pause = min(max(0.0, float(command.get("seconds", 0))), _LONGEST_PAUSE)
            opened.work = replace(opened.work, seconds=round(opened.work.seconds + pause, 2))
        if kind == "undo":
            self._typing = None
            desk.undo()
        elif kind == "go":
            self.goes_to = int(command["collection"])
        elif opened is None:
            desk.take_next()
        elif kind == "read":
            opened.read_words()
        elif kind == "advise":
            self.advice.prepare(opened, _part(opened.review, command))
        elif kind == "menus":
            self.menus_of = command["part"]
        elif kind == "skip":
            desk.skip()
        elif kind == "insist" and opened.is_warned:
            desk.decide("accept")
        elif kind in ("accept", "insist"):
            self._accept(opened)
        elif kind == "typed" and command["part"] in BOXES:
            desk.type(command["part"], command["text"][:_LONGEST_REMARK])
        elif kind in ("reject", "inexpressible"):
            desk.decide(kind, command.get("text", "")[:_LONGEST_REMARK])
        elif kind == "comment":
            desk.keep(replace(opened.work, comment=command["text"][:_LONGEST_REMARK]))
        else:
            annotation = _without_outdated_claim(opened, _edited(opened, command))
            typing = (desk.token, kind, command["part"]) if command.get("typing") else None
            if annotation != opened.work.annotation:
                continues, self._typing = typing is not None and typing == self._typing, typing
                desk.edit(annotation, continues)
            if kind == "reword":
                desk.type("words", "")

    def _accept(self, opened: OpenItem) -> None:
        """A programme in doubt becomes gold only by a second, different key, after the doubt was shown."""
        if opened.doubted_programmes() or self.advice.likelier_rivals(opened, waits=True):
            opened.warn()
            self.desk.notice = Notice("doubt", _STOPPED)
        else:
            self.desk.decide("accept")


def _edited(opened: OpenItem, command: Command) -> Annotation:
    found, annotation = opened.review, opened.work.annotation
    match command["kind"]:
        case "reword":
            return editing.reword(found, command["text"])
        case "add":
            return editing.add_slot(found, command["start"], command["end"])
        case "remove":
            return editing.remove_slot(found, _part(found, command))
        case "move":
            return editing.move_slot(annotation, _part(found, command), command["by"])
        case "value":
            return editing.state_words(annotation, _part(found, command), command["text"])
        case "programme":
            return _programmed(annotation, _part(found, command), command["text"])
        case "pick":
            return _picked(opened, _part(found, command), command["text"])
        case "choose" | "constant":
            part, place = _part(found, command), tuple(command["place"])
            menus = menus_for(found, part)
            is_choice = command["kind"] == "choose"
            programme = menus.chosen(place, command["entry"]) if is_choice else menus.typed(place, command["text"])
            return _programmed(annotation, part, programme)
    raise SortieError("usage", "This page is out of date. Reload it: your work is kept.")


def _without_outdated_claim(opened: OpenItem, annotation: Annotation) -> Annotation:
    """The suggested claim stays true when the words change, but is then another sentence's."""
    is_suggested = annotation.claim and annotation.claim == opened.assignment.item.suggestion.annotation.claim
    if is_suggested and opened.work.annotation.claim and review(opened.table, annotation).text != opened.review.text:
        return replace(annotation, claim="")
    return annotation


def _part(found: Review, command: Command) -> str:
    takes_claim = command["kind"] not in ("remove", "move", "value")
    if command["part"] not in (*found.annotation.slots, *[CLAIM] * takes_claim):
        raise SortieError("usage", "That slot is no longer in the sentence.")
    return str(command["part"])


def _programmed(annotation: Annotation, part: str, programme: str) -> Annotation:
    check_length(programme)
    return replace(annotation, claim=programme) if part == CLAIM else editing.set_programme(annotation, part, programme)


def _picked(opened: OpenItem, part: str, programme: str) -> Annotation:
    """In a model's sentence, a value that was typed to find the programme takes the table's spelling."""
    annotation = _programmed(opened.work.annotation, part, programme)
    if part in annotation.stated and follows_programmes(opened.assignment):
        computed = review(opened.table, editing.state_words(annotation, part, "")).words.get(part)
        return editing.state_words(annotation, part, computed) if computed else annotation
    return annotation


def menus_for(found: Review, part: str) -> Menus:
    annotation = found.annotation
    programme = annotation.claim if part == CLAIM else annotation.programmes[part]
    return Menus(found.table, programme, [name for name in annotation.slots if name != part], part == CLAIM)
