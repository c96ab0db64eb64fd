import json
from itertools import count

import pytest

from engine.annotating.annotation import Annotation, Suggestion
from engine.annotating.soundness import review
from store import Store
from store.workbench.answers import history, revised_items
from store.workbench.collections import add_items, change_collection, create_collection
from store.workbench.queue import keep_edits, open_assignment, own_work
from store.workbench.records import ADJUDICATOR, Settings, View
from tests.records import current_answers
from ui.app.unsent import UnsentInput
from ui.pages.annotate import guide
from ui.pages.annotate.desk import Desk, Inbox
from ui.pages.annotate.editor import screen
from ui.pages.review import rulings
from ui.pages.review.cases import Case

BEST, WORST = (f"SELECT(<Orchard>, ARG{end}(<Yield>))" for end in ("MAX", "MIN"))
NUMBERS = count(1)


@pytest.fixture
def database():
    return Store()._database


@pytest.fixture
def sit(database, orchards):
    """A page on a collection whose first item has a wrong programme, and whose second a right one."""

    def sitting(author="ann", item=None, start=None, seen=None, after=None, **settings):
        """The page may come `after` another in the same tab."""
        if not hasattr(sitting, "collection"):
            sitting.collection = create_collection(database, "Orchards", Settings(**settings)).id
            suggestions = [
                Suggestion(
                    Annotation(f"[ENT1] has the {end} yield.", {"ENT1": WORST}, ("ENT1",)), end, "m1", priority=p
                )
                for end, p in (("highest", 1), ("lowest", 0))
            ]
            add_items(database, sitting.collection, orchards, suggestions, "file")
        unsent = UnsentInput(entries=dict(after.desk._unsent.entries) if after else {})
        desk = Desk(database, lambda *_: orchards, unsent, author, sitting.collection, View())
        desk.visit(item, start, seen) if item else desk.take_next()
        return Inbox(desk, after and after.carried_out)

    return sitting


def message(inbox, *commands):
    numbered = [{"part": "ENT1", "token": inbox.desk.token, "number": next(NUMBERS), **command} for command in commands]
    return {"client": "tab", "commands": numbered}


def send(inbox, kind, text="", **details):
    return screen(inbox, inbox.receive(message(inbox, {"kind": kind, "text": text, **details})))


def sentence(inbox):
    return inbox.desk.opened.review.text


def test_a_pick_and_an_accept_that_arrive_together_and_twice_are_one_save(sit, database):
    page = sit()
    sent = message(
        page, {"kind": "pick", "text": BEST, "seconds": 2}, {"kind": "accept", "seconds": 9999}, {"kind": "accept"}
    )
    for _ in range(2):
        page.receive(sent)
    (saved,) = current_answers(database, sit.collection)
    assert (saved.verdict, saved.text, saved.seconds) == ("gold", "Cold Comfort has the highest yield.", 122)
    assert sentence(page) == "Elm Rise has the lowest yield."


def test_a_tried_pick_is_shown_once_and_is_neither_kept_nor_accepted(sit, database):
    page = sit()
    before = send(page, "read")
    assert send(page, "try", BEST)["item"]["pieces"][0]["text"] == "Cold Comfort"
    assert screen(page)["item"] == send(page, "look")["item"] == before["item"]
    assert open_assignment(database, 1, "ann").edits is None and not screen(page)["can_undo"]
    assert page.receive(message(page, {"kind": "try", "text": BEST}, {"kind": "accept"})) is None
    assert history(database, 1)[0].annotation.programmes == {"ENT1": WORST}


def test_edits_a_comment_and_undo_survive_on_another_device(sit):
    laptop = sit()
    for typed in ("M", "MA", "MAX("):
        send(laptop, "programme", typed, typing=True)
    send(laptop, "comment", "unsure")
    phone = sit()
    part = screen(phone)["item"]["parts"][0]
    assert (part["typed"], part["error"]["before"], phone.desk.opened.work.comment) == ("MAX(", "MAX(", "unsure")
    assert send(phone, "undo")["item"]["parts"][0]["typed"] == WORST


