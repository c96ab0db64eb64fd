"""What the store's tests do in processes. They are forked from a server that has imported this."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from random import Random
from unittest.mock import patch

from engine import fill, parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from store import Store
from store.database import now
from store.workbench import queue
from store.workbench.answers import save_answer, withdraw_answer

TABLE = parse_table("Pet,Age\nRex,3\nTom,9\n")
RIGHT = Annotation("The highest age is [ENT1].", {"ENT1": "MAX(<Age>)"}, ("ENT1",))
assert not review(TABLE, RIGHT).problems  # which also loads the phrasebook, once for all


def key(answer):
    return answer.item_id, answer.author, answer.number, answer.verdict, answer.comment


def annotate(location, name, together, reports):
    """Reports every save that was acknowledged, or else the error."""
    try:
        together.wait()
        database = Store(location)._database
        together.wait()
        together.wait()  # meanwhile the collection is filled
        reports.put(list(_work(database, name, Random(name))))
    except Exception as error:
        together.abort()
        reports.put(repr(error))


def _work(database, name, random):
    for turn in count():
        if random.random() < 0.1:  # someone took an item an hour ago, and never came back
            with patch.object(queue, "now", lambda: now() - timedelta(hours=1)):
                queue.claim(database, 1, f"gone {name} {turn}")
        if (held := queue.claim(database, 1, name)) is None:
            return
        if random.random() < 0.1:
            queue.skip(database, held)
            continue
        with ThreadPoolExecutor(2) as clicks:
            submits = [clicks.submit(save_answer, database, held, TABLE, RIGHT) for _ in range(random.choice((1, 2)))]
        yield from (key(submit.result()) for submit in submits)


def save_ten(location, writer):
    store = Store(location)
    for turn in range(10):
        store.save(TABLE, fill(TABLE, "[ENT1]", {"ENT1": f"{writer}{turn}"}))


def write_until_killed(location, seed, acknowledgements):
    store, random = Store(location), Random(seed)
    database = store._database
    for turn in count():
        held = queue.claim(database, 1, random.choice(("ann", "bo", "cy")))
        held = queue.keep_edits(database, held, {"typed": turn})
        annotation = RIGHT.with_programme("ENT1", random.choice(("MAX(<Age>)", "MAX(<Age>)", "MXA")))
        answer = save_answer(database, held, TABLE, annotation, comment=f"{seed} {turn}")
        acknowledgements.send(("answer", key(answer)))
        if random.random() < 0.2:
            withdrawn = withdraw_answer(database, answer.item_id, answer.author, answer.number)
            acknowledgements.send(("answer", key(withdrawn.answer)))
        if random.random() < 0.2:
            saved = store.save(TABLE, fill(TABLE, f"[ENT1], in round {seed}.{turn}", RIGHT.programmes))
            acknowledgements.send(("correction", saved.text))
