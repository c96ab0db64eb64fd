import csv
import io
import json

import pytest

from engine import SortieError, fill, parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from engine.descriptions.training_data import read_snapshot
from engine.spreadsheet import unguarded
from store.tables import count_held, release_imported
from store.transfer.exporting import count_exports, export
from store.transfer.importing import import_export, objection
from store.transfer.snapshots import take_snapshot
from store.workbench.answers import count_done, history, save_answer
from store.workbench.collections import count_states, named_collection
from store.workbench.queue import claim, keep_edits, open_assignment


def full(database, collection=None):
    return export(database, "full", collection).content


def parsed(content):
    return [json.loads(line) for line in content.splitlines()]


def written(lines):
    return "\n".join(map(json.dumps, lines)).encode()


def first(lines, **wanted):
    return next((at, line) for at, line in enumerate(lines, 1) if wanted.items() <= line.items())


def answer_next(database, author, table, **remarks):
    held = claim(database, named_collection(database, "Orchards").id, author)
    return save_answer(database, held, table, held.item.suggestion.annotation, **remarks)


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_an_export_comes_back_byte_for_byte_and_a_second_import_adds_nothing(
    database, busy, new_store, every_row, kind
):
    other, content = new_store(kind)._database, full(database)
    outcome = import_export(other, content)
    assert (outcome.added["items"], outcome.added["answers"], outcome.added["corrections"]) == (8, 9, 2)
    assert full(other) == content
    assert take_snapshot(other).folder == take_snapshot(database).folder
    for store in (other, database):
        before = every_row(store)
        assert "nothing to add" in import_export(store, content).summary
        assert every_row(store) == before


def test_one_collection_goes_alone(database, busy, new_store):
    other, content = new_store()._database, full(database, busy)
    import_export(other, content)
    assert full(other) == content
    assert {line["kind"] for line in parsed(content)} == {"sortie export", "table", "collection", "item", "end"}


def test_imported_people_go_on_where_they_were(database, busy, new_store, orchards, either_database):
    other = new_store(either_database)._database
    assert "these names: ann, bo." in import_export(other, full(database)).notes[-1]
    collection = named_collection(other, "Orchards").id
    assert (count_states(other, collection), count_done(other, collection, "ann")) == (count_states(database, busy), 3)
    assert claim(other, collection, "bo").edits == {"typed": "MAX(<Tr"}
    assert (answer_next(other, "ann", orchards).number, answer_next(other, "bo", orchards).number) == (3, 1)
    assert answer_next(other, "bo", orchards).text.endswith("n1")  # not n3, which bo skipped


def test_newer_work_is_merged_either_way_and_older_work_changes_nothing(database, busy, new_store, orchards):
    other, old = new_store()._database, full(database)
    import_export(other, old)
    answer_next(database, "bo", orchards), answer_next(other, "di", orchards)
    assert import_export(other, full(database)).added["answers"] == 1
    assert import_export(database, full(other)).added["answers"] == 1
    assert not any(import_export(database, old).added.values())
    assert full(database) == full(other)


def test_unsaved_edits_made_here_outlive_an_import(database, busy, new_store):
    other = new_store()._database
    import_export(other, full(database))
    here = keep_edits(other, claim(other, named_collection(other, "Orchards").id, "bo"), {"typed": "here"})
    keep_edits(database, claim(database, busy, "bo"), {"typed": "there"})
    assert "unsaved edits here too" in import_export(other, full(database)).notes[0]
    assert open_assignment(other, here.item.id, "bo").edits == {"typed": "here"}


def test_a_conflict_is_named_and_stops_everything_unless_it_is_skipped(database, busy, new_store, orchards, every_row):
    other = new_store()._database
    import_export(other, full(database))
    mine = answer_next(database, "bo", orchards, comment="mine")
    answer_next(other, "bo", orchards, comment="theirs"), answer_next(other, "bo", orchards)
    before, (line, _) = every_row(database), first(parsed(full(other)), sentence=mine.text)
    with pytest.raises(SortieError, match=f"Line {line}: the store has different revisions of bo's answer"):
        import_export(database, full(other))
    assert every_row(database) == before
    assert import_export(database, full(other), skip_conflicts=True).added["answers"] == 1
    assert history(database, mine.item_id, "bo") == [mine]


