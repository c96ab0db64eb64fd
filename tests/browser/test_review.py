import re
import secrets

import pytest
from playwright.sync_api import expect

from engine.annotating.annotation import Annotation, Suggestion
from store.database import Database
from store.workbench.answers import history, save_answer
from store.workbench.collections import add_items, count_states, create_collection
from store.workbench.queue import claim, open_assignment
from store.workbench.records import ADJUDICATOR, Settings
from tests.browser.steps import click, fill, press, settle

TOP, SAME = "MAX(<Yield>)", "SELECT(<Yield>, ARGMAX(<Yield>))"
EAST = 'MAX(SELECT(<Yield>, ARGWHERE(<Valley>, EQ("East"))))'
MARKUP = "<b>bob</b> ![x](/planted)"


@pytest.fixture
def database(app_home):
    return Database(app_home / "sortie.db")


@pytest.fixture
def dispute(page, address, database, orchards):
    """Opens a collection in which ann always gave TOP, and bob these programmes. Returns its id and its items'."""

    def opening(*programmes, section="adjudicate", marks=()):
        collection = create_collection(database, f"{MARKUP} {secrets.token_hex(3)}", Settings(overlap=2))
        items = []
        for n, programme in enumerate(programmes):
            annotation = Annotation(f"Bees love [ENT1] in note n{n} {MARKUP}", {"ENT1": TOP}, ("ENT1",))
            suggestion = Suggestion(annotation, f"Bees love 2100 in note n{n} {MARKUP}", "sortie", marks=marks)
            add_items(database, collection.id, orchards, [suggestion], "orchards.csv")
            for author, given in (("ann", TOP), (MARKUP, programme)):
                assignment = claim(database, collection.id, author)
                answer = annotation.with_programme("ENT1", given)
                save_answer(database, assignment, orchards, answer, comment=MARKUP, seconds=3 + n)
            items.append(assignment.item.id)
        page.goto(f"{address}/review?collection={collection.id}&section={section}")
        return collection.id, items

    return opening


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shows(page, note):
    expect(page.locator(".answer .template").first).to_contain_text(note)


def test_a_double_click_rules_once_and_undo_brings_the_item_back(page, dispute, database):
    collection, _ = dispute(EAST, EAST, EAST)
    shows(page, "note n0")
    expect(page.get_by_role("article")).to_have_count(2)
    expect(page.get_by_role("article", name="ann").locator("td.kept")).to_have_text(["2100"])
    expect(page.get_by_role("region", name="Difference").locator("td.kept")).to_contain_text("→")

    click(button(page, "Take the answer of ann"))
    shows(page, "note n1")
    # The second click of a double click, however late, on the button that has taken the first one's place.
    take = button(page, "Take the answer of ann")
    expect(take).to_be_enabled()
    settle(page)
    take.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    click(button(page, "Next"))
    shows(page, "note n2")
    assert count_states(database, collection) == {"gold": 1, "disputed": 2}

    click(button(page, "Undo"))
    shows(page, "note n0")
    assert count_states(database, collection) == {"disputed": 3}


def test_a_rejection_needs_a_reason_and_a_later_revision_is_flagged(page, dispute, database, orchards):
    collection, [item] = dispute(EAST)
    click(button(page, "Reject"))
    fill(page, "Reason", "Bees are not in the table")
    click(button(page, "Reject"))
    expect(page.get_by_text("No item is disputed")).to_be_visible()
    [ruling] = history(database, item, ADJUDICATOR)
    assert (ruling.verdict, ruling.reason) == ("rejected", "Bees are not in the table")

    assignment = open_assignment(database, item, "ann")
    save_answer(database, assignment, orchards, assignment.answer.annotation.with_programme("ENT1", SAME))
    page.reload()
    expect(page.get_by_text("Revised after the ruling, by ann")).to_be_visible()
    click(button(page, "Keep the ruling"))
    expect(page.get_by_text("No item is disputed")).to_be_visible()
    assert count_states(database, collection) == {"rejected": 1}
    click(button(page, "Undo"))
    expect(page.get_by_text("Revised after the ruling, by ann")).to_be_visible()


def test_answers_that_behave_alike_are_merged_and_settled_together(page, dispute, database):
    collection, items = dispute(SAME, EAST, SAME)
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text([f"ann and {MARKUP}"])
    click(button(page, "Settle all whose answers behave alike"))
    shows(page, "note n1")
    expect(page.get_by_text("Settled 2 items")).to_be_visible()
    assert count_states(database, collection) == {"gold": 2, "disputed": 1}

    click(button(page, "Edit the answer of ann"))
    [answer] = history(database, items[1], "ann")
    expect(page).to_have_url(
        re.compile(rf"/annotate\?(?=.*item={items[1]}\b)(?=.*as=adjudicator)(?=.*from={answer.id}\b)")
    )


def test_the_marks_of_a_studys_raters_stand_under_the_sentence_as_text(page, dispute):
    marks = ["“2100”: Wrong number (2 of 3), should be “1900”", f"“bees”: Wrong name (1 of 3), should be “{MARKUP}”"]
    _, [item] = dispute(EAST, marks=marks)
    for section in ("Adjudicate", "Browse"):
        press(page, section, "tab")
        shown = page.get_by_role("tabpanel", name=section).locator(f".st-key-quiet-item-{item}")
        expect(shown).to_contain_text(" ".join(f"Raters marked {mark}" for mark in marks))


def test_browsing_agreement_and_charts(page, dispute):
    dispute(SAME, EAST, TOP, section="agreement")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["33%", "67%", "no pairs"])
    press(page, "Charts", "tab")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator(".ytick", has_text="<b>bob</b>")).to_have_count(2)

    press(page, "Browse", "tab")
    expect(button(page, "Compare and rule")).to_have_count(3)
    fill(page, "Search", "valley", "Enter")
    expect(button(page, "Compare and rule")).to_have_count(1)
    click(page.get_by_text("History (2)"))
    expect(page.get_by_text("ann · revision 1 · gold")).to_be_visible()
    click(button(page, "Compare and rule"))
    shows(page, "note n1")