@pytest.mark.parametrize("saves", [False, True])
def test_a_stale_page_is_told_overwrites_nothing_and_loses_nothing(sit, database, saves):
    laptop, phone = sit(), sit()
    send(phone, "pick", BEST)
    if saves:
        send(phone, "accept")
    laptop.receive(message(laptop, {"kind": "pick", "text": "SELECT(<Orchard>, 2)"}, {"kind": "accept"}))
    assert "another page or device" in laptop.desk.notice.text and sentence(laptop).startswith("Cold Comfort")
    assert [answer.annotation.programmes["ENT1"] for answer in history(database, 1)] == [BEST] * saves
    send(laptop, "undo")
    assert sentence(laptop).startswith("Brook End")


def test_a_decision_on_a_page_that_has_not_seen_the_latest_edit_is_reported(sit, database):
    laptop, phone = sit(), sit()
    send(phone, "pick", BEST)
    assert "Not saved" in send(laptop, "accept")["notice"]["text"] and history(database, 1) == []
    assert "Saved as gold: Cold Comfort" in send(laptop, "accept")["notice"]["text"]


def test_undo_goes_back_through_decisions_and_then_edits(sit, database):
    page = sit()
    send(page, "pick", BEST)
    send(page, "accept")
    assert send(page, "skip")["item"] is None
    seen = [(send(page, "undo"), sentence(page))[1] for _ in range(3)]
    assert seen == [
        f"{name} has the {end} yield."
        for name, end in (("Elm Rise", "lowest"), ("Cold Comfort", "highest"), ("Elm Rise", "highest"))
    ]
    assert current_answers(database, sit.collection) == [] and not screen(page)["can_undo"]


def test_a_typed_value_lists_its_programmes_and_takes_the_tables_spelling(sit):
    page = sit()
    shown = send(page, "value", "cold comfort")["item"]
    assert shown["refilled"] == "Elm Rise has the highest yield." and shown["parts"][0]["differs"]
    advice = send(page, "advise")["item"]["parts"][0]["advice"]
    assert advice["options"][0]["programme"] == BEST and {found["text"] for found in advice["options"]} == {
        "Cold Comfort"
    }
    assert len(set(advice["telling"]["texts"].values())) > 1
    assert send(page, "pick", BEST)["item"]["is_unread"]
    assert send(page, "read")["item"]["is_verified"] and sentence(page) == "Cold Comfort has the highest yield."


def test_nothing_of_a_hidden_suggestion_reaches_the_browser(sit, database):
    page = sit(blind_share=1)
    shown = json.dumps(screen(page))
    assert "ARGMIN(<" not in shown and "m1" not in shown and sentence(page) == "Elm Rise has the highest yield."
    send(page, "reject", "false")
    assert history(database, 1)[0].model is None


def test_saved_work_is_reopened_revised_and_found(sit, database):
    page = sit()
    assert "Kept as a draft" in send(page, "accept")["notice"]["text"]
    send(page, "skip")
    again = sit(item=1)
    send(again, "pick", BEST)
    counts = {
        only: own_work(database, sit.collection, "ann", only=only)[1]
        for only in ("", "draft", "gold", "skipped", "unsaved")
    }
    assert counts == {"": 2, "draft": 1, "gold": 0, "skipped": 1, "unsaved": 1}
    assert send(again, "accept")["item"] is None
    (work,), _ = own_work(database, sit.collection, "ann", "argmax", "gold")
    assert (work.revision, work.answer.text, work.edits) == (2, "Cold Comfort has the highest yield.", None)
    assert own_work(database, sit.collection, "bo") == ([], 0)


def test_only_the_adjudicator_starts_from_someone_elses_answer(sit, database):
    ann, bo = sit(overlap=2), sit("bo")
    send(ann, "pick", BEST)
    send(ann, "accept")
    start = history(database, 1)[0].id
    assert sentence(sit(ADJUDICATOR, 1, start)).startswith("Cold Comfort")
    assert sentence(sit("bo", 1, start)) == sentence(bo) == "Elm Rise has the highest yield."


