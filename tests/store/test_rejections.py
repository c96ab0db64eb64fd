import json
import shutil
from dataclasses import replace

import pytest

from engine import SortieError, fill, parse_table
from engine.annotating.annotation import MISREAD, SENSELESS, TRIVIAL, Annotation, Suggestion
from engine.descriptions.rejections import mark
from engine.descriptions.training_data import Rejection, read_snapshot, write_snapshot
from engine.tables.table import fingerprint
from store.tables import TEST, VALIDATION, hold_tables
from store.transfer.exporting import export
from store.transfer.importing import import_export
from store.transfer.snapshots import count_examples, count_rejections, take_snapshot
from store.workbench.answers import save_answer, withdraw_answer
from store.workbench.collections import add_items, create_collection
from store.workbench.queue import claim, open_assignment, skip
from store.workbench.records import ADJUDICATOR, Settings
from store.workbench.rejections import page_rejections, reject_sentence, undo_rejection
from tests.released import RELEASED

OLDEST = Annotation("[ENT1] is the oldest.", {"ENT1": "SELECT(<Pet>, ARGMAX(<Age>))"}, ("ENT1",))
SENTENCE = "Tom is the oldest."
TABLES = [parse_table(f"Pet,Age\nRex,1\nTom,{number + 2}\n", "Pets") for number in range(40)]


def answered(database, table, *decisions, name="Pets", suggested=OLDEST):
    """One item, with an answer by another person for each decision. A reason stands for a rejection."""
    collection = create_collection(database, f"{name} {table.digest}", Settings(overlap=len(decisions))).id
    add_items(database, collection, table, [Suggestion(suggested, SENTENCE)], "pets.csv")
    for number, decision in enumerate(decisions):
        decide(database, held := claim(database, collection, f"person {number}"), table, decision)
    return held.item.id


def decide(database, held, table, decision):
    if decision == "skip":
        skip(database, held)
    elif decision in ("accept", "inexpressible"):
        save_answer(database, held, table, OLDEST, decision, reason="Why")
    else:
        save_answer(database, held, table, OLDEST.with_programme("ENT1", "SELECT(<Pe"), "reject", reason=decision)


def rule(database, item_id, table, decision):
    decide(database, open_assignment(database, item_id, ADJUDICATOR), table, decision)


def rejected(database):
    snapshot = read_snapshot(take_snapshot(database).folder)
    assert count_rejections(database) == len(snapshot.rejected("train").rejections)
    numbers = {table.digest: number for number, table in enumerate(TABLES)}
    return {numbers[snapshot.tables[found.table_id].digest]: found for found in snapshot.rejections}


def test_rejections_alone_give_a_snapshot_with_the_sentence_as_it_was_offered(database):
    answered(database, TABLES[0], TRIVIAL, "dull")
    answered(database, TABLES[1], SENSELESS, suggested=Annotation(SENTENCE))
    found = rejected(database)
    assert found[0] == Rejection(found[0].table_id, SENTENCE, f"{TRIVIAL}; dull", OLDEST.template, OLDEST.programmes)
    assert found[1] == Rejection(found[1].table_id, SENTENCE, SENSELESS)
    snapshot = read_snapshot((taken := take_snapshot(database)).folder)
    assert (snapshot.to_fill("train").tables, len(snapshot.rejected("train").tables)) == ({}, 2)
    assert "Rejected sentences: 2 for training, 0 for validation." in taken.summary
    assert (count_examples(database), snapshot.retracted) == (0, [])


