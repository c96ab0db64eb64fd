"""Dealing items to a rater: all of them in a panel, and a leased share in a crowd."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from engine.studies.ratings import versus
from store.database import now
from store.people.secrets import new_secret
from store.schema.studies import raters, seats
from store.schema.studies import study_items as items
from store.studies.records import Study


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
