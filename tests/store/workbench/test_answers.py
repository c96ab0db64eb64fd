from dataclasses import replace

import pytest
from sqlalchemy import text

from engine import SortieError, fill
from store.workbench.answers import count_done, history, save_answer, withdraw_answer
from store.workbench.collections import count_states, find_items
from store.workbench.queue import claim, keep_edits, open_assignment, own_work
from store.workbench.records import ADJUDICATOR, View
from tests.records import current_answers


@pytest.fixture
def answer(database, orchards):
    def answering(held, programme="MAX(<Trees>)", decision="accept", **details):
        annotation = held.item.suggestion.annotation.with_programme("ENT1", programme)
        return save_answer(database, held, orchards, annotation, decision, **details)

    return answering


def test_the_edit_is_what_is_saved_with_its_author_time_and_model(database, collect, answer):
    saved = answer(claim(database, collect(1), "ann"), "nth_max(<trees>,1)", comment=" tie ", seconds=4.5)
    assert (saved.verdict, saved.annotation.programmes, saved.annotation.stated) == (
        "gold",
        {"ENT1": "NTH_MAX(<Trees>, 1)"},
        {"ENT1": "300"},
    )
    assert (saved.author, saved.model, saved.comment, saved.seconds) == ("ann", "sortie", "tie", 4.5)
    assert history(database, saved.item_id) == [saved] and saved.created_at.tzinfo


def test_what_is_unsound_is_kept_as_a_draft_with_the_reason(database, collect, answer):
    saved = answer(claim(database, collection := collect(1), "ann"), "MAX(<Tres>")
    assert (saved.verdict, saved.annotation.programmes["ENT1"]) == ("draft", "MAX(<Tres>")
    assert saved.reason.startswith("[ENT1] does not run") and count_states(database, collection) == {"draft": 1}


def test_one_save_sent_twice_is_stored_once(database, collect, answer):
    held = claim(database, collect(), "ann")
    assert answer(held, seconds=3) == answer(held, seconds=3.02)
    assert len(history(database, held.item.id)) == 1


def test_an_edit_on_a_stale_revision_is_reported_and_overwrites_nothing(database, collect, answer):
    laptop = claim(database, collection := collect(), "ann")
    answer(laptop)
    with pytest.raises(SortieError, match="revision 1 was saved on another page") as stale:
        answer(laptop, "NTH_MAX(<Trees>, 2)")
    assert stale.value.kind == "stale"
    assert [found.annotation.programmes["ENT1"] for found in current_answers(database, collection)] == ["MAX(<Trees>)"]
    assert answer(open_assignment(database, laptop.item.id, "ann"), "NTH_MAX(<Trees>, 2)").number == 2


def test_saving_clears_its_own_edits_and_is_refused_over_those_of_another_device(database, collect, answer):
    collection = collect()
    held = keep_edits(database, claim(database, collection, "ann"), {"typed": "here"})
    answer(held)
    assert open_assignment(database, held.item.id, "ann").edits is None
    held = claim(database, collection, "ann")
    keep_edits(database, held, {"typed": "elsewhere"})
    with pytest.raises(SortieError, match="another page or device"):
        answer(held)
    assert open_assignment(database, held.item.id, "ann").edits == {"typed": "elsewhere"}


def test_undo_adds_a_revision_and_gives_the_item_back(database, collect, answer):
    held = claim(database, collection := collect(), "ann")
    answer(held, decision="reject", reason="It is false")
    claim(database, collection, "ann")
    for _ in range(2):
        withdraw_answer(database, held.item.id, "ann", 1)
    again = claim(database, collection, "ann")
    assert (again.item.id, again.item.state, count_done(database, collection, "ann")) == (held.item.id, "open", 0)
    answer(again)
    assert [found.verdict for found in history(database, held.item.id)] == ["rejected", "withdrawn", "gold"]


def test_a_rejection_needs_a_reason(database, collect, answer):
    with pytest.raises(SortieError, match="needs a reason"):
        answer(claim(database, collect(), "ann"), decision="reject", reason=" ")


@pytest.mark.parametrize(
    ("second", "state"),
    [
        ({}, "gold"),
        ({"programme": "NTH_MAX(<Trees>, 2)"}, "disputed"),
        ({"decision": "inexpressible"}, "disputed"),
    ],
)
def test_answers_settle_an_item_only_if_they_are_the_same(database, collect, answer, second, state):
    collection = collect(1, overlap=2)
    answer(claim(database, collection, "ann"))
    assert count_states(database, collection) == {"open": 1}
    answer(claim(database, collection, "bo"), **second)
    assert count_states(database, collection) == {state: 1}


def test_a_ruling_stands_over_the_answers_until_it_is_withdrawn(database, collect, answer):
    collection = collect(1, overlap=2)
    item_id = answer(claim(database, collection, "ann")).item_id
    ruling = answer(open_assignment(database, item_id, ADJUDICATOR), "NTH_MAX(<Trees>, 1)")
    item = open_assignment(database, item_id, "ann").item
    assert (item.state, item.result_id, claim(database, collection, "bo")) == ("gold", ruling.id, None)
    withdraw_answer(database, item_id, ADJUDICATOR, 1)
    assert claim(database, collection, "bo").item.state == "open"


def test_search_reaches_answers_but_an_annotator_finds_only_their_own(database, collect, answer):
    collection = collect(3, overlap=2)
    answer(claim(database, collection, "ann"), comment="Évry\0 100%")
    answer(claim(database, collection, "bo"), "NTH_MAX(<Trees>, 1)")

    def count(words, author=None):
        if author:
            return own_work(database, collection, author, words)[1]
        return find_items(database, collection, View(words=words))[1]

    assert [count(""), count("évry 100%"), count("nth_max"), count("_ax(")] == [3, 1, 1, 0]
    assert [count("", "ann"), count("évry", "ann"), count("évry", "bo"), count("", "cy")] == [1, 1, 0, 0]


def test_an_answer_with_characters_that_no_database_holds_is_stored_once(database, collect, answer):
    held = claim(database, collect(), "ann")
    assert answer(held, comment="a\0b\ud83d").comment == answer(held, comment="a\0b\ud83d").comment == "a\ufffdb\ufffd"


def test_another_table_is_refused(database, collect, orchards):
    held = claim(database, collect(), "ann")
    with pytest.raises(SortieError, match="not this item's table"):
        save_answer(database, held, replace(orchards, doubt="?"), held.item.suggestion.annotation)


@pytest.mark.parametrize("statement", ["UPDATE {} SET author = 'x'", "DELETE FROM {}"])
@pytest.mark.parametrize("table", ["answers", "revisions"])
def test_the_database_itself_refuses_to_change_history(store, database, collect, answer, orchards, statement, table):
    answer(claim(database, collect(), "ann"))
    store.save(orchards, fill(orchards, "[ENT1]", {"ENT1": "MAX(<Trees>)"}))
    with pytest.raises(SortieError, match="can only be added to"), database.writing() as connection:
        connection.execute(text(statement.format(table)))