@pytest.mark.parametrize(
    "command", [("reword", ""), ("programme", "x" * 10_001), ("value", "x" * 601), ("reject", " "), ("unheard-of", "")]
)
def test_bad_input_gets_a_message_and_changes_nothing(sit, command):
    page = sit()
    before = screen(page)["item"]
    shown = send(page, *command)
    assert shown["notice"]["tone"] == "error" and shown["item"] == before


def test_edits_that_make_no_sense_do_not_block_the_queue(sit, database):
    keep_edits(database, sit().desk.opened.assignment, {"annotation": 3})
    assert sentence(sit()) == "Elm Rise has the highest yield."


def test_a_suggested_claim_goes_when_the_words_change(sit, database, orchards):
    sit()
    claimed = Annotation("[ENT1] is top.", {"ENT1": BEST}, ("ENT1",), {"ENT1": "Cold Comfort"}, "ONLY(ARGMAX(<Yield>))")
    add_items(database, sit.collection, orchards, [Suggestion(claimed, "Cold Comfort is top.", priority=1)], "file")
    page = sit("bo")
    assert send(page, "pick", "SELECT(<Orchard>, 3)")["item"]["parts"][-1]["typed"] == claimed.claim
    assert screen(page)["item"]["original"] == ""
    shown = send(page, "reword", "[ENT1] comes third.")["item"]
    assert (shown["parts"][-1]["typed"], shown["original"]) == ("", "Cold Comfort is top.")


def test_unsent_words_a_reason_and_the_undo_of_a_decision_outlast_a_reload(sit, database):
    page = sit()
    send(page, "pick", BEST)
    send(page, "accept")
    send(page, "typed", "[ENT1] is la", part="words")
    send(page, "typed", "sil", part="reason")
    assert send(page, "reword", " ")["notice"]["tone"] == "error"
    page = sit(after=page)
    assert screen(page)["item"]["typed"] == {"words": "[ENT1] is la", "reason": "sil"}
    assert send(page, "undo")["item"]["typed"] == {"words": "", "reason": ""}
    assert sentence(page).startswith("Cold Comfort") and current_answers(database, sit.collection) == []
    send(page, "accept")
    assert send(page, "reword", "[ENT1] is last.")["item"]["typed"] == {"words": "", "reason": "sil"}
    send(page, "reject", "silly")
    assert send(page, "undo")["item"]["typed"]["reason"] == ""


def test_undo_leaves_a_decision_that_was_revised_since(sit, database):
    page = sit()
    send(page, "accept")
    revising = sit(item=1)
    send(revising, "pick", BEST)
    send(revising, "accept")
    assert "Nothing was undone" in send(page, "undo")["notice"]["text"]
    assert [answer.verdict for answer in history(database, 1)] == ["draft", "gold"]


@pytest.mark.parametrize("item", [None, 1])
def test_a_back_that_is_sent_again_acts_on_no_later_page(sit, database, item):
    send(sit(), "comment", "unsure")
    visit = sit(item=1)
    back = message(visit, {"kind": "skip"})
    visit.receive(back)
    later = sit(item=item, after=visit)
    later.receive(back)
    assert visit.desk.opened is None and later.desk.opened.assignment.item.id == 1
    assert open_assignment(database, 1, "ann").hold == "held"


def test_looking_at_a_skipped_item_leaves_it_skipped_and_answering_does_not(sit, database):
    send(sit(), "skip")
    send(visit := sit(item=1), "pick", BEST)
    send(visit, "skip")
    assert open_assignment(database, 1, "ann").hold == "skipped" and sit().desk.opened.assignment.item.id == 2
    assert "Saved as gold" in send(sit(item=1), "accept")["notice"]["text"]
    assert "Nothing was changed" in send(sit(item=1), "accept")["notice"]["text"]


@pytest.fixture
def disputed(sit, database):
    """The first item, with ann's gold and bo's draft. Gives the id of ann's answer."""
    ann, bo = sit(overlap=2), sit("bo")
    send(ann, "pick", BEST)
    send(ann, "accept")
    send(bo, "accept")
    return history(database, 1)[0].id


def revise(sit, author="bo"):
    send(sit(author, 1), "reject", f"Reason {next(NUMBERS)}")


