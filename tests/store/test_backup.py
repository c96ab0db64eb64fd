import sqlite3
import threading
from contextlib import closing

import pytest

from engine import SortieError, fill
from store import Store
from store.transfer.backup import back_up, restore
from store.transfer.exporting import export
from store.workbench.answers import count_done, save_answer
from store.workbench.collections import find_items
from store.workbench.queue import claim, own_work
from store.workbench.records import View
from tests.records import current_answers, keep_draft


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_restored_store_has_every_row_and_can_be_added_to(
    store, busy, new_store, every_row, orchards, tmp_path, kind
):
    keep_draft(store, "key", {"typed": "é\0"})
    (folder := tmp_path / "50% of?").mkdir()
    back_up(store._database, file := folder / "backup.db")
    before, other = file.read_bytes(), new_store(kind)
    restore(other._database, file)
    assert (list(folder.iterdir()), file.read_bytes()) == ([file], before)
    assert every_row(other._database) == every_row(store._database)
    assert export(other._database, "full") == export(store._database, "full")
    assert own_work(other._database, busy, "cy", only="unsaved") == ([], 0)  # no edits, as against edits that are null
    held = claim(other._database, busy, "di")
    save_answer(other._database, held, orchards, held.item.suggestion.annotation)
    other.save(orchards, fill(orchards, "[ENT1]", {"ENT1": "MAX(<Trees>)"}))
    with pytest.raises(SortieError, match="not empty"):
        restore(other._database, file)


def test_a_backup_taken_while_someone_saves_is_of_one_moment(database, collect, orchards, tmp_path):
    collection, saved, stop = collect(400), [], threading.Event()

    def work():
        while not stop.is_set() and (held := claim(database, collection, "ann")):
            saved.append(save_answer(database, held, orchards, held.item.suggestion.annotation))

    (writer := threading.Thread(target=work)).start()
    try:
        for _ in range(4):
            acknowledged = list(saved)
            back_up(database, tmp_path / "backup.db", replace=True)
            with closing(Store(tmp_path / "backup.db")) as copy:
                found = current_answers(copy._database, collection)
                assert found[: len(acknowledged)] == acknowledged
                assert count_done(copy._database, collection, "ann") == len(found)
                assert find_items(copy._database, collection, View(states=("gold",)))[1] == len(found)
    finally:
        stop.set()
        writer.join()


def test_a_backup_replaces_nothing_unasked_and_never_the_store(home, tmp_path):
    database = Store()._database
    (file := tmp_path / "notes").write_text("mine")
    for path, replace, cause in [
        (file, False, "exists already"),
        (tmp_path, True, "name of a file"),
        (home / "sortie.db", True, "the store itself"),
        (tmp_path / "none" / "a.db", False, "Cannot write"),
    ]:
        with pytest.raises(SortieError, match=cause):
            back_up(database, path, replace)
    assert file.read_text() == "mine"


def test_what_is_no_sound_backup_is_not_restored(database, busy, new_store, every_row, tmp_path):
    back_up(database, file := tmp_path / "backup.db")
    other, whole = new_store()._database, file.read_bytes()
    for content, change, cause in [
        (b"", "", "not a backup"),
        (b"{}" * 100, "", "not a backup"),
        (whole[: len(whole) // 2], "", "damaged"),
        (whole, "DELETE FROM tables", "refers to a missing one"),
        (whole, "UPDATE alembic_version SET version_num = '9999'", "newer Sortie"),
    ]:
        file.write_bytes(content)
        if change:
            with closing(sqlite3.connect(file, isolation_level=None)) as connection:
                connection.execute(change)
        with pytest.raises(SortieError, match=cause):
            restore(other, file)
    assert not any(every_row(other).values())
