"""What a link lets its holder see and do, and the items that they are dealt: all in a panel, a leased share in a crowd.

Every function checks the link, so revoking it stops a page that is open.
No screen has a system, a status, an item's id or, among the rated, an item's kind.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, exists, func, insert, select, update

from engine.errors import SortieError
from engine.studies.design import ERROR_FREE, LIMITS, Design
from engine.studies.ratings import ErrorMark, are_sound, versus
from engine.studies.sample import Kind
from store.database import Database, now
from store.database.schema import raters, ratings, seats, storable, studies
from store.database.schema import study_items as items
from store.people import new_secret, secret_hash
from store.studies.managing import insert_rater
from store.studies.records import Study, load_study

LONGEST_COMMENT = 2_000
_LONGEST_SECONDS = 24 * 3600
_PARTICIPANT = re.compile(r"[a-z0-9][a-z0-9_.@-]{0,79}")
# "finished" is a crowd visitor who had rated their share when the study closed.
# "timed out" is one whose unrated sentences went to others, and who can be given no more.
Stage = Literal["identify", "consent", "full", "rating", "finished", "timed out", "closed"]
# The page holds this many sentences around the rater's place, so that a key never waits for the server.
BEHIND, AHEAD = 4, 12


class Ticket(NamedTuple):
    """What a visitor brings: the link's secret, and in a crowd their participant id."""

    secret: str
    participant: str = ""

    @property
    def participant_id(self) -> str | None:
        """None for anything else, such as a placeholder that the platform did not fill in."""
        found = self.participant.strip().lower()
        return found if _PARTICIPANT.fullmatch(found) else None


class Visit(NamedTuple):
    stage: Stage
    design: Design
    # How many sentences a rater sees.
    sentences: int
    # How many of them have this rater's answer in the store.
    stored: int = 0


class RaterAnswer(NamedTuple):
    token: str
    # The same when an answer is sent again, and different for a new one.
    submission: str
    scores: Sequence[int]
    comment: str = ""
    seconds: float | None = None
    marks: Sequence[ErrorMark] = ()


def marks_of(stored: Sequence[Sequence[Any]] | None) -> tuple[ErrorMark, ...]:
    return tuple(ErrorMark(*mark) for mark in stored or ())


def admit(connection: Connection, ticket: Ticket) -> tuple[Study, Row[Any] | None]:
    """The study and the rater. A crowd visitor is none until they consent."""
    hashed = secret_hash(ticket.secret.strip())
    if rater := connection.execute(select(raters).where(raters.c.secret_hash == hashed)).first():
        return load_study(connection, rater.study_id), rater
    row = connection.execute(select(studies).where(studies.c.secret_hash == hashed)).first()
    if row is None:
        raise SortieError("link", "This link is incomplete, or has been withdrawn. Ask whoever sent it for a new one.")
    named = select(raters).where(raters.c.study_id == row.id, raters.c.name == (ticket.participant_id or ""))
    return Study.of(row), connection.execute(named).first()


def visit(database: Database, ticket: Ticket) -> Visit:
    """Where the visitor stands. One whose seats went to others is dealt new ones."""
    with database.reading() as connection:
        study, rater = admit(connection, ticket)
        if not (rater and rater.has_lapsed and study.state == "open"):
            return _visit(connection, study, rater, ticket)
    with database.writing() as connection:
        study, rater = admit(connection, ticket)
        if rater and rater.has_lapsed and has_room(connection, study):
            deal(connection, study, rater.id)
            rater = admit(connection, ticket)[1]
        return _visit(connection, study, rater, ticket)


def _visit(connection: Connection, study: Study, rater: Row[Any] | None, ticket: Ticket) -> Visit:
    rated = select(func.count()).select_from(seats).where(seats.c.is_rated)
    stored = connection.scalar(rated.where(seats.c.rater_id == rater.id)) if rater else 0
    return Visit(_stage(connection, study, rater, ticket), study.design, study.workload.sentences_each, stored or 0)