def test_gold_is_not_taken_on_trust(database, busy, new_store, orchards):
    lines, other = parsed(honest := full(database)), new_store()
    at, item = first(lines, result={"author": "bo", "number": 1})
    item["answers"][0]["annotation"]["programmes"]["ENT1"] = "MIN(<Trees>)"
    item["answers"][1]["text"] = "Trees peak at 301"
    first(lines, state="disputed")[1].update(state="gold", gold=item["gold"])
    first(lines, kind="correction")[1]["revisions"][0]["reason"] = ""
    first(lines, kind="correction")[1]["revisions"].pop()
    notes = "\n".join(import_export(other._database, written(lines)).notes)
    assert f"Line {at}: bo's answer is not gold, and is now a draft. [ENT1] gives “45”" in notes
    assert "was ignored" in notes and "the correction is not gold" in notes
    assert count_states(other._database, 1) == {"draft": 1, "gold": 1, "disputed": 1, "open": 4}
    assert [(answer.number, answer.verdict) for answer in history(other._database, item_id=7, author="bo")] == [
        (1, "gold"),
        (2, "draft"),
    ]
    assert "refutes" in other.corrections()[0].draft_reason
    assert not any(import_export(other._database, written(lines)).added.values())
    third = new_store()._database
    import_export(third, full(other._database))
    assert full(third) == full(other._database)
    # The revision that an import added does not stand in the way of the author's own next one.
    import_export(other._database, honest, skip_conflicts=True)
    assert (other.corrections()[0].revision, other.corrections()[0].draft_reason) == (3, "")


@pytest.mark.parametrize("last", [900, 50])
def test_gold_at_the_wrong_level_is_imported_as_it_was_stored(last):
    table = parse_table(f"Year,Ward,Births\n2011,Ash,100\n2011,Elm,700\n2012,Ash,250\n2012,Elm,{last + 101}")
    programmes = {"ENT1": "SELECT(<Year>, ARGMIN(<Births>))"}
    annotation = Annotation("[ENT1] was the year with the fewest births.", programmes, ("ENT1",))
    assert review(table, annotation).problems
    assert objection(table, annotation.to_json(), "2011 was the year with the fewest births.") == ""
    assert objection(table, annotation.to_json(), "2012 was the year with the fewest births.")


FAULTS = [
    ("table", lambda line: line["table"]["columns"][0]["texts"].reverse(), "do not match the id"),
    ("table", lambda line: line["table"].update(summary_rows=[99]), "do not match the id"),
    ("table", lambda line: line["table"].pop("columns"), "lacks a part"),
    ("collection", lambda line: line["settings"].update(overlap=0), "The overlap is"),
    ("collection", lambda line: line.update(created_at="soon"), "“created_at” should be a valid datetime"),
    ("item", lambda line: line.update(table="elsewhere"), "has its table"),
    ("item", lambda line: line.update(collection="Other"), "has its collection"),
    ("item", lambda line: line["suggestion"].update(priority=float("nan")), "not a finite number"),
    ("item", lambda line: line["suggestion"].update(priority=10**400), "“suggestion.priority” should be"),
    ("item", lambda line: line["suggestion"].update(lesson=[]), "“suggestion.lesson” should be '"),
    ("item", lambda line: line["suggestion"]["annotation"].update(order=[]), "name each slot"),
    ("item", lambda line: line.update(answers=[{}]), r"“answers\[0\].author” is missing"),
    ("correction", lambda line: line.update(revisions=[]), "at least one revision"),
    ("hold", lambda line: line.update(fingerprints=["x"]), "64 hexadecimal"),
    ("hold", lambda line: line.update(kind="wish"), "“kind” must be one of"),
]


