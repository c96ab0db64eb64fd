import io
import json
import shutil
import subprocess

import pytest
from sqlalchemy import delete

from engine import SortieError, fill, parse_table
from engine.annotating.annotation import Annotation, Suggestion
from store import Store
from store.database.schema import answers, revisions
from store.removal import count_answers, remove_collection, remove_items
from store.tables import count_held
from store.transfer.backup import backup_bytes
from store.unsent import keep_entries, load_draft, load_entries
from store.workbench.answers import count_done, count_revisions, save_answer
from store.workbench.collections import add_items, all_collections, count_states, create_collection, find_items
from store.workbench.queue import claim
from store.workbench.records import View
from store.workbench.rejections import page_rejections, reject_sentence
from tests.records import keep_draft
from tests.released import RELEASED
from ui.workflows.uploads import delete_uploads, earlier_uploads

WAGES = "Person,Wage\n" + "".join(f"Hush {at},{at + 100}\n" for at in range(3000))


@pytest.fixture
def wages():
    return parse_table(WAGES, "Hush wages")


def is_anywhere(database, word=b"hush"):
    """In a backup made now, or in the bytes of a SQLite store's files."""
    files = database.file.parent.glob("sortie.db*") if database.file else []
    # Closing a file that this process has open as a database would drop SQLite's locks on it.
    contents = [subprocess.check_output(["cat", path]) for path in files]
    return any(word in content.lower() for content in (backup_bytes(database), *contents))


def collected(database, table, name="Wages", sentence="Hush 2999 earns most"):
    collection = create_collection(database, name).id
    annotation = Annotation("[ENT1] earns most", {"ENT1": "SELECT(<Person>, ARGMAX(<Wage>))"}, ("ENT1",))
    add_items(database, collection, table, [Suggestion(annotation, sentence, None)], "wages.csv")
    return collection


def test_an_upload_goes_with_its_readings_and_all_work_on_it_and_nothing_else(store, database, busy, wages, every_row):
    keep_draft(store, "bookmark", {"text": "A report", "edits": {"0" * 64: {}}})
    keep_entries(database, "owner", {"work text": {"text": "A report"}})
    before = every_row(database)
    again = parse_table(WAGES, header="none")
    store.add_table(wages), store.add_table(again)
    highest = fill(wages, "The hush top is [ENT1].", {"ENT1": "MAX(<Wage>)"})
    store.withdraw(store.save(wages, highest).id)
    reject_sentence(database, wages, fill(wages, "The hush low is [ENT1].", {"ENT1": "MIN(<Wage>)"}), "dull")
    edits = {"0" * 64: {}, wages.digest: {"Hush [ENT1]": {"ENT1": "MAX(<"}}}
    opened = {"table_id": again.digest, "title": "Hush wages", "template": "Hush [ENT]"}
    keep_draft(store, "bookmark", {"text": "A report", "edits": edits, "pasted": WAGES, **opened})
    entries = {
        "table": opened,
        "pasted": {"pasted": WAGES},
        "file": {"file": {"name": "hush.csv", "title": "Hush wages"}},
    }
    entries[f"readings {wages.digest}"] = {"title": "Hush pay"}
    keep_entries(database, "owner", {f"work {name}": value for name, value in entries.items()})

    upload, rain = earlier_uploads(database)
    assert (upload.readings, upload.saved, rain.title) == ([wages.digest, again.digest], 2, "Rainfall")
    assert is_anywhere(database)
    delete_uploads(database, [upload])
    assert not is_anywhere(database) and earlier_uploads(database) == [rain] and page_rejections(database) == []
    assert load_draft(store, "bookmark") == {"text": "A report", "edits": {"0" * 64: {}}}
    assert load_entries(database, "owner") == {"work text": {"text": "A report"}}
    after = every_row(database)
    assert {name for name in before if before[name] != after[name]} == {"collections", "drafts"}


def test_an_upload_stays_while_a_collection_has_it(store, database, wages):
    store.save(wages, fill(wages, "The top is [ENT1].", {"ENT1": "MAX(<Wage>)"}))
    collection = collected(database, wages)
    with pytest.raises(SortieError, match="Nothing was deleted, since a table is in the collection “Wages”"):
        delete_uploads(database, earlier_uploads(database))
    remove_collection(database, collection)
    assert len(store.corrections()) == 1
    delete_uploads(database, earlier_uploads(database))
    assert not is_anywhere(database)