def test_only_a_settled_rejection_of_the_sentence_itself_counts(store, database):
    answered(database, TABLES[0], TRIVIAL, "accept")
    withdraw_answer(database, answered(database, TABLES[1], TRIVIAL), "person 0", 1)
    rule(database, answered(database, TABLES[2], TRIVIAL), TABLES[2], "accept")
    answered(database, TABLES[3], "inexpressible")
    answered(database, TABLES[4], TRIVIAL, "skip")
    answered(database, TABLES[5], TRIVIAL, MISREAD)
    answered(database, TABLES[6], TRIVIAL)
    store.save(TABLES[6], fill(TABLES[6], OLDEST.template, OLDEST.programmes))
    rule(database, answered(database, TABLES[7], MISREAD, "accept"), TABLES[7], SENSELESS)
    assert {number: found.reason for number, found in rejected(database).items()} == {7: SENSELESS}
    assert take_snapshot(database).left_out == {"disputed": 1, "misread": 1, "accepted": 1}
    # The tables have the same headers, so the sentence has one mark on them all.
    assert read_snapshot(take_snapshot(database).folder).retracted == [mark(TABLES[0], SENTENCE)]


def test_held_tables_and_the_split_treat_rejections_as_they_treat_gold(database):
    drawn = [number for number, table in enumerate(TABLES) if int(fingerprint(table), 16) % 10 == 0]
    test, studied, validation, *others = [number for number in range(40) if number not in drawn][:11]
    for number in (drawn[0], test, studied, validation, *others):
        answered(database, TABLES[number], TRIVIAL)
    answered(database, TABLES[others[0]], SENSELESS, name="Again")
    with database.writing() as connection:
        for number, holder in ((test, TEST), (studied, "study"), (validation, VALIDATION)):
            hold_tables(connection, [fingerprint(TABLES[number])], holder)
    splits = {number: found.split for number, found in rejected(database).items()}
    assert splits == dict.fromkeys(others, "train") | dict.fromkeys((drawn[0], validation), "validation")
    assert take_snapshot(database).left_out == {"test": 1, "held": 1, "repeated": 1}


def test_a_rejection_on_the_describe_page_is_for_training_and_can_be_undone_or_overruled(store, database, new_store):
    drawn = next(number for number, table in enumerate(TABLES) if int(fingerprint(table), 16) % 10 == 0)
    table, shown = TABLES[drawn], fill(TABLES[drawn], OLDEST.template, OLDEST.programmes, system="sortie")
    for other in [other for other in TABLES if other is not table][:10]:
        answered(database, other, TRIVIAL)
    reject_sentence(database, table, shown, SENSELESS), reject_sentence(database, table, shown, SENSELESS)
    (found,) = page_rejections(database)
    assert (found.text, found.reasons, rejected(database)[drawn].split) == (SENTENCE, (SENSELESS,), "train")
    assert [len(page_rejections(database, each.digest)) for each in (table, TABLES[drawn + 1])] == [1, 0]
    import_export(copy := new_store()._database, export(database, "full").content)
    assert [each.text for each in page_rejections(copy)] == [SENTENCE]

    undo_rejection(database, found.item_id), undo_rejection(database, found.item_id)
    assert page_rejections(database) == [] and drawn not in rejected(database)
    assert read_snapshot(take_snapshot(database).folder).retracted == [mark(table, SENTENCE)]
    reject_sentence(database, table, shown, TRIVIAL)
    assert [each.reasons for each in page_rejections(database)] == [(TRIVIAL,)]
    store.save(table, shown)
    assert page_rejections(database) == [] and drawn not in rejected(database)


def test_a_snapshots_rejections_are_under_its_digest(tmp_path):
    snapshot = read_snapshot(next((RELEASED / "home" / "snapshots").iterdir()))
    assert [found.reason for found in snapshot.rejections] == [TRIVIAL] * 3
    assert write_snapshot(snapshot, tmp_path).name == snapshot.digest[:16]
    other = snapshot._replace(rejections=[replace(snapshot.rejections[0], text="Rex is the youngest.")])
    shutil.copy(write_snapshot(other, tmp_path) / "rejections.jsonl", folder := tmp_path / snapshot.digest[:16])
    with pytest.raises(SortieError, match="was changed"):
        read_snapshot(folder)
    manifest = json.loads((folder / "snapshot.json").read_bytes())
    for change, message in (({"rejections": 0}, "was changed"), ({"format": 4}, "Upgrade")):
        (folder / "snapshot.json").write_text(json.dumps(manifest | change))
        with pytest.raises(SortieError, match=message):
            read_snapshot(folder)
