import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, NullPool, create_engine, insert, make_url, select

from engine import fill, run
from engine.descriptions.training_data import read_snapshot
from engine.studies.report.export import export_files
from engine.studies.report.results import results
from engine.tables.table import fingerprint
from store import Store
from store.database import Database, migrations
from store.people import all_annotators, is_logged_in, link_holder, log_in
from store.studies.managing import named_study
from store.studies.results import study_ratings
from store.studies.visits import RaterAnswer, Ticket, save_answers, visit, window
from store.transfer.backup import restore
from store.transfer.exporting import export
from store.transfer.importing import import_export
from store.workbench.answers import save_answer
from store.workbench.collections import count_states, named_collection
from store.workbench.queue import claim
from tests.released import RELEASED, lacking


@pytest.fixture
def released_rows(tmp_path):
    """Each table of the released schema with its rows, read from a copy that Sortie never opens."""
    source = create_engine(f"sqlite:///{shutil.copytree(RELEASED / 'home', tmp_path / 'raw')}/sortie.db")
    (schema := MetaData()).reflect(source, only=lambda name, _: name != "alembic_version")
    with source.connect() as connection:
        rows = {table: connection.execute(select(table)).all() for table in schema.sorted_tables}
    source.dispose()
    return rows


@pytest.fixture
def old_store(either_database, released_rows):
    """The released file itself, or a PostgreSQL database of the released schema with the same rows."""
    if either_database == "postgresql":
        url = make_url(os.environ["SORTIE_DB"]).set(drivername="postgresql+psycopg")
        with create_engine(url, poolclass=NullPool).begin() as target:
            config = Config(attributes={"connection": target})
            config.set_main_option("script_location", str(Path(migrations.__file__).parent))
            command.upgrade(config, "0004")
            for table, rows in released_rows.items():
                target.execute(insert(table), [row._asdict() for row in rows])
                if "id" in table.c and table.c.id.type.python_type is int:
                    target.exec_driver_sql(f"SELECT setval('{table.name}_id_seq', max(id)) FROM {table.name}")
    with closing(Store()) as store:
        yield store


def lines(content):
    return [json.loads(line) for line in content.splitlines()]


def test_every_row_is_there_after_all_migrations(old_store, released_rows):
    with old_store._database.reading() as connection:
        for table, before in released_rows.items():
            assert before, table.name
            assert sorted(map(repr, connection.execute(select(table)))) == sorted(map(repr, before)), table.name


def test_tables_keep_their_ids_cells_and_values(old_store, facts):
    for table_id, then in facts["tables"].items():
        table = old_store.table(table_id)
        assert (table.digest, fingerprint(table)) == (table_id, then["fingerprint"])
        assert [list(table.row(at)) for at in range(table.row_count)] == then["rows"]
        assert [column.type for column in table.columns] == then["types"]
    for table_id, programme, value in facts["values"]:
        assert run(old_store.table(table_id), programme).to_json()["value"] == value, programme


def test_corrections_give_their_sentences_and_can_be_revised(old_store, facts):
    for now, then in zip(old_store.corrections(), facts["corrections"], strict=True):
        assert {name: not now.draft_reason if name == "is_gold" else getattr(now, name) for name in then} == then
        assert now.description(table := old_store.table(now.table_id)).text == then["text"]
    edited = fill(table, now.template, {"ENT1": "SELECT(<Town>, NTH_ARGMAX(<Rain (mm)>, 1))"})
    assert old_store.save(table, edited, revision=2).revision == 3


def test_people_get_in_and_go_on_with_their_work(old_store, facts):
    database = old_store._database
    assert is_logged_in(database, log_in(database, "a released password"))
    assert [link_holder(database, secret) for secret in facts["links"].values()] == ["ann", "bo", None]
    assert "dee" in [person.name for person in all_annotators(database)]  # only sortie.db-wal has this one
    pilot = named_collection(database, "Pilot").id
    held = claim(database, pilot, "bo")
    assert (held.edits["annotation"]["programmes"], held.edits["comment"]) == ({"ENT1": "MAX(<Tr"}, "half done")
    saved = save_answer(database, held, old_store.table(held.item.table_id), held.item.suggestion.annotation)
    assert saved.verdict == "gold"
    assert count_states(database, pilot) == {"gold": 2, "disputed": 1, "rejected": 1, "inexpressible": 1, "open": 4}


def test_studies_keep_their_links_ratings_and_figures(old_store, facts):
    database = old_store._database
    assert visit(database, Ticket(facts["panel"])).stage == "closed"
    panel = study_ratings(database, named_study(database, "Panel").id)
    assert panel.excluded == {"cy": "Always the same scores"}
    files = export_files(results(panel))
    then, now = (json.loads(content) for content in (Path("study/kappa.json").read_bytes(), files["kappa.json"]))
    assert list(lacking(then, now, "values")) == []
    for name in ("ratings.csv", "counts.csv", "kappa.csv", "comparisons.csv"):
        then, now = (pd.read_csv(source) for source in (f"study/{name}", BytesIO(files[name])))
        pd.testing.assert_frame_equal(now[then.columns], then)
    assert files["table.tex"] == Path("study/table.tex").read_bytes()
    visitor = Ticket(facts["crowd"], "p2")
    left = [RaterAnswer(each.token, "new", (1, 1)) for each in window(database, visitor).screens if each.scores is None]
    assert len(left) == 2 and save_answers(database, visitor, left) == []
    assert window(database, visitor).completion_code == "C0DE"


def test_the_store_its_backup_and_its_export_hold_the_same_work(old_store, tmp_path):
    restored, imported = Database(tmp_path / "restored.db"), Database(tmp_path / "imported.db")
    restore(restored, Path("backup.db"))
    import_export(imported, Path("full.jsonl").read_bytes())
    for form in ("full", "gold"):
        then = lines(Path(f"{form}.jsonl").read_bytes())
        for database in (old_store._database, restored):
            assert list(lacking(then, lines(export(database, form).content), "everything")) == []
        # An import renames a study's hold.
        work = [
            [line for line in own if line.get("kind") != "hold"]
            for own in (then, lines(export(imported, form).content))
        ]
        assert list(lacking(*work, "everything")) == []


def test_the_snapshot_opens_and_the_store_gives_the_same_again(old_store, facts, home, tmp_path):
    then = facts["snapshot"]
    for folder in (home / "snapshots" / then["folder"], old_store.snapshot(tmp_path / "again")):
        snapshot = read_snapshot(folder)
        assert [[each.text, each.split, each.suites] for each in snapshot.examples] == then["examples"]
        assert ([each.text for each in snapshot.rejections], len(snapshot.retracted)) == (then["rejections"], 2)


def test_a_new_store_has_the_schema_of_a_migrated_one(home, tmp_path):
    def schema(path):
        Database(path).close()
        with closing(sqlite3.connect(path)) as connection:
            statements = connection.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
            # An added column stands on its neighbour's line, and constraints come in any order.
            return {name: sorted(re.findall(r"[^\s,]+", sql)) for name, sql in statements}

    assert schema(tmp_path / "new.db") == schema(home / "sortie.db")
