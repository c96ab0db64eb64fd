"""How much slower "next item" is in a large collection than in a small one.

python -m benchmarks.workbench.next_item [ITEMS]

It runs on SQLite, and on the server that SORTIE_TEST_POSTGRESQL names. The two sizes take turns, so that they share
whatever else the machine is doing. The target is a ratio of at most 2.
"""

import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

from sqlalchemy import NullPool, create_engine, insert, make_url, select

from engine import parse_table
from engine.annotating.annotation import LESSONS, Annotation, Suggestion
from store.database import Database, now
from store.schema.collections import answers, assignments
from store.schema.collections import collection_items as items
from store.workbench.answers import answer_row, count_done, save_answer
from store.workbench.collections import count_states, create_collection
from store.workbench.items import add_items
from store.workbench.queue import claim, skip
from store.workbench.records import Settings, View
from store.workbench.settling import settle_collection

SMALL, LARGE, TURNS = 1000, 100_000, 40
TABLE = parse_table("Pet,Age\nRex,3\nTom,9\n")
ANSWER = Annotation("The highest age is [ENT1].", {"ENT1": "MAX(<Age>)"}, ("ENT1",))


@dataclass(frozen=True)
class Case:
    overlap: int = 1
    # The share of the queue that the timed person has answered.
    answered: float = 0
    view: View = View()


CASES = {
    "fresh": Case(),
    "half answered": Case(answered=0.5),
    "overlap 2, far ahead": Case(overlap=2, answered=0.5),
    "filtered by lesson": Case(view=View(lesson="confident")),
    "filtered by source": Case(view=View(source="file 7")),
    "filtered by words": Case(view=View(words="seven")),
}


@contextmanager
def empty_store(server: str | None) -> Iterator[Database]:
    if server is None:
        with TemporaryDirectory() as folder, closing(Database(Path(folder, "sortie.db"))) as database:
            yield database
        return
    name, url = f"sortie_benchmark_{secrets.token_hex(6)}", make_url(server).set(drivername="postgresql+psycopg")
    with create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            with closing(Database(url.set(database=name).render_as_string(hide_password=False))) as database:
                yield database
        finally:
            admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def fill_store(database: Database, size: int, case: Case) -> None:
    """A source has 100 items, a tenth have the rare word, and the confident quarter comes last, as in a real queue."""
    random, lessons = Random(0), list(LESSONS)[::-1]
    collection = create_collection(database, "Pets", Settings(overlap=case.overlap)).id
    for source in range(size // 100):
        suggestions = []
        for number in range(100):
            sentence, priority = f"Sentence {source} {number} {'seven' * (number % 10 == 7)}", random.random()
            suggestions.append(Suggestion(ANSWER, sentence, lesson=lessons[int(priority * 4)], priority=priority))
        add_items(database, collection, TABLE, suggestions, f"file {source}")
    with database.writing() as connection:
        first = select(items.c.id).order_by(items.c.place).limit(int(size * case.answered))
        if done := connection.scalars(first).all():
            said = {"author": "ann", "number": 1, "verdict": "gold", "text": "", "reason": "", "comment": ""}
            connection.execute(
                insert(answers), [answer_row(at, annotation=ANSWER, created_at=now(), **said) for at in done]
            )
            held = insert(assignments).values(author="ann", state="done", shows_suggestion=True, edits_version=1)
            connection.execute(held.values(expires_at=now(), touched_at=now()), [{"item_id": at} for at in done])
            settle_collection(connection, collection)


def turn(database: Database, view: View) -> float:
    """Times the claim and the counts that the Annotate page shows. Meanwhile someone else works, and skips an item."""
    skipped = claim(database, 1, "bo")
    started = time.perf_counter()
    held = claim(database, 1, "ann", view)
    count_done(database, 1, "ann")
    count_states(database, 1)
    seconds = time.perf_counter() - started
    assert held and skipped
    skip(database, skipped)
    save_answer(database, held, TABLE, ANSWER)
    return seconds * 1000


def main(large: int) -> None:
    servers = {"SQLite": None} | ({"PostgreSQL": url} if (url := os.environ.get("SORTIE_TEST_POSTGRESQL")) else {})
    print(
        f"| Database | Queue | Median at {SMALL:,} | At {large:,} | Ratio | Ratio of means | First call at {large:,} |"
    )
    print("|---" * 7 + "|")
    for kind, server in servers.items():
        for name, case in CASES.items():
            with ExitStack() as stack:
                stores = [stack.enter_context(empty_store(server)) for _ in range(2)]
                for database, size in zip(stores, (SMALL, large), strict=True):
                    fill_store(database, size, case)
                turns = [[turn(database, case.view) for database in stores] for _ in range(TURNS + 1)]
            # The first call finds the person's place in the queue, which is then kept.
            few, many = zip(*turns[1:], strict=True)
            ratios = f"{median(many) / median(few):.2f} | {mean(many) / mean(few):.2f}"
            times = f"{median(few):.1f} ms | {median(many):.1f} ms | {ratios} | {turns[0][1]:.0f} ms"
            print(f"| {kind} | {name} | {times} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else LARGE)
