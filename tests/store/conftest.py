import os
import secrets
from dataclasses import replace

import psycopg
import pytest
from sqlalchemy import make_url, select

from engine import fill, parse_table
from engine.annotating.annotation import Annotation, Suggestion
from engine.tables.table import fingerprint
from store import Store
from store.database.schema import metadata
from store.tables import TEST, hold_tables
from store.workbench.answers import save_answer, withdraw_answer
from store.workbench.collections import add_items, create_collection
from store.workbench.queue import claim, keep_edits, open_assignment, skip
from store.workbench.records import ADJUDICATOR, Settings
from tests.forking import forks


@pytest.fixture
def database(store):
    return store._database


@pytest.fixture
def start():
    """Gives a job a process of its own, and the store's location as its first argument."""
    started = []

    def starting(job, *arguments):
        started.append(forks.Process(target=job, args=(os.environ["SORTIE_DB"], *arguments)))
        started[-1].start()
        return started[-1]

    yield starting
    for process in started:
        process.kill()
        process.join()


@pytest.fixture
def collect(database, orchards):
    """Makes a collection of sentences that end in their number, with the highest number the most urgent."""

    def collecting(count=3, name="Orchards", **settings):
        collection = create_collection(database, name, Settings(**settings))
        suggestions = [
            Suggestion(
                Annotation(f"Trees peak at [ENT1], says note n{n}", {"ENT1": "MAX(<Trees>)"}, ("ENT1",)),
                f"Trees peak at 300, says note n{n}",
                "sortie",
                lesson="failure" if n % 2 else "confident",
                priority=n / count,
            )
            for n in range(count)
        ]
        add_items(database, collection.id, orchards, suggestions, "orchards.csv")
        return collection.id

    return collecting


@pytest.fixture
def new_store(tmp_path):
    """Opens further empty stores, of the kind that is asked for."""
    server, opened = os.environ.get("SORTIE_TEST_POSTGRESQL"), []

    def opening(kind="sqlite"):
        name = f"sortie_test_{secrets.token_hex(6)}"
        if kind == "sqlite":
            location = tmp_path / f"{name}.db"
        else:
            if not server:
                (pytest.fail if os.environ.get("CI") else pytest.skip)("SORTIE_TEST_POSTGRESQL is not set")
            with psycopg.connect(server, autocommit=True) as admin:
                admin.execute(f"CREATE DATABASE {name}")
            location = make_url(server).set(database=name).render_as_string(hide_password=False)
        opened.append((kind, name, Store(location)))
        return opened[-1][-1]

    yield opening
    for kind, name, store in opened:
        store.close()
        if kind != "sqlite":
            with psycopg.connect(server, autocommit=True) as admin:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def every_row():
    def reading(database):
        with database.reading() as connection:
            return {
                table.name: sorted(map(repr, map(tuple, connection.execute(select(table)))))
                for table in metadata.sorted_tables
            }

    return reading


@pytest.fixture
def busy(store, database, collect, orchards):
    """A store with some of everything. Returns the id of its first collection."""
    collection = collect(7, overlap=2)

    def answer(author, programme="MAX(<Trees>)", decision="accept", **remarks):
        held = claim(database, collection, author)
        annotation = held.item.suggestion.annotation.with_programme("ENT1", programme)
        return save_answer(database, held, orchards, annotation, decision, seconds=2.5, **remarks)

    answer("bo", comment='=HYPERLINK("x"), é\n🙂\u2028\0'), answer("ann")
    disputed, _ = answer("ann"), answer("bo", "NTH_MAX(<Trees>, 1)")
    ruling = open_assignment(database, disputed.item_id, ADJUDICATOR)
    save_answer(database, ruling, orchards, replace(disputed.annotation, claim="IS([ENT1], EQ(300))"))
    answer("ann", "MXA("), answer("bo", decision="reject", reason="-dull")
    withdraw_answer(database, answer("ann").item_id, "ann", 1)
    skip(database, claim(database, collection, "bo"))
    keep_edits(database, claim(database, collection, "bo"), {"typed": "MAX(<Tr"})
    claim(database, collection, "cy")
    collect(1, "Spare", ordering="random", blind_share=0.5)

    rain = parse_table("Town,Rain\nÉvry,12.5\nAyr,10\n", "Rainfall")
    for end in ("MIN", "MAX"):
        saved = fill(rain, "[ENT1] had the most rain.", {"ENT1": f"SELECT(<Town>, ARG{end}(<Rain>))"})
        store.save(rain, saved, suggestion=replace(saved, system="sortie"), author="owner")
    store.withdraw(store.save(rain, fill(rain, "It averages [ENT1].", {"ENT1": "AVG(<Rain>)"})).id)
    with database.writing() as connection:
        hold_tables(connection, [fingerprint(rain)], "study “Pilot”")
        hold_tables(connection, ["0" * 64], TEST)
    return collection
