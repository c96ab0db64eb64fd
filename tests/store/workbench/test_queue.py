from dataclasses import replace
from datetime import timedelta

import pytest

from engine import SortieError
from store.database import now
from store.workbench import queue
from store.workbench.answers import save_answer, withdraw_answer
from store.workbench.collections import (
    add_items,
    change_collection,
    count_states,
    create_collection,
    find_items,
    named_collection,
)
from store.workbench.queue import claim, keep_edits, open_assignment, release_holds, skip, unskip
from store.workbench.records import Settings, View
from tests.records import current_answers


def number(assignment):
    return assignment and int(assignment.item.suggestion.sentence.rpartition(" n")[2])


@pytest.fixture
def work_through(database, orchards):
    def working(collection, author, view=None, most=100):
        seen = []
        while len(seen) < most and (held := claim(database, collection, author, view)):
            save_answer(database, held, orchards, held.item.suggestion.annotation)
            seen.append(number(held))
        return seen

    return working


@pytest.fixture
def an_hour_passes(monkeypatch):
    return lambda: monkeypatch.setattr(queue, "now", lambda then=queue.now: then() + timedelta(hours=1))


def test_what_teaches_most_comes_first_unless_the_order_is_random(database, collect, work_through):
    collection = collect(12, overlap=2)
    assert work_through(collection, "ann") == list(range(11, -1, -1))
    change_collection(database, collection, Settings(overlap=2, ordering="random"))
    shuffled = work_through(collection, "bo")
    assert sorted(shuffled) == list(range(12)) and shuffled not in (sorted(shuffled), sorted(shuffled)[::-1])


def test_filters_narrow_the_queue_and_lifting_one_hides_nothing(collect, work_through):
    collection = collect(6)
    assert work_through(collection, "ann", View(words="NOTE n2")) == [2]
    assert work_through(collection, "ann", View(words="%")) == []
    assert work_through(collection, "ann", View(lesson="failure")) == [5, 3, 1]
    assert work_through(collection, "ann") == [4, 0]


def test_a_new_filter_gives_back_the_held_item(database, collect):
    collection = collect()
    assert number(claim(database, collection, "ann")) == 2
    assert number(claim(database, collection, "ann", View(lesson="failure"))) == 1
    assert number(claim(database, collection, "bo")) == 2


def test_an_item_goes_to_as_many_people_as_the_overlap_and_a_reload_resumes_it(database, collect):
    collection = collect(2, overlap=2)
    people = ["ann", "bo", "ann", "cy", "di", "ed"]
    assert [number(claim(database, collection, person)) for person in people] == [1, 1, 1, 0, 0, None]


def test_a_drop_outs_item_returns_and_their_late_answer_is_kept(database, collect, orchards, an_hour_passes):
    collection = collect(1)
    late = claim(database, collection, "ann")
    assert claim(database, collection, "bo") is None
    an_hour_passes()
    assert number(claim(database, collection, "bo")) == 0
    assert keep_edits(database, late, {"typed": "x"}).hold == "expired"
    save_answer(database, open_assignment(database, late.item.id, "ann"), orchards, late.item.suggestion.annotation)
    assert [answer.author for answer in current_answers(database, collection)] == ["ann"]


def test_editing_renews_a_lease_and_begun_work_comes_back_first(database, collect, an_hour_passes):
    collection = collect(3)
    first, second = (claim(database, collection, person) for person in ("ann", "bo"))
    keep_edits(database, second, {"typed": "half"})
    an_hour_passes()
    assert claim(database, collection, "bo").edits == {"typed": "half"}
    keep_edits(database, first, {"typed": "late"})
    assert number(claim(database, collection, "cy")) == 0


def test_an_edit_of_a_held_item_extends_its_lease_and_returns_what_is_stored(database, collect, an_hour_passes):
    collection = collect(1)
    held = claim(database, collection, "ann")
    an_hour_passes()
    assert keep_edits(database, held, {"typed": "x"}) == open_assignment(database, held.item.id, "ann")
    assert claim(database, collection, "bo") is None
    an_hour_passes()
    assert number(claim(database, collection, "bo")) == 0