def _stage(connection: Connection, study: Study, rater: Row[Any] | None, ticket: Ticket) -> Stage:
    if rater and rater.consented_at:
        if rater.has_lapsed:
            return "timed out"
        theirs = exists().where(seats.c.rater_id == rater.id)
        if study.state == "open":
            return "rating" if connection.scalar(select(theirs)) else "full"
        is_done = not connection.scalar(select(theirs.where(~seats.c.is_rated)))
        return "finished" if is_done and study.design.crowd else "closed"
    if study.state != "open":
        return "closed"
    if study.design.crowd and not ticket.participant_id:
        return "identify"
    return "full" if study.design.crowd and not has_room(connection, study) else "consent"


def consent(database: Database, ticket: Ticket) -> None:
    """Records it and deals the rater's seats. Nothing is stored of a crowd visitor for whom there is no room."""
    with database.writing() as connection:
        study, rater = admit(connection, ticket)
        if _stage(connection, study, rater, ticket) != "consent":
            return
        if rater is None:
            insert_rater(connection, study, ticket.participant_id or "")
            rater = admit(connection, ticket)[1]
        assert rater is not None
        connection.execute(update(raters).where(raters.c.id == rater.id).values(consented_at=now()))
        deal(connection, study, rater.id)


def save_answers(database: Database, ticket: Ticket, answers: Sequence[RaterAnswer]) -> list[RaterAnswer]:
    """Stores each answer once, however often it comes. Returns those whose seats are not the rater's, or no longer."""
    with database.writing() as connection:
        study, rater = admit(connection, ticket)
        if rater is None or study.state != "open":
            return list(answers)
        own = seats.c.token.in_({storable(answer.token) for answer in answers}) & (seats.c.rater_id == rater.id)
        texts = {
            row.token: row.shown
            for row in connection.execute(select(seats.c.token, items.c.shown).join(items).where(own))
        }
        theirs = [answer for answer in answers if answer.token in texts]
        for answer in theirs:
            _check(answer, study.design, texts[answer.token])
        connection.execute(update(seats).where(own).values(is_rated=True))
        _append(connection, theirs)
        renew_lease(connection, study, rater.id)
    return [answer for answer in answers if answer.token not in texts]


def _check(answer: RaterAnswer, design: Design, text: str) -> None:
    pairs = zip(design.criteria, answer.scores, strict=False)
    on_scale = all(type(score) is int and score in criterion.scores for criterion, score in pairs)
    if len(answer.scores) != len(design.criteria) or not on_scale:
        raise SortieError("rating", "An answer needs one score for each question, from that question's scale.")
    needs_marks = design.protocol == "spans" and answer.scores[0] in ERROR_FREE.wrong
    if bool(answer.marks) != needs_marks or not are_sound(answer.marks, text, len(design.categories)):
        raise SortieError(
            "rating", "A text with errors needs marks: whole words, with a category, that do not overlap."
        )
    if len(answer.comment) > LONGEST_COMMENT or len(answer.submission) > 64:
        raise SortieError("rating", f"A comment has at most {LONGEST_COMMENT:,} characters.")


def _append(connection: Connection, answers: Sequence[RaterAnswer]) -> None:
    theirs = ratings.c.seat_token.in_({answer.token for answer in answers})
    known = set(map(tuple, connection.execute(select(ratings.c.seat_token, ratings.c.submission).where(theirs))))
    rows = []
    for token, submission, scores, comment, seconds, marks in answers:
        if (sent := (token, storable(submission))) not in known:
            known.add(sent)
            seconds = seconds if seconds is not None and 0 <= seconds <= _LONGEST_SECONDS else None
            given: dict[str, object] = {"scores": list(scores), "comment": comment.strip(), "seconds": seconds}
            given["marks"] = [[*mark[:3], storable(mark.correction).strip()] for mark in marks] or None
            rows.append({"seat_token": token, "submission": submission, **given, "created_at": now()})
    if rows:
        connection.execute(insert(ratings), rows)


class Screen(NamedTuple):
    position: int
    token: str
    table_id: str
    title: str
    sentence: str
    # B, where the sentence is A.
    rival: str | None = None
    scores: Sequence[int] | None = None
    comment: str = ""
    marks: Sequence[ErrorMark] = ()


class Window(NamedTuple):
    screens: Sequence[Screen]
    total: int
    rated: int = 0
    # The first unrated position, or `total`.
    resume_at: int = 0
    # A crowd visitor's, once they have rated everything.
    completion_code: str | None = None


