"""Real processes that write at once, and that are killed as they write."""

import signal
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from random import Random
from threading import BrokenBarrierError

from sqlalchemy import select

from engine.annotating.annotation import Suggestion
from store import Store
from store.database.schema import answers, assignments, collection_items, tallies
from store.workbench.answers import save_answer
from store.workbench.collections import add_items, count_states, create_collection
from store.workbench.queue import claim
from store.workbench.records import Settings
from tests.forking import forks
from tests.store import workers

OVERLAP = 2
PATIENCE = 300


def fill_collection(database, count):
    collection = create_collection(database, "Pets", Settings(overlap=OVERLAP))
    suggestions = [Suggestion(workers.RIGHT, f"Sentence {n}") for n in range(count)]
    add_items(database, collection.id, workers.TABLE, suggestions, "pets.csv")


def sound_answers(database):
    """Every answer, after checking all that the store derives from them."""
    with database.reading() as connection:
        if database.is_sqlite:
            assert connection.exec_driver_sql("PRAGMA integrity_check").all() == [("ok",)]
            assert connection.exec_driver_sql("PRAGMA foreign_key_check").all() == []
        saved, holds, items, counts = (
            connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in (answers, assignments, collection_items, tallies)
        )
    histories, standing = defaultdict(list), defaultdict(list)
    for answer in saved:
        histories[answer.item_id, answer.author].append(answer)
    for (item_id, _), history in histories.items():
        assert [answer.number for answer in history] == list(range(1, len(history) + 1))
        standing[item_id] += [history[-1]] if history[-1].verdict != "withdrawn" else []
    done = {(hold.item_id, hold.author) for hold in holds if hold.state == "done"}
    assert done == {(answer.item_id, answer.author) for own in standing.values() for answer in own}
    seats = Counter(hold.item_id for hold in holds if hold.state in ("held", "done"))
    assert max(seats.values()) <= OVERLAP
    for item in items:
        verdicts = [answer.verdict for answer in standing[item.id]]
        state = "open" if len(verdicts) < OVERLAP else verdicts[0] if len(set(verdicts)) == 1 else "disputed"
        result = None if state in ("open", "disputed") else min(answer.id for answer in standing[item.id])
        assert (item.state, item.result_id, item.has_seat) == (state, result, seats[item.id] < OVERLAP)
    counted = Counter([*(("state", item.state) for item in items), *(("done", author) for _, author in done)])
    assert {(row.kind, row.name): row.total for row in counts if row.total} == counted
    return [workers.key(answer) for answer in saved]


def test_sixteen_processes_share_a_queue_and_no_save_is_lost_or_doubled(either_database, start):
    together, reports = forks.Barrier(17, timeout=PATIENCE), forks.Queue()
    for number in range(16):
        start(workers.annotate, f"person {number}", together, reports)
    with suppress(BrokenBarrierError):  # its cause is in the reports
        together.wait(), together.wait()  # between these, they all open the empty store
        fill_collection(Store()._database, 100)
        together.wait()
    reported = [reports.get(timeout=PATIENCE) for _ in range(16)]
    assert not {report for report in reported if isinstance(report, str)}
    database, acknowledged = Store()._database, {saved for report in reported for saved in report}
    assert sorted(sound_answers(database)) == sorted(acknowledged)
    assert {number for _, _, number, _, _ in acknowledged} == {1}
    assert sum(map(bool, reported)) > OVERLAP
    # What the last to leave skipped or abandoned is still to be had.
    for name in ("ann", "bo"):
        while held := claim(database, 1, name):
            save_answer(database, held, workers.TABLE, workers.RIGHT)
    assert (len(sound_answers(database)), count_states(database, 1)) == (100 * OVERLAP, {"gold": 100})


def test_fifty_kills_of_a_writer_lose_no_acknowledged_save(either_database, start):
    with closing(Store()) as store:
        fill_collection(store._database, 1000)
    random, acknowledged = Random(0), defaultdict(set)
    for seed in range(50):
        receiver, sender = forks.Pipe(duplex=False)
        writer = start(workers.write_until_killed, seed, sender)
        sender.close()
        assert receiver.poll(PATIENCE)
        time.sleep(random.uniform(0, 0.05))
        writer.kill()
        writer.join()
        assert writer.exitcode == -signal.SIGKILL
        with receiver, suppress(EOFError):
            while True:
                kind, saved = receiver.recv()
                acknowledged[kind].add(saved)
        # Nothing else has the store open, so this has to recover it.
        with closing(Store()) as store:
            assert acknowledged["answer"] <= set(sound_answers(store._database))
            assert acknowledged["correction"] <= {correction.text for correction in store.corrections()}
    assert len(acknowledged["answer"]) >= 50
