import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from engine import SortieError, fill, parse_table
from engine.descriptions.training_data import read_snapshot
from store import Store
from store.database.schema import metadata
from store.unsent import load_draft
from tests.records import keep_draft
from tests.store import workers

TEMPLATE = "[ENT1] orchards have [ENT2] trees."


def description(table, extreme="MAX", system="person"):
    return fill(
        table, TEMPLATE, {"ENT1": "COUNT(FILTER(<Trees>, EQ([ENT2])))", "ENT2": f"{extreme}(<Trees>)"}, system=system
    )


def test_a_correction_is_there_after_reopening(store, orchards):
    Store().save(orchards, description(orchards), suggestion=description(orchards, "MIN", "sortie"), author="me")
    (found,) = store.corrections()
    assert (found.text, found.author, found.model) == ("2 orchards have 300 trees.", "me", "sortie")
    assert (list(found.programmes), found.suggestion["ENT2"]) == (["ENT2", "ENT1"], "MIN(<Trees>)")
    assert found.description(store.table(found.table_id)).text == found.text
    assert store.table(found.table_id).to_json() == orchards.to_json()


def test_revisions_are_added_and_a_repeated_save_adds_none(store, orchards, every_row):
    assert [store.save(orchards, description(orchards, end)).revision for end in ("MAX", "MAX", "MIN")] == [1, 1, 2]
    store.withdraw(store.corrections()[0].id)
    assert store.corrections() == []
    assert store.save(orchards, description(orchards, "MIN")).revision == 4
    assert len(every_row(store._database)["revisions"]) == 4


def test_a_new_title_is_a_new_revision_of_the_same_correction(store, orchards):
    store.save(orchards, description(orchards))
    store.save(orchards.with_title("Renamed"), description(orchards, "MIN"))
    (found,) = store.corrections(orchards.digest)
    assert (found.revision, found.table_title) == (2, "Renamed")
    assert [table.title for table in read_snapshot(store.snapshot()).tables.values()] == ["Renamed"]


def test_what_does_not_run_is_not_saved(store, orchards):
    with pytest.raises(SortieError, match="Only programmes that run"):
        store.save(orchards, description(orchards, "MXA"))
    assert store.corrections() == []


def test_text_stays_text(store):
    cell = "'); DROP TABLE items; -- %s \u2028 🙂"
    table = parse_table(f"Name\tN\n{cell}\t2\nb\t1\n", cell)
    saved = store.save(table, fill(table, "[ENT1]", {"ENT1": "SELECT(<Name>, 1)"}))
    assert saved.table_title == next(iter(read_snapshot(store.snapshot()).tables.values())).row(0)[0] == cell


def test_a_snapshot_holds_gold_programmes_in_order_and_never_changes(store, orchards):
    with pytest.raises(SortieError, match="no corrections"):
        store.snapshot()
    store.save(orchards, description(orchards))
    first = store.snapshot()
    assert store.snapshot() == first
    store.save(orchards, description(orchards, "MIN"))
    assert store.snapshot() != first
    (example,) = read_snapshot(first).examples
    assert (list(example.suites[0].items())[0], example.entities) == (
        ("ENT2", "MAX(<Trees>)"),
        {"ENT1": "2", "ENT2": "300"},
    )
    (first / "examples.jsonl").write_text("")
    with pytest.raises(SortieError, match="was changed"):
        read_snapshot(first)


def test_drafts(store):
    for text in ("first", "second"):
        keep_draft(store, "key", {"typed": text})
    assert (load_draft(store, "key"), load_draft(store, "other")) == ({"typed": "second"}, None)


def test_the_migrations_build_the_schema(store):
    with store._database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_processes_that_create_and_write_at_once_lose_nothing(either_database, start):
    writers = [start(workers.save_ten, number) for number in range(1, 5)]
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * 4
    assert [correction.revision for correction in Store().corrections()] == [40]


def test_each_reading_of_a_file_keeps_its_choices_and_its_corrections(store):
    text = "Town,Day\nAyr,03/04/2021\nRye,01/05/2021\n"
    for order in ("month-first", "day-first"):
        table = parse_table(text, dates=order, roles={"Town": "label"})
        store.save(table, fill(table, "[ENT1] came last.", {"ENT1": "SELECT(<Town>, ARGMAX(<Day>))"}))
    kept = [(found, store.table(found.table_id)) for found in store.corrections()]
    assert [(table.choices["dates"], found.description(table).text) for found, table in kept] == [
        ("day-first", "Rye came last."),
        ("month-first", "Ayr came last."),
    ]
    assert {table.column("Town").role for table in read_snapshot(store.snapshot()).tables.values()} == {"label"}


def test_a_refuted_sentence_is_kept_as_a_draft_and_enters_no_snapshot(store, orchards):
    wrong = fill(orchards, "[ENT1] has the highest yield.", {"ENT1": "SELECT(<Orchard>, ARGMIN(<Yield>))"})
    saved = store.save(orchards, wrong)
    assert (saved.description(orchards).status, "refutes" in saved.draft_reason) == ("refuted", True)
    with pytest.raises(SortieError, match="1 kept as drafts"):
        store.snapshot()


def test_a_sentence_saved_unchanged_keeps_its_system(store, orchards):
    suggestion = description(orchards, system="phrasebook")
    kept = [store.save(orchards, description(orchards, end), suggestion=suggestion) for end in ("MAX", "MIN")]
    assert [correction.description(orchards).system for correction in kept] == ["phrasebook", "person"]


def test_an_edit_on_a_stale_revision_is_refused_but_a_repeat_never_is(store, orchards):
    assert store.save(orchards, description(orchards), revision=0).revision == 1
    assert store.save(orchards, description(orchards), revision=0).revision == 1
    with pytest.raises(SortieError, match="saved on another page") as refusal:
        store.save(orchards, description(orchards, "MIN"), revision=0)
    assert refusal.value.kind == "stale"
    store.withdraw(store.save(orchards, description(orchards, "MIN"), revision=1).id)
    with pytest.raises(SortieError, match="withdrawn on another page"):
        store.save(orchards, description(orchards), revision=2)
    assert store.save(orchards, description(orchards), revision=0).revision == 4


def test_a_stale_withdrawal_is_refused_and_a_withdrawn_correction_is_restored_whole(store, orchards):
    first = store.save(orchards, description(orchards))
    newer = store.save(orchards, description(orchards, "MIN"), suggestion=description(orchards, system="sortie"))
    with pytest.raises(SortieError, match="Not withdrawn: this correction was saved"):
        store.withdraw(first.id, revision=first.revision)
    assert (store.corrections(), store.withdrawn()) == ([newer], [])
    for _ in range(2):
        store.withdraw(newer.id, revision=newer.revision)
    (gone,) = store.withdrawn()
    back = store.restore(gone.id, revision=gone.revision)
    assert (store.corrections(), store.withdrawn(), back.model) == ([back], [], "sortie")
    assert vars(back) == vars(newer) | {"revision": 4, "saved_at": back.saved_at}
    store.withdraw(store.save(orchards, description(orchards)).id)
    with pytest.raises(SortieError, match="Not restored: this correction was withdrawn"):
        store.restore(gone.id, revision=gone.revision)