def window(database: Database, ticket: Ticket, at: int | None = None) -> Window:
    """The screens around position `at`, or around the place where the rater left off."""
    with database.reading() as connection:
        study, rater = admit(connection, ticket)
        if rater is None:
            raise SortieError("link", "You have not agreed to take part yet.")
        theirs = seats.c.rater_id == rater.id
        total = connection.scalar(select(func.count()).where(theirs)) or 0
        unrated = select(func.count(), func.min(seats.c.position)).where(theirs, seats.c.is_rated.is_(False))
        left, first = connection.execute(unrated).one()
        resume_at = total if first is None else first
        centre = resume_at if at is None else max(0, min(at, total))
        near = seats.c.position.between(centre - BEHIND, centre + AHEAD)
        shown = select(
            *seats.c["position", "token", "is_swapped"], *items.c["table_id", "title", "shown", "rival_shown"]
        ).join(items)
        rows = connection.execute(shown.where(theirs, near).order_by(seats.c.position)).all()
        given = select(ratings).where(ratings.c.seat_token.in_([row.token for row in rows])).order_by(ratings.c.id)
        latest = {row.seat_token: (row.scores, row.comment, marks_of(row.marks)) for row in connection.execute(given)}
    screens = [
        Screen(
            row.position, row.token, row.table_id, row.title, *_texts(row, row.is_swapped), *latest.get(row.token, ())
        )
        for row in rows
    ]
    is_finished = total and not left and not rater.has_lapsed
    code = study.design.crowd.completion_code if study.design.crowd and is_finished else None
    return Window(screens, total, total - left, resume_at, code)


def practice(database: Database, ticket: Ticket) -> list[tuple[Screen, bool]]:
    """Each with whether it is true, or in a pair whether A is. Answers to them are not stored."""
    with database.reading() as connection:
        rows = _first_items(connection, admit(connection, ticket)[0].id, "practice")
    return [(_unseated(at, row), row.status == "verified") for at, row in enumerate(rows)]


def preview(database: Database, study_id: int) -> list[Screen]:
    """For the owner: the first few outputs, as a rater would see them."""
    with database.reading() as connection:
        return [_unseated(at, row) for at, row in enumerate(_first_items(connection, study_id, "output"))]


def _first_items(connection: Connection, study_id: int, kind: Kind) -> Sequence[Row[Any]]:
    wanted = select(items).where(items.c.study_id == study_id, items.c.kind == kind)
    return connection.execute(wanted.order_by(items.c.id).limit(LIMITS["practice"][1])).all()


def _unseated(at: int, item: Row[Any]) -> Screen:
    return Screen(at, str(at), item.table_id, item.title, *_texts(item))


def _texts(item: Row[Any], is_swapped: bool = False) -> tuple[str, str | None]:
    """A summary is one paragraph, however its system divided it."""
    first, second = (item.rival_shown, item.shown) if is_swapped else (item.shown, item.rival_shown)
    return first.replace("\n", " "), second and second.replace("\n", " ")


class Dealable(NamedTuple):
    item: int
    table: str
    system: str | None
    # How many raters have rated it or hold it.
    taken: int = 0


def deal(connection: Connection, study: Study, rater_id: int) -> None:
    """Makes the rater's seats up to their share, as far as there is room."""
    random = Random(f"{study.design.seed} {study.id} {rater_id}")
    moment = now()
    if study.design.crowd:
        _free_lapsed_seats(connection, study, moment)
    own = set(connection.scalars(select(seats.c.item_id).where(seats.c.rater_id == rater_id)))
    cards = _cards(connection, study, moment)
    dealt = [card for card in cards if card.system is not None and card.item not in own]
    if study.design.crowd:
        held = [card for card in cards if card.system is not None and card.item in own]
        free = [card for card in dealt if card.taken < study.design.raters]
        dealt = choose(free, study.design.crowd.quota - len(held), held, random)
    if dealt:
        checks = [card for card in cards if card.system is None and card.item not in own]
        rows = [
            {"token": new_secret(), "rater_id": rater_id, "item_id": card.item, "position": at, "is_rated": False}
            for at, card in enumerate(shuffled([*dealt, *checks], random), len(own))
        ]
        if study.design.protocol == "pairs":
            rows = [{**row, "is_swapped": random.random() < 0.5} for row in rows]
        connection.execute(insert(seats), rows)
        connection.execute(update(raters).where(raters.c.id == rater_id).values(has_lapsed=False))
    renew_lease(connection, study, rater_id)