def test_a_collection_goes_with_its_answers_and_the_tables_that_nothing_else_has(database, busy, wages, every_row):
    before = every_row(database)
    held = claim(database, collection := collected(database, wages), "ann")
    save_answer(database, held, wages, held.item.suggestion.annotation, comment="A hush remark")
    assert count_answers(database, collection) == 1 and is_anywhere(database)
    remove_collection(database, collection)
    assert every_row(database) == before and not is_anywhere(database)
    remove_collection(database, busy)
    assert [each.name for each in all_collections(database)] == ["Spare"] and len(every_row(database)["tables"]) == 2
    assert len(count_held(database)) == 2
    with pytest.raises(SortieError, match="not in the store"):
        remove_collection(database, busy)


def test_a_table_that_a_page_has_open_outlasts_its_collection(database, wages):
    collection = collected(database, wages)
    assert earlier_uploads(database) == []
    keep_entries(database, "owner", {"work table": {"table_id": wages.digest}})
    assert [upload.used_by for upload in earlier_uploads(database)] == [["the collection “Wages”"]]
    remove_collection(database, collection)
    assert [upload.used_by for upload in earlier_uploads(database)] == [[]]


def test_items_go_with_their_answers_and_the_counts_follow(database, busy):
    gold = [item.id for item in find_items(database, busy, View(states=("gold",)))[0]]
    seen = count_revisions(database, busy)
    assert (count_answers(database, busy, gold), remove_items(database, busy + 1, gold)) == (5, 0)
    assert remove_items(database, busy, gold) == 2
    assert (count_states(database, busy), count_done(database, busy, "bo")) == ({"disputed": 1, "open": 4}, 1)
    assert count_revisions(database, busy) != seen and claim(database, busy, "bo").edits == {"typed": "MAX(<Tr"}


def test_a_stale_page_cannot_answer_or_withdraw_what_came_after_a_removal(store, database, wages):
    stale = claim(database, first := collected(database, wages), "ann")
    correction = store.save(wages, top := fill(wages, "The top is [ENT1].", {"ENT1": "MAX(<Wage>)"}))
    remove_collection(database, first)
    delete_uploads(database, earlier_uploads(database))
    claim(database, second := collected(database, wages, sentence="Another"), "ann")
    assert second != first and store.save(wages, top).id != correction.id
    with pytest.raises(SortieError, match="no item"):
        save_answer(database, stale, wages, stale.item.suggestion.annotation)


def test_revisions_are_append_only_again_after_a_removal_and_after_a_refused_one(database, busy):
    remove_collection(database, busy + 1)
    with pytest.raises(SortieError):
        remove_collection(database, busy + 1)
    for table in (answers, revisions):
        with pytest.raises(SortieError, match="can only be added to"), database.writing() as connection:
            connection.execute(delete(table))


def test_the_commands_list_and_delete_in_a_released_store(sortie, home, monkeypatch):
    shutil.copytree(RELEASED / "home", home)
    listed = {upload["title"]: upload for upload in json.loads(sortie("uploads", "--json")[1])}
    assert {title: upload["saved"] for title, upload in listed.items()} == {
        "Never saved": 0,
        "Our pets": 4,
        "Orchard survey": 3,
        "Rainfall": 4,
    }
    for arguments in (("uploads", "--delete", listed["Never saved"]["id"]), ("collections", "--remove", "Pilot")):
        monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
        code, _, question = sortie(*arguments)
        assert (code, "for good" in question) == (1, True)
    database = Store()._database
    assert is_anywhere(database, b"never saved")
    assert "Never saved" not in sortie("uploads", "--delete", listed["Never saved"]["id"], "--yes")[1]
    assert not any(is_anywhere(database, word) for word in (b"never saved", b"mere", b"lake"))
    assert "no upload" in sortie("uploads", "--delete", "0", "--yes")[2]
    assert "“Pilot”" in sortie("uploads", "--delete", listed["Orchard survey"]["id"], "--yes")[2]
    assert "Pilot" not in sortie("collections", "--remove", "Pilot", "--yes")[1]
    assert sortie("uploads", "--delete", listed["Orchard survey"]["id"], "--yes")[0] == 0