def test_the_adjudicators_edit_outlasts_a_reload(sit, database, disputed):
    send(sit(ADJUDICATOR, 1, disputed), "reword", "[ENT1] has the best yield.")
    assert sentence(sit(ADJUDICATOR, 1, disputed)) == "Cold Comfort has the best yield."
    other = sit(ADJUDICATOR, 1, history(database, 1)[1].id)
    assert sentence(other) == "Elm Rise has the highest yield." and "one Undo away" in other.desk.notice.text
    send(other, "undo")
    assert sentence(other) == "Cold Comfort has the best yield."


@pytest.mark.parametrize("decision", ["accept", "inexpressible"])
def test_the_editor_rules_on_no_answer_that_changed_meanwhile(sit, database, disputed, decision):
    page = sit(ADJUDICATOR, 1, disputed)
    send(page, "reword", "[ENT1] has the largest yield.")
    revise(sit)
    for stale in (page, page, sit(ADJUDICATOR, 1, disputed, seen=page.desk.seen)):
        assert "Nothing was ruled" in send(stale, decision)["notice"]["text"]
    assert history(database, 1, ADJUDICATOR) == []
    send(sit(ADJUDICATOR, 1, disputed), decision)
    assert [ruling.text for ruling in history(database, 1, ADJUDICATOR)] == ["Cold Comfort has the largest yield."]


def test_an_edited_ruling_is_nobodys_answer_and_an_unchanged_one_lifts_the_flag(sit, database, disputed):
    took = rulings.take(Case.load(database, 1), disputed)
    assert "Nothing was changed" in send(sit(ADJUDICATOR, 1, took.id), "accept")["notice"]["text"]
    revise(sit)
    assert revised_items(database, sit.collection) == [1]
    send(sit(ADJUDICATOR, 1, took.id), "accept")
    assert revised_items(database, sit.collection) == []
    page = sit(ADJUDICATOR, 1, took.id)
    assert screen(page)["item"]["comment"] == ""
    send(page, "reword", "[ENT1] has the largest yield.")
    send(page, "accept")
    assert [ruling.comment for ruling in history(database, 1, ADJUDICATOR)] == ["Took the answer of ann."] * 2 + [""]


def test_a_coincidence_is_gold_only_after_its_warning_and_by_another_key(sit, database):
    page = sit()
    send(page, "pick", "SELECT(<Orchard>, 3)")
    for kind in ("insist", "accept", "accept"):
        shown = send(page, kind)["item"]
        assert shown["is_warned"] and shown["parts"][0]["is_doubted"] and "only picks" in shown["doubts"][0]
    assert not send(page, "pick", "SELECT(<Orchard>, ARGWHERE(<Yield>, EQ(2100)))")["item"]["is_warned"]
    assert send(page, "insist")["item"]["is_warned"] and history(database, 1) == []
    assert "Saved as gold" in send(page, "insist")["notice"]["text"]


def test_an_empty_queue_says_why_and_where_there_is_work(sit, database, orchards):
    page = sit()
    suggestion = page.desk.opened.assignment.item.suggestion
    for name, settings in (("More", Settings()), ("Paused", Settings(is_open=False)), ("Empty", None)):
        other = create_collection(database, name, settings).id
        add_items(database, other, orchards, [suggestion] * bool(settings), "file")
    page.desk.look_at(View(words="absent"))
    assert "your filter" in screen(page)["waiting"]["words"]
    page.desk.look_at(View())
    change_collection(database, sit.collection, Settings(is_open=False))
    assert send(page, "skip")["waiting"]["words"].startswith("This collection is paused.")
    change_collection(database, sit.collection, Settings())
    send(page, "next")
    waiting = send(page, "skip")["waiting"]
    assert "Nothing is left" in waiting["words"] and "You skipped 2 items" in waiting["words"]
    assert [other["name"] for other in waiting["elsewhere"]] == ["More"]


def test_the_guides_examples_are_sound():
    for lesson in guide.EXAMPLES:
        programmes = {f"ENT{n}": programme for n, programme in enumerate(lesson.programmes, 1)}
        found = review(guide._table(), Annotation(lesson.template, programmes, lesson.order))
        assert found.problems == [], lesson.title