def renew_lease(connection: Connection, study: Study, rater_id: int) -> None:
    if study.design.crowd:
        until = now() + timedelta(minutes=study.design.crowd.lease_minutes)
        connection.execute(update(raters).where(raters.c.id == rater_id).values(lease_until=until))


def has_room(connection: Connection, study: Study) -> bool:
    """Whether a new crowd visitor would get anything to rate."""
    cards = _cards(connection, study, now())
    return any(card.system is not None and card.taken < study.design.raters for card in cards)


def _cards(connection: Connection, study: Study, moment: datetime) -> list[Dealable]:
    """Outputs and checks. The seats of excluded raters do not count, so others refill them."""
    counts = raters.c.study_id == study.id, ~raters.c.is_excluded, seats.c.is_rated | (raters.c.lease_until >= moment)
    per_item = select(seats.c.item_id, func.count()).join(raters).where(*counts).group_by(seats.c.item_id)
    taken = {item: count for item, count in connection.execute(per_item)}  # noqa: C416
    shown = select(*items.c["id", "table_id", "system", "rival_system"]).where(items.c.study_id == study.id)
    rows = connection.execute(shown.where(items.c.kind != "practice").order_by(items.c.id))
    return [
        Dealable(item, table, versus(system, rival) if rival else system, taken.get(item, 0))
        for item, table, system, rival in rows
    ]


def _free_lapsed_seats(connection: Connection, study: Study, moment: datetime) -> None:
    """A lease that ran out is taken away only when seats are dealt, so a slow visitor who is alone loses nothing."""
    idle = select(seats.c.rater_id).join(raters).where(raters.c.study_id == study.id, raters.c.lease_until < moment)
    # One who has only attention checks left holds nothing that others need.
    wanted = idle.join(items, items.c.id == seats.c.item_id).where(~seats.c.is_rated, items.c.kind == "output")
    for rater_id in connection.scalars(wanted.distinct()).all():
        theirs = seats.c.rater_id == rater_id
        connection.execute(delete(seats).where(theirs, ~seats.c.is_rated))
        kept = connection.scalars(select(seats.c.token).where(theirs).order_by(seats.c.position))
        if closed_up := [{"kept": token, "position": at} for at, token in enumerate(kept)]:
            connection.execute(update(seats).where(seats.c.token == bindparam("kept")), closed_up)
        connection.execute(update(raters).where(raters.c.id == rater_id).values(has_lapsed=True))


def choose(free: Sequence[Dealable], count: int, held: Sequence[Dealable], random: Random) -> list[Dealable]:
    """A crowd visitor's share: the least rated first, and among those, evenly from every system and from many tables.

    `held` is what the visitor has already.
    """
    systems, tables = Counter(card.system for card in held), Counter(card.table for card in held)
    left = random.sample(free, len(free))
    chosen: list[Dealable] = []
    for taken in sorted({card.taken for card in left}):
        level = [card for card in left if card.taken == taken]
        # Of systems that are level for this visitor, the one that the study has least of comes first.
        wanting = Counter(card.system for card in level)
        while level and len(chosen) < count:
            turns = {system: (systems[system], -number) for system, number in wanting.items() if number}
            first = min(turns.values())
            card = _least_seen((card for card in level if turns[card.system] == first), tables)
            level.remove(card)
            chosen.append(card)
            systems[card.system] += 1
            wanting[card.system] -= 1
            tables[card.table] += 1
    return chosen


def _least_seen(cards: Iterable[Dealable], tables: Counter[str]) -> Dealable:
    """Stops at the first card of an unseen table, since dealing keeps every other writer waiting."""
    seen = []
    for card in cards:
        if not tables[card.table]:
            return card
        seen.append(card)
    return min(seen, key=lambda card: tables[card.table])


def shuffled(cards: Sequence[Dealable], random: Random) -> list[Dealable]:
    """With no table twice running where that can be helped: a sentence that two systems wrote would seem to stick."""
    order = random.sample(cards, len(cards))
    for at in range(1, len(order)):
        if order[at].table == order[at - 1].table:
            other = next((later for later in range(at, len(order)) if order[later].table != order[at].table), at)
            order[at], order[other] = order[other], order[at]
    return order
