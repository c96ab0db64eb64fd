"""The workbench from a fill to an export, on PostgreSQL, by people who reload, leave and come back."""

import csv
import os

import pytest
from playwright.sync_api import expect

from store.database import Database
from store.people import set_password
from store.workbench.answers import history, save_answer
from store.workbench.queue import open_assignment
from store.workbench.records import ADJUDICATOR
from tests.browser.conftest import SharedApp
from tests.browser.steps import choose, click, download, fill, look_at_item, press, settle

SENTENCE, REWORDED = "Cold Comfort has the highest yield.", "Cold Comfort had the largest yield."


@pytest.fixture
def app(either_database, browser, serve, command, sortie, home, tmp_path, orchards_file, new_page):
    (pairs := orchards_file.with_name("pairs.csv")).write_text(f"table,sentence\norchards.csv,{SENTENCE}\n")
    for name in ("Spare", "Harvest"):
        assert sortie("collect", name, "--pairs", pairs, "--overlap=2", "--model=phrasebook")[0] == 0
    database = Database()
    set_password(database, SharedApp.password)
    arguments = ["env", f"SORTIE_DB={os.environ['SORTIE_DB']}", command, "app", "--shared", "--no-browser", "--port"]
    with serve(arguments, home, tmp_path) as address:
        yield SharedApp(address, database, new_page)
    database.engine.dispose()
    assert not (home / "sortie.db").exists()


def type_in_editor(page, keys):
    look_at_item(page)
    page.keyboard.type(keys)


def reload(page):
    look_at_item(page)
    page.reload()
    look_at_item(page)


def annotate_with_second_thoughts(ann):
    type_in_editor(ann, "w Or")
    reload(ann)
    expect(ann.get_by_label("The sentence's words")).to_have_value("[ENT1] has the highest yield. Or")
    ann.keyboard.press("Escape")
    type_in_editor(ann, "xsil")
    reload(ann)
    type_in_editor(ann, "ly\n")
    expect(ann.get_by_text("Rejected:")).to_contain_text("silly")
    reload(ann)
    expect(ann.locator(".elsewhere button")).to_have_text(["Spare"])
    ann.keyboard.press("u")
    expect(ann.get_by_text("Undone.")).to_be_visible()
    type_in_editor(ann, "\n")
    expect(ann.get_by_text("Saved as gold")).to_be_visible()
    click(ann.locator(".elsewhere button"))
    expect(ann.get_by_role("combobox", name="Collection")).to_have_value("Spare")
    expect(ann.locator(".annotator .line")).to_have_text(SENTENCE)
    ann.close()


def skip_look_again_and_reject(bo):
    type_in_editor(bo, "s")
    expect(bo.get_by_text("You skipped 1 item")).to_be_visible()
    click(bo.get_by_role("link", name="My work").first)
    choose(bo, "Show", "Skipped")
    click(bo.locator("[class*=st-key-open-] button"))
    look_at_item(bo)
    press(bo, "Back")
    expect(bo.get_by_role("combobox", name="Show")).to_have_value("Skipped")
    click(bo.locator("[class*=st-key-open-] button"))
    look_at_item(bo)
    bo.wait_for_timeout(5000)  # a least time: an editor sends an unanswered command again after 4 s
    expect(bo.get_by_text("You skipped this item.")).to_be_visible()
    type_in_editor(bo, "x3\n")
    expect(bo.get_by_text("Rejected:")).to_be_visible()
    bo.close()


@pytest.mark.parametrize("either_database", ["postgresql"], indirect=True)
def test_nobodys_work_is_lost_and_no_ruling_is_made_unseen(app, orchards):
    annotate_with_second_thoughts(app.annotator("ann"))
    skip_look_again_and_reject(app.annotator("bo"))

    owner, item = app.owner("review"), 2
    with owner.expect_websocket() as opened:
        owner.reload()
    settle(owner)
    with opened.value.expect_event("framesent", lambda frame: b"in two minds" in frame):
        fill(owner, "Reason", "in two minds")
    settle(owner)
    press(owner, "Edit the answer of ann")
    type_in_editor(owner, "w")
    owner.get_by_label("The sentence's words").fill("[ENT1] had the largest yield.")
    owner.keyboard.press("Enter")
    held = open_assignment(app.database, item, "bo")
    save_answer(app.database, held, orchards, held.answer.annotation, "reject", reason="On second thoughts")
    reload(owner)
    expect(owner.locator(".annotator .line")).to_have_text(REWORDED)
    type_in_editor(owner, "\n")
    expect(owner.get_by_text("Nothing was ruled")).to_be_visible()
    assert history(app.database, item, ADJUDICATOR) == []

    press(owner, "Back")
    expect(owner.get_by_role("article", name="bo")).to_contain_text("On second thoughts")
    expect(owner.get_by_label("Reason")).to_have_value("in two minds")
    assert f"item={item}" in owner.url
    press(owner, "Edit the answer of ann")
    expect(owner.get_by_text("Your unsaved edit is back.")).to_be_visible()
    type_in_editor(owner, "\n")
    expect(owner.get_by_text("No item is disputed")).to_be_visible()

    owner.goto(f"{app.address}/data")
    (row,) = csv.DictReader(download(owner, "Results").read_text(encoding="utf-8-sig").splitlines())
    assert (row["state"], row["sentence"], row["original_sentence"]) == ("gold", REWORDED, SENTENCE)
    owner.goto(f"{app.address}/review")
    press(owner, "Undo")
    expect(owner.get_by_text("Undid 1 ruling.")).to_be_visible()
    expect(owner.get_by_role("article")).to_have_count(2)