def test_edits_from_a_page_that_has_not_seen_the_latest_are_refused(database, collect):
    laptop = claim(database, collect(), "ann")
    keep_edits(database, laptop, {"typed": "on the phone"})
    with pytest.raises(SortieError, match="another page or device"):
        keep_edits(database, laptop, {"typed": "on the laptop"})
    assert open_assignment(database, laptop.item.id, "ann").edits == {"typed": "on the phone"}


def test_a_skipped_item_goes_to_someone_else_and_undo_never_takes_it_from_them(database, collect, work_through):
    collection = collect(2)
    held = claim(database, collection, "ann")
    assert work_through(collection, "bo") == [0]
    skip(database, held)
    assert claim(database, collection, "ann") is None
    assert unskip(database, held.item.id, "ann").hold == "held"
    skip(database, held)
    assert number(claim(database, collection, "bo")) == 1
    with pytest.raises(SortieError, match="Someone else took"):
        unskip(database, held.item.id, "ann")


@pytest.mark.parametrize("undone", ["skip", "answer"])
def test_an_undone_item_whose_lease_runs_out_is_offered_again(database, collect, orchards, an_hour_passes, undone):
    collection = collect(1, overlap=2)
    held = claim(database, collection, "ann")
    if undone == "skip":
        skip(database, held)
        assert claim(database, collection, "ann") is None
        unskip(database, held.item.id, "ann")
    else:
        save_answer(database, held, orchards, held.item.suggestion.annotation)
        assert claim(database, collection, "ann") is None
        withdraw_answer(database, held.item.id, "ann", 1)
    an_hour_passes()
    assert number(claim(database, collection, "ann")) == 0


def test_items_that_come_later_and_a_higher_overlap_reach_those_who_had_finished(
    database, collect, orchards, work_through
):
    collection = collect(2)
    assert (work_through(collection, "ann"), work_through(collection, "bo")) == ([1, 0], [])
    (item, _), _ = find_items(database, collection, View())
    new = replace(item.suggestion, sentence="Trees peak at 300, says note n7")
    assert add_items(database, collection, orchards, [new, item.suggestion, new], "again") == 1
    assert work_through(collection, "ann") == [7]
    change_collection(database, collection, Settings(overlap=2))
    assert count_states(database, collection) == {"open": 3}
    assert sorted(work_through(collection, "bo")) == [0, 1, 7]
    assert count_states(database, collection) == {"gold": 3}


def test_a_closed_collection_and_a_departure_hold_nothing(database, collect):
    collection = collect(1)
    claim(database, collection, "ann")
    with database.writing() as connection:
        release_holds(connection, "ann")
    assert number(claim(database, collection, "bo")) == 0
    change_collection(database, collection, Settings(is_open=False))
    assert claim(database, collection, "bo") is None


def test_a_share_of_items_is_blind_for_everyone_and_the_answers_say_so(database, collect, work_through):
    collection = collect(30, overlap=2, blind_share=0.3)
    for person in ("ann", "bo"):
        work_through(collection, person)
    answers = current_answers(database, collection)
    ann, bo = ({a.item_id for a in answers if a.author == person and a.model is None} for person in ("ann", "bo"))
    assert ann == bo and 3 <= len(ann) <= 16
    assert {answer.model for answer in answers} == {None, "sortie"}


def test_nobody_opens_an_item_that_was_not_given_to_them(database, collect):
    held = claim(database, collect(), "ann")
    with pytest.raises(SortieError, match="never yours"):
        open_assignment(database, held.item.id, "bo")


def test_bad_names_and_settings_are_refused(database):
    made = create_collection(database, " First  set ")
    assert named_collection(database, "First set") == made and made.created_at.replace(tzinfo=None) <= now()
    for name, message in (("First set", "already"), (" ", "needs a name")):
        with pytest.raises(SortieError, match=message):
            create_collection(database, name)
    with pytest.raises(SortieError, match="Choose from “First set”"):
        named_collection(database, "Second")
    for settings in ({"overlap": 0}, {"ordering": "best"}, {"lease_minutes": float("nan")}, {"blind_share": 2}):
        with pytest.raises(SortieError):
            Settings(**settings)
