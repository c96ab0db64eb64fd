"""One person at one collection: the open item, moving on, and the browser's commands to it. It draws nothing.

Streamlit drops a message when another follows it closely. So each message repeats every command that is not yet
acknowledged, and each command is carried out once, in order.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import Any, Literal, NamedTuple

from engine import SortieError, Table
from engine.annotating import editing
from engine.annotating.annotation import Annotation
from engine.annotating.menus import Menus
from engine.annotating.soundness import CLAIM, Review, review
from engine.language.parser import check_length
from store.database import Database
from store.workbench import queue
from store.workbench.answers import Decision, count_done, count_given, find_item, history, save_answer, withdraw_answer
from store.workbench.collections import count_states
from store.workbench.queue import Waiting, waiting_for
from store.workbench.records import ADJUDICATOR, Answer, Assignment, View, own_words
from ui.app.unsent import UnsentInput
from ui.pages.annotate.open_item import Advice, OpenItem, Work, follows_programmes, reopened

# The boxes whose text does nothing until it is sent: the sentence's new words, and why it is rejected.
BOXES = ("words", "reason")
_SAVED = {"gold": "Saved as gold", "draft": "Kept as a draft", "rejected": "Rejected", "inexpressible": "Set aside"}
_DECISIONS = {"rejected": "reject", "inexpressible": "inexpressible"}
_MOST_UNDONE = 20

Command = Mapping[str, Any]
_LONGEST_REMARK = 5000
# A longer silence is a break, not work.
_LONGEST_PAUSE = 120
_STOPPED = "Not saved, since a programme is in doubt. Correct it, or accept it anyway if it means what the words say."


class Notice(NamedTuple):
    tone: Literal["done", "doubt", "error"]
    text: str
    # The revision that it tells of.
    answer: Answer | None = None


class Desk:
    def __init__(
        self,
        database: Database,
        load_table: Callable[[str, str], Table],
        unsent: UnsentInput,
        author: str,
        collection_id: int,
        view: View,
    ) -> None:
        self._database, self._load_table, self._unsent = database, load_table, unsent
        self.author, self.collection_id, self._view = author, collection_id, view
        self.opened: OpenItem | None = None
        self.notice: Notice | None = None
        # A visit is to one item, from another page, and ends with the decision.
        self.is_visit = False
        # For a ruling: how many revisions the annotators had given when the adjudicator last looked.
        self.seen: int | None = None
        self.done, self.left = 0, 0
        # Why the queue has nothing for them, when it has not.
        self.waiting: Waiting | None = None
        self._conflicts = 0

    @property
    def token(self) -> str:
        """Names what is on the screen. A command made for anything else, such as a second click, is dropped."""
        held = self.opened.assignment if self.opened else None
        shown = f"{held.item.id}.{held.revision}.{self._conflicts}" if held else "none"
        return f"{self.author} {'visits' if self.is_visit else self.collection_id} {shown}"

    @property
    def can_undo(self) -> bool:
        return bool(self._decided or (self.opened and self.opened.work.earlier))

    @property
    def _decided(self) -> list[dict[str, Any]]:
        """The decisions that Undo takes back, the latest last."""
        return [] if self.is_visit else list(self._unsent.get(self._undo_name, []))

    @property
    def _undo_name(self) -> str:
        return f"annotate-undo-{self.collection_id}"

    def _box_name(self, box: str) -> str:
        assert self.opened
        return f"annotate-{self.collection_id}-{self.opened.assignment.item.key}-{self.author}-{box}"

    def typed(self, box: str) -> str:
        return str(self._unsent.get(self._box_name(box), ""))

    def type(self, box: str, text: str) -> None:
        self._unsent.put(self._box_name(box), text or None)

    def look_at(self, view: View, is_open: bool = True) -> None:
        if view != self._view or self.opened is None or not is_open:
            self._view = view
            self.take_next()

    def take_next(self) -> None:
        self._open(None if self.is_visit else queue.claim(self._database, self.collection_id, self.author, self._view))

    def visit(self, item_id: int, answer_id: int | None = None, seen: int | None = None) -> None:
        """Looking changes nothing, so a skipped item stays skipped. The adjudicator may start from someone's answer."""
        self.is_visit = True
        assignment = queue.open_assignment(self._database, item_id, self.author)
        self.collection_id = assignment.item.collection_id
        self._open(assignment)
        if self.author != ADJUDICATOR or self.opened is None:
            return
        self.seen = count_given(self._database, item_id) if seen is None else seen
        start = next((answer for answer in history(self._database, item_id) if answer.id == answer_id), None)
        if start and (work := self.opened.work).start != start.id:
            self.keep(replace(work.changed(reopened(start, assignment, self.opened.table)), start=start.id))
        if assignment.edits and self.opened.work.earlier:
            is_back = self.opened.assignment is assignment
            self.notice = Notice("done", f"Your unsaved edit is {'back' if is_back else 'one Undo away'}.")

    def edit(self, annotation: Annotation, continues: bool = False) -> None:
        assert self.opened
        self.keep(self.opened.work.changed(annotation, continues))

    def keep(self, work: Work) -> None:
        assert self.opened
        if work != self.opened.work:
            self.opened.work, self.notice = work, None
            try:
                self.opened.assignment = queue.keep_edits(self._database, self.opened.assignment, work.to_json())
            except SortieError as error:
                self._recover(error)

    def decide(self, decision: Decision, reason: str = "") -> None:
        assert self.opened
        held, work = self.opened.assignment, self.opened.work
        details: dict[str, Any] = {"reason": reason, "comment": self._comment(decision), "seconds": work.seconds}
        try:
            answer = save_answer(
                self._database, held, self.opened.table, work.annotation, decision, seen=self.seen, **details
            )
        except SortieError as error:
            if error.kind == "overtaken":
                raise SortieError(error.kind, f"{error.message} Your edit is kept: go Back to see them.") from error
            return self._recover(error)
        self._unsent.update({self._box_name(box): None for box in BOXES})
        # The time up to an undone answer is on that revision.
        self._remember(answer.number, replace(work, seconds=0))
        if answer == held.answer:
            self.notice = Notice("done", f"Nothing was changed: {answer.text}")
        else:
            text = f"{_SAVED[answer.verdict]}: {answer.text}" + (f"\n{answer.reason}" if answer.reason else "")
            self.notice = Notice("doubt" if answer.verdict == "draft" else "done", text, answer)
        return self.take_next()

    def _comment(self, decision: Decision) -> str:
        """Review's remark on where a ruling came from stays only while the ruling does."""
        assert self.opened
        typed, ruling = self.opened.work.comment, self.opened.assignment.answer
        if self.author != ADJUDICATOR or ruling is None:
            return typed
        is_same = ruling.verdict != "withdrawn" and _DECISIONS.get(ruling.verdict, "accept") == decision
        is_same &= ruling.annotation == self.opened.review.finished and own_words(typed) == own_words(ruling.comment)
        return ruling.comment if is_same else own_words(typed)

    def skip(self) -> None:
        """On a visit it only goes back."""
        assert self.opened
        self.notice = None
        if not self.is_visit:
            queue.skip(self._database, self.opened.assignment)
            self._remember(None, self.opened.work)
            self.notice = Notice("done", f"Skipped: {self.opened.review.text}")
        self.take_next()

    def _remember(self, revision: int | None, work: Work) -> None:
        """A skip has no revision."""
        assert self.opened
        if not self.is_visit:
            item = self.opened.assignment.item
            decided = {"item": item.id, "key": item.key, "revision": revision, "work": work.to_json()}
            self._unsent.put(self._undo_name, [*self._decided, decided][-_MOST_UNDONE:])

    def undo(self) -> None:
        """The last edit of this item, or if there is none the last decision."""
        if self.opened and self.opened.work.earlier:
            self.keep(self.opened.work.undone())
        elif decided := self._decided:
            self._unsent.put(self._undo_name, decided[:-1] or None)
            self._take_back(decided[-1])

    def _take_back(self, decided: dict[str, Any]) -> None:
        item = find_item(self._database, decided["item"])
        if item is None or item.key != decided["key"]:
            raise SortieError("store", "Nothing was undone: that item has been removed.")
        held = queue.open_assignment(self._database, item.id, self.author)
        if decided["revision"] is None and held.hold == "skipped":
            self._open(queue.unskip(self._database, item.id, self.author))
        elif decided["revision"] == held.revision:
            self._open(held := withdraw_answer(self._database, item.id, self.author, held.revision))
            if held.edits is None:
                self.keep(Work.from_json(decided["work"]))
        else:
            raise SortieError("stale", "Nothing was undone: you have changed that item since. It is under My work.")
        self.notice = Notice("done", "Undone. This item is open again.")

    def _open(self, assignment: Assignment | None) -> None:
        item = assignment.item if assignment else None
        self.opened = OpenItem(assignment, self._load_table(item.table_id, item.title)) if assignment and item else None
        self.done = count_done(self._database, self.collection_id, self.author)
        self.left = count_states(self._database, self.collection_id)["open"]
        is_idle = not (assignment or self.is_visit)
        self.waiting = waiting_for(self._database, self.collection_id, self.author) if is_idle else None

    def _recover(self, error: SortieError) -> None:
        """After a conflict the newer work shows, and this page's own is one Undo away."""
        if error.kind != "stale":
            raise error
        assert self.opened
        mine = self.opened.work
        self._conflicts += 1
        self._open(queue.open_assignment(self._database, self.opened.assignment.item.id, self.author))
        theirs = self.opened.work
        comment = "\n".join(dict.fromkeys(filter(None, (theirs.comment, mine.comment))))
        both = theirs.changed(mine.annotation).changed(theirs.annotation)
        self.keep(replace(both, comment=comment, start=mine.start))
        back = " Undo brings back yours." if mine.annotation != theirs.annotation else ""
        self.notice = Notice("doubt", f"{error.message} The newer version is shown.{back}")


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

    def receive(self, message: Mapping[str, Any]) -> OpenItem | None:
        """If the last command only tries a pick, gives the item as it would be. Nothing keeps that."""
        tried = None
        with self._lock:
            for command in message["commands"]:
                if command["number"] <= self.carried_out.get(message["client"], 0):
                    continue
                self.carried_out[message["client"]] = command["number"]
                tried = None
                try:
                    if command["token"] == self.desk.token:
                        tried = self._carry_out(command)
                except SortieError as error:
                    if error.kind == "removed":
                        self.desk.opened = None
                        with suppress(SortieError):  # its whole collection may have gone
                            self.desk.take_next()
                    self.desk.notice = Notice("error", error.message)
        return tried

    def _carry_out(self, command: Command) -> OpenItem | None:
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
        elif kind == "try":
            return opened.with_annotation(_without_outdated_claim(opened, _edited(opened, command)))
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
        elif kind != "look":
            annotation = _without_outdated_claim(opened, _edited(opened, command))
            typing = (desk.token, kind, command["part"]) if command.get("typing") else None
            if annotation != opened.work.annotation:
                continues, self._typing = typing is not None and typing == self._typing, typing
                desk.edit(annotation, continues)
            if kind == "reword":
                desk.type("words", "")
        return None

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
        case "pick" | "try":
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
