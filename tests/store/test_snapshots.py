import json

import pytest

from engine import SortieError, fill, parse_table
from engine.annotating.annotation import Annotation, Suggestion
from engine.descriptions.training_data import read_snapshot
from engine.tables.table import fingerprint
from store.tables import TEST, VALIDATION, hold_tables, release_tables
from store.transfer.snapshots import count_examples, take_snapshot
from store.workbench.answers import append_answer, save_answer
from store.workbench.collections import add_items, create_collection
from store.workbench.queue import claim, set_hold

OLDEST = Annotation("[ENT1] is the oldest.", {"ENT1": "SELECT(<Pet>, ARGMAX(<Age>))"}, ("ENT1",))


def pets(number, **choices):
    return parse_table(f"Pet,Age\nRex,1\nTom,{number + 2}\n", **choices)


TABLES = [pets(number) for number in range(40)]
DRAWN = [table for table in TABLES if int(fingerprint(table), 16) % 10 == 0]
OTHERS = [table for table in TABLES if table not in DRAWN]


def collect_gold(database, name, tables, annotation=OLDEST):
    collection = create_collection(database, name).id
    for table in tables:
        add_items(database, collection, table, [Suggestion(annotation, table.title)], "pets.csv")
        assert save_answer(database, claim(database, collection, "ann"), table, annotation).verdict == "gold"


def hold(database, table, holder):
    with database.writing() as connection:
        hold_tables(connection, [fingerprint(table)], holder)


def validation(database):
    snapshot = read_snapshot((taken := take_snapshot(database)).folder)
    assert count_examples(database) == len(snapshot.to_fill("train").examples)
    assert taken.splits["validation"] == len(snapshot.to_fill("validation").examples)
    return {table.digest for table in snapshot.to_fill("validation").tables.values()}


def test_a_tenth_of_ten_tables_or_more_is_for_validation_and_no_table_straddles(store, database):
    drawn, reread = DRAWN[0], pets(TABLES.index(DRAWN[0]), title="Again", roles={"Pet": "label"})
    collect_gold(database, "First", [drawn, reread, *OTHERS[:8]])
    assert validation(database) == set()
    collect_gold(database, "Second", OTHERS[8:9])
    assert validation(database) == {drawn.digest, reread.digest} and drawn.digest != reread.digest
    store.save(drawn, fill(drawn, "Ages add up to [ENT1].", {"ENT1": "TOTAL(<Age>)"}))
    assert validation(database) == set()
    hold(database, drawn, VALIDATION)
    assert validation(database) == {drawn.digest, reread.digest}


def test_what_is_left_out_is_counted_and_told(store, database):
    collect_gold(database, "First", OTHERS[:4])
    collect_gold(database, "Second", OTHERS[:1])
    store.save(OTHERS[0], fill(OTHERS[0], "[ENT1]", {"ENT1": "7"}))
    hold(database, OTHERS[1], TEST), hold(database, OTHERS[1], VALIDATION), hold(database, OTHERS[2], "study")
    add_items(database, 1, OTHERS[0], [Suggestion(OLDEST, "Rex is the oldest.")], "pets.csv")
    item = claim(database, 1, "ann").item
    with database.writing() as connection:
        content = {"verdict": "gold", "text": "Rex is the oldest.", "reason": "", "comment": ""}
        append_answer(connection, item.id, "ann", 1, annotation=OLDEST.with_programme("ENT1", "MXA"), **content)
        set_hold(connection, item, "ann", "done")
    taken = take_snapshot(database)
    manifest = json.loads((taken.folder / "snapshot.json").read_bytes())
    assert manifest["left_out"] == {"draft": 1, "test": 1, "held": 1, "repeated": 1, "unsound": 1}
    assert "2 for training" in taken.summary and "1 on tables that a study holds" in taken.summary
    assert {table.digest for table in read_snapshot(taken.folder).tables.values()} == {
        OTHERS[0].digest,
        OTHERS[3].digest,
    }
    with database.writing() as connection:
        release_tables(connection, "study")
    assert take_snapshot(database).splits["train"] == 3


def test_the_same_gold_has_the_same_hash_in_any_store_and_any_order(database, new_store, tmp_path):
    other = new_store()._database
    collect_gold(database, "Mine", TABLES[:3])
    collect_gold(other, "Theirs", TABLES[2::-1])
    assert take_snapshot(database, tmp_path / "a").folder.name == take_snapshot(other, tmp_path / "b").folder.name


def test_a_claim_is_carried_and_a_sentence_without_a_slot_is_not_for_filling(database):
    collect_gold(database, "Claims", TABLES[:1], Annotation("No pet is a baby.", claim="ALL(<Age>, GT(0))"))
    snapshot = read_snapshot(take_snapshot(database).folder)
    assert [(example.text, example.claim) for example in snapshot.examples] == [
        ("No pet is a baby.", "ALL(<Age>, GT(0))")
    ]
    assert (snapshot.to_fill("train").examples, count_examples(database)) == ([], 0)
    hold(database, TABLES[0], TEST)
    with pytest.raises(SortieError, match="Left out: 1 on tables of a test split"):
        take_snapshot(database)