def test_a_fault_names_its_line_and_nothing_is_imported(database, busy, new_store, every_row):
    other, content = new_store()._database, full(database)
    for kind, spoil, cause in FAULTS:
        at, line = first(lines := parsed(content), kind=kind)
        spoil(line)
        with pytest.raises(SortieError, match=f"Line {at}: .*{cause}"):
            import_export(other, written(lines))
    lines = parsed(content)
    for spoilt, cause in [
        (b"", "empty"),
        (content[:-40], f"Line {len(lines) - 1}: It is not valid JSON"),
        (written(lines[:-1]), "cut short"),
        (content * 2, "one file at a time"),
        (written([*lines[:-1], lines[-2], lines[-1]]), f"same correction as line {len(lines) - 1}"),
        (content.replace(b'"format": 1}', b'"format": 2}', 1), "Upgrade Sortie"),
        (content.replace(b"Orchards", b"\xe9"), "not UTF-8"),
        (export(database, "gold").content, "cannot be imported"),
    ]:
        with pytest.raises(SortieError, match=cause):
            import_export(other, spoilt)
    assert not any(every_row(other).values())


def test_a_file_that_an_editor_or_a_script_saved_again_is_the_same(database, busy, new_store):
    lines = (json.dumps(line, ensure_ascii=False, sort_keys=True) for line in parsed(full(database)))
    other = new_store()._database
    import_export(other, "\r\n\r\n".join(lines).encode("utf-16"))
    assert parsed(full(other)) == parsed(full(database))


def test_a_studys_hold_travels_and_can_be_released(database, busy, new_store):
    other = new_store()._database
    import_export(other, full(database))
    assert (count_held(other), take_snapshot(other).left_out["held"]) == ({"imported: study “Pilot”": 1, "test": 1}, 1)
    for store, holder in ((other, "test"), (database, "study “Pilot”")):
        with pytest.raises(SortieError, match="came with an import"):
            release_imported(store, holder)
    release_imported(other, "Pilot")
    assert "Rainfall" in {table.title for table in read_snapshot(take_snapshot(other).folder).tables.values()}


def test_the_flat_exports_hold_what_they_count(database, busy):
    counts = count_exports(database)
    assert counts == {form: export(database, form).records for form in counts}
    assert counts == {"full": 10, "gold": 3, "results": 4, "answers": 13}
    ruled, _, described = parsed(export(database, "gold").content)
    assert (ruled["author"], ruled["claim"], ruled["programmes"]) == (
        "adjudicator",
        "IS([ENT1], EQ(300))",
        {"ENT1": "MAX(<Trees>)"},
    )
    assert (described["rows"][0], described["held_by"]) == (["Évry", "12.5"], ["study “Pilot”"])
    results, answers = (
        list(csv.DictReader(io.StringIO(export(database, form).content.decode("utf-8-sig"), newline="")))
        for form in ("results", "answers")
    )
    assert [(row["state"], row["author"]) for row in results] == [
        ("disputed", ""),
        ("gold", "adjudicator"),
        ("gold", "bo"),
        ("gold", "owner"),
    ]
    assert results[2]["comment"].startswith("'=")
    assert unguarded(results[2]["comment"]) == '=HYPERLINK("x"), é\n🙂\u2028\ufffd'
    assert "'-dull" in [row["reason"] for row in answers]


def test_a_csv_has_the_corrected_sentence_and_names_the_original(database, collect, orchards):
    held = claim(database, collect(1), "ann")
    save_answer(database, held, orchards, held.item.suggestion.annotation.with_programme("ENT1", "MIN(<Trees>)"))
    for form in ("results", "answers"):
        (row,) = csv.DictReader(io.StringIO(export(database, form).content.decode("utf-8-sig"), newline=""))
        assert [row["sentence"], row["original_sentence"]] == [f"Trees peak at {n}, says note n0" for n in (45, 300)]


def test_an_empty_export_says_why(store, database, collect, orchards):
    with pytest.raises(SortieError, match="no items and no corrections"):
        full(database)
    collection = collect(overlap=2)
    with pytest.raises(SortieError, match="Nobody has answered"):
        export(database, "answers")
    answer_next(database, "ann", orchards)
    store.save(orchards, fill(orchards, "[ENT1]", {"ENT1": "7"}))
    with pytest.raises(SortieError, match="still waits"):
        export(database, "results", collection)
    with pytest.raises(SortieError, match="No result is gold"):
        export(database, "gold")
